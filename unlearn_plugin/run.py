"""The whole of `pri-unlearn run`: measure, unlearn or retrain, save, and measure what was saved."""

import gc
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from transformers import PreTrainedModel

from pri_engine.toolkit import stderr
from unlearn_plugin.artifacts.hashing import model_source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import RunFolder
from unlearn_plugin.data.forget_set import ForgetSet, find_forget_set
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.measure import Baseline, Evaluation
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.retain import TEXTS_PER_VISIT
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import objective_for, planned_steps, unlearn
from unlearn_plugin.verify import Measuring, report_on, take_baseline

_SECONDS_BETWEEN_LINES = 5
_USUAL_EPOCHS = 3

Trained = tuple[PreTrainedModel, dict[str, Setting]]


@dataclass(frozen=True)
class Retraining:
    base: str
    epochs: int


def run_unlearning(
    source: str,
    inputs: Inputs,
    out: Path,
    how: Recipe | Retraining,
    settings: Settings,
    measuring: Measuring,
) -> tuple[Report, Evaluation] | None:
    """Returns None in every process but the first."""
    base = how.base if isinstance(how, Retraining) else None
    later = [name for name in (base, measuring.twin) if name]
    folder = RunFolder(out, [source, *later], inputs)
    for name in later:
        loading.require_loadable(name)
    model, tokenizer = loading.load(source)
    if not base:
        loading.refuse_quantised(model)
    baseline = take_baseline(model, tokenizer, inputs, measuring)
    prompt_format = baseline.asker.layout.prompt_format

    is_first = process_state().is_main_process
    if is_first and folder.begin([how, settings, prompt_format, measuring.scope]):
        _say("Resuming from the last checkpoint")
    process_state().wait_for_everyone()
    if isinstance(how, Retraining):
        del model
        gc.collect()
        model, training = _retrain(how, baseline, inputs, settings)
    else:
        model, training = _unlearn(model, baseline, how, settings, folder.checkpoints)
    if not is_first:
        return None
    folder.save(model, tokenizer)
    del model

    _say("Measuring the saved weights")
    sources = [model_source("model_before", source)]
    sources += [model_source("model_base", base)] if base else []
    result = report_on(folder.model, baseline, inputs, out, measuring, sources, training)
    shutil.rmtree(folder.checkpoints)  # each is the old model with a mask that can be taken off
    return result


def _unlearn(
    model: PreTrainedModel,
    baseline: Baseline,
    recipe: Recipe,
    settings: Settings,
    checkpoints: Path,
) -> Trained:
    forget_set, layout = baseline.forget_set, baseline.asker.layout
    if recipe.whole_answers:
        forget_set = find_forget_set(forget_set.sets, layout, whole_answers=True)
    records = count(len(forget_set.records), "record")
    _say(f"Unlearning {records} with {recipe.method} (prompt format: {layout.prompt_format})")
    objective = objective_for(model, Task.of(forget_set, baseline.scope), recipe, settings.seed)
    if recipe.depth and (epochs := _worth_in_epochs(forget_set, objective, settings)):
        _say(
            f"This costs about as much as {epochs} epochs over the records that stay. If the model "
            "was tuned on those alone, and for fewer, retraining is cheaper: see --retrain."
        )
    model, outcome = unlearn(
        model, objective, settings, checkpoints=checkpoints, on_step=step_lines(_say)
    )
    _say(f"Ended after {outcome.steps} steps ({outcome.ending}); saving the model")
    summary = asdict(recipe) | asdict(outcome) | _shared(settings)
    summary |= {
        "method": recipe.method.value,
        "ending": outcome.ending.value,
        "seconds": round(outcome.seconds, 1),
    }
    return model, {name: value for name, value in summary.items() if value is not None}


def _retrain(how: Retraining, baseline: Baseline, inputs: Inputs, settings: Settings) -> Trained:
    from unlearn_plugin.training.trl.retraining import retrain  # TRL takes seconds to import

    model, _ = loading.load(how.base)
    loading.refuse_quantised(model)
    layout, records = baseline.asker.layout, [*inputs.retain, *inputs.others]
    if len(layout.tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(layout.tokenizer))
    _say(f"Fine-tuning the base model on {count(len(records), 'record')}, {how.epochs} times over")
    model, figures = retrain(model, records, layout, settings, how.epochs)
    return model, {"method": "retraining", **figures, **_shared(settings)}


def _shared(settings: Settings) -> dict[str, Setting]:
    trained = {"all_weights": True} if settings.all_weights else {"rank": settings.rank}
    return {**trained, "seed": settings.seed}


def _worth_in_epochs(forget_set: ForgetSet, objective: Objective, settings: Settings) -> int:
    """One round's cost, in passes over the records that stay. 0 where retraining costs more."""
    sets = forget_set.sets
    staying = sum(len(whole_text(record)) for record in (*sets.retain, *sets.others))
    visits = planned_steps(objective, settings)[0] * min(settings.batch_size, len(sets.forget))
    read = visits * TEXTS_PER_VISIT * fmean(len(whole_text(record)) for record in sets.forget)
    return round(read / staying) if staying and read >= _USUAL_EPOCHS * staying else 0


def step_lines(say: Callable[[str], None]) -> Callable[[int, int], None]:
    """A step hook that reports every few seconds."""
    shown = float("-inf")

    def on_step(step: int, secrets_left: int) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            say(f"  step {step}: {count(secrets_left, 'value')} left to forget")

    return on_step


def _say(line: str) -> None:
    if process_state().is_main_process:
        stderr.print(line)
