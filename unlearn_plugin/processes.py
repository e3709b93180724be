"""Sharing work between the processes of one run. With one process, these do nothing extra."""

from collections.abc import Sequence
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

from unlearn_plugin.likelihood import Example, Likelihood, measure


def process_state() -> Any:
    """Accelerate joins processes on a CPU only when told that it is one."""
    return PartialState(cpu=not torch.accelerator.is_available())


def measure_together(
    model: Any, examples: Sequence[Example], *, states: bool = False
) -> list[Likelihood]:
    """`measure`, with each process doing its share and getting every result, on the CPU."""
    state = process_state()
    mine = range(state.process_index, len(examples), state.num_processes)
    results = measure(model, [examples[i] for i in mine], states=states)
    on_cpu = [result.cpu() for result in results]
    gathered = dict(gather_object(list(zip(mine, on_cpu, strict=True))))
    return [gathered[i] for i in range(len(examples))]
