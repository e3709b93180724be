"""Which files a command reads, and which it must own up to not having read."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from os import PathLike
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records.files import STDIN, open_text, suffix_of
from pri_engine.records.formats import SUFFIXES
from pri_engine.records.json_rows import parse_json
from pri_engine.records.names import listed
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.shapes import names_a_shape

Sources = str | PathLike[str] | Sequence[str | PathLike[str]]

_ABOUT_THE_DATA = re.compile(
    r"(?:readme|licen[cs]e|notice|copying|citation|changelog|(?:md5|sha\d+)sums)(?:\.(?:md|rst|txt|cff))?"
    r"|dataset_(?:infos?|dict)\.json|croissant\.json|_success|.*\.(?:crc|md5|sha\d+)",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r"(?:(?:dataset[-_])?metadata|datapackage)\.json", re.IGNORECASE)
_LARGEST_DESCRIPTION = 1 << 16
_LEFT_BY_TOOLS = re.compile(
    r"\.(?:git\w*|cache|hg|svn|dvc\w*|venv|ds_store|_.*|.*\.crc)|__macosx|__pycache__|thumbs\.db"
    r"|desktop\.ini|~\$.*|_(?:common_)?metadata",
    re.IGNORECASE,
)


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
    """To read, in order."""
    unread: list[str] = field(default_factory=list)
    """Files that may hold data, but are hidden or of a type that cannot be read."""
    metadata: list[str] = field(default_factory=list)
    """A data set's own README and the like."""


def list_sources(sources: Sources, notify: Notify = ignore, exclude: Sequence[str] = ()) -> Listing:
    """A missing file is an error before any work starts. `exclude` holds patterns like `*.png`."""
    listing = Listing()
    for source in [sources] if isinstance(sources, str | PathLike) else sources:
        path = os.fspath(source)
        if path != STDIN and not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        if os.path.isdir(path):
            _add_folder(Path(path), listing, notify, exclude)
        elif not _is_excluded(Path(path), Path(Path(path).name), exclude):
            listing.files.append(path)
    if exclude and not listing.files:
        raise InputError("--exclude leaves no file to read")
    return listing


def list_files(sources: Sources, notify: Notify = ignore, exclude: Sequence[str] = ()) -> list[str]:
    return list_sources(sources, notify, exclude).files


def _add_folder(folder: Path, listing: Listing, notify: Notify, exclude: Sequence[str]) -> None:
    files, unread = [], []
    for path in sorted(_walk(folder)):
        inner = path.relative_to(folder)
        if _is_excluded(path, inner, exclude):
            continue
        if _is_metadata(path):
            listing.metadata.append(str(path))
        elif suffix_of(path) in SUFFIXES and not any(part.startswith(".") for part in inner.parts):
            files.append(str(path))
        elif not path.exists() or path.stat().st_size:
            unread.append(path)
    if unread:
        names = listed([path.name for path in unread], 5)
        notify(f"{folder}: did not read {len(unread)} files, hidden or of other types: {names}")
    if not files:
        raise InputError(f"{folder}: holds no {', '.join(SUFFIXES)} file")
    listing.files += files
    listing.unread += map(str, unread)


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # a link back up the tree
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _LEFT_BY_TOOLS.fullmatch(name))
        yield from (Path(parent, name) for name in names if not _LEFT_BY_TOOLS.fullmatch(name))


def _is_metadata(path: Path) -> bool:
    if path.name == "state.json":
        return path.with_name("dataset_info.json").exists()
    if _DESCRIPTION.fullmatch(path.name):
        return _is_one_small_object(path)
    return bool(_ABOUT_THE_DATA.fullmatch(path.name))


def _is_one_small_object(path: Path) -> bool:
    """A file called metadata.json may also be a table, with a row for each image."""
    try:
        with open_text(path) as text:
            value = parse_json(text.read(_LARGEST_DESCRIPTION))
    except InputError:
        return False
    return isinstance(value, dict) and not names_a_shape(value, ())


def _is_excluded(path: Path, inner: Path, patterns: Sequence[str]) -> bool:
    """By its name, its path as given or within the folder, or a folder that it lies in."""
    names = [*inner.parts, *(one.as_posix() for one in (path, inner, *inner.parents[:-1]))]
    return any(fnmatch(name, Path(pattern).as_posix()) for pattern in patterns for name in names)
