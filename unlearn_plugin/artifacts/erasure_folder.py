"""Reads the case folder that `pri-engine select` wrote, with one request or several."""

from collections.abc import Sequence
from pathlib import Path

from pri_engine import InputError
from pri_engine.records import Record
from pri_engine.request.cases import OpenCase, open_case
from pri_engine.request.selection import SEALED_FILE, SELECTION_FILE, SelectedPerson, Selection
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.manifest import FORGET_FILE
from unlearn_plugin.artifacts.roles import Role
from unlearn_plugin.data.record_sets import Identifiers

_ROLES: dict[str, Role] = {
    FORGET_FILE: "forget",
    "retain.jsonl": "retain",
    "review.jsonl": "review",
    "held.jsonl": "held",
    "scores.jsonl": "scores",
    "corpus.jsonl": "new_corpus",
}


def open_erasure(folder: Path, key_file: Path | None) -> OpenCase:
    """What a purge has sealed is opened in memory only."""
    case = open_case(folder, key_file)
    if any(selection.type != "erasure" for selection in case.selections):
        raise InputError(f"{folder}: this request asks for access, so there is nothing to forget")
    return case


def forget_file(case: OpenCase, role: Role) -> Source:
    """Checked against selection.json. After a purge, it stands for what was sealed."""
    output, path = case.batch.output(FORGET_FILE), case.folder / FORGET_FILE
    sha256 = output.sha256 if output else ""
    return Source(role, path.resolve(), sha256) if case.purge else _unchanged(role, path, sha256)


def sealed_files(case: OpenCase) -> list[Source]:
    path = case.folder / SEALED_FILE
    return [source("sealed", path)] if case.purge and path.is_file() else []


def erasure_files(case: OpenCase) -> list[Source]:
    """The folder's files, checked against selection.json, and the files they were made from."""
    folder, files = case.folder, [source("selection", case.folder / SELECTION_FILE)]
    corpus = [Source("corpus", Path(file.path), file.sha256) for file in case.batch.corpus]
    if case.purge:
        return [*files, forget_file(case, "forget"), *sealed_files(case), *corpus]
    outputs = (output for output in case.batch.outputs if output.path in _ROLES)
    files += [_unchanged(_ROLES[one.path], folder / one.path, one.sha256) for one in outputs]
    for one in case.selections:
        # The request file itself changes when the case is closed.
        copy, original = folder / one.request_copy, Path(one.request.path)
        is_copied = copy.is_file()
        files.append(
            source("request", copy)
            if is_copied
            else Source("request", original, one.request.sha256)
        )
    return files + corpus


def requested_in(case: OpenCase) -> Identifiers:
    """What the requests say of their people. Without it, every value of a record is theirs."""
    try:
        people = [person for request in case.requests() for person in request.people]
    except InputError:
        return ()
    pairs = (pair for person in people for pair in person.identifiers.items())
    return [(attribute, value) for attribute, values in pairs for value in values]


def people_of(selections: Sequence[Selection]) -> list[dict[str, SelectedPerson]]:
    """Each request's people, under pseudonyms that no other request of the case has."""
    is_batch = len(selections) > 1
    return [
        {f"Request {number}, " * is_batch + person.pseudonym: person for person in one.people}
        for number, one in enumerate(selections, 1)
    ]


def pseudonyms_of(records: Sequence[Record], selections: Sequence[Selection]) -> list[list[str]]:
    """For each record, the people of the case whom it is about."""
    owners: dict[str, list[str]] = {}
    for people in people_of(selections):
        for pseudonym, person in people.items():
            for record_id in dict.fromkeys(person.forget):
                owners.setdefault(record_id, []).append(pseudonym)
    return [owners.get(record.id, []) for record in records]


def _unchanged(role: Role, path: Path, sha256: str) -> Source:
    if (file := source(role, path)).sha256 != sha256:
        raise InputError(
            f"{path}: changed since `pri-engine select` wrote it. "
            "Record decisions in the request file and run `select` again."
        )
    return file
