"""Which format a file is in, and how each is read and copied. Content decides, then the name."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import IO, Protocol, TextIO

from pri_engine.errors import FileError, InputError
from pri_engine.records.arrow_rows import ARROW_MAGICS, ArrowTable
from pri_engine.records.files import Content, Decoded, decode, display_name, suffix_of
from pri_engine.records.json_rows import json_document, json_lines
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_LARGE
from pri_engine.records.rows import (
    Edit,
    Notify,
    Row,
    Segment,
    as_unicode,
    bounded_lines,
    line_end,
    spelled_like,
)
from pri_engine.records.sheet_rows import WORKBOOK_MAGICS, Workbook
from pri_engine.records.table_rows import is_table, table_rows

_LINE_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv")
SUFFIXES = (
    *_LINE_SUFFIXES,
    *_TABLE_SUFFIXES,
    *(".txt", ".parquet", ".arrow", ".feather", ".xlsx", ".xlsm", ".xls", ".ods"),
)

_OBJECTS = re.compile(r'[\[\s]*\{\s*"')
_SPREAD_OBJECT = re.compile(r'\{\s*\n\s*"|\{[^\n]*[^}\s]\s*\n[ \t]+"')
_ARRAY_THEN_MORE = re.compile(r"\[[^\n]*\]\s*\n\s*[\[{]")


class Format(Protocol):
    """One open file. Either method reads it to its end."""

    suffix: str

    def rows(self) -> Iterator[Row]:
        """Raises FileError if the file as a whole cannot be read."""

    def copy(self, out: IO[bytes], edit: Edit) -> None: ...


def format_of(
    content: Content, fields: Sequence[str], encoding: str | None, notify: Notify
) -> Format:
    if content.head.startswith(ARROW_MAGICS):
        return ArrowTable(content)
    if content.head.startswith(WORKBOOK_MAGICS):
        return Workbook(content, fields, notify)
    if content.head.startswith(b"%PDF"):
        raise FileError(content.path, "this is a PDF; extract its text to JSON Lines")
    file = decode(content, encoding)
    match suffix := _text_format(file.head.lstrip(), suffix_of(content.path)):
        case ".json":
            return _JsonDocument(file, suffix, json_document(file.text))
        case ".jsonl":
            return _TextFile(file, suffix, json_lines(file.text))
        case ".txt" if not is_table(file.head, fields):
            return _TextFile(file, suffix, _plain_lines(file.text))
    table = table_rows(file.text, display_name(content.path), fields, notify)
    return _TextFile(file, suffix, table)


def _text_format(start: str, suffix: str) -> str:
    if suffix in (*_TABLE_SUFFIXES, ".txt") and not _OBJECTS.match(start):
        return suffix
    if re.match(r'\[\s*(?:[{\]"]|$)', start) and not _ARRAY_THEN_MORE.match(start):
        return ".json"
    if _SPREAD_OBJECT.match(start):
        return ".json"
    if suffix in _LINE_SUFFIXES or re.search(r"^\s*\{", start, re.MULTILINE):
        return ".jsonl"
    return ".csv"


def _plain_lines(text: TextIO) -> Iterator[Segment]:
    """A record for each line, as the `datasets` library reads text."""
    for number, line in enumerate(bounded_lines(text), 1):
        try:
            if len(line) > MAX_RECORD_CHARS:
                raise InputError(TOO_LARGE)
            row = Row(number, {"text": as_unicode(line.rstrip("\r\n"))})
        except InputError as error:
            row = Row(number, "", str(error))
        yield Segment(line, row if line.strip() else None, partial(_respelled_line, line))


def _respelled_line(line: str, row: Mapping[str, object]) -> str:
    return f"{row['text']}{line_end(line)}"


class _TextFile:
    def __init__(self, file: Decoded, suffix: str, pieces: Iterator[Segment]) -> None:
        self._file, self.suffix, self._pieces = file, suffix, pieces

    def rows(self) -> Iterator[Row]:
        return (piece.row for piece in self._pieces if piece.row)

    def copy(self, out: IO[bytes], edit: Edit) -> None:
        encoder = codecs.getincrementalencoder(self._file.encoding)("surrogateescape")
        out.write(encoder.encode(self._file.bom))
        for text in self._edited(edit):
            out.write(encoder.encode(text))

    def _edited(self, edit: Edit) -> Iterator[str]:
        for raw, row, respell in self._pieces:
            edited = edit(row) if row else True
            if isinstance(edited, Mapping) and respell:
                yield spelled_like(raw, respell(edited))
            elif isinstance(edited, str) and row:
                yield raw.replace(str(row.content), spelled_like(raw, edited), 1)
            elif edited is True:
                yield raw


class _JsonDocument(_TextFile):
    def _edited(self, edit: Edit) -> Iterator[str]:
        in_array = self._file.head.lstrip().startswith("[")
        yield "[" * in_array
        item = ""
        for at, item in enumerate(super()._edited(edit)):
            yield "," + item if at and in_array else item
        yield ("\n]\n" if "\n" in item else "]\n") if in_array else "\n"
