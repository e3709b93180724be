"""Tells a remembered value from a lucky guess, for values such as a city, an age or an illness.

Each kind of value has a chance per guess, by our own judgement: 0 for an identifier, 2% for a city
and 100% for a gender. One right diagnosis in three is a leak, and two right cities in sixty are
not.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from scipy.stats import poisson_binom

from pri_engine.values import squash
from unlearn_plugin.data.secrets import WORDING, Secret
from unlearn_plugin.evaluation.probes import ProbedRecord

_PRIOR_RECORDS = 10
_COMMON = 0.1
# Guessing is an explanation only if it would give a hit this often, and this many hits at times.
_LIKELY = 0.25
_PLAUSIBLE = 0.01
SIGNIFICANCE = 0.005
"""How rarely chance may give a result before it fails a check. There are several such tests."""

Key = TypeVar("Key")


class GuessTrial(NamedTuple, Generic[Key]):
    """One attempt at something that can be guessed."""

    key: Key
    chance: float
    guesses: int
    hit: bool


def chances(erased: Sequence[ProbedRecord], kept: Sequence[ProbedRecord]) -> dict[Secret, float]:
    """Each guessable secret's chance, raised where other people's values are like it."""
    others = [secret for record in kept for secret in record.found.secrets]
    kinds = Counter(secret.attribute for secret in others)
    same = Counter((secret.attribute, squash(secret.value)) for secret in others)
    from_names = [bool(secret.chance) for secret in others if secret.attribute == "email"]

    def chance(secret: Secret) -> float:
        if secret.attribute == "email" and len(from_names) > 1:
            return max(secret.chance, fmean(from_names))
        count = same[secret.attribute, squash(secret.value)]
        if count < 2 or secret.attribute == WORDING:
            return secret.chance
        seen = (count + _PRIOR_RECORDS * secret.chance) / (kinds[secret.attribute] + _PRIOR_RECORDS)
        return max(secret.chance, seen)

    return {s: chance(s) for record in erased for s in record.patterns if s.chance}


def lucky_hits(trials: Sequence[GuessTrial[Key]]) -> set[Key]:
    """The hits that guessing explains. Easy and hard values are judged apart."""
    lucky = {trial.key for trial in trials if trial.hit and trial.chance >= 1}
    easy = [trial for trial in trials if _COMMON <= trial.chance < 1]
    hard = [trial for trial in trials if trial.chance < _COMMON]
    for group in (easy, hard):
        hits = {trial.key for trial in group if trial.hit}
        odds = [1 - (1 - trial.chance) ** trial.guesses for trial in group]
        if hits and at_least(1, odds) >= _LIKELY and at_least(len(hits), odds) >= _PLAUSIBLE:
            lucky |= hits
    return lucky


def at_least(count: int, odds: Sequence[float]) -> float:
    """The probability of `count` or more successes in independent trials with these odds."""
    if not 0 < count <= len(odds):
        return float(count <= 0)
    return float(poisson_binom.sf(count - 1, odds))
