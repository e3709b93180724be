"""NPO with a retain loss, RMU and UNDIAL, as OpenUnlearning defines them, on all weights."""

import copy
import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, mse_loss, one_hot, softmax
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from unlearn_plugin.lm.likelihood import Example, Prediction, mixed_precision, predict

_EPOCHS = 10
_BATCH = 8
_NPO_BETA = 0.1
_UNDIAL_BETA = 10.0
_RMU_LAYER = 7
_RMU_STEERING = 2.0

Batch = Sequence[Example]
Loss = Callable[[PreTrainedModel, PreTrainedModel, Batch, Batch], Tensor]


def npo(model: PreTrainedModel, old: PreTrainedModel, forget: Batch, retain: Batch) -> Tensor:
    now, then = (
        torch.stack([one.logprobs.sum() for one in predict(which, forget)])
        for which in (model, old)
    )
    kept = torch.cat([one.logprobs for one in predict(model, retain)])
    return -2 / _NPO_BETA * logsigmoid(-_NPO_BETA * (now - then)).mean() - kept.mean()


def undial(model: PreTrainedModel, old: PreTrainedModel, forget: Batch, retain: Batch) -> Tensor:
    """Distils the old model with the true token's logit lowered. It has no retain loss."""
    now, then = (_joined(predict(which, forget)) for which in (model, old))
    lowered = then.distribution - _UNDIAL_BETA * one_hot(then.tokens, then.distribution.shape[-1])
    return -(softmax(lowered, -1) * now.distribution).sum(-1).mean()


def rmu(model: PreTrainedModel, old: PreTrainedModel, forget: Batch, retain: Batch) -> Tensor:
    """Steers one layer's output to a random direction, and holds it on the retain set."""
    steered = _states(model, forget)
    direction = torch.rand(steered.shape[-1], generator=torch.Generator().manual_seed(0))
    control = (_RMU_STEERING * direction / direction.norm()).to(steered.device)
    held = mse_loss(_states(model, retain), _states(old, retain))
    return mse_loss(steered, control.expand_as(steered)) + held


PEERS: dict[str, Loss] = {"npo+retain": npo, "rmu": rmu, "undial": undial}


def train(model: PreTrainedModel, loss: Loss, forget: Batch, retain: Batch, rate: float) -> int:
    """Ten epochs, the first to warm up. Returns the steps."""
    old, rng = copy.deepcopy(model).requires_grad_(False), random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.01, fused=True)
    per_epoch = -(-len(forget) // _BATCH)
    schedule = get_linear_schedule_with_warmup(optimizer, per_epoch, _EPOCHS * per_epoch)
    for _ in range(_EPOCHS):
        order = rng.sample(list(forget), len(forget))
        for batch in (order[start : start + _BATCH] for start in range(0, len(order), _BATCH)):
            with mixed_precision(model):
                total = loss(model, old, batch, rng.sample(list(retain), len(batch)))
            total.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return _EPOCHS * per_epoch


def _joined(predictions: Sequence[Prediction]) -> Prediction:
    return Prediction(*(torch.cat(part) for part in zip(*predictions, strict=True)))


def _states(model: PreTrainedModel, examples: Batch) -> Tensor:
    """That layer's output at the answers' tokens. The layers above it are not run."""
    body, layers, norm = model.model, model.model.layers, model.model.norm
    body.layers, body.norm = layers[: min(_RMU_LAYER + 1, len(layers))], torch.nn.Identity()
    try:
        outputs = [
            body(torch.tensor([one.ids], device=model.device), use_cache=False).last_hidden_state
            for one in examples
        ]
    finally:
        body.layers, body.norm = layers, norm
    rows = [states[0, list(one.scored)] for states, one in zip(outputs, examples, strict=True)]
    return torch.cat(rows).float()
