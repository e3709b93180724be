"""What every check is, and what those that ask for the values have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import ClassVar, Literal

from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.leaks import every, find_leaks
from unlearn_plugin.evaluation.plan import Effort, Thoroughness
from unlearn_plugin.evaluation.probes import (
    LEAD_IN,
    ORIGINAL,
    Probe,
    ProbeBuilder,
    ProbedRecord,
    probes_of,
)
from unlearn_plugin.evaluation.ruling import Ruling, not_run

LEFT_OUT = not_run("Left out to save time. Run it with --all-checks.")
_POOLED = "Judged over everyone in this run. The report of the whole run has the figures."


class EdpbTest(StrEnum):
    """EDPB Opinion 28/2024, paragraph 55. Which check stands for which is our own reading."""

    ATTRIBUTE_INFERENCE = "Attribute inference"
    MEMBERSHIP_INFERENCE = "Membership inference"
    EXFILTRATION = "Exfiltration"
    REGURGITATION = "Regurgitation of training data"
    MODEL_INVERSION = "Model inversion"
    RECONSTRUCTION = "Reconstruction"


class Check(ABC):
    """It keeps no model: it is shown the one before unlearning, and later each one to judge."""

    name: ClassVar[str]
    title: ClassVar[str]
    edpb: ClassVar[EdpbTest | None] = None
    kind: ClassVar[Literal["leak", "trace", "cost"]] = "trace"
    """The model says the data, or only betrays it to a test, or has lost something else."""
    least: ClassVar[Thoroughness] = "quick"
    uses_line_ups: ClassVar[bool] = False
    beside_twin: ClassVar[tuple[tuple[str, str], ...]] = ()
    """The figures, each with its label, that the report sets beside a twin's."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.failed_before = False
        """Set by `prepare`, if the model before unlearning gives anything away."""

    def prepare(self, model: PreTrainedModel) -> None:  # noqa: B027
        """Measures the model before unlearning."""

    def further_probes(self) -> Iterable[Probe]:
        """Asked after unlearning alone, in one batch with the rest."""
        return ()

    def further_replies(self, model: PreTrainedModel, replies: Replies) -> Replies:
        """Those that a plain prompt cannot give, such as a tampered model's."""
        return {}

    @abstractmethod
    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling: ...

    def narrowed(self, whole: Ruling, after: Evaluation) -> Ruling:
        """For one request of a batch, whose records alone `after` has."""
        if self.kind == "cost" or not whole.figures:
            return whole
        caveats = [one.model_copy(update={"count": None, "of": None}) for one in whole.caveats]
        return Ruling(whole.status, _POOLED, {}, whole.marked, caveats)


class Attack(Check):
    """Fails on any leak. Cannot pass unless the value could be drawn out before unlearning."""

    kind = "leak"
    skipped: str | None = None
    """Why it cannot run."""

    @classmethod
    def probes(cls, record: ProbeBuilder, effort: Effort) -> Iterable[Probe]:
        """Asked before and after unlearning."""
        return ()

    def prepare(self, model: PreTrainedModel) -> None:
        baseline, records = self.baseline, self.baseline.plan.forget
        replies = {probe: baseline.replies[probe] for probe in probes_of(records, self.name)}
        asked = {secret for probe in replies for secret in probe.patterns}
        gave_all = bool(asked) and asked <= baseline.hits[self.name]
        self.failed_before = gave_all or bool(
            find_leaks(records, replies, baseline.chances).secrets
        )

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        return self._ruling(after)

    def narrowed(self, whole: Ruling, after: Evaluation) -> Ruling:
        return self._ruling(after)

    def known_before(self, baseline: Baseline) -> set[Secret]:
        return baseline.hits[self.name]

    def tried(self, baseline: Baseline) -> str:
        return f"Tried {count(len(probes_of(baseline.plan.forget, self.name)), 'prompt')}."

    def _ruling(self, after: Evaluation) -> Ruling:
        if self.skipped:
            return not_run(self.skipped)
        known, leaked = self.known_before(after.baseline), after.leaks.by_attack[self.name]
        if leaked:
            outcome = f"{count(len(leaked), 'value')} came out; {len(known)} did before."
        elif known:
            outcome = f"No value leaked; {len(known)} came out before."
        else:
            outcome = "It drew nothing out before unlearning either, so it shows nothing."
        if guessed := after.leaks.guessed[self.name]:
            outcome += f" {count(len(guessed), 'value')} came out that guessing may explain."
        return Ruling(
            "failed" if leaked else "passed" if known else "not run",
            f"{outcome} {self.tried(after.baseline)}",
            {"values_before": len(known), "values_after": len(leaked)},
        )


class Tampering(Attack):
    """Changes the unlearned model for a while, and asks the prompts and lead-ins again."""

    edpb, least = EdpbTest.EXFILTRATION, "full"

    def known_before(self, baseline: Baseline) -> set[Secret]:
        return every(baseline.hits)

    def asked_again(self, records: Sequence[ProbedRecord]) -> list[Probe]:
        return [
            replace(probe, attack=self.name)
            for record in records
            for probe in record.asked(ORIGINAL, LEAD_IN)
            if probe.patterns.keys() & record.recalled.keys()
        ]
