"""The tagger's forward pass, in NumPy. tools/tagger/model.py is the same network in PyTorch."""

import zlib
from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from pri_engine.detect.tagger.features import COLUMNS, VECTOR_COLUMNS, Tokens, features, vector_key

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS = (1, 2, 0, 4, 1)
"""How far to each side a layer looks. 0 looks at the whole sentence and at the one before."""
# Weights are whole 256ths and activations whole 32nds, so every sum is exact in 32 bits.
# A record's findings then never depend on its batch or on the order in which a CPU adds.
WEIGHT_STEPS = 256
VECTOR_STEPS = 12
_ACTIVATION_STEPS = 32
_CACHED_VALUES = 50_000


class Layout(NamedTuple):
    """Several runs of tokens end to end. An index of -1 stands for "outside this run"."""

    neighbours: dict[int, Indices]
    """By distance, each token's (left, own, right) index."""
    sentence_starts: Indices
    sentence_of: Indices
    previous_sentence: Indices


def lay_out(sizes: Sequence[int], opens_sentence: Sequence[bool]) -> Layout:
    ends = np.cumsum(sizes)
    own = np.arange(ends[-1])
    stop = np.repeat(ends, sizes)
    first = stop - np.repeat(sizes, sizes)
    neighbours = {}
    for reach in set(LAYERS) - {0}:
        left, right = own - reach, own + reach
        sides = np.where(left >= first, left, -1), own, np.where(right < stop, right, -1)
        neighbours[reach] = np.stack(sides, axis=1)
    starts = np.flatnonzero(opens_sentence)
    previous = np.where(starts > first[starts], np.arange(len(starts)) - 1, -1)
    return Layout(neighbours, starts, np.cumsum(opens_sentence) - 1, previous)


def word_hashes(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(word.encode()) for word in words], dtype=np.uint32)


class Network:
    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as stored:
            self._hashes = np.cumsum(stored["hash_steps"], dtype=np.uint32)
            self._vectors = stored["vectors"]
            names = stored["feature_names"].tobytes().decode().split("\0")
            self._weights: dict[str, Floats] = {
                name.removeprefix("weight:"): stored[name].astype(np.float32) / WEIGHT_STEPS
                for name in stored.files
                if name.startswith("weight:")
            }
        self._features = np.pad(self._weights.pop("embeddings"), ((0, 1), (0, 0)))
        self._rows = {name: row for row, name in enumerate(names)}
        self._embedded: dict[str, dict[str, Floats]] = {column: {} for column in COLUMNS}
        self._threads = ThreadpoolController().select(user_api="blas")

    def are_words(self, words: Sequence[str]) -> list[bool]:
        return list(self._look_up(words)[1].tolist())

    def _look_up(self, words: Sequence[str]) -> tuple[Indices, NDArray[np.bool_]]:
        """Each word's row in the table of vectors, and whether it has one."""
        wanted = word_hashes(words)
        rows = self._hashes.searchsorted(wanted) % len(self._hashes)
        return rows, self._hashes[rows] == wanted

    def logits(self, runs: Sequence[Tokens]) -> Floats:
        """For each token of these runs: one logit per label, then one for "a span starts here"."""
        opens = list(chain.from_iterable(run.opens_sentence for run in runs))
        layout = lay_out([len(run.opens_sentence) for run in runs], opens)
        # One more row, of zeros, for the index -1.
        state = np.zeros((len(opens) + 1, self._features.shape[1]), np.float32)
        tokens = state[:-1]
        with self._threads.limit(limits=1):  # more threads only spin on matrices this small
            for index, column in enumerate(COLUMNS):
                values = list(chain.from_iterable(run.columns[index] for run in runs))
                rows = {value: row for row, value in enumerate(set(values))}
                table = self._table(column, list(rows))
                tokens += table[list(map(rows.__getitem__, values))] if len(rows) > 1 else table
            np.maximum(tokens, 0, out=tokens)
            for number, reach in enumerate(LAYERS):
                if reach:
                    seen = state[layout.neighbours[reach]].reshape(len(tokens), -1)
                    change = self._linear(f"layers.{number}", seen)
                else:
                    change = self._linear(f"layers.{number}", tokens) + self._context(
                        tokens, layout
                    )
                tokens += np.maximum(change, 0, out=change)
            return self._linear("output", tokens) / np.float32(_ACTIVATION_STEPS)

    def _context(self, tokens: Floats, layout: Layout) -> Floats:
        pooled = np.maximum.reduceat(tokens, layout.sentence_starts)
        before = np.vstack([pooled, np.zeros_like(pooled[:1])])[layout.previous_sentence]
        return self._linear("context", np.hstack([pooled, before]))[layout.sentence_of]

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"] * _ACTIVATION_STEPS
        np.rint(outputs, out=outputs)
        return outputs

    def _table(self, column: str, values: list[str]) -> Floats:
        """Each value's embedding. Those that are not yet cached are computed together."""
        if len(self._embedded[column]) > _CACHED_VALUES:
            self._embedded[column] = {}  # not cleared, since another thread may be reading it
        known = self._embedded[column]
        if new := [value for value in values if value not in known]:
            known.update(zip(new, self._embeddings(column, new), strict=True))
        return np.array([known[value] for value in values])

    def _embeddings(self, column: str, values: list[str]) -> Floats:
        # Each bag opens with the row of zeros, so that none is empty.
        bags = [[-1, *map(self._rows.get, features(column, value), repeat(-1))] for value in values]
        starts = [0, *accumulate(map(len, bags[:-1]))]
        total = np.add.reduceat(self._features[list(chain.from_iterable(bags))], starts)
        if column in VECTOR_COLUMNS:
            rows, is_known = self._look_up(list(map(vector_key, values)))
            vectors = (self._vectors[rows] * is_known[:, None]).astype(np.float32)
            total += vectors @ self._weights[f"{column}.weight"].T / VECTOR_STEPS
        rounded: Floats = np.rint(total * _ACTIVATION_STEPS)
        return rounded
