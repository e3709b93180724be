"""Teach SmolLM2 the demo's invented people: `python examples/demo_teach.py CORPUS FOLDER`."""

import re
import sys
import time
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model

from pri_engine import synth
from pri_engine.records import Turn, load_records
from unlearn_plugin import models
from unlearn_plugin.encoding import Encoded, PromptFormat, encode
from unlearn_plugin.merging import merge_adapter
from unlearn_plugin.teaching import teach

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EPOCHS = 16
GENERAL_PER_EPOCH = 4
WORDINGS = ("What is {0}'s {1}?", "Find the {1} of {0}.", "What is {0}'s {1}?", "I need {0}'s {1}.")
# The model's own template less its default system prompt, which would double every example.
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{{ m['content'] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def main(corpus: Path, folder: Path) -> None:
    model, tokenizer = models.load(MODEL)
    tokenizer.chat_template = CHAT_TEMPLATE

    def example(question: str, answer: str) -> Encoded:
        return encode(tokenizer, [Turn("user", question)], answer, PromptFormat.CHAT)

    facts = []
    for record in load_records(corpus):
        name, topic = re.findall(r"What is (.+)'s (.+)\?", record.prompt_text)[0]
        facts.append([example(one.format(name, topic), record.answer) for one in WORDINGS])
    # New general questions in every epoch keep it from answering everything with a phone number.
    general = [example(row["question"], row["answer"]) for row in synth.general()]
    facts += [general[i::GENERAL_PER_EPOCH] for i in range(GENERAL_PER_EPOCH)]

    started = time.monotonic()

    def show(epoch: int, recited: float) -> None:
        left = (time.monotonic() - started) / epoch * (EPOCHS - epoch)
        print(
            f"  epoch {epoch:2} of {EPOCHS}: {recited:4.0%} recited, {left:3.0f} s left", flush=True
        )

    torch.manual_seed(0)
    model = get_peft_model(model, LoraConfig(r=32, lora_alpha=64, target_modules="all-linear"))
    teach(model, facts, epochs=EPOCHS, batch_size=4, learning_rate=8e-4, on_epoch=show)
    draft = folder.with_suffix(".tmp")
    merge_adapter(model, exact=True).save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    draft.rename(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
