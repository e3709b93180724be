"""All of a record's text as one string, with who said each part and what was detected in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol

from pri_engine.records import Record, Speaker, speaker_of
from pri_engine.records.scores import Finding
from pri_engine.values import fold

_FIELD_BREAK = "\n|\n"
_REACH, _PARAGRAPH = 48, 400
_MARKUP = re.compile(r"\*+|`|</?[a-z]{1,6}>")


class Extent(Protocol):
    """A stretch of a `RecordText`."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Detected(NamedTuple):
    attribute: str
    start: int
    end: int


class RecordText:
    def __init__(
        self, record: Record, findings: Sequence[Finding] = (), *, was_scanned: bool = True
    ) -> None:
        self.record, self._findings, self.was_scanned = record, findings, was_scanned
        self._names = list(record.fields)
        self.text = _FIELD_BREAK.join(record.fields.values())

    @cached_property
    def findings(self) -> Sequence[Finding]:
        return self._findings

    @cached_property
    def is_lower_case(self) -> bool:
        return self.text.islower()

    @cached_property
    def _starts(self) -> list[int]:
        sizes = (len(text) + len(_FIELD_BREAK) for text in self.record.fields.values())
        return list(accumulate(sizes, initial=0))

    @cached_property
    def starts(self) -> dict[str, int]:
        """Where each field begins."""
        return dict(zip(self._names, self._starts, strict=False))

    @cached_property
    def detected(self) -> list[Detected]:
        starts = self.starts
        detected = (
            Detected(one.attribute, starts[one.field] + one.start, starts[one.field] + one.end)
            for one in self.findings
            if one.field in starts
        )
        return sorted(detected, key=lambda one: one.start)

    @cached_property
    def _by_attribute(self) -> dict[str, list[Detected]]:
        found: dict[str, list[Detected]] = {}
        for one in self.detected:
            found.setdefault(one.attribute, []).append(one)
        return found

    def detected_as(self, attribute: str) -> list[Detected]:
        return self._by_attribute.get(attribute, [])

    def detected_at(self, span: Extent, attribute: str = "name") -> list[Detected]:
        """Those that overlap a span. One attribute's findings do not overlap each other."""
        found = self.detected_as(attribute)
        first = bisect_right(found, span.start, key=lambda one: one.end)
        return found[first : bisect_left(found, span.end, key=lambda one: one.start)]

    def whole_fields(self) -> list[tuple[str, Detected]]:
        return [
            (name, Detected("", start, start + len(self.record.fields[name])))
            for name, start in self.starts.items()
        ]

    def text_of(self, span: Extent) -> str:
        return self.text[span.start : span.end]

    def field_of(self, span: Extent) -> str:
        return self._names[bisect_right(self._starts, span.start) - 1]

    def speaker(self, span: Extent) -> Speaker:
        part = self.record.parts.get(field := self.field_of(span))
        return "metadata" if part and part.kind == "label" else speaker_of(self.record, field)

    def is_typed(self, span: Extent) -> bool:
        """Whether the customer wrote it, or whoever wrote a plain text."""
        return self.speaker(span) in ("user", "document")

    def fills_its_field(self, span: Extent) -> bool:
        return not (self.before(span) + self.after(span)).strip(" <>.0")

    def before(self, span: Extent) -> str:
        """The last words before a span in its field, folded and without emphasis."""
        text = self.text[max(0, span.start - _REACH) : span.start]
        return _MARKUP.sub("", fold(text.rpartition(_FIELD_BREAK)[2]))

    def after(self, span: Extent) -> str:
        return fold(self.written_after(span))

    def written_after(self, span: Extent) -> str:
        """With its capitals."""
        return _MARKUP.sub("", self.text[span.end : span.end + _REACH].partition(_FIELD_BREAK)[0])

    def question_before(self, span: Extent) -> str:
        """The end of what a span may answer, folded. It may lie in the turn before."""
        return fold(self.text[max(0, span.start - 2 * _REACH) : span.start]).rpartition("?")[0]

    def around(self, span: Extent) -> str:
        """A span with a few sentences of its field on either side."""
        before = self.text[max(0, span.start - _PARAGRAPH) : span.start]
        after = self.text[span.start : span.end + _PARAGRAPH]
        return before.rpartition(_FIELD_BREAK)[2] + after.partition(_FIELD_BREAK)[0]
