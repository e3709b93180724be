"""Which of a table's first lines names its columns. A title may stand above it, or none may.

clevercsv finds no header below a title, and takes the first person of a table without one for it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pri_engine.errors import FileError
from pri_engine.records.names import fold, is_field_name, is_printable, looks_like_data
from pri_engine.records.rows import is_fence
from pri_engine.records.shapes import UNNAMED_COLUMN, known_columns, names_a_shape

SEARCHED_LINES = 50

_VALUE = re.compile(r"\S@\S|^\+?\d(?:[-.]?\d){8,}$")
_MARKED = re.compile(r"^[\d\W]*\d[\d\W]*$|^\S+@\S+$")


@dataclass(frozen=True)
class Header:
    line: int
    """0 if the table has none, so that every line is a record."""
    delimiter: str
    columns: list[str]

    @cached_property
    def keys(self) -> list[str]:
        return [name.strip() or f"{UNNAMED_COLUMN}{at}" for at, name in enumerate(self.columns, 1)]

    def is_over(self, cells: list[str]) -> bool:
        """Whether these are a record's cells. Tables joined with `cat` repeat their header."""
        is_blank = not any(map(str.strip, cells)) or (len(cells) == 1 and is_fence(cells[0]))
        return not is_blank and [*map(fold, cells)] != [*map(fold, self.columns)]


def find_header(candidates: list[Header], path: str, fields: Sequence[str]) -> Header:
    header = next((one for one in candidates if names_its_columns(one, candidates, fields)), None)
    if header is None:
        header = _below_group_names(_first_of_usual_width(candidates), candidates)
        if _is_a_record(header, candidates):
            return Header(0, header.delimiter, [""] * len(header.columns))
    names = Counter(fold(name) for name in header.columns if name.strip())
    if names and max(names.values()) > 1:
        raise FileError(path, "two columns have the same name; rename one", header.line)
    return header


def names_its_columns(line: Header, candidates: list[Header], fields: Sequence[str]) -> bool:
    """A row with the word "text" in one cell is no header if it holds values, or follows one."""
    if not names_a_shape(line.columns, fields):
        return False
    if known_columns(line.columns) > 1 or {*map(fold, line.columns)} <= {*map(fold, fields)}:
        return True
    above = [one for one in candidates if one.line < line.line and one.delimiter == line.delimiter]
    return not _holds_values(line) and not any(
        len(one.columns) == len(line.columns) > 1 and all(map(str.strip, one.columns[1:]))
        for one in above
        if not _holds_values(one)
    )


def _holds_values(line: Header) -> bool:
    numbered = line.columns[:1] != ["0"] and "".join(line.columns[:1]).strip().isdigit()
    return numbered or any(_VALUE.search(cell) for cell in line.columns if len(cell.split()) == 1)


def _is_a_record(line: Header, candidates: list[Header]) -> bool:
    """In doubt it is. A header read as a record is harmless, and a record taken for one is lost."""
    cells = [cell.strip() for cell in line.columns if cell.strip()]
    if _holds_values(line) or any(map(looks_like_data, cells)):
        return True
    if 2 * sum(map(is_field_name, cells)) >= len(cells):
        return False
    below = (one for one in candidates if one.line > line.line and one.delimiter == line.delimiter)
    pairs = [pair for one in below for pair in zip(line.columns, one.columns, strict=False)]
    # A header does not recur in its column, and stands apart from the numbers or addresses in it.
    recurs = any(name.strip() and name == cell for name, cell in pairs)
    stands_apart = any(_MARKED.search(cell) and not _MARKED.search(name) for name, cell in pairs)
    has_names = not all(is_printable(cell, nested=" " in cell) for cell in cells)
    return recurs or has_names or not (stands_apart or any(map(is_field_name, cells)))


def _below_group_names(first: Header, candidates: list[Header]) -> Header:
    """A row that names groups of columns has gaps or repeats, and the header below it has none."""

    def names(line: Header) -> set[str]:
        return {*map(fold, line.columns[1:])} - {""}  # the first column may be an unnamed index

    def usual_names(line: Header) -> int:
        return sum(map(is_field_name, set(line.columns)))

    for line in candidates:
        if line.delimiter != first.delimiter or line.line < first.line:
            continue
        if _holds_values(line):
            break
        if len(names(line)) > len(names(first)):
            is_header = usual_names(line) > usual_names(first)
            return line if is_header and not _is_a_record(line, candidates) else first
    return first


def _first_of_usual_width(candidates: list[Header]) -> Header:
    widths = Counter(
        (one.delimiter, len(one.columns)) for one in candidates if len(one.columns) > 1
    )
    if not widths:
        return candidates[0]
    usual = max(widths, key=lambda shape: (widths[shape], shape[1]))
    alike = [one for one in candidates if (one.delimiter, len(one.columns)) == usual]
    return next((one for one in alike if sum(map(bool, one.columns)) > 1), alike[0])
