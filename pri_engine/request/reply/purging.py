"""The purge of a closed request on the desk: its case, and its letters and drafts with it."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records.output import file_sha256
from pri_engine.request.access.knowledge import KNOWLEDGE_FILE
from pri_engine.request.copies import record_copy
from pri_engine.request.known import Lookup, lookup_of
from pri_engine.request.purge import purge
from pri_engine.request.purge.older_corpora import corpus_files
from pri_engine.request.purge.plan import PurgePlan, plan_purge
from pri_engine.request.register.closed import CLOSED, ClosedRequest, read_closed
from pri_engine.request.register.company import save_company
from pri_engine.request.register.drafts import Missing, draft_path
from pri_engine.request.register.files import write_text
from pri_engine.request.register.matter import LETTER, REPLY, CaseBatch, Matter
from pri_engine.request.register.release import sent_copy
from pri_engine.request.register.runs import REPORT_FILE
from pri_engine.request.register.steps import is_part_of
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.letter import keep_what_was_sent, sent_letters
from pri_engine.request.selection import RETURNED_FILE, CopyKind, Remnant

_PILES = ("forget", "review", "held", "access", Path(RETURNED_FILE).stem)


def note_closed(matter: Matter) -> None:
    """Lets the register outlast a purge, and lets `pri-engine purge` find the desk's files."""
    keep_what_was_sent(matter)
    request = matter.request
    reason = lookup_of(request).masked(request.closed_because or "", "[…]")
    known = {
        key: getattr(request, key) for key in ClosedRequest.model_fields if key in vars(request)
    }
    note = ClosedRequest(
        **known | {"closed_because": reason or None},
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
    removed, remaining, points = list[Remnant](), list[Remnant](), list[str]()
    for case in _cases(batch):
        plan = plan_purge(case, final)
        kept = (one for one in plan.remaining if case == batch.folder or one.kind == "sealed")
        removed += (_from_the_desk(matter, case, one) for one in plan.removed)
        remaining += (_from_the_desk(matter, case, one) for one in kept)
        points += plan.open_points
    listed = {one.path for one in removed}
    for path, kind in (*_own_files(batch), *_strays(batch)):
        if path.exists() and name_of(path) not in listed:
            removed.append(Remnant(kind=kind, path=name_of(path), why=""))
    emptied = (name_of(path.parent) for path in _stale_corpora(batch))
    gone = {*(one.path for one in removed), *emptied}
    why = "It belongs to another request and names this person. That request's purge removes it."
    remaining += (Remnant(kind="records", path=path, why=why) for path in _elsewhere(matter))
    remaining = [one for one in remaining if one.path not in gone]
    return PurgePlan(final, removed, remaining, list(dict.fromkeys(points)), [])


def suggested_key_file(workspace: Workspace) -> Path:
    return workspace.key_file or workspace.root.with_name(f"{workspace.root.name}.key")


def purge_matter(matter: Matter, key_file: str = "", final: bool = False, reason: str = "") -> None:
    """Purges its whole batch. The first purge makes the key, if there is no such file."""
    batch = matter.batch
    require_closed(batch)
    key = _key(batch, key_file) if _cases(batch) else None
    if final and not reason.strip() and (points := purge_plan(matter, final).open_points):
        raise Missing("reason", f"It is too early: {' and '.join(points)}. Say why it must go.")
    for one in (one for one in batch.matters if not one.is_purged):
        note_closed(one)
    for path, kind in _strays(batch):
        if matter.selection:
            record_copy(batch.folder, path, kind)
        else:
            path.unlink()
    if key:
        for case in _cases(batch):
            purge(case, key, final=final, reason=reason.strip() or None)
    if not matter.selection:
        for path, _ in _own_files(batch):
            path.unlink(missing_ok=True)


def _cases(batch: CaseBatch) -> list[Path]:
    """An erasure's audit is a case too, whose forget set is sealed for later runs."""
    audits = [path for one in batch.matters for path, case in one.audits.items() if case]
    return [*audits, batch.folder] if batch.selection else audits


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
        for audit in (path for path, case in matter.audits.items() if case is None):
            yield from ((audit / name, "access") for name in (REPORT_FILE, KNOWLEDGE_FILE))
        yield draft_path(workspace, f"reply:{matter.key}"), "draft"
        if not matter.is_purged:
            yield draft_path(workspace, f"edit:{workspace.name_of(matter.path)}"), "draft"
            yield matter.path, "request"


def _sent_copies(matter: Matter) -> list[Path]:
    people = range(1, len(matter.request.people) + 1)
    paths = (sent_copy(letter, person) for letter in sent_letters(matter) for person in people)
    return list(filter(Path.exists, paths))


def _strays(batch: CaseBatch) -> Iterator[tuple[Path, CopyKind]]:
    """Files that belong to none of its requests, and that hold their data now."""
    yield from ((path, "records") for path in _stale_corpora(batch))
    pasted = draft_path(batch.workspace, "intake")
    if any(_is_named_in(lookup_of(one.request), pasted) for one in batch.matters):
        yield pasted, "draft"


def _stale_corpora(batch: CaseBatch) -> Iterator[Path]:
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
        # No other corpus may have the records that returned.
        files = (one for one in corpus_files(other.folder, selection) if one.name != RETURNED_FILE)
        yield from (path for path in files if not is_part_of(in_use, path))


def _elsewhere(matter: Matter) -> list[str]:
    if matter.is_purged:
        return [
            one
            for one in read_closed(matter.path).also_in
            if (matter.workspace.root / one).exists()
        ]
    return [matter.workspace.name_of(path) for path in _in_other_requests(matter)]


def _in_other_requests(matter: Matter) -> Iterator[Path]:
    people = lookup_of(matter.request)
    for other in (one for one in matter.batch.every if one is not matter.batch):
        paths = [other.folder / f"{pile}.jsonl" for pile in _PILES]
        paths += (one.path for one in other.matters if not one.is_purged)
        yield from (path for path in paths if _is_named_in(people, path))


def _is_named_in(people: Lookup[int], path: Path) -> bool:
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return any(one.certain for one in people.find(text))


def _from_the_desk(matter: Matter, case: Path, remnant: Remnant) -> Remnant:
    path, root = (case / remnant.path).resolve(), matter.workspace.root.resolve()
    shown = path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
    return remnant.model_copy(update={"path": shown}) if remnant.path else remnant
