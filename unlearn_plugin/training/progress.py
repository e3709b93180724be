"""Which records come first, whether the model is being harmed, and when to stop."""

import math
import random
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypedDict

from torch import Tensor
from transformers import PreTrainedModel

from unlearn_plugin.training.objective import Objective, Observed, Visit
from unlearn_plugin.training.task import BORROWED_PER_RECORD

_EPOCHS_TIMES_WIDTH, _FEWEST_EPOCHS, _MOST_EPOCHS = 6400, 10, 50
"""A narrow model has less room to tell one record from another, and needs more epochs."""
_LEAST_STEPS_PER_EPOCH = 2
_SHORTEST_PAPER_ROUND = 4
_SHORTEST_LATER_ROUND = 8
_MOST_JUMPS = 8
"""How often in a round a record may jump the queue. A value that is easy to guess never goes."""
_UNHARMED = 0.001
"""Twelve runs that each lose this share stay well within the 5% that may be lost in all."""
_WRECKED = 0.5
_RUINED = 0.7
"""Muon's steps are bounded, so too high a rate ruins a model without the loss ever exploding."""
_ROUNDS_TO_REPAIR = 2
"""How long to go on, with everything forgotten, for the held texts to recover."""
_STEPS_TO_RECOVER = 20
"""A retain loss often brings a collapsed model back."""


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
    left: dict[int, int]
    jumps: dict[int, int] = field(default_factory=dict)
    behind: list[int] = field(default_factory=list)
    """The targets that the last survey found short of chance."""
    collapsed_steps: int = 0
    was_ruined: bool = False
    first_done: int | None = None
    best_merit: tuple[bool, bool, float] | None = None
    best_step: int | None = None
    best_left: dict[int, int] = field(default_factory=dict)
    ending: str | None = None


class Saved(TypedDict):
    state: Mapping[str, object]
    best_weights: dict[str, Tensor]


def round_steps(objective: Objective, width: int, per_step: int) -> int:
    """Steps until the first survey. The paper's losses have no floor, so they need watching."""
    targets = [target for target in objective.targets if not target.earlier]
    epoch = sum(1 / BORROWED_PER_RECORD if one.borrowed else 1 for one in targets) / per_step
    if not objective.recipe.is_paper:
        epochs = min(max(_FEWEST_EPOCHS, _EPOCHS_TIMES_WIDTH / width), _MOST_EPOCHS)
        return math.ceil(epochs * max(_LEAST_STEPS_PER_EPOCH, epoch))
    return max(_SHORTEST_PAPER_ROUND, math.ceil(epoch))


def later_round_steps(first: int) -> int:
    """A later round has only the records that lag behind to see to."""
    return max(min(first, _SHORTEST_LATER_ROUND), first // 5)


def place_in_round(step: int, first: int) -> tuple[int, int]:
    """How many steps of its round come before this one, counted from 0, and the round's length."""
    later = later_round_steps(first)
    return (step, first) if step < first else ((step - first) % later, later)


class Progress:
    """Follows a run from what its batches show, and surveys every record after each round."""

    def __init__(self, objective: Objective, model: PreTrainedModel, steps_per_round: int) -> None:
        self._objective, self._model, self._round = objective, model, steps_per_round
        self._best_weights: dict[str, Tensor] = {}
        targets = enumerate(objective.targets)
        self._state = _State({n: one.secrets for n, one in targets if not one.earlier})

    @property
    def ending(self) -> Ending | None:
        return Ending(self._state.ending) if self._state.ending else None

    @property
    def best_step(self) -> int | None:
        return self._state.best_step

    @property
    def best(self) -> Merit | None:
        return Merit(*self._state.best_merit) if self._state.best_merit else None

    @property
    def forgetting_wrecks(self) -> bool:
        """Whether even the best step, or each at which all was forgotten, did too much harm."""
        best, was_done = self.best, self._state.first_done is not None
        return best is not None and (not best.usable or (was_done and not best.complete))

    @property
    def secrets_left(self) -> int:
        return sum(self._state.left.values())

    @property
    def remembered(self) -> int:
        """How many records still had a secret left when last seen."""
        return sum(map(bool, self._state.left.values()))

    def plan(self, drawn: Sequence[int], step: int) -> dict[int, Visit]:
        """What to visit in the place of each target that the sampler drew for this step.

        The riskiest records that still leak come first, so a run cut short has removed the worst.
        """
        state, targets = self._state, self._objective.targets
        waiting = [
            number
            for number, left in sorted(state.left.items())
            if left and state.jumps.get(number, 0) < _MOST_JUMPS
            if not self._objective.recipe.is_paper or targets[number].earlier
        ]
        rng, places = random.Random(step), sorted(set(drawn))
        rng.shuffle(waiting)
        first = sorted(waiting, key=lambda number: -targets[number].risk)[: len(places)]
        state.jumps |= {number: state.jumps.get(number, 0) + 1 for number in first}
        behind = rng.sample(state.behind, min(len(state.behind), len(places) // 2))
        first = list(dict.fromkeys([*first, *behind]))[: len(places)]
        extra = [number for number in first if number not in places]
        free = [place for place in places if place not in first]
        rng.shuffle(free)
        instead = dict(zip(free, extra, strict=False))
        return {place: Visit(instead.get(place, place), f"{step} {place}") for place in places}

    def after_step(self, batches: Sequence[Observed], step: int, is_last: bool) -> None:
        state, recipe = self._state, self._objective.recipe
        for batch in batches:
            state.left |= batch.secrets_left
        has_collapsed = any(batch.has_collapsed for batch in batches)
        state.collapsed_steps = state.collapsed_steps + 1 if has_collapsed else 0
        may_recover = any(batch.retain_losses for batch in batches)
        if state.collapsed_steps > (_STEPS_TO_RECOVER if may_recover else 0):
            state.ending = Ending.COLLAPSED.value
        elif recipe.early_stop and (is_last or place_in_round(step, self._round)[0] == 0):
            self._survey(step, is_last)

    def restore_best(self) -> None:
        if self._best_weights:
            self._model.load_state_dict(self._best_weights, strict=False)
            self._state.left = dict(self._state.best_left)

    def state_dict(self) -> Saved:
        return {"state": asdict(self._state), "best_weights": self._best_weights}

    def load_state_dict(self, saved: Saved) -> None:
        self._state = _State(**deepcopy(saved["state"]))  # type: ignore[arg-type]
        self._best_weights = saved["best_weights"]

    def _survey(self, step: int, is_last: bool) -> None:
        state, survey = self._state, self._objective.survey(self._model)
        state.left, state.jumps = survey.secrets_left, {}
        if not self._objective.recipe.is_paper:
            state.behind = [number for number, left in sorted(state.left.items()) if left]
        secrets = sum(target.secrets for target in self._objective.targets)
        merit = Merit(
            survey.harm < _WRECKED, survey.is_done, 1 - self.secrets_left / secrets - survey.harm
        )
        if merit.complete and state.first_done is None:
            state.first_done = step
        is_unharmed = merit.complete and survey.harm <= _UNHARMED
        if is_unharmed or self.best is None or merit >= self.best:
            self._keep_as_best(merit, step)
        patience = _ROUNDS_TO_REPAIR * later_round_steps(self._round)
        has_waited = state.first_done is not None and step >= state.first_done + patience
        if is_unharmed or (merit.complete and merit.usable and (has_waited or is_last)):
            state.ending = Ending.FORGOTTEN.value
        is_ruined = survey.harm >= _RUINED and not self._objective.recipe.is_paper
        if is_ruined and state.was_ruined:  # one more round did not bring it back
            state.ending = Ending.COLLAPSED.value
        state.was_ruined = is_ruined

    def _keep_as_best(self, merit: Merit, step: int) -> None:
        state = self._state
        state.best_merit = merit.usable, merit.complete, merit.balance
        state.best_step, state.best_left = step, dict(state.left)
        self._best_weights = {
            name: parameter.detach().to("cpu", copy=True)
            for name, parameter in self._model.named_parameters()
            if parameter.requires_grad
        }
