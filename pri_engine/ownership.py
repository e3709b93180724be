"""Whose value a finding is, in a record that speaks of more than one person.

A value is someone else's only where the wording ties it to them. What to do with an unclear one is
for the caller: erasure forgets it, and access masks it.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import regex

from pri_engine.records import Record
from pri_engine.scores import Finding
from pri_engine.values import ValueIndex, canonical

_SELF = regex.compile(r"(?i)\b(?:i|me|my|mine|you|your|yours|ich|mein\w*|dein\w*)\b|[我您你]")
_THIRD_PERSON = regex.compile(
    r"(?i)\b(?:his|her|s?he (?:has|is|was|lives)|seine?|(?:er|sie) (?:hat|wohnt))\b|[他她]的?"
)
_INTRODUCTION = regex.compile(
    r"(?i)(?:\b(?:i['’]m|i am|my name is|this is|ich bin|ich heiße|mein name ist) |我是|我叫)$"
)
_TIED_TO_WHAT_FOLLOWS = regex.compile(
    r"(?i)['’]s?\W|的|\s*[(:<]|,? (?:who|whose|has|had|is|was|lives|suffers|can be|at|on|hat|wohnt)\b"
)
_TIED_TO_WHAT_PRECEDES = regex.compile(r"(?i)(?:\b(?:of|for|von) |name\\?\":\s*\\?\")$")
_SENTENCE_END = regex.compile(r"(?<!\b(?:Mrs?|Ms|Dr|St))[.!?]\s|[。！？}]|\n\n")


class Owner(StrEnum):
    REQUESTER = "requester"
    OTHER = "other"
    UNCLEAR = "unclear"


class _Anchor(NamedTuple):
    """A word that says whom the rest of its sentence is about."""

    position: int
    owner: Owner


def owners_of(
    record: Record, findings: Sequence[Finding], identifiers: Iterable[tuple[str, str]]
) -> list[Owner]:
    """One for each finding. `identifiers` are the requester's, as (attribute, value)."""
    known = ValueIndex((0, attribute, value) for attribute, value in identifiers)
    texts = [record.fields[f.field][f.start : f.end] for f in findings]
    requested = [_is_requested(f, text, known) for f, text in zip(findings, texts, strict=True)]
    names = {
        (f.field, f.start, f.end): Owner.REQUESTER if is_theirs else Owner.OTHER
        for f, is_theirs in zip(findings, requested, strict=True)
        if f.attribute == "name"
    }
    tied = _tied_owners(record, findings, names)
    values = [canonical(f.attribute, text) for f, text in zip(findings, texts, strict=True)]
    said: dict[str, set[Owner]] = {value: set() for value in values}
    for finding, value, is_theirs, owner in zip(findings, values, requested, tied, strict=True):
        named = names.get((finding.field, finding.start, finding.end), owner)
        said[value].add(Owner.REQUESTER if is_theirs else named)
    return [next(owner for owner in Owner if owner in said[value]) for value in values]


def _is_requested(finding: Finding, text: str, known: ValueIndex[int]) -> bool:
    """A part of their name is theirs where it stands alone, and not in a relative's full name."""
    is_part = finding.attribute != "name" or len(text.split()) == 1
    return any(one.certain or (is_part and one.attribute == "name") for one in known.find(text))


def _tied_owners(
    record: Record, findings: Sequence[Finding], names: dict[tuple[str, int, int], Owner]
) -> list[Owner]:
    customer = _customer(record, names)
    owners: dict[tuple[str, int], Owner] = {}
    asked_about = last_named = Owner.UNCLEAR
    for field, text in record.fields.items():
        here = sorted((start, end, who) for (f, start, end), who in names.items() if f == field)
        anchors = sorted(_anchors(text, here, customer, last_named, record.is_chat))
        ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
        for finding in (finding for finding in findings if finding.field == field):
            opening = max(end for end in ends if end <= finding.start)
            near = [a.owner for a in anchors if opening <= a.position <= finding.start]
            unanchored = Owner.UNCLEAR if anchors else asked_about
            owners[field, finding.start] = near[-1] if near else unanchored
        last_named = here[-1][2] if here else last_named
        # A question or a tool call says whom the next message is about.
        if not text.rstrip().endswith(("?", "？", "}")):
            asked_about = Owner.UNCLEAR
        elif anchors:
            asked_about = anchors[-1].owner
    return [owners[finding.field, finding.start] for finding in findings]


def _customer(record: Record, names: dict[tuple[str, int, int], Owner]) -> Owner:
    """Who says "I" in this record: the requester, unless only someone else introduces themselves."""
    typed = {turn.content for turn in record.prompt if turn.role == "user"}
    introduced = {
        owner
        for (field, start, _), owner in names.items()
        if record.fields[field] in typed and _INTRODUCTION.search(record.fields[field][:start])
    }
    return Owner.OTHER if introduced == {Owner.OTHER} else Owner.REQUESTER


def _anchors(
    text: str,
    names: Sequence[tuple[int, int, Owner]],
    customer: Owner,
    last_named: Owner,
    is_chat: bool,
) -> Iterator[_Anchor]:
    yield from (_Anchor(word.start(), customer) for word in _SELF.finditer(text))
    for start, end, owner in names:
        tied = _TIED_TO_WHAT_FOLLOWS.match(text, end) or _TIED_TO_WHAT_PRECEDES.search(text[:start])
        if tied or owner is Owner.REQUESTER:
            yield _Anchor(start, owner)
    # Where the requester is spoken of too, "her" could be either.
    if is_chat and all(owner is Owner.OTHER for _, _, owner in names):
        for word in _THIRD_PERSON.finditer(text):
            is_named = any(start < word.start() for start, _, _ in names)
            yield _Anchor(word.start(), Owner.OTHER if is_named else last_named)
