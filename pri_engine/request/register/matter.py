"""One request with its case and its runs, and where it stands."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Literal

from pri_engine.errors import InputError
from pri_engine.policy import PRESETS
from pri_engine.records.output import file_sha256
from pri_engine.request.access.knowledge import ModelKnowledge
from pri_engine.request.deadlines import deadline
from pri_engine.request.model import BaseRequest, Decision
from pri_engine.request.register.closed import CLOSED
from pri_engine.request.register.files import locked, remembered, text_of, write_text
from pri_engine.request.register.request_file import RequestEdit, read_request, request_in
from pri_engine.request.register.runs import Run
from pri_engine.request.register.workspace import Workspace, key_of
from pri_engine.request.selection import (
    MATCHES_FILE,
    Deadline,
    FoundRecord,
    Purge,
    Selection,
    read_matches,
    read_purge,
)

LETTER = "letter.txt"
REPLY = "reply.txt"
BATCH_PREFIX = "batch-"

_BEARS_ON_THE_SEARCH = ("type", "reference", "law", "received", "people", "holds")


class Status(StrEnum):
    BY_HAND = "to do by hand"
    NEW = "not searched"
    IN_REVIEW = "in review"
    OUT_OF_DATE = "search again"
    HANDED_OVER = "with the engineer"
    RUN_FAILED = "unlearning failed"
    READY = "ready to answer"
    ANSWERED = "answered"
    WITHDRAWN = "withdrawn"


@dataclass(eq=False)
class CaseBatch:
    """A case folder, with the requests that it serves: one, or the erasures of a batch."""

    workspace: Workspace
    folder: Path
    """Or where it will be."""
    every: Sequence["CaseBatch"]
    """All of the register's."""
    matters: list["Matter"] = field(default_factory=list)

    @cached_property
    def purge(self) -> Purge | None:
        return read_purge(self.folder)

    @property
    def selection(self) -> Selection | None:
        """For what all its requests share, such as the corpus and the files written."""
        return self.matters[0].selection

    @cached_property
    def corpus_hashes(self) -> set[str]:
        """Of the files that it searched."""
        return {one.sha256 for one in self.selection.corpus} if self.selection else set()

    @property
    def is_gathered(self) -> bool:
        return len(self.matters) > 1 or self.folder.name.startswith(BATCH_PREFIX)

    @property
    def undecided(self) -> int:
        return sum(matter.undecided for matter in self.matters)

    @cached_property
    def is_carried_out(self) -> bool:
        """An erasure whose records must stay out of every later corpus."""
        erasing = [one for one in self.matters if one.selection and one.selection.removed]
        if not (self.selection and erasing):
            return False
        corpus = self.workspace.corpus_hashes
        written = {one.sha256 for one in self.selection.outputs if one.is_corpus}
        is_in_use = bool(corpus and corpus <= written)
        return is_in_use or any(matter.runs or matter.request.answered for matter in erasing)

    @cached_property
    def erased(self) -> list["CaseBatch"]:
        """The other cases that have been carried out."""
        return [one for one in self.every if one is not self and one.is_carried_out]

    @cached_property
    def answered(self) -> list["Matter"]:
        """Other cases' answered erasures. One that found nothing may be in a later export."""
        others = (matter for one in self.every if one is not self for matter in one.matters)
        return [m for m in others if m.request.answered and m.selection and m.is_erasure]

    @property
    def rivals(self) -> list["Matter"]:
        """The erasures outside it that wait too, and would each get a next corpus of their own."""
        others = (matter for one in self.every if one is not self for matter in one.matters)
        return [] if self.is_carried_out else [one for one in others if one.can_be_gathered]

    @property
    def is_behind(self) -> bool:
        return any(matter.changes for matter in self.matters)


@dataclass(eq=False)
class Matter:
    path: Path
    """Of the request file, or of REF.closed.json once a purge has removed that."""
    request: BaseRequest
    batch: CaseBatch
    selection: Selection | None
    runs: Sequence[Run]
    """Oldest first."""
    audits: Mapping[Path, Selection | None]
    """The folders of `pri-unlearn audit`, each with the case that it made of the answers."""
    knowledge: ModelKnowledge | None
    """What the model said when it was last asked about the person."""

    @property
    def workspace(self) -> Workspace:
        return self.batch.workspace

    @property
    def folder(self) -> Path:
        return self.batch.folder

    @cached_property
    def key(self) -> str:
        return key_of(self.request.reference)

    @property
    def is_purged(self) -> bool:
        return self.path.name.endswith(CLOSED)

    @property
    def is_erasure(self) -> bool:
        return self.request.type == "erasure"

    @property
    def is_by_hand(self) -> bool:
        return self.request.type not in ("erasure", "access")

    @property
    def closed_on(self) -> date | None:
        return self.request.withdrawn or self.request.answered

    def require_open(self) -> None:
        if self.closed_on:
            how = Status.WITHDRAWN if self.request.withdrawn else Status.ANSWERED
            raise InputError(f"{self.request.reference} has been {how}; reopen it first")

    @contextmanager
    def editing(self, *, if_closed: bool = False) -> Iterator[RequestEdit]:
        """Nobody else changes the file meanwhile, and only a valid result is saved.

        `request` is as the file has it, in the block and after it.
        """
        with locked(self.path):
            if not self.is_purged:
                self.request = read_request(self.path, self.workspace.own_attributes)
            if not if_closed:
                self.require_open()
            yield (edit := RequestEdit(text_of(self.path)))
            self.request = request_in(self.path, edit.text, self.workspace.own_attributes)
            write_text(self.path, edit.text)

    @property
    def names(self) -> list[str]:
        """For each person, their name, or else the first thing that the request gives."""
        return (
            [] if self.is_purged else remembered(_names, self.path, self.workspace.own_attributes)
        )

    @cached_property
    def deadline(self) -> Deadline:
        return deadline(self.request.law, self.request.received, self.request.type)

    @property
    def is_extended(self) -> bool:
        """An extension counts only if the person was told before the first deadline passed."""
        told, due = self.request.extended, self.deadline.due
        return bool(told and due and self.deadline.extended and told <= due)

    @property
    def due(self) -> date | None:
        return self.deadline.extended if self.is_extended else self.deadline.due

    def days_left(self, today: date) -> int | None:
        return (self.due - today).days if self.due and not self.closed_on else None

    @property
    def days_late(self) -> int:
        """Of the answer."""
        answered = self.request.answered
        return max(0, (answered - self.due).days) if answered and self.due else 0

    def beside(self, ending: str) -> Path:
        """A file that belongs to the request, such as its letter."""
        stem = self.path.name.removesuffix(f".{CLOSED}") if self.is_purged else self.path.stem
        return self.path.with_name(f"{stem}.{ending}")

    def count(self, pile: Literal["forget", "review", "held", "access"]) -> int:
        """This request's records there, when the case was last selected."""
        return self.selection.count(pile) if self.selection else 0

    @property
    def theirs(self) -> int:
        """How many records are to be forgotten, or disclosed."""
        return self.count("access" if self.request.type == "access" else "forget")

    @property
    def searched(self) -> int:
        scores = self.selection.output("scores.jsonl") if self.selection else None
        return (scores.records or 0) if scores else 0

    @cached_property
    def found(self) -> Sequence[FoundRecord]:
        """The doubtful records first. Lines that could not be read are not among them."""
        found = remembered(_matches, self.folder / MATCHES_FILE) if self.selection else []
        return [one for one in found if one.reference in (None, self.request.reference)]

    @cached_property
    def _decisions(self) -> dict[str, list[Decision]]:
        """By record, the most exact first."""
        decisions = defaultdict(list)
        standing = self.request.standing_decisions.values()
        for one in sorted(standing, key=lambda one: -len(one.fingerprint or "")):
            decisions[one.record].append(one)
        return decisions

    def pile_of(self, record: FoundRecord) -> str:
        """With the decisions made since the search. An access request's own are under `forget`."""
        own = self._decisions.get(record.id, ())
        decision = next((one for one in own if one.is_about(record.id, record.fingerprint)), None)
        verdict = decision.decision if decision else None
        if verdict == record.decided == "retain":  # though another request may have erased it
            return "retain"
        if verdict == record.decided:
            return "forget" if record.pile == "access" else record.pile
        return decision.pile if decision else record.matched

    @cached_property
    def undecided(self) -> int:
        """Without matches.jsonl, which git may not have kept, it is as the search left it."""
        if not self.selection or self.request.withdrawn:
            return 0
        is_as_searched = self.is_purged or self.searched_as is self.request
        if is_as_searched or not (self.folder / MATCHES_FILE).exists():
            return self.count("review")
        return sum(self.pile_of(record) == "review" for record in self.found)

    @cached_property
    def run(self) -> Run | None:
        """The newest that tested the case as it is now."""
        return self._run_on(self.selection)

    @cached_property
    def audit_runs(self) -> dict[Path, Run | None]:
        """For each audit that left answers to forget, the newest run on them."""
        cases = self.audits.items()
        return {path: self._run_on(case) for path, case in cases if case and case.count("forget")}

    def _run_on(self, case: Selection | None) -> Run | None:
        return next((one for one in reversed(self.runs) if case and one.tested(case)), None)

    @property
    def is_carried_out(self) -> bool:
        return self.batch.is_carried_out

    @property
    def can_be_gathered(self) -> bool:
        return self.is_erasure and not (self.closed_on or self.is_carried_out)

    @property
    def model_answers(self) -> int:
        return sum(len(one.answers) for one in self.knowledge.people) if self.knowledge else 0

    @property
    def policy_source(self) -> str:
        """What a search would use now: the folder's policy, the last one's file, or the law's."""
        if self.workspace.policy:
            return str(self.workspace.policy)
        before = self.selection.policy_source if self.selection else self.request.law
        return before if before not in PRESETS and Path(before).is_file() else self.request.law

    @cached_property
    def searched_as(self) -> BaseRequest | None:
        """The request as it stood at the search. None if its copy is gone."""
        if self.selection is None or self.is_purged:
            return None
        if remembered(file_sha256, self.path) == self.selection.request.sha256:
            return self.request
        try:
            copy = self.folder / self.selection.request_copy
            return read_request(copy, self.workspace.own_attributes)
        except InputError:
            return None

    @cached_property
    def changes(self) -> list[str]:
        """Why the case folder no longer shows what a search would find."""
        if self.selection is None or self.request.answered or self.batch.purge:
            return []
        if self.request.withdrawn:
            is_pending = len(self.batch.matters) > 1 and not self.is_carried_out
            return [f"{self.request.reference} was withdrawn after the search."] * is_pending
        changes = [*self._edits(), *self._policy_changes(self.selection)]
        return changes if self.is_carried_out else [*changes, *self._news(self.selection)]

    def _edits(self) -> Iterator[str]:
        if (then := self.searched_as) is None:
            yield "The request may have changed since the search."
            return
        was, now = vars(then), vars(self.request)
        if was["decisions"] != now["decisions"]:
            yield "The decisions have changed, and the case folder does not show that yet."
        if any(was[key] != now[key] for key in _BEARS_ON_THE_SEARCH):
            yield "The request has changed since the search."

    def _policy_changes(self, selection: Selection) -> Iterator[str]:
        if self.workspace.policy_hash(self.policy_source) != selection.policy.sha256:
            yield "The policy has changed since the search."

    def _news(self, selection: Selection) -> Iterator[str]:
        if not (self.folder / MATCHES_FILE).exists():
            yield "The case folder lacks the list of records to review."
        if self.workspace.corpus_hashes not in (None, self.batch.corpus_hashes):
            yield "The corpus has changed since the search."
        if selection.count("held") and selection.held_in_corpus and selection.type == "erasure":
            yield "The next corpus still has the held records."
        if selection.removed:
            yield from self._later_erasures(selection)

    def _later_erasures(self, selection: Selection) -> Iterator[str]:
        erased = [matter for case in self.batch.erased for matter in case.matters]
        corpus = self.batch.corpus_hashes
        erased += (one for one in self.batch.answered if one.batch.corpus_hashes != corpus)
        references = (one.request.reference for one in erased)
        missing = [one for one in references if one not in selection.previous]
        if missing:
            yield (
                f"{missing[0]} was erased after this search, so this case's "
                "next corpus would bring its records back."
            )

    @cached_property
    def status(self) -> Status:
        if self.closed_on:
            return Status.WITHDRAWN if self.request.withdrawn else Status.ANSWERED
        if self.is_by_hand:
            return Status.BY_HAND
        if self.selection is None:
            return Status.NEW
        if self.undecided:
            return Status.IN_REVIEW
        if self.changes:
            return Status.OUT_OF_DATE
        if not self.count("forget"):
            return Status.READY
        if self.run and self.run.has_failed:
            return Status.RUN_FAILED
        return Status.READY if self.run and self.run.is_verified else Status.HANDED_OVER


def _names(path: Path, own_attributes: tuple[str, ...]) -> list[str]:
    people = (one.typed for one in read_request(path, own_attributes).people)
    return [one.get("name", next(iter(one.values())))[0] for one in people]


def _matches(path: Path) -> list[FoundRecord]:
    readable = (record for record in read_matches(path.parent) if record.fingerprint)
    return sorted(readable, key=lambda record: record.matched != "review")
