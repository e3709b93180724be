"""Which files a command reads, and which format each is in. Content decides, then the name."""

import os
import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from pri_engine.errors import FileError, InputError
from pri_engine.records.files import STDIN, decode, decode_head, open_bytes
from pri_engine.records.json_rows import json_document, json_lines
from pri_engine.records.names import listed
from pri_engine.records.parquet_rows import PARQUET_MAGIC, parquet_rows
from pri_engine.records.rows import Notify, Row, ignore
from pri_engine.records.table_rows import table_rows

Sources = str | PathLike[str] | Sequence[str | PathLike[str]]

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_SUFFIXES = (*_LINE_SUFFIXES, *_TABLE_SUFFIXES, ".json", ".parquet")
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an Excel workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an old Office file; save it as CSV",
    b"%PDF": "a PDF; extract its text to JSON Lines",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; pipe it in: zstd -dc FILE | pri-engine score -",
    b"\xfd7zXZ": "compressed with xz; pipe it in: xz -dc FILE | pri-engine score -",
    b"BZh9": "compressed with bzip2; pipe it in: bzip2 -dc FILE | pri-engine score -",
}
_SPREAD_OBJECT = re.compile(r'\{\s*\n\s*"|\{[^\n]*[^}\s]\s*\n[ \t]+"')
_ARRAY_THEN_MORE = re.compile(r"\[[^\n]*\]\s*\n\s*[\[{]")


def list_files(sources: Sources, notify: Notify = ignore) -> list[str]:
    """Every file to read, in order. A missing one is an error before any work starts."""
    files: list[str] = []
    for source in [sources] if isinstance(sources, str | PathLike) else sources:
        path = os.fspath(source)
        if path != STDIN and not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        files += _files_under(Path(path), notify) if os.path.isdir(path) else [path]
    return files


def _files_under(folder: Path, notify: Notify) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # a link back up the tree
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += (Path(parent, name) for name in names if not name.startswith("."))
    if others := sorted(path.name for path in found if _suffix(path) not in _SUFFIXES):
        notify(f"{folder}: did not read {len(others)} files of other types: {listed(others, 5)}")
    if len(others) == len(found):
        raise InputError(f"{folder}: holds no {', '.join(_SUFFIXES)} file")
    return [str(path) for path in sorted(found) if _suffix(path) in _SUFFIXES]


def _suffix(path: str | Path) -> str:
    return os.path.splitext(str(path).lower().removesuffix(".gz"))[1]


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def file_rows(path: str, fields: Sequence[str] = (), notify: Notify = ignore) -> Iterator[Row]:
    """The rows of one file. Raises FileError if the file as a whole cannot be read."""
    with open_bytes(path) as (head, stream):
        if head.startswith(PARQUET_MAGIC):
            yield from parquet_rows(path, stream)
            return
        for magic, what in _OTHER_FORMATS.items():
            if head.startswith(magic):
                raise FileError(path, f"this is {what}")
        text = decode(head, stream)
        match _text_format(decode_head(head).lstrip(), _suffix(path)):
            case "document":
                yield from json_document(text)
            case "lines":
                yield from json_lines(text)
            case _:
                yield from table_rows(text, display_name(path), fields, notify)


def _text_format(start: str, suffix: str) -> str:
    if suffix in _TABLE_SUFFIXES and not re.match(r'[\[\s]*\{\s*"', start):
        return "table"
    if re.match(r'\[\s*(?:[{\]"]|$)', start) and not _ARRAY_THEN_MORE.match(start):
        return "document"
    if _SPREAD_OBJECT.match(start):
        return "document"
    if suffix in (*_LINE_SUFFIXES, ".json") or re.search(r"^\s*\{", start, re.MULTILINE):
        return "lines"
    return "table"
