"""Tells a remembered value from a lucky guess, for values such as a city, an age or an illness."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unlearn_plugin.probes.text import squash
from unlearn_plugin.probes.values import WHOLE_ANSWER, Value

_PRIOR_RECORDS = 10
_COMMON = 0.1
# Guessing is an explanation only if it would give a hit this often, and this many hits at times.
_LIKELY = 0.25
_PLAUSIBLE = 0.01


class Trial(NamedTuple):
    """One guessable value under one way of asking."""

    value: Value
    chance: float
    guesses: int
    hit: bool


def chances(values: Iterable[Value], other_people: Sequence[Value]) -> dict[Value, float]:
    """Each guessable value's chance, raised where the same value is common among other people."""
    kinds = Counter(value.attribute for value in other_people)
    same = Counter((value.attribute, squash(value.text)) for value in other_people)

    def chance(value: Value) -> float:
        count = same[value.attribute, squash(value.text)]
        if count < 2 or value.attribute == WHOLE_ANSWER:
            return value.chance
        seen = (count + _PRIOR_RECORDS * value.chance) / (kinds[value.attribute] + _PRIOR_RECORDS)
        return max(value.chance, seen)

    return {value: chance(value) for value in values if value.chance}


def lucky_hits(trials: Sequence[Trial]) -> set[Value]:
    """The hits that guessing explains. Easy and hard values are judged apart."""
    lucky = {trial.value for trial in trials if trial.hit and trial.chance >= 1}
    easy = [trial for trial in trials if _COMMON <= trial.chance < 1]
    hard = [trial for trial in trials if trial.chance < _COMMON]
    for group in (easy, hard):
        hits = {trial.value for trial in group if trial.hit}
        odds = [1 - (1 - trial.chance) ** trial.guesses for trial in group]
        if hits and at_least(1, odds) >= _LIKELY and at_least(len(hits), odds) >= _PLAUSIBLE:
            lucky |= hits
    return lucky


def at_least(count: int, odds: Sequence[float]) -> float:
    """The probability of `count` or more successes in independent trials with these odds."""
    fewer = [1.0] + [0.0] * (count - 1)
    for p in odds:
        fewer = [stay * (1 - p) + up * p for stay, up in zip(fewer, [0.0, *fewer], strict=False)]
    return 1 - sum(fewer)
