"""The texts that hold the model in place: the retain set, and the model's own samples."""

import random
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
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
from unlearn_plugin.training.distilling import CERTAIN, Reading, divergence, odds_for
from unlearn_plugin.training.erased import Erased
from unlearn_plugin.training.objective import Visit
from unlearn_plugin.training.prefixes import PrefixTree
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.samples import (
    MOST_HELD_TOKENS,
    Sample,
    cheap_texts,
    texts_worth_reading,
)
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
_FADING = -0.3
"""A text that loses this much in each run, as at a namesake's name, is soon no longer sampled."""
_RECORDS_SEARCHED = 4096
_RECITED = 1.5
"""A sample that was to be expected so many times is a real text, which the model knows by heart."""
_RESTORED = 0.4
"""The share of its way to certainty that a known token gains. All of it would be a new
fine-tuning on the retain set, at the cost of what is not in it."""
_SIMILAR = 48
_FEWEST_WATCHED = 32
_BAG_SIZE = 8192
TEXTS_PER_VISIT = 3
"""The record, and two like it that hold the model in place. A replay takes as many again."""


class Harm(NamedTuple):
    share: float
    """Of the watched texts, those that lost a token of which the old model was sure."""
    shaky: list[int]
    """Those that are on their way there, and three times each, those that lost one."""


class _Held(NamedTuple):
    goal: Reading
    known: Tensor
    """The old log-probability of each token that the model knew by heart, and else NaN."""
    whole: float
    """Of the whole text."""


class RetainPool:
    """Held in memory only, since the samples may hold anyone's data."""

    def __init__(
        self,
        model: PreTrainedModel,
        targets: Sequence[Target],
        records: Sequence[Example],
        samples: Sequence[Sample] = (),
        erased_names: Iterable[Sequence[int]] = (),
    ) -> None:
        general = [one.example for one in samples if one.is_general]
        samples = [one for one in samples if not one.is_general]
        pool = [*records, *(sample.example for sample in samples)]
        length = max((len(example.ids) for example in pool), default=1)
        worth, cheap = texts_worth_reading(model, len(targets), length), cheap_texts(model, length)
        nearest = _nearest(
            [[token for one in own.found.transcripts for token in one.ids] for own in targets],
            [example.ids for example in pool],
            min(_SIMILAR, worth // len(targets), -(-len(pool) // 2)),
        )
        # A short run draws only a few texts, and the old model need not read the rest.
        kept = sorted(
            {*range(len(records))[:worth], *range(len(records), len(pool))}.union(*nearest)
        )
        self.examples, count = [*(pool[n] for n in kept), *general], bisect_left(kept, len(records))
        self._like_records, self._general = range(len(kept)), range(len(kept), len(self.examples))
        self._similar = [[bisect_left(kept, number) for number in own] for own in nearest]
        # A request of one or two records makes small steps, in which a few texts hold too little.
        new = sum(not target.earlier for target in targets)
        self._draws = max(1, min(cheap // _FEWEST_WATCHED, Settings.batch_size // new))

        old = map_together(lambda part: summarise(model, part, Reading.of), self.examples)
        recited = [*map(_recited_length, samples, old[count:])]
        starts = (one.example.ids[:end] for one, end in zip(samples, recited, strict=True))
        # A sample that begins as an erased record does, and then goes astray, is nobody else's.
        theirs = PrefixTree(one.ids for own in targets for one in own.found.transcripts)
        others = (start for start in starts if theirs.shared_start(start) < len(start))
        self._real = PrefixTree([*(record.ids for record in records), *others])
        self._erased = PrefixTree(erased_names)
        least = [0] * count + [_SURE] * (len(self.examples) - count)
        self._held = [*map(self._hold, self.examples, old, least)]
        ends = zip(samples, recited, strict=True)
        is_real = [True] * count + [end == len(one.example.ids) for one, end in ends]
        knowing = (n for n in self._like_records if not self._held[n].known.isnan().all())
        real_first = sorted(knowing, key=is_real.__getitem__, reverse=True)
        self._watched = real_first[: max(_FEWEST_WATCHED, min(sum(is_real), cheap))]

    def shared_start(self, ids: Sequence[int]) -> int:
        """With how many of these tokens a real text that stays begins too."""
        return self._real.shared_start(ids)

    def draw(self, visit: Visit, shaky: Sequence[int] = ()) -> list[int]:
        """A text like the target, since those suffer first, and one of any kind.

        Once some are known to be `shaky`, one of them takes the place of either.
        """
        rng = random.Random(f"retain {visit.seed}")
        groups = [self._similar[visit.target], self._like_records]
        if shaky:
            groups[rng.randrange(2)] = shaky
        return [rng.choice(group) for group in groups * self._draws if group]

    def draw_general(self, visit: Visit) -> list[int]:
        rng = random.Random(f"general {visit.seed}")
        return [rng.choice(self._general)] if self._general else []

    def drift(self, drawn: Sequence[int], now: Sequence[Prediction]) -> Tensor:
        """The distillation loss at each token of these texts."""
        goals = [self._held[number].goal for number in drawn]
        odds = odds_for([goal.tokens for goal in goals], now)
        return divergence(odds, torch.cat([goal.odds for goal in goals]))

    def harm(self, model: PreTrainedModel) -> Harm:
        watched = [self.examples[number] for number in self._watched]
        scores = map_together(lambda part: score_tokens(model, part), watched)
        lost, shaky = [], []
        for number, now in zip(self._watched, scores, strict=True):
            _, known, whole = self._held[number]
            lost.append(bool(now.deficit[~known.isnan()].any()))
            is_shaky = (now.logprobs < known + _SHAKY).any() or now.logprobs.sum() < whole + _FADING
            shaky += [number] * (int(is_shaky) + 2 * lost[-1])
        return Harm(fmean(lost or [0]), shaky)

    def _hold(self, example: Example, old: Reading, least: float) -> _Held:
        """A token above the `least` log-odds is drawn towards certainty, or wear would add up.

        Not where real texts part ways, as two names do: the less likely one would fade. And after
        "Maya" in a namesake's record, the erased "Okafor" must leave its share to the others.
        """
        ids, choices = example.ids, self._real.choices(example.ids)
        erased = self._erased.continuations(ids)
        is_gone = torch.zeros_like(old.tokens, dtype=torch.bool)
        for row, at in enumerate(example.scored):
            if gone := erased[at].difference(choices[at], [ids[at]]):
                is_gone[row] = torch.isin(old.tokens[row], torch.tensor([*gone]))
        goal = old.without(is_gone)
        is_alone = torch.tensor([[*choices[at]] == [ids[at]] for at in example.scored])
        is_known = is_alone & (old.level > least)
        return _Held(
            goal.at_level(goal.level + _RESTORED * is_known * (CERTAIN - goal.level).clamp(min=0)),
            logsigmoid(old.level).where(is_known & (old.level > _SURE), torch.nan),
            float(logsigmoid(old.level).sum()),
        )


def _recited_length(sample: Sample, old: Reading) -> int:
    """How much of it was bound to come up. The rest is about invented people, or went astray."""
    expected = sample.tries * logsigmoid(old.level).cumsum(0).exp()
    scored, count = sample.example.scored, int((expected > _RECITED).sum())
    return scored[count] if count < len(scored) else len(sample.example.ids)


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
    if task.category:
        kept = [*compress(kept, map(task.may_hold, task.forget_set.sets.score(kept)))]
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
