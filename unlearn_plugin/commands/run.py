"""The whole of `pri-unlearn run`: measure, unlearn or retrain, save, and measure what was saved."""

import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

from peft import PeftConfig, PeftModel
from transformers import PreTrainedModel

from pri_engine import InputError
from pri_engine.console import stderr, warn
from unlearn_plugin.artifacts.hashing import model_source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import RunFolder, with_bases
from unlearn_plugin.commands.verify import Measuring, check_models, report_on, take_baseline
from unlearn_plugin.data.forget_set import ForgetSet, find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.measure import Baseline, Evaluation
from unlearn_plugin.lm import loading, memory, saving
from unlearn_plugin.lm.likelihood import context_of
from unlearn_plugin.lm.merging import probe_logits, require_logits
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.passes import WAYS_OUT, explaining_shortage, free_memory
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.serving import Serving
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.training import workload
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.retain import TEXTS_PER_VISIT
from unlearn_plugin.training.schedule import planned_steps
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import objective_for, unlearn

_SECONDS_BETWEEN_LINES = 5
_USUAL_EPOCHS = 3

Trained = tuple[PreTrainedModel, dict[str, Setting]]


@dataclass(frozen=True)
class Retraining:
    base: str
    epochs: int


def plan_run(
    source: str, inputs: Inputs, how: Recipe | Retraining, settings: Settings, measuring: Measuring
) -> memory.Plan:
    """How training will use the device. Reads no weights, and refuses what cannot be trained."""
    serving = measuring.serving
    model, tokenizer = loading.outline(source, serving)
    likely = PromptFormat.CHAT if tokenizer.chat_template else PromptFormat.PLAIN
    layout, context = Layout(tokenizer, measuring.prompt_format or likely), context_of(model)
    if isinstance(how, Retraining):
        model, _ = loading.outline(how.base)
        loading.refuse_quantised(model)
        work = workload.of_retraining(inputs, layout, context, settings)
    else:
        work = workload.of_unlearning(inputs, layout, context, how, settings)
        if is_quantised(model) and settings.all_weights:
            raise InputError("quantised weights cannot be trained; leave out --all-weights")
        if not loading.is_adapter(source):
            loading.refuse_quantised(loading.outline(source)[0])
        elif is_quantised(model):
            work = work._replace(rank=getattr(PeftConfig.from_pretrained(source), "r", work.rank))
    with memory.limited(_limits(settings, measuring)):
        return memory.plan(model, work, spread=bool(serving.device_map))


def run_unlearning(
    source: str,
    inputs: Inputs,
    out: Path,
    how: Recipe | Retraining,
    settings: Settings,
    measuring: Measuring,
) -> tuple[Report, Evaluation] | None:
    """Returns None in every process but the first."""
    base, serving = how.base if isinstance(how, Retraining) else None, measuring.serving
    later = [name for name in (base, measuring.twin) if name]
    folder = RunFolder(out, [source, *later], inputs, serving)
    with memory.limited(_limits(settings, measuring)), explaining_shortage():
        check_models(source, later, serving)
        plan = plan_run(source, inputs, how, settings, measuring)
        _say(f"Memory plan: {plan}")
        if not plan.fits and process_state().is_main_process:
            warn(f"this may not fit. {WAYS_OUT}")
        size, checkpointing = plan.passes.size, plan.passes.checkpointing
        planned = replace(settings, micro_batch_size=size, gradient_checkpointing=checkpointing)
        if not (trained := _train_and_save(source, inputs, folder, how, planned, measuring)):
            return None

        _say("Measuring the saved weights")
        baseline, training = trained
        sources = [model_source("model_before", source)]
        sources += [model_source("model_base", base)] if base else []
        result = report_on(folder.model, baseline, inputs, out, measuring, sources, training)
    shutil.rmtree(folder.checkpoints)  # each is the old model with a mask that can be taken off
    return result


def _limits(settings: Settings, measuring: Measuring) -> memory.Limits:
    size, checkpointing = settings.micro_batch_size, settings.gradient_checkpointing
    return replace(measuring.limits, micro_batch_size=size, checkpointing=checkpointing)


def _train_and_save(
    source: str,
    inputs: Inputs,
    folder: RunFolder,
    how: Recipe | Retraining,
    settings: Settings,
    measuring: Measuring,
) -> tuple[Baseline, dict[str, Setting]] | None:
    """Holds one model at a time, which is why each is deleted before the next is loaded."""
    serving = measuring.serving
    model, tokenizer = loading.load(source, serving)
    baseline = take_baseline(model, tokenizer, inputs, measuring)

    # A run may resume with other passes, since they give the same steps.
    steps = replace(settings, micro_batch_size=None, gradient_checkpointing=None)
    identity = [how, steps, baseline.asker.layout.prompt_format, measuring.scope]
    is_first = process_state().is_main_process
    if is_first and folder.begin([*identity, serving.quantisation]):
        _say("Resuming from the last checkpoint")
    process_state().wait_for_everyone()
    if isinstance(how, Retraining):
        del model
        free_memory()
        serving = Serving(device_map=serving.device_map)
        model, training = _retrain(how, baseline, inputs, settings, serving)
    else:
        model, training = _unlearn(model, baseline, how, settings, folder.checkpoints)
    if not is_first:
        return None

    if is_quantised(model) and not loading.is_adapter(source):
        # The old weights hold the data, so an adapter beside them would erase nothing.
        model.save_pretrained(adapter := folder.scratch("adapter"))
        del model
        free_memory()
        serving = Serving(base=source, device_map="cpu")
        model, _ = loading.load(adapter, serving)
    expected, draft = probe_logits(model), folder.scratch("model")
    saving.save(model, tokenizer, draft, with_bases([source], measuring.serving))
    del model
    free_memory()
    require_logits(loading.load(draft, serving)[0], expected, "saving and loading")
    folder.publish(draft)
    return baseline, training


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
    if isinstance(model, PeftModel):  # its own adapter is trained
        settings = replace(settings, rank=model.active_peft_config.r)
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


def _retrain(
    how: Retraining, baseline: Baseline, inputs: Inputs, settings: Settings, serving: Serving
) -> Trained:
    from unlearn_plugin.training.trl.retraining import retrain  # TRL takes seconds to import

    model, _ = loading.load(how.base, serving)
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
