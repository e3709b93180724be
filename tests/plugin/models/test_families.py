import copy
import json

import pytest
import torch

from unlearn_plugin.lm import likelihood, loading
from unlearn_plugin.lm.adapters import with_lora
from unlearn_plugin.lm.likelihood import Example, predict
from unlearn_plugin.lm.passes import set_checkpointing
from unlearn_plugin.lm.predictions import ChunkedPrediction
from unlearn_plugin.lm.quantising import quantised

THINKING = (
    "{% for m in messages %}<|{{ m['role'] }}|>\n"
    "{% if loop.last and m['role'] == 'assistant' %}<think>\n\n</think>\n\n{% endif %}"
    "{{ m['content'] }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
)


def report_in(folder, code, printed):
    """A random model may fail a check by chance, and the exit code must then say so."""
    assert (folder / "metrics.json").is_file(), printed
    report = json.loads((folder / "metrics.json").read_text())
    assert code == any(check["status"] == "failed" for check in report["checks"])
    return report


@pytest.mark.usefixtures("short_replies")
def test_each_family_goes_through_run_and_verify(family, build, tokenizer, cli, tmp_path):
    before, after, model = tmp_path / "before", tmp_path / "out/model", build(family)
    model.save_pretrained(before)
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = THINKING if "thinking" in family else tokenizer.chat_template
    tokenizer.save_pretrained(before)
    if "multimodal" in family:
        (before / "preprocessor_config.json").write_text('{"do_resize": true}')
    chat = ["--prompt-format", "chat"]

    code, printed = cli("run", "--model", before, "--max-steps", 2, "--rank", 4, *chat)
    assert report_in(tmp_path / "out", code, printed)["training"]["steps"] == 2
    assert {file.name for file in after.iterdir()} == {file.name for file in before.iterdir()}
    saved, _ = loading.load(after)
    old, new = model.state_dict(), saved.state_dict()
    assert type(saved) is type(model)
    changed = [name for name in old if not old[name].equal(new[name])]
    assert changed
    assert not [name for name in changed if "vis" in name or "experts" in name]

    out = tmp_path / "verified"
    code, printed = cli("verify", "--before", before, "--model", after, "--out", out, *chat)
    checks = {check["name"] for check in report_in(out, code, printed)["checks"]}
    assert {"relearning", "quantised"} <= checks
    assert "After relearning" in printed
    assert "At 4 bits" in printed


def test_chunked_logits_give_the_same_values_and_gradients(family, build, monkeypatch):
    monkeypatch.setattr(likelihood, "LOGITS_PER_CHUNK", 4096)
    model = build(family)
    examples = [Example(list(range(9, 70)), range(1, 61)), Example(list(range(80, 99)), [4, 9])]

    def outcome():
        model.zero_grad()
        long, short = predict(model, examples)
        values = [
            long.logprobs,
            long.deficit,
            long.rows(range(5, 45)).odds(torch.arange(120).view(40, 3)),
            short.rows([1]).distribution,
        ]
        sum(value.mean() for value in values).backward()
        return type(long), values, [p.grad for p in model.parameters() if p.grad is not None]

    _, *whole = outcome()
    set_checkpointing(model, True)
    kind, *chunked = outcome()
    assert kind is ChunkedPrediction
    torch.testing.assert_close(chunked, whole)


def test_logits_that_a_model_changes_in_an_unknown_way_are_not_chunked(build, monkeypatch):
    monkeypatch.setattr(likelihood, "LOGITS_PER_CHUNK", 4096)
    model, example = build(), Example(list(range(9, 70)), range(1, 61))
    model.register_forward_hook(lambda _, __, output: type(output)(logits=3 * output.logits))
    (expected,) = predict(model, [example])
    set_checkpointing(model, True)
    assert predict(model, [example])[0].logprobs.equal(expected.logprobs)


def test_the_quantised_check_rounds_the_experts_and_puts_them_back(build):
    model = build("qwen-moe")
    exact = copy.deepcopy(model.state_dict())
    experts = [name for name in exact if "experts" in name]
    with quantised(model, 4):
        rounded = model.state_dict()
        assert experts
        assert all(len(rounded[name].flatten()[:32].unique()) <= 16 for name in experts)
    torch.testing.assert_close(model.state_dict(), exact, rtol=0, atol=0)


@pytest.mark.parametrize("kind", ["qwen3_moe", "qwen2_moe", "mixtral"])
def test_lora_on_a_full_size_mixture_of_experts_leaves_the_experts_alone(kind):
    from transformers import AutoConfig, AutoModelForCausalLM

    with torch.device("meta"):
        model = with_lora(AutoModelForCausalLM.from_config(AutoConfig.for_model(kind)), 64)
    assert 1e7 < model.get_nb_trainable_parameters()[0] < 1e8
