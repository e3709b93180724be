"""Selecting into a folder that is in use: no evidence is lost, and no other file is touched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pri_engine.errors import InputError
from pri_engine.records.output import (
    Inputs,
    file_sha256,
    refuse_overwrite,
    remove_drafts,
    whole_file,
)
from pri_engine.records.stored import read_stored
from pri_engine.request.cases import request_of
from pri_engine.request.model import BaseRequest
from pri_engine.request.search.submitted import Submitted
from pri_engine.request.selection import (
    PURGE_FILE,
    SELECTION_FILE,
    UNFINISHED_FILE,
    BatchFile,
    Selection,
    read_batch,
    read_matches,
)
from pri_engine.values import canonical


class _Unfinished(BaseModel):
    """Stands in for selection.json while the files land, so that a killed run can be repeated."""

    version: Literal[1] = 1
    replaced: BatchFile | None
    files: list[str]


class OutFolder:
    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise InputError(f"{folder}: is a file; name a folder to write")
        if (folder / PURGE_FILE).exists():
            raise InputError(
                f"{folder}: was purged, and is the proof of that; "
                "choose another --out, and name this folder with --previous"
            )
        self.path = folder
        self._begun = _Unfinished(replaced=None, files=[])
        if (folder / SELECTION_FILE).exists():
            self._begun.replaced = read_batch(folder)
        elif (folder / UNFINISHED_FILE).exists():
            self._begun = read_stored(folder / UNFINISHED_FILE, _Unfinished, "pri-engine select")
        self.old = self._begun.replaced
        self._written = {one.path: one.sha256 for one in self.old.outputs} if self.old else {}

    def check_requests(
        self, batch: Sequence[Submitted], own_attributes: Sequence[str], may_drop: bool
    ) -> None:
        """Raises InputError if the folder holds another request's work."""
        given = {one.request.reference: one for one in batch}
        selections = self.old.selections if self.old else []
        may_drop &= any(old.reference in given for old in selections)
        for old in selections:
            new = given.get(old.reference)
            if new is None and not may_drop:
                raise InputError(
                    f"{self.path}: holds the request {old.reference}; "
                    "give that request again, or choose another --out"
                )
            if new and old.count("forget") and old.type != new.request.type:
                raise InputError(
                    f"{self.path}: holds the records to erase under {old.reference}; "
                    "give the access request its own reference, and choose another --out"
                )
            if new and not may_drop and self._is_other_people(old, new, own_attributes):
                raise InputError(
                    f"{self.path}: holds other people's records under the reference "
                    f"{old.reference}; give this request its own, and choose another --out"
                )

    def _is_other_people(self, old: Selection, new: Submitted, own: Sequence[str]) -> bool:
        if old.count("forget") and old.request.sha256 != new.hashed.sha256:
            with suppress(InputError):
                return _values(request_of(self.path, old, own)).isdisjoint(_values(new.request))
        return False

    def check_files(self, paths: Iterable[Path], inputs: Inputs) -> None:
        """Raises InputError if one of these is a file that `select` did not write."""
        inputs = list(inputs)
        for path in paths:
            refuse_overwrite(path, inputs)
            remove_drafts(path)
            name = path.relative_to(self.path).as_posix()
            if not path.exists() or name in self._begun.files:
                continue
            if name not in self._written:
                raise InputError(
                    f"{path}: was not written by `select`; move it, or choose another --out"
                )
            is_data = name.startswith("corpus") or name.endswith(".jsonl")
            if is_data and file_sha256(path) != self._written[name]:
                raise InputError(
                    f"{path}: has changed since `select` wrote it; move it, or choose another --out"
                )

    @property
    def pins(self) -> dict[str, str]:
        """The fingerprint of the record that each id meant at the last search."""
        marks: dict[str, set[str]] = defaultdict(set)
        for line in read_matches(self.path) if self.old else ():
            marks[line.id].update(filter(None, [line.fingerprint]))
        known = {id: own.pop() for id, own in marks.items() if len(own) == 1}
        return known | (self.old.pins if self.old else {})

    def begin(self, paths: Iterable[Path]) -> None:
        """From here until `finish`, the folder does not pass for a case."""
        self._begun.files += (path.relative_to(self.path).as_posix() for path in paths)
        with whole_file(self.path / UNFINISHED_FILE) as stream:
            stream.write(self._begun.model_dump_json())
        (self.path / SELECTION_FILE).unlink(missing_ok=True)

    def finish(self, batch: BatchFile, inputs: Inputs) -> None:
        """A corpus in another format, left from the last run, would still hold what is erased."""
        inputs, current = list(inputs), {one.path for one in batch.outputs}
        for name in {*self._written, *self._begun.files} - current:
            path = self.path / name
            is_ours = path.is_file() and path.resolve().is_relative_to(self.path.resolve())
            if is_ours and self._written.get(name) in (None, file_sha256(path)):
                with suppress(InputError):
                    refuse_overwrite(path, inputs)
                    path.unlink()
        batch.write(self.path)
        (self.path / UNFINISHED_FILE).unlink()


def _values(request: BaseRequest) -> set[str]:
    return {canonical(*pair) for person in request.people for pair in person.pairs}
