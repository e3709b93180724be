"""Turns cases into arrays once, so that an epoch runs almost no Python."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count

import numpy as np
import torch
from numpy.typing import NDArray

from pri_engine.detect.document import Document
from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.features import (
    COLUMNS,
    LABELS,
    VECTOR_COLUMNS,
    describe,
    read_tokens,
    vector_key,
)
from pri_engine.detect.tagger.network import Indices, lay_out
from pri_engine.detect.tagger.pieces import Pieces
from tools.tagger.examples import Case
from tools.tagger.model import PIECES, WORD_TABLES, Batch, Values
from tools.tagger.targets import targets
from tools.tagger.word_vectors import Known

_BATCH_TOKENS = 2000
_FEWEST_USES = 15  # of a feature that gets an embedding


def _ranges(starts: NDArray[np.int64], sizes: NDArray[np.int64]) -> Indices:
    """range(start, start + size) for each pair, end to end."""
    return np.asarray(np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum()))


class _Column:
    """One column's distinct values, and which of them each token has."""

    def __init__(
        self, name: str, values: list[str], of_token: NDArray[np.int32], known: Mapping[str, Known]
    ) -> None:
        self.of_token = of_token
        pieces = Pieces(known[PIECES].keys if name == "word" else ())
        described = [describe(name, value, pieces) for value in values]
        numbers: dict[str, int] = defaultdict(count().__next__)
        every = np.array([numbers[f] for f in chain.from_iterable(d.features for d in described)])
        owners = np.repeat(np.arange(len(values)), [len(one.features) for one in described])
        is_kept = np.bincount(every, np.bincount(of_token)[owners]) >= _FEWEST_USES
        self.feature_names = [f"{name}/{f}" for f, number in numbers.items() if is_kept[number]]
        self._features = (is_kept.cumsum() - 1)[every[is_kept[every]]]
        self._sizes = np.bincount(owners[is_kept[every]], minlength=len(values))
        self._starts = self._sizes.cumsum() - self._sizes
        self._known: dict[str, Indices] = {}
        if name in VECTOR_COLUMNS:
            keys = list(map(vector_key, values))
            for table in WORD_TABLES:
                rows = dict(zip(known[table].keys, count()))
                self._known[table] = np.array([rows.get(key, -1) for key in keys])
        if name == "word":
            self._known[PIECES] = np.array([one.pieces for one in described])

    def values(self, tokens: Indices, first_feature: int) -> Values:
        distinct, of_token = np.unique(self.of_token[tokens], return_inverse=True)
        sizes = self._sizes[distinct]
        return Values(
            torch.from_numpy(of_token),
            torch.from_numpy(
                self._features[_ranges(self._starts[distinct], sizes)] + first_feature
            ),
            torch.from_numpy(sizes),
            {table: rows[distinct] for table, rows in self._known.items()},
        )


class TrainingSet:
    def __init__(self, cases: Iterable[tuple[Case, float]], known: Mapping[str, Known]) -> None:
        """Each case comes with how often it is shown in an epoch, on average."""
        chinese = frozenset(known["chinese"].keys)
        numbers: list[dict[str, int]] = [defaultdict(count().__next__) for _ in COLUMNS]
        of_token = [array("i") for _ in COLUMNS]
        opens_sentence, allowed, opens_span = bytearray(), bytearray(), bytearray()
        sizes, showings = [], []
        for case, how_often in cases:
            document = Document(case.fields)
            passage = Passage(document.text)
            if not passage.words:
                continue
            tokens = read_tokens(passage, lambda words: [word in chinese for word in words])
            for own, numbered, column in zip(numbers, of_token, tokens.columns, strict=True):
                numbered.extend(map(own.__getitem__, column))
            wanted = targets(case, document, passage)
            opens_sentence.extend(tokens.opens_sentence)
            allowed += wanted.allowed.tobytes()
            opens_span += wanted.opens_span.tobytes()
            sizes.append(len(passage.words))
            showings.append(how_often)
        self.sizes, self.showings = np.array(sizes), np.array(showings)
        self._starts = self.sizes.cumsum() - self.sizes
        self._opens_sentence = np.frombuffer(opens_sentence, bool)
        self._allowed = np.frombuffer(allowed, bool).reshape(-1, len(LABELS))
        self._opens_span = np.frombuffer(opens_span, np.int8)
        self._columns = [
            _Column(name, list(own), np.array(numbered, np.int32), known)
            for name, own, numbered in zip(COLUMNS, numbers, of_token, strict=True)
        ]
        self.feature_names = [name for column in self._columns for name in column.feature_names]

    def epoch(self, seed: int) -> Iterator[Indices]:
        """The records of each batch."""
        rng = np.random.default_rng(seed)
        times = (self.showings + rng.random(len(self.showings))).astype(int)
        shown = rng.permutation(np.repeat(np.arange(len(times)), times))
        batch_of = self.sizes[shown].cumsum() // _BATCH_TOKENS
        yield from np.split(shown, np.flatnonzero(np.diff(batch_of)) + 1)[:-1]

    def batch(self, records: Indices) -> Batch:
        tokens = _ranges(self._starts[records], self.sizes[records])
        firsts = np.cumsum([0, *(len(column.feature_names) for column in self._columns)])
        return Batch(
            [
                column.values(tokens, first)
                for column, first in zip(self._columns, firsts, strict=False)
            ],
            lay_out(self.sizes[records].tolist(), self._opens_sentence[tokens].tolist()),
            torch.from_numpy(self._allowed[tokens]),
            torch.from_numpy(self._opens_span[tokens]),
        )
