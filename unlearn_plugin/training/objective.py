"""What a trainer needs of a loss. Each recipe's is in `objectives`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from torch import Tensor
from transformers import PreTrainedModel

from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.targets import Target

STATE_VERSION = 7
"""Raise it when the state or the optimiser changes. The command then starts a killed run again."""


class Visit(NamedTuple):
    """One record's turn in one step."""

    target: int
    seed: str
    """Depends on the step and the place in it, and not on the process."""


@dataclass
class Observed:
    """What a batch showed before the update, at no extra cost."""

    secrets_left: dict[int, int] = field(default_factory=dict)
    """By target: how many of its secrets greedy decoding would still give."""
    forget_losses: list[float] = field(default_factory=list)
    retain_losses: list[float] = field(default_factory=list)
    """Per token, as a rise over the model as it was."""
    has_collapsed: bool = False
    is_finite: bool = True


class Survey(NamedTuple):
    """A look at every record."""

    secrets_left: dict[int, int]
    is_done: bool
    harm: float
    """The share of the watched texts that lost a token which the model knew."""


class Objective(Protocol):
    recipe: Recipe
    targets: list[Target]
    state: list[Tensor]
    """What a checkpoint must keep of the objective. It holds no token."""

    def loss(self, model: PreTrainedModel, visits: Sequence[Visit]) -> tuple[Tensor, Observed]:
        """The sum over the visits."""

    def survey(self, model: PreTrainedModel) -> Survey: ...
