"""Weighs what a record shows of each person. Reasons name attributes, never values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pri_engine.attributes import ATTRIBUTES, about
from pri_engine.detect.lexicon import is_ordinary_word
from pri_engine.ownership.speaker import standing
from pri_engine.ownership.text import Detected, RecordText
from pri_engine.request.known import Digest, KnownValue, Lookup
from pri_engine.request.matching import doubts, namesakes
from pri_engine.request.matching.lookalikes import SimilarNames, damaged_spellings
from pri_engine.request.matching.profile import Profile, Subject
from pri_engine.values import Occurrence, canonical, squash
from pri_engine.values.distinctive import SHORTEST_DISTINCTIVE
from pri_engine.values.names import Name, is_unspaced, read_name

_DAMAGED = "damaged spelling"


class Match(NamedTuple):
    verdict: Literal["forget", "review"]
    reason: str
    is_mention: bool = False
    """It is surely them, but the record seems to be someone else's."""
    parts: frozenset[str] = frozenset()
    """The parts of their name, squashed, where nothing else speaks for them."""
    speaks: bool = False
    """The customer goes by their given name."""

    @property
    def is_sure(self) -> bool:
        return self.verdict == "forget" or self.is_mention


@dataclass
class Weighed:
    matches: dict[Subject, Match] = field(default_factory=dict)
    namesakes: dict[Subject, set[str]] = field(default_factory=dict)
    """The parts of a person's name that are someone else's here."""
    values: set[tuple[Subject, int]] = field(default_factory=set)
    """Those that stand in full, by their place among the person's."""


class Matcher:
    """Looks for any number of people in one pass over a record."""

    def __init__(self, people: Mapping[Subject, Profile], digest: Digest | None = None) -> None:
        self._people = people
        self._values = [(who, at) for who, one in people.items() for at in range(len(one.values))]
        known = [(number, self._value(number)) for number in range(len(self._values))]
        plain = [(number, value) for number, value in known if value.text]
        self._names = {n: read_name(value.text) for n, value in plain if value.attribute == "name"}
        damaged = [
            (number, value.model_copy(update={"attribute": _DAMAGED, "text": spelling}))
            for number, value in plain
            for spelling in damaged_spellings(value.attribute, value.text)
        ]
        self._index = Lookup(known + damaged, digest)
        self._similar = SimilarNames(self._names.items())

    def _value(self, number: int) -> KnownValue:
        person, at = self._values[number]
        return self._people[person].values[at]

    def is_in(self, text: str) -> bool:
        return any(one.certain and one.attribute != _DAMAGED for one in self._index.find(text))

    def weigh(self, seen: RecordText) -> Weighed:
        found: dict[Subject, list[Occurrence[int]]] = defaultdict(list)
        alike = set(self._similar.find(seen.text))
        for one in self._index.find(seen.text):
            if one.attribute != _DAMAGED:
                found[self._values[one.key][0]].append(one)
            elif one.certain and not doubts.follows_a_number(seen, one):
                alike.add(one.key)
        result = Weighed()
        for number in sorted(alike):
            reason = f"holds what may be their {self._value(number).attribute}, spelled another way"
            result.matches[self._values[number][0]] = Match("review", reason)
        for person, own in found.items():
            sure = [self._is_whole(seen, one) for one in own]
            whole = [one for one, is_whole in zip(own, sure, strict=True) if is_whole]
            parts = [one for one, is_whole in zip(own, sure, strict=True) if not is_whole]
            in_full = (*whole, *(one for one in parts if one.certain))
            result.values.update(self._values[one.key] for one in in_full)
            if whole:
                result.matches[person] = self._surely_there(seen, person, whole, parts)
            elif match := self._doubtful(seen, person, parts):
                result.matches.setdefault(person, match)
            else:
                result.namesakes[person] = {squash(seen.text_of(one)) for one in parts}
        return result

    def _surely_there(
        self,
        seen: RecordText,
        person: Subject,
        whole: Sequence[Occurrence[int]],
        parts: Sequence[Occurrence[int]],
    ) -> Match:
        held = next((one.attribute for one in whole if one.attribute != "name"), "name")
        places = [Detected(one.attribute, one.start, one.end) for one in whole]
        if standing(seen, places, parts).is_mention:
            return Match("review", f"holds their {held}, but seems to be someone else's", True)
        if held != "name":
            return Match("forget", f"holds their {held}")
        if not seen.was_scanned:
            return Match("review", "holds their name, but could not be scanned for conflicts")
        name, attributes = seen.text_of(whole[0]), {one.attribute for one in parts}
        if conflicts := self._people[person].conflicts(seen, name, attributes):
            return Match("review", f"holds their name, but a conflicting {' and '.join(conflicts)}")
        return Match("forget", "holds their name")

    def _name(self, seen: RecordText, one: Occurrence[int]) -> Name:
        profile = self._people[self._values[one.key][0]]
        return self._names.get(one.key) or profile.name_behind(seen.text_of(one))

    def _is_whole(self, seen: RecordText, one: Occurrence[int]) -> bool:
        """Whether this alone would make the record theirs."""
        known, attribute = self._value(one.key), one.attribute
        value = known.text or seen.text_of(one)
        if attribute == "name":
            is_all_there = is_unspaced(value) and squash(seen.text_of(one)) == squash(value)
            return (is_all_there and doubts.is_detected_whole(seen, one)) or (
                one.certain and not doubts.is_doubtful_name(seen, one, self._name(seen, one))
            )
        certain = one.certain or (attribute == "phone" and doubts.is_detected_phone(seen, one))
        # A household or an office shares some values, so alone they only raise the question.
        is_shared = about(attribute).identifies != "person"
        if not certain or is_shared or len(squash(value)) < SHORTEST_DISTINCTIVE:
            return False
        if value.isalpha():
            return not is_ordinary_word(value)
        if attribute == "phone" and doubts.is_in_another_country(seen.text_of(one), value):
            return False
        national = canonical(attribute, value) if attribute == "phone" else ""
        # A company's own identifier may well be an order's number.
        return attribute not in ATTRIBUTES or not doubts.is_doubtful_number(seen, one, national)

    def _doubtful(
        self, seen: RecordText, person: Subject, parts: Sequence[Occurrence[int]]
    ) -> Match | None:
        others = sorted({one.attribute for one in parts} - {"name"})
        clues = [f"what may be their {attribute}" for attribute in others]
        in_names = [one for one in parts if one.attribute == "name"]
        if any(one.certain or self._value(one.key).hashes for one in in_names):
            clues.insert(0, "what may be their name")
        elif in_names:
            names = list(dict.fromkeys(self._name(seen, one) for one in in_names))
            knows_email = any(one.attribute == "email" for one in self._people[person].values)
            left = namesakes.doubtful_parts(seen, in_names, names, knows_email)
            if left and not clues:
                written = frozenset(squash(seen.text_of(one)) for one in left)
                speaks = namesakes.speaks_by_given_name(seen, left, names)
                return Match("review", "holds only part of their name", False, written, speaks)
            clues[:0] = ["part of their name"] * bool(left)
        return Match("review", f"holds only {' and '.join(clues)}") if clues else None
