"""Does work in passes that fit in memory, and in smaller ones when they do not."""

import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from accelerate.utils.memory import should_reduce_batch_size
from transformers import PreTrainedModel

from pri_engine import InputError
from unlearn_plugin.lm.processes import process_state

Item = TypeVar("Item")
Result = TypeVar("Result")

WAYS_OUT = (
    "Hold the model in fewer bits (--quantisation nf4), share it out over several GPUs "
    "(--device-map auto), lower --rank, or use shorter records."
)


@dataclass
class Passes:
    """How one step of training is split."""

    size: int
    """Records per forward pass."""
    checkpointing: bool = False
    """Compute activations and logits again in the backward pass, and do not keep them."""

    def run(self, model: PreTrainedModel, step: Callable[[int], Result]) -> Result:
        """Calls `step` with the size, again after each shortage. It must start from scratch."""
        while True:
            set_checkpointing(model, self.checkpointing)
            try:
                return step(self.size)
            except RuntimeError as error:
                if not is_out_of_memory(error) or not self._shrink(model):
                    raise
            free_memory()  # only here has the traceback let go of the failed pass
            warnings.warn(f"ran out of memory; going on with {self}", stacklevel=2)

    def _shrink(self, model: PreTrainedModel) -> bool:
        if self.size > 1:
            self.size //= 2
        elif not self.checkpointing and model.supports_gradient_checkpointing:
            self.checkpointing = True
        else:
            return False
        return True

    def __str__(self) -> str:
        return f"micro-batch {self.size}, checkpointing {'on' if self.checkpointing else 'off'}"


def set_checkpointing(model: PreTrainedModel, wanted: bool) -> None:
    if wanted == model.is_activation_checkpointing:
        return
    if wanted:
        model.activation_checkpointing_enable()
        model.disable_input_require_grads()  # only reentrant checkpoints need that hook
    else:
        model.activation_checkpointing_disable()


def in_halves(
    work: Callable[[Sequence[Item]], Sequence[Result]], batch: Sequence[Item]
) -> list[Result]:
    """`work` on the batch, or on its halves if memory runs out."""
    try:
        return list(work(batch))
    except RuntimeError as error:
        if not is_out_of_memory(error) or len(batch) == 1:
            raise
    free_memory()
    middle = len(batch) // 2
    return in_halves(work, batch[:middle]) + in_halves(work, batch[middle:])


@contextmanager
def explaining_shortage() -> Iterator[None]:
    """A traceback would end the command with the exit code of a failed check."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        if process_state().num_processes > 1:
            raise InputError(
                "out of memory, and several processes cannot shrink a batch on the way. Start "
                "again with --micro-batch-size 1 --gradient-checkpointing."
            ) from None
        raise InputError(f"out of memory, even with the smallest batch. {WAYS_OUT}") from None


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(should_reduce_batch_size(error))


def free_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()
