"""PRICallback: one line that turns a stock TRL trainer into a risk-weighted unlearner."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Self

from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from pri_engine import InputError, Score, read_scores
from pri_engine.records import Record, load_records, to_record
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.joining import index_scores, no_score
from unlearn_plugin.data.population import Scorer
from unlearn_plugin.data.record_sets import RecordSets, scorer_for
from unlearn_plugin.training.recipes import Method, Recipe, make_recipe
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import objective_for
from unlearn_plugin.training.trl.dataset import Row, StockData, truncation_message
from unlearn_plugin.training.trl.defaults import UserTrainer
from unlearn_plugin.training.trl.hooks import collate_targets
from unlearn_plugin.training.trl.validation import check_setup

_NOT_ATTACHED = """\
PRICallback was given to the trainer, but not attached. A callback cannot change the loss, so \
this run would teach the model the data that it is meant to forget. Before trainer.train(), add:

    PRICallback(...).attach(trainer)"""


class PRICallback(TrainerCallback):  # type: ignore[misc]
    """Make a trainer forget its training set, each record weighted by its PRI.

        PRICallback("scores.jsonl", method="npo", retain="retain.jsonl").attach(trainer)

    `scores` is a file from `pri-engine score`; `policy` scores the data set now instead. `method`
    is ga, npo or simnpo on an SFTTrainer, and dpo on a DPOTrainer. `recipe="paper"` is the mean
    of (1 + PRI) × loss. The default recipe turns on `spans`, `depth`, `rephrase`, `early_stop`
    and a loss on `retain`, a file or rows; each can be set alone. `fields` names unusual columns.
    """

    def __init__(
        self,
        scores: str | PathLike[str] | None = None,
        *,
        policy: str | PathLike[str] | None = None,
        method: str | None = None,
        recipe: str = "default",
        retain: str | PathLike[str] | Iterable[Mapping[str, object]] | None = None,
        retain_weight: float | None = None,
        spans: bool | None = None,
        depth: bool | None = None,
        rephrase: bool | None = None,
        early_stop: bool | None = None,
        beta: float | None = None,
        fields: Sequence[str] = (),
    ) -> None:
        if (scores is None) == (policy is None):
            raise InputError("give PRICallback either a scores file or policy=, and not both")
        self._scores, self._policy, self._retain = scores, policy, retain
        self._fields = [fields] if isinstance(fields, str) else list(fields)
        self._method_given = method is not None
        self._recipe = make_recipe(
            recipe,
            method or Method.NPO,
            retain_weight=retain_weight,
            spans=spans,
            depth=depth,
            rephrase=rephrase,
            early_stop=early_stop,
            beta=beta,
        )
        if retain is not None and not self._recipe.retain_weight:
            raise InputError("retain= would have no effect in this recipe; also set retain_weight=")

    def attach(self, trainer: Trainer) -> Self:
        """Join the scores, take the model as it is now as the reference, and replace the loss.

        Raises a ValueError, with the trainer unchanged, if any record could not be weighted.
        """
        recipe = self._recipe_for(trainer)
        check_setup(trainer, recipe)
        data = StockData(trainer, self._fields)
        for row in data.dropped()[:1]:
            raise InputError(truncation_message(row.readings[0], trainer.args.max_length))
        if not data.rows:
            raise InputError("the training set is empty")
        sets = self._record_sets(data.rows)
        layout = data.layout(sets.forget)
        for row, record in zip(data.rows, sets.forget, strict=True):
            data.check_tokens(row, record, layout)
        task = Task(find_forget_set(sets, layout, whole_answers=recipe.whole_answers))
        user = UserTrainer(trainer)
        with user.autocast():
            objective = objective_for(trainer.model, task, recipe, trainer.args.seed)
        user.steer(objective, task)
        if self not in trainer.callback_handler.callbacks:
            trainer.add_callback(self)
        return self

    def _recipe_for(self, trainer: Trainer) -> Recipe:
        """A DPOTrainer brings its method and its β."""
        beta = getattr(trainer.args, "beta", None)
        if beta is None:
            return self._recipe
        method = self._recipe.method if self._method_given else Method.DPO
        return replace(self._recipe, method=method, beta=self._recipe.beta or beta)

    def _record_sets(self, rows: Sequence[Row]) -> RecordSets:
        retain = self._retain_records()
        scorer = scorer_for(fspath(self._policy)) if self._policy is not None else None
        wanted = {record.text_sha256 for row in rows for record in row.readings}
        wanted |= {record.text_sha256 for record in retain}
        scores = index_scores(self._read_scores(rows, scorer), wanted)
        joined = [next((r for r in row.readings if r.text_sha256 in scores), None) for row in rows]
        if unscored := [row.readings[0] for row, r in zip(rows, joined, strict=True) if r is None]:
            raise no_score(unscored)
        forget = [record for record in joined if record]
        erased = {record.text_sha256 for record in forget}
        retain = [record for record in retain if record.text_sha256 not in erased]
        return RecordSets(forget, scores, retain, scorer=scorer)

    def _read_scores(self, rows: Sequence[Row], scorer: Scorer | None) -> Iterable[Score]:
        if scorer:
            return scorer([row.readings[0] for row in rows])
        return read_scores(self._scores or "")

    def _retain_records(self) -> list[Record]:
        if isinstance(self._retain, str | PathLike):
            return load_records(self._retain, self._fields)
        rows = () if self._retain is None else self._retain
        return [to_record(row, position, self._fields) for position, row in enumerate(rows, 1)]

    def on_train_begin(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        **kwargs: object,
    ) -> None:
        collator = getattr(kwargs.get("train_dataloader"), "collate_fn", None)
        if collator is not collate_targets:
            raise InputError(_NOT_ATTACHED)
