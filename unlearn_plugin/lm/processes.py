"""Sharing work between the processes of one run. With one process, these do nothing extra."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

Item = TypeVar("Item")
Result = TypeVar("Result")


def process_state() -> PartialState:
    """Accelerate joins processes on a CPU only when told that it is one."""
    return PartialState(cpu=not torch.accelerator.is_available())


def map_together(
    work: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result]:
    """Each process works on its share of the items, and gets every result."""
    state = process_state()
    mine = range(state.process_index, len(items), state.num_processes)
    gathered = dict(gather_object(list(zip(mine, work([items[i] for i in mine]), strict=True))))
    return [gathered[i] for i in range(len(items))]
