"""The costs, as ratios of CPU time within one process."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from datasets import Dataset, disable_progress_bars
from peft import LoraConfig
from transformers import PrinterCallback, TrainerCallback
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from benchmarks.unlearning.arms import ARMS
from benchmarks.unlearning.corpus import phrasings
from benchmarks.unlearning.grid import Bench, EnoughError
from benchmarks.unlearning.proxy import Proxy
from benchmarks.unlearning.store import Row
from pri_engine.records import Record
from pri_engine.scores import Score
from unlearn_plugin.training.callback import PRICallback
from unlearn_plugin.training.data import REFUSAL

_ROUNDS = 10
_STEPS = 6
_MILLION = 1_000_000
_STEPS_BETWEEN_LOOKS = 16
_RACE_EPOCHS = 100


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
                PRICallback(path, method=method, recipe="paper").attach(trainers[name])
                row[f"{name}_attach"] = round(time.process_time() - started, 2)
        for _ in range(_ROUNDS):
            for trainer in trainers.values():
                trainer.train()
    return row | {name: round(median(clock.seconds), 5) for name, clock in clocks.items()}


def run_times(bench: Bench, percent: int, seed: int) -> Row:
    """The default recipe to its own end, and the baseline until it leaks no more than that."""
    corpus = bench.corpus
    forget = corpus.forget(corpus.reported, percent, seed)
    proxy = Proxy(*bench.load(), bench.study.prompt_format, corpus, forget)

    model, steps, seconds = bench.train(
        ARMS["default"], forget, bench.tuned("default"), seed, lambda *_: None, _RACE_EPOCHS
    )
    goal = proxy.leaks(model)
    row = {"default_steps": steps, "default_seconds": seconds, "default_leaks": goal}

    def stop_at_the_goal(model: Any, step: int, seconds: float) -> None:
        if step % _STEPS_BETWEEN_LOOKS == 0 and proxy.leaks(model) <= goal:
            raise EnoughError

    model, steps, seconds = bench.train(
        ARMS["npo+retain"], forget, bench.tuned("npo+retain"), seed, stop_at_the_goal, _RACE_EPOCHS
    )
    row |= {"npo_steps": steps, "npo_seconds": seconds, "npo_leaks": proxy.leaks(model)}
    return {name: round(value, 4) for name, value in row.items()}


class _StepClock(TrainerCallback):  # type: ignore[misc]
    def __init__(self) -> None:
        self.seconds: list[float] = []
        self._started = 0.0

    def on_step_begin(self, *args: Any, **kwargs: Any) -> None:
        self._started = time.process_time()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any, **kwargs: Any) -> None:
        """Comes after every callback's `on_step_end`."""
        if "loss" in logs:
            self.seconds.append(time.process_time() - self._started)


def _trainer(
    bench: Bench, records: Sequence[Record], method: str, folder: str, clock: _StepClock
) -> Any:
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
