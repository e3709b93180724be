"""Removes the readable copies of a case's data, and keeps the proof and what later cases need.

Nothing is removed before what replaces it is on disk, so a killed purge can be run again.
"""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from os import PathLike
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.records.output import file_sha256, whole_binary_file, whole_file
from pri_engine.records.stored import read_stored
from pri_engine.request.cases import SEALED_REQUESTS, OpenCase, policy_used
from pri_engine.request.copies import forget_removed
from pri_engine.request.earlier import read_earlier, recall, with_forerunners
from pri_engine.request.known import HashesFile, KnownRequest, Lookup
from pri_engine.request.purge.plan import PurgePlan, plan_purge
from pri_engine.request.sealing import CaseKey
from pri_engine.request.selection import (
    HASHES_FILE,
    PURGE_FILE,
    SEALED_FILE,
    SELECTION_FILE,
    BatchFile,
    Purge,
    Remnant,
    read_purge,
)
from pri_engine.scoring.engine import Engine


def purge(
    folder: str | PathLike[str],
    key_file: str | PathLike[str],
    *,
    final: bool = False,
    reason: str | None = None,
    confirm: Callable[[PurgePlan], object] = lambda _plan: None,
) -> Purge:
    """`confirm` is shown the plan before anything changes, and may raise to stop."""
    key, plan = CaseKey(key_file), plan_purge(folder, final)
    case = OpenCase(Path(folder).resolve())
    _check(case, key, plan, reason)
    known = _known(case, key)
    confirm(plan)

    if not plan.final:
        _seal(case, key, plan)
    if not case.purge and any(one.path == HASHES_FILE for one in plan.remaining):
        hashes = HashesFile(requests=[one.hashed(key.digest) for one in known])
        with whole_file(case.folder / HASHES_FILE) as stream:
            stream.write(hashes.model_dump_json(exclude_none=True) + "\n")
    for older in plan.older:
        older.remove(case.folder)
    values = ((0, value) for one in known for value in one.values if value.source == "given")
    mask = Lookup(values, key.digest).masked
    record = _record(case, key, plan, reason, mask)
    with whole_file(case.folder / PURGE_FILE) as stream:
        stream.write(record.model_dump_json(indent=2, exclude_none=True) + "\n")
    for one in plan.removed:
        if one.kind != "corpus":
            _delete(case.folder, case.folder / one.path)
    if file_sha256(case.folder / SELECTION_FILE) == record.selection_sha256:
        _without_values(case.batch, key, mask).write(case.folder)
    forget_removed(case.folder, mask)
    return record


def _check(case: OpenCase, key: CaseKey, plan: PurgePlan, reason: str | None) -> None:
    places = [case.folder, *(case.folder / one.path for one in plan.removed)]
    if any(key.path.resolve().is_relative_to(place) for place in places):
        raise InputError(f"{key.path}: lies with the case's files; keep the key somewhere else")
    # A search takes one key, so a new one would let the earlier cases' people back in.
    for folder in reversed(with_forerunners([case.folder])):
        if newest := read_purge(folder):
            key.require(newest.key_check, folder)
            break
    if plan.open_points and not (reason or "").strip():
        raise InputError(
            f"{case.folder}: too early for --final: {' and '.join(plan.open_points)}. "
            "Purge without --final, or say why with --reason."
        )


def _known(case: OpenCase, key: CaseKey) -> list[KnownRequest]:
    """With the requests before it, so that the newest case alone keeps everyone out."""
    if case.purge:
        path = case.folder / HASHES_FILE
        return read_stored(path, HashesFile, "pri-engine purge").requests if path.exists() else []
    engine = Engine(policy_used(case.selections[0]) if case.selections else load_policy("gdpr"))
    return (
        recall(case, engine) if case.batch.is_access else read_earlier([case.folder], key, engine)
    )


def _seal(case: OpenCase, key: CaseKey, plan: PurgePlan) -> None:
    """Letters that were written after an earlier purge join what that one sealed."""
    path = case.folder / SEALED_FILE
    if case.purge and not path.exists():
        return
    before = key.unseal(path) if case.purge else {}
    files = dict(before) if case.purge else _to_seal(case)
    for one in plan.removed:
        if one.kind in ("request", "letter") and (file := case.folder / one.path).is_file():
            files[f"copies/{(one.sha256 or '')[:12]}/{file.name}"] = file.read_bytes()
    if files != before:
        with whole_binary_file(path) as stream:
            stream.write(key.seal(files))
        if key.unseal(path) != files:
            raise InputError(f"{path}: could not be read back, so nothing was removed")


def _to_seal(case: OpenCase) -> dict[str, bytes]:
    paths = (case.folder / f"{name}.jsonl" for name in ("forget", "review", "matches"))
    files = {path.name: path.read_bytes() for path in paths if path.is_file()}
    records = [*case.records("forget"), *case.records("review"), *case.records("held")]
    requests = [
        one.model_dump(mode="json", by_alias=True, exclude_none=True) for one in case.requests()
    ]
    return files | {
        "scores.jsonl": b"".join(case.score_lines(records)),
        SEALED_REQUESTS: json.dumps(requests).encode(),
        SELECTION_FILE: case.batch.model_dump_json().encode(),
    }


def _record(
    case: OpenCase, key: CaseKey, plan: PurgePlan, reason: str | None, mask: Callable[[str], str]
) -> Purge:
    def stored(one: Remnant) -> Remnant:
        # People name the files of a request for the person, in ways that no search foresees.
        path = Path(one.path)
        is_named = one.kind in ("request", "letter", "draft", "other") and one.path
        return one.model_copy(
            update={"path": mask(str(path.parent / "*") if is_named else one.path)}
        )

    before = case.purge
    removed = [*(before.removed if before else ()), *map(stored, plan.removed)]
    remaining = list(map(stored, plan.remaining))
    is_repeat = before is not None and before.final == plan.final
    return Purge(
        date=before.date if before and is_repeat else date.today(),
        final=plan.final,
        reason=mask(reason) if reason else before and before.reason,
        key_check=key.check,
        selection_sha256=(
            before.selection_sha256 if before else file_sha256(case.folder / SELECTION_FILE)
        ),
        removed=list({(one.path, one.sha256): one for one in removed}.values()),
        remaining=before.remaining if before and is_repeat else remaining,
    )


def _delete(case: Path, path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
        return
    if path.is_relative_to(case) and path.resolve().is_file():
        path.resolve().unlink()  # `select` writes through a link
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for parent in (parent for parent in path.parents if case in parent.parents):
            parent.rmdir()


def _without_values(batch: BatchFile, key: CaseKey, mask: Callable[[str], str]) -> BatchFile:
    """An id may be an email address or a customer number, and a path may hold a name."""
    batch = batch.model_copy(deep=True, update={"warnings": [], "pins": {}})
    batch.previous_cases = list(map(mask, batch.previous_cases))
    for file in batch.corpus:
        file.path = mask(file.path)
    for request in batch.requests:
        request.own_warnings, request.request.path = [], ""
        for decision in request.decisions:
            decision.record = key.digest(decision.record)
        for person in request.people:
            for ids in (person.forget, person.review, person.held, person.access):
                ids[:] = map(key.digest, ids)
    return batch
