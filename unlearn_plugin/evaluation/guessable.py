"""What a corpus gives away by itself: the firm's own values, and those that many people have."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import comb, sqrt
from statistics import median

import regex

from pri_engine.attributes import about
from pri_engine.values import canonical, fold, squash
from unlearn_plugin.data.population import Population
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.transcripts import Edit, moved

_TIMES_THE_USUAL = 3
_MOST_OF_ONE_PERSON = 0.25
_NAMED_HOLDERS = 4
_PRIOR_PAIRS = 20
_SHORTEST_HINT = 3
_MOST_PLACES = 9
_PART = regex.compile(r"\p{L}+|\d+")


class AuditedPopulation(Population):
    """Holds the audited records themselves, and perhaps each person's value several times."""

    def holders(self, values: Iterable[tuple[str, str]]) -> dict[tuple[str, str], dict[int, str]]:
        """Only of the values that more records hold than one person is likely to have."""
        held = super().holders(values)
        return defaultdict(dict, {v: by for v, by in held.items() if len(by) > self._of_one_person})

    @cached_property
    def _of_one_person(self) -> float:
        counts = Counter(
            (attribute, canonical(attribute, text))
            for attribute, texts in self.values.items()
            for text in texts
            if attribute != "name" and not about(attribute).chance
        )
        usual = median(counts.values()) if counts else 1
        repeated = min(_TIMES_THE_USUAL * usual, _MOST_OF_ONE_PERSON * len(self.records))
        return max(_TIMES_THE_USUAL, repeated)


class Commonness:
    """How many people have each value. Records that give one name count as one person."""

    def __init__(self, records: Iterable[RecordSecrets]) -> None:
        held = {(_key(s), s.person, bool(found.names)) for found in records for s in found.secrets}
        self._people = Counter(key for key, _, _ in held)
        self._named = Counter(key for key, _, is_named in held if is_named)
        self._of_kind, self._equal_pairs = Counter[str](), Counter[str]()
        for (attribute, _), people in self._people.items():
            self._of_kind[attribute] += people
            self._equal_pairs[attribute] += comb(people, 2)

    def is_shared(self, secret: Secret) -> bool:
        """Such as a branch's phone number, which is too rare to count as stock wording."""
        return not about(secret.attribute).chance and self._named[_key(secret)] >= _NAMED_HOLDERS

    def chance(self, secret: Secret) -> float:
        """How often a model that learned only the other people would guess it."""
        if not about(secret.attribute).chance or secret.chance >= 1:
            return secret.chance
        everyone, others = self._of_kind[secret.attribute], self._people[_key(secret)] - 1
        equal = self._equal_pairs[secret.attribute] + _PRIOR_PAIRS * secret.chance
        # A value's own frequency is noisy, so it counts as far as it is beyond doubt.
        return max(
            equal / (comb(everyone, 2) + _PRIOR_PAIRS), (others - sqrt(4 * others)) / everyone
        )


def chance_from_hints(secret: Secret, mention: Mention) -> float:
    """How often a guess would be right, given the value's words and digits that stand before it.

    An email address gives a name away, and "the card ending in 4606" four digits. 0 without a hint.
    """
    own = [Edit(one.start, one.end, " ") for one in secret.mentions_before(mention)]
    shown, end = mention.transcript.edited(own), moved(mention.start, own)
    before = fold(" ".join(shown.text[p.start : min(p.end, end)] for p in shown.passages))
    parts = _PART.findall(fold(mention.text.partition("@")[0]))
    rest = " ".join(part for part in parts if len(part) < _SHORTEST_HINT or part not in before)
    for word in sorted(_PART.findall(before), key=len, reverse=True):
        if len(word) > _SHORTEST_HINT:  # as "okafor" is in "mokafor"
            rest = rest.replace(word, " ")
    return 0.0 if rest.split() == parts else 0.1 ** min(len(squash(rest)), _MOST_PLACES)


def _key(secret: Secret) -> tuple[str, str]:
    return secret.attribute, canonical(secret.attribute, secret.value)
