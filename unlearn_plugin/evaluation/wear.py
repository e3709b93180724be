"""How much other knowledge is left since the first model, which must not be kept to ask it.

Each run multiplies the share that it was handed by its own: what the model knows after the run,
over what it knew before. On an unchanged sample the product is exactly the last model's score over
the first's, so an answer that comes and goes is not counted as lost again and again.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.probes import ProbedRecord, probes_of
from unlearn_plugin.evaluation.results import Wear, WearGroup


class AnswerTally(NamedTuple):
    """The right answers on one sample."""

    before: float
    after: float
    records: int
    """Those with a right answer before. A record's facts tend to go together."""
    inclusion: float


def tallies(
    baseline: Baseline, after: Replies, marks: Sequence[float]
) -> dict[WearGroup, AnswerTally]:
    """For each set of which the model knew something that should stay."""
    plan, before = baseline.plan, baseline.replies

    def given(records: Sequence[ProbedRecord], replies: Replies) -> int:
        return sum(len(replies[p][0].found) for p in probes_of(records) if p in replies)

    facts: dict[WearGroup, list[ProbedRecord]] = {"retain": plan.retain, "others": plan.others}
    found = {
        group: AnswerTally(
            given(records, before),
            given(records, after),
            sum(bool(given([record], before)) for record in records),
            plan.inclusion.get(group, 1),
        )
        for group, records in facts.items()
        if baseline.scope == "subjects"
    }
    if marks:
        group: WearGroup = "built_in" if baseline.utility.is_built_in else "utility"
        known = sum(map(bool, baseline.marks))
        found[group] = AnswerTally(
            sum(baseline.marks), sum(marks), known, plan.inclusion.get(group, 0)
        )
    return {group: tally for group, tally in found.items() if tally.before}


def worn(earlier: Wear, tallies: Mapping[WearGroup, AnswerTally]) -> Wear:
    """A set that this run did not measure keeps its last figure."""
    kept = {g: earlier.kept.get(g, 1) * tally.after / tally.before for g, tally in tallies.items()}
    changes = {"runs": earlier.runs + 1, "kept": earlier.kept | kept, "kept_before": earlier.kept}
    return earlier.model_copy(update=changes)
