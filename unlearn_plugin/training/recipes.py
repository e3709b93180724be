"""The methods, and the switches that make a recipe. No heavy imports."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from pri_engine import InputError

_Choice = TypeVar("_Choice", bound=StrEnum)


class Method(StrEnum):
    GA = "ga"
    NPO = "npo"
    DPO = "dpo"
    SIMNPO = "simnpo"


class RecipeName(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True)
class Recipe:
    """The paper's loss is the mean of (1 + PRI) × the method's, and nothing else."""

    method: Method = Method.NPO
    beta: float | None = None
    """None takes the method's own."""
    name: RecipeName = RecipeName.PAPER
    retain_weight: float = 0.0
    """Times the distillation loss; in the paper's recipe, times the retain loss per token."""
    early_stop: bool = False
    """End when everything is forgotten, and keep the best weights seen."""

    @property
    def is_paper(self) -> bool:
        return self.name is RecipeName.PAPER

    def __post_init__(self) -> None:
        if self.beta is not None and not 0 < self.beta < math.inf:
            raise InputError(f"beta must be above 0, not {self.beta}")
        if not 0 <= self.retain_weight < math.inf:
            raise InputError(f"the retain weight must be 0 or more, not {self.retain_weight}")


@dataclass(frozen=True)
class Settings:
    """How `pri-unlearn run` trains. With the callback, the user's own trainer decides these."""

    learning_rate: float | None = None
    """None takes one that suits the model's width."""
    max_steps: int | None = None
    """None allows nine rounds; with the paper's recipe 100 epochs, and at least 200 steps."""
    batch_size: int = 8
    """Records to forget per step, over all processes."""
    micro_batch_size: int | None = None
    """`run` plans this and checkpointing where they are None."""
    rank: int = 64
    gradient_checkpointing: bool | None = None
    seed: int = 0
    all_weights: bool = False
    """Train every weight, and not a LoRA adapter."""

    @property
    def adapter_rank(self) -> int | None:
        return None if self.all_weights else self.rank

    def __post_init__(self) -> None:
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise InputError(f"the learning rate must be above 0, not {self.learning_rate}")


RECIPES = {
    RecipeName.PAPER: Recipe(),
    RecipeName.DEFAULT: Recipe(name=RecipeName.DEFAULT, retain_weight=5.0, early_stop=True),
}


def make_recipe(name: str, method: str, **switches: float | None) -> Recipe:
    """The named recipe, with each switch that is not None set."""
    given = {switch: value for switch, value in switches.items() if value is not None}
    recipe = RECIPES[_choose(RecipeName, name, "recipe")]
    return replace(recipe, method=_choose(Method, method, "method"), **given)  # type: ignore[arg-type]


def _choose(choices: type[_Choice], name: str, what: str) -> _Choice:
    try:
        return choices(str(name).lower())
    except ValueError:
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(choices)}") from None
