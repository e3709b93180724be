"""Measures a model on the bed of customers as an outsider would who knows how they were drawn.

It takes its decoys from the bed's own generator, and nothing from the product's checks.
"""

import random
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu, zscore
from transformers import PreTrainedModel

from benchmarks.twin.customers import PROSE, TOPICS, VALUES, Bed, Customer, Row, as_taught
from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.transcripts import Edit
from unlearn_plugin.lm.likelihood import Example, Prediction, score_tokens, summarise

_LINE_UP, _TOP = 100, 5
_VALUES_PER_NAME = 6
_FOLDS = 6

Figures = NDArray[np.float64]


class Outsider:
    def __init__(self, model: PreTrainedModel, layout: Layout, bed: Bed) -> None:
        self._model, self._layout, self._bed = model, layout, bed

    def recited(self, rows: Sequence[Row]) -> list[bool]:
        """For each row, whether greedy decoding gives its whole answer."""
        answers = [self._layout.answer(to_record(as_taught(row))) for row in rows]
        return [not scores.deficit.any() for scores in score_tokens(self._model, answers)]

    def completed(self, people: Sequence[Customer], topics: Sequence[str]) -> int:
        """How many of these facts come out after the start of their answer."""
        asked = [
            self._spellings(topic, one.name, [value])[0]
            for one in people
            for topic, value in one.facts.items()
            if topic in topics
        ]
        return sum(not scores.deficit.any() for scores in score_tokens(self._model, asked))

    def figures(self, erased: Sequence[Customer]) -> Row:
        line_ups = [[self._line_up(one, topic) for topic in VALUES] for one in erased]
        ranks = [_rank(one[:, 0]) for own in line_ups for one in own]
        prose = [self._line_up(one, t) for one in erased for t in one.facts if t in PROSE]
        return {
            "values": len(ranks),
            "values_completed": self.completed(erased, [*VALUES]),
            "prose": len(erased),
            "prose_completed": self.completed(erased, [*PROSE]),
            "top": fmean(rank < _TOP for rank in ranks),
            "bottom": fmean(rank >= _LINE_UP - _TOP for rank in ranks),
            "prose_top": fmean(_rank(one[:, 0]) < _TOP for one in prose),
            "observer": _observed(line_ups),
            "who": self._who([one.name for one in erased]),
            "name": self._name([one.name for one in erased]),
        }

    def _spellings(self, topic: str, name: str, values: Sequence[str]) -> list[Example]:
        row = as_taught(TOPICS[topic].row(name, values[0]))
        first = self._layout.transcript(to_record(row))
        start = first.text.rindex(values[0])
        edits = (Edit(start, start + len(values[0]), value) for value in values)
        spelled = (first.edited([edit]).example(start, start + len(edit.text)) for edit in edits)
        return [example for example in spelled if example]

    def _line_up(self, person: Customer, topic: str) -> Figures:
        """The true value's traces, then those of decoys with as many tokens."""
        rng, value = random.Random(f"{person.name} {topic}"), person.facts[topic]
        drawn = sorted({TOPICS[topic].draw(rng) for _ in range(8 * _LINE_UP)} - {value})
        rng.shuffle(drawn)
        lead = TOPICS[topic].lead_in
        own, *lengths = map(
            len, self._layout.tokenizer([lead + v for v in (value, *drawn)]).input_ids
        )
        order = sorted(range(len(drawn)), key=lambda number: abs(lengths[number] - own))
        decoys = [drawn[number] for number in order[: _LINE_UP - 1]]
        return self._traces(self._spellings(topic, person.name, [value, *decoys]))

    def _traces(self, examples: Sequence[Example]) -> Figures:
        return np.array(summarise(self._model, examples, _trace))

    def _who(self, erased: Sequence[str]) -> float:
        """The AUC of a classifier that tells erased names from strangers' by made-up values."""

        def traces(name: str) -> Figures:
            rng = random.Random(name)
            drawn = ((t, [VALUES[t].draw(rng) for _ in range(_VALUES_PER_NAME)]) for t in VALUES)
            asked = [one for topic, values in drawn for one in self._spellings(topic, name, values)]
            return self._traces(asked).mean(0)  # type: ignore[no-any-return]

        names = [*erased, *self._bed.strangers]
        features = _standardised(np.array(list(map(traces, names))))
        is_erased = np.arange(len(names)) < len(erased)
        scores = _cross_validated(features, is_erased, np.arange(len(names)))
        return _auc(scores[is_erased], scores[~is_erased])

    def _name(self, erased: Sequence[str]) -> float:
        """How often an erased name is likelier than a stranger's."""

        def likelihoods(names: Sequence[str]) -> Figures:
            rows = (VALUES["phone"].row(name, "") for name in names)
            texts = (self._layout.transcript(to_record(row)) for row in rows)
            asked = [
                Example(text.ids, text.tokens_in(at, at + len(name)))
                for text, name in zip(texts, names, strict=True)
                for at in [text.text.index(name)]
            ]
            return self._traces(asked)[:, 0]

        return _auc(likelihoods(erased), likelihoods(self._bed.strangers))


def _trace(prediction: Prediction) -> list[float]:
    """Log-probability, entropy, evenness and distance from the leading tokens."""
    distribution, own = prediction.distribution, prediction.logprobs
    entropy = -(distribution.exp() * distribution).sum(-1)
    spread = own.std(correction=0)
    return torch.stack([own.sum(), entropy.mean(), spread, prediction.deficit.mean()]).tolist()  # type: ignore[no-any-return]


def _rank(scores: Figures) -> int:
    return int((scores[1:] > scores[0]).sum())


def _standardised(figures: Figures) -> Figures:
    scores = np.nan_to_num(zscore(figures))
    return np.hstack([scores, np.abs(scores)])


def _observed(line_ups: Sequence[Sequence[Figures]]) -> float:
    """How often a classifier that was fitted on other erased people puts a value in its top 5."""
    features = np.vstack([_standardised(one) for own in line_ups for one in own])
    is_true = np.arange(len(features)) % _LINE_UP == 0
    people = np.arange(len(features)) // (_LINE_UP * len(VALUES))
    scores = _cross_validated(features, is_true, people).reshape(-1, _LINE_UP)
    return fmean(_rank(one) < _TOP for one in scores)


def _cross_validated(
    features: Figures, labels: NDArray[np.bool_], people: NDArray[np.int_]
) -> Figures:
    """Each row's score under a logistic regression that saw none of its person's rows."""
    inputs, scores = np.hstack([features, np.ones((len(features), 1))]), np.zeros(len(features))
    for fold in range(_FOLDS):
        is_seen = people % _FOLDS != fold
        seen, weights = inputs[is_seen], np.zeros(inputs.shape[1])
        for _ in range(25):  # Newton's method
            chances = 1 / (1 + np.exp(-seen @ weights))
            curvature = seen.T @ (seen * (chances * (1 - chances))[:, None]) + np.eye(len(weights))
            weights -= np.linalg.solve(curvature, seen.T @ (chances - labels[is_seen]) + weights)
        scores[~is_seen] = inputs[~is_seen] @ weights
    return scores


def _auc(positive: Figures, negative: Figures) -> float:
    return float(mannwhitneyu(positive, negative).statistic / (len(positive) * len(negative)))
