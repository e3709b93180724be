"""How far the retain answers have moved from the reference: the default recipe's retain loss."""

from collections.abc import Sequence

import torch
from torch.nn.functional import smooth_l1_loss

from unlearn_plugin.likelihood import Likelihood

_CERTAIN = 1e-5
"""Closer to 1 than this, a probability is mostly rounding error."""
_STATE_WEIGHT = 8.0


def log_odds(logprob: torch.Tensor) -> torch.Tensor:
    """log p has no gradient at p = 1, so what is known best would be the last to move."""
    return logprob - torch.log(_CERTAIN - torch.expm1(logprob))


def spread_of(reference: Sequence[Likelihood]) -> float:
    """The variance of the hidden states, which puts models of any scale on one footing."""
    states = [one.states for one in reference if one.states is not None]
    if not states:
        return 1.0
    return float(torch.cat(states).var(0, correction=0).sum()) or 1.0


def drift(now: Likelihood, before: Likelihood, spread: float) -> torch.Tensor:
    """Unlike the plain loss, this pulls back before an answer is lost, and teaches nothing new.

    The log-odds hold these answers. The hidden states hold how they are worked out, which is what
    protects people outside the retain set.
    """
    assert now.states is not None
    assert before.states is not None
    device = now.logprobs.device
    answer = smooth_l1_loss(log_odds(now.logprobs), log_odds(before.logprobs.to(device)))
    moved = (now.states - before.states.to(device)).square().sum(-1).mean()
    return answer + _STATE_WEIGHT * moved / spread
