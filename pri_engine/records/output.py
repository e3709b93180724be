"""Output files that appear whole or not at all, and never in place of an input."""

import glob
import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, TextIO

from pri_engine.errors import InputError

Inputs = Iterable[str | PathLike[str]]

_UNFINISHED = ".unpii-unfinished"


def refuse_overwrite(output: Path, inputs: Inputs) -> None:
    """Raise InputError if `output` is one of `inputs` under any name, links included."""
    if output.is_dir():
        raise InputError(f"{output}: is a folder; name a file to write")
    if not output.is_file():
        return
    for source in inputs:
        if os.path.exists(source) and output.samefile(source):
            raise InputError(f"{output}: is also an input; choose another output path")


@contextmanager
def whole_file(path: Path, inputs: Inputs = ()) -> Iterator[TextIO]:
    """Write UTF-8 text that replaces `path` only if the block ends without an error."""
    with whole_binary_file(path, inputs) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="", write_through=True)
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def whole_binary_file(path: Path, inputs: Inputs = ()) -> Iterator[IO[bytes]]:
    """The draft has no name until it is whole, so a killed process leaves nothing behind."""
    refuse_overwrite(path, inputs)
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _unnamed_file(path.parent) as draft:
        yield draft
        named = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            _give_name(draft, named)
            named.replace(path)
        finally:
            named.unlink(missing_ok=True)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Gives a draft to fill. Its files appear in `folder` only if the block ends without an error.

    A killed process leaves the draft, hidden and named as unfinished. The next one removes it.
    """
    folder = folder.resolve()
    drafts = folder.with_name(f".{folder.name}{_UNFINISHED}"), folder / _UNFINISHED
    for draft in drafts:
        shutil.rmtree(draft, ignore_errors=True)
    draft = drafts[folder.exists()]  # one that exists may be a mount, or hold other files
    draft.mkdir(parents=True)
    try:
        yield draft
        if not folder.exists():
            draft.rename(folder)
        for path in [path for path in draft.rglob("*") if path.is_file()]:
            target = folder / path.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_drafts(path: Path) -> None:
    """Those of a file or a folder, which a killed process left."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        draft.unlink()
    for folder in (path.with_name(f".{path.name}{_UNFINISHED}"), path / _UNFINISHED):
        shutil.rmtree(folder, ignore_errors=True)


def _unnamed_file(folder: Path) -> IO[bytes]:
    with suppress(AttributeError, OSError):  # only Linux can name such a file without copying it
        return open(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _give_name(draft: IO[bytes], path: Path) -> None:
    draft.flush()
    os.fsync(draft.fileno())
    try:
        # With a descriptor, which an absolute path ignores, Python follows the link in /proc.
        os.link(f"/proc/self/fd/{draft.fileno()}", path, src_dir_fd=draft.fileno())
    except (OSError, NotImplementedError):
        draft.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(draft, copy)
            copy.flush()
            os.fsync(copy.fileno())


def file_sha256(path: str | PathLike[str]) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
