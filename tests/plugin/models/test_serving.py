"""What is measured is the model that is served, or the command stops."""

import json

import pytest
import torch
from peft import PeftModel, PromptTuningConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, BitsAndBytesConfig

from pri_engine import InputError
from unlearn_plugin import merge_adapter
from unlearn_plugin.evaluation.relearning import relearned
from unlearn_plugin.lm import loading, saving
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.quantising import keep_trainable
from unlearn_plugin.lm.serving import Quantisation, Serving

NF4 = Serving(quantisation=Quantisation.NF4)


def in_4_bits(folder):
    """As a QLoRA user loads it."""
    pytest.importorskip("bitsandbytes")
    config = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    model = AutoModelForCausalLM.from_pretrained(folder, quantization_config=config)
    keep_trainable(model)
    return model


def edit_weights(file, edit):
    weights = load_file(file)
    edit(weights)
    save_file(weights, file)


@pytest.mark.parametrize("trained_on", [AutoModelForImageTextToText, AutoModelForCausalLM])
def test_an_adapter_loads_on_the_class_it_was_trained_on(
    trained_on, build, adapt, save_model, logits
):
    adapted = adapt(trained_on.from_pretrained(save_model(build("qwen-multimodal"))))
    torch.testing.assert_close(logits(loading.load(save_model(adapted))[0]), logits(adapted))


@pytest.mark.parametrize(
    "edit",
    [
        lambda weights: weights.popitem(),
        lambda weights: weights.update({"base_model.model.gone.lora_A.weight": torch.ones(8, 64)}),
        lambda weights: weights.update({min(weights): torch.ones(8, 5)}),
    ],
    ids=["missing", "left over", "misshapen"],
)
def test_an_adapter_that_does_not_load_whole_stops_the_command(
    edit, taught, adapt, save_model, cli
):
    adapter = save_model(adapt(AutoModelForCausalLM.from_pretrained(taught)))
    edit_weights(adapter / "adapter_model.safetensors", edit)
    code, printed = cli("verify", "--before", taught, "--model", adapter)
    assert code == 2
    assert "not every weight of this adapter fits" in printed
    assert "Measuring" not in printed


def test_a_missing_weight_is_not_made_up(build, save_model):
    folder = save_model(build())
    edit_weights(folder / "model.safetensors", lambda weights: weights.pop("lm_head.weight"))
    with pytest.raises(InputError, match="lacks 1 of its weights, such as lm_head"):
        loading.load(folder)


def test_a_tuned_prompt_is_refused(taught, save_model):
    config = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    folder = save_model(get_peft_model(AutoModelForCausalLM.from_pretrained(taught), config))
    with pytest.raises(InputError, match="tuned prompt"):
        loading.load(folder)


def test_the_user_names_a_base_that_has_moved(build, adapt, save_model, logits, tmp_path, cli):
    base = save_model(build())
    adapted = adapt(AutoModelForCausalLM.from_pretrained(base))
    adapter, moved = save_model(adapted), str(base.rename(tmp_path / "moved"))
    with pytest.raises(InputError, match="is not there; name it with --base"):
        loading.load(adapter)
    torch.testing.assert_close(logits(loading.load(adapter, Serving(moved))[0]), logits(adapted))
    code, printed = cli("verify", "--before", moved, "--model", moved, "--base", moved)
    assert (code, "no model here is one" in printed) == (2, True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["qwen", "gemma-multimodal"])
@pytest.mark.parametrize(
    "options",
    [
        {"target_modules": ["embed_tokens"]},
        {"target_modules": ["lm_head"]},
        {"target_modules": ["embed_tokens", "lm_head"]},
        {"target_modules": ["embed_tokens"], "ensure_weight_tying": True},
        {"modules_to_save": ["lm_head"]},
        {"modules_to_save": ["embed_tokens"]},
        {"trainable_token_indices": [5, 12]},
    ],
    ids=str,
)
def test_an_adapter_on_tied_embeddings_is_the_same_model_merged_and_saved(
    name, options, build, adapt, save_model, logits
):
    adapted = adapt(build(name), **options)
    expected = logits(adapted)
    saved, _ = loading.load(save_model(merge_adapter(adapted)))
    torch.testing.assert_close(logits(saved), expected)


def test_a_merge_that_changes_the_model_is_an_error(build, adapt, monkeypatch):
    monkeypatch.setattr("unlearn_plugin.lm.merging._untie_if_adapted", lambda model: None)
    with pytest.warns(UserWarning, match="tie"):
        adapted = adapt(build("qwen"), target_modules=["lm_head"])
    with pytest.raises(InputError, match="merging the adapter gave another model"):
        merge_adapter(adapted)


def test_a_model_that_changes_on_saving_is_not_published(taught, build, cli, tmp_path, monkeypatch):
    save = saving.save
    monkeypatch.setattr(saving, "save", lambda _, *rest: save(build(vocab_size=480), *rest))
    code, printed = cli("run", "--model", taught, "--max-steps", 1, "--recipe", "paper")
    assert (code, "saving and loading gave another model" in printed) == (2, True)
    assert not (tmp_path / "out/model").exists()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("rows", [480, 576])
def test_an_adapter_may_trim_or_pad_the_vocabulary(rows, build, adapt, save_model, logits):
    model = AutoModelForCausalLM.from_pretrained(save_model(build()))
    model.resize_token_embeddings(rows, mean_resizing=False)
    adapted = adapt(model)
    torch.testing.assert_close(logits(loading.load(save_model(adapted))[0]), logits(adapted))


def test_a_long_text_keeps_its_first_token():
    example = Example(list(range(100, 120)), range(1, 20)).within(5)
    assert example.ids == [100, 116, 117, 118, 119]
    assert example.tokens == [116, 117, 118, 119]


@pytest.mark.parametrize("stored_quantised", [False, True])
def test_qlora_is_measured_unmerged(stored_quantised, taught, adapt, save_model, logits):
    base = in_4_bits(taught)
    serving = Serving(str(save_model(base))) if stored_quantised else NF4
    adapted = adapt(base)
    model, _ = loading.load(save_model(adapted), serving)
    assert logits(model).equal(logits(adapted))
    with relearned(model, [Example(list(range(9, 20)), range(1, 11))], 0.05, seed=0):
        assert not logits(model).allclose(logits(adapted), atol=0.1)
    assert logits(model).equal(logits(adapted))
    with pytest.raises(InputError, match="round most of the adapter away"):
        merge_adapter(model)


def test_run_on_qlora_writes_an_adapter_for_the_same_base(
    taught, adapt, save_model, logits, cli, tmp_path
):
    adapted, after = adapt(in_4_bits(taught)), tmp_path / "out/model"
    flags = ["--quantisation", "nf4", "--max-steps", 2, "--gradient-checkpointing"]
    code, printed = cli("run", "--model", save_model(adapted), *flags)
    assert code == 1, printed
    report = json.loads((tmp_path / "out/metrics.json").read_text())
    assert report["measuring"]["quantisation"] == "nf4"
    assert "model_under_adapter" in [file["role"] for file in report["files"]]
    served = PeftModel.from_pretrained(in_4_bits(taught), after)
    assert served.active_peft_config.base_model_name_or_path == str(taught)
    assert logits(served).equal(logits(loading.load(after, NF4)[0]))
    assert not logits(served).allclose(logits(adapted), atol=0.01)


@pytest.mark.parametrize("quantisation", ["nf4-double", "int8"])
def test_run_in_few_bits_changes_the_full_weights(quantisation, taught, logits, cli, tmp_path):
    pytest.importorskip("bitsandbytes")
    code, printed = cli("run", "--model", taught, "--quantisation", quantisation, "--max-steps", 2)
    assert code == 1, printed
    model, _ = loading.load(tmp_path / "out/model")
    assert not is_quantised(model)
    assert not loading.is_adapter(str(tmp_path / "out/model"))
    assert not logits(model).allclose(logits(loading.load(taught)[0]), atol=0.01)


def test_weights_stored_in_4_bits_are_verified_and_not_trained(taught, save_model, cli):
    stored = save_model(in_4_bits(taught))
    code, printed = cli("run", "--model", stored)
    assert (code, "Give the full-precision model" in printed) == (2, True)
    code, printed = cli("verify", "--before", taught, "--model", stored)
    assert (code, "After relearning" in printed) == (1, True)


@pytest.mark.parametrize("method", ["gptq", "awq"])
def test_a_format_whose_library_is_missing_is_named(method, taught, build, save_model, cli):
    file = save_model(build()) / "config.json"
    stated = {"quantization_config": {"quant_method": method, "bits": 4}}
    file.write_text(json.dumps(json.loads(file.read_text()) | stated))
    code, printed = cli("verify", "--before", file.parent, "--model", taught)
    assert (code, method in printed.rpartition("model:")[2].lower()) == (2, True), printed
    code, printed = cli("run", "--model", file.parent)
    assert (code, "this model is quantised" in printed) == (2, True), printed
