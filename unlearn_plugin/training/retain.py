"""The texts that hold the model in place: the retain set, and the model's own samples."""

import random
import warnings
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, normalize
from transformers import PreTrainedModel

from unlearn_plugin.data.population import whole_text
from unlearn_plugin.lm.likelihood import Example, Prediction, score_tokens, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import CERTAIN, Reading, divergence
from unlearn_plugin.training.erased import Erased
from unlearn_plugin.training.objective import Visit
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.samples import MOST_HELD_TOKENS, cheap_texts, texts_worth_reading
from unlearn_plugin.training.targets import Target
from unlearn_plugin.training.task import Task

NO_RETAIN_SET = (
    "no retain set was given, so only the model's own samples hold it in place. Expect it to lose "
    "facts about other people. Give records that it should keep knowing."
)
_SURE = 1.1
"""A token with these log-odds leads any other by a nat, so it does not give way by chance."""
_SHAKY = -0.05
"""In nats. A sure token that has fallen by this much is on its way to being lost."""
_RECORDS_SEARCHED = 4096
_SIMILAR = 48
_FEWEST_WATCHED = 32
_BAG_SIZE = 8192
TEXTS_PER_VISIT = 3
"""The record, and two texts that hold the model in place. A replay takes as many again."""


class Harm(NamedTuple):
    share: float
    """Of the watched texts, those that lost a token of which the old model was sure."""
    shaky: list[int]
    """Those that are on their way there, and three times each, those that lost one."""


class RetainPool:
    """Held in memory only, since the samples may hold anyone's data."""

    def __init__(
        self,
        model: PreTrainedModel,
        targets: Sequence[Target],
        records: Sequence[Example],
        samples: Sequence[Example] = (),
        name_starts: Collection[tuple[int, ...]] = (),
    ) -> None:
        self._name_starts, self._start_lengths = name_starts, set(map(len, name_starts))
        pool, wanted = [*records, *samples], [one.found.transcripts for one in targets]
        length = max((len(example.ids) for example in pool), default=1)
        worth = texts_worth_reading(model, len(targets), length)
        nearest = _nearest(
            [[token for one in own for token in one.ids] for own in wanted],
            [example.ids for example in pool],
            min(_SIMILAR, worth // len(targets), -(-len(pool) // 2)),
        )
        # A short run draws only a few texts, and the old model need not read the rest.
        kept = sorted(
            {*range(len(records))[:worth], *range(len(records), len(pool))}.union(*nearest)
        )
        self.examples, self._records = [pool[n] for n in kept], bisect_left(kept, len(records))
        self._similar = [[bisect_left(kept, number) for number in own] for own in nearest]
        self._watched = self.examples[: max(_FEWEST_WATCHED, cheap_texts(model, length))]
        # A request of one or two records makes small steps, in which a few texts hold too little.
        spare = cheap_texts(model, length) // _FEWEST_WATCHED
        self._draws = max(1, min(spare, Settings.batch_size // sum(not t.earlier for t in targets)))
        self._old = map_together(lambda part: summarise(model, part, Reading.of), self.examples)

    def draw(self, visit: Visit, shaky: Sequence[int] = ()) -> list[int]:
        """A text like the target, since those suffer first, and one of any kind.

        Once some are known to be `shaky`, one of them takes the place of either.
        """
        rng = random.Random(f"retain {visit.seed}")
        groups = [self._similar[visit.target], range(len(self.examples))]
        if shaky:
            groups[rng.randrange(2)] = shaky
        return [rng.choice(group) for group in groups * self._draws if group]

    def drift(self, drawn: Sequence[int], now: Sequence[Prediction]) -> Tensor:
        """The distillation loss at each token of these texts."""
        goals = [self._goal(number) for number in drawn]
        pairs = zip(now, goals, strict=True)
        odds = torch.cat([one.odds(goal.tokens.to(one.tokens.device)) for one, goal in pairs]).cpu()
        with_rivals = torch.tensor([one for n in drawn for one in self._holds_rivals(n)])
        return divergence(odds, torch.cat([goal.odds for goal in goals]), with_rivals)

    def harm(self, model: PreTrainedModel) -> Harm:
        scores = map_together(lambda part: score_tokens(model, part), self._watched)
        lost, shaky = [], []
        for number, (now, old) in enumerate(zip(scores, self._old, strict=False)):
            is_sure = old.level > _SURE
            lost.append(bool(now.deficit[is_sure].any()))
            is_worse = now.logprobs < logsigmoid(old.level) + _SHAKY
            shaky += [number] * (int((is_sure & is_worse).any()) + 2 * lost[-1])
        return Harm(fmean(lost or [0]), shaky)

    def _holds_rivals(self, number: int) -> list[bool]:
        """After "Maya" in a namesake's record, the erased "Okafor" is among the rivals.

        The namesake's own surname is still held. If it faded, later runs would not sample her.
        """
        ids, scored = self.examples[number].ids, self.examples[number].scored
        return [
            not any(tuple(ids[at - n : at]) in self._name_starts for n in self._start_lengths)
            for at in scored
        ]

    def _goal(self, number: int) -> Reading:
        """A known token is held as certain, not as the last run left it, or wear would add up."""
        old = self._old[number]
        is_known = old.level > (0 if number < self._records else _SURE)
        return old.at_level(old.level.clamp(min=CERTAIN).where(is_known, old.level))


def retain_examples(task: Task, erased: Erased, *, whole: bool) -> list[Example]:
    layout = task.forget_set.layout
    records = task.forget_set.population.records[:_RECORDS_SEARCHED]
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


def _nearest(
    targets: Sequence[Sequence[int]], pool: Sequence[Sequence[int]], count: int
) -> list[list[int]]:
    """For each target, the pool's texts that share most of its rare tokens, as a namesake's do."""
    if not pool:
        return [[] for _ in targets]
    bags = _bags(pool)
    rarity = (len(pool) / bags.sum(0).clamp(min=1)).log()
    similarity = normalize(_bags(targets) * rarity) @ normalize(bags * rarity).T
    return list(similarity.argsort(dim=1, descending=True, stable=True)[:, :count].tolist())


def _bags(texts: Sequence[Sequence[int]]) -> Tensor:
    bags = torch.zeros(len(texts), _BAG_SIZE)
    for bag, ids in zip(bags, texts, strict=True):
        bag[[token % _BAG_SIZE for token in ids]] = 1
    return bags
