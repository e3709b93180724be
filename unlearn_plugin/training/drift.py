"""How far the retain answers have moved from the reference: as a loss, and as the harm done."""

from collections.abc import Sequence
from statistics import fmean

import torch
from torch.nn.functional import smooth_l1_loss

from unlearn_plugin.likelihood import Likelihood

_CERTAIN = 1e-5
"""Closer to 1 than this, a probability is mostly rounding error."""
_STATE_WEIGHT = 8.0
_KNOWN = 0.75
"""A token this likely leads any other by a nat, so it does not give way by chance."""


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


def harm_of(watched: Sequence[Likelihood], reference: Sequence[Likelihood]) -> float:
    """The share of answers that lost a known token, or their loss's rise per token if greater.

    Few plain texts are known throughout, since nothing tells the model whose name comes first.
    """
    pairs = list(zip(watched, reference, strict=False))
    rise = fmean(float(then.logprobs.mean() - now.logprobs.mean()) for now, then in pairs)
    lost = fmean(bool(now.lead[then.logprobs.exp() > _KNOWN].any()) for now, then in pairs)
    return max(rise, lost)
