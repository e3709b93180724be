"""Reads and saves the desk's files, which an editor, a command or another tab may also change."""

import hashlib
import os
from collections.abc import Callable, Hashable
from difflib import unified_diff
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from pri_engine.errors import InputError
from pri_engine.records.output import whole_file
from pri_engine.yamlfile.syntax import read_text

T = TypeVar("T")

_remembered: dict[Hashable, tuple[object, Any]] = {}


class Conflict(InputError):
    """Someone else changed what was about to be replaced."""

    def __init__(self, message: str, version: str = "", difference: str = "") -> None:
        super().__init__(message)
        self.version, self.difference = version, difference


def remembered(read: Callable[..., T], path: Path, *arguments: object) -> T:
    """`read(path, *arguments)`, which is called again only once the file or those change."""
    try:
        stat = os.stat(path)
    except OSError:
        return read(path, *arguments)
    key = read, str(path)
    state = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, arguments
    known = _remembered.get(key)
    if known is None or known[0] != state:
        known = _remembered[key] = state, read(path, *arguments)
    result: T = known[1]
    return result


def text_of(path: Path) -> str:
    """Empty if there is no such file."""
    return read_text(path) if path.exists() else ""


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def save_text(path: Path, text: str, version: str) -> None:
    """`version` is that of the text which the edit started from."""
    with locked(path):
        now = text_of(path)
        if version_of(now) != version and now != text:
            lines = unified_diff(now.split("\n"), text.split("\n"), "on disk", "yours", lineterm="")
            message = f"{path.name} was changed elsewhere while you were editing. Nothing is saved."
            raise Conflict(message, version_of(now), "\n".join(lines))
        write_text(path, text)


def write_text(path: Path, text: str) -> None:
    """The file keeps its line ends and its permissions."""
    before = path.stat() if path.exists() else None
    is_windows = before and b"\r\n" in path.read_bytes()
    with whole_file(path) as stream:
        stream.write(text.replace("\n", "\r\n") if is_windows else text)
    if before:
        path.chmod(before.st_mode)


def locked(path: Path) -> FileLock:
    """Held from reading a file to replacing it, by the desk and by the commands."""
    return FileLock(path.with_name(".unpii.lock"))
