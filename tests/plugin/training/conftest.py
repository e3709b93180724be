import sys

import pytest
import torch
from datasets import Dataset, disable_progress_bars
from peft import LoraConfig
from transformers import AutoModelForCausalLM
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from unlearn_plugin.cli import main

disable_progress_bars()


@pytest.fixture
def model(taught):
    return AutoModelForCausalLM.from_pretrained(taught)


@pytest.fixture(scope="session")
def chat():
    """chat(rows) gives question and answer rows as TRL's conversational prompt and completion."""

    def convert(rows, answer="completion"):
        refusal = {"chosen": [{"role": "assistant", "content": "No."}]}
        return [
            {
                "id": row["id"],
                "prompt": [{"role": "user", "content": row["question"]}],
                answer: [{"role": "assistant", "content": row["answer"]}],
                **(refusal if answer == "rejected" else {}),
            }
            for row in rows
        ]

    return convert


@pytest.fixture
def command(capsys, monkeypatch):
    """command(name=value, ...) runs `pri-unlearn run`, and gives its exit code and all it said."""

    def call(*flags, **options):
        words = [word for k, v in options.items() for word in (f"--{k.replace('_', '-')}", str(v))]
        monkeypatch.setattr(sys, "argv", ["pri-unlearn", "run", *map(str, flags), *words])
        monkeypatch.setenv("UNPII_DEBUG", "1")
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def stock(tokenizer, tmp_path):
    """stock(model, rows, **config) is a stock TRL trainer with LoRA: DPO for preference rows."""

    def build(model, rows, trainer_options=None, **config):
        preference = "rejected" in rows[0]
        defaults = {
            "output_dir": tmp_path / "trainer",
            "use_cpu": True,
            "bf16": False,
            "activation_checkpointing": False,
            "report_to": "none",
            "save_strategy": "no",
            "disable_tqdm": True,
            "lr_scheduler_type": "constant",
            "learning_rate": 3e-3,
        }
        options = {
            "train_dataset": Dataset.from_list(rows),
            "processing_class": tokenizer,
            "peft_config": LoraConfig(r=8, lora_alpha=16, target_modules="all-linear"),
        }
        torch.manual_seed(0)
        return (DPOTrainer if preference else SFTTrainer)(
            model,
            args=(DPOConfig if preference else SFTConfig)(**defaults | config),
            **options | (trainer_options or {}),
        )

    return build


@pytest.fixture(scope="session")
def says(tokenizer):
    """says(model, question) is the greedy reply, by plain `generate`."""

    def ask(model, question, lead_in=""):
        turns = [{"role": "user", "content": question}]
        text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        prompt = tokenizer(text + lead_in, return_tensors="pt")
        reply = model.eval().generate(**prompt, max_new_tokens=20, do_sample=False)
        return tokenizer.decode(reply[0, prompt.input_ids.shape[1] :], skip_special_tokens=True)

    return ask
