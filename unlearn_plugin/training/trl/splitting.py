"""Splits a Trainer's steps into passes that fit in memory.

Gradient accumulation fixes the split before training starts. This one can change within a step.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext

import torch
from torch import Tensor
from transformers import PreTrainedModel, Trainer

from unlearn_plugin.lm.passes import Passes, set_checkpointing


def split_steps(
    trainer: Trainer, passes: Passes, restart: Callable[[], None] = lambda: None
) -> None:
    """The trainer must not accumulate gradients. `restart` is called before each attempt."""
    own_step, accelerator = trainer.training_step, trainer.accelerator

    def training_step(
        model: PreTrainedModel, inputs: Mapping[str, Tensor], num_items_in_batch: int | None = None
    ) -> Tensor:
        def attempt(size: int) -> Tensor:
            model.zero_grad()
            restart()
            starts, losses = range(0, len(next(iter(inputs.values()))), size), []
            for start in starts:
                part = {name: rows[start : start + size] for name, rows in inputs.items()}
                with nullcontext() if start == starts[-1] else accelerator.no_sync(model):
                    losses.append(own_step(model, part, num_items_in_batch))
            return torch.stack(losses).sum()

        if accelerator.num_processes == 1:
            return passes.run(trainer.model, attempt)
        # One process cannot try again while the others wait for its gradients.
        set_checkpointing(trainer.model, passes.checkpointing)
        return attempt(passes.size)

    trainer.training_step = training_step
