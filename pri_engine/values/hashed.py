"""Finds values of which only keyed hashes were kept.

A value leaves a fingerprint for each of its spellings, and one for the first letters of each.
Wherever a text has such first letters, each stretch from there is hashed. One that is known
gives the value back, and `ValueIndex` then judges it by the usual rules.

The fingerprints are stored, so what they are must not change from release to release.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from pri_engine.attributes import about
from pri_engine.values.dates import Date, find_dates, read_dates
from pri_engine.values.escapes import readings
from pri_engine.values.folding import squash, words
from pri_engine.values.index import Occurrence, ValueIndex, readings_to_search
from pri_engine.values.kinds import canonical, rules_of
from pri_engine.values.names import is_unspaced, read_name
from pri_engine.values.search import Text

K = TypeVar("K", bound=Hashable)

_OPENING, _FAMILY_FIRST, _WITH_SIGNS, _DATE = "opens ", "reversed ", "exactly ", "born "
_MOST_LETTERS = 256
_MOST_WORDS = 24
_LONGEST_NUMBER = 34


def fingerprints(attribute: str, value: str) -> set[str]:
    """What to hash and keep, so that `HashedIndex` finds this value."""
    found: set[str] = set()
    for spelling in {reading.text for reading in readings(value)}:
        compare = about(attribute).compare
        if compare == "date" and (dates := read_dates(spelling)):
            found.update(map(_date, dates))
            continue
        own = {form.letters for form in rules_of(attribute).forms(spelling) if form.certain}
        name = read_name(spelling)
        if compare == "name" and name.given and not is_unspaced(spelling):
            given, family = squash(name.given), squash("".join(name.family))
            own = {given + family, squash("".join(name.words))}
            found |= {_FAMILY_FIRST + family + given, _opening(family + given), _opening(given)}
        found |= {one for letters in filter(None, own) for one in (letters, _opening(letters))}
        found.update(_with_signs(attribute, spelling))
    return found


def _opening(letters: str) -> str:
    return _OPENING + letters[: 4 if letters[:1].isascii() else 2]


def _date(date: Date) -> str:
    return _DATE + "{:02}-{:02}-{:02}".format(*date.in_any_century)


def _with_signs(attribute: str, value: str) -> list[str]:
    """Where the same letters with other signs between them are another value."""
    match about(attribute).compare:
        case "email":
            return [_WITH_SIGNS + canonical(attribute, value).strip("_-")]
        case "exact":
            return [_WITH_SIGNS + " ".join(words(value))]
    return []


class HashedIndex(Generic[K]):
    """Built from (key, attribute, the digest of a fingerprint). It finds no part of a value."""

    def __init__(self, entries: Iterable[tuple[K, str, str]], digest: Callable[[str], str]) -> None:
        self._owners: dict[str, list[tuple[K, str]]] = defaultdict(list)
        for key, attribute, hashed in entries:
            self._owners[hashed].append((key, attribute))
        self._has_dates = any(
            about(attribute).compare == "date"
            for owners in self._owners.values()
            for _, attribute in owners
        )
        self._digest = digest
        self._opens = lru_cache(maxsize=2**16)(self._known)

    def find(self, text: str) -> list[Occurrence[K]]:
        if not self._owners:
            return []
        values = {
            value: None
            for reading in readings_to_search(text)
            for value in self._values_in(Text(reading))
        }
        return ValueIndex(values, doubtful=False, likely=True).find(text) if values else []

    def _known(self, fingerprint: str) -> list[tuple[K, str]]:
        return self._owners.get(self._digest(fingerprint), [])

    def _values_in(self, text: Text) -> Iterator[tuple[K, str, str]]:
        at = 0
        for number, word in enumerate(text.words):
            # A number may stand behind its country's code, or a prefix of letters.
            inside = () if word.isalpha() else range(1, len(word))
            for start in (at, *(at + n for n in inside if word[n].isdigit())):
                openings = {_opening(text.squashed[start : start + 4]), _opening(word)}
                if any(map(self._opens, openings)):
                    yield from self._values_from(text, start, at, number)
            at += len(word)
        for written in find_dates(text.folded) if self._has_dates else ():
            for key, attribute in self._known(_date(written.date)):
                yield key, attribute, text.folded[written.start : written.end]

    def _values_from(
        self, text: Text, start: int, end: int, first: int
    ) -> Iterator[tuple[K, str, str]]:
        """`start` is in the word `first`, which starts at `end`. Both are squashed offsets."""
        without_initials = ""
        for word in text.words[first : first + _MOST_WORDS]:
            begun, end = end, end + len(word)
            if end - start > _MOST_LETTERS:
                return
            is_short = end - start <= _LONGEST_NUMBER and not word.isalpha()
            for stop in range(max(begun, start) + 1, end + 1) if is_short else [end]:
                yield from self._read(text, start, stop, text.squashed[start:stop])
            without_initials += word if len(word) > 1 else ""
            if len(word) > 1 and without_initials != text.squashed[start:end]:
                found = self._read(text, start, end, without_initials)
                yield from (one for one in found if about(one[1]).compare == "name")

    def _read(self, text: Text, start: int, end: int, letters: str) -> Iterator[tuple[K, str, str]]:
        forward, backward = self._known(letters), self._known(_FAMILY_FIRST + letters)
        if not (forward or backward):
            return
        written = text.folded[slice(*text.unsquash(start, end))]
        for key, attribute in forward:
            if all((key, attribute) in self._known(one) for one in _with_signs(attribute, written)):
                is_name = about(attribute).compare == "name"
                yield key, attribute, written.replace(",", " ") if is_name else written
        family, _, given = " ".join(written.replace(",", " ").split()).rpartition(" ")
        yield from ((*owner, f"{family}, {given}") for owner in backward if family)
