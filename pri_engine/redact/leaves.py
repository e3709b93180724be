"""A row as the texts that it is made of, and the same row with parts of them replaced.

JSON is edited where it stands and never written anew, be it the row or a tool call inside it.
So its spacing, escapes and numbers stay, and it stays valid. A number never becomes text, which
would change its column's type: unless a number takes its place, it is emptied.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records.json_rows import parse_json
from pri_engine.records.values import as_text, is_file
from pri_engine.values.escapes import Edit

Path = tuple[str | int, ...]
Value = tuple[str, str]
"""An attribute, and a value of it."""

_SHORTEST_EMBEDDING = 8
_TOKEN = re.compile(
    r'"(?P<string>(?:[^"\\]++|\\.)*+)"(?P<key>\s*:)?'
    rf"|\[(?:\s*-?\d\.\d[\d.eE+-]*+\s*,){{{_SHORTEST_EMBEDDING},}}+[\d\s.,eE+-]*+\]"
    r"|(?P<number>-?\d[\d.eE+-]*)|(?P<sign>[\[\]{},])",
    re.DOTALL,
)
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\?.", re.DOTALL | re.IGNORECASE)
NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_FREE = re.compile(b"\0+")
_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


class LeafSpan(NamedTuple):
    """A span of a leaf that spells `value`, or a part or a form of it."""

    start: int
    end: int
    attribute: str
    value: str


class Leaf:
    """One text of a row. If it is JSON, its strings and numbers are its `children`."""

    __slots__ = ("children", "end", "kept", "kind", "mentions", "path", "start", "text")

    def __init__(self, text: str, path: Path, kind: str = "string", start: int = 0, end: int = 0):
        """`kind` is string, key or number. `start` and `end` count in the JSON that holds it."""
        self.text, self.path, self.kind, self.start, self.end = text, path, kind, start, end
        self.mentions: list[LeafSpan] = []
        self.kept: list[tuple[int, int]] = []
        """Spans that the policy keeps or allows."""
        self.children: Sequence[Leaf] = (
            _tokens(text, path) if text[0] in "{[ \n\r\t" and _is_json(text) else ()
        )

    def pieces(self, start: int, end: int) -> Iterator[tuple["Leaf", int, int]]:
        """A span as spans of texts that are not JSON. What is only syntax has none."""
        if not self.children:
            yield self, start, end
            return
        first = bisect_right(self.children, start, key=lambda child: child.end)
        touched = self.children[first : bisect_left(self.children, end, key=lambda c: c.start)]
        for child in [child for child in touched if child.kind != "key"] or touched:
            if child.kind == "number":
                yield child, 0, len(child.text)
            elif span := covered(self.text[child.start : child.end], child.start, start, end):
                yield from child.pieces(*span)

    def mention(self, mentions: Sequence[LeafSpan], around: Sequence[tuple[int, int]] = ()) -> None:
        """Each takes, in turn, what is left of its span. `around` are spans to leave alone."""
        if len(mentions) == 1 and not (self.mentions or around):
            self.mentions += mentions
            return
        taken = bytearray(len(self.text))
        for start, end in (*(one[:2] for one in self.mentions), *around):
            taken[start:end] = b"\1" * (end - start)
        for one in mentions:
            for free in list(_FREE.finditer(taken, one.start, one.end)):
                if free.span() == one[:2]:
                    self.mentions.append(one)
                elif rest := _WORDS.search(self.text, *free.span()):
                    self.mentions.append(one._replace(start=rest.start(), end=rest.end()))
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
        self.mentions.sort()

    def edits(self, replacement: "Replacement") -> list[Edit]:
        if not self.children:
            return self._own_edits(replacement)
        found: list[Edit] = []
        for child in self.children:
            if not (child.mentions or child.children) or not (own := child.edits(replacement)):
                continue
            if child.kind == "number":
                new = spliced(child.text, own)
                found.append((child.start, child.end, new if NUMBER.fullmatch(new) else "null"))
                continue
            at, base = _offsets(self.text[child.start : child.end]), child.start
            found += ((base + at[a], base + at[b], escaped(new)) for a, b, new in own)
        return found

    def _own_edits(self, replacement: "Replacement") -> list[Edit]:
        """The words of a name that were found one by one still make one label."""
        edits: list[Edit] = []
        for one in self.mentions:
            start, new = one.start, replacement(self, one)
            goes_on = one.attribute == "name" and edits and edits[-1][2] == new
            if goes_on and self.text[edits[-1][1] : start] == " ":
                start = edits.pop()[0]
            edits.append((start, one.end, new))
        return edits


Replacement = Callable[[Leaf, LeafSpan], str]


class JsonRow:
    def __init__(self, text: str) -> None:
        """`text` is known to be valid."""
        self._root = Leaf("row", ())
        self._root.text, self._root.children = text, _tokens(text, ())
        self.leaves = descendants(self._root.children)

    def edited(self, replacement: Replacement) -> str:
        return spliced(self._root.text, self._root.edits(replacement))


class TableRow:
    """Its keys belong to the table, and each value keeps its column's type."""

    def __init__(self, row: Mapping[str, Any], numeric: Container[str] = ()) -> None:
        """`numeric` are the columns of numbers, in a format that has only text."""
        self._row, self._cells = row, {leaf.path: leaf for leaf in _cells(row, ())}
        for path, leaf in self._cells.items():
            if path[0] in numeric and NUMBER.fullmatch(leaf.text):
                leaf.kind = "number"
        self.leaves = descendants(list(self._cells.values()))

    def edited(self, replacement: Replacement) -> Mapping[str, Any]:
        row: Any = self._row
        for path, leaf in self._cells.items():
            if edits := leaf.edits(replacement):
                new = spliced(leaf.text, edits)
                row = _with(
                    row, path, new if leaf.kind != "number" or NUMBER.fullmatch(new) else ""
                )
        return dict(row)


def descendants(leaves: Sequence[Leaf]) -> Sequence[Leaf]:
    """With all that they hold, in reading order."""
    if not any(leaf.children for leaf in leaves):
        return leaves
    return [one for leaf in leaves for one in (leaf, *descendants(leaf.children))]


def spliced(text: str, edits: list[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def escaped(text: str) -> str:
    return encode_basestring(text)[1:-1]


def covered(raw: str, at: int, start: int, end: int) -> tuple[int, int] | None:
    """What a span covers of the text of a JSON string, which is written as `raw` from `at`."""
    offsets = _offsets(raw)
    first = max(0, bisect_right(offsets, start - at) - 1)
    last = min(len(offsets) - 1, bisect_left(offsets, end - at))
    return (first, last) if first < last else None


@lru_cache(maxsize=2)  # a long string has many spans, which come one after another
def _offsets(raw: str) -> Sequence[int]:
    """Where each character of a JSON string is written, and then its end."""
    if "\\" not in raw:
        return range(len(raw) + 1)
    return [*(character.start() for character in _CHARACTER.finditer(raw)), len(raw)]


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        parse_json(text)
    except InputError:
        return False
    return True


def _tokens(text: str, path: Path) -> list[Leaf]:
    leaves, steps = [], list(path)
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "sign":
            if token[0] in "[{":
                steps.append(0 if token[0] == "[" else "")
            elif token[0] != ",":
                steps.pop()
            elif isinstance(steps[-1], int):
                steps[-1] += 1
        elif kind == "number":
            leaves.append(Leaf(as_text(parse_json(token[0])), tuple(steps), kind, *token.span()))
        elif kind:
            raw = token["string"]
            value = as_text(json.loads(f'"{raw}"', strict=False)) if "\\" in raw else raw
            if kind == "key":
                steps[-1] = value
            if value and not is_file(value):
                leaves.append(Leaf(value, tuple(steps), kind, *token.span("string")))
    return leaves


def _cells(value: Any, path: Path) -> Iterator[Leaf]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _cells(item, (*path, key))
    elif isinstance(value, list | tuple):
        is_embedding = len(value) > _SHORTEST_EMBEDDING and all(
            isinstance(item, float) and abs(item) < 10 for item in value
        )
        for index, item in enumerate(() if is_embedding else value):
            yield from _cells(item, (*path, index))
    elif not (isinstance(value, bool) or is_file(value)) and (text := as_text(value)):
        yield Leaf(text, path, "number" if isinstance(value, int | float | Decimal) else "string")


def _with(value: Any, path: Path, text: str) -> Any:
    """A copy that shares all else with the original, which tells the writer what is unchanged."""
    if not path:
        return _as_type_of(value, text)
    copy: Any = dict(value) if isinstance(value, Mapping) else list(value)
    copy[path[0]] = _with(value[path[0]], path[1:], text)
    return tuple(copy) if isinstance(value, tuple) else copy


def _as_type_of(old: object, text: str) -> object:
    """None where the column cannot hold it, as a column of numbers cannot hold a label."""
    if isinstance(old, str | bytes):
        return text if isinstance(old, str) else text.encode()
    try:
        if isinstance(old, date):
            return type(old).fromisoformat(text)
        return type(old)(text) if isinstance(old, int | float | Decimal) else None
    except (ValueError, ArithmeticError):
        return None
