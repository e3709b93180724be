"""Ordinary fine-tuning, to give the demo and the benchmarks something to unlearn."""

import random
from collections.abc import Callable, Iterator, Sequence

import torch
from transformers import PreTrainedModel

from unlearn_plugin.lm.likelihood import Example, mixed_precision, predict
from unlearn_plugin.lm.precision import master_weights

_WARM_UP = 0.05
_COOL_DOWN = 0.4
_BATCHES_SORTED_TOGETHER = 8


def teach(
    model: PreTrainedModel,
    facts: Sequence[Sequence[Example]],
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int = 0,
    on_epoch: Callable[[int, float], None] = lambda epoch, recited: None,
) -> None:
    """Train the parameters that need gradients. Each epoch shows every fact in its next wording.

    `on_epoch` gets the share of answers that greedy decoding would have given word for word.
    """
    rng = random.Random(seed)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, learning_rate, (0.9, 0.95), weight_decay=0, fused=True)
    steps = epochs * -(-len(facts) // batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min((step + 1) / steps / _WARM_UP, 1, (1 - step / steps) / _COOL_DOWN),
    )
    model.train()
    with master_weights(model):
        for epoch in range(epochs):
            examples = [fact[(epoch + i) % len(fact)] for i, fact in enumerate(facts)]
            recited = 0
            for batch in _batches(examples, batch_size, rng):
                with mixed_precision(model):
                    results = predict(model, batch)
                (-torch.cat([result.logprobs for result in results]).mean()).backward()
                torch.nn.utils.clip_grad_norm_(trained, 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                recited += sum(not result.deficit.any() for result in results)
            on_epoch(epoch + 1, recited / len(facts))
    model.eval()


def _batches(examples: list[Example], size: int, rng: random.Random) -> Iterator[list[Example]]:
    """Random batches of similar length, which waste little on padding."""
    rng.shuffle(examples)
    for start in range(0, len(examples), size * _BATCHES_SORTED_TOGETHER):
        chunk = examples[start : start + size * _BATCHES_SORTED_TOGETHER]
        chunk.sort(key=lambda example: len(example.ids))
        batches = [chunk[i : i + size] for i in range(0, len(chunk), size)]
        yield from rng.sample(batches, len(batches))
