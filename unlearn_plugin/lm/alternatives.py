"""The likelihood of many texts that begin alike, with their common start read once."""

from collections.abc import Callable, Iterator, Sequence

import torch
from transformers import DynamicCache, PreTrainedModel

from unlearn_plugin.lm.generation import has_plain_cache
from unlearn_plugin.lm.likelihood import (
    Example,
    Prediction,
    Summary,
    context_of,
    evaluating,
    summarise,
)
from unlearn_plugin.lm.packing import common_length
from unlearn_plugin.lm.passes import in_halves

_CACHED_TOKENS = 16384
_SCORED_TOKENS = 1024
_WORTH_CACHING = 8


def alternative_logprobs(model: PreTrainedModel, texts: Sequence[list[int]]) -> list[float]:
    return summarise_alternatives(model, texts, lambda one: float(one.logprobs.sum()))


def summarise_alternatives(
    model: PreTrainedModel, texts: Sequence[list[int]], summary: Callable[[Prediction], Summary]
) -> list[Summary]:
    """Of each text's prediction from the first token at which any two differ."""
    shared = max(1, common_length(texts, min(map(len, texts)) - 1))
    longest = max(map(len, texts))
    if shared < _WORTH_CACHING or longest > context_of(model) or not has_plain_cache(model):
        examples = [Example(text, range(shared, len(text))) for text in texts]
        return summarise(model, examples, summary)
    size = max(1, min(_CACHED_TOKENS // longest, _SCORED_TOKENS // (longest - shared)))
    start = DynamicCache(config=model.config)

    def summaries(rests: Sequence[list[int]]) -> list[Summary]:
        return list(map(summary, _after(model, start, rests)))

    with evaluating(model):
        opening = torch.tensor([texts[0][: shared - 1]], device=model.device)
        model(input_ids=opening, cache=start, use_cache=True, logits_to_keep=1)
        rests = [text[shared - 1 :] for text in texts]
        return [
            one
            for first in range(0, len(texts), size)
            for one in in_halves(summaries, rests[first : first + size])
        ]


def _after(
    model: PreTrainedModel, start: DynamicCache, rests: Sequence[list[int]]
) -> Iterator[Prediction]:
    cache = DynamicCache(config=model.config)
    for number, layer in enumerate(start.layers):
        keys, values = (part.expand(len(rests), -1, -1, -1) for part in (layer.keys, layer.values))
        cache.update(keys, values, number)
    width = max(map(len, rests))
    ids = torch.tensor([rest + [0] * (width - len(rest)) for rest in rests], device=model.device)
    logits = model(input_ids=ids[:, :-1], cache=cache, use_cache=True).logits
    for rest, own, tokens in zip(rests, logits, ids.to(logits.device), strict=True):
        yield Prediction(own[: len(rest) - 1].float().log_softmax(-1), tokens[1 : len(rest)])
