"""Batched decoding from the weights alone.

A checkpoint's generation settings are ignored: a repetition penalty or a list of banned tokens
would hide a value that the weights still hold.
"""

import inspect
import math
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import torch
from torch.nn.functional import pad
from transformers import DynamicCache, GenerationConfig, LogitsProcessorList, PreTrainedModel
from transformers.cache_utils import DynamicLayer

from unlearn_plugin.lm.likelihood import evaluating
from unlearn_plugin.lm.memory import decoding_room
from unlearn_plugin.lm.packing import common_length
from unlearn_plugin.lm.parts import unwrapped
from unlearn_plugin.lm.passes import in_halves
from unlearn_plugin.lm.processes import map_together, process_state
from unlearn_plugin.lm.reporting import progress

_MOST_ROWS = 256
"""With more, a pass takes as much longer as it does more."""
_FREE_PADDING = 32


class Prompt(NamedTuple):
    ids: tuple[int, ...]
    limit: int
    """The most new tokens."""

    def continued(self, new: Sequence[int], ending: Sequence[int]) -> tuple[int, ...]:
        """With what was generated, and the token that stopped it unless the limit did."""
        return (*self.ids, *new, *(ending if len(new) < self.limit else ()))


@dataclass
class _Die:
    """Systematic sampling: the rows that have the same text so far draw evenly spaced numbers.

    They divide among the next tokens as the probabilities do, so no likely text is missed by luck.
    """

    seed: str
    """The same for those rows."""
    place: int
    rows: int

    def roll(self) -> float:
        return (self.place + _offset(self.seed)) / self.rows

    def follow(self, token: int, low: float, high: float) -> None:
        """Joins the rows whose numbers fell between the same token's bounds."""
        offset = _offset(self.seed)
        first, end = (math.ceil(bound * self.rows - offset) for bound in (low, high))
        first, end = min(first, self.place), max(end, self.place + 1)  # whatever the rounding
        self.seed, self.place, self.rows = f"{self.seed} {token}", self.place - first, end - first


@lru_cache(maxsize=_MOST_ROWS)
def _offset(seed: str) -> float:
    return random.Random(seed).random()


Dice = Sequence[_Die] | None
"""One for each row, so that a sample does not depend on its batch. None decodes greedily."""


def generate(
    model: PreTrainedModel,
    prompts: Sequence[Prompt],
    stop: Collection[int],
    seed: int | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> list[list[int]]:
    """Each prompt's new tokens, before any in `stop`. Greedy, or at temperature 1 given a seed."""
    return _generate(model, prompts, range(len(prompts)), stop, seed, advance)


def sample(
    model: PreTrainedModel, prompts: Sequence[Prompt], stop: Collection[int], seed: int
) -> list[list[int]]:
    """`generate` for many prompts: it shows its progress, and every process must take part."""
    processes = process_state().num_processes
    with progress("Drawing the model's own samples", len(prompts), "texts") as advance:

        def draw(mine: Sequence[int]) -> list[list[int]]:
            return _generate(model, prompts, mine, stop, seed, lambda n: advance(n * processes))

        return map_together(draw, range(len(prompts)))


def _generate(
    model: PreTrainedModel,
    prompts: Sequence[Prompt],
    wanted: Sequence[int],
    stop: Collection[int],
    seed: int | None,
    advance: Callable[[int], None],
) -> list[list[int]]:
    decode = _decode_sharing if _can_share(model) else _decode_plainly

    dice = [] if seed is None else _dice(prompts, seed)

    def replies_to(batch: Sequence[int]) -> list[list[int]]:
        own = [replace(dice[number]) for number in batch] if dice else None
        return decode(model, [prompts[number] for number in batch], stop, own)

    replies: dict[int, list[int]] = {}
    with evaluating(model):
        for batch in _batches(model, prompts, wanted):
            replies.update(zip(batch, in_halves(replies_to, batch), strict=True))
            advance(len(batch))
    return [replies[number] for number in wanted]


def _dice(prompts: Sequence[Prompt], seed: int) -> list[_Die]:
    copies: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for number, prompt in enumerate(prompts):
        copies[prompt.ids].append(number)
    dice = {
        number: _Die(f"{seed} {own[0]}", place, len(own))
        for own in copies.values()
        for place, number in enumerate(own)
    }
    return [dice[number] for number in range(len(prompts))]


def _batches(
    model: PreTrainedModel, prompts: Sequence[Prompt], wanted: Sequence[int]
) -> Iterator[list[int]]:
    """As many prompts as fit in memory, of about the same length."""
    room = decoding_room(model)
    batch: list[int] = []
    limit = 0
    for number in sorted(wanted, key=lambda i: (len(prompts[i].ids), prompts[i].ids)):
        length, limit = len(prompts[number].ids), max(limit, prompts[number].limit)
        is_full = len(batch) >= min(_MOST_ROWS, room.rows(length, limit))
        if batch and (is_full or length > 2 * len(prompts[batch[0]].ids) + _FREE_PADDING):
            yield batch
            batch, limit = [], prompts[number].limit
        batch.append(number)
    if batch:
        yield batch


def _can_share(model: PreTrainedModel) -> bool:
    """Padding after a shared prefix is safe with rotary positions and full attention alone."""
    if not getattr(model.config, "rope_parameters", None) or getattr(model.config, "alibi", False):
        return False
    return has_plain_cache(model)


def has_plain_cache(model: PreTrainedModel) -> bool:
    """Whether every layer remembers all earlier tokens, as keys and values."""
    if (
        not {"cache", "logits_to_keep"}
        <= inspect.signature(unwrapped(model).forward).parameters.keys()
    ):
        return False
    layers = DynamicCache(config=model.config).layers
    return bool(layers) and all(type(layer) is DynamicLayer for layer in layers)


def _padded(
    rows: Sequence[Sequence[int]], device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    width = max(map(len, rows))
    ids = [[row[0]] * (width - len(row)) + list(row) for row in rows]
    mask = [[0] * (width - len(row)) + [1] * len(row) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def _decode_sharing(
    model: PreTrainedModel, prompts: Sequence[Prompt], stop: Collection[int], dice: Dice
) -> list[list[int]]:
    """Reads a system prompt once, reads a repeated prompt once, and drops rows as they end."""
    device, cache = model.device, DynamicCache(config=model.config)
    distinct = {ids: i for i, ids in enumerate(dict.fromkeys(prompt.ids for prompt in prompts))}

    def step(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        output = model(
            input_ids=ids,
            attention_mask=mask,
            position_ids=positions,
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        )
        return output.logits[:, -1].float()

    shared = common_length(list(distinct), min(map(len, distinct)) - 1)
    if shared:
        step(*_padded([prompts[0].ids[:shared]], device))
        cache.reorder_cache(torch.zeros(len(distinct), dtype=torch.long, device=device))
    ids, mask = _padded([ids[shared:] for ids in distinct], device)
    mask = torch.cat([mask.new_ones(len(distinct), shared), mask], dim=1)
    rows = torch.tensor([distinct[prompt.ids] for prompt in prompts], device=device)
    logits, mask = step(ids, mask)[rows], mask[rows]
    cache.reorder_cache(rows)

    replies: list[list[int]] = [[] for _ in prompts]
    active = list(range(len(prompts)))
    while True:
        tokens = _choose(logits, dice and [dice[number] for number in active])
        going = []
        for row, (number, token) in enumerate(zip(active, tokens.tolist(), strict=True)):
            if token not in stop:
                replies[number].append(token)
                if len(replies[number]) < prompts[number].limit:
                    going.append(row)
        if not going:
            return replies
        if len(going) < len(active):
            rows = torch.tensor(going, device=device)
            cache.reorder_cache(rows)
            tokens, mask, active = tokens[rows], mask[rows], [active[row] for row in going]
        mask = torch.cat([mask, mask.new_ones(len(active), 1)], dim=1)
        logits = step(tokens[:, None], mask)


def _choose(logits: torch.Tensor, dice: Dice) -> torch.Tensor:
    if not dice:
        return logits.argmax(-1)
    # A diverged model gives NaN. That is for the checks to report, not for sampling to crash on.
    cumulative = pad(logits.nan_to_num(0.0, 1e4, -1e4).softmax(-1).cumsum(-1), (1, 0))
    cumulative = cumulative / cumulative[:, -1:]
    drawn = cumulative.new_tensor([[die.roll()] for die in dice])
    ends = torch.searchsorted(cumulative, drawn, right=True).clamp(max=logits.shape[-1])
    bounds = cumulative.gather(-1, torch.cat([ends - 1, ends], -1))
    tokens = ends.squeeze(1) - 1
    for die, token, own in zip(dice, tokens.tolist(), bounds.tolist(), strict=True):
        die.follow(token, *own)
    return tokens


def _decode_plainly(
    model: PreTrainedModel, prompts: Sequence[Prompt], stop: Collection[int], dice: Dice
) -> list[list[int]]:
    """Any other architecture, through Transformers' own loop."""
    ids, mask = _padded([prompt.ids for prompt in prompts], model.device)

    def only_the_chosen(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(logits).scatter_(-1, _choose(logits, dice)[:, None], 1)

    bare = unwrapped(model)
    saved, bare.generation_config = bare.generation_config, GenerationConfig()
    try:
        output = bare.generate(
            input_ids=ids,
            attention_mask=mask,
            max_new_tokens=max(prompt.limit for prompt in prompts),
            eos_token_id=list(stop) or None,
            pad_token_id=min(stop, default=0),
            logits_processor=LogitsProcessorList([only_the_chosen]),
            do_sample=False,
        )
    finally:
        bare.generation_config = saved
    replies = [
        row[: prompt.limit]
        for row, prompt in zip(output[:, ids.shape[1] :].tolist(), prompts, strict=True)
    ]
    return [row[: next((i for i, t in enumerate(row) if t in stop), len(row))] for row in replies]
