"""Unlearn records from a loaded model, and give back plain weights."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from accelerate.utils import gather_object
from peft import PeftModel
from transformers import (
    PreTrainedModel,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
    set_seed,
)

from unlearn_plugin.lm.adapters import trainable
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.passes import Passes, set_checkpointing
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.paper import Paper
from unlearn_plugin.training.progress import Ending, later_round_steps, place_in_round, round_steps
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.to_chance import ToChance
from unlearn_plugin.training.trl.hooks import (
    STATE_FILE,
    TARGET_COLUMN,
    DivergedError,
    Hooks,
    collapse_message,
)
from unlearn_plugin.training.trl.splitting import split_steps, without_data_parallel

_LATER_ROUNDS = 8
_LATER_RATE = 0.5
_WARM_UP_STEPS = 5
_PAPER_EPOCHS = 100
_LEAST_PAPER_STEPS = 200
_SECONDS_BETWEEN_CHECKPOINTS = 30


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    steps: int
    kept_step: int
    remembered: int
    """Records with a secret that training did not bring as far as it meant to."""
    learning_rate: float
    seconds: float


def objective_for(model: PreTrainedModel, task: Task, recipe: Recipe, seed: int) -> Objective:
    """The model as it is now, adapters included, is the reference."""
    if recipe.depth:
        return ToChance(model, task, recipe, seed)
    return Paper(model, task, recipe, seed)


def unlearn(
    model: PreTrainedModel,
    objective: Objective,
    settings: Settings,
    *,
    checkpoints: Path | None = None,
    on_step: Callable[[int, int], None] = lambda step, secrets_left: None,
) -> tuple[PreTrainedModel, Outcome]:
    """Changes `model` itself. Resumes from `checkpoints`, if a whole one is there.

    The adapter is merged, unless the model is quantised.
    """
    uses_cache = getattr(model.config, "use_cache", True)  # the Trainer turns it off
    started, recipe = time.monotonic(), objective.recipe
    records = sum(not target.earlier for target in objective.targets)
    per_round, limit = planned_steps(objective, settings)
    rate = settings.learning_rate or default_learning_rate(model, recipe, settings)
    set_seed(settings.seed)
    with TemporaryDirectory() as scratch:
        trained = trainable(model, settings.adapter_rank)
        trainer = Trainer(
            trained,
            _arguments(model, records, settings, rate, limit, checkpoints or Path(scratch)),
            data_collator=_collate,
            train_dataset=range(records),
            optimizer_cls_and_kwargs=_optimizer(trained, recipe, settings, rate),
        )
        trainer.remove_callback(PrinterCallback)
        if recipe.depth:
            _decay_in_rounds(trainer, per_round)
        hooks = Hooks(trainer, objective, per_round)
        progress, size = hooks.progress, settings.micro_batch_size or settings.batch_size
        passes = Passes(min(size, records), bool(settings.gradient_checkpointing))
        split_steps(trainer, passes, hooks.restart_step)
        trainer.add_callback(_EachStep(lambda n: on_step(n, progress.secrets_left), checkpoints))
        trainer.train(_last_whole_checkpoint(trainer, checkpoints) if checkpoints else None)
    steps = trainer.state.global_step
    if progress.ending is Ending.COLLAPSED and not (progress.best and progress.best.usable):
        raise DivergedError(collapse_message(steps))
    outcome = Outcome(
        ending=progress.ending or Ending.STEP_LIMIT,
        steps=steps,
        kept_step=progress.best_step or steps,
        remembered=progress.remembered,
        learning_rate=rate,
        seconds=time.monotonic() - started,
    )
    trained = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    set_checkpointing(trained, False)
    merged = trained if settings.all_weights or is_quantised(trained) else merge_adapter(trained)
    merged.config.use_cache = uses_cache
    return merged.eval(), outcome


def planned_steps(objective: Objective, settings: Settings) -> tuple[int, int]:
    """The steps of the first round, and the most in all."""
    records = sum(not target.earlier for target in objective.targets)
    per_round = round_steps(objective, min(settings.batch_size, records))
    if not objective.recipe.depth:
        epochs = _PAPER_EPOCHS * -(-records // settings.batch_size)
        return per_round, settings.max_steps or max(_LEAST_PAPER_STEPS, epochs)
    if not objective.recipe.early_stop:
        return settings.max_steps or per_round, settings.max_steps or per_round
    limit = settings.max_steps or per_round + _LATER_ROUNDS * later_round_steps(per_round)
    return min(per_round, limit), limit


def default_learning_rate(model: PreTrainedModel, recipe: Recipe, settings: Settings) -> float:
    """Wider layers add up more updates, so they need smaller ones."""
    scale = (0.4 if recipe.depth else 0.2) / (4 if settings.all_weights else 1)
    scale = 2.0 if _uses_muon(model, recipe, settings) else scale
    return scale / int(model.get_input_embeddings().weight.shape[1])


def _uses_muon(model: PreTrainedModel, recipe: Recipe, settings: Settings) -> bool:
    """Muon takes only matrices, and a user's own adapter may train a bias or a norm too."""
    is_own = isinstance(model, PeftModel)
    weights = trainable(model, None).parameters() if is_own else ()
    has_vectors = any(one.requires_grad and one.ndim != 2 for one in weights)
    return recipe.depth and not (settings.all_weights or has_vectors)


def _optimizer(
    model: PreTrainedModel, recipe: Recipe, settings: Settings, rate: float
) -> tuple[type[torch.optim.Optimizer], dict[str, object]] | None:
    """Muon moves as far for one person's rare tokens as for what all records share.

    That about halves the steps. None leaves the Trainer's AdamW.
    """
    if not _uses_muon(model, recipe, settings):
        return None
    return torch.optim.Muon, {"lr": rate, "momentum": 0.9, "adjust_lr_fn": "match_rms_adamw"}


def _decay_in_rounds(trainer: Trainer, steps: int) -> None:
    """Values come to rest at chance only as the rate nears 0, so each round ends there."""

    def share(step: int) -> float:
        done, length = place_in_round(step, steps)
        peak = 1 if step < steps else _LATER_RATE
        return peak * min((done + 1) / min(_WARM_UP_STEPS, length), 1) * (1 - done / length)

    def create_scheduler(num_training_steps: int, optimizer: object = None) -> object:
        trainer.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(trainer.optimizer, share)
        return trainer.lr_scheduler

    trainer.create_scheduler = create_scheduler


def _arguments(
    model: PreTrainedModel, records: int, settings: Settings, rate: float, steps: int, folder: Path
) -> TrainingArguments:
    processes = process_state().num_processes
    arguments = TrainingArguments(
        output_dir=str(folder),
        per_device_train_batch_size=-(-min(settings.batch_size, records) // processes),
        max_steps=steps,
        learning_rate=rate,
        lr_scheduler_type="constant",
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
    return without_data_parallel(arguments)


def _collate(targets: list[int]) -> dict[str, torch.Tensor]:
    return {TARGET_COLUMN: torch.tensor(targets)}


def _last_whole_checkpoint(trainer: Trainer, folder: Path) -> str | None:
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

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self._report(state.global_step)
        due = time.monotonic() - self._saved >= _SECONDS_BETWEEN_CHECKPOINTS
        if self._saves and any(gather_object([due])):
            control.should_save = True
            self._saved = time.monotonic()
