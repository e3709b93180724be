"""Output files that appear whole or not at all, and never in place of an input."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TextIO

from pri_engine.errors import InputError


def refuse_overwrite(output: Path, inputs: Iterable[str | PathLike[str]]) -> None:
    """Raise InputError if `output` is one of `inputs` under any name, links included."""
    if output.is_dir():
        raise InputError(f"{output}: is a folder; name a file to write")
    if not output.is_file():
        return
    for source in inputs:
        if os.path.exists(source) and output.samefile(source):
            raise InputError(f"{output}: is also an input; choose another output path")


@contextmanager
def whole_file(path: Path, inputs: Iterable[str | PathLike[str]] = ()) -> Iterator[TextIO]:
    """Write UTF-8 text that replaces `path` only if the block ends without an error."""
    refuse_overwrite(path, inputs)
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_sha256(path: str | PathLike[str]) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
