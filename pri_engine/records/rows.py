"""What a file format gives the reader: rows that are cut apart, but not yet understood."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TextIO

from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_LARGE
from pri_engine.records.scrubbing import Scrub

Notify = Callable[[str], None]

_FENCE = re.compile(r"```\w*\s*")
_WRONG_ENCODING = "the text is not in the encoding that the file was read in; give --encoding"
_UNDECODED = re.compile("[\udc80-\udcff]")


class Row(NamedTuple):
    """JSON stays text until it reaches a worker, so that reading does not limit a scan's speed."""

    line: int
    content: str | dict[str, Any]
    fault: str | None = None
    title: str = ""
    """On a file's first row, the title above it, and a workbook's comments and sheet names."""


Edited = bool | Mapping[str, object] | str
"""True keeps a row byte for byte and False drops it. A row is written in its place, as is JSON
text where the row's `content` is such text."""
Edit = Callable[[Row], Edited]


class Segment(NamedTuple):
    """A stretch of a text file, letter for letter: a row, or what lies between rows."""

    raw: str
    row: Row | None = None
    respell: Callable[[Mapping[str, object]], str] | None = None
    """Writes another row as this one was written."""
    scrubbed: Callable[[Scrub], str] | None = None
    """Writes a title or a header, which is no row but may name someone."""
    comma: str = ""
    """What parts it from the row before, if a copy has one."""


def titled(lines: Sequence[str], title: str, segments: Iterator[Segment]) -> Iterator[Segment]:
    """The lines above a file's rows, and then the rows. The first row carries the title."""
    yield from (Segment(line, scrubbed=partial(_scrubbed_line, line)) for line in lines)
    for segment in segments:
        yield segment._replace(row=segment.row and segment.row._replace(title=title))
        if segment.row:
            break
    yield from segments


def _scrubbed_line(line: str, scrub: Scrub) -> str:
    return scrub(line.rstrip("\r\n")) + line_end(line)


def is_fence(line: str) -> bool:
    """Records that were copied from a chat or a README stand between two such lines."""
    return bool(_FENCE.fullmatch(line))


def ignore(_message: str) -> None:
    """The `Notify` of callers that have nobody to tell."""


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Each line, cut just past the size limit so that a huge one never fills memory."""
    while line := text.readline(MAX_RECORD_CHARS + 1):
        rest = line
        while len(rest) > MAX_RECORD_CHARS and not rest.endswith(("\n", "\r")):
            rest = text.readline(MAX_RECORD_CHARS + 1)
        yield line


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def as_unicode(text: str) -> str:
    """Raises InputError if some of the text's bytes did not decode."""
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError(_WRONG_ENCODING)
    return text


def text_row(line: int, raw: str, cells: dict[str, str]) -> Row:
    """The row that `raw` spells, or a broken one if that is too long or did not decode."""
    if len(raw) > MAX_RECORD_CHARS:
        return Row(line, "", TOO_LARGE)
    return Row(line, raw, _WRONG_ENCODING) if _UNDECODED.search(raw) else Row(line, cells)


def plain_lines(text: TextIO) -> Iterator[Segment]:
    """A record for each line, as the `datasets` library reads text."""
    for number, line in enumerate(bounded_lines(text), 1):
        row = text_row(number, line, {"text": line.rstrip("\r\n")})
        yield Segment(line, row if line.strip() else None, partial(_respelled_line, line))


def _respelled_line(line: str, row: Mapping[str, object]) -> str:
    return f"{row['text']}{line_end(line)}"
