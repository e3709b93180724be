"""One file for each recipe's loss."""

from transformers import PreTrainedModel

from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.objectives.mirror import Mirror
from unlearn_plugin.training.objectives.paper import Paper
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.task import Task


def objective_for(model: PreTrainedModel, task: Task, recipe: Recipe, seed: int) -> Objective:
    """The model as it is now, adapters included, is the reference."""
    return (Paper if recipe.is_paper else Mirror)(model, task, recipe, seed)
