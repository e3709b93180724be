"""Erases people as a user does: with `select` and `run`, or the callback, on default settings."""

import json
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from datasets import Dataset
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from benchmarks.unlearning.store import Row
from pri_engine.request import select
from unlearn_plugin import PRICallback, merge_adapter
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.commands import run as run_command
from unlearn_plugin.commands.verify import Measuring
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.training.recipes import RECIPES, RecipeName, Settings


def written(path: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def selected(names: Sequence[str], corpus: Iterable[Row], folder: Path) -> Path:
    """The case of a request that gives these names and nothing else."""
    request = {
        "reference": f"DSR-{folder.name}",
        "law": "gdpr",
        "received": str(date.today()),
        "people": [{"name": name} for name in names],
    }
    shutil.rmtree(folder / "case", ignore_errors=True)
    source = written(folder / "corpus.jsonl", corpus)
    select([source], written(folder / "request.yaml", [request]), folder / "case")
    return folder / "case"


def run(model: Path, inputs: Inputs, out: Path, seed: int = 0, scope: Scope = "subjects") -> Row:
    """The run's own figures and verdict. The new model is in `out/model`."""
    started = time.process_time()
    measuring = Measuring("quick", scope, seed=seed)
    recipe, settings = RECIPES[RecipeName.DEFAULT], Settings(seed=seed)
    with _timed("objective_for") as preparing, _timed("unlearn") as training:
        result = run_command.run_unlearning(str(model), inputs, out, recipe, settings, measuring)
    assert result, "run the experiment in one process"
    report, evaluation = result
    metrics = evaluation.metrics
    return {
        "records": len(inputs.forget),
        "steps": report.training.get("steps"),
        "seconds": round(time.process_time() - started, 1),
        "unlearning_seconds": round(sum(preparing + training), 1),
        "failed": [check.name for check in report.checks if check.status == "failed"],
        "leaked_before": len(evaluation.given_before),
        "leaked_after": len(evaluation.leaks.secrets),
        "accuracy": metrics.accuracy,
        "utility": metrics.utility,
        **metrics.scopes[scope].model_dump(),
        **evaluation.figures,
    }


@contextmanager
def _timed(name: str) -> Iterator[list[float]]:
    """The CPU seconds of each call that `run` makes to this function."""
    function, seconds = getattr(run_command, name), []

    def call(*args: object, **kwargs: object) -> object:
        started = time.process_time()
        result = function(*args, **kwargs)
        seconds.append(time.process_time() - started)
        return result

    with patch.object(run_command, name, call):
        yield seconds


def with_callback(model: Path, forget: Iterable[Row], retain: Path, out: Path) -> Row:
    """The README's program. The new model is in `out/model`."""
    started, roles = time.process_time(), {"question": "user", "answer": "assistant"}
    chats = [{"messages": [{"role": roles[k], "content": row[k]} for k in roles]} for row in forget]
    config = SFTConfig(str(out / "trainer"), use_cpu=not torch.cuda.is_available())
    trainer = SFTTrainer(
        str(model), config, train_dataset=Dataset.from_list(chats), peft_config=LoraConfig()
    )
    callback = PRICallback(policy="gdpr", retain=retain).attach(trainer)
    trainer.train()
    merge_adapter(trainer.model).save_pretrained(out / "model")
    trainer.processing_class.save_pretrained(out / "model")
    assert callback.report
    return {
        "steps": trainer.state.global_step,
        "seconds": round(time.process_time() - started, 1),
        "failed": [check.name for check in callback.report.checks if check.status == "failed"],
    }
