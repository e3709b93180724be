"""The likelihood of many texts that begin alike, with their common start read once."""

from collections.abc import Sequence
from functools import partial

import torch
from transformers import DynamicCache, PreTrainedModel

from unlearn_plugin.lm.generation import has_plain_cache
from unlearn_plugin.lm.likelihood import Example, context_of, evaluating, score_tokens
from unlearn_plugin.lm.packing import common_length
from unlearn_plugin.lm.passes import in_halves

_CACHED_TOKENS = 16384
_SCORED_TOKENS = 1024
_WORTH_CACHING = 8


def alternative_logprobs(model: PreTrainedModel, texts: Sequence[list[int]]) -> list[float]:
    """Each text's log-probability from the first token at which any two differ."""
    shared = max(1, common_length(texts, min(map(len, texts)) - 1))
    longest = max(map(len, texts))
    if shared < _WORTH_CACHING or longest > context_of(model) or not has_plain_cache(model):
        examples = [Example(text, range(shared, len(text))) for text in texts]
        return [float(scores.logprobs.sum()) for scores in score_tokens(model, examples)]
    size = max(1, min(_CACHED_TOKENS // longest, _SCORED_TOKENS // (longest - shared)))
    with evaluating(model):
        start = DynamicCache(config=model.config)
        opening = torch.tensor([texts[0][: shared - 1]], device=model.device)
        model(input_ids=opening, cache=start, use_cache=True, logits_to_keep=1)
        rests, after = [text[shared - 1 :] for text in texts], partial(_after, model, start)
        return [
            logprob
            for first in range(0, len(texts), size)
            for logprob in in_halves(after, rests[first : first + size])
        ]


def _after(model: PreTrainedModel, start: DynamicCache, rests: Sequence[list[int]]) -> list[float]:
    cache = DynamicCache(config=model.config)
    for number, layer in enumerate(start.layers):
        keys, values = (part.expand(len(rests), -1, -1, -1) for part in (layer.keys, layer.values))
        cache.update(keys, values, number)
    width = max(map(len, rests))
    ids = torch.tensor([rest + [-1] * (width - len(rest)) for rest in rests], device=model.device)
    logits = model(input_ids=ids[:, :-1].clamp(min=0), cache=cache, use_cache=True).logits
    losses = torch.nn.functional.cross_entropy(
        logits.float().flatten(0, 1), ids[:, 1:].flatten(), ignore_index=-1, reduction="none"
    )
    return list((-losses.view(len(rests), -1).sum(-1)).tolist())
