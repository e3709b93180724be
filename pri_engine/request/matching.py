"""Weighs what a record shows of one person. Reasons name attributes, never values."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from pri_engine.records import Record
from pri_engine.records.values import keyed_leaves
from pri_engine.request.identifiers import Identifier, same_date
from pri_engine.request.model import DESCRIPTIVE
from pri_engine.request.names import Sighting, name_pattern
from pri_engine.request.spelling import plain, spellings
from pri_engine.scores import Score

# A household or an office shares these, so alone they only raise the question.
_SHARED = frozenset({"street_address", "ip_address", "precise_location", "credential"})
# One person has many of these, so another value says nothing against a name.
_CHANGEABLE = _SHARED - {"street_address"}
# Shorter values turn up by chance, as prices and order numbers.
_SHORTEST_DECISIVE = 6
_FIELD_BREAK = "\n|\n"


class Evidence(NamedTuple):
    """A record's text, and its detected values by attribute, in plain spelling."""

    text: str
    detected: Mapping[str, Sequence[str]]
    was_scanned: bool = True


class Match(NamedTuple):
    verdict: Literal["forget", "review"]
    reason: str


def evidence(record: Record, score: Score) -> Evidence:
    """Looks at every field, scanned or not: an email in the metadata also says whose it is."""
    texts = dict.fromkeys(record.fields.values())
    for index, (key, value) in enumerate(record.row.items(), 1):
        texts.update(dict.fromkeys(text for _, text in keyed_leaves("", key, index, value)))
    detected = defaultdict(list)
    for finding in score.findings:
        value = record.fields[finding.field][finding.start : finding.end]
        detected[finding.attribute].append(plain(value))
    text = _FIELD_BREAK.join(spellings(_FIELD_BREAK.join(texts)))
    return Evidence(text, dict(detected), score.error is None)


class PersonMatcher:
    def __init__(self, identifiers: Mapping[str, Sequence[str]]) -> None:
        self._names = [name_pattern(name) for name in _spelled(identifiers.get("name", ()))]
        self._birth_dates = _spelled(identifiers.get("date_of_birth", ()))
        self._identifiers = [
            (attribute, Identifier(attribute, value), _is_decisive(attribute, value))
            for attribute, values in identifiers.items()
            if attribute != "name" and attribute not in DESCRIPTIVE
            for value in _spelled(values)
        ]

    def match(self, record: Evidence) -> Match | None:
        seen: set[str] = set()
        for attribute, identifier, decisive in self._identifiers:
            sighting = identifier.look(record.text, record.detected.get(attribute, ()))
            if sighting is Sighting.WHOLE and decisive:
                return Match("forget", f"holds their {attribute}")
            if sighting:
                seen.add(attribute)
        names = record.detected.get("name", ())
        name = max((one.look(record.text, names) for one in self._names), default=Sighting.NONE)
        if name is Sighting.WHOLE:
            return self._named(record, seen)
        clues = ["part of their name"] if name else []
        clues += [f"what may be their {attribute}" for attribute in sorted(seen)]
        return Match("review", f"holds only {' and '.join(clues)}") if clues else None

    def _named(self, record: Evidence, seen: set[str]) -> Match:
        if not record.was_scanned:
            return Match("review", "holds their name, but could not be scanned for conflicts")
        known = {attribute for attribute, _, _ in self._identifiers} - _CHANGEABLE
        conflicts = {attribute for attribute in known - seen if record.detected.get(attribute)}
        dates = record.detected.get("date_of_birth", ())
        comparisons = [same_date(own, found) for own in self._birth_dates for found in dates]
        if comparisons and not any(comparisons):
            conflicts.add("date_of_birth")
        if conflicts:
            differing = " and ".join(sorted(conflicts))
            return Match("review", f"holds their name, but a conflicting {differing}")
        return Match("forget", "holds their name")


def _spelled(values: Iterable[str]) -> list[str]:
    return [spelling for value in values for spelling in spellings(value)]


def _is_decisive(attribute: str, value: str) -> bool:
    return attribute not in _SHARED and sum(map(str.isalnum, value)) >= _SHORTEST_DECISIVE
