"""Workbooks. Each sheet is a table, and its rows' numbers stand in for lines."""

import html
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from itertools import filterfalse, islice
from typing import IO, TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

from pri_engine.errors import FileError, InputError
from pri_engine.records.files import Content, display_name
from pri_engine.records.headers import SEARCHED_LINES, Header, find_header
from pri_engine.records.limits import MAX_RECORD_CHARS
from pri_engine.records.rows import Edit, Notify, Row
from pri_engine.records.scrubbing import Scrub, scrubbed_name
from pri_engine.records.sheet_copy import WorkbookCopy, lost_in_a_copy
from pri_engine.records.values import as_text

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_USUAL_SHEET = re.compile(r"[^\W\d_]+1|Sheet\d*")  # Sheet1 in any language, and openpyxl's
_COMMENTS = re.compile(r"xl/(?:threadedComments/|comments).*\.xml$")
_COMMENT_TEXT = re.compile(r"<text>((?:[^<]|<(?!/?text>))*+)</text>")


class _Line(NamedTuple):
    cells: Sequence[object]
    row: Row | None = None
    keys: Sequence[str] = ()
    is_header: bool = False


def _comments(file: IO[bytes]) -> str:
    """The notes on cells, which calamine leaves out."""
    if not is_zipfile(file):
        return ""
    with ZipFile(file) as archive:
        parts = [archive.open(name) for name in archive.namelist() if _COMMENTS.match(name)]
        markup = "".join(part.read(MAX_RECORD_CHARS).decode(errors="replace") for part in parts)
    texts = (re.sub(r"<[^<>]*>", "", one) for one in _COMMENT_TEXT.findall(markup))
    return html.unescape("\n".join(texts))


def _parts(file: IO[bytes]) -> list[str]:
    return ZipFile(file).namelist() if is_zipfile(file) else []


def _edited(line: _Line, edit: Edit, scrub: Scrub) -> Sequence[object] | None:
    """A cell that is not changed stays the same object. None drops the row."""
    if line.row is None:
        texts = map(as_text, line.cells)
        edited: list[object] = [
            t and (scrubbed_name(t, scrub) if line.is_header else scrub(t)) for t in texts
        ]
    elif isinstance(row := edit(line.row), Mapping):
        edited = [row[key] for key in line.keys]
    else:
        return None if row is False else line.cells
    return [_like(old, new) for old, new in zip(line.cells, edited, strict=True)]


def _like(old: object, new: object) -> object:
    """Cells are read as text, so a new number or date comes as text too."""
    if as_text(old) == as_text(new):
        return old
    with suppress(ValueError):
        if isinstance(old, int | float) and re.fullmatch(r"-?[1-9]\d{0,14}(?:\.\d+)?", str(new)):
            return float(str(new))
        if isinstance(old, date):
            return type(old).fromisoformat(str(new))
    return new


class Workbook:
    suffix = ".xlsx"

    def __init__(self, content: Content, fields: Sequence[str], notify: Notify) -> None:
        self._content, self._fields, self._notify = content, fields, notify

    def rows(self) -> Iterator[Row]:
        with self._opened() as (file, book):
            rows = (line.row for _, lines in self._sheets(book) for line in lines if line.row)
            for first in islice(rows, 1):
                names = filterfalse(_USUAL_SHEET.fullmatch, book.sheet_names)
                beside = filter(None, (first.title, *names, _comments(file)))
                yield first._replace(title="\n".join(beside))
            yield from rows

    def copy(self, out: IO[bytes], edit: Edit, scrub: Scrub) -> None:
        name = display_name(self._content.path)
        with self._opened() as (file, book):
            copy = WorkbookCopy(file if "xl/workbook.xml" in _parts(file) else None, name)
            for sheet, lines in self._sheets(book):
                copy.add_sheet(sheet, scrub(sheet))
                for number, line in enumerate(lines, 1):
                    if (cells := _edited(line, edit, scrub)) is not None:
                        copy.add_row(number, line.cells, cells)
            copy.save(out)

    def require_whole_copy(self) -> None:
        """Raises InputError if `copy` would lose more than what `edit` and `scrub` take out."""
        name = display_name(self._content.path)
        with self._opened() as (file, _):
            if "xl/workbook.xml" not in _parts(file):
                raise InputError(f"{name}: a copy would lose its formats; save it as .xlsx or CSV")
            if lost := ", ".join(lost_in_a_copy(file)):
                raise InputError(
                    f"{name}: a copy would lose its {lost}, which may hold personal data. Remove "
                    "them, or save the sheets as CSV."
                )

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], "CalamineWorkbook"]]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            with ExitStack() as stack:
                file = self._content.seekable(stack)
                yield file, CalamineWorkbook.from_filelike(file)
        except (CalamineError, BadZipFile, zlib.error):
            cause = "this is an archive or an Office file, but no Excel workbook that can be read"
            raise FileError(self._content.path, f"{cause}; unpack or export it") from None

    def _sheets(self, book: "CalamineWorkbook") -> Iterator[tuple[str, Iterator[_Line]]]:
        for number, name in enumerate(book.sheet_names, 1):
            table = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield name, self._lines(table, number)

    def _lines(self, table: Sequence[Sequence[object]], sheet: int) -> Iterator[_Line]:
        texts = [[as_text(cell) for cell in cells] for cells in table]
        filled = [Header(n, "", cells) for n, cells in enumerate(texts, 1) if any(cells)]
        if not filled:
            return
        path = display_name(self._content.path)
        try:
            header = find_header(filled[:SEARCHED_LINES], path, self._fields)
        except FileError as error:  # the other sheets can still be read
            yield _Line((), Row(error.line or 1, "", f"sheet {sheet}: {error.cause}"))
            return
        title = "\n".join(
            cell for cells in texts[: max(header.line - 1, 0)] for cell in cells if cell
        )
        if not header.line:
            self._notify(f"{path}: found no header in sheet {sheet}, so every row is a record")
        elif title:
            self._notify(f"{path}: took row {header.line} of sheet {sheet} as the header")
        for number, (cells, text) in enumerate(zip(table, texts, strict=True), 1):
            if number > header.line and header.is_over(text):
                content = dict(zip(header.keys, text, strict=True))
                yield _Line(cells, Row(number, content, title=title), header.keys)
                title = ""
            else:
                yield _Line(cells, is_header=number >= header.line)
