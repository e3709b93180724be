"""Rounds a model's weights for a moment, as serving it in fewer bits would."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

_GROUP = 32


@contextmanager
def quantised(model: PreTrainedModel, bits: int) -> Iterator[None]:
    """The model with its linear layers rounded. The exact weights wait in main memory."""
    head = model.get_output_embeddings()
    layers = [
        m for m in model.modules() if isinstance(m, torch.nn.Linear | Conv1D) and m is not head
    ]
    exact: dict[torch.nn.Parameter, torch.Tensor] = {}
    try:
        for layer in layers:
            weight = layer.weight
            if weight not in exact:
                exact[weight] = weight.data.cpu()
                weight.data = round_weights(weight.data, bits)
        yield
    finally:
        for weight, data in exact.items():
            weight.data = data.to(weight.device)


def round_weights(weight: torch.Tensor, bits: int) -> torch.Tensor:
    """Round to the nearest of 2**bits levels, with one scale for every 32 weights."""
    flat = weight.float().flatten()
    groups = torch.nn.functional.pad(flat, (0, -len(flat) % _GROUP)).view(-1, _GROUP)
    low, high = groups.amin(1, keepdim=True), groups.amax(1, keepdim=True)
    step = ((high - low) / (2**bits - 1)).clamp(min=1e-12)
    rounded = ((groups - low) / step).round() * step + low
    return rounded.flatten()[: len(flat)].view(weight.shape).to(weight.dtype)
