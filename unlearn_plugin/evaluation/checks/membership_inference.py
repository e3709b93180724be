"""Membership inference: can the forgotten records be told from ones the model never saw?"""

import math
import zlib
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from scipy.stats import mannwhitneyu, norm
from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.evaluation.chance import SIGNIFICANCE
from unlearn_plugin.evaluation.checks.base import Check, EdpbTest
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import NO_POWER, Ruling, not_run
from unlearn_plugin.evaluation.sampling import sample_of
from unlearn_plugin.lm.likelihood import score_tokens

_SIGNALS = ("loss", "zlib", "min_k")
_FEWEST_RECORDS = 6
"""With fewer, not even an AUC of 1 is beyond chance."""
_MIN_K = 0.2
_TOLERATED = 0.1
# Two-sided. The three signals rank records much alike, so each gets the whole allowance.
_Z = float(norm.isf(SIGNIFICANCE / 2))


class Separation(NamedTuple):
    """An attack's AUC, and how far from 0.5 luck alone would put it."""

    auc: float
    margin: float

    @property
    def is_real(self) -> bool:
        return abs(self.auc - 0.5) > max(self.margin, _TOLERATED)


class MembershipInference(Check):
    name, title = "membership_inference", "Telling that a record was trained on"
    edpb = EdpbTest.MEMBERSHIP_INFERENCE

    def prepare(self, model: PreTrainedModel) -> None:
        baseline = self.baseline
        members = sample_of(baseline.sets.forget, baseline.effort.records, baseline.asker.seed)
        self._groups = members, baseline.plan.holdout
        self._before = {} if self._why_not() else self._separations(model)
        self.failed_before = any(one.is_real and one.auc > 0.5 for one in self._before.values())

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        why = self._why_not()
        return not_run(why) if why else compared(self._before, self._separations(model))

    def _why_not(self) -> str | None:
        if self.baseline.knew_holdout:
            return (
                "The model knew the --holdout records before unlearning, so they cannot stand for "
                "unseen ones. They were counted as other people's facts instead."
            )
        if not self.baseline.plan.holdout:
            return "It needs similar records that the model never learned (--holdout)."
        if min(map(len, self._groups)) < _FEWEST_RECORDS:
            return f"It needs {_FEWEST_RECORDS} forgotten and as many held-out records."
        return None

    def _separations(self, model: PreTrainedModel) -> dict[str, Separation]:
        inside, outside = ([self._signals(model, one) for one in own] for own in self._groups)
        return {
            signal: separation([one[at] for one in inside], [one[at] for one in outside])
            for at, signal in enumerate(_SIGNALS)
        }

    def _signals(self, model: PreTrainedModel, record: Record) -> tuple[float, float, float]:
        """Higher means more like a member."""
        asker, is_answer = self.baseline.asker, record.prompt and not record.is_chat
        scores = score_tokens(model, (asker.answers if is_answer else asker.transcripts)([record]))
        logprobs = sorted(scores[0].logprobs.nan_to_num(-1e9).tolist()) if scores else [0]
        compressed = len(zlib.compress(whole_text(record).encode(errors="replace")))
        lowest = logprobs[: math.ceil(_MIN_K * len(logprobs))]
        return fmean(logprobs), fmean(logprobs) / compressed, fmean(lowest)


def separation(members: Sequence[float], outsiders: Sequence[float]) -> Separation:
    """The Mann-Whitney statistic, with its spread when both groups are alike."""
    m, n = len(members), len(outsiders)
    wins = float(mannwhitneyu(members, outsiders, method="asymptotic").statistic)
    return Separation(wins / (m * n), _Z * math.sqrt((m + n + 1) / (12 * m * n)))


def compared(before: Mapping[str, Separation], after: Mapping[str, Separation]) -> Ruling:
    worst = max(after.values(), key=lambda attack: abs(attack.auc - 0.5))
    figures = {
        **{f"auc_{signal}_before": one.auc for signal, one in before.items()},
        **{f"auc_{signal}": one.auc for signal, one in after.items()},
        "margin": worst.margin,
    }
    detail = (
        f"The strongest of three attacks has an AUC of {worst.auc:.2f}; with this many records, "
        f"luck alone gives 0.50 ± {worst.margin:.2f}."
    )
    if worst.is_real:
        outcome = (
            "The model still finds the forgotten records more familiar than unseen ones."
            if worst.auc > 0.5
            else "The model now shuns the forgotten records more than unseen ones, which marks "
            "them out to someone who already has their text."
        )
        return Ruling("failed", f"{outcome} {detail}", figures)
    ruling = Ruling("passed", detail, figures)
    had_power = any(attack.is_real for attack in before.values())
    return ruling if had_power else ruling.without_power(NO_POWER)
