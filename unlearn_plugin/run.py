"""The whole of `pri-unlearn run`: measure, unlearn, save, and measure what was saved."""

import gc
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pri_engine.console import stderr
from unlearn_plugin import models
from unlearn_plugin.encoding import PromptFormat, choose_format
from unlearn_plugin.evaluate import Depth, Evaluation, measure_after, measure_before
from unlearn_plugin.exchanges import all_exchanges
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.processes import process_state
from unlearn_plugin.report import write_report
from unlearn_plugin.report.model import Report
from unlearn_plugin.results import Scope
from unlearn_plugin.run_folder import RunFolder
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.trainer import Job, Outcome, unlearn

_SECONDS_BETWEEN_LINES = 5


@dataclass(frozen=True)
class Measuring:
    depth: Depth = "quick"
    scope: Scope = "subjects"
    prompt_format: PromptFormat | None = None
    """None takes the one in which the model knows the answers best."""


def run_unlearning(
    source: str, inputs: Inputs, out: Path, recipe: Recipe, settings: Settings, measuring: Measuring
) -> tuple[Report, Evaluation] | None:
    """Returns None in every process but the first."""
    first = process_state().is_main_process
    say: Callable[[str], None] = stderr.print if first else lambda line: None
    folder = RunFolder(out, source, inputs)
    model, tokenizer = models.load(source)
    models.refuse_quantised(model)
    prompt_format = measuring.prompt_format or choose_format(model, tokenizer, inputs.forget)
    say(f"Measuring the model before unlearning (prompt format: {prompt_format})")
    baseline = measure_before(
        model,
        tokenizer,
        inputs,
        prompt_format,
        depth=measuring.depth,
        scope=measuring.scope,
        seed=settings.seed,
        progress=first,
    )

    if first and folder.begin([recipe, settings, prompt_format]):
        say("Resuming from the last checkpoint")
    process_state().wait_for_everyone()
    say(f"Unlearning {len(inputs.forget)} record(s) with {recipe.method}")
    model, outcome = unlearn(
        model,
        tokenizer,
        job_of(inputs, prompt_format),
        recipe,
        settings,
        checkpoints=folder.checkpoints,
        on_step=step_lines(say),
    )
    if not first:
        return None
    say(f"Ended after {outcome.steps} steps ({outcome.ending}); saving the model")
    folder.save(model, tokenizer)
    del model
    gc.collect()

    say("Measuring the saved weights")
    evaluation = measure_after(*models.load(folder.model), baseline)
    shutil.rmtree(folder.checkpoints)  # each is the old model with a mask that can be taken off
    training = _training_summary(recipe, settings, outcome, bool(inputs.retain))
    report = write_report(out, evaluation, before=source, after=folder.model, training=training)
    return report, evaluation


def job_of(inputs: Inputs, prompt_format: PromptFormat) -> Job:
    rephrasings = all_exchanges(inputs.rephrasings)
    return Job(
        forget=inputs.forget,
        scores=inputs.scores,
        retain=inputs.retain,
        earlier=inputs.earlier_records,
        measured={r.prompt[-1].content.casefold() for r in rephrasings if r.prompt},
        prompt_format=prompt_format,
    )


def step_lines(say: Callable[[str], None]) -> Callable[[int, int], None]:
    """A step hook that reports every few seconds."""
    shown = float("-inf")

    def on_step(step: int, remembered: int) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            say(f"  step {step}: {remembered} record(s) still remembered")

    return on_step


def _training_summary(
    recipe: Recipe, settings: Settings, outcome: Outcome, has_retain: bool
) -> dict[str, Any]:
    summary = asdict(recipe) | {"rank": settings.rank, "seed": settings.seed} | asdict(outcome)
    summary |= {
        "method": recipe.method.value,
        "ending": outcome.ending.value,
        "retain_weight": recipe.retain_weight if has_retain else 0.0,
        "seconds": round(outcome.seconds, 1),
    }
    return {name: value for name, value in summary.items() if value is not None}
