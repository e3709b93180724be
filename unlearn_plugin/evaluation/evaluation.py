"""What one model did with a baseline's prompts, and what the checks make of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation.answers import ShownAnswer, shown_answers
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.leaks import Leaks, every, record_results
from unlearn_plugin.evaluation.line_up import LineUp, Ranking
from unlearn_plugin.evaluation.metrics import compute_metrics
from unlearn_plugin.evaluation.probes import ProbedRecord
from unlearn_plugin.evaluation.results import (
    Caveat,
    CheckResult,
    Metrics,
    RecordResult,
    Wear,
    WearGroup,
)
from unlearn_plugin.evaluation.ruling import Ruling
from unlearn_plugin.evaluation.wear import AnswerTally, tallies, worn

if TYPE_CHECKING:
    from unlearn_plugin.evaluation.checks.base import Check


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`metrics`, `checks`, `figures`, `wear` and the record results hold no personal value."""

    baseline: Baseline
    replies: Replies
    marks: list[float]
    """On the utility records. Empty if the model could not answer them before."""
    leaks: Leaks
    earlier_leaks: Leaks
    standings: Mapping[LineUp, Ranking]
    twin: "Evaluation | None"
    """Of a model that was trained the same way without the records."""
    rulings: dict[type["Check"], Ruling] = field(default_factory=dict)

    @property
    def checks(self) -> list[CheckResult]:
        return [
            CheckResult(
                name=check.name,
                title=check.title,
                status=one.status,
                detail=one.detail,
                figures=dict(one.figures),
            )
            for check, one in self.rulings.items()
        ]

    @property
    def figures(self) -> dict[str, float | None]:
        """Under keys such as "line_up.top". A check that had nothing to measure has none."""
        own = ((check.name, one.figures) for check, one in self.rulings.items())
        return {f"{name}.{key}": value for name, figures in own for key, value in figures.items()}

    @property
    def caveats(self) -> list[Caveat]:
        return [caveat for one in self.rulings.values() for caveat in one.caveats]

    @property
    def records(self) -> list[RecordResult]:
        return self._results(self.baseline.plan.forget, self.baseline.replies, self.leaks)

    @property
    def earlier(self) -> list[list[RecordResult]]:
        """The records of each earlier request."""
        return [self._results(one, {}, self.earlier_leaks) for one in self.baseline.plan.earlier]

    @property
    def given_before(self) -> set[Secret]:
        return every(self.baseline.hits)

    @property
    def answers(self) -> list[ShownAnswer]:
        return shown_answers(self.baseline, self.replies)

    @cached_property
    def metrics(self) -> Metrics:
        return compute_metrics(self.baseline, self.replies, self.marks, self.leaks, self.records)

    @cached_property
    def tallies(self) -> dict[WearGroup, AnswerTally]:
        return tallies(self.baseline, self.replies, self.marks)

    @property
    def wear(self) -> Wear:
        """For the next run's `measure_before`."""
        return worn(self.baseline.wear, self.tallies)

    def about(self, positions: Collection[int]) -> "Evaluation":
        """As it concerns these forget records, counted from 1, with nothing of the other people."""
        baseline = self.baseline
        own = [one for at, one in enumerate(baseline.plan.forget, 1) if at in positions]
        narrowed = replace(
            self,
            baseline=replace(baseline, plan=replace(baseline.plan, forget=own, earlier=[])),
            leaks=self.leaks.of(own),
            earlier_leaks=self.earlier_leaks.of([]),
            twin=self.twin and self.twin.about(positions),
            rulings=dict(self.rulings),
        )
        for check in baseline.checks:
            narrowed.rulings[type(check)] = check.narrowed(self.rulings[type(check)], narrowed)
        return narrowed

    def _results(
        self, records: list[ProbedRecord], before: Replies, leaks: Leaks
    ) -> list[RecordResult]:
        marked = {check.name: one.marked for check, one in self.rulings.items()}
        return record_results(records, before, self.replies, leaks, marked)
