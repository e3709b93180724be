"""The earlier requests that --previous names, from their run, case or audit folders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pri_engine import InputError, Score
from pri_engine.records import Record, load_records
from pri_engine.request.selection import SELECTION_FILE, read_purge
from unlearn_plugin.artifacts.erasure_folder import (
    forget_file,
    open_erasure,
    pseudonyms_of,
    requested_in,
    sealed_files,
)
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.manifest import (
    AUDIT_FILE,
    FORGET_FILE,
    MANIFEST_FILE,
    Manifest,
    StoredRequest,
    read_manifest,
)
from unlearn_plugin.data.joining import require_scores, scores_for
from unlearn_plugin.data.record_sets import DEFAULT_POLICY, EarlierRequest, scorer_for


@dataclass(frozen=True, kw_only=True)
class Earlier(EarlierRequest):
    file: Source
    scores: Sequence[Score] = ()
    fields: Sequence[str] = ()
    sealed: Sequence[Source] = ()
    """The copy that a purge has put in the file's place, if it is still there."""
    unread_people: int = 0
    """Of a purged case that could not be opened. It then has no records."""


def read_previous(
    folders: Sequence[Path], current: Sequence[Record], key_file: Path | None
) -> list[Earlier]:
    """Each earlier request once. A run folder brings the requests before it along."""
    found: dict[tuple[str, ...], Earlier] = {}
    for folder in folders:
        for request in _requests_in(folder, key_file):
            texts = tuple(record.text_sha256 for record in request.records)
            found.setdefault(texts or (request.file.sha256,), request)
    found.pop(tuple(record.text_sha256 for record in current), None)
    return [request for request in found.values() if request.records or request.unread_people]


def _requests_in(folder: Path, key_file: Path | None) -> list[Earlier]:
    if (folder / MANIFEST_FILE).is_file():
        manifest = read_manifest(folder)
        return [_of_run(stored, manifest, folder, key_file) for stored in manifest.requests]
    if (folder / SELECTION_FILE).is_file():
        return [_of_case(folder, key_file)]
    if not (folder / AUDIT_FILE).is_file():
        raise InputError(
            f"--previous {folder}: neither a run folder (with {MANIFEST_FILE}) "
            f"nor a case folder (with {SELECTION_FILE})"
        )
    file = source("earlier_forget", folder / FORGET_FILE)
    records = load_records(file.path)
    return [Earlier(records, file=file, scores=_of(records, scorer_for(DEFAULT_POLICY)(records)))]


def _of_run(
    stored: StoredRequest, manifest: Manifest, folder: Path, key_file: Path | None
) -> Earlier:
    if stored.file is None:
        raise InputError(
            f"--previous {folder}: its forget set was never a file, so those people cannot be "
            "kept forgotten. Save it, run `verify` on that file, and give that folder instead."
        )
    if manifest.state(stored.file, folder) == "gone":
        for case in filter(read_purge, manifest.folders_of(stored.file, folder)):
            if (request := _of_case(case, key_file)).file.sha256 == stored.file.sha256:
                return request
    file = manifest.require(stored.file, folder)
    if not stored.scores:  # that run found it sealed, and it has been restored since
        return _of_case(file.path.parent, key_file)
    records = load_records(file.path, stored.fields)
    scores = [
        score.model_copy(update={"id": record.id, "text_sha256": record.text_sha256})
        for record, score in zip(records, stored.scores, strict=True)
    ]
    return Earlier(records, stored.pseudonyms, file=file, scores=scores, fields=stored.fields)


def _of_case(folder: Path, key_file: Path | None) -> Earlier:
    case = open_erasure(folder, key_file)
    file, fields, sealed = (
        forget_file(case, "earlier_forget"),
        case.batch.fields,
        sealed_files(case),
    )
    if not case.is_readable:
        people = sum(bool(person.forget) for one in case.selections for person in one.people)
        return Earlier((), file=file, fields=fields, sealed=sealed, unread_people=people)
    records = case.records("forget")
    return Earlier(
        records,
        pseudonyms_of(records, case.selections),
        requested_in(case),
        file=file,
        scores=_of(records, case.scores()),
        fields=fields,
        sealed=sealed,
    )


def _of(records: Sequence[Record], scores: Iterable[Score]) -> list[Score]:
    by_text = scores_for(scores, records)
    require_scores(records, by_text)
    return [by_text[record.text_sha256] for record in records]
