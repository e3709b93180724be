"""Cuts each text into stretches, each about one person.

A stretch runs from a word that says whom it is about (a name, "my", "my sister", "she") to the next
such word, or to the end of the sentence. In a tool's JSON it is an object.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from pri_engine.attributes import about
from pri_engine.ownership import wording
from pri_engine.ownership.people import People, PersonMention
from pri_engine.ownership.speaker import Owner, only
from pri_engine.ownership.wording import stands_before
from pri_engine.records import Record
from pri_engine.records.display import is_json
from pri_engine.records.scores import Finding
from pri_engine.records.speakers import speaker_of
from pri_engine.values import canonical

_BRACE = regex.compile(r'"(?:[^"\\]|\\.)*"|([{}])')
_REACH = 40


class Stretch(NamedTuple):
    """It runs from `start` to the next one."""

    start: int
    owner: Owner
    is_stated: bool = False
    """The wording makes it another's, or likely so. Otherwise only its values are in doubt."""
    owns: bool = True

    @property
    def is_anothers(self) -> bool:
        return self.is_stated and self.owner is not Owner.REQUESTER


class Ownership:
    """One record, read for whom it speaks of."""

    def __init__(
        self, record: Record, findings: Sequence[Finding], identifiers: Iterable[tuple[str, str]]
    ) -> None:
        self._record, self._findings = record, findings
        self._people = People(record, findings, identifiers)
        self.customer = self._people.customer
        """Who says "I" in the user's turns or in plain text, and is "you" to the assistant."""
        self._asked_about: Owner | None = None
        self._voice = self._people.customer
        self._stretches = {field: self._read(field) for field in record.fields}

    def owners(self) -> list[Owner]:
        """A value that stands twice has one owner, and the requester's claim comes first."""
        values = [canonical(one.attribute, self._people.text_of(one)) for one in self._findings]
        said: dict[str, set[Owner]] = defaultdict(set)
        for finding, value in zip(self._findings, values, strict=True):
            said[value].add(self._owner_here(finding))
        return [next(owner for owner in Owner if owner in said[value]) for value in values]

    def about_others(self, field: str) -> Iterator[tuple[int, int]]:
        """The passages about someone else, whether or not a value was found in them."""
        stretches = self._stretches[field]
        ends = [*(one.start for one in stretches[1:]), len(self._record.fields[field])]
        for one, end in zip(stretches, ends, strict=True):
            if one.is_anothers and one.start < end:
                yield one.start, end

    def _owner_here(self, finding: Finding) -> Owner:
        if finding.attribute == "name":
            return self._people.owner_of_name(finding)
        if self._people.is_known(finding):
            return Owner.REQUESTER
        stretches = self._stretches[finding.field]
        here = stretches[bisect_right(stretches, finding.start, key=lambda one: one.start) - 1]
        return here.owner if here.owns or not about(finding.attribute).is_contact else Owner.UNCLEAR

    def _read(self, field: str) -> list[Stretch]:
        text = self._record.fields[field]
        if is_json(text):
            stretches = self._objects(text, self._people.mentions[field])
            stated = [one.owner for one in stretches if one.is_stated]
            self._asked_about = only(stated) if stated else self._asked_about
            return stretches
        if speaker_of(self._record, field) == "metadata":
            if wording.RELATIVES_FIELD.search(field):
                return [Stretch(0, Owner.UNCLEAR, is_stated=True)]
            if not self._people.mentions[field]:
                owner = Owner.UNCLEAR if self._people.has_others else Owner.REQUESTER
                return [Stretch(0, owner, owns=bool(wording.CONTACT_FIELD.search(field)))]
        return self._prose(field)

    def _unstated(self, start: int) -> Stretch:
        """For words that do not say whom they are about."""
        if self._asked_about:
            is_anothers = Owner.OTHER in self._people.spoken_of
            return Stretch(start, self._asked_about, is_stated=is_anothers)
        if self._record.is_chat and self._people.customer is Owner.OTHER:
            return Stretch(start, Owner.UNCLEAR, is_stated=True)
        owner = Owner.UNCLEAR if self._people.has_others else Owner.REQUESTER
        return Stretch(start, owner, owns=False)

    def _objects(self, text: str, mentions: Sequence[PersonMention]) -> list[Stretch]:
        """An object is about those it names itself, or else those in it, or else its parent's."""
        starts, opened = [(0, 0)], [0]
        parents = {0: 0}
        for brace in filter(lambda token: token[1], _BRACE.finditer(text)):
            if brace[1] == "{":
                parents[brace.end()] = opened[-1]
                opened.append(brace.end())
            else:
                opened.pop()
            starts.append((brace.end(), opened[-1]))
        direct: dict[int, set[Owner]] = defaultdict(set)
        within: dict[int, set[Owner]] = defaultdict(set)
        for one in mentions:
            part = starts[bisect_right(starts, one.start, key=lambda pair: pair[0]) - 1][1]
            direct[part].add(one.owner)
            while part:
                part = parents[part]
                within[part].add(one.owner)
        topic: dict[int, set[Owner]] = {}
        for part, parent in parents.items():
            is_row = part and not text[max(0, part - _REACH) : part - 1].rstrip().endswith(":")
            # One row of a list says nothing of the next.
            around = {Owner.UNCLEAR} if is_row and within[parent] else topic.get(parent, set())
            topic[part] = direct[part] or within[part] or around
        return [
            Stretch(start, only(topic[part]), is_stated=True)
            if topic[part]
            else self._unstated(start)
            for start, part in starts
        ]

    def _prose(self, field: str) -> list[Stretch]:
        text = self._record.fields[field]
        mentions = self._with_pronouns(field)
        ends = sorted({0, *(end.end() for end in wording.SENTENCE_END.finditer(text)), len(text)})
        self._voice = self._people.customer
        is_typed = self._record.is_chat and speaker_of(self._record, field) == "user"
        stretches: list[Stretch] = []
        last: list[Stretch] = []
        for start, end in pairwise(ends):
            stated = list(self._sentence(text, _between(mentions, start, end), end))
            opening = self._unstated(start)
            if not stated and not is_typed and last and last[-1].is_anothers:
                opening = Stretch(start, Owner.UNCLEAR, is_stated=True)  # it goes on about them
            if stated:
                last, self._asked_about = stated, None
                if {one.owner for one in stated} != {opening.owner}:
                    opening = opening._replace(owner=Owner.UNCLEAR)
            stretches += _doubting_what_points_back(text, [opening, *stated])
        # A question says whom the next message is about.
        if not text.rstrip().endswith(("?", "？")):
            self._asked_about = None
        elif last:
            self._asked_about = only(one.owner for one in last)
        return stretches or [self._unstated(0)]

    def _with_pronouns(self, field: str) -> list[PersonMention]:
        text, speaker = self._record.fields[field], speaker_of(self._record, field)
        named = self._people.mentions[field]
        taken = {at for one in named for at in range(one.start, one.end)}
        words = wording.pronouns(text)
        is_typed = speaker in ("user", "document")
        pronouns = {
            word.start(): PersonMention(*word.span(), Owner.UNCLEAR, "speaker", bool(word["owns"]))
            for word in (words.first if is_typed else words.second).finditer(text)
        }
        greeted = [one.owner for one in named if stands_before(wording.GREETING, text, one.start)]
        if speaker == "document" and greeted:  # a letter
            pronouns |= {
                word.start(): PersonMention(
                    *word.span(), only(greeted), "addressee", bool(word["owns"])
                )
                for word in words.second.finditer(text)
            }
        for one in self._third_persons(text, named, words.third):
            if one.start not in pronouns:
                pronouns[one.start] = one
            elif Owner.OTHER in self._people.spoken_of and text[one.start].islower():
                # The Spanish "su" and the German "ihre" are "her" as well as "your".
                pronouns[one.start] = one._replace(owner=Owner.UNCLEAR, kind="described")
        return sorted([*named, *(one for one in pronouns.values() if one.start not in taken)])

    def _third_persons(
        self, text: str, named: Sequence[PersonMention], third: regex.Pattern[str]
    ) -> Iterator[PersonMention]:
        """A paragraph that opens with one person, and names no other, is about them."""
        edges = [0, *(gap.end() for gap in wording.PARAGRAPH_END.finditer(text)), len(text)]
        for start, end in pairwise(edges):
            here = _between(named, start, end)
            is_theirs = len(edges) > 2 and here and here[0].start == start
            owner = only((one.owner for one in here) if is_theirs else self._people.spoken_of)
            for word in third.finditer(text, start, end):
                yield PersonMention(*word.span(), owner, "pronoun")

    def _sentence(
        self, text: str, mentions: Sequence[PersonMention], end: int
    ) -> Iterator[Stretch]:
        named: set[Owner] = set()
        after_another = False
        ends = [*(one.start for one in mentions[1:]), end]
        for previous, one, until in zip([*mentions[:1], *mentions], mentions, ends, strict=False):
            stretch = self._stretch(text, one, named)
            after_another &= not text.endswith("\n", 0, one.start)
            if after_another and stretch.owner is Owner.REQUESTER:
                # "Tom from my office has HIV", "Tom and Maya have ...", "Tom, I think, has HIV"
                is_joined = one.kind == "name" and _is_joined(text, previous, one)
                if is_joined or not stands_before(wording.CLAUSE_START, text, one.start):
                    stretch = Stretch(one.start, Owner.UNCLEAR, is_stated=True)
                elif comma := wording.COMMA.search(text, one.end, until):
                    yield stretch
                    stretch = Stretch(comma.start(), Owner.UNCLEAR)
            yield stretch
            after_another |= one.kind == "described"
            if one.kind in ("name", "relation"):
                named.add(one.owner)
                after_another |= stretch.owner is Owner.OTHER
                # After "Tom wrote:", "I" is no longer the customer.
                if one.owner is Owner.REQUESTER and text.startswith(":", one.end):
                    self._voice = Owner.REQUESTER
                elif stretch.owner is Owner.OTHER and wording.QUOTES.search(text, one.end, until):
                    self._voice = Owner.UNCLEAR

    def _stretch(self, text: str, one: PersonMention, named: set[Owner]) -> Stretch:
        """`named` are those whom the sentence has named so far."""
        if one.kind == "speaker":
            is_anothers = self._voice is Owner.OTHER or self._voice is not self._people.customer
            return Stretch(one.start, self._voice, is_anothers, one.owns)
        if one.kind == "pronoun":
            is_plain = named == {Owner.OTHER} or named == self._people.spoken_of
            owner = only(named) if is_plain else one.owner
            return Stretch(one.start, owner, is_stated=Owner.OTHER in self._people.spoken_of)
        if one.kind == "described":
            is_stranger = not wording.THE_CUSTOMER.match(text, one.start)
            is_topic = bool(wording.SAYS_MORE.match(text, one.end))
            return Stretch(one.start, Owner.UNCLEAR, is_stranger and is_topic)
        if one.kind == "name" and one.owner is not Owner.REQUESTER and not _is_topic(text, one):
            return Stretch(one.start, Owner.UNCLEAR)
        return Stretch(one.start, one.owner, one.owner is not Owner.UNCLEAR, one.owns)


def _between(mentions: Sequence[PersonMention], start: int, end: int) -> Sequence[PersonMention]:
    first, after = (bisect_left(mentions, at, key=lambda one: one.start) for at in (start, end))
    return mentions[first:after]


def _is_joined(text: str, first: PersonMention, second: PersonMention) -> bool:
    return bool(wording.JOINED.fullmatch(text[first.end : second.start]))


def _is_topic(text: str, name: PersonMention) -> bool:
    """Not so in "I told Tom about the diabetes"."""
    return bool(
        stands_before(wording.CLAUSE_START, text, name.start)
        or wording.IS_SUBJECT.match(text, name.end)
        or wording.VALUE_FOLLOWS.match(text, name.end)
        or stands_before(wording.AFTER_OF, text, name.start)
    )


def _doubting_what_points_back(text: str, sentence: Sequence[Stretch]) -> Iterator[Stretch]:
    """In "I ordered insulin for my son", the insulin stands before its owner."""
    for one, following in pairwise(sentence):
        yield one
        is_theirs = one.owner is Owner.REQUESTER and following.owner is not Owner.REQUESTER
        line = text.rfind("\n", one.start, following.start) + 1
        if line and one.owner is not following.owner:  # a table's row, with the name not first
            yield Stretch(line, Owner.UNCLEAR, one.is_anothers or following.is_anothers)
        elif is_theirs and stands_before(wording.POINTS_BACK, text, following.start):
            clause = wording.LAST_CLAUSE.match(text, one.start, following.start)
            yield Stretch(clause.start() if clause else one.start, Owner.UNCLEAR)
    yield sentence[-1]
