"""Every place that holds the data of a case's people: what a purge removes, and what it cannot."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from pri_engine.errors import InputError
from pri_engine.records.output import file_sha256
from pri_engine.request.cases import OpenCase
from pri_engine.request.copies import COPIES_FILE, RecordedCopy, read_copies
from pri_engine.request.purge.older_corpora import (
    OlderCorpus,
    corpus_files,
    older_cases,
    older_corpora,
)
from pri_engine.request.selection import (
    HASHES_FILE,
    PURGE_FILE,
    REQUEST_COPY,
    SEALED_FILE,
    SELECTION_FILE,
    WHY_HELD,
    CopyKind,
    Remnant,
    RemnantKind,
    kept_by_purge,
    read_batch,
    read_purge,
)

_OWN_FILES = (SELECTION_FILE, PURGE_FILE, HASHES_FILE, SEALED_FILE, COPIES_FILE)
_WHAT: dict[str, str] = {
    "forget.jsonl": "The forget set.",
    "review.jsonl": "The records in review.",
    "retain.jsonl": "A copy of everyone else's records.",
    "matches.jsonl": "The list of the records found.",
    "scores.jsonl": "The scores, with the hash of each record.",
    "erased_before.jsonl": "The list of the records erased under earlier requests.",
    "request": "A copy of a request.",
    "letter": "A letter.",
    "draft": "A draft.",
    "access": "A copy of their data.",
    "records": "A copy of their records.",
    "checkpoint": "Checkpoints of a run.",
    "cache": "A cache.",
}


@dataclass(frozen=True)
class PurgePlan:
    """A path is relative to the case folder if it lies inside, and absolute otherwise."""

    final: bool
    removed: list[Remnant]
    remaining: list[Remnant]
    open_points: list[str]
    """Why it is too early for a final purge."""
    older: list[OlderCorpus]


def plan_purge(folder: str | os.PathLike[str], final: bool = False) -> PurgePlan:
    """Changes nothing. An access case has nothing to replay, so its purge is always final."""
    case = OpenCase(Path(folder).resolve())
    is_final_anyway = case.batch.is_access or bool(case.purge and case.purge.final)
    points = list(_open_points(case)) if final and not is_final_anyway else []
    final = final or is_final_anyway
    older = [] if case.purge or case.batch.is_access else list(older_corpora(case))
    removed = {one.path: one for one in (*_copies(case), *_outputs(case), *_older(older))}
    if final and (case.folder / SEALED_FILE).exists():
        removed[SEALED_FILE] = _remnant(
            case, case.folder / SEALED_FILE, "sealed", "The sealed copy."
        )
    remaining = kept_by_purge(case.selections, final)
    remaining += _out_of_reach(case, {*removed, *(one.path for one in remaining)})
    return PurgePlan(final, list(removed.values()), remaining, points, older)


def _open_points(case: OpenCase) -> Iterator[str]:
    review, forget = (case.batch.output(f"{pile}.jsonl") for pile in ("review", "forget"))
    if review and review.records:
        yield f"undecided records remain ({review.records:,})"
    if forget and forget.records:
        runs = [one for one in read_copies(case.folder) if one.forget_sha256 == forget.sha256]
        if not runs:
            yield "no run has passed on its forget set"
        elif not runs[-1].passed:
            yield "the last run on its forget set did not pass"


def _outputs(case: OpenCase) -> Iterator[Remnant]:
    for name in (one.path for one in case.batch.outputs):
        path = case.folder / name
        if not Path(os.path.normpath(path)).is_relative_to(case.folder):
            raise InputError(f"{case.folder / SELECTION_FILE}: lists a file outside its folder")
        if path.exists() and not name.startswith("corpus") and name != "held.jsonl":
            kind: RemnantKind = "access" if name.startswith("access") else "records"
            kind = "request" if path.name == REQUEST_COPY else kind
            yield _remnant(case, path, kind, _WHAT.get(name, _WHAT[kind]))
    for draft in case.folder.rglob(".*.[0-9]*.tmp"):
        yield _remnant(case, draft, "draft", "Left by a command that was killed.")


def _copies(case: OpenCase) -> Iterator[Remnant]:
    for copy in read_copies(case.folder):
        path = _path_of(case, copy)
        if copy.kind in _WHAT and os.path.lexists(path) and not _holds_what_stays(case, path):
            yield _remnant(case, path, cast("CopyKind", copy.kind), _WHAT[copy.kind])


def _path_of(case: OpenCase, copy: RecordedCopy) -> Path:
    return Path(os.path.normpath(case.folder / copy.path))


def _holds_what_stays(case: OpenCase, path: Path) -> bool:
    staying = [case.folder / name for name in (*_OWN_FILES, "held.jsonl")]
    staying += (case.folder / one.path for one in case.batch.outputs if one.is_corpus)
    staying += (Path(one.path).resolve() for one in case.batch.corpus)
    return any(one.is_relative_to(path) for one in staying)


def _older(older: list[OlderCorpus]) -> Iterator[Remnant]:
    for one in older:
        why = "An older corpus. The next corpus has all of its other records."
        if not one.is_superseded:
            why = "An older corpus. Only the erased records go, as the next corpus lacks others."
        for file in one.files:
            yield Remnant(kind="corpus", path=str(file), why=why, sha256=file_sha256(file))


def _out_of_reach(case: OpenCase, listed: set[str]) -> Iterator[Remnant]:
    """What is not ours to remove."""
    places: dict[Path, tuple[RemnantKind, str]] = {}
    ours = {*_OWN_FILES, *(one.path.partition("/")[0] for one in case.batch.outputs)}
    for path in sorted(case.folder.iterdir()):
        if path.name not in ours:
            places[path] = "other", "It lies in the case folder, and `select` did not write it."
    if (held := case.batch.output("held.jsonl")) and held.records:
        places[case.folder / held.path] = "held", WHY_HELD  # an earlier request's hold counts too
    for one in case.selections:
        places[Path(one.request.path)] = "request", "Your request file names the person."
    for file in () if case.batch.is_access else case.batch.corpus:
        why = "The source corpus. Delete it once the next corpus has replaced it."
        places[Path(file.path)] = "corpus", why
    for folder in () if case.batch.is_access else _other_cases(case):
        places[folder] = "other", "Another case, whose files may hold their records. Purge it too."
    for path in () if case.purge else _lifted_holds(case):
        places[path] = "records", "An earlier case held records that are now erased. Remove them."
    models = [_path_of(case, one) for one in read_copies(case.folder) if one.kind == "model"]
    model = "The model before unlearning still holds the data. Retire it, with its copies."
    places |= dict.fromkeys(models, ("model", model))
    for path, (kind, why) in places.items():
        if path.is_absolute() and path.exists() and _shown(case, path) not in listed:
            yield Remnant(kind=kind, path=_shown(case, path), why=why)
    is_learned = any(one.count("forget") for one in case.selections)
    if is_learned and not any(map(Path.exists, models)):
        yield Remnant(kind="model", path="", why=model)
    histories = (folder / ".git" for folder in (case.folder, *case.folder.parents))
    why = "Git history and backups keep every file that was ever put in them."
    yield Remnant(kind="git", path=next(map(str, filter(Path.exists, histories)), ""), why=why)


def _lifted_holds(case: OpenCase) -> Iterator[Path]:
    """Only counsel can say that a hold has ended, so these files are never removed for her."""
    erased = {one.text_sha256 for one in case.records("forget")}
    for folder in older_cases(case) if erased else ():
        if any(one.text_sha256 in erased for one in OpenCase(folder).records("held")):
            yield folder / "held.jsonl"


def _other_cases(case: OpenCase) -> Iterator[Path]:
    """Older ones that are not purged, and those beside it that copied the same corpus."""
    older = older_cases(case)
    yield from (folder for folder in older if not read_purge(folder))
    sources = {one.sha256 for one in case.batch.corpus}
    for folder in (path.parent for path in sorted(case.folder.parent.glob(f"*/{SELECTION_FILE}"))):
        with suppress(InputError):
            batch = read_batch(folder)
            is_alike = not sources.isdisjoint(one.sha256 for one in batch.corpus)
            references = {one.reference for one in case.selections}
            is_clean = references <= {*batch.previous, *(one.reference for one in batch.requests)}
            if is_alike and not is_clean and folder not in older and corpus_files(folder, batch):
                yield folder


def _remnant(case: OpenCase, path: Path, kind: RemnantKind, why: str) -> Remnant:
    sha256 = file_sha256(path) if path.is_file() else None
    return Remnant(kind=kind, path=_shown(case, path), why=why, sha256=sha256)


def _shown(case: OpenCase, path: Path) -> str:
    is_inside = path.is_relative_to(case.folder)
    return path.relative_to(case.folder).as_posix() if is_inside else str(path)
