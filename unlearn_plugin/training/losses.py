"""The unlearning losses. Each gives one value per example, to be minimised."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor
from torch.nn.functional import logsigmoid

from unlearn_plugin.training.recipes import Method


class Answer(NamedTuple):
    """One value per example: sums over the tokens that count, and how many those are."""

    logprob: Tensor
    reference: Tensor
    """The same under the model as it was before unlearning."""
    tokens: Tensor

    @property
    def delta(self) -> Tensor:
        return self.logprob - self.reference


def ga(forget: Answer, preferred: Answer, beta: float) -> Tensor:
    return forget.logprob


def npo(forget: Answer, preferred: Answer, beta: float) -> Tensor:
    return -2 / beta * logsigmoid(-beta * forget.delta)


def dpo(forget: Answer, preferred: Answer, beta: float) -> Tensor:
    return -2 / beta * logsigmoid(beta * preferred.delta - beta * forget.delta)


def simnpo(forget: Answer, preferred: Answer, beta: float) -> Tensor:
    """Fan et al., 2024, with their margin γ at 0."""
    return -2 / beta * logsigmoid(-beta * forget.logprob / forget.tokens)


class Loss(NamedTuple):
    per_example: Callable[[Answer, Answer, float], Tensor]
    beta: float = 0.1
    needs_reference: bool = True
    needs_preferred: bool = False


LOSSES = {
    Method.GA: Loss(ga, needs_reference=False),
    Method.NPO: Loss(npo),
    Method.DPO: Loss(dpo, needs_preferred=True),
    Method.SIMNPO: Loss(simnpo, beta=2.5, needs_reference=False),
}
