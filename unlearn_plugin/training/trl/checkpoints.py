"""When the command writes a checkpoint, and which one it resumes from."""

import shutil
from pathlib import Path
from time import monotonic

from accelerate.utils import gather_object
from transformers import (
    PreTrainedModel,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from unlearn_plugin.training.trl.hooks import STATE_FILE

_LEAST_SECONDS = 30
_TRAINING_PER_CHECKPOINT = 10
"""Seconds of training that must come before each second of writing."""
_BYTES_PER_WEIGHT = 16
"""In fp32: the weight, its best value so far, and two moments."""
_SLOW_DISK = 100e6
"""Bytes a second, assumed until the first checkpoint has been timed."""


class TimedCheckpoints(TrainerCallback):  # type: ignore[misc]
    """Asks for checkpoints by the clock, so that they take at most a tenth of the run.

    Add it after every other callback that writes to a checkpoint, so that their time counts.
    """

    def __init__(self, model: PreTrainedModel) -> None:
        weights = sum(one.numel() for one in model.parameters() if one.requires_grad)
        self._cost = weights * _BYTES_PER_WEIGHT / _SLOW_DISK
        self._since = monotonic()

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        wait = max(_LEAST_SECONDS, _TRAINING_PER_CHECKPOINT * self._cost)
        if all(gather_object([monotonic() - self._since >= wait])):
            control.should_save, self._since = True, monotonic()

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        now = monotonic()
        self._cost, self._since = now - self._since, now


def last_whole_checkpoint(trainer: Trainer, folder: Path) -> str | None:
    """Deletes any that a kill left half written, which the Trainer would count as the newest."""
    whole = [path.parent for path in folder.glob(f"checkpoint-*/{STATE_FILE}")]
    if trainer.args.should_save:
        for partial_checkpoint in set(folder.glob("checkpoint-*")) - set(whole):
            shutil.rmtree(partial_checkpoint)
    trainer.accelerator.wait_for_everyone()
    return str(max(whole, key=lambda path: int(path.name.split("-")[1]))) if whole else None
