"""The tagger in PyTorch. pri_engine/detect/tagger/network.py runs the same network in NumPy."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from pri_engine.detect.tagger.features import COLUMNS, LABELS, NO_PIECES, VECTOR_COLUMNS
from pri_engine.detect.tagger.network import LAYERS, VECTOR_STEPS, Indices, TokenLayout
from tools.tagger.word_vectors import Known

WORD_TABLES = ("latin", "chinese")
PIECES = "pieces"

_WIDTH = 112
_FEATURE_WIDTH = 48
_WORD_VECTOR_SIZE, _PIECE_VECTOR_SIZE = 24, 32
_COMPRESSOR_WIDTH = 80
_DROPOUT = 0.15
_FEATURE_DROPOUT = 0.25
# Some words, phrases and sentences are hidden from each batch, so that unknown ones work too.
_VALUE_DROPOUT = 0.1


class Values(NamedTuple):
    """The distinct values of one column in a batch."""

    of_token: Tensor
    features: Tensor
    feature_counts: Tensor
    known: dict[str, Indices]
    """By table of knowledge, each value's rows in it, or -1."""


class Batch(NamedTuple):
    columns: list[Values]
    layout: TokenLayout
    allowed: Tensor
    opens_span: Tensor


def _rows(table: Tensor, index: Indices) -> Tensor:
    """Zeros for the index -1."""
    padded = functional.pad(table, (0, 0, 1, 0))
    return padded.index_select(0, torch.from_numpy(index.ravel() + 1)).view(len(index), -1)


def _linear(inputs: int, outputs: int, spread: float) -> nn.Module:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=spread)
    return layer


class Compressor(nn.Module):  # type: ignore[misc]
    """From all that is known of a word or a piece to the few numbers that are shipped for it."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.hidden = _linear(inputs, _COMPRESSOR_WIDTH, 0.1)
        self.output = _linear(_COMPRESSOR_WIDTH, outputs, 0.1)

    def forward(self, knowledge: NDArray[np.float16]) -> Tensor:
        hidden = torch.relu(self.hidden(torch.from_numpy(knowledge).float()))
        exact = torch.tanh(self.output(hidden))
        return exact + ((exact * VECTOR_STEPS).round() / VECTOR_STEPS - exact).detach()


class Tagger(nn.Module):  # type: ignore[misc]
    def __init__(self, feature_count: int, known: Mapping[str, Known]) -> None:
        super().__init__()
        self._known = known
        self.features = nn.Parameter(torch.randn(feature_count, _FEATURE_WIDTH) * 0.03)
        sizes = dict.fromkeys(WORD_TABLES, _WORD_VECTOR_SIZE) | {PIECES: _PIECE_VECTOR_SIZE}
        self.compress = nn.ModuleDict(
            {table: Compressor(known[table].rows.shape[1], size) for table, size in sizes.items()}
        )
        self.columns = nn.ModuleDict()
        for column in COLUMNS:
            inputs = _FEATURE_WIDTH + _WORD_VECTOR_SIZE * (column in VECTOR_COLUMNS)
            inputs += len(NO_PIECES) * _PIECE_VECTOR_SIZE * (column == "word")
            self.columns[column] = _linear(inputs, _WIDTH, inputs**-0.5)
        self.layers = nn.ModuleList(nn.Linear(_WIDTH * (3 if r else 1), _WIDTH) for r in LAYERS)
        self.context = nn.Linear(2 * _WIDTH, _WIDTH)
        self.output = nn.Linear(_WIDTH, len(LABELS) + 1)

    def forward(self, batch: Batch) -> Tensor:
        bags = self._bags(batch.columns)
        state = torch.relu(sum(map(self._embedded, COLUMNS, batch.columns, bags)))
        for layer, reach in zip(self.layers, LAYERS, strict=True):
            seen = self._thinned(state)
            if reach:
                change = layer(_rows(seen, batch.layout.neighbours[reach]))
            else:
                change = layer(seen) + self._context(state, batch.layout)
            state = state + torch.relu(change)
        return self.output(self._thinned(state))

    def _kept(self, count: int, share: float) -> Tensor:
        return (torch.rand(count) >= share * self.training).float()

    def _thinned(self, state: Tensor) -> Tensor:
        """Dropout. Drawing a mask costs more than a layer, so tokens share a few."""
        if not self.training:
            return state
        masks = functional.dropout(torch.ones(128, _WIDTH), _DROPOUT)
        return state * masks.index_select(0, torch.randint(len(masks), (len(state),)))

    def _bags(self, columns: list[Values]) -> tuple[Tensor, ...]:
        """One look-up for all columns, since each costs a gradient as large as the whole table."""
        features = torch.cat([values.features for values in columns])
        counts = torch.cat([values.feature_counts for values in columns])
        weights = self._kept(len(features), _FEATURE_DROPOUT) / (
            1 - _FEATURE_DROPOUT * self.training
        )
        bags = functional.embedding_bag(
            features,
            self.features,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=weights,
        )
        return tuple(bags.split([len(values.feature_counts) for values in columns]))

    def _vectors(self, table: str, rows: Indices) -> Tensor:
        used = np.unique(rows[rows >= 0])
        vectors = self.compress[table](self._known[table].rows[used])
        return _rows(vectors, np.where(rows >= 0, used.searchsorted(rows), -1))

    def _embedded(self, column: str, values: Values, bags: Tensor) -> Tensor:
        def hidden(table: Tensor) -> Tensor:
            return table * self._kept(len(table), _VALUE_DROPOUT)[:, None]

        parts = [hidden(bags) if column in ("phrase", "slot") else bags]
        if column in VECTOR_COLUMNS:
            latin, chinese = (self._vectors(table, values.known[table]) for table in WORD_TABLES)
            parts.append(hidden(latin + chinese))
        if PIECES in values.known:
            parts.append(hidden(self._vectors(PIECES, values.known[PIECES])))
        return self.columns[column](torch.cat(parts, dim=1)).index_select(0, values.of_token)

    def _context(self, state: Tensor, layout: TokenLayout) -> Tensor:
        starts = torch.from_numpy(layout.sentence_starts)
        pooled = functional.embedding_bag(torch.arange(len(state)), state, starts, mode="max")
        both = torch.cat([pooled, _rows(pooled, layout.previous_sentence)], dim=1)
        both = both * self._kept(len(both), _VALUE_DROPOUT)[:, None]
        return _rows(self.context(both), layout.sentence_of)


def loss(logits: Tensor, batch: Batch) -> Tensor:
    """Minus the log of the probability of any allowed label, plus the loss on span starts."""
    labels, opens = logits[:, :-1], logits[:, -1]
    wrong = labels.logsumexp(1) - labels.masked_fill(~batch.allowed, -1e4).logsumexp(1)
    known = batch.opens_span >= 0
    starts = functional.binary_cross_entropy_with_logits(
        opens[known], batch.opens_span[known].float(), reduction="sum"
    )
    return (wrong.sum() + 0.5 * starts) / len(logits)
