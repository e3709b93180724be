"""Merge an adapter into its model's weights, without losing it to rounding.

An adapter's change to one weight is often less than half the gap between two bf16 numbers.
Rounding to the nearest then gives the old weight back, and with it the old behaviour.
"""

import warnings

import torch
from peft import PeftModel
from peft.tuners.tuners_utils import BaseTunerLayer
from transformers import PreTrainedModel

_DROPPED_BITS = 1 << 16
"""bf16 is the upper half of an fp32 number."""


def merge_adapter(model: PeftModel, *, exact: bool = False) -> PreTrainedModel:
    """PEFT's `merge_and_unload`, with bf16 weights rounded so that the change survives.

    Weights that were loaded from bf16 into fp32 are rounded too, so that they can be served in
    bf16 again. `exact` leaves those unrounded.
    """
    # Seeded, so that every process and every load gives the same weights.
    generator = torch.Generator(model.device).manual_seed(0)
    for layer in model.modules():
        if isinstance(layer, BaseTunerLayer) and not layer.merged:
            _merge_if_coarse(layer, exact, generator)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All adapters are already merged")
        return model.merge_and_unload()


def _merge_if_coarse(layer: BaseTunerLayer, exact: bool, generator: torch.Generator) -> None:
    coarse = [
        (weight, weight.dtype)
        for weight in layer.get_base_layer().parameters()
        if weight.dtype == torch.bfloat16 or (not exact and _fits_bf16(weight))
    ]
    if not coarse:
        return
    for weight, _ in coarse:
        weight.data = weight.data.float()
    layer.merge()
    for weight, dtype in coarse:
        weight.data = _rounded_at_random(weight.data, generator).to(dtype)


def _fits_bf16(weight: torch.Tensor) -> bool:
    return bool(weight.is_floating_point() and weight.equal(weight.bfloat16().to(weight.dtype)))


def _rounded_at_random(exact: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    """Up or down to a bf16 number, the nearer more often, so that the mean is exact."""
    noise = torch.randint(
        _DROPPED_BITS, exact.shape, generator=generator, device=exact.device, dtype=torch.int32
    )
    return ((exact.view(torch.int32) + noise) & -_DROPPED_BITS).view(torch.float32)
