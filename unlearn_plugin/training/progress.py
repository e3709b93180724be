"""What is still remembered, whether the model is being harmed, and when to stop."""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from statistics import fmean
from typing import Any, NamedTuple

import torch

from unlearn_plugin.likelihood import Likelihood
from unlearn_plugin.processes import measure_together
from unlearn_plugin.training.drift import harm_of
from unlearn_plugin.training.echoes import find_echoes
from unlearn_plugin.training.objective import Key, Objective, Observed

_STEPS_BETWEEN_SURVEYS = 4
_EPOCHS_BETWEEN_SURVEYS = 8
_WARM_UP_STEPS = 40
_SLOW_STEPS = 40
_SLOWEST = 0.125
_PATIENCE = 4
"""Surveys to wait, with everything forgotten, for the retain answers to recover."""
_SETTLING_STEPS = 30
"""The retain answers are trained on, so they are intact well before other people's are back."""
_SETTLED_BY = 100
"""A longer run has settled while it pushed its last few values."""
_NEARLY_DONE = 0.05
_UNHARMED = 0.05
_WRECKED = 0.5
_RETAIN_COLLAPSE = 5.0
"""Rise of the retain answers' loss, in nats per token."""
_STEPS_TO_RECOVER = 20
"""The plain retain loss acts only once answers are lost, and often brings them back."""
_FORGET_COLLAPSE = 4.0
"""The forget answers' loss per token, in multiples of what guessing blindly would cost."""


class Ending(StrEnum):
    FORGOTTEN = "forgotten"
    STEP_LIMIT = "step limit"
    COLLAPSED = "collapsed"


class Merit(NamedTuple):
    """Orders checkpoints: first not wrecked, then all forgotten, then the best trade."""

    usable: bool
    complete: bool
    balance: float


@dataclass
class _State:
    pending: set[Key]
    last_survey: int = 0
    surveys_complete: int = 0
    settled_at: int = 0
    relapses: int = 0
    collapsed_steps: int = 0
    best_merit: Merit | None = None
    best_step: int | None = None
    best_pending: Sequence[Key] = ()
    ending: str | None = None


class Progress:
    """Follows a run from what its batches show, and surveys every record now and then."""

    def __init__(self, objective: Objective, model: Any) -> None:
        self._objective = objective
        self._model = model
        self._guessing = math.log(model.get_input_embeddings().weight.shape[0])
        self._best_weights: dict[str, torch.Tensor] = {}
        targets = objective.targets
        # A rephrasing is pushed only if a survey finds that it did not go with the rest.
        waits = objective.recipe.depth and objective.recipe.early_stop
        self._state = _State(
            {k for k in objective.keys if not (targets[k.target].earlier or (k.view and waits))}
        )

    @property
    def ending(self) -> Ending | None:
        return Ending(self._state.ending) if self._state.ending else None

    @property
    def best_step(self) -> int | None:
        return self._state.best_step

    @property
    def has_usable_best(self) -> bool:
        return self._state.best_merit is not None and self._state.best_merit.usable

    @property
    def forgetting_wrecks(self) -> bool:
        """Whether even the best step, or each at which all was forgotten, did too much harm."""
        best = self._state.best_merit
        if best is None:
            return False
        return not best.usable or (self._state.surveys_complete > 0 and not best.complete)

    @property
    def remembered(self) -> int:
        """How many records were still remembered under some prompt when last seen."""
        targets = self._objective.targets
        return len({id(targets[target].record) for target, _ in self._state.pending})

    def pace(self, step: int) -> float:
        """The share of the learning rate to use.

        At full rate, a large model forgets before the retain loss has had its say, and the last
        few values keep undoing each other.
        """
        recipe = self._objective.recipe
        if not (recipe.depth and recipe.early_stop):
            return 1.0
        stuck = step - self._state.last_survey > _SLOW_STEPS
        slowed = 1.0 if stuck else max(_SLOWEST, 0.5**self._state.relapses)
        return min(1, step / _WARM_UP_STEPS) * slowed

    def plan(self, targets: Sequence[int], step: int, epoch: int) -> dict[int, Key | None]:
        """What to push in the place of each target that the sampler drew for this step."""
        plan = {target: self._next_view(target, epoch + target) for target in sorted(targets)}
        # Places left free go to what is still remembered, or the last few would take epochs.
        free = [target for target, key in plan.items() if key is None]
        if free:
            waiting = sorted(self._state.pending - set(plan.values()))
            chosen = random.Random(step).sample(waiting, min(len(free), len(waiting)))
            plan.update(zip(free, chosen, strict=False))
        return plan

    def _next_view(self, target: int, turn: int) -> Key | None:
        views: Sequence[int] = range(len(self._objective.views[target]))
        if self._objective.stops_pushing(target):
            pending = [view for view in views if (target, view) in self._state.pending]
            if not pending and self._objective.recipe.early_stop:
                return None  # the next survey would see it come back
            views = pending or views
        return Key(target, views[turn % len(views)])

    def after_step(
        self, batches: Sequence[Observed], step: int, epoch_steps: int, last: bool
    ) -> None:
        state = self._state
        for batch in batches:
            for key, forgotten in batch.forgotten.items():
                (state.pending.discard if forgotten else state.pending.add)(key)
        state.collapsed_steps = state.collapsed_steps + 1 if self._has_collapsed(batches) else 0
        may_recover = self._objective.retain and not self._objective.recipe.depth
        if state.collapsed_steps > (_STEPS_TO_RECOVER if may_recover else 0):
            state.ending = Ending.COLLAPSED.value
        elif self._objective.recipe.early_stop:
            # A survey costs about as much as an epoch, so it must stay rare.
            interval = max(_STEPS_BETWEEN_SURVEYS, epoch_steps) * (
                _EPOCHS_BETWEEN_SURVEYS if state.pending else 1
            )
            if not (state.pending or state.surveys_complete):  # done, but not yet confirmed
                interval = _STEPS_BETWEEN_SURVEYS
            if last or step >= max(state.last_survey + interval, state.settled_at):
                self._survey(step, last)

    def restore_best(self) -> None:
        if self._best_weights:
            self._model.load_state_dict(self._best_weights, strict=False)
            self._state.pending = set(self._state.best_pending)

    def state_dict(self) -> dict[str, Any]:
        """Echoes hold personal values, so they are not stored. A survey finds them again."""
        state = asdict(self._state)
        for name in ("pending", "best_pending"):
            state[name] = sorted(tuple(k) for k in state[name] if not self._objective.is_echo(k))
        state["best_merit"] = state["best_merit"] and tuple(state["best_merit"])
        return {"state": state, "best_weights": self._best_weights}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        state = self._state = _State(**saved["state"])
        state.pending = {Key(*key) for key in state.pending}
        state.best_pending = [Key(*key) for key in state.best_pending]
        state.best_merit = state.best_merit and Merit(*state.best_merit)
        self._best_weights = saved["best_weights"]

    def _has_collapsed(self, batches: Sequence[Observed]) -> bool:
        if rises := [rise for batch in batches for rise in batch.retain_rise]:
            return fmean(rises) > _RETAIN_COLLAPSE
        forget = [nll for batch in batches for nll in batch.forget_nll]
        return bool(forget) and fmean(forget) > _FORGET_COLLAPSE * self._guessing

    def _survey(self, step: int, last: bool) -> None:
        objective, state = self._objective, self._state
        keys = objective.keys
        examples = [objective.view(key).forget for key in keys]
        results = dict(zip(keys, measure_together(self._model, examples), strict=True))
        seemed_done = not state.pending
        state.pending = {key for key, now in results.items() if objective.remembered(key, now)}
        if objective.recipe.depth:
            state.relapses += seemed_done and bool(state.pending)
            if len(state.pending) <= _NEARLY_DONE * len(results):
                state.pending |= self._new_echoes(results)
        state.last_survey = step
        harm = self._harm()
        forgotten = 1 - len(state.pending) / len(objective.keys)
        merit = Merit(harm < _WRECKED, not state.pending, forgotten - harm)
        if merit.complete and not state.settled_at and objective.recipe.depth and objective.retain:
            state.settled_at = min(step + _SETTLING_STEPS, _SETTLED_BY)
        done = merit.complete and (last or step >= state.settled_at)
        state.surveys_complete += done
        unharmed = done and harm <= _UNHARMED
        if unharmed or state.best_merit is None or merit > state.best_merit:
            self._keep_as_best(merit, step)
        if unharmed or (done and merit.usable and state.surveys_complete > _PATIENCE):
            state.ending = Ending.FORGOTTEN.value

    def _keep_as_best(self, merit: Merit, step: int) -> None:
        state = self._state
        state.best_merit, state.best_step, state.best_pending = merit, step, sorted(state.pending)
        self._best_weights = {
            name: parameter.detach().to("cpu", copy=True)
            for name, parameter in self._model.named_parameters()
            if parameter.requires_grad
        }

    def _new_echoes(self, surveyed: dict[Key, Likelihood]) -> set[Key]:
        objective = self._objective
        keys = [
            key for key in surveyed if not (objective.is_echo(key) or key in self._state.pending)
        ]
        views = [objective.view(key) for key in keys]
        echoes = find_echoes(self._model, views, [surveyed[key] for key in keys])
        return {objective.add_echo(keys[number].target, echo) for number, echo in echoes}

    def _harm(self) -> float:
        if not self._objective.retain:
            return 0.0
        watched = measure_together(self._model, self._objective.retain.watched)
        return harm_of(watched, self._objective.retained)
