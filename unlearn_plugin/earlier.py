"""The earlier requests that --previous names, from their run folders or erasure folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records import Record, load_records
from pri_engine.scores import Score, read_scores
from pri_engine.selection import SELECTION_FILE, read_selection
from unlearn_plugin.erasure_folder import erasure_files, pseudonyms_of, readable_records
from unlearn_plugin.hashing import Source, source
from unlearn_plugin.joining import require_scores, scores_for
from unlearn_plugin.manifest import MANIFEST_FILE, read_manifest


@dataclass(frozen=True)
class Earlier:
    """An earlier request. `pseudonyms` has one entry per record, or none without a request."""

    records: Sequence[Record]
    scores: Sequence[Score]
    pseudonyms: Sequence[Sequence[str]]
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
            requests.append(Earlier(records, scores, stored.pseudonyms, file, stored.fields))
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
            [by_text[record.text_sha256] for record in records],
            pseudonyms_of(records, selection),
            source("earlier_forget", folder / "forget.jsonl"),
            selection.fields,
        )
    ]
