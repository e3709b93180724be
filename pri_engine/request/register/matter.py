"""One request with its case folder and its runs, and where it stands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from pri_engine.errors import InputError
from pri_engine.records.output import file_sha256
from pri_engine.request.deadlines import deadline
from pri_engine.request.model import BaseRequest
from pri_engine.request.register.files import remembered
from pri_engine.request.register.request_file import read_request
from pri_engine.request.register.runs import Run
from pri_engine.request.register.workspace import Workspace, key_of
from pri_engine.request.selection import (
    MATCHES_FILE,
    REQUEST_COPY,
    Deadline,
    FoundRecord,
    Selection,
    Verdict,
)

_Verdicts = dict[tuple[str, str | None], Verdict]

_PILE_OF = {"forget": "forget", "disclose": "forget", "retain": "retain", "hold": "held"}
_NO_BEARING_ON_THE_SEARCH = {"extended", "answered"}


class Status(StrEnum):
    NEW = "not searched"
    IN_REVIEW = "in review"
    OUT_OF_DATE = "search again"
    HANDED_OVER = "with the engineer"
    RUN_FAILED = "unlearning failed"
    READY = "ready to answer"
    ANSWERED = "answered"


@dataclass(eq=False)
class Matter:
    workspace: Workspace
    path: Path
    request: BaseRequest
    folder: Path
    """Of the case, or where it will be."""
    selection: Selection | None
    runs: Sequence[tuple[Path, Run]]
    """Each with its folder, oldest first."""
    erased: Sequence["Matter"]
    """The register's erasures that have been carried out. It may be among them."""
    others: Mapping[str, "Matter"]
    """All of the register's, by key, in lower case."""

    @cached_property
    def key(self) -> str:
        return key_of(self.request.reference)

    @property
    def names(self) -> list[str]:
        """For each person, the first thing that the request gives."""
        return list(remembered(_names, self.path, self.workspace.own_attributes))

    @cached_property
    def deadline(self) -> Deadline:
        return deadline(self.request.law, self.request.received)

    @property
    def due(self) -> date | None:
        return self.deadline.extended if self.request.extended else self.deadline.due

    def days_left(self, today: date) -> int | None:
        return (self.due - today).days if self.due and not self.request.answered else None

    def beside(self, ending: str) -> Path:
        """A file that belongs to the request, such as its letter."""
        return self.path.with_name(f"{self.path.stem}.{ending}")

    def records_in(self, pile: str) -> int:
        """When the case was last selected."""
        outputs = self.selection.outputs if self.selection else ()
        return sum(one.records or 0 for one in outputs if one.path == f"{pile}.jsonl")

    @cached_property
    def found(self) -> Sequence[FoundRecord]:
        """The doubtful records first. Lines that could not be read are not among them."""
        return remembered(_read_matches, self.folder / MATCHES_FILE) if self.selection else ()

    @cached_property
    def _verdicts(self) -> _Verdicts:
        decisions = self.request.standing_decisions.values()
        return {(one.record, one.fingerprint): one.decision for one in decisions}

    def pile_of(self, record: FoundRecord) -> str:
        """With the decisions made since the search. An access request's own are under `forget`."""
        return _pile_of(record, self._verdicts)

    @cached_property
    def undecided(self) -> int:
        """Without matches.jsonl, which git may not have kept, it is as the search left it."""
        if self.selection is None:
            return 0
        if self._is_edited and self.found:
            return remembered(_undecided, self.folder / MATCHES_FILE, self._verdicts)
        with_people = {record for person in self.selection.people for record in person.review}
        return max(len(with_people), self.records_in("review") - self.selection.failed)

    @cached_property
    def _is_edited(self) -> bool:
        then = self.selection and self.selection.request.sha256
        return remembered(file_sha256, self.path) != then

    @cached_property
    def run(self) -> tuple[Path, Run] | None:
        """The newest that tested the case as it is now."""
        current = [one for one in self.runs if self.selection and one[1].tested(self.selection)]
        return current[-1] if current else None

    @cached_property
    def is_carried_out(self) -> bool:
        """An erasure whose records must stay out of every later corpus."""
        if not (self.selection and self.records_in("forget")):
            return False
        corpus = self.workspace.corpus_hashes
        written = {one.sha256 for one in self.selection.outputs if one.path.startswith("corpus")}
        return bool(self.runs or self.request.answered or (corpus and corpus <= written))

    @cached_property
    def changes(self) -> list[str]:
        """Why the case folder no longer shows what a search would find."""
        if self.selection is None or self.request.answered:
            return []
        return list(self._changes(self.selection))

    def _changes(self, selection: Selection) -> Iterator[str]:
        if self._is_edited:
            yield from self._edits()
        if self.is_carried_out:
            return
        if not (self.folder / MATCHES_FILE).exists():
            yield "The case folder lacks the list of records to review."
        if self.workspace.corpus_hashes not in (None, {one.sha256 for one in selection.corpus}):
            yield "The corpus has changed since the search."
        if self.records_in("forget"):
            applied = set(selection.previous)
            if missing := [m for m in self.erased if m.request.reference not in applied]:
                yield (
                    f"{missing[0].request.reference} was erased after this search, so this case's "
                    "next corpus would bring its records back."
                )

    def _edits(self) -> Iterator[str]:
        try:
            then = read_request(self.folder / REQUEST_COPY, self.workspace.own_attributes)
        except InputError:
            yield "The request may have changed since the search."
            return
        was, now = vars(then), vars(self.request)
        changed = {key for key in now.keys() - _NO_BEARING_ON_THE_SEARCH if was[key] != now[key]}
        if "decisions" in changed:
            yield "The decisions have changed, and the case folder does not show that yet."
        if changed - {"decisions"}:
            yield "The request has changed since the search."

    @cached_property
    def status(self) -> Status:
        if self.request.answered:
            return Status.ANSWERED
        if self.selection is None:
            return Status.NEW
        if self.undecided:
            return Status.IN_REVIEW
        if self.changes:
            return Status.OUT_OF_DATE
        if not self.records_in("forget"):
            return Status.READY
        if self.run is None:
            return Status.HANDED_OVER
        return Status.RUN_FAILED if self.run[1].verdict in ("leaks", "failed") else Status.READY


def _pile_of(record: FoundRecord, verdicts: _Verdicts) -> str:
    verdict = verdicts.get((record.id, record.fingerprint)) or verdicts.get((record.id, None))
    if verdict == record.decided:
        return "forget" if record.pile == "access" else record.pile
    return _PILE_OF[verdict] if verdict else record.matched


def _undecided(matches: Path, verdicts: _Verdicts) -> int:
    return sum(_pile_of(one, verdicts) == "review" for one in remembered(_read_matches, matches))


def _names(path: Path, own_attributes: tuple[str, ...]) -> list[str]:
    return [next(iter(one.typed.values()))[0] for one in read_request(path, own_attributes).people]


def _read_matches(path: Path) -> list[FoundRecord]:
    try:
        found = [FoundRecord.model_validate_json(line) for line in path.read_bytes().splitlines()]
    except FileNotFoundError:
        return []
    except ValidationError:
        raise InputError(f"{path}: not what `pri-engine select` writes; delete it") from None
    readable = (record for record in found if record.fingerprint)
    return sorted(readable, key=lambda record: record.matched != "review")
