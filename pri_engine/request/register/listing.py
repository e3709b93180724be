"""Every request in the folder, the most urgent first."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import xlsxwriter

from pri_engine.errors import InputError
from pri_engine.request.register.files import remembered
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.request_file import read_request
from pri_engine.request.register.runs import Run, read_run
from pri_engine.request.register.workspace import Workspace, key_of
from pri_engine.request.selection import REQUEST_COPY, Selection, read_selection

T = TypeVar("T")


class Fault(NamedTuple):
    """A file that the register cannot use. It may hide a deadline, so it is always shown."""

    path: Path
    message: str


class Row(NamedTuple):
    """What is exported of a request. It names nobody."""

    reference: str
    type: str
    law: str
    status: str
    received: date
    due: date | None
    days_left: int | None
    answered: date | None
    to_review: int


class Register:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.faults: list[Fault] = []
        cases, runs = self._cases(), self._runs()
        erased: list[Matter] = []
        self._matters: dict[str, Matter] = {}
        read = partial(read_request, own_attributes=workspace.own_attributes)
        for path, request in self._read(workspace.requests, read):
            key = key_of(request.reference)
            if first := self._matters.get(key.casefold()):
                cause = f"has the reference of {workspace.name_of(first.path)}; give it its own"
                self.faults.append(Fault(path, f"{path}: {cause}"))
                continue
            folder, selection = cases.pop(request.reference, None) or (self._new_case(key), None)
            own_runs = sorted(runs[request.reference], key=lambda one: one[1].created)
            matter = Matter(
                workspace, path, request, folder, selection, own_runs, erased, self._matters
            )
            self._matters[key.casefold()] = matter
        erased += (matter for matter in self._matters.values() if matter.is_carried_out)
        for reference, (folder, _) in cases.items():
            cause = f"no readable request here is {reference}; the folder has its {REQUEST_COPY}"
            self.faults.append(Fault(folder, f"{folder}: {cause}"))

    @property
    def matters(self) -> list[Matter]:
        return sorted(self._matters.values(), key=_urgency)

    def __contains__(self, reference: str) -> bool:
        return key_of(reference).casefold() in self._matters

    def __getitem__(self, reference: str) -> Matter:
        if reference not in self:
            causes = "".join(f"\n{fault.message}" for fault in self.faults[:5])
            raise InputError(f"{self.workspace.root}: has no request {key_of(reference)}{causes}")
        return self._matters[key_of(reference).casefold()]

    def corpus_size(self) -> int:
        """In records, if an earlier search has counted them, or else 0."""
        for matter in self._matters.values():
            searched = {one.sha256 for one in matter.selection.corpus} if matter.selection else ()
            if searched == self.workspace.corpus_hashes:
                return matter.records_in("scores")
        return 0

    def rows(self, today: date) -> list[Row]:
        return [
            Row(
                *(one.request.reference, one.request.type, one.request.law, one.status.value),
                *(one.request.received, one.due, one.days_left(today), one.request.answered),
                one.undecided,
            )
            for one in self.matters
        ]

    def spreadsheet(self, today: date) -> bytes:
        """An Excel workbook, in which no text becomes a formula, a number or a link."""
        stream = io.BytesIO()
        plain = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        with xlsxwriter.Workbook(stream, plain | {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet(f"Requests on {today}")
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            titles = [name.replace("_", " ").capitalize() for name in Row._fields]
            sheet.write_row(0, 0, titles, book.add_format({"bold": True}))
            unread = [
                (self.workspace.name_of(f.path), None, None, "needs fixing") for f in self.faults
            ]
            for number, row in enumerate([*unread, *self.rows(today)], 1):
                sheet.write_row(number, 0, row)
            sheet.set_column(0, len(titles) - 1, 18)
            sheet.freeze_panes(1, 0)
        return stream.getvalue()

    def _new_case(self, key: str) -> Path:
        return self.workspace.root / "cases" / key

    def _cases(self) -> dict[str, tuple[Path, Selection]]:
        """Of two folders for one request, the newer."""
        cases: dict[str, tuple[Path, Selection]] = {}
        for path, selection in self._read(
            self.workspace.selections, partial(remembered, _read_selection)
        ):
            other = cases.get(selection.reference)
            if not other or (other[0] / path.name).stat().st_mtime < path.stat().st_mtime:
                cases[selection.reference] = path.parent, selection
        return cases

    def _runs(self) -> dict[str, list[tuple[Path, Run]]]:
        runs = defaultdict(list)
        for path, run in self._read(self.workspace.metrics, partial(remembered, read_run)):
            if run.request:
                runs[run.request.reference].append((path.parent, run))
        return runs

    def _read(self, paths: Iterable[Path], read: Callable[[Path], T]) -> Iterator[tuple[Path, T]]:
        for path in paths:
            try:
                yield path, read(path)
            except InputError as error:
                self.faults.append(Fault(path, str(error)))


def _read_selection(path: Path) -> Selection:
    return read_selection(path.parent)


def _urgency(matter: Matter) -> tuple[int, int, str]:
    """Open ones by due date, then those with no deadline, then the answered, newest first."""
    request = matter.request
    if request.answered:
        return 2, -request.answered.toordinal(), request.reference
    return int(not matter.due), (matter.due or request.received).toordinal(), request.reference
