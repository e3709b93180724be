"""The people that a record names, and which of them is speaking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

import regex

from pri_engine.ownership import wording
from pri_engine.ownership.wording import stands_before
from pri_engine.records import Record
from pri_engine.records.display import is_json
from pri_engine.records.scores import Finding
from pri_engine.records.speakers import speaker_of
from pri_engine.values import Occurrence, ValueIndex

# One of these says by itself whom a tool's result is about.
_TELLING = ("email", "phone", "us_ssn", "national_id", "passport", "medical_record_number")
_TITLE = regex.compile(rf"(?i)^{wording.TITLE}")


class Owner(StrEnum):
    REQUESTER = "requester"
    OTHER = "other"
    UNCLEAR = "unclear"


class Mention(NamedTuple):
    start: int
    end: int
    owner: Owner
    kind: Literal["name", "relation", "described", "identifier", "speaker", "addressee", "pronoun"]
    owns: bool = True
    """False for "I" and "you", after which a phone number may be anyone's."""


def only(owners: Iterable[Owner]) -> Owner:
    distinct = set(owners)
    return distinct.pop() if len(distinct) == 1 else Owner.UNCLEAR


class People:
    def __init__(
        self, record: Record, findings: Sequence[Finding], identifiers: Iterable[tuple[str, str]]
    ) -> None:
        given = [(0, attribute, value) for attribute, value in identifiers]
        self._record, self._known = record, ValueIndex(given)
        self._given = {attribute for _, attribute, _ in given}
        found: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            found[finding.field].append(finding)
        self.mentions = {
            field: sorted(m for m in self._in(field, found[field]) if not self._is_staff(field, m))
            for field in record.fields
        }
        """By field: names, relatives and the requester's identifiers, but not the staff."""
        everyone = [(field, one) for field, here in self.mentions.items() for one in here]
        self.has_others = any(one.owner is not Owner.REQUESTER for _, one in everyone)
        self.spoken_of = {one.owner for field, one in everyone if self._is_absent(field, one)}
        """Whom "she" or "his" may mean."""
        self.customer = self._customer(everyone)
        """Who says "I" in the user's turns or in plain text, and is "you" to the assistant."""

    def is_known(self, finding: Finding) -> bool:
        """Whether it is one of the values that the requester gave."""
        return any(one.certain for one in self._known.find(self.text_of(finding)))

    def owner_of_name(self, finding: Finding) -> Owner:
        """A part of their name is theirs where it stands alone, not in a relative's full name."""
        text = _TITLE.sub("", self.text_of(finding))
        found = [one for one in self._known.find(text) if one.attribute == "name"]
        if any(one.certain for one in found) or (found and len(text.split()) == 1):
            return Owner.REQUESTER
        return Owner.OTHER if "name" in self._given else Owner.UNCLEAR

    def text_of(self, finding: Finding) -> str:
        return self._record.fields[finding.field][finding.start : finding.end]

    def _in(self, field: str, found: Sequence[Finding]) -> Iterator[Mention]:
        text = self._record.fields[field]
        known = [one for one in self._known.find(text) if one.certain]
        theirs = {at for one in known for at in range(one.start, one.end)}
        names = {
            one.start: Mention(one.start, one.end, self.owner_of_name(one), "name")
            for one in found
            if one.attribute == "name" and theirs.isdisjoint(range(one.start, one.end))
        } | {one.start: _of_requester(one) for one in known if one.attribute == "name"}
        yield from names.values()
        yield from (_of_requester(one) for one in known if one.attribute in _TELLING)
        related: set[int] = set()
        for words in wording.RELATION.finditer(text):
            related.update(range(words.start(), words.end() + 1))
            named = names.get(words.end() + 1) or names.get(words.end() + 2)
            yield Mention(*words.span(), named.owner if named else Owner.OTHER, "relation")
        is_data = is_json(text)
        # A system prompt's "the customer" is nobody yet.
        if not is_data and speaker_of(self._record, field) != "system":
            for words in wording.DESCRIBED.finditer(text):
                if not (
                    words.end() + 1 in names or words.end() + 2 in names or words.end() in related
                ):
                    yield Mention(*words.span(), Owner.UNCLEAR, "described")
        if is_data or (field not in self._record.parts and wording.CUSTOMER_FIELD.search(field)):
            for one in found:
                if one.attribute in self._given.intersection(_TELLING) and one.start not in theirs:
                    yield Mention(one.start, one.end, Owner.UNCLEAR, "identifier")
        for key in wording.RELATIVES_FIELD.finditer(text) if is_data else ():
            yield Mention(*key.span(), Owner.UNCLEAR, "relation")

    def _is_staff(self, field: str, one: Mention) -> bool:
        if one.kind != "name" or one.owner is Owner.REQUESTER:
            return False
        speaker, text = speaker_of(self._record, field), self._record.fields[field]
        if speaker == "metadata":
            return bool(wording.STAFF_FIELD.search(field))
        if speaker == "user":
            return stands_before(wording.GREETING, text, one.start) and not _introduces(text, one)
        return speaker == "assistant" and self._record.is_chat and _introduces(text, one)

    def _is_absent(self, field: str, one: Mention) -> bool:
        is_label = speaker_of(self._record, field) == "metadata"
        return not is_label and self._claim(field, one) is not one.owner

    def _claim(self, field: str, one: Mention) -> Owner | None:
        """Who the customer is, if this mention says so."""
        speaker, text = speaker_of(self._record, field), self._record.fields[field]
        if speaker == "metadata":
            says_so = bool(wording.CUSTOMER_FIELD.search(field))
        elif speaker == "assistant":
            says_so = one.kind == "name" and stands_before(wording.GREETING, text, one.start)
        elif speaker not in ("user", "document") or one.kind == "described":
            says_so = False
        elif one.kind == "relation":  # "my wife, Maya Okafor"
            is_mine = wording.FIRST_PERSON.match(text, one.start)
            return Owner.OTHER if is_mine and one.owner is Owner.REQUESTER else None
        elif one.kind == "identifier":
            says_so = _is_called_mine(text, one)
        else:
            says_so = _introduces(text, one)
        return one.owner if says_so else None

    def _customer(self, everyone: Sequence[tuple[str, Mention]]) -> Owner:
        """The record was found as the requester's, so it is they unless it says otherwise."""
        if claims := [claim for field, one in everyone if (claim := self._claim(field, one))]:
            return only(claims)
        for field, one in everyone:
            text = self._record.fields[field]
            is_typed = speaker_of(self._record, field) in ("user", "document")
            if is_typed and (one.kind, one.owner) == ("name", Owner.REQUESTER):
                stands_apart = stands_before(wording.CLAUSE_START, text, one.start)
                if wording.IS_SUBJECT.match(text, one.end) or not stands_apart:
                    return Owner.UNCLEAR
        return Owner.REQUESTER


def _of_requester(value: Occurrence[int]) -> Mention:
    kind: Literal["name", "identifier"] = "name" if value.attribute == "name" else "identifier"
    return Mention(value.start, value.end, Owner.REQUESTER, kind)


def _introduces(text: str, name: Mention) -> bool:
    says_so = stands_before(wording.INTRODUCTION, text, name.start) or bool(
        wording.INTRODUCTION_AFTER.match(text, name.end)
    )
    return says_so and not text.startswith(("'s", "’s"), name.end)


def _is_called_mine(text: str, value: Mention) -> bool:
    words = wording.MINE.match(text, 0, value.start)
    return words is not None and not wording.RELATION.match(words[0])
