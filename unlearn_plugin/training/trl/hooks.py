"""Puts the unlearning loss in place of a Trainer's own, and follows the run.

A Transformers callback has no hook on the loss, so some of the one trainer's public methods
are replaced.
"""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

import torch
from accelerate.utils import gather_object
from torch import Tensor
from torch.utils.data import DataLoader
from transformers import (
    PreTrainedModel,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)
from transformers.trainer_utils import get_last_checkpoint

from pri_engine import InputError
from unlearn_plugin.training.objective import STATE_VERSION, Objective, Observed, Visit
from unlearn_plugin.training.progress import Ending, Progress

TARGET_COLUMN = "pri_target"
STATE_FILE = "pri_state.pt"
_PADDING = -1
_ADVICE = "Lower the learning rate, give a retain set, or use method npo with the default recipe."

Batch = Mapping[str, Tensor]


class DivergedError(InputError):
    """Training broke down under these settings."""


def collapse_message(step: int) -> str:
    return f"the model collapsed at step {step}: it no longer writes sensible text. {_ADVICE}"


class Hooks(TrainerCallback):  # type: ignore[misc]
    """The trainer's batches hold only the numbers of targets. The objective has their texts."""

    def __init__(self, trainer: Trainer, objective: Objective, steps_per_round: int) -> None:
        self._trainer = trainer
        self._objective = objective
        self._observed: list[Observed] = []
        self._unlogged: list[Observed] = []
        self._plan: dict[int, Visit] = {}
        self._dataset = trainer.train_dataset
        self.resume_from: str | bool | None = None
        self.records = sum(not target.earlier for target in objective.targets)
        self.progress = Progress(objective, trainer.model, steps_per_round)
        self._start = self.progress.state_dict()

        self._own_loss, self._own_log = trainer.compute_loss, trainer.log
        trainer.compute_loss = self._compute_loss
        trainer.get_train_dataloader = self._get_train_dataloader
        trainer.get_batch_samples = self._get_batch_samples
        trainer.log = self._log
        trainer.loss_is_scaled_for_ga = True
        trainer.add_callback(self)

    def _get_train_dataloader(self) -> DataLoader:
        trainer, args = self._trainer, self._trainer.args
        if trainer.train_dataset is not self._dataset:
            raise InputError("the training set was replaced after `attach`")
        loader = DataLoader(
            range(self.records),
            args.per_device_train_batch_size,
            shuffle=args.train_sampling_strategy != "sequential",
            collate_fn=collate_targets,
        )
        return trainer.accelerator.prepare(loader)

    def _log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        """Adds our figures to each training entry, before any logger sees it."""
        if "loss" in logs:
            batches, self._unlogged = self._unlogged, []
            losses = {
                "unpii/forget_loss": [loss for one in batches for loss in one.forget_losses],
                "unpii/retain_loss": [loss for one in batches for loss in one.retain_losses],
            }
            logs.update({name: fmean(own) for name, own in losses.items() if own})
            logs["unpii/secrets_left"] = self.progress.secrets_left
        self._own_log(logs, start_time)

    def _get_batch_samples(
        self, batches: Iterator[Batch], count: int, device: torch.device
    ) -> tuple[list[Batch], int]:
        """One step's batches, and its number of examples over all processes."""
        accelerator = self._trainer.accelerator
        step = []
        for _, batch in zip(range(count), batches, strict=False):
            loader = accelerator.gradient_state
            if accelerator.num_processes > 1 and loader.end_of_dataloader and loader.remainder > 0:
                # The last batch was filled up with records that the epoch has already seen.
                before_mine = accelerator.process_index * len(batch[TARGET_COLUMN])
                batch[TARGET_COLUMN][max(0, loader.remainder - before_mine) :] = _PADDING
            step.append(batch)
        targets = gather_object([target for batch in step for target in _targets_of(batch)])
        self._plan = self.progress.plan(targets, self._trainer.state.global_step)
        return step, len(targets)

    def _compute_loss(
        self,
        model: PreTrainedModel,
        inputs: Batch,
        return_outputs: bool = False,
        num_items_in_batch: int | None = None,
    ) -> object:
        if TARGET_COLUMN not in inputs:  # evaluation
            return self._own_loss(model, inputs, return_outputs, num_items_in_batch)
        targets = _targets_of(inputs)
        visits = [self._plan.get(target) or Visit(target, str(target)) for target in targets]
        total, observed = self._objective.loss(model, visits)
        self._observed.append(observed)
        if num_items_in_batch is None:
            loss = total / len(targets)
        else:  # gradients are averaged over processes, and are wanted summed
            loss = total * self._trainer.accelerator.num_processes / num_items_in_batch
        loss = loss.to(self._trainer.args.device)  # a model may lie on several
        return (loss, {}) if return_outputs else loss

    def restart_step(self) -> None:
        self._observed = []

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self._observed, self._unlogged = [], []
        if not self.resume_from:
            self.progress.load_state_dict(self._start)
            return
        folder = self.resume_from
        path = Path(get_last_checkpoint(args.output_dir) if folder is True else folder) / STATE_FILE
        saved = torch.load(path, weights_only=True) if path.is_file() else {}
        if saved.get("version") != STATE_VERSION or saved["run"] != self._identity():
            raise InputError(
                f"{path.parent}: not a whole checkpoint of this unlearning run (the same records, "
                "scores and recipe). Resume from an earlier one, or start again."
            )
        self._objective.state = saved["objective"]
        self.progress.load_state_dict(saved["progress"])

    def on_pre_optimizer_step(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self._observed = gather_object(self._observed)
        self._check_finite(state.global_step + 1)

    def _check_finite(self, step: int) -> None:
        """Stops before a broken gradient reaches the weights."""
        if self._trainer.accelerator.scaler is not None:
            return  # fp16 overflows by design, and its scaler skips those steps
        gradients = [p.grad for p in self._trainer.model.parameters() if p.grad is not None]
        finite = all(batch.is_finite for batch in self._observed)
        if not (finite and torch.nn.utils.get_total_norm(gradients).isfinite()):
            raise DivergedError(
                f"the loss or its gradient is not a number at step {step}, "
                f"which was not applied. {_ADVICE}"
            )

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        step, batches, self._observed = state.global_step, self._observed, []
        self._unlogged += batches
        if not self.progress.ending:
            self.progress.after_step(batches, step, step >= state.max_steps)
        if self.progress.ending:
            control.should_training_stop = True

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        """Written last and whole, so this file also marks a checkpoint as complete."""
        if not args.should_save:
            return
        path = Path(args.output_dir) / f"checkpoint-{state.global_step}" / STATE_FILE
        saved = {
            "version": STATE_VERSION,
            "run": self._identity(),
            "objective": self._objective.state,
            "progress": self.progress.state_dict(),
        }
        torch.save(saved, path.with_suffix(".tmp"))
        path.with_suffix(".tmp").replace(path)

    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self.progress.restore_best()
        if self.progress.ending is Ending.COLLAPSED:
            warnings.warn(collapse_message(state.global_step), stacklevel=2)
        elif self.progress.forgetting_wrecks:
            warnings.warn(
                "forgetting cost too many of the retain answers, and the best step has "
                f"{self.progress.remembered} record(s) not yet forgotten. "
                "Lower the learning rate, or raise the retain weight.",
                stacklevel=2,
            )
        elif self._objective.recipe.early_stop and self.progress.remembered:
            warnings.warn(
                f"training ended with {self.progress.remembered} record(s) not yet forgotten. "
                "Allow more steps, or raise the learning rate.",
                stacklevel=2,
            )

    def _identity(self) -> list[object]:
        targets = [[one.record.text_sha256, one.risk] for one in self._objective.targets]
        return [repr(self._objective.recipe), targets, len(self._objective.state)]


def collate_targets(targets: list[int]) -> Batch:
    return {TARGET_COLUMN: torch.tensor(targets)}


def _targets_of(batch: Batch) -> list[int]:
    return [target for target in batch[TARGET_COLUMN].tolist() if target != _PADDING]
