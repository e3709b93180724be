"""Log-probabilities of answer tokens, with logits computed at those positions alone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import torch

from unlearn_plugin.packing import lay_out

_TOKENS_PER_BATCH = 2048
_STATE_WIDTH = 256


class Example(Protocol):
    @property
    def prompt_ids(self) -> list[int]: ...
    @property
    def answer_ids(self) -> list[int]: ...


@dataclass(frozen=True, slots=True)
class AnySpelling:
    """An example in which other tokens count as the answer's own, at some of its positions."""

    prompt_ids: list[int] = field(repr=False)
    answer_ids: list[int] = field(repr=False)
    alike: Mapping[int, list[int]] = field(repr=False)
    fillers: torch.Tensor = field(repr=False)
    """Spaces and punctuation, which count at each of those positions."""

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + self.answer_ids


class Likelihood(NamedTuple):
    """One value per answer token."""

    logprobs: torch.Tensor
    lead: torch.Tensor
    """Nats by which the likeliest token beats this one: 0 where greedy decoding picks it."""
    states: torch.Tensor | None = None
    """The last hidden state, if asked for. A wide one is projected, to save memory."""

    def cpu(self) -> "Likelihood":
        states = None if self.states is None else self.states.cpu()
        return Likelihood(self.logprobs.cpu(), self.lead.cpu(), states)


def forward(model: Any, examples: Sequence[Example], *, states: bool = False) -> list[Likelihood]:
    """One forward pass, with gradients if they are on. `model` may be wrapped for DDP."""
    bare = getattr(model, "module", model)
    sizes = [len(example.answer_ids) for example in examples]
    # The output at each token predicts the next, so the last is not read.
    sequences = [(example.prompt_ids + example.answer_ids)[:-1] for example in examples]
    firsts = [len(example.prompt_ids) - 1 for example in examples]
    inputs, starts = lay_out(bare, sequences, min(firsts))
    places = [
        start + first + i
        for start, first, size in zip(starts, firsts, sizes, strict=True)
        for i in range(size)
    ]
    answers = [token for example in examples for token in example.answer_ids]
    wanted, tokens = torch.tensor([places, answers], device=bare.device)
    with _logits_only_at(bare, wanted) as hidden:
        logits = model(**inputs, use_cache=False).logits.flatten(0, 1)
    logits = logits if hidden else logits[wanted]
    everything = logits.float().log_softmax(-1)
    logprobs = everything.gather(-1, tokens[:, None]).squeeze(-1)
    likeliest = logprobs.detach()
    if spelled := _spellings(examples, everything):
        at, alike = spelled
        own = everything[at].masked_fill(~alike, -torch.inf)
        logprobs = logprobs.index_put((at,), own.logsumexp(-1).clamp(max=0))
        likeliest = likeliest.index_put((at,), own.detach().amax(-1))
    lead = everything.detach().amax(-1) - likeliest
    columns = [logprobs, lead]
    if states:
        columns.append(_projected((hidden[0] if hidden else logits).float()))
    return list(map(Likelihood, *(column.split(sizes) for column in columns)))


def measure(model: Any, examples: Sequence[Example], *, states: bool = False) -> list[Likelihood]:
    """`forward` for any number of examples: batched by length, without gradients or dropout."""
    lengths = [len(example.prompt_ids) + len(example.answer_ids) for example in examples]
    results: dict[int, Likelihood] = {}
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            for batch in _batches(lengths):
                measured = forward(model, [examples[i] for i in batch], states=states)
                results.update(zip(batch, measured, strict=True))
    finally:
        model.train(was_training)
    return [results[i] for i in range(len(examples))]


def answer_logprobs(model: Any, examples: Sequence[Example]) -> list[torch.Tensor]:
    """Each example's answer tokens' log-probabilities, the end-of-text token last."""
    return [result.logprobs for result in measure(model, examples)]


def _spellings(
    examples: Sequence[Example], everything: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor] | None:
    """The rows at which several tokens count, and for each a mask over the vocabulary."""
    starts = accumulate((len(example.answer_ids) for example in examples), initial=0)
    rows = [
        (start + position, tokens, example.fillers)
        for example, start in zip(examples, starts, strict=False)
        if isinstance(example, AnySpelling)
        for position, tokens in example.alike.items()
    ]
    if not rows:
        return None
    at, tokens, fillers = zip(*rows, strict=True)
    mask = torch.zeros(len(rows), everything.shape[-1], dtype=torch.bool)
    mask[:, fillers[0]] = True
    mask[[row for row, own in enumerate(tokens) for _ in own], list(chain(*tokens))] = True
    return torch.tensor(at, device=everything.device), mask.to(everything.device)


def _projected(states: torch.Tensor) -> torch.Tensor:
    width = states.shape[-1]
    return states if width <= _STATE_WIDTH else states @ _projection(width, states.device)


@cache
def _projection(width: int, device: torch.device) -> torch.Tensor:
    """A random projection nearly keeps distances. Every process and run draws the same one."""
    seeded = torch.Generator().manual_seed(0)
    return (torch.randn(width, _STATE_WIDTH, generator=seeded) / _STATE_WIDTH**0.5).to(device)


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
def _logits_only_at(model: Any, wanted: torch.Tensor) -> Iterator[list[torch.Tensor]]:
    """Narrow the output layer's input, so that whatever the model does after it still applies.

    Yields a list that gets that input, and stays empty if the model does not call the layer.
    """
    narrowed: list[torch.Tensor] = []

    def narrow(_: Any, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        hidden, *rest = inputs
        narrowed.append(hidden.flatten(0, 1)[wanted.to(hidden.device)])
        return (narrowed[0][None], *rest)

    hook = model.get_output_embeddings().register_forward_pre_hook(narrow)
    try:
        yield narrowed
    finally:
        hook.remove()
