"""Reads a text as it would be shown: without Markdown and HTML, and with a form's two halves of a
name side by side.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from pri_engine.values.escapes import Edit, Rewritten, readings
from pri_engine.values.folding import squash
from pri_engine.values.wording import listed

_NEXT_CELL, _NEXT_ROW = "\t", " ; "
_LONGEST_TAG = 200
_TAG = rf"</?[a-zA-Z][\w:-]*+(?:[\s/][^<>]{{0,{_LONGEST_TAG}}})?>|<!--[^<>]{{0,{_LONGEST_TAG}}}>"
_INLINE = re.compile(
    r"</?(?:a|abbr|b|bdi|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong|sub"
    r"|sup|tt|u|var|wbr)\b[^<>]*>|<!--[^<>]*>",
    re.IGNORECASE,
)
_MARK = (
    rf"{_TAG}|\]\([^()\s]{{0,{_LONGEST_TAG}}}\)|[*`|]|~~|\[(?=[^\W_])|\](?<=[^\W_]\])"
    r"|_(?<![^\W_]_)|_(?![^\W_])"  # inside a word, it is no emphasis
    r"""|["'] ?[,;] ?["']|[,;](?<=[^\W\d_][,;])(?=[^\W\d_])"""  # between two cells
)
_OPENS = r"""(?=[<\[\]*`|~_"',;])"""  # lets the search skip plain text
_MARKUP = re.compile(rf"{_OPENS}(?:{_MARK})(?:\s*+(?:{_MARK}))*+[ \t]*+")
_ROW_END = re.compile(r"\|\s*\n\s*\||</tr\b", re.IGNORECASE)
_CELL_END = re.compile(r"[|,;]|</t[dh]\b", re.IGNORECASE)
_OPEN_TAG = re.compile(rf"<(?:/?[a-zA-Z]|!--)[^<>]{{0,{_LONGEST_TAG + 20}}}\Z")

_VALUE = r"[^\W\d_](?:[ '’.-]?[^\W\d_]){0,40}+"
_FIELD = re.compile(
    rf"""[:=|>](?<![:=|]{{2}})(?=(?:[\s"'*_`:|]|{_TAG}){{0,48}}+(?P<value>{_VALUE}))"""
)
_AFTER_A_LABEL = re.compile(r"(?:</\w+>?|[\W_])*\Z")
_LABEL_WORD = re.compile(r"[^\W\d_a-z]*+[^\W\d_A-Z]*+")
_LONGEST_LABEL = 64
_FARTHEST_FIELD = 200
_EITHER = "name_label"


def without_markup(reading: Rewritten) -> Rewritten:
    return reading.edited(_markup(reading.text))


def _markup(text: str) -> Iterator[Edit]:
    done = 0
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        start = done + len(text[done:start].rstrip(" \t"))
        marks, done = _INLINE.sub("", text[start:end]), end
        if _ROW_END.search(marks):
            yield start, end, _NEXT_ROW
        elif _CELL_END.search(marks):
            yield start, end, _NEXT_CELL
        else:  # <b>M</b>aya is one word, and <b>Maya</b><i>Okafor</i> two
            parts_words = text[start - 1 : start].islower() and text[end : end + 1].isupper()
            yield start, end, " " * (parts_words or bool(re.search(r"[\s<]", marks)))


class _Field(NamedTuple):
    kind: str
    label: int
    """An offset at which, or after which, its label starts."""
    start: int
    end: int


@cache
def _labels() -> dict[str, str]:
    kinds = (_EITHER, "given_label", "family_label")
    return {squash(label): kind for kind in kinds for label in listed(kind)}


@cache
def _halves() -> AhoCorasick:
    """Every pair of fields has one of these labels."""
    return AhoCorasick([label for label, kind in _labels().items() if kind != _EITHER])


def with_names_joined(reading: Rewritten) -> list[Rewritten]:
    """Without what stands between `first_name: Maya` and `last_name: Okafor`."""
    if not _halves().find_matches_as_indexes(squash(reading.text)):  # most texts, and quickly
        return []
    return [
        reading.edited((one.end, other.start, _NEXT_CELL) for one, other in pairs if other)
        for pairs in _pairings(reading.text)
    ]


def unfinished_markup(text: str) -> int:
    """Where a tag starts that is still open, or a field whose other half may still come."""
    starts = [len(text)]
    for reading in readings(text):
        own = [tag.start()] if (tag := _OPEN_TAG.search(reading.text)) else []
        for *_, (last, other) in _pairings(reading.text):
            if not other and _may_go_on(reading.text, last.end, len(reading.text)):
                own.append(last.label)
        starts += (reading.original_span(start, start + 1)[0] for start in own)
    return min(starts)


def outside_a_pair(text: str, at: int) -> int:
    """The last offset up to `at` from which a name's fields pair up as in the whole text."""
    extents = [
        reading.original_span(one.label, other.end)
        for reading in readings(text)
        for pairs in _pairings(reading.text)
        for one, other in pairs
        if other
    ]
    for start, end in sorted(extents, reverse=True):
        at = start if start < at < end else at
    return at


def _pairings(text: str) -> list[list[tuple[_Field, _Field | None]]]:
    """A field that is only called "name" may be a half of the name, or a firm's. Both are tried."""
    fields = list({field.start: field for field in _fields(text)}.values())
    definite = [field for field in fields if field.kind != _EITHER]
    choices = [fields] if definite == fields else [fields, definite]
    return [_in_pairs(text, own) for own in choices if own]


def _in_pairs(text: str, fields: list[_Field]) -> list[tuple[_Field, _Field | None]]:
    pairs: list[tuple[_Field, _Field | None]] = []
    for field in fields:
        first, second = pairs[-1] if pairs else (field, field)
        is_other_half = not second and first.kind != field.kind and first.end <= field.start
        if is_other_half and _may_go_on(text, first.end, field.start):
            pairs[-1] = first, field
        else:
            pairs.append((field, None))
    return pairs


def _may_go_on(text: str, start: int, end: int) -> bool:
    return end - start <= _FARTHEST_FIELD and "}" not in text[start:end]


def _fields(text: str) -> Iterator[_Field]:
    for match in _FIELD.finditer(text):
        reach = max(0, match.start() - _LONGEST_LABEL)
        before = _AFTER_A_LABEL.sub("", text[reach : match.start()], count=1)
        said = [word for word in _LABEL_WORD.finditer(before) if word[0]][-3:]
        for word in said:
            kind = _labels().get(squash(before[word.start() :]))
            if kind and squash(match["value"]) not in _labels():  # not a table's next heading
                yield _Field(kind, reach + word.start(), *match.span("value"))
                break
