"""What a model predicts at the scored positions of one text, one row for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

_FEW_ROWS = 32


class Prediction(NamedTuple):
    distribution: Tensor
    """Log-probabilities over the vocabulary."""
    tokens: Tensor

    def at(self, rows: Sequence[int], columns: Tensor) -> Tensor:
        """For each of these rows, the log-probabilities of its own tokens in `columns`."""
        index = torch.tensor(list(rows), device=self.tokens.device)
        return self.distribution[index[:, None], columns]

    @property
    def logprobs(self) -> Tensor:
        return self.distribution.gather(-1, self.tokens[:, None]).squeeze(-1)

    @property
    def deficit(self) -> Tensor:
        """Nats by which the likeliest token beats the true one: 0 where that is the likeliest."""
        return (self.distribution.amax(-1) - self.logprobs).detach()

    def rows(self, chosen: Sequence[int]) -> "Prediction":
        index = torch.tensor(list(chosen), dtype=torch.long, device=self.tokens.device)
        return Prediction(self.distribution[index], self.tokens[index])


@dataclass(frozen=True)
class ChunkedPrediction:
    """A `Prediction` that keeps hidden states, and works its distribution out a chunk at a time.

    For an 8B model, the states of 7,000 tokens take 57 MB, and their distribution 3.6 GB.
    """

    hidden: Tensor
    tokens: Tensor
    head: Callable[[Tensor], Tensor]
    """From hidden states to log-probabilities."""
    chunk: int

    @cached_property
    def distribution(self) -> Tensor:
        return self.head(self.hidden)

    def at(self, rows: Sequence[int], columns: Tensor) -> Tensor:
        def gathered(hidden: Tensor, wanted: Tensor) -> Tensor:
            return self.head(hidden).gather(-1, wanted)

        chunks = zip(
            self.hidden[list(rows)].split(self.chunk), columns.split(self.chunk), strict=True
        )
        return torch.cat([checkpoint(gathered, *one, use_reentrant=False) for one in chunks])

    @cached_property
    def logprobs(self) -> Tensor:
        return self.at(range(len(self.tokens)), self.tokens[:, None]).squeeze(-1)

    @property
    def deficit(self) -> Tensor:
        chunks = zip(self.hidden.split(self.chunk), self.tokens.split(self.chunk), strict=True)
        with torch.no_grad():
            return torch.cat([Prediction(self.head(h), tokens).deficit for h, tokens in chunks])

    def rows(self, chosen: Sequence[int]) -> "Prediction | ChunkedPrediction":
        index = list(chosen)
        if len(index) <= _FEW_ROWS:
            return Prediction(self.head(self.hidden[index]), self.tokens[index])
        return replace(self, hidden=self.hidden[index], tokens=self.tokens[index])
