"""Sharing work between the processes of one run. With one process, these do nothing extra."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

from pri_engine import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def process_state() -> PartialState:
    """Accelerate joins processes on a CPU only when told that it is one."""
    return PartialState(cpu=not torch.accelerator.is_available())


def refuse_sharding(*, spread: bool) -> None:
    """Measuring and merging need the whole model in each process."""
    launched = [os.environ.get(f"ACCELERATE_USE_{name}", "") for name in ("FSDP", "DEEPSPEED")]
    if "true" in map(str.lower, launched) or (spread and int(os.environ.get("WORLD_SIZE", 1)) > 1):
        raise InputError(
            "a model cannot be split between processes (FSDP, DeepSpeed, or --device-map under "
            "`accelerate launch`). If it is too large for one GPU, start `pri-unlearn` itself "
            "with --device-map auto, which shares its layers out over all of them."
        )


def map_together(
    work: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result]:
    """Each process works on its share of the items, and gets every result."""
    state = process_state()
    mine = range(state.process_index, len(items), state.num_processes)
    gathered = dict(gather_object(list(zip(mine, work([items[i] for i in mine]), strict=True))))
    return [gathered[i] for i in range(len(items))]
