"""What a file format gives the reader: rows that are cut apart, but not yet understood."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TextIO

from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_RECORD_CHARS

Notify = Callable[[str], None]

_UNDECODED = re.compile("[\udc80-\udcff]")
# É or ß before a closing quote happens to be valid UTF-8, for letters that are hardly used.
_WINDOWS_1252 = re.compile("[\udc80-\udcff\u0240-\u027f\u07c0-\u07ff]+")
_HIGH_BYTE_RUN = re.compile(rb"[\xa1-\xff]{4}")


class Row(NamedTuple):
    """JSON stays text until it reaches a worker, so that reading does not limit a scan's speed."""

    line: int
    content: str | dict[str, Any]
    fault: str | None = None
    title: str = ""
    """On a table's first row, the text above its header, and a workbook's comments."""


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
    """Read the bytes that were not UTF-8 as Windows-1252, and leave the rest alone."""
    if text.isascii() or not (strays := _UNDECODED.findall(text)):
        return text
    # Read as Windows-1252, Chinese or Cyrillic in its own code page would hide every name.
    if len(strays) > 1 and _HIGH_BYTE_RUN.search(_as_bytes(text)):
        raise InputError("the text is neither UTF-8 nor Windows-1252; give its --encoding")
    return _WINDOWS_1252.sub(lambda run: _as_bytes(run[0]).decode("cp1252", "replace"), text)


def spelled_like(raw: str, text: str) -> str:
    """`text`, to be written in Windows-1252 if `raw` was and it has the letters."""
    if _UNDECODED.search(raw) and _UNDECODED.sub("", raw).isascii():
        with suppress(UnicodeEncodeError):
            return text.encode("cp1252", "surrogateescape").decode("ascii", "surrogateescape")
    return text


def _as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
