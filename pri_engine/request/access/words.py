"""The words of a record's passages, each tagged as a listed word or as somebody's value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pri_engine.attributes import about
from pri_engine.detect.wordkinds import is_given, word_kind
from pri_engine.ownership import Owner, Ownership
from pri_engine.records import Record, Span
from pri_engine.records.scores import Finding
from pri_engine.request.access.cutting import CopyPassage
from pri_engine.request.access.sentences import (
    FOREIGN,
    GIVEN,
    HALF_WORD,
    NAME,
    NUMBER,
    TOPICS,
    VALUE,
)
from pri_engine.request.phrases import Phrase, best_language, read_phrases
from pri_engine.values import ValueIndex, canonical
from pri_engine.values.names import is_unspaced

UNCLEAR = "unclear"
TRAIT = "trait"
"""Tags of a value: its wording names no owner; it describes many people."""

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CALLED = re.compile(r"\s*(?:[,.!?，。！？]|$)")


class RecordWords:
    def __init__(
        self, record: Record, findings: Sequence[Finding], known: Sequence[tuple[str, str]]
    ) -> None:
        """`known` are the attributes and values that the request gives."""
        self.record = record
        self.ownership = Ownership(record, findings, known)
        self.given_attributes = {attribute for attribute, _ in known}
        index = ValueIndex((0, kind, value) for kind, value in known if not about(kind).is_trait)
        self.given: list[Span] = []
        self._values: dict[str, list[tuple[Span, frozenset[str]]]] = defaultdict(list)
        parts = []
        for field, text in record.fields.items():
            for one in index.find(text):
                span = Span(one.attribute, field, one.start, one.end)
                if one.certain and not about(one.attribute).is_descriptive:
                    self.given.append(span)
                    self._add(span, NAME if one.attribute == "name" else GIVEN)
                elif one.attribute == "name":
                    parts.append(span)
        for found, owner in zip(findings, self.ownership.owners(), strict=True):
            span = Span(found.attribute, found.field, found.start, found.end)
            if span.attribute == "name" and owner is Owner.REQUESTER:
                parts.append(span)
            elif span.attribute == "name" or owner is Owner.OTHER:
                self._add(span, FOREIGN)
            else:
                is_trait = about(span.attribute).is_trait
                self._add(span, VALUE, *[UNCLEAR] * (owner is Owner.UNCLEAR), *[TRAIT] * is_trait)
        for span in parts:
            self._add(span, self._part_of_their_name(span))

    def of(self, passage: CopyPassage) -> list[Phrase]:
        """Without an entry's key."""
        start, end = passage.value_start, passage.end
        words, at = list[Phrase](), start
        for span, tags in sorted(self._values[passage.field], key=lambda one: one[0].start):
            if span.start < end and span.end > start:
                words += self._between(passage, at, max(at, span.start))
                words.append(Phrase(span.start, span.end, tags))
                at = min(span.end, end)
        words += self._between(passage, at, end)
        others = self.ownership.about_others(passage.field)
        said = [word.start for word in words if not word.has("conjunction")]
        if any(first <= at < last for first, last in others for at in said):
            words.append(Phrase(start, end, frozenset([FOREIGN])))
        return words

    def theirs(self, field: str) -> list[Span]:
        """The values that are the person's, wherever their passage is shown."""
        return [span for span, tags in self._values[field] if tags & {NAME, GIVEN, VALUE}]

    def label(self, label: str) -> list[Phrase]:
        spaced = _CAMEL.sub(" ", label)
        words = read_phrases(spaced, TOPICS, best_language(spaced, TOPICS))
        return [_unlisted(spaced, word) if not word.tags else word for word in words]

    def value_at(self, field: str, word: Phrase) -> Span | None:
        spans = (span for span, _ in self._values[field] if span.start == word.start)
        return next(spans, None)

    def key_of(self, span: Span) -> str:
        """The same for each spelling of a value."""
        return canonical(span.attribute, self.record.fields[span.field][span.start : span.end])

    def _add(self, span: Span, *tags: str) -> None:
        """Of two that overlap, the first stays."""
        here = self._values[span.field]
        if not any(one.start < span.end and span.start < one.end for one, _ in here):
            here.append((span, frozenset(tags)))

    def _part_of_their_name(self, span: Span) -> str:
        """ "Thanks, Maya" is said to them, but "Mr Okafor" may be their father."""
        if not self.given:  # counsel has read the record, and found it to be theirs
            return NAME
        text = self.record.fields[span.field]
        before = read_phrases(text, TOPICS, None, max(0, span.start - 30), span.start)
        lead = [word for word in before if not word.has("title")][-1:]
        is_greeted = any(word.has("greeting", "introduction") for word in lead)
        is_called = text[: span.start].rstrip().endswith((",", "，")) or not lead
        return "filler" if is_greeted or (is_called and _CALLED.match(text, span.end)) else FOREIGN

    def _between(self, passage: CopyPassage, start: int, end: int) -> Iterator[Phrase]:
        text = self.record.fields[passage.field]
        for word in read_phrases(text, TOPICS, passage.language, start, end):
            yield word if word.tags else _unlisted(text, word)


def _unlisted(text: str, word: Phrase) -> Phrase:
    written = text[word.start : word.end]
    if any(map(str.isdigit, written)):
        return word._replace(tags=frozenset([NUMBER]))
    if is_unspaced(written):
        return word._replace(tags=frozenset([HALF_WORD]))
    # The detector may miss a name that is typed in small letters.
    is_name = is_given(word_kind(written.lower()))
    return word._replace(tags=frozenset([FOREIGN])) if is_name else word
