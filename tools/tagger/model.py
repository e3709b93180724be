"""The tagger in PyTorch. pri_engine/detect/tagger/network.py runs the same network in NumPy."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pri_engine.detect.tagger.features import COLUMNS, LABELS, VECTOR_COLUMNS
from pri_engine.detect.tagger.network import LAYERS, VECTOR_STEPS, Layout

WIDTH = 96
VECTOR_SIZE = 24
_COMPRESSOR_WIDTH = 96
_DROPOUT = 0.2
_FEATURE_DROPOUT = 0.25
# Some words, phrases and sentences are hidden from each batch, so that unknown ones work too.
_VALUE_DROPOUT = 0.1


class Values(NamedTuple):
    """The distinct values of one column in a batch."""

    size: int
    of_token: Tensor
    features: Tensor
    owners: Tensor
    """Which value each feature belongs to."""
    knowledge: Tensor | None


def _kept(like: Tensor, share: float) -> Tensor:
    return (torch.rand(len(like)) >= share).float()


def _rows(table: Tensor, index: Tensor) -> Tensor:
    """Zeros for the index -1."""
    return functional.pad(table, (0, 0, 1, 0)).index_select(0, index.flatten() + 1)


class Tagger(nn.Module):  # type: ignore[misc]
    def __init__(self, feature_count: int, knowledge_size: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(feature_count, WIDTH) * 0.03)
        self.compress = nn.Sequential(
            nn.Linear(knowledge_size, _COMPRESSOR_WIDTH, bias=False),
            nn.ReLU(),
            nn.Dropout(_DROPOUT / 2),
            nn.Linear(_COMPRESSOR_WIDTH, VECTOR_SIZE, bias=False),
        )
        for column in VECTOR_COLUMNS:
            self.add_module(column, nn.Linear(VECTOR_SIZE, WIDTH, bias=False))
        self.layers = nn.ModuleList(nn.Linear(WIDTH * (3 if r else 1), WIDTH) for r in LAYERS)
        self.context = nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, len(LABELS) + 1)

    def vectors(self, knowledge: Tensor) -> Tensor:
        """The few numbers that are shipped for each word, in steps of 1 / VECTOR_STEPS."""
        exact = torch.tanh(self.compress(knowledge))
        return exact + ((exact * VECTOR_STEPS).round() / VECTOR_STEPS - exact).detach()

    def forward(self, columns: list[Values], layout: Layout) -> Tensor:
        # One look-up for all columns, since each costs a gradient as large as the whole table.
        used = self.embeddings.index_select(0, torch.cat([values.features for values in columns]))
        parts = used.split([len(values.features) for values in columns])
        state = torch.relu(sum(map(self._embedded, COLUMNS, columns, parts)))
        for layer, reach in zip(self.layers, LAYERS, strict=True):
            seen = self._thinned(state)
            if reach:
                neighbours = _rows(seen, torch.from_numpy(layout.neighbours[reach]))
                change = layer(neighbours.view(len(seen), -1))
            else:
                change = layer(seen) + self._context(state, layout)
            state = state + torch.relu(change)
        return self.output(self._thinned(state))

    def _thinned(self, state: Tensor) -> Tensor:
        """Dropout. Drawing a mask costs more than a layer, so tokens share a few."""
        if not self.training:
            return state
        masks = functional.dropout(torch.ones(128, WIDTH), _DROPOUT)
        return state * masks.index_select(0, torch.randint(len(masks), (len(state),)))

    def _embedded(self, column: str, values: Values, embeddings: Tensor) -> Tensor:
        share = _FEATURE_DROPOUT * self.training
        kept = embeddings * (_kept(embeddings, share) / (1 - share))[:, None]
        table = torch.zeros(values.size, WIDTH).index_add(0, values.owners, kept)
        hidden = _kept(table, _VALUE_DROPOUT * self.training)[:, None]
        if values.knowledge is not None:
            table = table + self.get_submodule(column)(self.vectors(values.knowledge)) * hidden
        elif column in ("phrase", "slot"):
            table = table * hidden
        return table.index_select(0, values.of_token)

    def _context(self, state: Tensor, layout: Layout) -> Tensor:
        sentence_of = torch.from_numpy(layout.sentence_of)
        pooled = torch.zeros(len(layout.sentence_starts), WIDTH).scatter_reduce(
            0, sentence_of[:, None].expand_as(state), state, "amax"
        )
        before = _rows(pooled, torch.from_numpy(layout.previous_sentence))
        both = torch.cat([pooled, before], dim=1)
        both = both * _kept(both, _VALUE_DROPOUT * self.training)[:, None]
        return self.context(both).index_select(0, sentence_of)


def loss(logits: Tensor, allowed: Tensor, opens_span: Tensor) -> Tensor:
    """Minus the log of the probability of any allowed label, plus the loss on span starts."""
    labels, opens = logits[:, :-1], logits[:, -1]
    wrong = labels.logsumexp(1) - labels.masked_fill(~allowed, -1e4).logsumexp(1)
    known = opens_span >= 0
    starts = functional.binary_cross_entropy_with_logits(
        opens[known], opens_span[known].float(), reduction="sum"
    )
    return (wrong.sum() + 0.5 * starts) / len(logits)
