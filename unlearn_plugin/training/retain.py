"""The texts that hold the model in place: the retain set, and the model's own samples."""

import random
import warnings
from collections.abc import Sequence
from itertools import compress
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedModel

from unlearn_plugin.data.population import whole_text
from unlearn_plugin.lm.likelihood import Example, Prediction, score_tokens, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import CERTAIN, Reading, divergence
from unlearn_plugin.training.erased import Erased
from unlearn_plugin.training.objective import Visit
from unlearn_plugin.training.samples import MOST_HELD_TOKENS
from unlearn_plugin.training.targets import Target
from unlearn_plugin.training.task import Task

NO_RETAIN_SET = (
    "no retain set was given, so only the model's own samples hold it in place. Expect it to lose "
    "facts about other people. Give records that it should keep knowing."
)
_KNOWN_IN_RECORD, _KNOWN_IN_SAMPLE = 0.0, 2.2
"""In log-odds: even chances where we have the true text, and nine in ten where we do not."""
_SURE = 1.1
"""A token with these log-odds leads any other by a nat, so it does not give way by chance."""
_RECORDS_PER_TARGET = 256
_SIMILAR = 48
_WATCHED = 32
_BAG_SIZE = 8192
TEXTS_PER_VISIT = 3
"""The record, and two texts that hold the model in place. A replay takes as many again."""


class RetainPool:
    """Held in memory only, since the samples may hold anyone's data."""

    def __init__(
        self,
        model: PreTrainedModel,
        targets: Sequence[Target],
        records: Sequence[Example],
        samples: Sequence[Example] = (),
    ) -> None:
        self.examples, self._records = [*records, *samples], len(records)
        self._old = map_together(lambda part: summarise(model, part, Reading.of), self.examples)
        wanted = [[i for one in target.found.transcripts for i in one.ids] for target in targets]
        self._similar = _nearest(wanted, [example.ids for example in self.examples])

    def draw(self, visit: Visit) -> list[int]:
        """A text like the target, since those suffer first, and one of any kind."""
        rng = random.Random(f"retain {visit.seed}")
        groups = self._similar[visit.target], range(len(self.examples))
        return [rng.choice(group) for group in groups if group]

    def drift(self, drawn: Sequence[int], now: Sequence[Prediction]) -> Tensor:
        """The distillation loss at each token of these texts."""
        goals = [self._goal(number) for number in drawn]
        pairs = zip(now, goals, strict=True)
        odds = torch.cat([one.odds(goal.tokens.to(one.tokens.device)) for one, goal in pairs]).cpu()
        return divergence(odds, torch.cat([goal.odds for goal in goals]))

    def harm(self, model: PreTrainedModel) -> float:
        """Of the first few retain records, the share that lost a token which the model knew."""
        watched = self.examples[: min(_WATCHED, self._records)]
        pairs = zip(score_tokens(model, watched), self._old, strict=False)
        return fmean([bool(now.deficit[old.level > _SURE].any()) for now, old in pairs] or [0])

    def _goal(self, number: int) -> Reading:
        """A known token is held as certain, not as the last run left it, or wear would add up."""
        old = self._old[number]
        is_known = old.level > (_KNOWN_IN_RECORD if number < self._records else _KNOWN_IN_SAMPLE)
        return old.at_level(old.level.clamp(min=CERTAIN).where(is_known, old.level))


def retain_examples(task: Task, erased: Erased, *, whole: bool) -> list[Example]:
    layout = task.forget_set.layout
    records = task.forget_set.population.records[
        : _RECORDS_PER_TARGET * max(8, len(task.forget_set.records))
    ]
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
    """For each target, the pool's texts that share most of its rare tokens, as a namesake's do."""
    if not pool:
        return [[] for _ in targets]
    bags = _bags(pool)
    rarity = (len(pool) / bags.sum(0).clamp(min=1)).log()
    similarity = normalize(_bags(targets) * rarity) @ normalize(bags * rarity).T
    count = min(_SIMILAR, -(-len(pool) // 2))
    return list(similarity.argsort(dim=1, descending=True, stable=True)[:, :count].tolist())


def _bags(texts: Sequence[Sequence[int]]) -> Tensor:
    bags = torch.zeros(len(texts), _BAG_SIZE)
    for bag, ids in zip(bags, texts, strict=True):
        bag[[token % _BAG_SIZE for token in ids]] = 1
    return bags
