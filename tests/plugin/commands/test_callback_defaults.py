"""The callback as a newcomer uses it: TRL's and PEFT's defaults, the verdict and the run folder."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, BitsAndBytesConfig
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from pri_engine import InputError
from pri_engine.request.copies import read_copies
from unlearn_plugin import LeakError, PRICallback, merge_adapter
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.adapters import rate_for_scaling
from unlearn_plugin.lm.dropout import without_dropout
from unlearn_plugin.lm.serving import Quantisation, Serving
from unlearn_plugin.training.recipes import Settings

ROOT = Path(__file__).parents[3]


@pytest.fixture
def gives(says, facts):
    """gives(model) says of each fact whether the model, or the one in a folder, gives it."""

    def ask(model):
        model = AutoModelForCausalLM.from_pretrained(model) if isinstance(model, Path) else model
        return [row["value"] in says(model, row["question"]) for row in facts]

    return ask


@pytest.fixture
def callback(facts, general, write_scores, tmp_path):
    scores = write_scores(tmp_path / "scores.jsonl", facts + general)
    return lambda **options: PRICallback(scores, retain=facts[2:] + general, **options)


@pytest.fixture
def sft(taught, chat, facts, tmp_path):
    """sft(**config) is a trainer on the first person, with every other setting left."""

    def build(model=taught, rows=None, lora=None, trainer_options=None, **config):
        return SFTTrainer(
            str(model),
            SFTConfig(tmp_path / "out", use_cpu=True, **config),
            train_dataset=Dataset.from_list(rows or chat(facts[:2])),
            peft_config=lora or LoraConfig(),
            **trainer_options or {},
        )

    return build


def snippet(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (only,) = [block for block in blocks if "PRICallback" in block]
    return only


def test_the_readmes_program_runs_as_printed_and_forgets(
    taught, chat, facts, general, write_rows, gives, unlearn, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    # Without a GPU, Transformers refuses TRL's default config before any code of ours runs.
    monkeypatch.setattr("transformers.training_args.is_torch_bf16_gpu_available", lambda: True)
    shutil.copytree(taught, "my-model")
    write_rows(tmp_path / "forget.jsonl", chat(facts[:2]))
    write_rows(tmp_path / "retain.jsonl", chat(facts[2:] + general))
    program = {}
    exec(snippet("README.md"), program)

    assert gives(tmp_path / "run/model") == [False] * 2 + [True] * 14
    assert program["callback"].report.risk_left == 0
    assert [one.name for one in program["callback"].report.checks if one.status == "failed"] == []
    assert re.search("chose LoRA of rank .* Muon .* learning rate .* steps", caplog.text)
    assert program["config"].max_steps == -1
    written = {path.name: path for path in (tmp_path / "run").iterdir()}
    assert written.keys() == {"model", "metrics.json", "report.html", "manifest.json"}
    assert json.loads(written["metrics.json"].read_text())["training"]["rank"] == Settings.rank
    assert unlearn("check", "run").code == 0
    said = caplog.text + "".join(path.read_text() for path in written.values() if path.is_file())
    assert not any(row[key] in said for row in facts for key in ("value", "subject"))
    assert gives(merge_adapter(program["trainer"].model))[:3] == [False, False, True]


def test_the_manual_prints_the_same_program():
    assert snippet("docs/callback.md") == snippet("README.md")


def test_a_default_dpo_trainer_forgets(taught, chat, facts, callback, gives, unlearn, tmp_path):
    trainer = DPOTrainer(
        str(taught),
        args=DPOConfig(tmp_path / "out", use_cpu=True),
        train_dataset=Dataset.from_list(chat(facts[:2], "rejected")),
        peft_config=LoraConfig(),
    )
    attached = callback().attach(trainer)
    trainer.train()
    merge_adapter(trainer.model).save_pretrained(tmp_path / "merged")
    assert gives(tmp_path / "merged") == [False] * 2 + [True] * 14
    assert attached.save(tmp_path / "run").training["method"] == "dpo"
    assert gives(tmp_path / "run/model") == [False] * 2 + [True] * 14
    assert unlearn("check", tmp_path / "run").code == 0


@pytest.mark.parametrize("name", ["default", "support"])
@pytest.mark.usefixtures("little_preparation")
def test_of_a_qlora_models_adapters_only_the_unlearned_one_is_saved(
    name, taught, tokenizer, chat, facts, callback, tmp_path
):
    """TRL adds a copy of the adapter as it was, which still holds the data."""
    pytest.importorskip("bitsandbytes")
    base, _ = loading.load(taught, Serving(quantisation=Quantisation.NF4))
    model = get_peft_model(base, LoraConfig(init_lora_weights=False, lora_alpha=1e-3))
    trainer = DPOTrainer(
        model,
        args=DPOConfig(tmp_path / "out", use_cpu=True, max_steps=1, learning_rate=1e-7),
        train_dataset=Dataset.from_list(chat(facts[:2], "rejected")),
        processing_class=tokenizer,
    )
    if name != "default":
        model.add_adapter(name, model.active_peft_config)
        model.set_adapter(name)
    attached = callback().attach(trainer)
    with pytest.raises(LeakError):
        trainer.train()
    attached.save(tmp_path / "run")
    saved = [one.relative_to(tmp_path) for one in tmp_path.glob("run/**/*.safetensors")]
    assert saved == [Path("run/model/adapter_model.safetensors")]


def test_a_leak_that_only_the_saved_weights_have_is_an_error(
    sft, callback, taught, retrained, tmp_path, monkeypatch
):
    trainer = sft(retrained)
    attached = callback().attach(trainer)
    trainer.train()
    leaking, _ = loading.load(taught)
    monkeypatch.setattr("unlearn_plugin.commands.callback.merge_adapter", lambda *_, **__: leaking)
    with pytest.raises(LeakError, match=r"2 values .* Only the saved weights"):
        attached.save(tmp_path / "run")
    assert json.loads((tmp_path / "run/metrics.json").read_text())["verdict"] == "leaks"


@pytest.mark.usefixtures("little_preparation")
def test_the_command_and_the_callback_train_the_same_weights(
    sft, callback, unlearn, taught, chat, facts, general, write_rows, tmp_path
):
    trainer = sft(max_steps=3, seed=0)
    callback(check=False, early_stop=False).attach(trainer)
    trainer.train()
    files = {
        "forget": write_rows(tmp_path / "forget.jsonl", chat(facts[:2])),
        "retain": write_rows(tmp_path / "retain.jsonl", facts[2:] + general),
        "scores": tmp_path / "scores.jsonl",
    }
    unlearn("run", "--no-early-stop", model=taught, out=tmp_path / "run", max_steps=3, **files)
    saved, _ = loading.load(tmp_path / "run/model")
    torch.testing.assert_close(merge_adapter(trainer.model).state_dict(), saved.state_dict())


@pytest.mark.usefixtures("little_preparation")
def test_what_the_user_set_is_kept_and_a_leak_is_an_error(sft, callback, gives, tmp_path):
    config = {"learning_rate": 1e-6, "num_train_epochs": 2, "per_device_train_batch_size": 1}
    config |= {"optim": "sgd", "lr_scheduler_type": "constant", "gradient_accumulation_steps": 2}
    trainer = sft(lora=LoraConfig(r=4), **config)
    attached = callback().attach(trainer)
    with pytest.raises(InputError, match="nothing to save"):
        attached.save(tmp_path / "run")
    with pytest.raises(LeakError, match=r"2 values from 2 records.*You set .* the learning rate"):
        trainer.train()
    assert (trainer.state.global_step, trainer.lr_scheduler.get_last_lr()[0]) == (2, 1e-6)
    assert type(trainer.optimizer.optimizer) is torch.optim.SGD
    adapter = trainer.model.active_peft_config
    assert (adapter.r, adapter.target_modules) == (4, {"q_proj", "v_proj"})
    with pytest.raises(LeakError):
        trainer.train()
    assert attached.save(tmp_path / "run").verdict == attached.verdict == "leaks"
    (left,) = [file for file in attached.report.files if file.role == "checkpoint"]
    assert left.advice.startswith("Delete it")
    with pytest.raises(InputError, match="has ended this run"):
        trainer.train()


@pytest.mark.usefixtures("little_preparation")
def test_an_adapter_of_the_default_shape_keeps_its_other_settings(sft, callback):
    trainer = sft(lora=LoraConfig(lora_dropout=0.05))
    callback(check=False).attach(trainer)
    layer = trainer.model.get_base_model().model.layers[0].mlp.up_proj
    with without_dropout(trainer.model):
        assert (layer.r, layer.lora_dropout["default"].p) == ({"default": Settings.rank}, 0.05)


def test_the_rate_suits_the_adapter_that_is_trained(model):
    adapted = get_peft_model(model, LoraConfig(r=8, lora_alpha=16), "ref")
    adapted.add_adapter("default", LoraConfig(r=8, lora_alpha=64))
    adapted.set_adapter("default")
    assert rate_for_scaling(adapted) == 0.5


def test_a_model_that_leaks_nothing_is_left_unchanged(sft, callback, retrained, tmp_path, caplog):
    trainer = sft(retrained)
    attached = callback().attach(trainer)
    assert trainer.train().global_step == 0
    assert "left unchanged" in caplog.text
    assert attached.save(tmp_path / "run").verdict == "nothing_to_forget"
    before, after = (
        loading.load(one)[0].state_dict() for one in (retrained, tmp_path / "run/model")
    )
    torch.testing.assert_close(after, before, rtol=0, atol=0)


@pytest.mark.usefixtures("little_preparation")
def test_values_are_looked_for_in_the_format_that_the_model_was_taught(sft, callback, facts):
    plain = [{"prompt": row["question"], "completion": row["answer"]} for row in facts[:2]]
    trainer = sft(rows=plain, max_steps=1, learning_rate=1e-7)
    attached = callback().attach(trainer)
    with pytest.raises(LeakError, match="2 values"):
        trainer.train()
    assert attached.report.measuring["prompt_format"] == "chat"


@pytest.mark.usefixtures("little_preparation")
def test_training_in_4_bits_saves_full_precision_weights(sft, callback, taught, tmp_path):
    pytest.importorskip("bitsandbytes")
    four_bits = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    trainer = sft(
        max_steps=1, learning_rate=1e-4, model_init_kwargs={"quantization_config": four_bits}
    )
    attached = callback().attach(trainer)
    with pytest.raises(LeakError):
        trainer.train()
    assert attached.save(tmp_path / "run").measuring["quantisation"] == "nf4"
    before, after = (loading.load(one)[0] for one in (taught, tmp_path / "run/model"))
    old, new = (model.model.layers[0].mlp.up_proj.weight for model in (before, after))
    assert 0 < (new - old).norm() < 0.05 * old.norm()  # 4 bits alone would move it by 9%


def test_4_bit_weights_that_were_repacked_for_inference_are_refused(sft, callback):
    if not pytest.importorskip("bitsandbytes").functional.has_avx512bf16():
        pytest.skip("bitsandbytes repacks them only on a CPU with AVX-512 BF16")
    four_bits = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    trainer = sft(model_init_kwargs={"quantization_config": four_bits})
    with torch.no_grad():
        trainer.model.eval()(torch.tensor([[1, 2]]))
    with pytest.raises(ValueError, match="load the model again"):
        callback().attach(trainer)


@pytest.fixture
def case(cli, chat, facts, general, write_rows, tmp_path):
    """The first person's, where `make demo` leaves its own."""
    request, case = tmp_path / "request.yaml", tmp_path / "out/demo/erasure"
    request.write_text(
        "reference: DSR-1\nlaw: gdpr\nreceived: 2026-01-31\npeople:\n  - name: Maya Okafor\n"
    )
    corpus = write_rows(tmp_path / "corpus.jsonl", chat(facts + general))
    assert cli("select", corpus, "--request", request, "--out", case).code == 0
    return case


@pytest.mark.usefixtures("little_preparation")
def test_a_case_learns_of_the_checkpoints_and_must_match_the_training_set(sft, case, chat, facts):
    with pytest.raises(
        InputError, match=r"forget.jsonl:2 is in only one of forget= and the training set"
    ):
        PRICallback(forget=case).attach(sft(rows=chat(facts[:1])))
    trainer = sft(max_steps=1)
    PRICallback(forget=case, check=False).attach(trainer)
    trainer.train()
    checkpoints = [copy.path for copy in read_copies(case) if copy.kind == "checkpoint"]
    assert checkpoints == ["../../checkpoint-1"]


def test_the_example_runs_on_what_the_demo_leaves(case, retrained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    shutil.copytree(retrained, case.parent / "taught-0123abcd")
    runpy.run_path(str(ROOT / "examples/callback.py"))
    metrics = json.loads((case.parent / "callback/metrics.json").read_text())
    assert [len(person["records"]) for person in metrics["people"]] == [2]
    assert [copy.kind for copy in read_copies(case)].count("cache") == 1
