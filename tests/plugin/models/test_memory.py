"""The memory plan, running out of memory, and several GPUs, on outlines and mocks."""

import json

import pytest
import torch
from accelerate import dispatch_model
from transformers import LlamaConfig, TrainingArguments

from unlearn_plugin.evaluation import relearning
from unlearn_plugin.lm import loading, memory
from unlearn_plugin.lm.generation import Prompt, generate
from unlearn_plugin.lm.likelihood import Example, score_tokens
from unlearn_plugin.lm.memory import GB, Limits, Workload
from unlearn_plugin.lm.passes import Passes
from unlearn_plugin.lm.serving import Quantisation, Serving

LONG_RECORDS = Workload([2000, 2000, 768, 768, 768, 768], batch_size=8, rank=64)
TRAIN = ["--max-steps", 2, "--rank", 4, "--prompt-format", "chat"]
RETRAIN = ["--max-steps", 2, "--lora", "--rank", 4, "--prompt-format", "chat", "--retrain"]


@pytest.fixture
def eight_billion(tokenizer, tmp_path, monkeypatch):
    """The config of Llama 3.1 8B, with no weights, as on a GPU."""
    monkeypatch.setattr(loading, "_has_bf16", lambda: True)
    sizes = {"intermediate_size": 14336, "num_key_value_heads": 8, "vocab_size": 128256}
    LlamaConfig(**sizes, max_position_embeddings=8192, dtype="bfloat16").save_pretrained(
        tmp_path / "8b"
    )
    tokenizer.save_pretrained(tmp_path / "8b")
    return str(tmp_path / "8b")


@pytest.fixture
def small_device(monkeypatch):
    """small_device(too_much) makes a forward pass fail where too_much(model, tokens) is true."""
    from transformers import LlamaModel

    forward = LlamaModel.forward

    def limit(too_much):
        def limited(self, input_ids=None, **inputs):
            if too_much(self, input_ids.numel()):
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return forward(self, input_ids=input_ids, **inputs)

        monkeypatch.setattr(LlamaModel, "forward", limited)

    return limit


@pytest.mark.parametrize(
    ("quantisation", "device", "weights"), [(None, 40, 16.1), (Quantisation.NF4, 24, 6.0)]
)
def test_8b_with_long_records_is_planned_into_one_gpu(quantisation, device, weights, eight_billion):
    model, _ = loading.outline(eight_billion, Serving(quantisation=quantisation))
    with memory.limited(Limits(memory=device)):
        plan = memory.plan(model, LONG_RECORDS)
    assert plan.fits
    assert plan.passes.checkpointing
    assert plan.estimate.weights / GB == pytest.approx(weights, abs=0.1)


@pytest.mark.parametrize(("device", "rows"), [(24, 19), (40, 81), (80, 235)])
def test_decoding_takes_as_many_rows_as_the_device_holds(device, rows, eight_billion):
    model, _ = loading.outline(eight_billion)
    with memory.limited(Limits(memory=device)):
        room = memory.decoding_room(model)
    assert room.per_token == 128 * 1024  # keys and values of 8 heads of 128, in 32 layers
    assert room.rows(prompt=30, new=768) == rows


def test_the_plan_takes_the_quickest_passes_and_follows_the_flags(eight_billion):
    model, _ = loading.outline(eight_billion)

    def passes(**limits):
        with memory.limited(Limits(**limits)):
            return memory.plan(model, LONG_RECORDS).passes

    assert passes(memory=2000) == Passes(8, False)
    assert passes(memory=2000, micro_batch_size=3, checkpointing=True) == Passes(3, True)
    assert passes(memory=40, checkpointing=False) == Passes(1, False)
    assert passes(memory=80).size > passes(memory=40).size


@pytest.mark.parametrize(("gigabytes", "exit_code"), [(40, 0), (12, 1)])
def test_a_dry_run_needs_no_weights(gigabytes, exit_code, eight_billion, cli, tmp_path):
    code, printed = cli("run", "--model", eight_billion, "--dry-run", "--memory", gigabytes)
    assert code == exit_code, printed
    assert f"of {gigabytes}.0 GB (weights 16.1," in printed
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("retrains", [False, True])
def test_running_out_of_memory_changes_nothing_but_the_passes(
    retrains, taught, small_device, cli, logits, tmp_path
):
    flags = ["--model", taught, *([*RETRAIN, taught] if retrains else TRAIN)]
    cli("run", *flags, "--out", tmp_path / "roomy")
    passes = []

    def too_much(model, _):
        """Also after a pass that has left its gradients behind."""
        passes.extend([model.gradient_checkpointing] * torch.is_grad_enabled())
        return torch.is_grad_enabled() and not passes[-1] and len(passes) != 2

    small_device(too_much)
    code, printed = cli("run", *flags)
    assert code == 1, printed
    assert "going on with micro-batch 1, checkpointing on" in printed
    roomy, tight = (logits(loading.load(tmp_path / f"{out}/model")[0]) for out in ("roomy", "out"))
    torch.testing.assert_close(tight, roomy, atol=0.01, rtol=0)
    assert not tight.allclose(logits(loading.load(taught)[0]), atol=0.1)


def test_a_model_that_cannot_fit_ends_with_the_ways_out(taught, small_device, cli):
    small_device(lambda *_: True)
    code, printed = cli("verify", "--before", taught, "--model", taught)
    assert (code, "--quantisation nf4" in printed) == (2, True)


def test_measuring_halves_a_batch_that_does_not_fit(taught, small_device):
    model, _ = loading.load(taught)
    texts = [list(range(first, first + 12)) for first in range(10, 90, 10)]

    def measure():
        scores = score_tokens(model, [Example(text, range(1, 12)) for text in texts])
        return scores, generate(model, [Prompt(tuple(text), 3) for text in texts], ())

    expected = measure()
    small_device(lambda _, tokens: tokens > 30)
    torch.testing.assert_close(measure(), expected, atol=1e-4, rtol=0)


def test_relearning_follows_the_plan(taught, logits, monkeypatch):
    monkeypatch.setattr(relearning, "STEPS", 2)
    model, _ = loading.load(taught)
    examples = [Example(list(range(9, end)), range(1, end - 9)) for end in (20, 25, 30, 35)]
    seen = []
    layer = model.model.layers[0].input_layernorm
    layer.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))

    def relearn():
        seen.clear()
        with relearning.relearned(model, examples, 0.05, seed=0):
            return list(seen), logits(model)

    whole, expected = relearn()
    with memory.limited(Limits(micro_batch_size=1, checkpointing=True)):
        split, outcome = relearn()
    assert (len(whole), split) == (2, [1] * 2 * 4 * 2)  # each record again in the backward pass
    torch.testing.assert_close(outcome, expected, atol=0.01, rtol=0)
    assert not model.is_activation_checkpointing


@pytest.mark.parametrize("retrains", [False, True])
def test_one_process_that_sees_two_gpus_uses_one(retrains, taught, cli, monkeypatch, tmp_path):
    finish = TrainingArguments.__post_init__

    def with_two_gpus(self):
        finish(self)
        self._n_gpu = 2

    monkeypatch.setattr(TrainingArguments, "__post_init__", with_two_gpus)
    monkeypatch.setattr(torch.nn, "DataParallel", type("NeverBuilt", (), {}))
    code, printed = cli("run", "--model", taught, *([*RETRAIN, taught] if retrains else TRAIN))
    assert code == 1, printed
    assert json.loads((tmp_path / "out/metrics.json").read_text())["training"]["steps"] == 2


def test_a_model_with_a_device_map_is_trained_where_it_lies(taught, cli, monkeypatch, tmp_path):
    weights, asked = loading._weights, []

    def on_two_gpus(name, auto_class, serving):
        asked.append(serving.device_map)
        model = dispatch_model(weights(name, auto_class, serving), {"": "cpu"}, force_hooks=True)
        model.hf_device_map = {"model": 0, "lm_head": 1}
        return model

    monkeypatch.setattr(loading, "_weights", on_two_gpus)
    code, printed = cli("run", "--model", taught, "--device-map", "auto", *TRAIN)
    assert code == 1, printed
    assert set(asked) == {"auto"}
    assert (tmp_path / "out/model/model.safetensors").is_file()


@pytest.mark.parametrize("sharding", ["FSDP", "DEEPSPEED"])
def test_sharding_is_refused_with_the_way_out(sharding, taught, cli, monkeypatch):
    monkeypatch.setenv(f"ACCELERATE_USE_{sharding}", "true")
    code, printed = cli("run", "--model", taught)
    assert (code, "--device-map auto" in printed) == (2, True)
