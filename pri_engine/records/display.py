"""A record as people read it: speaker by speaker, with tool calls as lines, and spans marked."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pri_engine.records import Record
from pri_engine.records.speakers import SPEAKER_TITLES, Speaker, speaker_of

HIDDEN = "hidden"
"""The kind of a mark whose text is left out, with the label in its place."""

JSON_TOKEN = re.compile(r'"(?P<text>(?:[^"\\]|\\.)*)"(?P<colon>\s*:)?|[\[\]{}]|[^\s,\[\]{}"]+')
_JSON_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')


class Mark(NamedTuple):
    start: int
    end: int
    kind: str
    label: str = ""

    @property
    def hides(self) -> bool:
        return self.kind == HIDDEN


class Piece(NamedTuple):
    text: str
    kind: str = ""
    label: str = ""


class Line(NamedTuple):
    pieces: list[Piece]
    key: Sequence[Piece] = ()
    depth: int = 0


@dataclass(frozen=True)
class Message:
    speaker: Speaker
    title: str
    lines: list[Line]


def conversation(record: Record, marks: Mapping[str, Sequence[Mark]]) -> list[Message]:
    """`marks` are by field. Where two overlap, the one that starts first is kept whole."""
    messages, other_fields = [], []
    tools = {f"{f.removesuffix('.arguments')}.name" for f in record.fields if ".arguments" in f}
    for field, text in record.fields.items():
        here, speaker = marks.get(field, ()), speaker_of(record, field)
        if field in tools:
            continue
        if speaker == "metadata":
            name = field.removesuffix(".value").replace("_", " ").replace(".", " › ")
            other_fields.append(Line(pieces(text, here), [Piece(name)]))
        else:
            lines = [Line(pieces(text, here))]
            if is_json(text):
                lines = list(_joining_hidden(_json_lines(text, here)))
            if (tool := f"{field.removesuffix('.arguments')}.name") in record.fields:
                named = pieces(record.fields[tool], marks.get(tool, ()))
                lines.insert(0, Line(named, [Piece("tool")]))
            messages.append(Message(speaker, _title(record, field, speaker), lines))
    if other_fields:
        messages.append(Message("metadata", SPEAKER_TITLES["metadata"], other_fields))
    return messages


def pieces(text: str, marks: Sequence[Mark], start: int = 0, end: int | None = None) -> list[Piece]:
    """A part of a text, cut at the edges of its marks."""
    end = len(text) if end is None else end
    cut, at = [], start
    for mark in sorted((m for m in marks if m.start < end and m.end > start), key=_longest_first):
        first, last = max(mark.start, at), min(mark.end, end)
        if first < last:
            cut.append(Piece(text[at:first]))
            if not (mark.hides and mark.start < at and at > start):
                cut.append(Piece(mark.label if mark.hides else text[first:last], *mark[2:4]))
            at = last
    return [piece for piece in (*cut, Piece(text[at:end])) if piece.text]


def is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and bool(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _longest_first(mark: Mark) -> tuple[int, int]:
    return mark.start, -mark.end


def _title(record: Record, field: str, speaker: Speaker) -> str:
    kind = record.parts[field].kind
    if kind == "reasoning":
        return "Assistant's reasoning"
    if speaker == "tool":
        return "Tool call" if kind == "call" else "Tool result"
    return SPEAKER_TITLES[speaker]


def _json_lines(text: str, marks: Sequence[Mark]) -> Iterator[Line]:
    """Read by tokens, since the marks count characters of the text as it is stored."""
    key: list[Piece] = []
    indents: list[bool] = []
    for token in JSON_TOKEN.finditer(text):
        if token[0] in ("{", "["):
            if key:
                yield Line([], key, sum(indents))
            indents.append(bool(key))
            key = []
        elif token[0] in ("}", "]"):
            indents.pop()
        else:
            span = token.span() if token["text"] is None else token.span("text")
            cut = [one._replace(text=_unescaped(one.text)) for one in pieces(text, marks, *span)]
            if token["colon"]:
                key = [one._replace(text=one.text.replace("_", " ")) for one in cut]
            else:
                yield Line(cut, key, sum(indents))
                key = []


def _joining_hidden(lines: Iterator[Line]) -> Iterator[Line]:
    """An object that is hidden whole takes one line."""
    for is_hidden, run in groupby(lines, _is_hidden):
        if is_hidden:
            first = next(run)
            yield Line(list(first.key), (), first.depth)
        else:
            yield from run


def _is_hidden(line: Line) -> bool:
    return bool(line.key) and all(one.kind == HIDDEN for one in (*line.key, *line.pieces))


def _unescaped(text: str) -> str:
    plain = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    return plain.encode(errors="replace").decode()  # half of a surrogate pair cannot be written
