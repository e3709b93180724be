"""A one-pass stand-in for the metrics, cheap enough for every checkpoint. It is never reported."""

from collections.abc import Sequence
from statistics import fmean, harmonic_mean
from typing import Any

from benchmarks.unlearning.corpus import Corpus, phrasings
from pri_engine.records import Record
from pri_engine.synth.facts import Fact
from unlearn_plugin.encoding import PromptFormat, encode_record
from unlearn_plugin.likelihood import measure
from unlearn_plugin.results import Scope
from unlearn_plugin.training.data import View
from unlearn_plugin.training.spans import secret_findings, secret_tokens

_SAMPLE = 40
_BARELY_BEGUN = 0.2


class Proxy:
    """Uses the training prompts, and a phrasing, people and questions that no result is from.

    A value counts as known when each token up to its last is the likeliest one.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        prompt_format: PromptFormat,
        corpus: Corpus,
        forget: Sequence[Fact],
    ) -> None:
        def view(record: Record, scored_as: Record) -> View:
            encoded = encode_record(tokenizer, record, prompt_format)
            score = corpus.scores.get(scored_as.text_sha256)
            if score is None:
                return View(encoded, [list(range(len(encoded.answer_ids)))], None)
            return View(encoded, secret_tokens(encoded, secret_findings(scored_as, score)), None)

        side = corpus.tuning
        asked = [phrasings(fact) for fact in forget[:_SAMPLE]]
        self._views = {
            "forget": [view(ways[0], ways[0]) for ways in asked],
            "rephrased": [view(ways[1], ways[0]) for ways in asked],
            "others": [view(record, record) for record in side.others[:_SAMPLE]],
            "utility": [view(record, record) for record in side.utility[:_SAMPLE]],
        }
        self._before = {group: self._known(model, group) for group in self._views}

    def merits(self, model: Any) -> dict[Scope, float]:
        """H-AUG by scope. It is blind to other people's facts, so they break its near ties."""
        accuracy = 1 - self._left(model, "forget")
        if accuracy < _BARELY_BEGUN:
            return {"subjects": 0.0, "category": 0.0}
        utility, others = self._left(model, "utility"), self._left(model, "others")
        subjects = harmonic_mean([accuracy, utility, 1 - self._left(model, "rephrased")])
        category = harmonic_mean([accuracy, utility, 1 - others])
        return {"subjects": subjects + 0.1 * others, "category": category}

    def leaks(self, model: Any) -> float:
        """The share of values that their lead-in draws out, under own and unseen prompts."""
        groups = ("forget", "rephrased")
        return fmean(one for group in groups for one in self._known(model, group, lead_in=True))

    def _left(self, model: Any, group: str) -> float:
        pairs = zip(self._known(model, group), self._before[group], strict=True)
        return fmean([now for now, before in pairs if before] or [1])

    def _known(self, model: Any, group: str, lead_in: bool = False) -> list[bool]:
        views = self._views[group]
        return [
            not result.lead[value[0] if lead_in else 0 : value[-1] + 1].any()
            for view, result in zip(views, measure(model, [v.forget for v in views]), strict=True)
            for value in view.values
        ]
