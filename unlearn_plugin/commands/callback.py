"""PRICallback: one line that makes a stock TRL trainer do what `pri-unlearn run` does."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Self

import datasets
from peft import PeftModel
from transformers import (
    PreTrainedModel,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)
from transformers.trainer_utils import TrainOutput

from pri_engine import InputError, read_scores
from pri_engine.records import Record, to_record
from unlearn_plugin.artifacts.hashing import Source, model_folder, model_source, source
from unlearn_plugin.artifacts.inputs import Inputs, load_inputs
from unlearn_plugin.artifacts.run_folder import RunFolder
from unlearn_plugin.commands import delivery
from unlearn_plugin.commands.verify import Measuring, take_baseline
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.joining import describe, index_scores
from unlearn_plugin.data.layout import Layout, likeliest_layout
from unlearn_plugin.evaluation.measure import Baseline, measure_after
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import is_quantised, unwrapped
from unlearn_plugin.lm.passes import free_memory
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.quantising import keep_trainable
from unlearn_plugin.report import build_report, print_summary
from unlearn_plugin.report.model import Report, Setting, Verdict
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Method, Recipe, RecipeName, make_recipe
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trl.dataset import Row, StockData
from unlearn_plugin.training.trl.defaults import UserTrainer
from unlearn_plugin.training.trl.hooks import collate_targets
from unlearn_plugin.training.trl.steering import Steering, release_model
from unlearn_plugin.training.trl.validation import check_setup

logger = logging.getLogger("unlearn_plugin")

File = str | PathLike[str]

_NOT_ATTACHED = """\
PRICallback was given to the trainer, but not attached. A callback cannot change the loss, so \
this run would teach the model the data that it is meant to forget. Before trainer.train(), add:

    PRICallback(...).attach(trainer)"""


class LeakError(InputError):
    """Training has ended, and the model still gives values away."""


@dataclass
class _Run:
    """What `attach` found and set up."""

    trainer: Trainer
    user: UserTrainer
    recipe: Recipe
    inputs: Inputs
    measuring: Measuring
    sources: Sequence[Source] = ()
    baseline: Baseline | None = None
    steering: Steering | None = None
    training: Mapping[str, Setting] | None = None
    """Set when training has ended."""
    checkpoints: set[Path] = field(default_factory=set)
    is_saved: bool = False


class PRICallback(TrainerCallback):  # type: ignore[misc]
    """Make a trainer forget its training set, each record weighted by its PRI.

        callback = PRICallback(policy="gdpr", retain="retain.jsonl").attach(trainer)
        trainer.train()
        callback.save("run")

    `scores` is a file from `pri-engine score`; `policy` scores the data set now instead. `method`
    is ga, npo or simnpo on an SFTTrainer, and dpo on a DPOTrainer. `retain` is a file or rows.
    `forget` names the file or case folder that the training set came from, which later runs need.
    `check=False` skips the checks. The other arguments are the options of `pri-unlearn run`.
    """

    def __init__(
        self,
        scores: File | None = None,
        *,
        policy: File | None = None,
        method: str | None = None,
        recipe: str = "default",
        retain: File | Iterable[Mapping[str, object]] | None = None,
        retain_weight: float | None = None,
        early_stop: bool | None = None,
        beta: float | None = None,
        fields: Sequence[str] = (),
        forget: File | None = None,
        previous: File | Sequence[File] = (),
        key_file: File | None = None,
        utility: File | None = None,
        others: File | None = None,
        check: bool = True,
    ) -> None:
        if scores is not None and policy is not None:
            raise InputError("give PRICallback either a scores file or policy=, and not both")
        if scores is None and policy is None and forget is None:
            raise InputError("give PRICallback either a scores file or policy=")
        self._scores, self._forget, self._retain, self._check = scores, forget, retain, check
        self._fields = [fields] if isinstance(fields, str) else list(fields)
        earlier = [previous] if isinstance(previous, str | PathLike) else previous
        self._load_inputs = partial(
            load_inputs,
            scores=_path(scores),
            policy=None if policy is None else fspath(policy),
            previous=list(map(Path, earlier)),
            key_file=_path(key_file),
            utility=_path(utility),
            others=_path(others),
            fields=self._fields,
        )
        self._method_given, self._is_paper = method is not None, recipe == RecipeName.PAPER
        self._recipe = make_recipe(
            recipe,
            method or Method.NPO,
            retain_weight=retain_weight,
            early_stop=early_stop,
            beta=beta,
        )
        if retain is not None and not self._recipe.retain_weight:
            raise InputError("retain= would have no effect in this recipe; also set retain_weight=")
        self._run: _Run | None = None
        self.report: Report | None = None
        """What the checks found when training ended."""

    @property
    def verdict(self) -> Verdict | None:
        return self.report.verdict if self.report else None

    def attach(self, trainer: Trainer) -> Self:
        """Measure the model as it is now, replace the loss, and choose what the user left open.

        Raises a ValueError, with the trainer unchanged, if any record could not be weighted.
        """
        recipe = self._recipe_for(trainer)
        check_setup(trainer, recipe)
        data, model, user = StockData(trainer, self._fields), trainer.model, UserTrainer(trainer)
        inputs, records = self._read(data.rows)
        keep_trainable(model)
        model.eval()  # once, since Transformers chooses its kernels again at each change of mode
        own_layout = data.layout(records)
        layout = likeliest_layout(model, data.tokenizer, inputs.forget, own_layout)
        serving = loading.serving_of(model)
        measuring = Measuring("quick", seed=trainer.args.seed, serving=serving)
        run = _Run(trainer, user, recipe, inputs, measuring)
        if self._check:
            run.sources = _sources(model, user.has_trained_adapter)
            before = next((one for one in run.sources if one.role == "model_before"), None)
            run.baseline = take_baseline(model, layout, inputs, measuring, before)

        leaks = run.baseline is None or delivery.needs_unlearning(run.baseline)
        if leaks or user.settings.max_steps:
            # The paper's loss is that of the trainer's own text.
            run.steering = _steer(run, own_layout if self._is_paper else layout)
        else:
            _log(delivery.NOTHING_LEAKS)
        if process_state().is_main_process:
            delivery.record_copies(inputs, _cached_copies(trainer), "cache")
        self._run, self.report = run, None
        trainer.train = partial(self._train, run, trainer.train)
        if self not in trainer.callback_handler.callbacks:
            trainer.add_callback(self)
        return self

    def save(self, folder: File) -> Report | None:
        """Merge the adapter, and write the model and its report as `pri-unlearn run` does.

        The report measures the saved weights. Returns it, in the first process alone. Raises
        LeakError if they leak although `train()` found no leak.
        """
        run = self._run
        if run is None or run.training is None:
            raise InputError("there is nothing to save until trainer.train() has ended")
        if run.baseline is None:
            raise InputError("with check=False the model was not measured, so there is no report")
        if not process_state().is_main_process:
            return None
        model, sources, serving = run.trainer.model, run.sources, run.measuring.serving
        names = [str(source.path) for source in sources]
        keeps_adapter = run.user.has_trained_adapter
        if is_quantised(model) and not keeps_adapter:
            loading.refuse_quantised(loading.outline(names[0])[0] if names else model)
        out = RunFolder(Path(folder), names, run.inputs, serving)
        out.begin([run.recipe])
        run.is_saved = True
        if isinstance(model, PeftModel) and not is_quantised(model):
            model = merge_adapter(model, exact=run.steering is None)
        tokenizer = run.baseline.forget_set.layout.tokenizer
        draft = delivery.save_draft(
            model, tokenizer, out, names, serving, keeps_adapter=keeps_adapter
        )
        if run.steering and not keeps_adapter:
            delivery.record_copies(run.inputs, names, "model")
        # The command deletes its checkpoints. These are the user's, so the report lists them.
        left = [source("checkpoint", one) for one in sorted(run.checkpoints) if one.is_dir()]
        inputs = replace(run.inputs, files=[*run.inputs.files, *left])
        was_known = self.verdict == "leaks"
        with _set_aside(model):
            self.report, _ = delivery.deliver(
                draft, out, run.baseline, inputs, run.measuring, sources, run.training
            )
        print_summary(self.report, Path(folder))
        if self.verdict == "leaks" and not was_known:
            raise LeakError(
                f"{self.report.headline} Only the saved weights do, so do not "
                f"serve {out.model}. {run.user.advice()}"
            )
        return self.report

    def on_train_begin(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        **kwargs: object,
    ) -> None:
        if getattr(kwargs.get("train_dataloader"), "collate_fn", None) is not collate_targets:
            raise InputError(_NOT_ATTACHED)

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        if self._run and args.should_save:
            checkpoint = Path(args.output_dir) / f"checkpoint-{state.global_step}"
            self._run.checkpoints.add(checkpoint)
            delivery.record_copies(self._run.inputs, [checkpoint], "checkpoint")

    def _train(
        self, run: _Run, train: Callable[..., TrainOutput], *args: object, **kwargs: object
    ) -> TrainOutput:
        if run.is_saved:
            raise InputError(
                "save(folder) has ended this run. To go on, make a new trainer and callback for "
                "the model in that folder."
            )
        run.training = self.report = None
        if run.steering:
            output = train(*args, **kwargs)
            outcome, settings = run.steering.outcome, run.user.settings
            run.training = delivery.describe_training(run.recipe, outcome, settings)
        else:
            release_model(run.trainer)
            output, run.training = TrainOutput(0, 0.0, {}), delivery.UNTRAINED
        if run.baseline is None:
            return output
        self.report = build_report(run.inputs, measure_after(run.trainer.model, run.baseline))
        if self.verdict == "leaks":
            raise LeakError(
                f"{self.report.headline} {run.user.advice()} The trainer is as training left it, "
                "and the callback's save(folder) writes the report."
            )
        if self.verdict == "failed":
            warnings.warn(self.report.headline, stacklevel=2)
        else:
            _log(self.report.headline)
        return output

    def _recipe_for(self, trainer: Trainer) -> Recipe:
        """A DPOTrainer brings its method and its β."""
        beta = getattr(trainer.args, "beta", None)
        if beta is None:
            return self._recipe
        method = self._recipe.method if self._method_given else Method.DPO
        return replace(self._recipe, method=method, beta=self._recipe.beta or beta)

    def _read(self, rows: Sequence[Row]) -> tuple[Inputs, list[Record]]:
        """The run's inputs, and the record that each row was before TRL prepared it."""
        retain: Path | list[Record] | None = None
        if isinstance(self._retain, str | PathLike):
            retain = Path(self._retain)
        elif self._retain is not None:
            retain = [to_record(row, n, self._fields) for n, row in enumerate(self._retain, 1)]
        if self._forget is None:
            records = _scored_records(rows, self._scores)
            inputs = self._load_inputs(records, retain=retain)
        else:
            inputs = self._load_inputs(Path(self._forget), retain=retain)
            records = _listed_records(rows, inputs.forget)
        for warning in inputs.warnings:
            warnings.warn(warning, stacklevel=3)
        return inputs, records


def _steer(run: _Run, layout: Layout) -> Steering:
    forget_set = run.baseline.forget_set if run.baseline else None
    if forget_set is None or forget_set.layout is not layout:
        forget_set = find_forget_set(run.inputs, layout)
    task = Task(forget_set)
    with run.user.autocast():
        objective = objective_for(run.trainer.model, task, run.recipe, run.measuring.seed)
    steering = run.user.steer(objective, task)
    _log(f"PRICallback chose {', '.join(run.user.choices(steering))}.")
    return steering


def _scored_records(rows: Sequence[Row], scores: File | None) -> list[Record]:
    if scores is None:
        return [row.readings[0] for row in rows]
    wanted = {record.text_sha256 for row in rows for record in row.readings}
    scored = index_scores(read_scores(scores), wanted)
    return [row.reading_in(scored) or row.readings[0] for row in rows]


def _listed_records(rows: Sequence[Row], listed: Sequence[Record]) -> list[Record]:
    """A report speaks of the file, so the trainer must have been given all of it and no more."""
    known = {record.text_sha256: record for record in listed}
    records = [row.reading_in(known) or row.readings[0] for row in rows]
    given = {record.text_sha256: record for record in records}
    for text in [*given, *known]:
        if text not in known or text not in given:
            raise InputError(
                f"{describe((known | given)[text])} is in only one of forget= and the training set"
            )
    return records


def _sources(model: PreTrainedModel, has_trained_adapter: bool) -> list[Source]:
    """The weights that the model was loaded from, if they are on disk."""
    name = unwrapped(model).name_or_path
    if not (name and model_folder(name)):
        return []
    return [model_source("model_under_adapter" if has_trained_adapter else "model_before", name)]


def _cached_copies(trainer: Trainer) -> set[Path]:
    """Where the datasets library keeps the training set. A folder of the user's own is not one."""
    folders = {Path(file["filename"]).parent for file in trainer.train_dataset.cache_files}
    return {one for one in folders if Path(datasets.config.HF_DATASETS_CACHE) in one.parents}


@contextmanager
def _set_aside(model: PreTrainedModel) -> Iterator[None]:
    """Waits in main memory, so that a GPU has room for the saved copy."""
    device = model.device
    can_move = not is_quantised(model) and {one.device for one in model.parameters()} == {device}
    if can_move:
        model.to("cpu")
    try:
        yield
    finally:
        free_memory()
        if can_move:
            model.to(device)


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _log(message: str) -> None:
    """As a warning, the lowest level that Python shows when logging has not been set up."""
    if process_state().is_main_process:
        logger.warning(message)
