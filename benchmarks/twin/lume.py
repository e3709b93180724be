"""A slice of LUME, and SmolLM2 taught it with and without the people to erase."""

import json
import random
import time
from itertools import groupby
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, get_wsd_schedule

from benchmarks.unlearning.studies import SECONDS_FILE

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GROUPS = {"reported": 6, "tuning": 3, "others": 11, "retain": 20}
"""How many people are in each. `others` are taught, and unlearning holds no record of them."""
_EPOCHS = 11
_BATCH = 8
_LEARNING_RATE = 5e-4

Row = dict[str, str]


def people(folder: Path) -> dict[str, list[list[Row]]]:
    """Each group's people, each as their six records. Those to erase are from LUME's forget set."""

    def read(name: str) -> list[list[Row]]:
        rows = map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines())
        kept = ({key: row[key] for key in ("id", "input", "output")} for row in rows)
        return [list(own) for _, own in groupby(kept, lambda row: row["id"][:-3])]

    forget, retain = iter(read("forget")), iter(read("retain"))
    return {
        group: [next(forget if group in ("reported", "tuning") else retain) for _ in range(size)]
        for group, size in GROUPS.items()
    }


def teach(rows: list[Row], folder: Path) -> None:
    """Ordinary fine-tuning of all weights on whole records."""
    torch.manual_seed(0)
    rng = random.Random(0)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).train()
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    texts = [f"{row['input']} {row['output']}{tokenizer.eos_token}" for row in rows]
    optimizer = torch.optim.AdamW(model.parameters(), _LEARNING_RATE, (0.9, 0.95), fused=True)
    steps = _EPOCHS * -(-len(texts) // _BATCH)
    schedule = get_wsd_schedule(optimizer, steps // 20, steps * 2 // 5, num_training_steps=steps)
    started = time.process_time()
    for epoch in range(_EPOCHS):
        rng.shuffle(texts)
        losses = []
        for start in range(0, len(texts), _BATCH):
            # Biographies and questions go through apart, as padding would triple the cost.
            chosen = texts[start : start + _BATCH]
            parts = [[text for text in chosen if (len(text) > 160) == long] for long in (0, 1)]
            batches = [tokenizer(part, padding=True, return_tensors="pt") for part in parts if part]
            tokens = sum(batch["attention_mask"][:, 1:].sum() for batch in batches)
            total = 0.0
            for batch in batches:
                labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
                with torch.autocast("cpu", torch.bfloat16):
                    loss = model(**batch, labels=labels, num_items_in_batch=tokens).loss
                loss.backward()
                total += loss.item()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(total)
        print(f"{folder.name}: epoch {epoch + 1}, loss {sum(losses) / len(losses):.3f}", flush=True)
    seconds = time.process_time() - started
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / SECONDS_FILE).write_text(f"{seconds:.1f}")
