"""Writes a workbook again, with its values and their formats.

Nothing else is carried over: a formula, a comment, a link or a chart could hold what was erased.
The exception is a link to its cell's own text, which Excel makes of every address that is typed.
"""

import re
import warnings
from collections.abc import Sequence
from copy import copy
from typing import IO, Any
from zipfile import ZipFile

from pri_engine.errors import InputError

_MOST_CHARACTERS = 32_767  # Excel's limit for a cell
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\]|^'|'$")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")
_OWN_LINK = re.compile(r"^(?:mailto:|https?://)|/$")
_PARTS = {
    "xl/charts/": "charts",
    "xl/media/": "images",
    "xl/pivotTables/": "pivot tables",
    "xl/vbaProject": "macros",
}


def lost_in_a_copy(original: IO[bytes]) -> list[str]:
    """What an .xlsx file holds that `WorkbookCopy` leaves out."""
    parts = ZipFile(original).namelist()
    lost = {name for start, name in _PARTS.items() if any(p.startswith(start) for p in parts)}
    for sheet in _loaded(original, data_only=False).worksheets:
        cells = sheet._cells.values()  # `iter_rows` would make a cell for every gap
        found = {
            "formulas": any(cell.data_type == "f" for cell in cells),
            "comments": any(cell.comment for cell in cells),
            "links": any(cell.hyperlink and not _links_to_itself(cell) for cell in cells),
            "conditional formats": len(sheet.conditional_formatting),
            "data validation": len(sheet.data_validations),
        }
        lost.update(name for name, is_there in found.items() if is_there)
    return sorted(lost)


def _loaded(original: IO[bytes], *, data_only: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # of parts that are left out anyway
        return openpyxl.load_workbook(original, data_only=data_only)


def _links_to_itself(cell: Any) -> bool:
    link = cell.hyperlink
    if not (link and link.target) or link.location:
        return False
    return _OWN_LINK.sub("", link.target) == _OWN_LINK.sub("", str(cell.value))


class WorkbookCopy:
    def __init__(self, original: IO[bytes] | None, path: str) -> None:
        """Without an `original`, which must be .xlsx, cells get the usual formats."""
        import openpyxl

        self._path = path
        self._original = _loaded(original, data_only=True) if original else None
        self._book = openpyxl.Workbook()
        self._book.remove(self._book.active)
        self._styles: dict[int, Any] = {}
        if self._original:
            self._book.epoch = self._original.epoch
            self._book.loaded_theme = self._original.loaded_theme

    def add_sheet(self, name: str, new_name: str) -> None:
        self._sheet = self._book.create_sheet(_NOT_IN_A_NAME.sub("", new_name)[:31] or "Sheet")
        source: Any = self._original[name] if self._original else None
        self._source: Any = source if hasattr(source, "cell") else None  # a chart has no cells
        self._rows = 0
        self._merged: dict[int, list[Any]] = {}
        if self._source is None:
            return
        self._sheet.sheet_state = self._source.sheet_state
        self._sheet.freeze_panes = self._source.freeze_panes
        for cells in self._source.merged_cells.ranges:
            self._merged.setdefault(cells.min_row, []).append(cells)
        for letter, old in self._source.column_dimensions.items():
            new = self._sheet.column_dimensions[letter]
            new.min, new.max, new.width, new.hidden = old.min, old.max, old.width, old.hidden

    def add_row(self, number: int, before: Sequence[object], after: Sequence[object]) -> None:
        """`number` is the row's in the original."""
        self._rows += 1
        for column, (old, new) in enumerate(zip(before, after, strict=True), 1):
            cell = self._sheet.cell(self._rows, column)
            source = self._source.cell(number, column) if self._source else None
            if source and new is old:
                cell._value, cell.data_type = source.value, source.data_type
                if _links_to_itself(source):
                    cell.hyperlink = source.hyperlink.target
            elif isinstance(new, str) and new:
                self._refuse_overlong(number, old, new)
                # Through `value`, a long text would be cut, and one with = become a formula.
                cell._value, cell.data_type = _CONTROL.sub(" ", new), "s"
            elif new != "":
                cell.value = new
            if source and source.has_style:
                self._copy_style(source, cell)
        for cells in self._merged.get(number, ()):
            if cells.max_row == number:  # rows below it may be dropped
                self._sheet.merge_cells(None, self._rows, cells.min_col, self._rows, cells.max_col)
        if self._source and number in self._source.row_dimensions:
            old, new = self._source.row_dimensions[number], self._sheet.row_dimensions[self._rows]
            new.height, new.hidden = old.height, old.hidden

    def save(self, out: IO[bytes]) -> None:
        self._book.save(out)

    def _refuse_overlong(self, number: int, old: object, new: str) -> None:
        if len(new) > _MOST_CHARACTERS >= len(str(old)):
            raise InputError(
                f"{self._path}:{number}: a cell would grow past Excel's limit of "
                f"{_MOST_CHARACTERS:,} characters; save the sheet as CSV, and run this again"
            )

    def _copy_style(self, source: Any, cell: Any) -> None:
        if source.style_id not in self._styles:
            for part in ("number_format", "font", "fill", "border", "alignment", "protection"):
                setattr(cell, part, copy(getattr(source, part)))
            self._styles[source.style_id] = cell._style
        cell._style = copy(self._styles[source.style_id])
