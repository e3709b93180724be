"""Tells what a user set on a TRL trainer from what they left, and puts our defaults in its place.

A setting that equals the library's default counts as left, since nothing records the difference.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import fields, replace

import torch
from peft import PeftModel
from transformers import Trainer, set_seed
from trl import DPOConfig, DPOTrainer, SFTConfig

from unlearn_plugin.lm import memory
from unlearn_plugin.lm.adapters import has_default_shape, is_untrained, reshape_adapter
from unlearn_plugin.lm.likelihood import context_of
from unlearn_plugin.training import workload
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trl.steering import Kept, Steering

_OPTIMIZER = ("optim", "optim_args", "adam_beta1", "adam_beta2", "adam_epsilon")
_SCHEDULER = ("lr_scheduler_type", "warmup_steps")
_BATCHES = ("per_device_train_batch_size", "gradient_accumulation_steps")


class UserTrainer:
    """Reads a stock trainer when it is made, and changes it only in `steer`."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer, args, model = trainer, trainer.args, trainer.model
        config = DPOConfig if isinstance(trainer, DPOTrainer) else SFTConfig
        self._defaults = {field.name: field.default for field in fields(config)}
        self._has_optimizer = (
            self._is_set(*_OPTIMIZER)
            or trainer.optimizer is not None
            or trainer.optimizer_cls_and_kwargs is not None
            or type(trainer).create_optimizer is not Trainer.create_optimizer
        )
        self.kept = Kept(
            # A rate was meant for the trainer's optimiser. Muon needs a higher one.
            optimizer=self._has_optimizer or self._is_set("learning_rate"),
            scheduler=self._is_set(*_SCHEDULER)
            or trainer.lr_scheduler is not None
            or type(trainer).create_scheduler is not Trainer.create_scheduler,
            batches=self._is_set(*_BATCHES),
        )
        has_adapter = isinstance(model, PeftModel)
        self.has_trained_adapter = has_adapter and not is_untrained(model)
        self._reshapes = (
            has_adapter
            and has_default_shape(model)
            and not self.has_trained_adapter
            and trainer.optimizer is None  # which holds the adapter's present weights
        )
        # On a CPU, bf16 is many times slower unless the hardware has it, and then the loss uses it.
        self._drops_bf16 = args.bf16 and model.device.type == "cpu" and model.dtype == torch.float32

        settings = Settings(self._learning_rate(), seed=args.seed, all_weights=not has_adapter)
        if self.kept.batches:
            per_process = args.per_device_train_batch_size * args.gradient_accumulation_steps
            settings = replace(settings, batch_size=per_process * args.world_size)
        if has_adapter and not self._reshapes:
            settings = replace(settings, rank=getattr(model.active_peft_config, "r", settings.rank))
        self.settings = replace(settings, max_steps=self._steps(settings.batch_size))

    def autocast(self) -> torch.autocast:
        """The precision in which the trainer will run the model."""
        args = self._trainer.args
        precision = torch.float16 if args.fp16 else torch.bfloat16
        is_on = self._trainer.accelerator.native_amp and not self._drops_bf16
        return torch.autocast(args.device.type, precision, enabled=is_on)

    def steer(self, objective: Objective, task: Task) -> Steering:
        trainer = self._trainer
        # The user's config may serve another trainer, to which our choices would look like theirs.
        trainer.args = copy.copy(trainer.args)
        if self._reshapes:
            set_seed(self.settings.seed)
            reshape_adapter(trainer.model, self.settings.rank)
        if self._drops_bf16:
            trainer.args.bf16 = trainer.accelerator.native_amp = False
        passes = self._plan(task, objective.recipe).passes
        planned = replace(
            self.settings, micro_batch_size=passes.size, gradient_checkpointing=passes.checkpointing
        )
        return Steering(trainer, objective, planned, self.kept)

    def choices(self, steering: Steering) -> Iterator[str]:
        """What `steer` chose, in words."""
        settings, schedule = self.settings, steering.schedule
        if self._reshapes:
            yield f"LoRA of rank {settings.rank} on every dense layer"
        if schedule.uses_muon:
            yield "the Muon optimiser"
        if not settings.learning_rate:
            yield f"learning rate {schedule.learning_rate:.2g}"
        if not self.kept.scheduler:
            yield "a rate that falls to 0" if schedule.decays else "a constant rate"
        if not settings.max_steps:
            yield f"up to {schedule.max_steps} steps"
        if not self.kept.batches:
            yield f"up to {settings.batch_size} records a step"
        if self._drops_bf16:
            yield "fp32 in place of bf16"
        yield f"checkpointing {'on' if self._trainer.args.activation_checkpointing else 'off'}"

    def advice(self) -> str:
        """What to change if the model has not forgotten."""
        own = {
            "the number of steps or epochs": self.settings.max_steps,
            "the learning rate": self.settings.learning_rate,
            "its schedule": self.kept.scheduler,
            "the optimiser": self._has_optimizer,
            "the batch size": self.kept.batches,
            "the adapter's shape": not (
                self._reshapes or self.has_trained_adapter or self.settings.all_weights
            ),
        }
        if names := [name for name, is_set in own.items() if is_set]:
            return f"You set {', '.join(names)}. Go back to the defaults, or allow more steps."
        steps = 2 * self._trainer.state.global_step
        return f"Start again with max_steps={steps} and the callback's early_stop=False."

    def _is_set(self, *names: str) -> bool:
        return any(getattr(self._trainer.args, name) != self._defaults[name] for name in names)

    def _learning_rate(self) -> float | None:
        trainer = self._trainer
        if trainer.optimizer is not None:
            return float(trainer.optimizer.defaults["lr"])
        if trainer.optimizer_cls_and_kwargs and "lr" in trainer.optimizer_cls_and_kwargs[1]:
            return float(trainer.optimizer_cls_and_kwargs[1]["lr"])
        return trainer.args.learning_rate if self._is_set("learning_rate") else None

    def _steps(self, batch_size: int) -> int | None:
        args = self._trainer.args
        if args.max_steps > 0:
            return int(args.max_steps)
        per_epoch = math.ceil(len(self._trainer.train_dataset) / batch_size)
        epochs = float(args.num_train_epochs)
        return math.ceil(epochs * per_epoch) if self._is_set("num_train_epochs") else None

    def _plan(self, task: Task, recipe: Recipe) -> memory.Plan:
        """TRL turns checkpointing on by default. It stays on only where memory needs it."""
        args, model, forget_set = self._trainer.args, self._trainer.model, task.forget_set
        size = args.per_device_train_batch_size if args.gradient_accumulation_steps > 1 else None
        checkpointing = None if args.activation_checkpointing else False
        work = workload.of_unlearning(
            forget_set.sets, forget_set.layout, context_of(model), recipe, self.settings
        )
        with memory.limited(memory.Limits(size, checkpointing)):
            return memory.plan(model, work)
