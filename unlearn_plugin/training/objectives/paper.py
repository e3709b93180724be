"""The paper's recipe: (1 + PRI) × the method's loss on the answer, with no floor under it."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import PreTrainedModel

from pri_engine import InputError
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.likelihood import Example, TokenScores, predict, score_tokens, scores_of
from unlearn_plugin.lm.parts import vocabulary_size
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import COLLAPSE
from unlearn_plugin.training.erased import Erased
from unlearn_plugin.training.losses import LOSSES, Answer
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.retain import RetainPool, retain_examples
from unlearn_plugin.training.targets import Target, make_targets
from unlearn_plugin.training.task import Task

REFUSAL = "I can't share that."
_LEAD = 1.0
"""Nats by which a wrong token must lead. Less would not survive merging or quantising."""
_FORGET_COLLAPSE = 4.0
"""The forget answers' loss per token, in multiples of what guessing blindly would cost."""


class _Pushed(NamedTuple):
    example: Example
    values: list[list[int]]
    """For each secret, its rows among the scored tokens."""

    def secrets_left(self, now: TokenScores) -> int:
        return sum(bool(now.deficit[rows].max() < _LEAD) for rows in self.values)


class Paper:
    """Holds the reference model as its log-probabilities, so that no second copy is needed."""

    def __init__(self, model: PreTrainedModel, task: Task, recipe: Recipe, seed: int) -> None:
        layout = task.forget_set.layout
        self.recipe, self._method = recipe, LOSSES[recipe.method]
        self.targets = make_targets(model, task, rephrase=False)
        kept = retain_examples(task, Erased(task), whole=False) if recipe.retain_weight else []
        self.retain = RetainPool(model, self.targets, kept)
        self._guessing = math.log(vocabulary_size(model))
        self._pushed = [_answer(target, layout) for target in self.targets]
        self._preferred = [
            layout.answer(target.record, target.record.chosen or REFUSAL)
            for target in self.targets
            if self._method.needs_preferred
        ]
        examples = [*(one.example for one in self._pushed), *self._preferred, *self.retain.examples]
        self.state = [scores.logprobs.sum() for scores in _scored(model, examples)]

    def loss(self, model: PreTrainedModel, visits: Sequence[Visit]) -> tuple[Tensor, Observed]:
        drawn = [self.retain.draw(visit) for visit in visits]
        examples = [self._pushed[visit.target].example for visit in visits]
        examples += [self._preferred[visit.target] for visit in visits if self._preferred]
        examples += [self.retain.examples[number] for group in drawn for number in group]
        # One pass, even with nothing to do, as every process must take part in the backward pass.
        predictions = predict(model, examples or [Example([0, 0], [1])])
        total, observed = 0 * predictions[0].logprobs[0], Observed()
        forget, rest = predictions[: len(visits)], iter(predictions[len(visits) :])

        for visit, now in zip(visits, forget, strict=True):
            number = visit.target
            answer = preferred = self._compared(now.logprobs, number)
            if self._preferred:
                preferred = self._compared(next(rest).logprobs, len(self._pushed) + visit.target)
            loss = self._method.per_example(
                answer, preferred, self.recipe.beta or self._method.beta
            )
            total = total + (1 + self.targets[visit.target].risk) * loss
            observed.forget_losses.append(loss.item())
            observed.secrets_left[visit.target] = self._pushed[number].secrets_left(scores_of(now))
        first = len(self._pushed) + len(self._preferred)
        for group in filter(None, drawn):
            kept = [self._compared(next(rest).logprobs, first + number) for number in group]
            losses = torch.stack([-one.logprob / one.tokens for one in kept])
            total = total + self.recipe.retain_weight * losses.mean()
            observed.retain_losses += [(-one.delta / one.tokens).item() for one in kept]
        if observed.retain_losses:
            observed.has_collapsed = fmean(observed.retain_losses) > COLLAPSE
        elif forget:
            surprise = fmean(-now.logprobs.mean().item() for now in forget)
            observed.has_collapsed = surprise > _FORGET_COLLAPSE * self._guessing
        observed.is_finite = bool(total.isfinite())
        return total, observed

    def survey(self, model: PreTrainedModel) -> Survey:
        now = _scored(model, [one.example for one in self._pushed])
        left = {number: one.secrets_left(now[number]) for number, one in enumerate(self._pushed)}
        return Survey(left, not any(left.values()), self.retain.harm(model).share)

    def _compared(self, logprobs: Tensor, number: int) -> Answer:
        return Answer(logprobs.sum(), self.state[number], torch.tensor(len(logprobs)))


def _scored(model: PreTrainedModel, examples: Sequence[Example]) -> list[TokenScores]:
    return map_together(lambda part: score_tokens(model, part), examples)


def _answer(target: Target, layout: Layout) -> _Pushed:
    if not target.record.answer.strip():
        raise InputError(f"{describe(target.record)} has no answer to forget")
    example = layout.answer(target.record)
    rows = [
        [token - example.scored[0] for token in tokens]
        for view in target.views
        for tokens in (mention.tokens for mention in view.first_learned)
        if tokens[0] in example.scored
        and view.transcript.ids[: tokens[-1] + 1] == example.ids[: tokens[-1] + 1]
    ]
    return _Pushed(example, rows or [list(range(len(example.scored)))])
