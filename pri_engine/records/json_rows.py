"""JSON Lines, and JSON documents of any size, cut into one text per record."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, TextIO

from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_DEEP, TOO_LARGE
from pri_engine.records.rows import Row, Segment, as_unicode, bounded_lines, is_fence
from pri_engine.records.values import as_text, is_binary

_CHUNK_CHARS = 1 << 20
_BLANK = " \t\r\n\ufeff\xa0\x1a"  # files joined with `cat` keep their BOMs; DOS ends with Ctrl-Z
_TOKEN = re.compile(
    r'"(?:[^"\\\n]++|\\.)*+(?:(?P<closed>")|(?P<half_escape>\\))?|[\[\]{},]|[^\s\[\]{},"]++'
)


def json_lines(text: TextIO, first_line: int = 1) -> Iterator[Segment]:
    for number, line in enumerate(bounded_lines(text), first_line):
        if len(line) > MAX_RECORD_CHARS:
            yield Segment("", Row(number, "", TOO_LARGE))
        elif (content := line.strip(_BLANK)) and not is_fence(content):
            yield Segment(line, Row(number, content), partial(_respelled, line))
        else:
            yield Segment(line)


def json_document(text: TextIO, first_line: int = 1) -> Iterator[Segment]:
    """The items of an array, or objects that each span lines. Only brackets are followed here.

    ijson gives no line numbers and no original text, and stops at the first broken record.
    """
    parts: list[str] = []
    line = first_line
    depth = size = 0
    in_array = False
    for gap, token in _tokens(text):
        line += gap.count("\n")
        if depth == 0:
            if token == ",":
                continue
            is_edge = token == ("]" if in_array else "[")
            if is_edge or is_fence(token):
                in_array ^= is_edge
                yield Segment(gap + token)
                continue
            parts, size, first_line = [], 0, line
        size += len(gap) + len(token)
        if size <= MAX_RECORD_CHARS:
            parts += (gap, token)
        depth = max(0, depth + (token in ("[", "{")) - (token in ("]", "}")))
        if depth == 0 and size > MAX_RECORD_CHARS:
            yield Segment("", Row(first_line, "", TOO_LARGE))
        elif depth == 0:
            raw = "".join(parts)
            row = Row(first_line, raw.strip())
            yield Segment(raw, row, partial(_respelled, raw), comma="," if in_array else "")
    if depth:
        cause = "a bracket is never closed; the rest was not read"
        yield Segment("", Row(first_line, "".join(parts), cause))
    elif in_array:
        yield Segment("", Row(line, "", "the array is never closed, so the file may be cut short"))
    yield Segment("]\n" if in_array else "\n")


def _respelled(raw: str, row: Mapping[str, object]) -> str:
    start, end = len(raw) - len(raw.lstrip(_BLANK)), len(raw.rstrip(_BLANK))
    return raw[:start] + as_json(row, ascii_only=raw.isascii()) + raw[end:]


def as_json(row: Mapping[str, object], ascii_only: bool = False) -> str:
    """One line. Bytes that are not text are written in Base64."""
    line = json.dumps(row, ensure_ascii=ascii_only, default=_plain)
    # Only escapes can carry half a surrogate pair, or a line separator past `splitlines`.
    return line if line.isprintable() else json.dumps(row, default=_plain)


def _plain(value: object) -> str:
    return b64encode(value).decode() if is_binary(value) else as_text(value)


def _tokens(text: TextIO) -> Iterator[tuple[str, str]]:
    """Each token with the white space before it. An oversized string comes in several."""
    pending = ""
    while True:
        chunk = text.read(_CHUNK_CHARS)
        buffer, pending, done = pending + chunk, "", 0
        for match in _TOKEN.finditer(buffer):
            may_go_on = chunk and match.end() == len(buffer) and not match["closed"]
            if may_go_on and len(match[0]) <= MAX_RECORD_CHARS:
                break
            if may_go_on and match[0].startswith('"'):
                pending = '"' + (match["half_escape"] or "")
            yield buffer[done : match.start()], match[0]
            done = match.end()
        pending += buffer[done:]
        if not chunk:
            return


def parse_json(text: str) -> Any:
    """Raises InputError with the cause, and never with the text."""
    text = as_unicode(text)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        what = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(f"not valid JSON: {what.lower()} at character {error.pos + 1}") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _without_lost_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs) and any(value[key] != item for key, item in pairs):
        raise InputError("the same key appears twice with different values; keep one")
    return value


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits  # int() is quadratic, and has a cap


# strict=False lets in the raw tabs that editors leave inside strings.
_DECODER = json.JSONDecoder(object_pairs_hook=_without_lost_keys, parse_int=_integer, strict=False)
