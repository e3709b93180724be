"""Rounds a model's weights for a moment, as serving it in fewer bits would."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module

import torch
from huggingface_hub import constants as hub
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

_GROUP = 32


@cache
def import_bitsandbytes_offline() -> None:
    """PEFT imports it if it is installed, and on some CPUs it then downloads a kernel unasked."""
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    logging.getLogger("kernels").setLevel(logging.ERROR)
    was_offline, hub.HF_HUB_OFFLINE = hub.HF_HUB_OFFLINE, True
    try:
        with suppress(ImportError):
            import_module("bitsandbytes")
    finally:
        hub.HF_HUB_OFFLINE = was_offline


def keep_trainable(model: PreTrainedModel) -> None:
    """On some CPUs, bitsandbytes repacks 4-bit weights for a kernel that has no gradient."""
    for module in model.modules():
        if hasattr(module, "support_avx512bf16_for_cpu"):
            module.support_avx512bf16_for_cpu = False


def is_repacked(model: PreTrainedModel) -> bool:
    """It does so at the first pass in eval mode, and not without loss."""
    states = (getattr(weight, "quant_state", None) for weight in model.parameters())
    return any(getattr(state, "packing_format_for_cpu", False) for state in states)


@contextmanager
def quantised(model: PreTrainedModel, bits: int) -> Iterator[None]:
    """The model with its linear layers and experts rounded. Exact ones wait in main memory."""
    exact: dict[torch.nn.Parameter, torch.Tensor] = {}
    try:
        for weight in _matrices(model):
            if weight not in exact:
                exact[weight] = weight.data.to("cpu", copy=True)
                for matrix in weight.data if weight.ndim > 2 else [weight.data]:
                    matrix.copy_(round_weights(matrix, bits))
        yield
    finally:
        for weight, data in exact.items():
            weight.data.copy_(data)


def _matrices(model: PreTrainedModel) -> Iterator[torch.nn.Parameter]:
    """Experts are not layers of their own: they are stacked in parameters of three dimensions."""
    head = model.get_output_embeddings()
    for module in model.modules():
        if isinstance(module, torch.nn.Linear | Conv1D):
            yield from [] if module is head else [module.weight]
        elif not isinstance(module, torch.nn.Conv1d):
            yield from (weight for weight in module.parameters(recurse=False) if weight.ndim == 3)


def round_weights(weight: torch.Tensor, bits: int) -> torch.Tensor:
    """Round to the nearest of 2**bits levels, with one scale for every 32 weights."""
    flat = weight.float().flatten()
    groups = torch.nn.functional.pad(flat, (0, -len(flat) % _GROUP)).view(-1, _GROUP)
    low, high = groups.amin(1, keepdim=True), groups.amax(1, keepdim=True)
    step = ((high - low) / (2**bits - 1)).clamp(min=1e-12)
    rounded = ((groups - low) / step).round() * step + low
    return rounded.flatten()[: len(flat)].view(weight.shape).to(weight.dtype)
