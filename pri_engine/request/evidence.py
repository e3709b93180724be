"""All of a record's text as one string, with who said each part and what was detected in it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple, Protocol

from pri_engine.records import Record, with_other_fields
from pri_engine.records.scores import Score
from pri_engine.records.shapes import ID_FIELD
from pri_engine.records.speakers import BY_ROLE
from pri_engine.scoring.engine import Engine
from pri_engine.values import fold

Speaker = Literal["user", "assistant", "system", "tool", "metadata"]

_FIELD_BREAK = "\n|\n"
_COLUMN_NAME = re.compile(r"#\d+\.key")
_REACH, _PARAGRAPH = 48, 400


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Detected(NamedTuple):
    attribute: str
    start: int
    end: int


class Evidence:
    """Every field counts, scored or not: an email in the metadata also says whose a record is."""

    def __init__(
        self,
        record: Record,
        score: Score | None = None,
        engine: Engine | None = None,
        *,
        in_table: bool = False,
    ) -> None:
        """`engine` scans the fields that `score` left out, if their findings are ever needed."""
        self.record, self._score, self._engine = record, score, engine
        self._fields = {
            name: text
            for name, text in with_other_fields(record, handles=True).fields.items()
            if not (in_table and _COLUMN_NAME.fullmatch(name))  # those come with every row
        }
        self._names = list(self._fields)
        self.text = _FIELD_BREAK.join(self._fields.values())

    @property
    def was_scanned(self) -> bool:
        return self._score is not None and self._score.error is None

    @cached_property
    def is_lower_case(self) -> bool:
        return self.text.islower()

    @cached_property
    def _starts(self) -> list[int]:
        sizes = (len(text) + len(_FIELD_BREAK) for text in self._fields.values())
        return list(accumulate(sizes, initial=0))

    @cached_property
    def detected(self) -> list[Detected]:
        findings = list(self._score.findings) if self._score else []
        others = {k: text for k, text in self._fields.items() if k not in self.record.fields}
        if self._engine and others:
            findings += next(
                self._engine.score_many([replace(self.record, fields=others)])
            ).findings
        starts = dict(zip(self._names, self._starts, strict=False))
        detected = (
            Detected(one.attribute, starts[one.field] + one.start, starts[one.field] + one.end)
            for one in findings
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

    def detected_at(self, span: Span, attribute: str = "name") -> list[Detected]:
        """Those that overlap a span. One attribute's findings do not overlap each other."""
        found = self.detected_as(attribute)
        first = bisect_right(found, span.start, key=lambda one: one.end)
        return found[first : bisect_left(found, span.end, key=lambda one: one.start)]

    @cached_property
    def _roles(self) -> dict[str, str]:
        return {turn.content: turn.role for turn in reversed(self.record.prompt)}

    def whole_fields(self) -> list[tuple[str, Detected]]:
        return [
            (name, Detected("", start, start + len(text)))
            for (name, text), start in zip(self._fields.items(), self._starts, strict=False)
        ]

    def text_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def field_of(self, span: Span) -> str:
        return self._names[bisect_right(self._starts, span.start) - 1]

    def fills_its_field(self, span: Span) -> bool:
        return not (self.before(span) + self.after(span)).strip(" <>.0")

    def before(self, span: Span) -> str:
        """The last words before a span in its field, folded."""
        text = self.text[max(0, span.start - _REACH) : span.start]
        return fold(text.rpartition(_FIELD_BREAK)[2])

    def after(self, span: Span) -> str:
        return fold(self.text[span.end : span.end + _REACH].partition(_FIELD_BREAK)[0])

    def question_before(self, span: Span) -> str:
        """The end of what a span may answer, folded. It may lie in the turn before."""
        return fold(self.text[max(0, span.start - 2 * _REACH) : span.start]).rpartition("?")[0]

    def around(self, span: Span) -> str:
        """A span with a few sentences of its field on either side."""
        before = self.text[max(0, span.start - _PARAGRAPH) : span.start]
        after = self.text[span.start : span.end + _PARAGRAPH]
        return before.rpartition(_FIELD_BREAK)[2] + after.partition(_FIELD_BREAK)[0]

    def speaker(self, span: Span) -> Speaker:
        record, field = self.record, self.field_of(span)
        if field not in record.fields or field.endswith((".name", ".from", ID_FIELD)):
            return "metadata"
        if field == record.answer_field and record.prompt:
            return "assistant"
        if "tool_calls" in field or "function_call" in field:
            return "tool"
        role = self._roles.get(self._fields[field], "")
        return "assistant" if "reasoning" in field else BY_ROLE.get(role, "user")
