"""copies.jsonl: what other commands made from a case, so that `purge` can find it."""

import os
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pri_engine.errors import InputError
from pri_engine.records.output import whole_file
from pri_engine.request.selection import SELECTION_FILE, CopyKind, read_batch, read_purge

COPIES_FILE = "copies.jsonl"


class RecordedCopy(BaseModel):
    version: Literal[1] = 1
    kind: Literal[CopyKind, "run", "later_case"]
    path: str
    """From the case folder, so that a copy of a whole project never points at the original."""
    passed: bool | None = None
    forget_sha256: str | None = None
    """For a run: the forget set that it was given."""
    removed: list[str] | None = None
    """For a later case: the hashes of the files here that its purge removed or cleaned."""


def record_copy(case: str | PathLike[str], path: str | PathLike[str], kind: CopyKind) -> None:
    """Call it before writing `path`, a file or folder. `purge` removes all but a "model"."""
    _append(Path(case), RecordedCopy(kind=kind, path=relative_to(case, path)))


def record_run(case: str | PathLike[str], run: str | PathLike[str], passed: bool) -> None:
    """`purge --final` asks for a run that passed on the forget set as it is now."""
    forget = read_batch(Path(case)).output("forget.jsonl")
    path, sha256 = relative_to(case, run), forget.sha256 if forget else None
    _append(Path(case), RecordedCopy(kind="run", path=path, passed=passed, forget_sha256=sha256))


def record_superseded(case: Path, later: Path, removed: list[str]) -> None:
    _append(case, RecordedCopy(kind="later_case", path=relative_to(case, later), removed=removed))


def hand_on_copies(case: Path, successor: Path) -> None:
    """Before a case is removed. The purge of the one that replaces it will find its copies."""
    for one in read_copies(case):
        _append(successor, one.model_copy(update={"path": relative_to(successor, case / one.path)}))
    (case / COPIES_FILE).unlink(missing_ok=True)


def later_case(case: Path) -> Path | None:
    """The case whose purge removed this one's corpus."""
    paths = (case.resolve() / one.path for one in read_copies(case)[::-1] if one.removed)
    return next((path.resolve() for path in paths if (path / SELECTION_FILE).is_file()), None)


def purged_hashes(case: str | PathLike[str]) -> set[str]:
    """The SHA-256 of each file of this case that a purge has removed or rewritten."""
    hashes = {sha256 for one in read_copies(Path(case)) for sha256 in one.removed or ()}
    if purge := read_purge(Path(case)):
        hashes |= {purge.selection_sha256, *(one.sha256 for one in purge.removed if one.sha256)}
    return hashes


def forget_removed(case: Path, mask: Callable[[str], str]) -> None:
    """After a purge. Another file may later stand where a copy did, and a path may hold a name."""
    if copies := read_copies(case):
        with whole_file(case / COPIES_FILE) as stream:
            for one in (one for one in copies if one.kind in ("model", "run", "later_case")):
                one.path = mask(one.path)
                stream.write(one.model_dump_json(exclude_none=True) + "\n")


def read_copies(case: Path) -> list[RecordedCopy]:
    path = case / COPIES_FILE
    lines = path.read_bytes().splitlines() if path.is_file() else []
    copies = []
    for number, line in enumerate(lines, 1):
        try:
            copies.append(RecordedCopy.model_validate_json(line))
        except ValidationError:
            raise InputError(f"{path}:{number}: not a recorded copy; mend the line") from None
    return copies


def relative_to(case: str | PathLike[str], path: str | PathLike[str]) -> str:
    return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(case))).as_posix()


def _append(case: Path, copy: RecordedCopy) -> None:
    known = read_copies(case)
    # A run's latest result counts, so only a repeat of the last line is needless.
    if copy not in (known[-1:] if copy.kind == "run" else known):
        case.mkdir(parents=True, exist_ok=True)
        with (case / COPIES_FILE).open("a", encoding="utf-8") as stream:
            stream.write(copy.model_dump_json(exclude_none=True) + "\n")
