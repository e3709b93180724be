"""Which format a file is in, and how each is read and copied. Content decides, then the name."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Protocol

from anyascii import anyascii

from pri_engine.errors import FileError
from pri_engine.records.arrow_rows import ARROW_MAGICS, ArrowTable
from pri_engine.records.files import Content, Decoded, decode, display_name, suffix_of
from pri_engine.records.json_rows import json_document, json_lines
from pri_engine.records.rows import Edit, Notify, Row, Segment, is_fence, plain_lines, titled
from pri_engine.records.scrubbing import Scrub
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
# Comments, and lines with none of JSON's punctuation. Any other line is a broken record.
_TITLE = re.compile(
    r'(?:(?:[ \t]*(?:#|//|/\*).*|(?![ \t]*[\["])(?:[^{}"\n]|"(?!:))*)\n)++(?=\s*[\[{])'
)
_SIGN_IN_A_WORD = re.compile(rb"[A-Za-z][\xb3\xb9\xbf][a-z]")  # ł, ą or ż, or else ³, ¹ or ¿
_ARRAY_THEN_MORE = re.compile(r"\[[^\n]*\]\s*\n\s*[\[{]")


class FileFormat(Protocol):
    """One open file. Either method reads it to its end."""

    suffix: str

    def rows(self) -> Iterator[Row]:
        """Raises FileError if the file as a whole cannot be read."""

    def copy(self, out: IO[bytes], edit: Edit, scrub: Scrub) -> None: ...


def format_of(
    content: Content, fields: Sequence[str], encoding: str | None, notify: Notify
) -> FileFormat:
    if content.head.startswith(ARROW_MAGICS):
        return ArrowTable(content)
    if content.head.startswith(WORKBOOK_MAGICS):
        return Workbook(content, fields, notify)
    if content.head.startswith(b"%PDF"):
        raise FileError(content.path, "this is a PDF; extract its text to JSON Lines")
    file, name = decode(content, encoding), display_name(content.path)
    if not (encoding or file.encoding.startswith("utf")):
        _refuse_garbled(content)
        notify(
            f"{name}: is not Unicode, and was read as {file.encoding}. "
            "If that is wrong, save it as UTF-8, or give pri-engine --encoding."
        )
    top = _title_above_json(file.head, suffix_of(name))
    suffix = _text_format(file.head[len(top) :].lstrip(), suffix_of(name))
    if suffix == ".txt" and not is_table(file.head, fields):
        return _TextFile(file, suffix, plain_lines(file.text))
    if suffix not in _LINE_SUFFIXES:
        return _TextFile(file, suffix, table_rows(file.text, name, fields, notify))
    above = file.text.read(len(top)).splitlines(keepends=True)
    if title := "".join(line for line in above if line.strip() and not is_fence(line)):
        notify(f"{name}:1: the text above the first record is no record")
    read = json_document if suffix == ".json" else json_lines
    return _TextFile(file, suffix, titled(above, title, read(file.text, top.count("\n") + 1)))


def _refuse_garbled(content: Content) -> None:
    """In the wrong code page, names are not found and their records pass for clean."""
    if sign := _SIGN_IN_A_WORD.search(content.head):
        cause = "this looks like Central European text; give --encoding cp1250, or the right one"
        raise FileError(content.path, cause, content.head.count(b"\n", 0, sign.start()) + 1)
    text = content.head.decode("utf-8", "replace")
    if 0 < 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        cause = "this line is not UTF-8, as the others are; mend it, or give --encoding utf-8"
        raise FileError(content.path, cause, text.count("\n", 0, text.index("\ufffd")) + 1)


def _title_above_json(head: str, suffix: str) -> str:
    """In a table or a plain text, a line that looks like JSON is not where the records start."""
    title = _TITLE.match(head)
    return (
        title[0] if title and title[0].strip() and suffix not in (*_TABLE_SUFFIXES, ".txt") else ""
    )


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


class _TextFile:
    def __init__(self, file: Decoded, suffix: str, segments: Iterator[Segment]) -> None:
        self._file, self.suffix, self._segments = file, suffix, segments

    def rows(self) -> Iterator[Row]:
        return (segment.row for segment in self._segments if segment.row)

    def copy(self, out: IO[bytes], edit: Edit, scrub: Scrub) -> None:
        encoder = codecs.getincrementalencoder(self._file.encoding)("surrogateescape")
        for text in chain([self._file.bom], self._edited(edit, scrub)):
            try:
                out.write(encoder.encode(text))
            except UnicodeEncodeError:  # a surrogate has a letter that this code page lacks
                out.write(encoder.encode("".join(map(self._encodable, text))))

    def _encodable(self, letter: str) -> str:
        return letter if letter.encode(self._file.encoding, "ignore") else anyascii(letter)

    def _edited(self, edit: Edit, scrub: Scrub) -> Iterator[str]:
        follows_a_row = False
        for raw, row, respell, scrubbed, comma in self._segments:
            edited, text = edit(row) if row else True, ""
            if isinstance(edited, Mapping) and respell:
                text = respell(edited)
            elif isinstance(edited, str) and row:
                text = raw.replace(str(row.content), edited, 1)
            elif edited is True:
                text = scrubbed(scrub) if scrubbed else raw
            if text:
                yield comma + text if follows_a_row else text
                follows_a_row = row is not None
