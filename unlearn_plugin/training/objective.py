"""The loss of one batch: each record's, times (1 + PRI), and the retain loss beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import torch

from unlearn_plugin.likelihood import Example, Likelihood, forward
from unlearn_plugin.processes import measure_together
from unlearn_plugin.training.data import Target, View
from unlearn_plugin.training.drift import drift, log_odds, spread_of
from unlearn_plugin.training.losses import LOSSES, Answer
from unlearn_plugin.training.recipes import Recipe, depth_of
from unlearn_plugin.training.retain import RetainPool
from unlearn_plugin.training.spans import parts_of

# A value is out of greedy decoding's reach once another token leads one of its own by this many
# nats. Less would not survive the rounding of merged or quantised weights.
_LEAD = 1.0
_OVERSHOOT = 2.0
"""The retain loss pulls values back a little, so they are pushed this far past their depth."""


class Key(NamedTuple):
    """One view of one target. Its echoes are numbered on from its own views."""

    target: int
    view: int


@dataclass
class Observed:
    """What a batch showed before the update, at no extra cost."""

    forgotten: dict[Key, bool] = field(default_factory=dict)
    forget_nll: list[float] = field(default_factory=list)
    retain_rise: list[float] = field(default_factory=list)
    finite: bool = True


class Objective:
    """Holds the reference model as its log-probabilities, so that no second copy is needed."""

    def __init__(self, targets: Sequence[Target], retain: RetainPool, recipe: Recipe) -> None:
        self.targets = targets
        self.retain = retain
        self.recipe = recipe
        self.views = [list(target.views) for target in targets]
        self._loss = LOSSES[recipe.method]
        self.reference: dict[tuple[int, int, bool], torch.Tensor] = {}
        """Token log-probabilities by target, view, and whether it is the preferred answer."""
        self.retained: list[Likelihood] = []
        """The retain examples under the reference."""
        self._spread = 1.0

    @property
    def keys(self) -> list[Key]:
        return [Key(t, v) for t, views in enumerate(self.views) for v in range(len(views))]

    def view(self, key: Key) -> View:
        return self.views[key.target][key.view]

    def is_echo(self, key: Key) -> bool:
        return key.view >= len(self.targets[key.target].views)

    def add_echo(self, target: int, echo: View) -> Key:
        known = [(view.forget.ids, view.values) for view in self.views[target]]
        if (new := (echo.forget.ids, echo.values)) in known:
            return Key(target, known.index(new))
        self.views[target].append(echo)
        return Key(target, len(known))

    def take_reference(self, model: Any) -> None:
        """Call before any update: the model as it is now, adapters included, is the reference."""
        examples: dict[tuple[int, int, bool], Example] = {}
        for target, position in self.keys:
            view = self.targets[target].views[position]
            if self._loss.needs_reference or (self.recipe.depth and position == 0):
                examples[target, position, False] = view.forget
            if view.preferred and not self.recipe.depth:
                examples[target, position, True] = view.preferred
        self._hold(measure_together(model, self.retain.examples, states=self.recipe.depth))
        results = measure_together(model, list(examples.values()))
        self.reference = {key: r.logprobs for key, r in zip(examples, results, strict=True)}

    def state_dict(self) -> dict[str, Any]:
        return {"reference": self.reference, "retained": [tuple(one) for one in self.retained]}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self.reference = saved["reference"]
        self._hold([Likelihood(*one) for one in saved["retained"]])

    def _hold(self, retained: list[Likelihood]) -> None:
        self.retained, self._spread = retained, spread_of(retained)

    def stops_pushing(self, target: int) -> bool:
        return self.recipe.depth or self.targets[target].earlier

    def remembered(self, key: Key, now: Likelihood, overshoot: float = 0.0) -> list[list[int]]:
        """The parts of this view's values that are not forgotten with `overshoot` nats to spare."""
        target = self.targets[key.target]
        values = self.view(key).values
        logprobs, lead = now.logprobs.tolist(), now.lead.tolist()

        def unbroken(parts: list[list[int]], margin: float) -> list[list[int]]:
            return [part for part in parts if max(lead[i] for i in part) < margin]

        if not self.stops_pushing(key.target):
            return unbroken(values, _LEAD)
        # A part of an echo may be all format, such as "-555-", which would never give way.
        if self.is_echo(key):
            return unbroken(values, _LEAD + overshoot)
        # Depth counts from the record's own prompt, under which the model knew it best.
        own = target.views[0].values
        before = None if target.earlier else self.reference[key.target, 0, False].tolist()
        parts = []
        for value, as_first_seen in zip(values, cycle(own)):
            start = sum(before[i] for i in as_first_seen) if before else 0.0
            if sum(logprobs[i] for i in value) > start - depth_of(target.pri) - overshoot:
                parts += parts_of(value)
            else:
                parts += unbroken(parts_of(value), _LEAD + overshoot)
        return parts

    def total(
        self, model: Any, batch: Sequence[tuple[int, Key | None]], step: int
    ) -> tuple[torch.Tensor, Observed]:
        """The sum over the batch's places, each with what to push. None leaves the retain loss."""
        keys = [key for _, key in batch if key]
        views = [self.view(key) for key in keys]
        drawn = [self.retain.draw(key.target if key else at, at, step) for at, key in batch]
        groups: list[Sequence[Example]] = [
            [view.forget for view in views],
            [view.preferred for view in views if view.preferred],
            *([self.retain.examples[number] for number in numbers] for numbers in drawn),
        ]
        # One pass, even with nothing to do, as every process must take part in the backward pass.
        examples = [example for group in groups for example in group]
        examples = examples or [self.targets[0].views[0].forget]
        results = forward(model, examples, states=self.recipe.depth and bool(self.retain))
        total = 0 * results[0].logprobs.sum()
        ordered = iter(results)
        forget, preferred, *retained = ([next(ordered) for _ in group] for group in groups)

        observed = Observed(forget_nll=[_nll(result).item() for result in forget])
        for position, key in enumerate(keys):
            remembered = self.remembered(key, forget[position], _OVERSHOOT)
            observed.forgotten[key] = not remembered
            if remembered or not self.stops_pushing(key.target):
                loss = self._unweighted(
                    key, remembered, forget[position], preferred[position] if preferred else None
                )
                total = total + (1 + self.targets[key.target].pri) * loss
        for numbers, group in zip(drawn, retained, strict=True):
            for number, result in zip(numbers, group, strict=True):
                before = self.retained[number]
                # Both sides must be in log-odds or neither, or the one that is wins every step.
                loss = drift(result, before, self._spread) if self.recipe.depth else _nll(result)
                total = total + self.recipe.retain_weight * loss / len(group)
                observed.retain_rise.append(_nll(result).item() - _nll(before).item())
        observed.finite = bool(total.isfinite())
        return total, observed

    def _unweighted(
        self, key: Key, remembered: list[list[int]], now: Likelihood, preferred: Likelihood | None
    ) -> torch.Tensor:
        values = [list(range(len(now.logprobs)))]
        if self.recipe.spans:
            values = remembered if self.stops_pushing(key.target) else self.view(key).values
        reference = (
            now.logprobs.detach() if self.is_echo(key) else self.reference.get((*key, False))
        )
        other = None
        if preferred:
            whole = [list(range(len(preferred.logprobs)))]
            # A refusal that has become likely would flatten the loss with the value still there.
            before = (
                preferred.logprobs.detach() if self.recipe.depth else self.reference[*key, True]
            )
            other = _answer(preferred, before, whole, torch.sum)
        if self.recipe.depth:
            # One loss over several parts would flatten before any of them had fallen far enough.
            answers = [_answer(now, reference, [part], _log_odds) for part in values]
        else:
            answers = [_answer(now, reference, values, torch.sum)]
        beta = self.recipe.beta or self._loss.beta
        return torch.stack([self._loss.per_example(a, other or a, beta) for a in answers]).sum()


def _nll(result: Likelihood) -> torch.Tensor:
    return -result.logprobs.mean()


def _log_odds(logprobs: torch.Tensor) -> torch.Tensor:
    return log_odds(logprobs.sum())


def _answer(
    now: Likelihood,
    reference: torch.Tensor | None,
    values: list[list[int]],
    total: Callable[[torch.Tensor], torch.Tensor],
) -> Answer:
    def over_values(logprobs: torch.Tensor) -> torch.Tensor:
        return torch.stack([total(logprobs[value]) for value in values]).sum()

    before = torch.tensor(torch.nan) if reference is None else over_values(reference)
    return Answer(over_values(now.logprobs), before, torch.tensor(sum(map(len, values))))
