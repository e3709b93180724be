"""Keeps small changes to bf16 weights from being rounded away.

One update, and often a whole adapter's change to a weight, is less than half the gap between two
bf16 numbers. Rounding to the nearest then gives the old weight back, and with it the old behaviour.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

_DROPPED_BITS = 1 << 16
"""bf16 is the upper half of an fp32 number."""


class Rounding:
    """Seeded, so that every process and every load gives the same weights."""

    def __init__(self) -> None:
        self._generators: dict[torch.device, torch.Generator] = {}

    def to_bf16(self, exact: Tensor) -> Tensor:
        """Up or down, to the nearer number more often, so that the mean is exact."""
        device = exact.device
        generator = self._generators.setdefault(device, torch.Generator(device).manual_seed(0))
        noise = torch.randint(
            _DROPPED_BITS, exact.shape, generator=generator, device=device, dtype=torch.int32
        )
        return ((exact.view(torch.int32) + noise) & -_DROPPED_BITS).view(torch.float32).bfloat16()


@contextmanager
def master_weights(model: torch.nn.Module) -> Iterator[None]:
    """Trainable bf16 weights are held in fp32 meanwhile, and are rounded once at the end."""
    coarse = [
        one for one in model.parameters() if one.requires_grad and one.dtype == torch.bfloat16
    ]
    rounding = Rounding()
    for weight in coarse:
        weight.grad, weight.data = None, weight.data.float()
    try:
        yield
    finally:
        for weight in coarse:
            weight.grad, weight.data = None, rounding.to_bf16(weight.data)
