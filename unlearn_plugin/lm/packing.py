"""Lays token sequences out for one forward pass, with as few wasted places as the model allows."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from transformers import PreTrainedConfig, PreTrainedModel

# In these only attention mixes tokens, so a mask keeps apart the sequences that share a row.
PACKABLE = ("llama", "mistral", "qwen2", "qwen3")
_ROW_TOKENS = 160
"""Attention costs the square of a row's length, masked or not."""
_WORTH_PACKING = 0.9
_SHARED, _PADDING = -1, -2


class Batch(NamedTuple):
    inputs: dict[str, torch.Tensor]
    """The model's arguments."""
    starts: list[int]
    """Token i of a sequence, unless it is shared, is at this plus i in the flattened batch."""


def lay_out(model: PreTrainedModel, sequences: Sequence[list[int]], shareable: int) -> Batch:
    """The first `shareable` tokens' outputs are not needed, so a common start may be read once."""
    if _can_pack(model.config):
        shared = common_length(sequences, shareable)
        if packing := _packing(list(map(len, sequences)), shared):
            rows, width = packing
            return _packed(sequences, rows, shared, width, model.device)
    return _padded(sequences, model.device)


def places(config: PreTrainedConfig, lengths: Sequence[int]) -> int:
    """How many positions `lay_out` takes for sequences that share nothing."""
    if _can_pack(config) and (packing := _packing(lengths, 0)):
        return len(packing[0]) * packing[1]
    return len(lengths) * max(lengths)


def common_length(sequences: Sequence[Sequence[int]], most: int) -> int:
    """How many tokens all the sequences start with, up to `most`."""
    first, last = min(map(list, sequences)), max(map(list, sequences))
    return next((i for i in range(most) if first[i] != last[i]), most)


def _can_pack(config: PreTrainedConfig) -> bool:
    return (
        config.model_type in PACKABLE
        and config._attn_implementation == "sdpa"
        and not getattr(config, "sliding_window", None)
    )


def _packing(lengths: Sequence[int], shared: int) -> tuple[list[list[int]], int] | None:
    """The rows and their width, if they take clearly less room than padding."""
    rows = _deal([length - shared for length in lengths])
    width = shared + max(sum(lengths[i] - shared for i in row) for row in rows)
    is_worth_it = len(rows) * width < _WORTH_PACKING * len(lengths) * max(lengths)
    return (rows, width) if is_worth_it else None


def _deal(lengths: Sequence[int]) -> list[list[int]]:
    """Rows of about equal length: each sequence, longest first, goes to the shortest row."""
    count = -(-sum(lengths) // max(_ROW_TOKENS, *lengths))
    rows: list[list[int]] = [[] for _ in range(count)]
    filled = [0] * count
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        shortest = filled.index(min(filled))
        rows[shortest].append(index)
        filled[shortest] += lengths[index]
    return rows


def _padded(sequences: Sequence[list[int]], device: torch.device) -> Batch:
    """A causal model never looks right, so padding there needs no attention mask."""
    width = max(map(len, sequences))
    ids = [sequence + sequence[-1:] * (width - len(sequence)) for sequence in sequences]
    starts = [row * width for row in range(len(sequences))]
    return Batch({"input_ids": torch.tensor(ids, device=device)}, starts)


def _packed(
    sequences: Sequence[list[int]],
    rows: list[list[int]],
    shared: int,
    width: int,
    device: torch.device,
) -> Batch:
    starts = [0] * len(sequences)
    cells = []
    for number, row in enumerate(rows):
        ids, positions, owners = sequences[0][:shared], list(range(shared)), [_SHARED] * shared
        for index in row:
            starts[index] = number * width + len(ids) - shared
            ids += sequences[index][shared:]
            positions += range(shared, len(sequences[index]))
            owners += [index] * (len(ids) - len(owners))
        spare = width - len(ids)
        cells.append([ids + ids[-1:] * spare, positions + [0] * spare, owners + [_PADDING] * spare])
    input_ids, position_ids, owner = torch.tensor(cells, device=device).transpose(0, 1).contiguous()
    seen = owner[:, None, :]
    mask = ((seen == owner[:, :, None]) | (seen == _SHARED)).tril()[:, None]
    inputs = {"input_ids": input_ids, "position_ids": position_ids, "attention_mask": mask}
    return Batch(inputs, starts)
