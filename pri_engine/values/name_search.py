"""Finds names: whole in either order, in part, as a user name, or inflected."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from pri_engine.values.folding import squash, words
from pri_engine.values.forms import Form
from pri_engine.values.inflection import CASE_ENDING, LONGEST_ENDING, stem
from pri_engine.values.names import Name, generation, is_unspaced, read_name
from pri_engine.values.search import Needles, Sighting, Text
from pri_engine.values.wording import listed

_FARTHEST_APART = 40
_SHORTEST_STEM_ALONE = 4
_BREAK = re.compile(r"[,.;:!?|/()]")
_BETWEEN_NAMES = re.compile(r"[\s-]+(?:[\"(]?\w[\w'-]*[.\")]?[\s-]*){0,4}")
_BETWEEN_REVERSED = re.compile(r"\s*[,/^]\s*|[ \t]+")
_GENERATION_AFTER = re.compile(r",? (\w+)\b")
_HYPHEN_BEFORE = regex.compile(r"\p{L}-$")
_HYPHEN_AFTER = regex.compile(r"-\p{Lu}")
_NAME_AFTER = regex.compile(r" \p{Lu}\p{Ll}+\b(?!:)")
_NAME_BEFORE = regex.compile(r"\b\p{Lu}\p{Ll}+ $")
_UNSPACED_GAP = re.compile(r"[^\w\s·・=]|\n|\s\s")


@dataclass
class _Meaning:
    """The names that one needle is a part or a stem of, by their numbers."""

    letters: str
    part_of: list[int] = field(default_factory=list)
    stem_of: list[int] = field(default_factory=list)
    partners: set[str] = field(default_factory=set)
    """The family names that go with this given name, and the other way round."""
    middles: list[Name] = field(default_factory=list)
    """The names with a middle name that have this given name."""


_Match = tuple[_Meaning, int, int]


class _NamePart(NamedTuple):
    letters: str
    start: int
    end: int
    ending: str


class NameSearch:
    """Looks up each pair of nearby words, so a common surname costs no more than a rare one."""

    def __init__(self, names: Iterable[tuple[int, str]], doubtful: bool) -> None:
        self._doubtful = doubtful
        self._meanings: dict[str, _Meaning] = {}
        self._pairs: dict[tuple[str, str], list[tuple[int, Name]]] = defaultdict(list)
        self._stem_pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._short_names: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, value in names:
            self._add(number, read_name(value))
        self._needles = Needles(self._meanings)

    def _meaning(self, letters: str) -> _Meaning:
        return self._meanings.setdefault(letters, _Meaning(letters))

    def _add(self, number: int, name: Name) -> None:
        given, family = squash(name.given), squash("".join(name.family))
        if given and family:
            self._pairs[given, family].append((number, name))
            self._meaning(given).partners.add(family)
            self._meaning(family).partners.add(given)
            if name.middle:
                self._meaning(given).middles.append(name)
            for surname in listed("first_surname").intersection(name.middle[-1:]):
                self._short_names[given, surname].append(number)
                self._meaning(given).partners.add(surname)
                self._meaning(surname).partners.add(given)
        if not self._doubtful:
            return
        for part in name.parts:
            self._meaning(part).part_of.append(number)
        stems = stem(given), stem(squash(name.family[-1]))
        if all(stems):
            self._stem_pairs[stems].append(number)
            self._stem_pairs[stems[::-1]].append(number)
            self._meaning(stems[0])
            self._meaning(stems[1])
        for own in stems:
            if len(own) >= _SHORTEST_STEM_ALONE:
                self._meaning(own).stem_of.append(number)

    def find(self, text: Text) -> Iterator[tuple[int, Sighting]]:
        matches: Iterable[_Match] = self._needles.find(text, at_a_word=True)
        if not self._doubtful:
            matches = _beside_a_partner([match for match in matches if match[2] in text.edges])
        found = sorted(dict.fromkeys(self._words(text, matches)), key=lambda word: word.start)
        for word in found:
            meaning, hit = self._meanings[word.letters], Sighting(word.start, word.end, False)
            if not word.ending:
                # A word that happens to be spelled across two others is not a part of a name.
                if " " not in text.folded[word.start : word.end]:
                    yield from ((number, hit) for number in meaning.part_of)
            elif CASE_ENDING.fullmatch(word.ending):
                yield from ((number, hit) for number in meaning.stem_of)
        for at, first in enumerate(found):
            for later in range(at + 1, len(found)):
                if found[later].start - first.end > _FARTHEST_APART:
                    break
                if found[later].start > first.end:
                    yield from self._paired(text, first, found[later])

    @property
    def spellings(self) -> Iterable[str]:
        return self._meanings

    def unfinished(self, text: Text, at: int) -> Iterator[int]:
        """Where names start whose other half may still come, at `at` or later."""
        for word in self._words(text, self._needles.find(text, at_a_word=True)):
            if not word.ending and 0 <= at - word.end <= _FARTHEST_APART:
                gap, middles = text.folded[word.end : at], self._meanings[word.letters].middles
                if any(_are_middle_names(gap, name) for name in (Name("", (), ()), *middles)):
                    yield word.start

    def _words(self, text: Text, matches: Iterable[_Match]) -> Iterator[_NamePart]:
        for meaning, start, end in matches:
            exact = end in text.edges
            if not (exact or self._doubtful):
                continue
            start, end = text.unsquash(start, end)
            if _BREAK.search(text.folded, start, end):
                continue
            ending = "" if exact else words(text.after(end))[0]
            if exact or (len(ending) <= LONGEST_ENDING and not text.cased(start, end).islower()):
                yield _NamePart(meaning.letters, start, end + len(ending), ending)

    def _paired(
        self, text: Text, first: _NamePart, second: _NamePart
    ) -> Iterator[tuple[int, Sighting]]:
        start, end, gap = first.start, second.end, text.folded[first.end : second.start]
        if gap.isspace():
            for number in self._stem_pairs.get((first.letters, second.letters), ()):
                yield number, Sighting(start, end, False)
        if not (first.ending or second.ending):
            yield from self._whole_names(text, first, second)

    def _whole_names(
        self, text: Text, first: _NamePart, second: _NamePart
    ) -> Iterator[tuple[int, Sighting]]:
        start, end, gap = first.start, second.end, text.folded[first.end : second.start]
        for number in self._short_names.get((first.letters, second.letters), ()):
            # José López García goes by José López. José López Ruiz is someone else.
            if gap.isspace() and not _NAME_AFTER.match(text.cased(end, end + 24)):
                yield number, Sighting(start, end, False, likely=True)
        for number, name in self._pairs.get((first.letters, second.letters), ()):
            if _BETWEEN_NAMES.fullmatch(gap) and _are_middle_names(gap, name):
                yield number, _whole(text, start, end, name)
            elif gap in "._+":
                yield number, Sighting(start, end, False, likely=True)
        for number, name in self._pairs.get((second.letters, first.letters), ()):
            if _BETWEEN_REVERSED.fullmatch(gap):
                hit = _whole(text, start, end, name)
                yield number, _unless_in_a_list(text, hit, name) if hit.certain else hit


def _beside_a_partner(matches: list[_Match]) -> Iterator[_Match]:
    """Among many people, most short words are someone's name. Few are near its other half."""
    present = {meaning.letters for meaning, _, _ in matches}
    matches = [match for match in matches if not match[0].partners.isdisjoint(present)]
    for at, (meaning, start, _) in enumerate(matches):
        for before in range(at - 1, -1, -1):
            other, _, other_end = matches[before]
            if start - other_end > _FARTHEST_APART:
                break
            if other.letters in meaning.partners:
                yield from (matches[before], matches[at])


def _are_middle_names(gap: str, name: Name) -> bool:
    """A middle name may be left out or cut to its initial. If none is known, any initial fits."""
    if not name.middle:
        return all(len(word) == 1 for word in words(gap))
    own = words(" ".join(name.middle))
    return all(any(word in (one, one[0]) or one == word[0] for one in own) for word in words(gap))


def _whole(text: Text, start: int, end: int, name: Name) -> Sighting:
    after = _GENERATION_AFTER.match(text.after(end))
    stated = generation(after[1]) if after else ""
    if after and stated and stated == name.generation:
        end += after.end()
    # "Maya Okafor, senior engineer" has no son.
    other_generation = after and stated != name.generation and stated and len(after[1]) <= 3
    other_generation = other_generation or (name.generation and stated not in ("", name.generation))
    doubled = _HYPHEN_BEFORE.search(text.before(start)) or _HYPHEN_AFTER.match(
        text.cased(end, end + 2)
    )
    return Sighting(start, end, len(name.given) > 1 and not other_generation and not doubled)


def _unless_in_a_list(text: Text, hit: Sighting, name: Name) -> Sighting:
    """ "Ben Okafor, Maya Lin" is two other people. "Ask Okafor, Maya" only looks as if it were."""
    after = _NAME_AFTER.match(text.cased(hit.end, hit.end + 24))
    if after and squash(after[0]) not in map(squash, name.middle):
        return hit._replace(certain=False)
    is_parted = not {",", "\t"}.isdisjoint(text.folded[hit.start : hit.end])
    before = is_parted and _NAME_BEFORE.search(text.cased(hit.start - 24, hit.start))
    if before and squash(before[0]) not in listed("title", "doubtful_title", "before_a_name"):
        return hit._replace(certain=False, likely=True)
    return hit


def name_forms(value: str) -> Iterator[Form]:
    """What `NameSearch` cannot find as two words: one word, a user name, an unspaced script."""
    name = read_name(value)
    own = [squash(word) for word in name.words]
    if is_unspaced(value):
        yield from _unspaced_forms(own)
    elif len(own) == 1:
        yield Form(own[0], _judge_single)
    elif own:
        given, family = own[0], squash("".join(name.family))
        for handle in {given + family, family + given}:
            yield Form(handle, _judge_handle, whole_words=False)
        if len(family) > 4:
            yield Form(given[:1] + family, _judge_handle, whole_words=False, certain=False)


def _judge_single(text: Text, start: int, end: int) -> Sighting | None:
    return Sighting(start, end, True) if " " not in text.folded[start:end] else None


def _judge_handle(text: Text, start: int, end: int) -> Sighting | None:
    glued = text.before(start)[-1:].isalpha() or text.after(end)[:1].isalpha()
    return (
        None if glued or " " in text.folded[start:end] else Sighting(start, end, False, likely=True)
    )


def _unspaced_forms(own: list[str]) -> Iterator[Form]:
    whole = "".join(own)
    yield Form(whole, _judge_unspaced)
    if len(own) == 1 and len(whole) <= 4:  # the surname comes first, and is mostly one letter
        cut = 2 if len(whole) == 4 else 1
        own = [whole[:cut], whole[cut:]]
    titles = sorted(listed("title_after"))
    parts = [*own, "".join(own[::-1]), *(own[0] + squash(title) for title in titles)]
    yield from (Form(part, _judge_unspaced, certain=False) for part in parts if len(part) > 1)


def _judge_unspaced(text: Text, start: int, end: int) -> Sighting | None:
    found = text.folded[start:end]
    if _UNSPACED_GAP.search(regex.sub(r"\p{M}", "", found)):
        return None
    # Two letters may be an ordinary word, or the start of a longer name.
    alone = not is_unspaced(text.before(start)[-1:] + text.after(end)[:1])
    return Sighting(start, end, alone or len(words(found)) > 2, likely=True)
