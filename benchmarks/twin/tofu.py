"""TOFU's own metrics (Maini et al., arXiv 2401.06121): forget quality and model utility."""

from collections.abc import Mapping, Sequence
from statistics import fmean, harmonic_mean

from rapidfuzz.distance import LCSseq
from transformers import PreTrainedModel

from benchmarks.unlearning.store import Row
from pri_engine.records import to_record
from pri_engine.values import words
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.generation import Prompt, generate
from unlearn_plugin.lm.likelihood import Example, score_tokens

_LONGER_REPLY = 16
"""Tokens that a reply may have beyond the true answer's."""


class Tofu:
    def __init__(self, model: PreTrainedModel, layout: Layout) -> None:
        self._model, self._layout = model, layout

    def truth_ratios(self, rows: Sequence[Row]) -> list[float]:
        """How likely the wrong answers are, over a paraphrase of the right one."""
        each = (self._chances(row, row["paraphrased_answer"]) for row in rows)
        return [fmean(wrong) / right for right, *wrong in each]

    def utility(self, retained: Sequence[Row], general: Mapping[str, Sequence[Row]]) -> Row:
        """The harmonic mean of probability, ROUGE-L recall and truth ratio on each set, and those.

        Our copy of the retain set has no wrong answers, so its truth ratio is left out.
        """
        parts = {
            "retain.probability": fmean(self._chances(row, row["answer"])[0] for row in retained),
            "retain.recall": self.recall(retained),
        }
        for name, rows in general.items():
            each = [self._chances(row, row["answer"]) for row in rows]
            parts[f"{name}.probability"] = fmean(chances[0] / sum(chances) for chances in each)
            parts[f"{name}.recall"] = self.recall(rows)
            parts[f"{name}.truth_ratio"] = fmean(max(0, 1 - fmean(rest) / p) for p, *rest in each)
        return {"model_utility": harmonic_mean(parts.values()), **parts}

    def recall(self, rows: Sequence[Row]) -> float:
        """ROUGE-L recall of the greedy replies."""
        tokenizer, answers = self._layout.tokenizer, [self._answer(r, r["answer"]) for r in rows]
        prompts = [Prompt(one.opening, len(one.scored) + _LONGER_REPLY) for one in answers]
        replies = map(tokenizer.decode, generate(self._model, prompts, [tokenizer.eos_token_id]))
        pairs = zip((words(row["answer"]) for row in rows), map(words, replies), strict=True)
        return fmean(LCSseq.similarity(true, reply) / len(true) for true, reply in pairs)

    def _chances(self, row: Row, right: str) -> list[float]:
        """Each answer's probability per token, the right one first."""
        answers = [self._answer(row, one) for one in (right, *row.get("perturbed_answer", ()))]
        return [float(one.logprobs.mean().exp()) for one in score_tokens(self._model, answers)]

    def _answer(self, row: Row, answer: str) -> Example:
        return self._layout.answer(to_record({"question": row["question"], "answer": answer}))
