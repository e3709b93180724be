"""A model's reading of a text, in a few numbers a token, and the loss that pulls towards it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, smooth_l1_loss

from unlearn_plugin.lm.likelihood import Prediction

COLLAPSE = 5.0
"""A rise of the retain loss, in nats per token, at which a model no longer writes sense."""
CERTAIN = 7.0
"""In log-odds: about 999 in 1,000."""
_NEVER = -50.0
_RIVALS = 15
_ROUNDING = 1e-5
_ODDS_WEIGHT = 0.3


class Reading(NamedTuple):
    """One row for each token of a text. Column 0 is that token, and its likeliest rivals follow."""

    tokens: Tensor
    odds: Tensor
    """As `Prediction.odds` gives them."""

    @classmethod
    def of(cls, prediction: Prediction) -> "Reading":
        own, distribution = prediction.tokens[:, None], prediction.distribution
        count = min(_RIVALS, distribution.shape[-1] - 1)
        rivals = distribution.scatter(-1, own, -torch.inf).topk(count).indices
        tokens = torch.cat([own, rivals], -1)
        return cls(tokens.cpu(), prediction.odds(tokens).cpu())

    @classmethod
    def joined(cls, parts: Sequence["Reading"]) -> "Reading":
        return cls(*(torch.cat(column) for column in zip(*parts, strict=True)))

    @property
    def level(self) -> Tensor:
        """The log-odds of the text's own tokens."""
        return self.odds[:, 0]

    def rows(self, chosen: Sequence[int] | Tensor) -> "Reading":
        index = torch.as_tensor(chosen, dtype=torch.long)
        return Reading(self.tokens[index], self.odds[index])

    def where(self, is_kept: Tensor, other: "Reading") -> "Reading":
        return Reading(*(a.where(is_kept[:, None], b) for a, b in zip(self, other, strict=True)))

    def at_level(self, level: Tensor) -> "Reading":
        return Reading(self.tokens, torch.cat([level[:, None], self.odds[:, 1:]], -1))

    def without(self, is_gone: Tensor) -> "Reading":
        """As if the tokens at these places did not exist: the rest gain in proportion."""
        kept = self.odds.masked_fill(is_gone, _NEVER)
        lost = self._total_with(kept[:, 1:]) * is_gone.any(-1, keepdim=True)
        return Reading(self.tokens, kept - lost)

    def spelled(self, own: Tensor) -> "Reading":
        """The same reading for a text with other tokens, each as likely as the one it replaces.

        Where a new token was a rival, the old one takes its place, but gains nothing by it.
        """
        is_taken = self.tokens[:, 1:] == own[:, None]
        rivals = torch.where(is_taken, self.tokens[:, :1], self.tokens[:, 1:])
        before = self.odds[:, 1:]
        after = torch.where(is_taken, before.minimum(self.odds[:, :1]), before)
        odds = torch.cat([self.odds[:, :1], after - self._total_with(after)], -1)
        return Reading(torch.cat([own[:, None], rivals], -1), odds)

    def _total_with(self, rivals: Tensor) -> Tensor:
        """The log of what all other tokens would add up to, if the rivals had these odds."""
        return (_rest(self.odds[:, 1:]) + rivals.exp().sum(-1)).log()[:, None]


def odds_for(tokens: Sequence[Tensor], predictions: Sequence[Prediction]) -> Tensor:
    """Of each prediction's tokens, in one table."""
    pairs = zip(tokens, predictions, strict=True)
    return torch.cat([now.odds(own.to(now.tokens.device)) for own, now in pairs]).cpu()


def logprobs_of(odds: Tensor) -> Tensor:
    return odds + logsigmoid(-odds[:, :1])


def divergence(now: Tensor, goal: Tensor, with_rivals: Tensor | bool = True) -> Tensor:
    """By row, between two sets of odds: the KL divergence, and a Huber loss on the level.

    The divergence alone hardly feels a token that is very likely or very unlikely. A known answer
    would wear away unnoticed, and a forgotten one would stay ahead of other wrong ones.
    """
    level, wanted = now[:, 0], goal[:, 0]
    own = wanted.sigmoid() * (logsigmoid(wanted) - logsigmoid(level))
    other = logsigmoid(-wanted) - logsigmoid(-level)
    rivals = (goal[:, 1:].exp() * (goal[:, 1:] - now[:, 1:])).sum(-1)
    rest, rest_now = _rest(goal[:, 1:]), _rest(now[:, 1:])
    other = other + with_rivals * (rivals + rest * (rest / rest_now).log())
    huber = smooth_l1_loss(level, wanted, reduction="none")
    return own + (-wanted).sigmoid() * other + _ODDS_WEIGHT * huber


def _rest(rivals: Tensor) -> Tensor:
    return (1 - rivals.exp().sum(-1)).clamp(min=_ROUNDING)
