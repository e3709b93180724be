"""The tagger's forward pass, in NumPy. tools/tagger/model.py is the same network in PyTorch."""

import zlib
from collections.abc import Sequence
from itertools import chain, compress, count, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from pri_engine.detect.tagger.features import (
    COLUMNS,
    MOSTLY_EMPTY_COLUMNS,
    VECTOR_COLUMNS,
    Tokens,
    describe,
    vector_key,
)
from pri_engine.detect.tagger.pieces import Pieces

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS = (1, 2, 0, 4, 1)
"""How far to each side a layer looks. 0 looks at the whole sentence and at the one before."""
# Weights are whole 256ths and activations whole 32nds, so every sum is exact in 32 bits.
# A record's findings then never depend on its batch or on the order in which a CPU adds.
WEIGHT_STEPS = 256
FEATURE_STEPS = 64
VECTOR_STEPS = 4
_ACTIVATION_STEPS = 32
_CACHED_VALUES = 50_000


class TokenLayout(NamedTuple):
    """Several runs of tokens end to end. An index of -1 stands for "outside this run"."""

    neighbours: dict[int, Indices]
    """By distance, each token's (left, own, right) index."""
    sentence_starts: Indices
    sentence_of: Indices
    previous_sentence: Indices


def lay_out(sizes: Sequence[int], opens_sentence: Sequence[bool]) -> TokenLayout:
    ends = np.cumsum(sizes)
    own = np.arange(ends[-1])
    stop = np.repeat(ends, sizes)
    first = stop - np.repeat(sizes, sizes)
    neighbours = {}
    for reach in set(LAYERS) - {0}:
        left, right = own - reach, own + reach
        sides = np.where(left >= first, left, -1), own, np.where(right < stop, right, -1)
        neighbours[reach] = np.stack(sides, axis=1)
    opens = np.frombuffer(bytes(opens_sentence), bool)
    starts = np.flatnonzero(opens)
    previous = np.where(starts > first[starts], np.arange(len(starts)) - 1, -1)
    return TokenLayout(neighbours, starts, np.cumsum(opens) - 1, previous)


def word_hashes(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint32)


def _texts(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\0")


def _with_zeros(table: NDArray[np.int8]) -> NDArray[np.int8]:
    """One more row, for the index -1."""
    return np.pad(table, ((0, 1), (0, 0)))


class Network:
    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as stored:
            self._hashes = np.cumsum(stored["hash_steps"], dtype=np.uint32)
            self._word_vectors = stored["word_vectors"]
            self._pieces = Pieces(_texts(stored["pieces"]))
            self._piece_vectors = _with_zeros(stored["piece_vectors"])
            self._features = _with_zeros(stored["features"])
            self._feature_rows: dict[str, dict[str, int]] = {column: {} for column in COLUMNS}
            for row, name in enumerate(_texts(stored["feature_names"])):
                column, _, feature = name.partition("/")
                self._feature_rows[column][feature] = row
            self._weights: dict[str, Floats] = {
                name.removeprefix("weight:"): stored[name] / np.float32(WEIGHT_STEPS)
                for name in stored.files
                if name.startswith("weight:")
            }
        self._width = self._weights["output.weight"].shape[1]
        self.live_units = [self._keep_live_units(number) for number in range(len(LAYERS))]
        self._embedded: dict[str, dict[str, bytes]] = {column: {} for column in COLUMNS}
        self._threads = ThreadpoolController().select(user_api="blas")

    def _keep_live_units(self, number: int) -> Indices:
        """A third of the units never fire. tools/tagger/pruning.py has set their weights to 0."""
        name = f"layers.{number}"
        live = np.flatnonzero(self._weights[f"{name}.weight"].any(axis=1))
        for part in (name,) if LAYERS[number] else (name, "context"):
            for key in (f"{part}.weight", f"{part}.bias"):
                self._weights[key] = self._weights[key][live]
        if LAYERS[number]:  # those for the left, the own and the right token, one below the other
            sides = np.hsplit(self._weights[f"{name}.weight"], 3)
            self._weights[f"{name}.weight"] = np.vstack(sides)
        return live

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
        with self._threads.limit(limits=1):  # more threads only spin on matrices this small
            # A row for each unit, and a column for each token.
            state = np.maximum(self._embed(runs, len(opens)), 0).T.astype(np.float32, order="C")
            for number, live in enumerate(self.live_units):
                state[live] += self.activations(number, state, layout)
            return self._linear("output", state).T / np.float32(_ACTIVATION_STEPS)

    def activations(self, number: int, state: Floats, layout: TokenLayout) -> Floats:
        """What one layer's live units add to the state."""
        name, size = f"layers.{number}", state.shape[1]
        if reach := LAYERS[number]:
            left, own, right = (self._weights[f"{name}.weight"] @ state).reshape(3, -1, size)
            # What a token gives to a neighbour moves `reach` places on, but not out of its run.
            left[:, layout.neighbours[reach][:, 2] < 0] = 0
            right[:, layout.neighbours[reach][:, 0] < 0] = 0
            own.ravel()[reach:] += left.ravel()[:-reach]
            own.ravel()[:-reach] += right.ravel()[reach:]
            sums = self._with_bias(name, own)
        else:
            sums = self._linear(name, state) + self._context(state, layout)
        return np.maximum(sums, 0, out=sums)

    def _context(self, state: Floats, layout: TokenLayout) -> Floats:
        pooled = np.maximum.reduceat(state, layout.sentence_starts, axis=1)
        before = pooled[:, layout.previous_sentence] * (layout.previous_sentence >= 0)
        return self._linear("context", np.vstack([pooled, before])).take(layout.sentence_of, axis=1)

    def _linear(self, name: str, inputs: Floats) -> Floats:
        return self._with_bias(name, self._weights[f"{name}.weight"] @ inputs)

    def _with_bias(self, name: str, sums: Floats) -> Floats:
        sums += self._weights[f"{name}.bias"][:, None] * _ACTIVATION_STEPS
        return np.rint(sums, out=sums)

    def _embed(self, runs: Sequence[Tokens], size: int) -> NDArray[np.int16]:
        total = np.zeros((size, self._width), np.int16)
        for index, column in enumerate(COLUMNS):
            values = list(chain.from_iterable([run.columns[index] for run in runs]))
            if column not in MOSTLY_EMPTY_COLUMNS:
                total += self._cached(column, values)
            elif filled := list(filter(None, values)):
                total[list(compress(count(), values))] += self._cached(column, filled)
        return total

    def _cached(self, column: str, values: list[str]) -> NDArray[np.int16]:
        """Each value's embedding. Those that are not yet cached are computed together."""
        if len(self._embedded[column]) > _CACHED_VALUES:
            self._embedded[column] = {}  # not cleared, since another thread may be reading it
        known = self._embedded[column]
        if new := list(set(values).difference(known)):
            rows = self._embeddings(column, new).view(f"V{2 * self._width}")
            known.update(zip(new, rows.ravel().tolist(), strict=True))
        joined = b"".join(map(known.__getitem__, values))
        return np.frombuffer(joined, np.int16).reshape(len(values), -1)

    def _embeddings(self, column: str, values: list[str]) -> NDArray[np.int16]:
        described = [describe(column, value, self._pieces) for value in values]
        features, pieces = zip(*described, strict=True)
        sizes = np.fromiter(map(len, features), np.intp)
        bags = np.full((len(values), sizes.max()), -1)
        found = map(self._feature_rows[column].get, chain.from_iterable(features), repeat(-1))
        bags[np.arange(bags.shape[1]) < sizes[:, None]] = np.fromiter(found, np.intp)
        parts = [self._features.take(bags.T, axis=0).sum(axis=0, dtype=np.int16).astype(np.float32)]
        scale = np.float32(FEATURE_STEPS / VECTOR_STEPS)
        if column in VECTOR_COLUMNS:
            rows, is_known = self._look_up(list(map(vector_key, values)))
            parts.append(self._word_vectors[rows] * is_known[:, None] * scale)
        if column == "word":
            vectors = self._piece_vectors.take(np.fromiter(chain(*pieces), np.intp), axis=0)
            parts.append(vectors.reshape(len(values), -1) * scale)
        total = np.hstack(parts) @ self._weights[f"columns.{column}.weight"].T
        return np.asarray(np.rint(total * (_ACTIVATION_STEPS / FEATURE_STEPS)), np.int16)
