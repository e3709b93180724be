import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from unlearn_plugin.lm.likelihood import Example, predict
from unlearn_plugin.lm.packing import PACKABLE, lay_out

SIZES = {
    "vocab_size": 50,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "sliding_window": None,
}


def build(kind, attention="sdpa", **changes):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES | changes)
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention).eval()


def examples(seed, shared):
    rng = random.Random(seed)
    start = rng.choices(range(50), k=shared)

    def tokens(most):
        return rng.choices(range(50), k=rng.randint(1, most))

    def example(prompt, answer):
        return Example(prompt + answer, range(len(prompt), len(prompt + answer)))

    drawn = [example(start + tokens(20), tokens(30)) for _ in range(14)]
    return [*drawn, drawn[0], example(start or [1], tokens(5))]


def alone(model, example):
    logits = model(input_ids=torch.tensor([example.ids[:-1]])).logits[0]
    logprobs = logits[example.scored[0] - 1 :].log_softmax(-1)
    return logprobs[range(len(example.tokens)), example.tokens]


def gradient(model, logprobs):
    parts = torch.autograd.grad(logprobs.mean(), list(model.parameters()))
    return torch.cat([part.flatten() for part in parts])


@pytest.mark.parametrize("shared", [0, 12])
@pytest.mark.parametrize(
    ("kind", "changes", "packs"),
    [
        *((kind, {}, True) for kind in PACKABLE),
        ("mistral", {"sliding_window": 6}, False),
        ("llama", {"attention": "eager"}, False),
        ("gpt2", {}, False),
    ],
)
def test_a_batch_gives_what_each_example_gives_alone(kind, changes, packs, shared):
    model, batch = build(kind, **changes), examples(1, shared)
    assert ("attention_mask" in lay_out(model, [one.ids for one in batch], 0).inputs) == packs

    together = torch.cat([result.logprobs for result in predict(model, batch)])
    apart = torch.cat([alone(model, example) for example in batch])

    torch.testing.assert_close(together, apart, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(
        gradient(model, together), gradient(model, apart), atol=1e-4, rtol=1e-3
    )


def test_a_system_prompt_is_read_once_in_a_row():
    sequences = [[7] * 40 + [i, i, i] for i in range(8)]

    assert lay_out(build("llama"), sequences, 41).inputs["input_ids"].shape == (1, 40 + 8 * 3)
