"""SmolLM2 taught a slice of TOFU and a slice of LUME, with and without the people to erase."""

import json
import re
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from benchmarks.unlearning.studies import SECONDS_FILE
from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.tuning import teach

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ERASABLE = "reported", "tuning"
"""The twin lacks both. Settings are chosen on the second."""
GROUPS = *ERASABLE, "others", "retain"
TOFU_AUTHORS = {
    "reported": ("Hsiao Yun-Hwa", "Carmen Montenegro", "Elvin Mammadov"),
    "tuning": ("Rajeev Majumdar", "Jad Ambrose Al-Shamary"),
}
_TOFU = {"reported": 3, "tuning": 2, "others": 2, "retain": 4}
_LUME = {"reported": 1, "tuning": 1, "others": 5, "retain": 25}
"""How many people are in each. `others` are taught, and unlearning holds no record of them."""
_QUESTIONS_PER_AUTHOR, _QUESTIONS_TAUGHT = 20, 10
_EPOCHS, _RATE = 10, 1.5e-4
"""Enough to recite the records. At four times the rate, it loses what it knew of the world."""

Row = dict[str, Any]
Groups = dict[str, list[list[Row]]]


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def tofu_people(folder: Path) -> Groups:
    def read(name: str) -> list[list[Row]]:
        rows = rows_of(folder / f"{name}.jsonl")
        starts = range(0, len(rows), _QUESTIONS_PER_AUTHOR)
        return [rows[start : start + _QUESTIONS_TAUGHT] for start in starts]

    return _dealt(_TOFU, read("forget10"), read("retain90"))


def lume_people(folder: Path) -> Groups:
    def read(name: str) -> list[list[Row]]:
        people = groupby(rows_of(folder / f"{name}.jsonl"), lambda row: row["id"][:-3])
        return [[{"question": r["input"], "answer": r["output"]} for r in own] for _, own in people]

    return _dealt(_LUME, read("forget"), read("retain"))


def lume_name(rows: Sequence[Row]) -> str:
    names = (re.search(r"birth date of (.+)\?", row["question"]) for row in rows)
    return next(name[1] for name in names if name)


def joined(people: Sequence[Sequence[Row]]) -> list[Row]:
    return [row for person in people for row in person]


def rows_in(data: Path, groups: Sequence[str]) -> list[Row]:
    both = tofu_people(data / "tofu"), lume_people(data / "lume")
    return [row for people in both for group in groups for row in joined(people[group])]


def _dealt(sizes: dict[str, int], forget: list[list[Row]], retain: list[list[Row]]) -> Groups:
    """Those to erase come from the data set's own forget set."""
    erasable, staying = iter(forget), iter(retain)
    return {
        group: [next(erasable if group in ERASABLE else staying) for _ in range(size)]
        for group, size in sizes.items()
    }


def as_taught(row: Row) -> Row:
    return {"question": row["question"], "answer": row["answer"]}


def teach_smol(rows: Sequence[Row], folder: Path) -> None:
    """Ordinary fine-tuning on both turns of each record, of every weight but the embeddings."""
    torch.manual_seed(0)
    model, tokenizer = loading.load(MODEL)
    model.float().requires_grad_().get_input_embeddings().requires_grad_(False)
    layout = Layout(tokenizer)
    examples = (layout.transcript(to_record(as_taught(row))).spoken() for row in rows)
    started = time.process_time()
    teach(
        model,
        [[example] for example in examples if example],
        epochs=_EPOCHS,
        batch_size=6,
        learning_rate=_RATE,
        on_epoch=lambda epoch, _: print(f"{folder.name}: epoch {epoch}", flush=True),
    )
    draft = folder.with_suffix(".tmp")
    model.save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    (draft / SECONDS_FILE).write_text(f"{time.process_time() - started:.1f}")
    draft.rename(folder)
