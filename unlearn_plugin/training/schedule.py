"""The default optimiser, learning rate and number of steps, for the command and the callback.

The default adapter's rank and the batch size are in `Settings`, which loads without torch.
"""

from dataclasses import dataclass

import torch
from transformers import PreTrainedModel, TrainingArguments

from unlearn_plugin.lm.adapters import rate_for_scaling
from unlearn_plugin.lm.parts import width
from unlearn_plugin.training.muon import Muon
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.progress import later_round_steps, place_in_round, round_steps
from unlearn_plugin.training.recipes import Recipe, Settings

# Each rate is divided by the model's width, since wider layers add up more updates.
_MUON_RATE = 1.2
_ADAMW_RATE = 0.4
_PAPER_RATE = 0.2
_ALL_WEIGHTS_SHARE = 0.25
_FULL_MUON_RATE_FROM, _LEAST_MUON_SHARE = 192, 2 / 3
"""A narrower model gets a share of the rate, or it would lose other people's facts."""
_MOMENTUM = 0.9

_WARM_UP_STEPS = 5
_LATER_ROUNDS = 8
_LATER_RATE = 0.35
_PAPER_EPOCHS = 100
_LEAST_PAPER_STEPS = 200


@dataclass(frozen=True)
class Schedule:
    uses_muon: bool
    """Otherwise the trainer keeps its optimiser, which is AdamW by default."""
    learning_rate: float
    first_round: int
    """Steps until the first survey."""
    max_steps: int
    decays: bool

    def share_of_rate(self, step: int) -> float:
        """Values come to rest at chance only as the rate nears 0, so each round ends there."""
        if not self.decays:
            return 1.0
        done, length = place_in_round(step, self.first_round)
        peak = 1 if step < self.first_round else _LATER_RATE
        return peak * min((done + 1) / min(_WARM_UP_STEPS, length), 1) * (1 - done / length)


def schedule_for(
    objective: Objective, model: PreTrainedModel, settings: Settings, *, may_use_muon: bool
) -> Schedule:
    """Fills in what `settings` leaves open. `model` has its trainable parameters marked."""
    recipe = objective.recipe
    # Muon takes only matrices, and a user's own adapter may train a bias or a norm too.
    has_vectors = any(one.requires_grad and one.ndim != 2 for one in model.parameters())
    uses_muon = may_use_muon and not recipe.is_paper and not (settings.all_weights or has_vectors)
    rate = settings.learning_rate or default_learning_rate(model, recipe, settings, uses_muon)
    return Schedule(
        uses_muon, rate, *planned_steps(objective, model, settings), decays=not recipe.is_paper
    )


def default_learning_rate(
    model: PreTrainedModel, recipe: Recipe, settings: Settings, uses_muon: bool = True
) -> float:
    size = width(model)
    if uses_muon and not (recipe.is_paper or settings.all_weights):
        rate = _MUON_RATE * min(1, max(_LEAST_MUON_SHARE, size / _FULL_MUON_RATE_FROM)) / size
    else:
        rate = (_PAPER_RATE if recipe.is_paper else _ADAMW_RATE) / size
        rate *= _ALL_WEIGHTS_SHARE if settings.all_weights else 1
    return rate * rate_for_scaling(model)


def planned_steps(
    objective: Objective, model: PreTrainedModel, settings: Settings
) -> tuple[int, int]:
    """The steps of the first round, and the most in all."""
    records = sum(not target.earlier for target in objective.targets)
    per_round = round_steps(objective, width(model), min(settings.batch_size, records))
    if objective.recipe.is_paper:
        epochs = _PAPER_EPOCHS * -(-records // settings.batch_size)
        return per_round, settings.max_steps or max(_LEAST_PAPER_STEPS, epochs)
    if not objective.recipe.early_stop:
        return settings.max_steps or per_round, settings.max_steps or per_round
    limit = settings.max_steps or per_round + _LATER_ROUNDS * later_round_steps(per_round)
    return min(per_round, limit), limit


def muon(model: PreTrainedModel, args: TrainingArguments) -> torch.optim.Optimizer:
    weights = [one for one in model.parameters() if one.requires_grad]
    return Muon(weights, args.learning_rate, _MOMENTUM, args.weight_decay)
