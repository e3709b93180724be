"""What a model predicts at chosen positions, with logits computed at those positions alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

import torch
from torch import Tensor
from transformers import PreTrainedConfig, PreTrainedModel

from unlearn_plugin.lm.packing import lay_out
from unlearn_plugin.lm.parts import vocabulary_size, width
from unlearn_plugin.lm.passes import in_halves
from unlearn_plugin.lm.predictions import ChunkedPrediction
from unlearn_plugin.lm.predictions import Prediction as Prediction

TOKENS_PER_BATCH = 2048
LOGITS_PER_CHUNK = 1 << 25
_FAST_ENOUGH_WIDTH = 512

Summary = TypeVar("Summary")


@dataclass(frozen=True, slots=True)
class Example:
    """Token ids, and the positions of those whose prediction is wanted."""

    ids: Sequence[int] = field(repr=False)
    scored: Sequence[int]
    """Ascending, never empty and never 0, since nothing predicts the first token."""

    @property
    def tokens(self) -> list[int]:
        return [self.ids[position] for position in self.scored]

    @property
    def opening(self) -> tuple[int, ...]:
        """All before the first scored token."""
        return tuple(self.ids[: self.scored[0]])

    def within(self, context: int) -> "Example":
        """Cut from the left to fit a model's context."""
        end = self.scored[-1] + 1
        cut = max(0, end - context)
        ids = keeping_first(self.ids[:end], context)
        return Example(ids, [p - cut for p in self.scored if p > cut])


def keeping_first(ids: Sequence[int], most: int) -> Sequence[int]:
    """Cut from the left, but for the first token: many models break down without their own."""
    return ids if len(ids) <= most else [ids[0], *ids[len(ids) - most + 1 :]]


class TokenScores(NamedTuple):
    """A prediction without its distribution, on the CPU."""

    logprobs: Tensor
    deficit: Tensor


def predict(model: PreTrainedModel, examples: Sequence[Example]) -> list[Prediction]:
    """One forward pass, with gradients if they are on. `model` may be wrapped for DDP.

    Where the model checkpoints its activations, its logits are checkpointed too.
    """
    bare = getattr(model, "module", model)
    examples = [example.within(context_of(bare)) for example in examples]
    # The output at each token predicts the next, so the last is not read.
    sequences = [list(example.ids[:-1]) for example in examples]
    inputs, starts = lay_out(bare, sequences, min(example.scored[0] for example in examples) - 1)
    places = [start + p - 1 for start, e in zip(starts, examples, strict=True) for p in e.scored]
    true = [token for example in examples for token in example.tokens]
    wanted, tokens = torch.tensor([places, true], device=bare.device)
    sizes = [len(example.scored) for example in examples]
    chunk = max(1, LOGITS_PER_CHUNK // vocabulary_size(bare))
    is_chunked = len(true) > chunk and torch.is_grad_enabled() and bare.is_activation_checkpointing
    if is_chunked and (before_head := _hidden_and_head(model, inputs, wanted)):
        hidden, head = before_head
        parts = zip(hidden.split(sizes), tokens.split(sizes), strict=True)
        return [cast(Prediction, ChunkedPrediction(*part, head, chunk)) for part in parts]
    with _logits_only_at(bare, wanted) as narrowed:
        logits = model(**inputs, use_cache=False).logits.flatten(0, 1)
    distribution = (logits if narrowed else logits[wanted]).float().log_softmax(-1)
    return list(map(Prediction, distribution.split(sizes), tokens.split(sizes)))


def summarise(
    model: PreTrainedModel, examples: Sequence[Example], summary: Callable[[Prediction], Summary]
) -> list[Summary]:
    """`predict` for any number of examples. Only a summary of each is held in memory."""
    results: dict[int, Summary] = {}

    def summaries(batch: Sequence[int]) -> list[Summary]:
        return list(map(summary, predict(model, [examples[i] for i in batch])))

    with evaluating(model):
        for batch in _batches([example.scored[-1] for example in examples]):
            results.update(zip(batch, in_halves(summaries, batch), strict=True))
    return [results[i] for i in range(len(examples))]


def scores_of(prediction: Prediction) -> TokenScores:
    return TokenScores(prediction.logprobs.detach().cpu(), prediction.deficit.cpu())


def score_tokens(model: PreTrainedModel, examples: Sequence[Example]) -> list[TokenScores]:
    return summarise(model, examples, scores_of)


def context_of(model: PreTrainedModel) -> int:
    """How many tokens the model can read at once."""
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 1 << 30


@contextmanager
def evaluating(model: PreTrainedModel) -> Iterator[None]:
    """No gradients and no dropout, and the model's mode is put back afterwards."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


def has_fast_bf16(model: PreTrainedModel, device: torch.device | None = None) -> bool:
    """Whether this is a CPU that multiplies this model's matrices about twice as fast in bf16."""
    is_worth_it = (device or model.device).type == "cpu" and width(model) >= _FAST_ENOUGH_WIDTH
    return bool(is_worth_it and torch.cpu._is_avx512_bf16_supported())


def mixed_precision(model: PreTrainedModel) -> AbstractContextManager[None]:
    context: AbstractContextManager[None]
    if model.device.type == "cuda" and model.dtype == torch.bfloat16:
        context = torch.autocast("cuda", torch.bfloat16)  # or an adapter would work in fp32
    else:
        context = torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bf16(model))
    return context


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[index]
        if batch and padded > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class _HeadCall(NamedTuple):
    hidden: Tensor
    """At every position."""
    output: Tensor


@contextmanager
def _logits_only_at(model: PreTrainedModel, wanted: Tensor) -> Iterator[list[_HeadCall]]:
    """Narrow the output layer's input, so that whatever the model does after it still applies.

    Yields a list that stays empty if the model does not call the layer.
    """
    calls: list[_HeadCall] = []
    states: list[Tensor] = []

    def narrow(_: torch.nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        hidden, *rest = inputs
        states.append(hidden.flatten(0, 1))
        return (states[-1][wanted.to(hidden.device)][None], *rest)

    def note(_: torch.nn.Module, inputs: object, output: Tensor) -> None:
        calls.append(_HeadCall(states.pop(), output))

    layer = model.get_output_embeddings()
    with layer.register_forward_pre_hook(narrow), layer.register_forward_hook(note):
        yield calls


def _hidden_and_head(
    model: PreTrainedModel, inputs: dict[str, Tensor], wanted: Tensor
) -> tuple[Tensor, Callable[[Tensor], Tensor]] | None:
    """The output layer's input, and what turns it into log-probabilities.

    None if the model does something after that layer which `_finished` does not.
    """
    bare = getattr(model, "module", model)
    with _logits_only_at(bare, wanted[:1]) as calls:
        first = model(**inputs, use_cache=False).logits
    if not calls:
        return None
    (hidden, output), config = calls[-1], bare.config.get_text_config()
    ours = _finished(output, config).to(first)
    if ours.shape != first.shape or not torch.allclose(ours, first, rtol=1e-2, atol=1e-4):
        return None
    layer, precision = bare.get_output_embeddings(), output.dtype

    def head(states: Tensor) -> Tensor:
        with torch.autocast(states.device.type, precision, enabled=precision != torch.float32):
            logits = layer(states)
        return _finished(logits, config).float().log_softmax(-1).to(wanted.device)

    return hidden[wanted.to(hidden.device)], head


def _finished(logits: Tensor, config: PreTrainedConfig) -> Tensor:
    """Gemma caps its logits, and Cohere and Granite scale theirs."""
    if cap := getattr(config, "final_logit_softcapping", None):
        return torch.tanh(logits / cap) * cap
    scale = (getattr(config, "logit_scale", 1) or 1) / (getattr(config, "logits_scaling", 1) or 1)
    return logits if scale == 1 else logits * scale
