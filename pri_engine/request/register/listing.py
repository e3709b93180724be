"""Every request in the folder, the most urgent first."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import xlsxwriter

from pri_engine.errors import InputError
from pri_engine.request.access.knowledge import ModelKnowledge, read_knowledge
from pri_engine.request.model import BaseRequest
from pri_engine.request.register.closed import read_closed
from pri_engine.request.register.files import remembered
from pri_engine.request.register.matter import CaseBatch, Matter
from pri_engine.request.register.request_file import read_request
from pri_engine.request.register.runs import Run, read_runs
from pri_engine.request.register.workspace import Workspace, key_of
from pri_engine.request.selection import Selection, read_selections

T = TypeVar("T")


class Fault(NamedTuple):
    """A file that the register cannot use. It may hide a deadline, so it is always shown."""

    path: Path
    message: str


class RegisterRow(NamedTuple):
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
    days_late: int
    policy: str | None


ROW_TITLES = [name.replace("_", " ").capitalize() for name in RegisterRow._fields]


class Register:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.faults: list[Fault] = []
        self.batches: list[CaseBatch] = []
        self._matters: dict[str, Matter] = {}
        self._audits: dict[str, dict[Path, Selection | None]] = defaultdict(dict)
        known, cases, runs = self._knowledge(), self._cases(), self._runs()
        self._used = {_folded(reference) for reference in (*cases, *runs, *self._audits)}
        by_folder: dict[Path, CaseBatch] = {}
        for path, request in self._requests():
            reference = request.reference
            new_case = workspace.root / "cases" / key_of(reference)
            folder, selection = cases.pop(reference, (new_case, None))
            if not (selection and folder in by_folder):
                self.batches.append(CaseBatch(workspace, folder, self.batches))
            batch = (
                by_folder.setdefault(folder, self.batches[-1]) if selection else self.batches[-1]
            )
            own_runs = sorted(runs[reference], key=lambda one: one.report.created)
            asked = self._audits[reference], known.get(reference)
            batch.matters.append(Matter(path, request, batch, selection, own_runs, *asked))
            self._matters[_folded(reference)] = batch.matters[-1]
        for reference, (folder, selection) in cases.items():
            cause = f"no readable request here is {reference}; the folder has a copy"
            self.faults.append(Fault(folder, f"{folder}: {cause}, {selection.request_copy}"))

    @cached_property
    def matters(self) -> list[Matter]:
        return sorted(self._matters.values(), key=_urgency)

    def __contains__(self, reference: str) -> bool:
        return _folded(reference) in self._matters

    def __getitem__(self, reference: str) -> Matter:
        if reference not in self:
            causes = "".join(f"\n{fault.message}" for fault in self.faults[:5])
            raise InputError(f"{self.workspace.root}: has no request {key_of(reference)}{causes}")
        return self._matters[_folded(reference)]

    def has_used(self, reference: str) -> bool:
        """Even by a request whose file is gone or broken, as its case or run would be inherited."""
        files = {_folded(fault.path.stem) for fault in self.faults}
        return reference in self or _folded(reference) in self._used | files

    @cached_property
    def to_gather(self) -> list[Matter]:
        """The open erasures that have not been carried out."""
        return [one for one in self.matters if one.can_be_gathered]

    @cached_property
    def next_corpus(self) -> Path | None:
        """That of the last case to be carried out, which lacks the people of all before it."""
        for batch in (one for one in self.batches if one.is_carried_out and one.selection):
            others = {matter.request.reference for one in batch.erased for matter in one.matters}
            if batch.selection and others <= set(batch.selection.previous):
                return batch.folder / "corpus.jsonl"
        return None

    def corpus_size(self) -> int:
        """In records, if an earlier search has counted them, or else 0."""
        for matter in self._matters.values():
            if matter.batch.corpus_hashes == self.workspace.corpus_hashes:
                return matter.searched
        return 0

    def rows(self, today: date) -> list[RegisterRow]:
        return [
            RegisterRow(
                reference=one.request.reference,
                type=one.request.type,
                law=one.request.law,
                status=one.status.value,
                received=one.request.received,
                due=one.due,
                days_left=one.days_left(today),
                answered=one.request.answered,
                to_review=one.undecided,
                days_late=one.days_late,
                policy=one.selection.policy.name if one.selection else None,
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
            sheet.write_row(0, 0, ROW_TITLES, book.add_format({"bold": True}))
            unread = [
                (self.workspace.name_of(f.path), None, None, "needs fixing") for f in self.faults
            ]
            for number, row in enumerate([*unread, *self.rows(today)], 1):
                sheet.write_row(number, 0, row)
            sheet.set_column(0, len(ROW_TITLES) - 1, 18)
            sheet.freeze_panes(1, 0)
        return stream.getvalue()

    def _requests(self) -> Iterable[tuple[Path, BaseRequest]]:
        """A closed request's note stands in for its file once that is purged."""
        workspace, requests = self.workspace, dict[str, tuple[Path, BaseRequest]]()
        read = partial(read_request, own_attributes=workspace.own_attributes)
        for path, request in self._read(workspace.requests, read):
            first, _ = requests.setdefault(_folded(request.reference), (path, request))
            if first != path:
                cause = f"has the reference of {workspace.name_of(first)}; give it its own"
                self.faults.append(Fault(path, f"{path}: {cause}"))
        for path, closed in self._read(workspace.closed, partial(remembered, read_closed)):
            first, request = requests.setdefault(_folded(closed.reference), (path, closed.request))
            if request.received != closed.received and not (request.answered or request.withdrawn):
                cause = f"has the reference of a closed request, {path.name}; give it its own"
                self.faults.append(Fault(first, f"{first}: {cause}"))
                requests[_folded(closed.reference)] = path, closed.request
        return requests.values()

    def _cases(self) -> dict[str, tuple[Path, Selection]]:
        """Of two folders for one request, the newer."""
        found = self._read(self.workspace.selections, partial(remembered, _read_selections))
        cases = {}
        for path, selections in sorted(found, key=lambda one: one[0].stat().st_mtime):
            for one in selections:
                if one.is_audit or path.parent in self._audits.get(one.reference, ()):
                    self._audits[one.reference][path.parent] = one
                else:
                    cases[one.reference] = path.parent, one
        return cases

    def _runs(self) -> dict[str, list[Run]]:
        runs = defaultdict(list)
        for _, parts in self._read(self.workspace.metrics, read_runs):
            for reference, run in parts.items():
                runs[reference].append(run)
        return runs

    def _knowledge(self) -> dict[str, ModelKnowledge]:
        found = self._read(self.workspace.audits, partial(remembered, read_knowledge))
        newest = {}
        for path, one in sorted(found, key=lambda one: one[1].created):
            self._audits[one.reference][path.parent] = None
            newest[one.reference] = one
        return newest

    def _read(self, paths: Iterable[Path], read: Callable[[Path], T]) -> Iterator[tuple[Path, T]]:
        for path in paths:
            try:
                yield path, read(path)
            except InputError as error:
                self.faults.append(Fault(path, str(error)))


def _folded(reference: str) -> str:
    return key_of(reference).casefold()


def _read_selections(path: Path) -> list[Selection]:
    return read_selections(path.parent)


def _urgency(matter: Matter) -> tuple[int, int, str]:
    """Open ones by due date, then those with no deadline, then the closed, newest first."""
    request = matter.request
    if matter.closed_on:
        return 2, -matter.closed_on.toordinal(), request.reference
    return int(not matter.due), (matter.due or request.received).toordinal(), request.reference
