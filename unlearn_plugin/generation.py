"""Batched decoding from the weights alone.

A checkpoint's generation settings are ignored: a repetition penalty or a list of banned tokens
would hide a value that the weights still hold.
"""

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache, GenerationConfig
from transformers.cache_utils import DynamicLayer

from unlearn_plugin.packing import common_length

_TOKENS_PER_BATCH = 8192


class Job(NamedTuple):
    ids: tuple[int, ...]
    limit: int
    """The most new tokens."""


def generate(
    model: Any,
    jobs: Sequence[Job],
    stop: Collection[int],
    seed: int | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> list[list[int]]:
    """Each job's new tokens, before any in `stop`. Greedy, or at temperature 1 given a seed."""
    decode = _decode_sharing if _can_share(model) else _decode_plainly
    replies: dict[int, list[int]] = {}
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad(), torch.random.fork_rng():
            if seed is not None:
                torch.manual_seed(seed)
            for batch in _batches(jobs):
                new = decode(model, [jobs[i] for i in batch], stop, seed is not None)
                replies.update(zip(batch, new, strict=True))
                advance(len(batch))
    finally:
        model.train(was_training)
    return [replies[i] for i in range(len(jobs))]


def _batches(jobs: Sequence[Job]) -> Iterator[list[int]]:
    batch: list[int] = []
    limit = 0
    for index in sorted(range(len(jobs)), key=lambda i: (len(jobs[i].ids), jobs[i].ids)):
        ids, limit = jobs[index].ids, max(limit, jobs[index].limit)
        if batch and (len(batch) + 1) * (len(ids) + limit) > _TOKENS_PER_BATCH:
            yield batch
            batch, limit = [], jobs[index].limit
        batch.append(index)
    if batch:
        yield batch


def _can_share(model: Any) -> bool:
    """Padding after a shared prefix is safe with rotary positions and full attention alone."""
    if not getattr(model.config, "rope_parameters", None) or getattr(model.config, "alibi", False):
        return False
    if not {"cache", "logits_to_keep"} <= inspect.signature(_bare(model).forward).parameters.keys():
        return False
    layers = DynamicCache(config=model.config).layers
    return bool(layers) and all(type(layer) is DynamicLayer for layer in layers)


def _bare(model: Any) -> Any:
    return model.get_base_model() if hasattr(model, "get_base_model") else model


def _padded(rows: Sequence[Sequence[int]], device: Any) -> tuple[torch.Tensor, torch.Tensor]:
    width = max(map(len, rows))
    ids = [[row[0]] * (width - len(row)) + list(row) for row in rows]
    mask = [[0] * (width - len(row)) + [1] * len(row) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def _decode_sharing(
    model: Any, jobs: Sequence[Job], stop: Collection[int], sample: bool
) -> list[list[int]]:
    """Reads a system prompt once, reads a repeated prompt once, and drops rows as they end."""
    device, cache = model.device, DynamicCache(config=model.config)
    prompts = {ids: i for i, ids in enumerate(dict.fromkeys(job.ids for job in jobs))}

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

    shared = common_length(list(prompts), min(map(len, prompts)) - 1)
    if shared:
        step(*_padded([jobs[0].ids[:shared]], device))
        cache.reorder_cache(torch.zeros(len(prompts), dtype=torch.long, device=device))
    ids, mask = _padded([prompt[shared:] for prompt in prompts], device)
    mask = torch.cat([mask.new_ones(len(prompts), shared), mask], dim=1)
    rows = torch.tensor([prompts[job.ids] for job in jobs], device=device)
    logits, mask = step(ids, mask)[rows], mask[rows]
    cache.reorder_cache(rows)

    replies: list[list[int]] = [[] for _ in jobs]
    active = list(range(len(jobs)))
    while True:
        tokens = _choose(logits, sample)
        going = []
        for row, (job, token) in enumerate(zip(active, tokens.tolist(), strict=True)):
            if token not in stop:
                replies[job].append(token)
                if len(replies[job]) < jobs[job].limit:
                    going.append(row)
        if not going:
            return replies
        if len(going) < len(active):
            rows = torch.tensor(going, device=device)
            cache.reorder_cache(rows)
            tokens, mask, active = tokens[rows], mask[rows], [active[row] for row in going]
        mask = torch.cat([mask, mask.new_ones(len(active), 1)], dim=1)
        logits = step(tokens[:, None], mask)


def _choose(logits: torch.Tensor, sample: bool) -> torch.Tensor:
    if not sample:
        return logits.argmax(-1)
    # A diverged model gives NaN. That is for the checks to report, not for sampling to crash on.
    return torch.multinomial(logits.nan_to_num(0.0, 1e4, -1e4).softmax(-1), 1).squeeze(1)


def _decode_plainly(
    model: Any, jobs: Sequence[Job], stop: Collection[int], sample: bool
) -> list[list[int]]:
    """Any other architecture, through Transformers' own loop."""
    ids, mask = _padded([job.ids for job in jobs], model.device)
    sampling = {"do_sample": True, "top_k": 0} if sample else {"do_sample": False}
    bare = _bare(model)
    saved, bare.generation_config = bare.generation_config, GenerationConfig()
    try:
        output = bare.generate(
            input_ids=ids,
            attention_mask=mask,
            max_new_tokens=max(job.limit for job in jobs),
            eos_token_id=list(stop) or None,
            pad_token_id=min(stop, default=0),
            remove_invalid_values=True,
            **sampling,
        )
    finally:
        bare.generation_config = saved
    replies = [
        row[: job.limit] for row, job in zip(output[:, ids.shape[1] :].tolist(), jobs, strict=True)
    ]
    return [row[: next((i for i, t in enumerate(row) if t in stop), len(row))] for row in replies]
