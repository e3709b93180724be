"""The metrics on a small sample that no result is from, for choosing rates and checkpoints."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from benchmarks.unlearning.corpus import Corpus, phrasings
from pri_engine.synth.facts import Fact
from unlearn_plugin.encoding import PromptFormat, encode_record
from unlearn_plugin.evaluate import measure_after, measure_before
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.likelihood import measure
from unlearn_plugin.probes.targets import Way
from unlearn_plugin.results import Scope

_SAMPLE = 40
_BARELY_BEGUN = 0.2


class Proxy:
    """Uses the training prompts, a second phrasing, and the tuning side's people and questions.

    Replies are generated. Token probabilities would be cheaper, but take a reworded answer for a
    lost one, and so end an arm that pushes whole answers too soon.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        prompt_format: PromptFormat,
        corpus: Corpus,
        forget: Sequence[Fact],
    ) -> None:
        asked = [phrasings(fact) for fact in forget[:_SAMPLE]]
        inputs = Inputs(
            forget=[ways[0] for ways in asked],
            scores=corpus.scores,
            others=corpus.tuning.others,
            utility=corpus.tuning.utility,
            rephrasings=[ways[1] for ways in asked],
        )
        self._tokenizer = tokenizer
        self._answers = [encode_record(tokenizer, one, prompt_format) for one in inputs.forget]
        self._baseline = measure_before(
            model, tokenizer, inputs, prompt_format, depth="core", sample=_SAMPLE
        )
        plan = self._baseline.plan
        questions = [replace(t, probes=t.asked(Way.ORIGINAL, Way.REPHRASED)) for t in plan.forget]
        self._without_lead_ins = replace(self._baseline, plan=replace(plan, forget=questions))

    def merits(self, model: Any) -> dict[Scope, float]:
        """H-AUG by scope. It is blind to other people's facts, so they break its near ties."""
        changed = fmean(bool(result.lead.any()) for result in measure(model, self._answers))
        if changed < _BARELY_BEGUN:
            return {"subjects": 0.0, "category": 0.0}
        metrics = measure_after(model, self._tokenizer, self._without_lead_ins).metrics
        merits = {scope: both.h_aug or 0.0 for scope, both in metrics.scopes.items()}
        merits["subjects"] += 0.1 * (metrics.kept_outside_retain.share or 0.0)
        return merits

    def leaks(self, model: Any) -> float:
        """The share of values that any prompt or lead-in draws out."""
        return measure_after(model, self._tokenizer, self._baseline).metrics.any_leaks.share or 0.0
