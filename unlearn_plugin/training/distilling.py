"""Holds a model to what it predicted before, with no second copy of it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from unlearn_plugin.lm.likelihood import Prediction

COLLAPSE = 5.0
"""A rise of the retain loss, in nats per token, at which a model no longer writes sense."""
_TOP = 16
_CERTAIN = 1e-5
"""Closer to 1 than this, a probability is mostly rounding error."""
_KNOWN = 0.75
"""A token this likely leads any other by a nat, so it does not give way by chance."""


class Teacher(NamedTuple):
    """The old model's likeliest tokens at each position, the likeliest first."""

    tokens: Tensor
    logprobs: Tensor

    def rows(self, chosen: Sequence[int]) -> "Teacher":
        return Teacher(self.tokens[list(chosen)], self.logprobs[list(chosen)])

    def lost_in(self, now: Prediction) -> bool:
        """Whether a token that the old model was sure of no longer leads."""
        changed = now.distribution.argmax(-1).cpu() != self.tokens[:, 0]
        return bool((changed & (self.logprobs[:, 0].exp() > _KNOWN)).any())


def teacher_of(prediction: Prediction) -> Teacher:
    logprobs, tokens = prediction.distribution.topk(min(_TOP, prediction.distribution.shape[-1]))
    return Teacher(tokens.int().cpu(), logprobs.cpu())


class Held(NamedTuple):
    """Some rows of a prediction, at the old model's likeliest tokens."""

    now: Tensor
    then: Tensor

    @classmethod
    def of(cls, now: Prediction, teacher: Teacher, rows: Sequence[int] | None = None) -> "Held":
        device = now.tokens.device
        new = now.at(rows or range(len(teacher.tokens)), teacher.tokens.to(device).long())
        return cls(new, teacher.logprobs.to(device))


def distillation_losses(held: Sequence[Held]) -> list[Tensor]:
    """By text, summed over tokens: the KL divergence, and each sure token's drift in log-odds.

    The divergence alone hardly moves until an answer is nearly lost.
    """
    if not held:
        return []
    new, then = (torch.cat(part) for part in zip(*held, strict=True))
    rest_then, rest_new = ((1 - one.exp().sum(-1)).clamp(min=_CERTAIN) for one in (then, new))
    divergence = (then.exp() * (then - new)).sum(-1) + rest_then * (rest_then / rest_new).log()
    drift = smooth_l1_loss(_log_odds(new[:, 0]), _log_odds(then[:, 0]), reduction="none")
    losses = divergence + drift * (then[:, 0].exp() > _KNOWN)
    return [own.sum() for own in losses.split([len(one.now) for one in held])]


def log_odds(prediction: Prediction) -> Tensor:
    """Exact however sure the model is."""
    others = prediction.distribution.scatter(-1, prediction.tokens[:, None], -torch.inf)
    return prediction.logprobs - others.logsumexp(-1)


def _log_odds(logprob: Tensor) -> Tensor:
    return logprob - torch.log(_CERTAIN - torch.expm1(logprob))
