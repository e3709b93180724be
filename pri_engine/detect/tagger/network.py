"""The tagger's forward pass, in NumPy. tools/tagger/model.py is the same network in PyTorch."""

import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain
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
        self._rows = {name: row for row, name in enumerate(names)}
        self._embedders = [
            lru_cache(_CACHED_VALUES)(partial(self._embedding, column)) for column in COLUMNS
        ]
        self._threads = ThreadpoolController().select(user_api="blas")

    def are_words(self, words: Sequence[str]) -> list[bool]:
        wanted = word_hashes(words)
        found = self._hashes.take(self._hashes.searchsorted(wanted), mode="clip")
        return list((found == wanted).tolist())

    def logits(self, runs: Sequence[Tokens]) -> Floats:
        """For each token of these runs: one logit per label, then one for "a span starts here"."""
        opens = list(chain.from_iterable(run.opens_sentence for run in runs))
        layout = lay_out([len(run.opens_sentence) for run in runs], opens)
        # One more row, of zeros, for the index -1.
        state = np.zeros((len(opens) + 1, self._weights["embeddings"].shape[1]), np.float32)
        tokens = state[:-1]
        for index, embed in enumerate(self._embedders):
            values = list(chain.from_iterable(run.columns[index] for run in runs))
            rows = {value: row for row, value in enumerate(set(values))}
            table = np.array(list(map(embed, rows)))
            tokens += table[list(map(rows.__getitem__, values))] if len(rows) > 1 else table
        np.maximum(tokens, 0, out=tokens)
        with self._threads.limit(limits=1):  # more threads only spin on matrices this small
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

    def _embedding(self, column: str, value: str) -> Floats:
        rows = [self._rows[name] for name in features(column, value) if name in self._rows]
        total: Floats = self._weights["embeddings"][rows].sum(axis=0)
        if column in VECTOR_COLUMNS and value:
            (wanted,) = word_hashes([vector_key(value)])
            row = self._hashes.searchsorted(wanted) % len(self._hashes)
            if self._hashes[row] == wanted:
                total += self._weights[f"{column}.weight"] @ self._vectors[row] / VECTOR_STEPS
        return np.rint(total * _ACTIVATION_STEPS)
