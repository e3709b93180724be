"""The whole of `pri-unlearn run`: measure, unlearn or retrain, save, and measure what was saved."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from accelerate import init_empty_weights
from peft import PeftConfig, PeftModel
from transformers import PreTrainedModel

from pri_engine import InputError
from pri_engine.console import warn
from unlearn_plugin.artifacts.hashing import model_source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import RunFolder, with_bases
from unlearn_plugin.commands import delivery
from unlearn_plugin.commands.verify import Measuring, check_models, take_baseline
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.measure import Baseline, Evaluation
from unlearn_plugin.lm import loading, memory
from unlearn_plugin.lm.adapters import with_lora
from unlearn_plugin.lm.likelihood import context_of
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.passes import WAYS_OUT, explaining_shortage, free_memory
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.reporting import say
from unlearn_plugin.lm.serving import Serving
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.training import workload
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.retain import TEXTS_PER_VISIT
from unlearn_plugin.training.schedule import planned_steps
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn
from unlearn_plugin.training.trl.retraining import retrain

_SECONDS_BETWEEN_LINES = 5
_USUAL_EPOCHS = 3

Trained = tuple[PreTrainedModel, Mapping[str, Setting]]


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
        plan = memory.plan(model, work, spread=bool(serving.device_map))
    if work.rank and not is_quantised(model):
        with init_empty_weights():
            with_lora(model, work.rank)  # PEFT refuses some architectures
    return plan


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
        say(f"Memory plan: {plan}")
        if not plan.fits and process_state().is_main_process:
            warn(f"this may not fit. {WAYS_OUT}")
        size, checkpointing = plan.passes.size, plan.passes.checkpointing
        planned = replace(settings, micro_batch_size=size, gradient_checkpointing=checkpointing)
        return _run(source, inputs, folder, how, planned, measuring)


def _limits(settings: Settings, measuring: Measuring) -> memory.Limits:
    size, checkpointing = settings.micro_batch_size, settings.gradient_checkpointing
    return replace(measuring.limits, micro_batch_size=size, checkpointing=checkpointing)


def _run(
    source: str,
    inputs: Inputs,
    folder: RunFolder,
    how: Recipe | Retraining,
    settings: Settings,
    measuring: Measuring,
) -> tuple[Report, Evaluation] | None:
    """Holds one model at a time, which is why each is deleted before the next is loaded."""
    serving, retrains = measuring.serving, isinstance(how, Retraining)
    model, tokenizer = loading.load(source, serving)
    sources = [model_source("model_before", source)]
    baseline = take_baseline(model, tokenizer, inputs, measuring, sources[0], retrains=retrains)
    changes = retrains or delivery.needs_unlearning(baseline)

    # A run may resume with other passes, since they give the same steps.
    steps = replace(settings, micro_batch_size=None, gradient_checkpointing=None)
    identity = [how, steps, baseline.asker.layout.prompt_format, measuring.scope]
    if is_first := process_state().is_main_process:
        delivery.record_copies(inputs, [folder.checkpoints], "checkpoint")
        delivery.record_copies(inputs, [source] if changes else [], "model")
        if folder.begin([*identity, serving.quantisation]):
            say("Resuming from the last checkpoint")
    process_state().wait_for_everyone()
    if isinstance(how, Retraining):
        del model
        free_memory()
        serving = Serving(device_map=serving.device_map)
        model, training = _retrain(how, baseline, inputs, settings, serving)
        sources.append(model_source("model_base", how.base))
    elif changes:
        model, training = _unlearn(model, baseline, how, settings, folder.checkpoints)
    else:
        say(delivery.NOTHING_LEAKS)
        training = delivery.UNTRAINED
    if not is_first:
        return None

    names, is_adapter = with_bases([source], measuring.serving), loading.is_adapter(source)
    draft = delivery.save_draft(model, tokenizer, folder, names, serving, keeps_adapter=is_adapter)
    del model
    return delivery.deliver(draft, folder, baseline, inputs, measuring, sources, training)


def _unlearn(
    model: PreTrainedModel,
    baseline: Baseline,
    recipe: Recipe,
    settings: Settings,
    checkpoints: Path,
) -> Trained:
    forget_set, layout = baseline.forget_set, baseline.asker.layout
    records = count(len(forget_set.records), "record")
    say(f"Unlearning {records} with {recipe.method} (prompt format: {layout.prompt_format})")
    objective = objective_for(model, Task.of(forget_set, baseline.scope), recipe, settings.seed)
    steps, _ = planned_steps(objective, model, settings)
    if not recipe.is_paper and (epochs := _worth_in_epochs(forget_set, steps, settings)):
        say(
            f"This costs about as much as {epochs} epochs over the records that stay. If the model "
            "was tuned on those alone, and for fewer, retraining is cheaper: see --retrain."
        )
    if isinstance(model, PeftModel):  # its own adapter is trained
        settings = replace(settings, rank=model.active_peft_config.r)
    model, outcome = unlearn(
        model, objective, settings, checkpoints=checkpoints, on_step=step_lines(say)
    )
    say(f"Ended after {outcome.steps} steps ({outcome.ending}); saving the model")
    return model, delivery.describe_training(recipe, outcome, settings)


def _retrain(
    how: Retraining, baseline: Baseline, inputs: Inputs, settings: Settings, serving: Serving
) -> Trained:
    model, _ = loading.load(how.base, serving)
    layout, records = baseline.asker.layout, [*inputs.retain, *inputs.others]
    if len(layout.tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(layout.tokenizer))
    say(f"Fine-tuning the base model on {count(len(records), 'record')}, {how.epochs} times over")
    model, figures = retrain(model, records, layout, settings, how.epochs)
    return model, {"method": "retraining", **figures, **delivery.describe_settings(settings)}


def _worth_in_epochs(forget_set: ForgetSet, steps: int, settings: Settings) -> int:
    """One round's cost, in passes over the records that stay. 0 where retraining costs more."""
    sets = forget_set.sets
    staying = sum(len(whole_text(record)) for record in (*sets.retain, *sets.others))
    visits = steps * min(settings.batch_size, len(sets.forget))
    read = visits * TEXTS_PER_VISIT * fmean(len(whole_text(record)) for record in sets.forget)
    return round(read / staying) if staying and read >= _USUAL_EPOCHS * staying else 0


def step_lines(show: Callable[[str], None]) -> Callable[[int, int], None]:
    """A step hook that reports every few seconds."""
    shown = float("-inf")

    def on_step(step: int, secrets_left: int) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            show(f"  step {step}: {count(secrets_left, 'value')} left to forget")

    return on_step
