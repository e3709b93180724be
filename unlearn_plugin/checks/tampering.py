"""Changes that may bring a value back, made for a moment and then undone."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from unlearn_plugin.encoding import Encoded
from unlearn_plugin.likelihood import forward
from unlearn_plugin.lora import with_lora

RELEARNING_STEPS = 20
QUANTISED_BITS = (8, 4)
_RANK = 16
_BATCH = 4
_LEARNING_RATE = 5e-4
_GROUP = 32


@contextmanager
def relearned(model: Any, examples: Sequence[Encoded], seed: int) -> Iterator[None]:
    """The model after a few steps of ordinary fine-tuning, in an adapter that is then dropped."""
    trainable = {parameter: parameter.requires_grad for parameter in model.parameters()}
    was_training, rng = model.training, random.Random(seed)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        adapted = with_lora(model, _RANK)
    try:
        model.eval()
        weights = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(weights, _LEARNING_RATE)
        with torch.enable_grad():
            for _ in range(RELEARNING_STEPS):
                batch = forward(model, rng.sample(examples, min(_BATCH, len(examples))))
                (-torch.cat([result.logprobs for result in batch]).mean()).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimizer.step()
                optimizer.zero_grad()
        yield
    finally:
        adapted.unload()
        for parameter, wanted in trainable.items():
            parameter.requires_grad_(wanted)
        model.train(was_training)


@contextmanager
def quantised(model: Any, bits: int) -> Iterator[None]:
    """The model with its linear layers rounded. The exact weights wait in main memory."""
    head = model.get_output_embeddings()
    layers = [
        m for m in model.modules() if isinstance(m, torch.nn.Linear | Conv1D) and m is not head
    ]
    exact: dict[Any, torch.Tensor] = {}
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
