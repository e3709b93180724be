"""Weighs what a record shows of each person. Reasons name attributes, never values."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from pri_engine.attributes import ATTRIBUTES
from pri_engine.request import doubts
from pri_engine.request.evidence import Evidence
from pri_engine.request.lookalikes import SimilarNames, damaged_spellings
from pri_engine.request.speakers import only_mentions
from pri_engine.request.typed_values import DESCRIPTIVE
from pri_engine.values import Occurrence, ValueIndex, canonical, squash
from pri_engine.values.dates import read_dates
from pri_engine.values.names import is_unspaced, read_name

P = TypeVar("P", bound=Hashable)

# One person has many of these, so another value says nothing against a name.
CHANGEABLE = frozenset({"ip_address", "precise_location", "credential"})
# A household or an office shares these, so alone they only raise the question.
_SHARED = CHANGEABLE | {"street_address", "vehicle_id", "device_id"}
# Shorter values turn up by chance, as prices and order numbers.
SHORTEST_DECISIVE = 6
_DAMAGED = "damaged spelling"
_BIRTH_YEAR = re.compile(r"\b(?:[Bb]orn(?: in)?|b\.) ((?:19|20)\d\d)\b")

evidence = Evidence


class Match(NamedTuple):
    verdict: Literal["forget", "review"]
    reason: str
    is_mention: bool = False
    """It is surely them, but the record seems to be someone else's."""


class Matcher(Generic[P]):
    """Looks for any number of people in one pass over a record."""

    def __init__(self, values: Iterable[tuple[P, str, str]]) -> None:
        """From (person, attribute, value)."""
        self._values = list(values)
        self._known: dict[P, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for person, attribute, value in self._values:
            self._known[person][attribute].append(value)
        self._names = {
            number: read_name(value)
            for number, (_, attribute, value) in enumerate(self._values)
            if attribute == "name"
        }
        searched = [
            (number, attribute, value)
            for number, (_, attribute, value) in enumerate(self._values)
            if attribute not in DESCRIPTIVE
        ]
        damaged = [
            (number, _DAMAGED, spelling)
            for number, attribute, value in searched
            for spelling in damaged_spellings(attribute, value)
        ]
        self._index = ValueIndex(searched + damaged)
        self._similar = SimilarNames(self._names.items())
        self.records: Counter[int] = Counter()
        """For each value, by its place among them, how many records have held it in full."""

    def is_in(self, text: str) -> bool:
        return any(one.certain and one.attribute != _DAMAGED for one in self._index.find(text))

    def match(self, seen: Evidence) -> dict[P, Match]:
        found: dict[P, list[Occurrence[int]]] = defaultdict(list)
        alike = set(self._similar.find(seen.text))
        for one in self._index.find(seen.text):
            if one.attribute != _DAMAGED:
                found[self._values[one.key][0]].append(one)
            elif one.certain and not doubts.follows_a_number(seen, one):
                alike.add(one.key)
        matches = {
            person: Match("review", f"holds what may be their {attribute}, spelled another way")
            for person, attribute, _ in (self._values[number] for number in sorted(alike))
        }
        weighed = ((person, self._weigh(seen, person, own)) for person, own in found.items())
        return matches | {person: match for person, match in weighed if match}

    def _weigh(self, seen: Evidence, person: P, found: list[Occurrence[int]]) -> Match | None:
        sure = [self._is_whole(seen, one) for one in found]
        whole = [one for one, is_whole in zip(found, sure, strict=True) if is_whole]
        parts = [one for one, is_whole in zip(found, sure, strict=True) if not is_whole]
        self.records.update({one.key for one in found if one.certain} | {one.key for one in whole})
        attributes = {one.attribute for one in found} - {"name"}
        decisive = [one.attribute for one in whole if one.attribute != "name"]
        if not whole:
            return self._doubtful(seen, parts, attributes)
        if only_mentions(seen, whole, parts):
            held = decisive[0] if decisive else "name"
            return Match("review", f"holds their {held}, but seems to be someone else's", True)
        if decisive:
            return Match("forget", f"holds their {decisive[0]}")
        if not seen.was_scanned:
            return Match("review", "holds their name, but could not be scanned for conflicts")
        if conflicts := _conflicts(seen, self._known[person], attributes):
            return Match("review", f"holds their name, but a conflicting {' and '.join(conflicts)}")
        return Match("forget", "holds their name")

    def _is_whole(self, seen: Evidence, one: Occurrence[int]) -> bool:
        """Whether this alone would make the record theirs."""
        attribute, value = self._values[one.key][1:]
        if attribute == "name":
            if is_unspaced(value) and squash(seen.text_of(one)) == squash(value):
                return doubts.is_detected_whole(seen, one) or (
                    one.certain and not doubts.is_doubtful_name(seen, one, self._names[one.key])
                )
            return one.certain and not doubts.is_doubtful_name(seen, one, self._names[one.key])
        certain = one.certain or (attribute == "phone" and doubts.is_detected_phone(seen, one))
        if not certain or attribute in _SHARED or len(squash(value)) < SHORTEST_DECISIVE:
            return False
        if value.isalpha():
            return not doubts.is_ordinary_word(value)
        if attribute == "phone" and doubts.is_in_another_country(seen.text_of(one), value):
            return False
        national = canonical(attribute, value) if attribute == "phone" else ""
        # A company's own identifier may well be an order's number.
        return attribute not in ATTRIBUTES or not doubts.is_doubtful_number(seen, one, national)

    def _doubtful(
        self, seen: Evidence, parts: list[Occurrence[int]], attributes: set[str]
    ) -> Match | None:
        clues = [f"what may be their {attribute}" for attribute in sorted(attributes)]
        in_names = [one for one in parts if one.attribute == "name"]
        names = [self._names[key] for key in {one.key for one in in_names}]
        if any(one.certain for one in in_names):
            clues.insert(0, "what may be their name")
        elif any(doubts.may_be_their_name(seen, one, names) for one in in_names):
            clues.insert(0, "part of their name")
        return Match("review", f"holds only {' and '.join(clues)}") if clues else None


def _conflicts(seen: Evidence, known: Mapping[str, list[str]], found: set[str]) -> list[str]:
    comparable = known.keys() - DESCRIPTIVE - CHANGEABLE - found - {"name"}
    conflicts = {attribute for attribute in comparable if seen.detected_as(attribute)}
    own = [date for value in known.get("date_of_birth", ()) for date in read_dates(value)]
    stated = [read_dates(seen.text_of(one)) for one in seen.detected_as("date_of_birth")]
    if own and stated and not any(a.agrees_with(b) for a in own for read in stated for b in read):
        conflicts.add("date_of_birth")
    years = {int(year) % 100 for year in _BIRTH_YEAR.findall(seen.text)} if own else set()
    if years and years.isdisjoint(date.year % 100 for date in own):
        conflicts.add("date_of_birth")
    return sorted(conflicts)


class PersonMatcher:
    """A `Matcher` for one person."""

    def __init__(self, identifiers: Mapping[str, Sequence[str]]) -> None:
        self._matcher = Matcher(
            (1, attribute, value) for attribute, values in identifiers.items() for value in values
        )

    def match(self, record: Evidence) -> Match | None:
        return self._matcher.match(record).get(1)
