"""CSV and TSV as spreadsheets save them: any delimiter, and perhaps a title above the header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TextIO

from pri_engine.errors import FileError, InputError
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_LARGE
from pri_engine.records.names import fold, looks_like_data
from pri_engine.records.rows import Notify, Row, as_unicode, bounded_lines
from pri_engine.records.shapes import names_a_shape

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 50
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_NO_HEADER = 'found no header row; name the columns, or use JSON Lines such as {"text": "..."}'


class _Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]


def table_rows(text: TextIO, path: str, fields: Sequence[str], notify: Notify) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    lines = bounded_lines(text)
    top = list(islice(lines, _HEADER_SEARCH_LINES))
    if not any(map(_has_text, top)):
        top += next(([line] for line in lines if _has_text(line)), [])
        if not any(map(_has_text, top)):
            return
    header = _find_header(top, path, fields)
    if any(
        _has_text(line) and not _SEPARATOR_HINT.fullmatch(line) for line in top[: header.line - 1]
    ):
        notify(f"{path}:{header.line}: took this line as the header; text above it was not scanned")
    body = enumerate(chain(top[header.line :], lines), header.line + 1)
    for number, raw, cells in _cells(body, header):
        if cells is None or (any(map(str.strip, cells)) and not _repeats(header, cells)):
            yield _row(number, raw, cells, header)


def _repeats(header: _Header, cells: list[str]) -> bool:
    """Tables joined with `cat` have their header more than once."""
    return list(map(fold, cells)) == list(map(fold, header.columns))


def _has_text(line: str) -> bool:
    return bool(line.strip(_DELIMITERS + ' "\r\n'))


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([as_unicode(line)], delimiter=delimiter), [])
    except (csv.Error, InputError):
        return []


def _find_header(top: list[str], path: str, fields: Sequence[str]) -> _Header:
    hint = _SEPARATOR_HINT.fullmatch(top[0])
    candidates = [
        _Header(number, delimiter, _split(line, delimiter))
        for number, line in enumerate(top, 1)
        if _has_text(line) and not (hint and number == 1)
        for delimiter in (hint[1] if hint else _DELIMITERS)
    ]
    header = next((one for one in candidates if names_a_shape(one.columns, fields)), None)
    if header is None:
        header = _first_of_usual_width(candidates)
        if header is None or any(map(looks_like_data, header.columns)):
            raise FileError(path, _NO_HEADER, header.line if header else 1)
    names = Counter(fold(name) for name in header.columns if name.strip())
    if names and max(names.values()) > 1:
        raise FileError(path, "two columns have the same name; rename one", header.line)
    return header


def _first_of_usual_width(candidates: list[_Header]) -> _Header | None:
    widths = Counter(
        (one.delimiter, len(one.columns)) for one in candidates if len(one.columns) > 1
    )
    if not widths:
        return candidates[0] if candidates else None
    usual = max(widths, key=lambda shape: (widths[shape], shape[1]))
    alike = [one for one in candidates if (one.delimiter, len(one.columns)) == usual]
    return next((one for one in alike if sum(map(bool, one.columns)) > 1), alike[0])


def _cells(
    lines: Iterable[tuple[int, str]], header: _Header
) -> Iterator[tuple[int, str, list[str] | None]]:
    """Each row's first line number, text and cells; no cells where its quotes do not pair up."""
    source = iter(lines)
    # A space after the delimiter belongs to the cell, unless the header is typed that way too.
    spaced = len(header.columns) > 1 and all(name.startswith(" ") for name in header.columns[1:])
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while entry := (put_back.popleft() if put_back else next(source, None)):
            taken.append(entry)
            yield entry[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=header.delimiter, skipinitialspace=spaced, strict=True
            ):
                yield taken[0][0], "".join(line for _, line in taken), cells
                taken.clear()
            return
        except csv.Error:
            # A stray quote swallowed the lines below it. They are rows of their own.
            yield *taken[0], None
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()


def _row(number: int, raw: str, cells: list[str] | None, header: _Header) -> Row:
    width = len(header.columns)
    if len(raw) > MAX_RECORD_CHARS:
        return Row(number, "", TOO_LARGE)
    if cells is None and header.delimiter == "\t":  # plain TSV gives quotes no meaning
        cells = raw.rstrip("\r\n").split("\t")
    if cells is None:
        return Row(number, raw, "a quote is not closed, or not doubled inside a quoted cell")
    if any(map(str.strip, cells[width:])):
        if width > 1:
            cause = f"{len(cells)} cells under {width} columns; quote cells that hold the delimiter"
            return Row(number, raw, cause)
        cells = [header.delimiter.join(cells)]
    try:
        # A file with Windows line ends has them inside its cells too.
        values = [as_unicode(cell).replace("\r\n", "\n") for cell in cells]
    except InputError as error:
        return Row(number, raw, str(error))
    values += [""] * (width - len(values))
    names = (name.strip() or f"column_{index}" for index, name in enumerate(header.columns, 1))
    return Row(number, dict(zip(names, values, strict=False)))
