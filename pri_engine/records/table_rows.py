"""CSV and TSV as spreadsheets save them: any delimiter, and perhaps a title above the header."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import TextIO

from pri_engine.errors import FileError
from pri_engine.records.headers import SEARCHED_LINES, Header, find_header, names_its_columns
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_LARGE
from pri_engine.records.rows import (
    Notify,
    Row,
    Segment,
    bounded_lines,
    is_fence,
    line_end,
    text_row,
    titled,
)
from pri_engine.records.scrubbing import Scrub, scrubbed_name
from pri_engine.records.shapes import ALL_FIELDS
from pri_engine.records.values import as_text

_LONGEST_HEADER = 100_000
_DELIMITERS = ",;\t|"
_NEVER_CLOSED = f"a quote is never closed, or {TOO_LARGE}"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def table_rows(text: TextIO, path: str, fields: Sequence[str], notify: Notify) -> Iterator[Segment]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    lines = bounded_lines(text)
    top = list(islice(lines, SEARCHED_LINES))
    if not any(map(_has_text, top)):
        top += next(([line] for line in lines if _has_text(line)), [])
        if not any(map(_has_text, top)):
            return
    header = find_header(_candidates(top), path, fields)
    above = top[: max(header.line - 1, 0)]
    if not header.line:
        notify(f"{path}: found no header, so every line is a record, with all its cells")
        above = top[:1] if _SEPARATOR_HINT.fullmatch(top[0]) else []
    title = "".join(one for one in above if _has_text(one) and not _SEPARATOR_HINT.fullmatch(one))
    if title:
        notify(f"{path}:{header.line}: took this line as the header; the text above is no record")
    first = header.line or len(above)
    body = _body(enumerate(chain(top[first:], lines), first + 1), header, path)
    if header.line:
        raw = top[header.line - 1]
        body = chain([Segment(raw, scrubbed=partial(_scrubbed_header, header, raw))], body)
    yield from titled(above, title, body)


def _body(lines: Iterable[tuple[int, str]], header: Header, path: str) -> Iterator[Segment]:
    for number, raw, cells in _cells(lines, header, path):
        if cells is None or header.is_over(cells):
            row = _row(number, raw, cells, header)
            yield Segment(raw, row, partial(_respelled, header.delimiter, raw, row.content))
        else:
            yield Segment(raw)


def is_table(start: str, fields: Sequence[str]) -> bool:
    """Whether a .txt file that starts like this is a table, as Excel's "Unicode text" is."""
    candidates = _candidates(start.splitlines(keepends=True)[:SEARCHED_LINES] or [""])
    if ALL_FIELDS not in fields:
        return any(names_its_columns(one, candidates, fields) for one in candidates)
    widths = Counter((one.delimiter, len(one.columns)) for one in candidates if one.columns[1:])
    lines = len({one.line for one in candidates})
    return max(widths.values(), default=0) >= max(2, 0.75 * lines)


def _has_text(line: str) -> bool:
    return bool(line.strip(_DELIMITERS + ' "\r\n')) and not is_fence(line)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter), [])
    except csv.Error:
        return []


def _candidates(top: list[str]) -> list[Header]:
    hint = _SEPARATOR_HINT.fullmatch(top[0])
    return [
        Header(number, delimiter, _split(line, delimiter))
        for number, line in enumerate(top, 1)
        if _has_text(line) and not (hint and number == 1)
        for delimiter in (hint[1] if hint else _DELIMITERS)
    ]


def _respelled(delimiter: str, raw: str, keys: Iterable[str], row: Mapping[str, object]) -> str:
    return _line(delimiter, raw, (as_text(row[key]) for key in keys))


def _scrubbed_header(header: Header, raw: str, scrub: Scrub) -> str:
    names = [scrubbed_name(name, scrub) for name in header.columns]
    return raw if names == header.columns else _line(header.delimiter, raw, names)


def _line(delimiter: str, raw: str, cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + line_end(raw)


def _cells(
    lines: Iterable[tuple[int, str]], header: Header, path: str
) -> Iterator[tuple[int, str, list[str] | None]]:
    """Each row's first line number, text and cells; no cells where its quotes do not pair up."""
    source = iter(lines)
    # A space after the delimiter belongs to the cell, unless the header is typed that way too.
    spaced = len(header.columns) > 1 and all(name.startswith(" ") for name in header.columns[1:])
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> tuple[int, str] | None:
        return put_back.popleft() if put_back else next(source, None)

    def feed() -> Iterator[str]:
        size = 0
        while entry := take():
            size = len(entry[1]) + size * bool(taken)
            taken.append(entry)
            if size > MAX_RECORD_CHARS:
                raise OverflowError
            yield entry[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=header.delimiter, skipinitialspace=spaced, strict=True
            ):
                yield taken[0][0], "".join(line for _, line in taken), cells
                taken.clear()
            return
        except OverflowError:
            raw = "".join(line for _, line in taken)
            if len(taken) > 1 and raw.count('"') % 2 and not _closes(iter(take, None)):
                raise FileError(path, _NEVER_CLOSED, taken[0][0]) from None
            yield taken[0][0], raw, None
            taken.clear()
        except csv.Error:
            # A stray quote swallowed the lines below it. They are rows of their own.
            yield *taken[0], None
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()


def _closes(lines: Iterable[tuple[int, str]]) -> bool:
    """Passes over the rest of a quoted cell. A quote within it is doubled."""
    return any(line.count('"') % 2 for _, line in lines)


def _row(number: int, raw: str, cells: list[str] | None, header: Header) -> Row:
    width = len(header.columns)
    if len(raw) > MAX_RECORD_CHARS:
        return Row(number, "", TOO_LARGE)
    if cells is None and header.delimiter == "\t":  # plain TSV gives quotes no meaning
        cells = raw.rstrip("\r\n").split("\t")
    if cells is None:
        return Row(number, raw, "a quote is not closed, or not doubled inside a quoted cell")
    if not header.line:
        header = Header(0, header.delimiter, [""] * len(cells))
    elif any(map(str.strip, cells[width:])):
        if width > 1:
            cause = f"{len(cells)} cells under {width} columns; quote cells that hold the delimiter"
            return Row(number, raw, cause)
        cells = [header.delimiter.join(cells)]
    # A file with Windows line ends has them inside its cells too.
    values = [cell.replace("\r\n", "\n") for cell in cells] + [""] * (width - len(cells))
    return text_row(number, raw, dict(zip(header.keys, values, strict=False)))
