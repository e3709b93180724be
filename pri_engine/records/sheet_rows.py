"""Workbooks. Each sheet is a table, and its rows' numbers stand in for lines."""

import html
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date, datetime, time
from itertools import islice
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

from pri_engine.errors import FileError
from pri_engine.records.files import Content, display_name
from pri_engine.records.headers import SEARCHED_LINES, Header, find_header
from pri_engine.records.limits import MAX_RECORD_CHARS
from pri_engine.records.rows import Edit, Notify, Row
from pri_engine.records.values import as_text

WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_COMMENTS = re.compile(r"xl/(?:threadedComments/|comments).*\.xml$")
_COMMENT_TEXT = re.compile(r"<text>((?:[^<]|<(?!/?text>))*+)</text>")
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


class _Line(NamedTuple):
    cells: Sequence[object]
    row: Row | None = None
    keys: Sequence[str] = ()


def _comments(file: IO[bytes]) -> str:
    """The notes on cells, which calamine leaves out."""
    if not is_zipfile(file):
        return ""
    with ZipFile(file) as archive:
        parts = [archive.open(name) for name in archive.namelist() if _COMMENTS.match(name)]
        markup = "".join(part.read(MAX_RECORD_CHARS).decode(errors="replace") for part in parts)
    texts = (re.sub(r"<[^<>]*>", "", one) for one in _COMMENT_TEXT.findall(markup))
    return html.unescape("\n".join(texts))


class Workbook:
    suffix = ".xlsx"

    def __init__(self, content: Content, fields: Sequence[str], notify: Notify) -> None:
        self._content, self._fields, self._notify = content, fields, notify
        self._comments = ""

    def rows(self) -> Iterator[Row]:
        rows = (line.row for _, lines in self._sheets() for line in lines if line.row)
        for first in islice(rows, 1):
            yield first._replace(title=f"{first.title}\n{self._comments}".strip())
        yield from rows

    def copy(self, out: IO[bytes], edit: Edit) -> None:
        """Values only. A formula, a comment or a pivot table could hold what was erased."""
        import xlsxwriter

        text_stays_text = {"strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(out, {"in_memory": True, **text_stays_text}) as book:
            styles = {kind: book.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()}
            for name, lines in self._sheets():
                sheet, at = book.add_worksheet(name[:31]), 0
                for cells, row, keys in lines:
                    if (edited := edit(row) if row else True) is False:
                        continue
                    if isinstance(edited, Mapping):
                        pairs = zip(cells, (edited[key] for key in keys), strict=True)
                        cells = [old if as_text(old) == new else new for old, new in pairs]
                    for column, cell in enumerate(cells):
                        sheet.write(at, column, cell, styles.get(type(cell)))
                    at += 1

    def _sheets(self) -> Iterator[tuple[str, Iterator[_Line]]]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            with ExitStack() as stack:
                file = self._content.seekable(stack)
                self._comments = _comments(file)
                file.seek(0)
                book = CalamineWorkbook.from_filelike(file)
                for number, name in enumerate(book.sheet_names, 1):
                    table = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                    yield name, self._lines(table, number)
        except (CalamineError, BadZipFile, zlib.error):
            cause = "this is an archive or an Office file, but no Excel workbook that can be read"
            raise FileError(self._content.path, f"{cause}; unpack or export it") from None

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
        title = "\n".join(cell for cells in texts[: header.line - 1] for cell in cells if cell)
        if title:
            self._notify(f"{path}: took row {header.line} of sheet {sheet} as the header")
        for number, (cells, text) in enumerate(zip(table, texts, strict=True), 1):
            if number > header.line and header.is_over(text):
                content = dict(zip(header.keys, text, strict=True))
                yield _Line(cells, Row(number, content, title=title), header.keys)
                title = ""
            else:
                yield _Line(cells)
