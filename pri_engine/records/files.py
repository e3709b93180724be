"""Opens a text file however it was saved: gzipped or not, in UTF-8, -16, -32 or Windows-1252."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import IO, Any, TextIO

from pri_engine.errors import FileError

STDIN = "-"
_HEAD_BYTES = 4096
_GZIP_MAGIC = b"\x1f\x8b"
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class _Replayed(io.RawIOBase):
    """Gives back bytes already read, then the rest. A pipe can neither seek nor peek far."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._head[: len(buffer)] or self._rest.read1(len(buffer))
        self._head = self._head[len(chunk) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _with_head(stream: Any) -> tuple[bytes, IO[bytes]]:
    head = stream.read(_HEAD_BYTES)
    return head, io.BufferedReader(_Replayed(head, stream))


@contextmanager
def open_bytes(path: str | PathLike[str]) -> Iterator[tuple[bytes, IO[bytes]]]:
    """The first bytes of a file's uncompressed content, and a stream of all of it."""
    with ExitStack() as stack:
        try:
            source = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise FileError(path, error.strerror or "cannot be opened") from None
        try:
            head, stream = _with_head(source)
            if head.startswith(_GZIP_MAGIC):
                head, stream = _with_head(stack.enter_context(gzip.GzipFile(fileobj=stream)))
            yield head, stream
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise FileError(path, "the gzip data is cut short or damaged") from None


def decode(head: bytes, stream: IO[bytes]) -> TextIO:
    """Text with its line ends untouched. Bytes that do not decode become lone surrogates."""
    encoding = _encoding(head)
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline="")


def decode_head(head: bytes) -> str:
    return head.decode(_encoding(head), "replace")


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    # UTF-16 without a BOM: ASCII punctuation and keys put a zero in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


@contextmanager
def open_text(path: str | PathLike[str]) -> Iterator[TextIO]:
    with open_bytes(path) as (head, stream):
        yield decode(head, stream)
