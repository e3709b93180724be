"""Files in, records out. A row that cannot be read keeps its place as a BrokenRecord."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from pri_engine.errors import FileError, InputError
from pri_engine.records.files import check_encoding, display_name, open_content
from pri_engine.records.formats import format_of
from pri_engine.records.json_rows import parse_json
from pri_engine.records.model import BrokenRecord, Record
from pri_engine.records.rows import Notify, Row, ignore
from pri_engine.records.shapes import record_id, to_record
from pri_engine.records.sources import Sources, list_files


class PlacedRow(NamedTuple):
    """A row, with its position among the rows of all files."""

    position: int
    file: str
    row: Row


def read_rows(
    files: Iterable[str],
    fields: Sequence[str] = (),
    notify: Notify = ignore,
    *,
    encoding: str | None = None,
    held: Mapping[str, IO[bytes]] | None = None,
) -> Iterator[PlacedRow]:
    """`held` has copies of pipes."""
    check_encoding(encoding)
    position = 0
    for path in files:
        name, start, line = display_name(path), position, 0
        try:
            with open_content(path, (held or {}).get(path)) as content:
                for row in format_of(content, fields, encoding, notify).rows():
                    position, line = position + 1, row.line
                    yield PlacedRow(position, name, row)
        except FileError as error:  # one damaged file must not cost the scores of the others
            position += 1
            yield PlacedRow(position, name, Row(error.line or line + 1, "", error.cause))
        if position == start:
            notify(f"{name}: is empty")


def parse_row(placed: PlacedRow, fields: Sequence[str] = ()) -> Record | BrokenRecord:
    position, file, (line, content, fault, _) = placed
    location = f"{file}:{line}"
    value: Any = None
    if fault is None:
        try:
            value = parse_json(content) if isinstance(content, str) else content
            if isinstance(value, str):  # only the Python API takes a bare text
                value = None
            return to_record(value, position, fields, location)
        except InputError as error:
            fault = str(error)
    return BrokenRecord(record_id(value, position), location, fault, content)


def read_records(
    sources: Sources,
    fields: Sequence[str] = (),
    notify: Notify = ignore,
    *,
    encoding: str | None = None,
    exclude: Sequence[str] = (),
) -> Iterator[Record | BrokenRecord]:
    """Stream the records of files, folders or standard input (`-`), in order."""
    rows = read_rows(list_files(sources, notify, exclude), fields, notify, encoding=encoding)
    return (parse_row(row, fields) for row in rows)


def load_records(
    sources: Sources,
    fields: Sequence[str] = (),
    notify: Notify = warnings.warn,
    *,
    encoding: str | None = None,
) -> list[Record]:
    """All records, for callers that cannot go on without one. Raises InputError otherwise."""
    records, notes = [], list[str]()
    for record in read_records(sources, fields, notes.append, encoding=encoding):
        if isinstance(record, BrokenRecord):
            raise InputError(record.message)
        records.append(record)
    if not records:
        raise no_records(list_files(sources))
    for note in notes:
        notify(note)
    return records


def no_records(files: Sequence[str]) -> InputError:
    return InputError(f"{', '.join(map(display_name, files))}: is empty, with no records to read")
