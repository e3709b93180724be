"""The earlier requests that --previous names, from their run folders or erasure folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pri_engine import InputError, Score, read_scores
from pri_engine.records import Record, load_records
from pri_engine.request.selection import SELECTION_FILE, read_selection
from unlearn_plugin.artifacts.erasure_folder import (
    erasure_files,
    pseudonyms_of,
    readable_records,
    requested_in,
)
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.manifest import MANIFEST_FILE, read_manifest
from unlearn_plugin.data.joining import require_scores, scores_for
from unlearn_plugin.data.record_sets import EarlierRequest


@dataclass(frozen=True, kw_only=True)
class Earlier(EarlierRequest):
    scores: Sequence[Score]
    file: Source
    fields: Sequence[str] = ()


def read_previous(folders: Sequence[Path], current: Sequence[Record]) -> list[Earlier]:
    """Each earlier request once. A run folder brings the requests before it along."""
    found: dict[tuple[str, ...], Earlier] = {}
    for folder in folders:
        for request in _requests_in(folder):
            found.setdefault(tuple(r.text_sha256 for r in request.records), request)
    found.pop(tuple(record.text_sha256 for record in current), None)
    return [request for request in found.values() if request.records]


def _requests_in(folder: Path) -> list[Earlier]:
    if (folder / MANIFEST_FILE).is_file():
        manifest = read_manifest(folder)
        requests = []
        for stored in manifest.requests:
            file = manifest.require(stored.file, folder)
            records = load_records(file.path, stored.fields)
            scores = [
                score.model_copy(update={"id": record.id, "text_sha256": record.text_sha256})
                for record, score in zip(records, stored.scores, strict=True)
            ]
            requests.append(
                Earlier(records, stored.pseudonyms, scores=scores, file=file, fields=stored.fields)
            )
        return requests
    if not (folder / SELECTION_FILE).is_file():
        raise InputError(
            f"--previous {folder}: neither a run folder (with {MANIFEST_FILE}) "
            f"nor an erasure folder (with {SELECTION_FILE})"
        )
    selection = read_selection(folder)
    erasure_files(folder, selection)
    records = readable_records([folder / "forget.jsonl"], selection.fields)
    by_text = scores_for(read_scores(folder / "scores.jsonl"), records)
    require_scores(records, by_text)
    return [
        Earlier(
            records,
            pseudonyms_of(records, selection),
            requested_in(folder, selection),
            scores=[by_text[record.text_sha256] for record in records],
            file=source("earlier_forget", folder / "forget.jsonl"),
            fields=selection.fields,
        )
    ]
