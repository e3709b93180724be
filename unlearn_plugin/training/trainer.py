"""Unlearn records from a loaded model with a trainer of our own, and give back plain weights."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import (
    PreTrainedModel,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
    set_seed,
)

from unlearn_plugin.lm.adapters import trainable
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.trl.arguments import quiet_arguments
from unlearn_plugin.training.trl.checkpoints import TimedCheckpoints, last_whole_checkpoint
from unlearn_plugin.training.trl.steering import Kept, Outcome, Steering


def unlearn(
    model: PreTrainedModel,
    objective: Objective,
    settings: Settings,
    *,
    checkpoints: Path | None = None,
    on_step: Callable[[int, int], None] = lambda step, secrets_left: None,
) -> tuple[PreTrainedModel, Outcome]:
    """Changes `model` itself. Resumes from `checkpoints`, if a whole one is there.

    The adapter is merged, unless the model is quantised.
    """
    set_seed(settings.seed)
    with TemporaryDirectory() as scratch:
        arguments = quiet_arguments(model, checkpoints or scratch, seed=settings.seed)
        trained = trainable(model, settings.adapter_rank)
        trainer = Trainer(trained, arguments)
        trainer.remove_callback(PrinterCallback)
        steering = Steering(trainer, objective, settings, Kept())
        progress = steering.hooks.progress
        trainer.add_callback(_EachStep(lambda step: on_step(step, progress.secrets_left)))
        if checkpoints:
            trainer.add_callback(TimedCheckpoints(trained))
        trainer.train(last_whole_checkpoint(trainer, checkpoints) if checkpoints else None)
    is_kept_apart = settings.all_weights or is_quantised(trained)
    return (trained if is_kept_apart else merge_adapter(trained)).eval(), steering.outcome


class _EachStep(TrainerCallback):  # type: ignore[misc]
    def __init__(self, report: Callable[[int], None]) -> None:
        self._report = report

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self._report(state.global_step)
