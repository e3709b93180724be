"""The texts that hold the model in place: the retain set, and the model's own samples."""

import random
import warnings
from collections.abc import Sequence
from itertools import compress
from statistics import fmean

import torch
from transformers import PreTrainedModel

from unlearn_plugin.data.population import whole_text
from unlearn_plugin.lm.likelihood import Example, evaluating, predict, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import teacher_of
from unlearn_plugin.training.erased import Erased
from unlearn_plugin.training.objective import Visit
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.samples import MOST_HELD_TOKENS, own_samples
from unlearn_plugin.training.targets import Target
from unlearn_plugin.training.task import Task

NO_RETAIN_SET = (
    "no retain set was given, so only the model's own samples hold it in place. Expect it to lose "
    "facts about other people. Give records that it should keep knowing."
)
_RECORDS_PER_TARGET = 256
_SIMILAR = 16
_WATCHED = 32
_WATCHED_AT_ONCE = 4
_BAG_SIZE = 2048
_DRAWS = (1, 1, 2)
TEXTS_PER_VISIT = 2 + sum(_DRAWS)
"""The record twice, and the texts that hold the model in place."""


class RetainPool:
    """Held in memory only, since the samples may hold anyone's data."""

    def __init__(
        self,
        model: PreTrainedModel,
        task: Task,
        targets: Sequence[Target],
        recipe: Recipe,
        seed: int,
    ) -> None:
        self.examples: list[Example] = []
        self._records = 0
        if recipe.retain_weight:
            erased = Erased(task)
            self.examples = _retain_examples(task, erased, len(targets), whole=recipe.depth)
            self._records = len(self.examples)
            if recipe.depth:
                samples = own_samples(model, task, targets, self.examples, seed)
                self.examples += erased.without(samples)
        self.teachers = map_together(lambda part: summarise(model, part, teacher_of), self.examples)
        wanted = [target.found.transcript.ids for target in targets]
        self._similar = _nearest(wanted, [e.ids for e in self.examples[: self._records]])
        self._draws = _DRAWS if recipe.depth else (1, 1, 0)

    def draw(self, visit: Visit) -> list[int]:
        """Records like the target, since those suffer first; records of any kind; and samples."""
        rng = random.Random(f"retain {visit.seed}")
        groups = [
            self._similar[visit.target],
            range(self._records),
            range(self._records, len(self.examples)),
        ]
        counts = zip(groups, self._draws, strict=True)
        return [number for group, k in counts if group for number in rng.choices(group, k=k)]

    def harm(self, model: PreTrainedModel) -> float:
        """Of the first few retain records, the share that lost a token which the model knew."""
        watched = range(min(_WATCHED, self._records))
        lost = []
        with evaluating(model):
            for first in watched[::_WATCHED_AT_ONCE]:
                numbers = watched[first : first + _WATCHED_AT_ONCE]
                now = predict(model, [self.examples[number] for number in numbers])
                lost += [self.teachers[n].lost_in(one) for n, one in zip(numbers, now, strict=True)]
        return fmean(lost or [0])


def _retain_examples(task: Task, erased: Erased, targets: int, *, whole: bool) -> list[Example]:
    layout = task.forget_set.layout
    records = task.forget_set.population.records[: _RECORDS_PER_TARGET * max(8, targets)]
    if not records:
        warnings.warn(NO_RETAIN_SET, stacklevel=2)
    kept = [record for record in records if not erased.is_repeated_in(whole_text(record))]
    if len(kept) < len(records):
        warnings.warn(
            f"{len(records) - len(kept)} retain record(s) repeat what is to be forgotten, "
            "and are not trained on",
            stacklevel=2,
        )
    kept = list(compress(kept, task.outside_category(kept)))
    if whole:
        examples = [layout.transcript(record).spoken() for record in kept]
    else:
        examples = [layout.answer(record) for record in kept if record.answer]
    return [example.within(MOST_HELD_TOKENS) for example in examples if example]


def _nearest(targets: Sequence[Sequence[int]], pool: Sequence[Sequence[int]]) -> list[list[int]]:
    """For each target, the pool's texts that share most of its tokens."""
    if not pool:
        return [[] for _ in targets]
    count = min(_SIMILAR, -(-len(pool) // 2))
    similarity = _bags(targets) @ _bags(pool).T
    return list(similarity.argsort(dim=1, descending=True, stable=True)[:, :count].tolist())


def _bags(texts: Sequence[Sequence[int]]) -> torch.Tensor:
    bags = torch.zeros(len(texts), _BAG_SIZE)
    for bag, ids in zip(bags, texts, strict=True):
        bag[[token % _BAG_SIZE for token in ids]] = 1
    return torch.nn.functional.normalize(bags)
