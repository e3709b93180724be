"""The purge of a closed request on the desk: its case, and its letters and drafts with it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from glob import escape
from pathlib import Path

from pri_engine.attributes import about
from pri_engine.errors import InputError
from pri_engine.records.display import HIDDEN, Mark, pieces
from pri_engine.records.output import file_sha256
from pri_engine.request.access.knowledge import KNOWLEDGE_FILE, read_knowledge
from pri_engine.request.copies import record_copy
from pri_engine.request.purge import PurgePlan, plan_purge, purge
from pri_engine.request.register.closed import CLOSED, ClosedRequest, read_closed
from pri_engine.request.register.company import save_company
from pri_engine.request.register.drafts import Missing, draft_path
from pri_engine.request.register.files import remembered, write_text
from pri_engine.request.register.matter import LETTER, REPLY, CaseBatch, Matter
from pri_engine.request.register.runs import REPORT_FILE
from pri_engine.request.register.steps import is_part_of
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.letter import keep_what_was_sent, sent_letters
from pri_engine.request.selection import SELECTION_FILE, CopyKind, Remnant
from pri_engine.values import ValueIndex

_PILES = ("forget", "review", "held", "access")


def note_closed(matter: Matter) -> None:
    """Lets the register outlast a purge, and lets `pri-engine purge` find the desk's files."""
    keep_what_was_sent(matter)
    request, people = matter.request, _people_of(matter)
    reason = request.closed_because or ""
    marks = [Mark(one.start, one.end, HIDDEN, "[…]") for one in people.find(reason)]
    known = {
        key: getattr(request, key) for key in ClosedRequest.model_fields if key in vars(request)
    }
    note = ClosedRequest(
        **known | {"closed_because": "".join(one.text for one in pieces(reason, marks)) or None},
        letters=[file_sha256(path) for path in (*sent_letters(matter), *_sent_copies(matter))],
        also_in=[matter.workspace.name_of(path) for path in _in_other_requests(matter)],
    )
    write_text(matter.beside(CLOSED), note.model_dump_json(indent=2) + "\n")
    if matter.selection and not waiting_for(matter.batch):
        for path, kind in _own_files(matter.batch):
            record_copy(matter.folder, path, kind)


def waiting_for(batch: CaseBatch) -> list[Matter]:
    """Its open requests, which still need the case."""
    return [matter for matter in batch.matters if not matter.closed_on]


def require_closed(batch: CaseBatch) -> None:
    if waiting := ", ".join(one.request.reference for one in waiting_for(batch)):
        raise InputError(f"Answer or withdraw {waiting} first. A purge removes what that needs.")


def purge_plan(matter: Matter, final: bool = False) -> PurgePlan:
    """What a purge would remove, and what holds the data after it. Paths are from the desk's."""
    batch, name_of = matter.batch, matter.workspace.name_of
    plan = (
        plan_purge(matter.folder, final) if matter.selection else PurgePlan(final, [], [], [], [])
    )
    removed = [_from_the_desk(matter, one) for one in plan.removed]
    for audit in (one for each in batch.matters for one in _audits(each) if _is_a_case(one)):
        removed.append(Remnant(kind="records", path=name_of(audit), why="What the model said."))
    listed = {one.path for one in removed}
    for path, kind in (*_own_files(batch), *_stale_corpora(batch)):
        if path.exists() and name_of(path) not in listed:
            removed.append(Remnant(kind=kind, path=name_of(path), why=""))
    emptied = (Path(name_of(path)).parent.as_posix() for path, _ in _stale_corpora(batch))
    gone = {*(one.path for one in removed), *emptied}
    remaining = [_from_the_desk(matter, one) for one in plan.remaining]
    why = "It belongs to another request and names this person. That request's purge removes it."
    remaining += (Remnant(kind="records", path=path, why=why) for path in _elsewhere(matter))
    return replace(plan, removed=removed, remaining=[r for r in remaining if r.path not in gone])


def suggested_key_file(workspace: Workspace) -> Path:
    return workspace.key_file or workspace.root.with_name(f"{workspace.root.name}.key")


def purge_matter(matter: Matter, key_file: str = "", final: bool = False, reason: str = "") -> None:
    """Purges its whole batch. The first purge makes the key, if there is no such file."""
    batch = matter.batch
    require_closed(batch)
    key = _key(batch, key_file) if matter.selection else None
    if final and not reason.strip() and (points := purge_plan(matter, final).open_points):
        raise Missing("reason", f"It is too early: {' and '.join(points)}. Say why it must go.")
    for one in (one for one in batch.matters if not one.is_purged):
        note_closed(one)
    if key is None:
        for path, _ in _own_files(batch):
            path.unlink(missing_ok=True)
        return
    for audit in (one for each in batch.matters for one in _audits(each) if _is_a_case(one)):
        purge(audit, key, final=final, reason=reason.strip() or None)
    for path, kind in _stale_corpora(batch):
        record_copy(batch.folder, path, kind)
    purge(batch.folder, key, final=final, reason=reason.strip() or None)


def _key(batch: CaseBatch, typed: str) -> Path:
    workspace = batch.workspace
    key = Path(os.path.abspath(workspace.root / os.path.expanduser(typed))) if typed else None
    key = key or suggested_key_file(workspace)
    if key.resolve().is_relative_to(workspace.root.resolve()):
        raise Missing("key_file", "Keep the key outside the desk's folder, which it protects.")
    is_in_use = any(one.purge for one in batch.every)
    if is_in_use and (not key.is_file() or workspace.key_file not in (None, key)):
        raise Missing("key_file", "Name the key of the earlier purges. Later runs take only one.")
    if not key.exists():
        key.touch(0o600)
        key.write_text(secrets.token_hex(32) + "\n")
    save_company(workspace.root, {"key_file": str(key)})
    return key


def _own_files(batch: CaseBatch) -> Iterator[tuple[Path, CopyKind]]:
    """The request file comes last, so that a purge that is cut short can be run again."""
    workspace = batch.workspace
    for matter in batch.matters:
        letters = (matter.beside(LETTER), matter.beside(REPLY), *sent_letters(matter))
        yield from ((path, "letter") for path in letters)
        yield from ((path, "access") for path in _sent_copies(matter))
        for audit in (one for one in _audits(matter) if not _is_a_case(one)):
            yield from ((audit / name, "access") for name in (REPORT_FILE, KNOWLEDGE_FILE))
        yield draft_path(workspace, f"reply:{matter.key}"), "draft"
        if not matter.is_purged:
            yield draft_path(workspace, f"edit:{workspace.name_of(matter.path)}"), "draft"
            yield matter.path, "request"


def _audits(matter: Matter) -> list[Path]:
    """The folders in which `pri-unlearn audit` wrote what the model said of the person."""
    folders = []
    for path in matter.workspace.audits:
        with suppress(InputError):  # the register lists it as a fault
            if remembered(read_knowledge, path).reference == matter.request.reference:
                folders.append(path.parent)
    return folders


def _is_a_case(audit: Path) -> bool:
    """An erasure's audit has a forget set, which a purge seals for later runs."""
    return (audit / SELECTION_FILE).exists()


def _sent_copies(matter: Matter) -> list[Path]:
    return sorted(matter.path.parent.glob(f"access*-{escape(matter.beside('sent-').name)}*.html"))


def _stale_corpora(batch: CaseBatch) -> Iterator[tuple[Path, CopyKind]]:
    """Other requests' copies of the corpus, made before these people were erased from it."""
    if not batch.is_carried_out:
        return
    source, erased = batch.workspace.source, batch.matters[0].request.reference
    searched = [one.path for case in batch.every if case.selection for one in case.selection.corpus]
    in_use = [*searched, *(source.paths if source else ())]
    for other in batch.every:
        selection = other.selection
        if not selection or other.is_carried_out or erased in selection.previous:
            continue
        for output in selection.outputs:
            path = other.folder / output.path
            if output.path.startswith(("corpus", "retain")) and not is_part_of(in_use, path):
                yield path, "records"


def _elsewhere(matter: Matter) -> list[str]:
    if matter.is_purged:
        return [
            one
            for one in read_closed(matter.path).also_in
            if (matter.workspace.root / one).exists()
        ]
    return [matter.workspace.name_of(path) for path in _in_other_requests(matter)]


def _in_other_requests(matter: Matter) -> Iterator[Path]:
    people = _people_of(matter)
    for other in (one for one in matter.batch.every if one is not matter.batch):
        paths = [other.folder / f"{pile}.jsonl" for pile in _PILES]
        paths += (one.path for one in other.matters if not one.is_purged)
        for path in filter(Path.is_file, paths):
            if any(one.certain for one in people.find(path.read_text("utf-8", "replace"))):
                yield path


def _people_of(matter: Matter) -> ValueIndex[int]:
    return ValueIndex(
        (0, attribute, value)
        for person in matter.request.people
        for attribute, values in person.identifiers.items()
        for value in values
        if not about(attribute).is_descriptive
    )


def _from_the_desk(matter: Matter, remnant: Remnant) -> Remnant:
    path, root = (matter.folder / remnant.path).resolve(), matter.workspace.root.resolve()
    shown = path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
    return remnant.model_copy(update={"path": shown}) if remnant.path else remnant
