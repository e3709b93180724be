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

    def odds(self, columns: Tensor) -> Tensor:
        """For each row's tokens in `columns`: the log of p(token) / p(any but the text's own).

        That is the own token's log-odds, and a rival's log-probability among the rivals. Both stay
        exact however sure the model is.
        """
        rivals = self.distribution.scatter(-1, self.tokens[:, None], -torch.inf)
        return self.distribution.gather(-1, columns) - rivals.logsumexp(-1, keepdim=True)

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

    def odds(self, columns: Tensor) -> Tensor:
        return self._by_chunks(Prediction.odds, columns)

    @cached_property
    def logprobs(self) -> Tensor:
        return self._by_chunks(lambda part: part.logprobs)

    def _by_chunks(self, figure: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
        def of_chunk(hidden: Tensor, tokens: Tensor, *own: Tensor) -> Tensor:
            return figure(Prediction(self.head(hidden), tokens), *own)

        split = (one.split(self.chunk) for one in (self.hidden, self.tokens, *arguments))
        chunks = zip(*split, strict=True)
        return torch.cat([checkpoint(of_chunk, *one, use_reentrant=False) for one in chunks])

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
