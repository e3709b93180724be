"""NPO with a retain loss, as OpenUnlearning defines it, on all weights."""

import copy
import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from unlearn_plugin.lm.likelihood import Example, mixed_precision, predict

_EPOCHS = 10
_BATCH = 8
_NPO_BETA = 0.1
_RATE = 1e-4

Batch = Sequence[Example]


def npo(model: PreTrainedModel, old: PreTrainedModel, forget: Batch, retain: Batch) -> Tensor:
    now, then = (
        torch.stack([one.logprobs.sum() for one in predict(which, forget)])
        for which in (model, old)
    )
    kept = torch.cat([one.logprobs for one in predict(model, retain)])
    return -2 / _NPO_BETA * logsigmoid(-_NPO_BETA * (now - then)).mean() - kept.mean()


def train(model: PreTrainedModel, forget: Batch, retain: Batch) -> int:
    """Ten epochs, the first to warm up. Returns the steps."""
    old, rng = copy.deepcopy(model).requires_grad_(False), random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.01, fused=True)
    per_epoch = -(-len(forget) // _BATCH)
    schedule = get_linear_schedule_with_warmup(optimizer, per_epoch, _EPOCHS * per_epoch)
    for _ in range(_EPOCHS):
        order = rng.sample(list(forget), len(forget))
        for batch in (order[start : start + _BATCH] for start in range(0, len(order), _BATCH)):
            with mixed_precision(model):
                total = npo(model, old, batch, rng.sample(list(retain), len(batch)))
            total.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return _EPOCHS * per_epoch
