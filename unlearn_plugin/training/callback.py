"""PRICallback: one line that turns a stock TRL trainer into a risk-weighted unlearner."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any, Self

import torch
from transformers import TrainerCallback

from pri_engine.errors import InputError
from pri_engine.records import Record, load_records, to_record
from pri_engine.scores import Score, read_scores
from unlearn_plugin.joining import index_scores, no_score
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.data import Target, make_targets
from unlearn_plugin.training.objective import Objective
from unlearn_plugin.training.recipes import Method, Recipe, make_recipe
from unlearn_plugin.training.retain import NO_RETAIN_SET, RetainPool
from unlearn_plugin.training.setups import check_setup
from unlearn_plugin.training.stock import Example, StockData, truncation_message
from unlearn_plugin.training.takeover import TARGET_COLUMN, Takeover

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
        retain: str | PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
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

    def attach(self, trainer: Any) -> Self:
        """Join the scores, take the model as it is now as the reference, and replace the loss.

        Raises a ValueError, with the trainer unchanged, if any record could not be weighted.
        """
        recipe = self._recipe_for(trainer)
        check_setup(trainer, recipe)
        data = StockData(trainer, self._fields)
        for example in data.dropped()[:1]:
            raise InputError(truncation_message(example.readings[0], trainer.args.max_length))
        if not data.examples:
            raise InputError("the training set is empty")
        by_row = self._targets(data, recipe)
        targets = [target for row in by_row for target in row]
        retain = self._retain_records()
        if recipe.retain_weight and not retain:
            warnings.warn(NO_RETAIN_SET, stacklevel=2)
        render = data.renderer(data.examples[0], targets[0].record)
        pool = RetainPool(
            retain, targets, render, trainer.args.seed, every_reply=recipe.every_reply
        )
        Takeover(trainer, Objective(targets, pool, recipe))
        _number_the_examples(trainer, [row for row, own in enumerate(by_row) for _ in own])
        if self not in trainer.callback_handler.callbacks:
            trainer.add_callback(self)
        return self

    def _recipe_for(self, trainer: Any) -> Recipe:
        """A DPOTrainer brings its method and its β."""
        beta = getattr(trainer.args, "beta", None)
        if beta is None:
            return self._recipe
        method = self._recipe.method if self._method_given else Method.DPO
        return replace(self._recipe, method=method, beta=self._recipe.beta or beta)

    def _targets(self, data: StockData, recipe: Recipe) -> list[list[Target]]:
        hashes = {record.text_sha256 for one in data.examples for record in one.readings}
        scores = index_scores(self._read_scores(data.examples), hashes)
        spellings = Spellings(data.tokenizer)
        targets, unscored = [], []
        for example in data.examples:
            record = next((r for r in example.readings if r.text_sha256 in scores), None)
            if record is None:
                unscored.append(example.readings[0])
                continue
            score, renderer = scores[record.text_sha256], partial(data.renderer, example)
            targets.append(make_targets(record, score, renderer, recipe, spellings))
            data.check_tokens(example, record)
        if unscored:
            raise no_score(unscored)
        return targets

    def _read_scores(self, examples: Sequence[Example]) -> Iterable[Score]:
        if self._scores is not None:
            return read_scores(self._scores)
        from pri_engine import Engine, load_policy

        engine = Engine(load_policy(self._policy or ""))
        return engine.score_many(example.readings[0] for example in examples)

    def _retain_records(self) -> list[Record]:
        if isinstance(self._retain, str | PathLike):
            return load_records(self._retain, self._fields)
        rows = () if self._retain is None else self._retain
        return [to_record(row, position, self._fields) for position, row in enumerate(rows, 1)]

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        collator = getattr(kwargs.get("train_dataloader"), "collate_fn", None)
        if not isinstance(collator, _NumberingCollator):
            raise InputError(_NOT_ATTACHED)


@dataclass
class _NumberingCollator:
    """Carries each example's number through the trainer's own collator."""

    collate: Callable[[list[dict[str, Any]]], Any]

    def __call__(self, rows: list[dict[str, Any]]) -> Any:
        batch = self.collate([{k: v for k, v in row.items() if k != TARGET_COLUMN} for row in rows])
        if TARGET_COLUMN in rows[0]:
            batch[TARGET_COLUMN] = torch.tensor([int(row[TARGET_COLUMN]) for row in rows])
        return batch


def _number_the_examples(trainer: Any, rows: list[int]) -> None:
    """`rows` has each target's row, so a chat is drawn once for each reply to forget."""
    examples = trainer.train_dataset.select(rows)
    trainer.train_dataset = examples.add_column(TARGET_COLUMN, list(range(len(rows))))
    trainer.data_collator = _NumberingCollator(trainer.data_collator)
    trainer._set_signature_columns_if_needed()
    trainer._signature_columns.append(TARGET_COLUMN)
