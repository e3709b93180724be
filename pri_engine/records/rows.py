"""What a file format gives the reader: rows that are cut apart, but not yet understood."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TextIO

from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_RECORD_CHARS

Notify = Callable[[str], None]

_UNDECODED = re.compile("[\udc80-\udcff]")
_HIGH_BYTE_RUN = re.compile(rb"[\xa1-\xff]{4}")


class Row(NamedTuple):
    """JSON stays text until it reaches a worker, so that reading does not limit a scan's speed."""

    line: int
    content: str | dict[str, Any]
    fault: str | None = None


def ignore(_message: str) -> None:
    """The `Notify` of callers that have nobody to tell."""


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Each line, cut just past the size limit so that a huge one never fills memory."""
    while line := text.readline(MAX_RECORD_CHARS + 1):
        rest = line
        while len(rest) > MAX_RECORD_CHARS and not rest.endswith(("\n", "\r")):
            rest = text.readline(MAX_RECORD_CHARS + 1)
        yield line


def as_unicode(text: str) -> str:
    """Read text that was not valid UTF-8 again, as Windows-1252."""
    if text.isascii() or not _UNDECODED.search(text):
        return text
    raw = text.encode("utf-8", "surrogateescape")
    # Western text has single accented letters. Runs of them are Chinese, Cyrillic or Greek
    # in another code page, and reading those as Windows-1252 would hide every name.
    if _HIGH_BYTE_RUN.search(raw):
        raise InputError("the text is neither UTF-8 nor Windows-1252; save the file as UTF-8")
    return raw.decode("cp1252", "replace")
