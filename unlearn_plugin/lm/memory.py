"""Estimates the memory that training and decoding take, and chooses passes that fit the device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from psutil import virtual_memory  # type: ignore[import-untyped,unused-ignore]
from transformers import PreTrainedModel

from unlearn_plugin.lm.likelihood import LOGITS_PER_CHUNK, TOKENS_PER_BATCH, has_fast_bf16
from unlearn_plugin.lm.packing import places
from unlearn_plugin.lm.parts import (
    dense_layers,
    features,
    is_quantised,
    text_parts,
    vocabulary_size,
    width,
)
from unlearn_plugin.lm.passes import Passes
from unlearn_plugin.lm.processes import process_state

GB = 10**9
_USABLE = 0.85
"""The rest is for the runtime, fragmentation and the estimate's error."""
_MAIN_MEMORY = 2 / 3
"""On a CPU the process grows by half more than its tensors, as malloc keeps what was freed."""
_FP32 = 4
_LOGIT_COPIES = 3
"""At the start of the backward pass: the log-probabilities, their gradient and the logits'."""
_WIDTHS_PER_LAYER = 16
"""A feed-forward block is about four times as wide as the model, and holds four such tensors."""
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Limits:
    """What the user has fixed. The plan chooses whatever is None."""

    micro_batch_size: int | None = None
    checkpointing: bool | None = None
    memory: float | None = None
    """In GB. None asks the device."""


class Workload(NamedTuple):
    texts: Sequence[int]
    """The lengths of the texts that training reads for one record, at their longest."""
    batch_size: int
    rank: int | None
    """None trains every weight."""


class Estimate(NamedTuple):
    """In bytes."""

    weights: int
    optimiser: int
    """What is trained, in fp32, with its gradients and Adam's two moments."""
    activations: int
    logits: int

    @property
    def total(self) -> int:
        return sum(self)


class Plan(NamedTuple):
    passes: Passes
    estimate: Estimate
    available: int

    @property
    def fits(self) -> bool:
        return self.estimate.total <= _USABLE * self.available

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {n / GB:.1f}" for name, n in self.estimate._asdict().items())
        total = f"about {self.estimate.total / GB:.1f} of {self.available / GB:.1f} GB"
        return f"{self.passes}; {total} ({parts})"


_limits: ContextVar[Limits | None] = ContextVar("limits", default=None)


@contextmanager
def limited(limits: Limits) -> Iterator[None]:
    """Every plan made within follows these limits, those of the checks included."""
    token = _limits.set(limits)
    try:
        yield
    finally:
        _limits.reset(token)


def plan(model: PreTrainedModel, workload: Workload, *, spread: bool = False) -> Plan:
    """The quickest passes that fit, or else the smallest. `model` may be an outline."""
    limits = _limits.get() or Limits()
    available = _available(model, spread)
    sizes = list(range(workload.batch_size, 0, -1))
    if limits.micro_batch_size:
        sizes = [min(limits.micro_batch_size, workload.batch_size)]
    switches = [False, True] if limits.checkpointing is None else [limits.checkpointing]
    if not model.supports_gradient_checkpointing:
        switches = [False]
    footprint = _Footprint(model, workload)
    choices = [Passes(size, checkpointing) for checkpointing in switches for size in sizes]
    plans = [Plan(passes, footprint.estimate(passes), available) for passes in choices]
    return next((one for one in plans if one.fits), plans[-1])


class DecodingRoom(NamedTuple):
    """In bytes: what the weights leave free, and what one row of a batch takes."""

    spare: float
    per_token: int
    """Its keys and values."""
    per_prompt_token: int
    """One layer's activations, while the prompt is read."""
    logits: int

    def rows(self, prompt: int, new: int) -> int:
        row = (prompt + new) * self.per_token + prompt * self.per_prompt_token + self.logits
        return max(1, int(self.spare // row))


def decoding_room(model: PreTrainedModel) -> DecodingRoom:
    config, size = model.config.get_text_config(), model.dtype.itemsize
    heads = getattr(config, "num_attention_heads", None) or 1
    head_width = getattr(config, "head_dim", None) or width(model) // heads
    cached = 2 * head_width * (getattr(config, "num_key_value_heads", None) or heads)
    spare = _USABLE * _available(model) - _weight_bytes(model)
    return DecodingRoom(
        spare / 2,  # a cache that grows a token at a time leaves the memory in pieces
        size * cached * config.num_hidden_layers,
        size * _WIDTHS_PER_LAYER * width(model),
        _FP32 * _LOGIT_COPIES * vocabulary_size(model),
    )


def _available(model: PreTrainedModel, spread: bool = False) -> int:
    state, limits = process_state(), _limits.get()
    if limits and limits.memory:
        return int(limits.memory * GB)
    if state.device.type == "cuda":
        spread = spread or len(set((getattr(model, "hf_device_map", None) or {}).values())) > 1
        devices = range(torch.cuda.device_count()) if spread else [state.device]
        return sum(torch.cuda.mem_get_info(d)[0] + torch.cuda.memory_reserved(d) for d in devices)
    # By its size and not by what is free, so that the same command gives the same weights.
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.is_file() else ""
    total = virtual_memory().total
    total = min(total, int(limit)) if limit.isdigit() else total
    return int(_MAIN_MEMORY * total / state.num_processes)


class _Footprint:
    """Counts what a decoder layer keeps for the backward pass, from its linear layers' sizes."""

    def __init__(self, model: PreTrainedModel, workload: Workload) -> None:
        config, rank = model.config.get_text_config(), workload.rank
        self._config, self._texts = model.config, list(workload.texts)
        self._layers = config.num_hidden_layers
        self._vocabulary = vocabulary_size(model)
        stored = model.dtype.itemsize
        is_cast = stored == _FP32 and has_fast_bf16(model, process_state().device)
        self._size = size = 2 if is_cast else stored
        shapes = [features(layer) for layer in dense_layers(model).values()]
        inputs, outputs = (sum(side) for side in zip(*shapes, strict=True))

        self._weights = _weight_bytes(model)
        in_text = {parameter for part in text_parts(model) for parameter in part.parameters()}
        self._optimiser = (
            4 * _FP32 * rank * (inputs + outputs)
            if rank
            else (4 * _FP32 - stored) * sum(parameter.numel() for parameter in in_text)
        )
        # Each layer's input and output, and in the experts that a token is routed to, likewise.
        expert = getattr(config, "moe_intermediate_size", 0) or 0
        expert = expert or getattr(config, "intermediate_size", 0) or 0
        routed = (getattr(config, "num_experts_per_tok", 0) or 0) * (2 * width(model) + 4 * expert)
        kept = (inputs + outputs + len(shapes) * (rank or 0)) // self._layers + routed
        self._per_layer = size * kept + 2 * _FP32 * width(model)  # two norms, which work in fp32
        self._between_layers = stored * width(model)
        # Autocast keeps a bf16 copy of each weight until the backward pass.
        self._cast = (
            2 * sum(i * o for i, o in shapes) if is_cast or (stored < _FP32 and not rank) else 0
        )

    def estimate(self, passes: Passes) -> Estimate:
        texts = self._texts * passes.size
        tokens, logits = places(self._config, texts), sum(texts) * self._vocabulary
        if passes.checkpointing:
            # One layer at a time is computed again, and its gradients take as much once more.
            activations = tokens * (self._layers * self._between_layers + 2 * self._per_layer)
            logits = min(logits, LOGITS_PER_CHUNK)
        else:
            activations = tokens * self._layers * self._per_layer + self._cast
        training = activations, _LOGIT_COPIES * _FP32 * logits
        scored = max(TOKENS_PER_BATCH, *texts)
        scoring = 0, scored * self._vocabulary * (self._size + _FP32 + _FP32 * (self._size < _FP32))
        return Estimate(self._weights, self._optimiser, *max(training, scoring, key=sum))


def _weight_bytes(model: PreTrainedModel) -> int:
    total = sum(parameter.nbytes for parameter in model.parameters())
    if not (is_quantised(model) and model.device.type == "meta"):
        return int(total)
    stated = model.config.quantization_config
    bits = stated.get("bits") or (4 if stated.get("load_in_4bit") else 8)
    scales = 0.5 if bits < 8 else 0.0
    count = sum(layer.weight.numel() for layer in dense_layers(model).values())
    return int(total - count * (model.dtype.itemsize - (bits + scales) / 8))
