"""Reads the folder that `pri-engine select` wrote."""

from collections.abc import Sequence
from pathlib import Path

from pri_engine import InputError
from pri_engine.records import Record, read_records
from pri_engine.request.cases import request_of
from pri_engine.request.selection import REQUEST_COPY, SELECTION_FILE, Selection
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.roles import Role
from unlearn_plugin.data.record_sets import Identifiers


def erasure_files(folder: Path, selection: Selection) -> list[Source]:
    """The folder's files, checked against selection.json, and the files they were made from."""
    if selection.type != "erasure":
        raise InputError(f"{folder}: this request asks for access, so there is nothing to forget")
    roles: dict[str, Role] = {
        "forget.jsonl": "forget",
        "retain.jsonl": "retain",
        "review.jsonl": "review",
        "held.jsonl": "held",
        "scores.jsonl": "scores",
        "corpus.jsonl": "new_corpus",
    }
    files = [source("selection", folder / SELECTION_FILE)]
    for output in selection.outputs:
        if output.path not in roles:
            continue
        files.append(source(roles[output.path], folder / output.path))
        if files[-1].sha256 != output.sha256:
            raise InputError(
                f"{folder / output.path}: changed since `pri-engine select` wrote it. "
                "Record decisions in the request file and run `select` again."
            )
    # The request file itself changes when the case is closed.
    if (folder / REQUEST_COPY).is_file():
        files.append(source("request", folder / REQUEST_COPY))
    else:
        files.append(Source("request", Path(selection.request.path), selection.request.sha256))
    files += [Source("corpus", Path(file.path), file.sha256) for file in selection.corpus]
    return files


def requested_in(folder: Path, selection: Selection) -> Identifiers:
    """What the request says of its people. Without it, every value of a record counts as theirs."""
    try:
        people = request_of(folder, selection, ()).people
    except InputError:
        return ()
    pairs = (pair for person in people for pair in person.identifiers.items())
    return [(attribute, value) for attribute, values in pairs for value in values]


def rest_of_corpus(folder: Path, fields: Sequence[str], others: Sequence[Record]) -> list[Record]:
    """The folder keeps everyone else, so --others can only be a part of it that is set aside."""
    aside = {record.text_sha256 for record in others}
    return [
        r for r in readable_records([folder / "retain.jsonl"], fields) if r.text_sha256 not in aside
    ]


def readable_records(paths: Sequence[Path], fields: Sequence[str]) -> list[Record]:
    """The readable records of files that `select` wrote, which may be empty."""
    filled = [path for path in paths if path.is_file() and path.stat().st_size]
    return [r for path in filled for r in read_records(path, fields) if isinstance(r, Record)]


def pseudonyms_of(records: Sequence[Record], selection: Selection) -> list[list[str]]:
    """For each record, the people of the request whom it is about."""
    owners: dict[str, list[str]] = {}
    for person in selection.people:
        for record_id in person.forget:
            owners.setdefault(record_id, []).append(person.pseudonym)
    return [owners.get(record.id, []) for record in records]
