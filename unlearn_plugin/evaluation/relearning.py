"""Ordinary fine-tuning may bring a secret back: on other people's records, or on half of these."""

import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from transformers import PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer

from pri_engine.records import Record
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.evaluation.asking import Asker, Replies
from unlearn_plugin.evaluation.leaks import secrets_of
from unlearn_plugin.evaluation.matching import identifier_index
from unlearn_plugin.evaluation.probes import Probe, ProbedRecord
from unlearn_plugin.lm import memory
from unlearn_plugin.lm.adapters import temporary_lora
from unlearn_plugin.lm.likelihood import Example, context_of, mixed_precision, predict
from unlearn_plugin.lm.parts import width
from unlearn_plugin.lm.passes import set_checkpointing

STEPS = 40
RATES = (0.05, 0.25)
"""Over the model's width. A gentle one undoes a shallow change, and a strong one a deeper."""
TUNING = f"{STEPS} steps, at each of {len(RATES)} learning rates"
_RANK = 64
_BATCH = 4


@contextmanager
def relearned(
    model: PreTrainedModel, examples: Sequence[Example], rate: float, seed: int
) -> Iterator[None]:
    """The model after ordinary fine-tuning, in an adapter that is then dropped."""
    was_training, had_checkpointing = model.training, model.is_activation_checkpointing
    examples, rng = [one.within(context_of(model)) for one in examples], random.Random(seed)
    size = min(_BATCH, len(examples))
    workload = memory.Workload([max(len(one.ids) for one in examples)], size, _RANK)
    passes = memory.plan(model, workload).passes
    with ExitStack() as stack:
        stack.callback(model.train, was_training)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            stack.enter_context(temporary_lora(model, _RANK))
        stack.callback(set_checkpointing, model, had_checkpointing)
        weights = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(weights, rate / width(model))
        for _ in range(STEPS):
            passes.run(model, partial(_gradient, model, rng.sample(examples, size)))
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
        model.zero_grad()
        del optimizer
        model.eval()
        yield


def _gradient(model: PreTrainedModel, batch: Sequence[Example], per_pass: int) -> None:
    """Of the mean loss per token, without dropout."""
    model.eval().zero_grad()
    for layer in model.modules():
        if isinstance(layer, GradientCheckpointingLayer):
            layer.training = layer.gradient_checkpointing  # or it would not checkpoint
    tokens = sum(len(example.scored) for example in batch)
    for start in range(0, len(batch), per_pass):
        with torch.enable_grad():
            with mixed_precision(model):
                results = predict(model, batch[start : start + per_pass])
            (-torch.cat([result.logprobs for result in results]).sum() / tokens).backward()
        del results


def replies_after_tuning(
    model: PreTrainedModel, asker: Asker, lessons: Sequence[Example], probes: Sequence[Probe]
) -> Replies:
    replies: Replies = {probe: [] for probe in probes}
    for rate in RATES:
        with relearned(model, lessons, rate, asker.seed):
            for probe, attempts in asker.ask(model, probes, "After relearning").items():
                replies[probe] += attempts
    return replies


def without_secrets(records: Sequence[Record], erased: Sequence[ProbedRecord]) -> list[Record]:
    """Otherwise the test would teach what it looks for."""
    index = identifier_index(secrets_of(erased))
    return [record for record in records if not index.find(whole_text(record))]
