"""Turns any Trainer into an unlearner. The command's and a user's both come through here."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import torch
from transformers import Trainer
from transformers.trainer_utils import TrainOutput

from unlearn_plugin.lm.dropout import without_dropout
from unlearn_plugin.lm.parts import unwrapped
from unlearn_plugin.lm.passes import Passes, set_checkpointing
from unlearn_plugin.lm.precision import master_weights
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.progress import Ending
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.schedule import muon, schedule_for
from unlearn_plugin.training.trl.hooks import DivergedError, Hooks, collapse_message
from unlearn_plugin.training.trl.splitting import split_steps


class Kept(NamedTuple):
    """What a user set on their trainer, beyond what `Settings` can say."""

    optimizer: bool = False
    scheduler: bool = False
    batches: bool = False


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    steps: int
    kept_step: int
    remembered: int
    """Records with a secret that training did not bring as far as it meant to."""
    learning_rate: float
    seconds: float


class Steering:
    """Sets up the trainer, whose `train()` then unlearns and leaves an `outcome` here."""

    outcome: Outcome

    def __init__(
        self, trainer: Trainer, objective: Objective, settings: Settings, kept: Kept
    ) -> None:
        self._trainer, args = trainer, trainer.args
        self.schedule = schedule = schedule_for(
            objective, trainer.model, settings, may_use_muon=not kept.optimizer
        )
        self.hooks = Hooks(trainer, objective, schedule.first_round)
        args.learning_rate, args.max_steps = schedule.learning_rate, schedule.max_steps
        if schedule.uses_muon:
            trainer.create_optimizer = self._create_muon
        if not kept.scheduler:
            trainer.create_scheduler = self._create_scheduler
        per_step = min(settings.batch_size, self.hooks.records)
        if not kept.batches:
            args.per_device_train_batch_size = -(-per_step // args.world_size)
        args.activation_checkpointing = bool(settings.gradient_checkpointing)
        if args.gradient_accumulation_steps == 1:
            size = min(settings.micro_batch_size or per_step, per_step)
            split_steps(
                trainer, Passes(size, args.activation_checkpointing), self.hooks.restart_step
            )
        self._own_train, trainer.train = trainer.train, self._train

    def _create_muon(self, model: object = None) -> torch.optim.Optimizer:
        trainer = self._trainer
        if trainer.optimizer is None:
            trainer.optimizer = muon(trainer.model, trainer.args)
        return trainer.optimizer

    def _create_scheduler(self, num_training_steps: int, optimizer: object = None) -> object:
        trainer, share = self._trainer, self.schedule.share_of_rate
        trainer.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(trainer.optimizer, share)
        return trainer.lr_scheduler

    def _train(
        self, resume_from_checkpoint: str | bool | None = None, *args: object, **kwargs: object
    ) -> TrainOutput:
        trainer, progress, started = self._trainer, self.hooks.progress, time.monotonic()
        self.hooks.resume_from = resume_from_checkpoint
        # The reference was read without dropout, so its noise would count as a change.
        with master_weights(trainer.model), without_dropout(trainer.model):
            output = self._own_train(resume_from_checkpoint, *args, **kwargs)
        release_model(trainer)
        steps = trainer.state.global_step
        if progress.ending is Ending.COLLAPSED and not (progress.best and progress.best.usable):
            raise DivergedError(collapse_message(steps))
        self.outcome = Outcome(
            ending=progress.ending or Ending.STEP_LIMIT,
            steps=steps,
            kept_step=progress.best_step or steps,
            remembered=progress.remembered,
            learning_rate=trainer.args.learning_rate,
            seconds=time.monotonic() - started,
        )
        return output


def release_model(trainer: Trainer) -> None:
    """Takes off what a Trainer leaves behind: autocast, checkpointing and the lack of a cache."""
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    vars(model).pop("_is_accelerate_prepared", None)  # or training again would not autocast
    set_checkpointing(model, False)
    unwrapped(model).config.use_cache = True
    model.eval()
