"""What a model predicts at chosen positions, with logits computed at those positions alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from transformers import PreTrainedModel

from unlearn_plugin.lm.packing import lay_out

_TOKENS_PER_BATCH = 2048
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

    def within(self, context: int) -> "Example":
        """Cut from the left to fit a model's context."""
        end = self.scored[-1] + 1
        cut = max(0, end - context)
        return Example(self.ids[cut:end], [p - cut for p in self.scored if p > cut])


class Prediction(NamedTuple):
    """One row for each scored position."""

    distribution: Tensor
    """Log-probabilities over the vocabulary."""
    tokens: Tensor

    @property
    def logprobs(self) -> Tensor:
        return self.distribution.gather(-1, self.tokens[:, None]).squeeze(-1)

    @property
    def deficit(self) -> Tensor:
        """Nats by which the likeliest token beats the true one: 0 where that is the likeliest."""
        return (self.distribution.amax(-1) - self.logprobs).detach()

    def rows(self, chosen: Sequence[int]) -> "Prediction":
        index = torch.tensor(list(chosen), dtype=torch.long, device=self.tokens.device)
        return Prediction(self.distribution[index], self.tokens[index])


class TokenScores(NamedTuple):
    """A prediction without its distribution, on the CPU."""

    logprobs: Tensor
    deficit: Tensor


def predict(model: PreTrainedModel, examples: Sequence[Example]) -> list[Prediction]:
    """One forward pass, with gradients if they are on. `model` may be wrapped for DDP."""
    bare = getattr(model, "module", model)
    examples = [example.within(context_of(bare)) for example in examples]
    # The output at each token predicts the next, so the last is not read.
    sequences = [list(example.ids[:-1]) for example in examples]
    inputs, starts = lay_out(bare, sequences, min(example.scored[0] for example in examples) - 1)
    places = [start + p - 1 for start, e in zip(starts, examples, strict=True) for p in e.scored]
    true = [token for example in examples for token in example.tokens]
    wanted, tokens = torch.tensor([places, true], device=bare.device)
    with _logits_only_at(bare, wanted) as narrowed:
        logits = model(**inputs, use_cache=False).logits.flatten(0, 1)
    distribution = (logits if narrowed else logits[wanted]).float().log_softmax(-1)
    sizes = [len(example.scored) for example in examples]
    return list(map(Prediction, distribution.split(sizes), tokens.split(sizes)))


def summarise(
    model: PreTrainedModel, examples: Sequence[Example], summary: Callable[[Prediction], Summary]
) -> list[Summary]:
    """`predict` for any number of examples. Only a summary of each is held in memory."""
    results: dict[int, Summary] = {}
    with evaluating(model):
        for batch in _batches([example.scored[-1] for example in examples]):
            predictions = predict(model, [examples[i] for i in batch])
            results.update(zip(batch, map(summary, predictions), strict=True))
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


def has_fast_bf16(model: PreTrainedModel) -> bool:
    """Whether this is a CPU that multiplies this model's matrices about twice as fast in bf16."""
    width = model.get_input_embeddings().weight.shape[1]
    is_worth_it = model.device.type == "cpu" and width >= _FAST_ENOUGH_WIDTH
    return bool(is_worth_it and torch.cpu._is_avx512_bf16_supported())


def mixed_precision(model: PreTrainedModel) -> AbstractContextManager[None]:
    context: AbstractContextManager[None]
    context = torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bf16(model))
    return context


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[index]
        if batch and padded > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


@contextmanager
def _logits_only_at(model: PreTrainedModel, wanted: Tensor) -> Iterator[list[bool]]:
    """Narrow the output layer's input, so that whatever the model does after it still applies.

    Yields a list that stays empty if the model does not call the layer.
    """
    called: list[bool] = []

    def narrow(_: torch.nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        hidden, *rest = inputs
        called.append(True)
        return (hidden.flatten(0, 1)[wanted.to(hidden.device)][None], *rest)

    hook = model.get_output_embeddings().register_forward_pre_hook(narrow)
    try:
        yield called
    finally:
        hook.remove()
