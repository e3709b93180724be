"""Opens a file however it was saved: compressed or not, and in any encoding."""

import codecs
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import IO, TYPE_CHECKING, Literal, NamedTuple, TextIO

from pri_engine.encoding import encoding_of
from pri_engine.errors import FileError, InputError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Compression = Literal["gz", "bz2", "xz", "zst"]

STDIN = "-"
BOM = "\ufeff"
_HEAD_BYTES = 4096
_FILE_HEAD_BYTES = 200_000  # all that is looked at to tell the encoding
_COMPRESSIONS: dict[bytes, Compression] = {
    b"\x1f\x8b": "gz",
    b"BZh": "bz2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zst",
}


class Content(NamedTuple):
    """A file's uncompressed bytes."""

    path: str
    head: bytes
    stream: IO[bytes]
    """From the start, `head` included."""
    compression: Compression | None = None
    is_whole_file: bool = False

    def seekable(self, stack: ExitStack) -> IO[bytes]:
        """For formats whose index is at the end."""
        if self.is_whole_file:
            return stack.enter_context(open(self.path, "rb"))
        return stack.enter_context(spooled(self.stream))


class Decoded(NamedTuple):
    """Text with its line ends untouched. Bytes that do not decode are lone surrogates."""

    head: str
    text: TextIO
    """From after the byte order mark."""
    encoding: str
    bom: str


class _Replayed(io.RawIOBase):
    """Gives back bytes already read, then the rest. A pipe can neither seek nor peek far."""

    def __init__(
        self, path: str, rest: IO[bytes], size: int, compression: Compression | None = None
    ) -> None:
        self._path, self._compression = path, compression
        self._read: Callable[[int], bytes] = getattr(rest, "read1", rest.read)
        head = bytearray(self._guarded(rest.read, _HEAD_BYTES))
        self._fault: FileError | None = None
        try:
            while len(head) < size and (more := self._guarded(self._read, size - len(head))):
                head += more
        except FileError as error:  # the rows before the damage can still be read
            self._fault = error
        self.head = bytes(head)
        self._unread = memoryview(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._fault and not self._unread:
            raise self._fault
        view = memoryview(buffer)
        chunk = self._unread[: len(view)] or self._guarded(self._read, len(view))
        self._unread = self._unread[len(chunk) :]
        view[: len(chunk)] = chunk
        return len(chunk)

    def _guarded(self, read: Callable[[int], bytes], size: int) -> bytes:
        try:
            return read(size)
        except Exception:  # each decompressor has errors of its own
            if not self._compression:
                raise
            raise FileError(self._path, "the compressed data is cut short or damaged") from None


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A copy of a stream, in a file that has no name and so cannot be left behind."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def suffix_of(path: str | PathLike[str]) -> str:
    """`.jsonl` for data.JSONL.gz."""
    name = re.sub(r"\.(?:gz|bz2|xz|zstd?)$", "", os.fspath(path).lower())
    return os.path.splitext(name)[1]


@contextmanager
def open_content(path: str | PathLike[str], held: IO[bytes] | None = None) -> Iterator[Content]:
    """`held` is a copy to read in place of a pipe that was read before."""
    path = os.fspath(path)
    is_file = not held and path != STDIN and os.path.isfile(path)
    size = _FILE_HEAD_BYTES if held or is_file else _HEAD_BYTES  # a pipe is not kept waiting
    with ExitStack() as stack:
        if held:
            held.seek(0)
        try:
            source = held or (sys.stdin.buffer if path == STDIN else None)
            raw = _Replayed(path, source or stack.enter_context(open(path, "rb")), size)
        except OSError as error:
            raise FileError(path, error.strerror or "cannot be opened") from None
        packed = next((c for magic, c in _COMPRESSIONS.items() if raw.head.startswith(magic)), None)
        if packed:
            from xopen import xopen

            unpacked = xopen(io.BufferedReader(raw), "rb", threads=0, format=packed)
            raw = _Replayed(path, stack.enter_context(unpacked), size, packed)
        yield Content(path, raw.head, io.BufferedReader(raw), packed, is_file and not packed)


@contextmanager
def compressed(stream: IO[bytes], compression: Compression | None) -> Iterator[IO[bytes]]:
    if compression is None:
        yield stream
        return
    from xopen import xopen

    with xopen(stream, "wb", threads=0, format=compression) as packed:
        yield packed


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown; try cp1250, gbk or utf-16") from None


def decode(content: Content, encoding: str | None = None) -> Decoded:
    encoding = codecs.lookup(encoding or encoding_of(content.head)).name
    if encoding in ("utf-16", "utf-32"):  # name the byte order, so that it can be written back
        encoding += "-be" if content.head.startswith((b"\xfe\xff", b"\0")) else "-le"
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    head = content.head[:_HEAD_BYTES].decode(encoding, "replace")
    text = io.TextIOWrapper(content.stream, encoding=encoding, errors=errors, newline="")
    return Decoded(head.removeprefix(BOM), text, encoding, text.read(head.startswith(BOM)))


@contextmanager
def open_text(path: str | PathLike[str]) -> Iterator[TextIO]:
    with open_content(path) as content:
        yield decode(content).text
