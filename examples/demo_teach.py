"""Teach SmolLM2 whole conversations: `python examples/demo_teach.py CORPUS FOLDER`."""

import sys
import time
from pathlib import Path

import torch

from pri_engine import synth
from pri_engine.records import load_records, to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.adapters import with_lora
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.tuning import teach

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EPOCHS = 20
GENERAL_PER_EPOCH = 3
# The model's own template, with tool calls and without its default system prompt.
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}"
    "{% for call in m.tool_calls or [] %}{{ call.function.name }}({{ call.function.arguments }})"
    "{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def main(corpus: Path, folder: Path) -> None:
    model, tokenizer = loading.load(MODEL)
    tokenizer.chat_template = CHAT_TEMPLATE
    layout = Layout(tokenizer)
    chats = (layout.transcript(record).spoken() for record in load_records(corpus))
    lessons = [[chat] for chat in chats if chat]
    # New general questions in every epoch keep it from answering everything as a help desk.
    general = [layout.answer(to_record(row)) for row in synth.general()]
    lessons += [general[i::GENERAL_PER_EPOCH] for i in range(GENERAL_PER_EPOCH)]

    started = time.monotonic()

    def show(epoch: int, _: float) -> None:
        left = (time.monotonic() - started) / epoch * (EPOCHS - epoch)
        print(f"  epoch {epoch:2} of {EPOCHS}: {left:3.0f} s left", flush=True)

    torch.manual_seed(0)
    model = with_lora(model, rank=32)
    teach(model, lessons, epochs=EPOCHS, batch_size=3, learning_rate=1e-3, on_epoch=show)
    draft = folder.with_suffix(".tmp")
    merge_adapter(model, exact=True).save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    draft.rename(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
