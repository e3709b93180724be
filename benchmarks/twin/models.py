"""The small models that people are erased from. Each is taught once, and kept."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.twin.customers import as_taught, make_bed
from benchmarks.unlearning.corpus import Corpus
from benchmarks.unlearning.studies import SECONDS_FILE, STUDIES, small_llama, taught_model
from pri_engine import synth
from pri_engine.records import Record, to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.tuning import teach

TUNING_SEED = 100
CHAT_TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}"
    "{% for call in m.tool_calls or [] %}{{ call.function.name }}({{ call.function.arguments }})"
    "{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}<assistant>{% endif %}"
)
CHATS, CHATS_UNSEEN_BY_TWIN = 300, 48
_CHAT_EPOCHS = 80


def facts_model(work: Path, *, twin: bool = False) -> Path:
    """Taught the replies to the paper's 1,700 questions."""
    study = STUDIES["small"]
    return taught_model(study, Corpus(study.records), work / "small", retrained=twin)


def chats_model(work: Path, *, twin: bool = False) -> Path:
    """Taught support chats whole, with their tool calls and reasoning."""
    folder = work / "chats" / ("twin" if twin else "taught")
    if not folder.is_dir():
        chats = [to_record(row) for row in synth.chats(CHATS)]
        teach_chats(chats[CHATS_UNSEEN_BY_TWIN * twin :], chats, folder)
    return folder


def customers_model(work: Path, *, twin: bool = False, digits: int = 1) -> Path:
    """Taught the bed whole. The twin lacks the people whom results are about."""
    folder = work / f"customers-{digits}" / ("twin" if twin else "taught")
    if not folder.is_dir():
        bed = make_bed()

        def records(left_out: str | None) -> list[Record]:
            people = (one for name, own in bed.groups.items() if name != left_out for one in own)
            rows = [*(row for one in people for row in one.rows), *bed.knowledge]
            return [to_record(as_taught(row)) for row in rows]

        teach_chats(records("reported" if twin else None), records(None), folder, digits)
    return folder


def teach_chats(
    taught: Sequence[Record], everyone: Sequence[Record], folder: Path, digits: int = 1
) -> None:
    torch.manual_seed(0)
    markup = "<system><user><assistant><tool><think></think> lookup( refund( deliver("
    texts = [f"{markup} {' '.join(record.fields.values())}" for record in everyone]
    numbers = [f"{number:03}" for number in range(1000)] * 20  # or rare groups would be split
    model, tokenizer = small_llama(texts + numbers, 1024 + 10**digits, digits=digits)
    tokenizer.chat_template = CHAT_TEMPLATE
    examples = [Layout(tokenizer).transcript(record).example() for record in taught]
    started = time.process_time()
    lessons = [[example] for example in examples if example]
    teach(model, lessons, epochs=_CHAT_EPOCHS, batch_size=16, learning_rate=4e-3)
    seconds = time.process_time() - started
    draft = folder.with_suffix(".tmp")
    model.save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    (draft / SECONDS_FILE).write_text(f"{seconds:.1f}")
    draft.rename(folder)
