"""The costs, as ratios of CPU time within one process."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from datasets import Dataset, disable_progress_bars
from peft import LoraConfig
from transformers import PrinterCallback, Trainer, TrainerCallback
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from benchmarks.unlearning.corpus import phrasings
from benchmarks.unlearning.grid import Bench
from benchmarks.unlearning.store import Row
from pri_engine.records import Record
from pri_engine.records.scores import Score
from unlearn_plugin import PRICallback
from unlearn_plugin.training.objectives.paper import REFUSAL

_ROUNDS = 10
_STEPS = 6
_MILLION = 1_000_000


def step_times(bench: Bench) -> Row:
    """Median seconds per step of stock TRL trainers, which take turns so that noise hits all."""
    disable_progress_bars()
    facts = bench.corpus.forget(bench.corpus.reported, max(bench.study.percents), 0)
    records = [phrasings(fact)[0] for fact in facts]
    scores = [bench.corpus.scores[record.text_sha256] for record in records]
    unweighted = [score.model_copy(update={"pri": 0.0}) for score in scores]
    cases = {
        "npo_unweighted": ("npo", unweighted, 0),
        "npo_pri": ("npo", scores, 0),
        "npo_pri_million": ("npo", scores, _MILLION - len(scores)),
        "dpo_stock": ("dpo", [], 0),
        "dpo_pri": ("dpo", scores, 0),
    }
    row: Row = {}
    with tempfile.TemporaryDirectory() as scratch:
        trainers, clocks = {}, {name: _StepClock() for name in cases}
        for name, (method, own, unrelated) in cases.items():
            trainers[name] = _trainer(bench, records, method, scratch, clocks[name])
            if own:
                path = _scores_file(Path(scratch) / "scores.jsonl", own, unrelated)
                started = time.process_time()
                PRICallback(path, method=method, recipe="paper", check=False).attach(trainers[name])
                row[f"{name}_attach"] = round(time.process_time() - started, 2)
        for _ in range(_ROUNDS):
            for trainer in trainers.values():
                trainer.train()
    return row | {name: round(median(clock.seconds), 5) for name, clock in clocks.items()}


class _StepClock(TrainerCallback):  # type: ignore[misc]
    def __init__(self) -> None:
        self.seconds: list[float] = []
        self._started = 0.0

    def on_step_begin(self, *args: object, **kwargs: object) -> None:
        self._started = time.process_time()

    def on_log(self, *args: object, logs: dict[str, float], **kwargs: object) -> None:
        """Comes after every callback's `on_step_end`."""
        if "loss" in logs:
            self.seconds.append(time.process_time() - self._started)


def _trainer(
    bench: Bench, records: Sequence[Record], method: str, folder: str, clock: _StepClock
) -> Trainer:
    model, tokenizer = bench.load()
    preference = method == "dpo"
    rows = [
        {"prompt": r.prompt_text, "chosen": REFUSAL, "rejected": r.answer}
        if preference
        else {"prompt": r.prompt_text, "completion": r.answer}
        for r in records
    ]
    config = (DPOConfig if preference else SFTConfig)(
        folder,
        max_steps=_STEPS,
        learning_rate=1e-6,
        logging_steps=1,
        bf16=False,
        activation_checkpointing=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    trainer = (DPOTrainer if preference else SFTTrainer)(
        model,
        args=config,
        train_dataset=Dataset.from_list(rows),
        processing_class=tokenizer,
        peft_config=LoraConfig(r=16, target_modules="all-linear"),
        callbacks=[clock],
    )
    trainer.remove_callback(PrinterCallback)
    return trainer


def _scores_file(path: Path, scores: Sequence[Score], unrelated: int) -> Path:
    line, known = scores[0].to_json(), scores[0].text_sha256 or ""
    with path.open("w") as stream:
        stream.writelines(line.replace(known, f"{i:064x}") + "\n" for i in range(unrelated))
        stream.writelines(score.to_json() + "\n" for score in scores)
    return path
