"""Unlearn records from a loaded model with LoRA, and give back the merged model."""

import shutil
import time
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments, set_seed

from pri_engine.errors import InputError
from pri_engine.records import Record
from pri_engine.scores import Score
from unlearn_plugin.encoding import PromptFormat, encode
from unlearn_plugin.joining import describe
from unlearn_plugin.lora import with_lora
from unlearn_plugin.merging import merge_adapter
from unlearn_plugin.processes import process_state
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.data import Render, Target, make_targets
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.progress import Ending
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.retain import NO_RETAIN_SET, RetainPool
from unlearn_plugin.training.takeover import (
    STATE_FILE,
    TARGET_COLUMN,
    DivergedError,
    Takeover,
    collapse_message,
)

_EPOCH_LIMIT = 100
_LEAST_STEP_LIMIT = 200
_SECONDS_BETWEEN_CHECKPOINTS = 30


@dataclass(frozen=True)
class Job:
    """What to forget and what to keep."""

    forget: Sequence[Record]
    scores: Mapping[str, Score]
    """By `text_sha256`."""
    retain: Sequence[Record] = ()
    earlier: Sequence[Record] = ()
    """Records of earlier requests, which must stay forgotten."""
    measured: Collection[str] = ()
    """Casefolded prompts that are measured afterwards, and so never trained on."""
    prompt_format: PromptFormat = PromptFormat.CHAT


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    steps: int
    kept_step: int
    remembered: int
    """Records that training did not push as deep as it meant to."""
    learning_rate: float
    seconds: float


def unlearn(
    model: Any,
    tokenizer: Any,
    job: Job,
    recipe: Recipe,
    settings: Settings,
    *,
    checkpoints: Path | None = None,
    on_step: Callable[[int, int], None] = lambda step, remembered: None,
) -> tuple[Any, Outcome]:
    """Changes `model` itself. Resumes from `checkpoints`, if a whole one is there."""
    uses_cache = getattr(model.config, "use_cache", True)  # the Trainer turns it off
    started = time.monotonic()
    objective = _objective(model, tokenizer, job, recipe, settings.seed)
    set_seed(settings.seed)
    with TemporaryDirectory() as scratch:
        trainer = Trainer(
            with_lora(model, settings.rank),
            _arguments(model, len(objective.targets), settings, checkpoints or Path(scratch)),
            data_collator=_collate,
            train_dataset=range(len(objective.targets)),
        )
        trainer.remove_callback(PrinterCallback)
        progress = Takeover(trainer, objective).progress
        trainer.add_callback(
            _EachStep(lambda step: on_step(step, progress.remembered), checkpoints)
        )
        trainer.train(_last_whole_checkpoint(trainer, checkpoints) if checkpoints else None)
    steps = trainer.state.global_step
    if progress.ending is Ending.COLLAPSED and not progress.has_usable_best:
        raise DivergedError(collapse_message(steps))
    outcome = Outcome(
        ending=progress.ending or Ending.STEP_LIMIT,
        steps=steps,
        kept_step=progress.best_step or steps,
        remembered=progress.remembered,
        learning_rate=trainer.args.learning_rate,
        seconds=time.monotonic() - started,
    )
    trained = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    merged = merge_adapter(trained)
    merged.config.use_cache = uses_cache
    if settings.gradient_checkpointing:
        merged.activation_checkpointing_disable()
    return merged.eval(), outcome


def default_learning_rate(model: Any) -> float:
    """Wider layers add up more of LoRA's updates, so they need smaller ones."""
    return 0.2 / int(model.get_input_embeddings().weight.shape[1])


def _objective(model: Any, tokenizer: Any, job: Job, recipe: Recipe, seed: int) -> Objective:
    render = partial(encode, tokenizer, prompt_format=job.prompt_format)
    # An opener before plain text is no chat turn.
    render_text = partial(encode, tokenizer, prompt_format=PromptFormat.PLAIN)

    spellings = Spellings(tokenizer)

    def layout(record: Record) -> Render:
        return render if record.prompt else render_text

    targets: list[Target] = []
    for records, earlier in ((job.forget, False), (job.earlier, True)):
        for record in records:
            score = job.scores[record.text_sha256]
            targets += make_targets(
                record, score, layout, recipe, spellings, measured=job.measured, earlier=earlier
            )
    limit = getattr(model.config, "max_position_embeddings", None)
    for one in targets:
        if limit and len(one.views[0].forget.ids) > limit:
            raise InputError(
                f"{describe(one.record)} is longer than the model's {limit} tokens; "
                "split it as it was split for training"
            )
    if recipe.retain_weight and not job.retain:
        warnings.warn(NO_RETAIN_SET, stacklevel=2)
    retain = job.retain if recipe.retain_weight else ()
    pool = RetainPool(retain, targets, render, seed, every_reply=recipe.every_reply)
    return Objective(targets, pool, recipe)


def _arguments(model: Any, examples: int, settings: Settings, folder: Path) -> Any:
    processes = process_state().num_processes
    per_process = -(-min(settings.batch_size, examples) // processes)
    per_pass = min(per_process, settings.micro_batch_size or per_process)
    epoch_steps = -(-examples // settings.batch_size)
    return TrainingArguments(
        output_dir=str(folder),
        per_device_train_batch_size=per_pass,
        gradient_accumulation_steps=-(-per_process // per_pass),
        max_steps=settings.max_steps or max(_LEAST_STEP_LIMIT, _EPOCH_LIMIT * epoch_steps),
        learning_rate=settings.learning_rate or default_learning_rate(model),
        lr_scheduler_type="constant",
        activation_checkpointing=settings.gradient_checkpointing,
        bf16=model.dtype == torch.bfloat16,
        use_cpu=model.device.type == "cpu",
        ddp_find_unused_parameters=False if processes > 1 else None,
        seed=settings.seed,
        save_strategy="no",
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )


def _collate(targets: list[int]) -> dict[str, torch.Tensor]:
    return {TARGET_COLUMN: torch.tensor(targets)}


def _last_whole_checkpoint(trainer: Any, folder: Path) -> str | None:
    """Deletes any that a kill left half written, which the Trainer would count as the newest."""
    whole = [path.parent for path in folder.glob(f"checkpoint-*/{STATE_FILE}")]
    if trainer.args.should_save:
        for partial_checkpoint in set(folder.glob("checkpoint-*")) - set(whole):
            shutil.rmtree(partial_checkpoint)
    trainer.accelerator.wait_for_everyone()
    return str(max(whole, key=lambda path: int(path.name.split("-")[1]))) if whole else None


class _EachStep(TrainerCallback):  # type: ignore[misc]
    """Reports each step, and asks for checkpoints by the clock, since steps differ so in cost."""

    def __init__(self, report: Callable[[int], None], checkpoints: Path | None) -> None:
        self._report = report
        self._saves = checkpoints is not None
        self._saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._report(state.global_step)
        due = time.monotonic() - self._saved >= _SECONDS_BETWEEN_CHECKPOINTS
        if self._saves and any(gather_object([due])):
            control.should_save = True
            self._saved = time.monotonic()
