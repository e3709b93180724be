"""manifest.json: where a run's files lie, so that `check` and `--previous` can find them again.

A file may be named after a person. Such a part of a path is stored as a salted hash, and is found
again by hashing the names in its parent folder.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine import InputError, Score
from pri_engine.records.stored import read_stored
from unlearn_plugin.artifacts.hashing import Source, sha256_of, source
from unlearn_plugin.artifacts.roles import Role

MANIFEST_FILE = "manifest.json"
METRICS_FILE = "metrics.json"
REPORT_FILE = "report.html"
RESULT_FILES = (METRICS_FILE, REPORT_FILE, MANIFEST_FILE)
REQUEST_REPORTS = "reports"
"""A batch's run has a numbered folder in here for each request."""
AUDIT_FILE = "audit.json"
FORGET_FILE = "forget.jsonl"
_HIDDEN = "/"  # no file name can begin with it


class Location(BaseModel):
    """A path in parts, both absolute and from the run folder, since either may outlive a move."""

    role: Role
    sha256: str
    absolute: list[str]
    relative: list[str]

    @property
    def shown(self) -> str:
        root, *parts = self.absolute
        return str(Path(root, *("[hidden]" if p.startswith(_HIDDEN) else p for p in parts)))


class StoredRequest(BaseModel):
    """A forget set, with one score and one list of pseudonyms per record. Ids are left out."""

    file: Location | None = Field(description="Null if the records were never in a file.")
    fields: list[str]
    scores: list[Score]
    pseudonyms: list[list[str]]


class Manifest(BaseModel):
    """Every file that a report names, and every forget set that it checked, oldest first."""

    version: Literal[1] = 1
    salt: str
    files: list[Location] = Field(default_factory=list)
    requests: list[StoredRequest] = Field(default_factory=list)

    def locate(self, file: Source, folder: Path, is_personal: Callable[[str], bool]) -> Location:
        def hidden(parts: tuple[str, ...]) -> list[str]:
            return [self._digest(part) if is_personal(part) else part for part in parts]

        path = file.path.resolve()
        try:
            relative = Path(os.path.relpath(path, folder.resolve())).parts
        except ValueError:  # another drive
            relative = ()
        absolute = [path.anchor, *hidden(path.parts[1:])]
        return Location(
            role=file.role, sha256=file.sha256, absolute=absolute, relative=hidden(relative)
        )

    def state(self, file: Location, folder: Path) -> Literal["same", "changed", "gone"]:
        paths = self._paths(file, folder)
        if any(sha256_of(file.role, path) == file.sha256 for path in paths):
            return "same"
        return "changed" if paths else "gone"

    def require(self, file: Location, folder: Path) -> Source:
        """An earlier forget set, exactly as it was."""
        paths = self._paths(file, folder)
        for path in paths:
            found = source("earlier_forget", path)
            if found.sha256 == file.sha256:
                return found
        raise InputError(
            f"--previous {folder}: its forget data, {file.shown}, "
            f"{'has changed' if paths else 'is gone'}, so those people cannot be checked again. "
            "Restore the file, or give that request's case folder instead."
        )

    def folders_of(self, file: Location, folder: Path) -> list[Path]:
        """Where the file lay, even if it is gone."""
        above = {"absolute": file.absolute[:-1], "relative": file.relative[:-1]}
        return self._paths(file.model_copy(update=above), folder)

    def _paths(self, file: Location, folder: Path) -> list[Path]:
        folder = folder.resolve()
        found = [self._walk(folder, file.relative)] if file.relative else []
        # A copied run folder answers for its own files, not for the original's.
        if not file.relative or file.relative[0] == os.pardir:
            found.append(self._walk(Path(file.absolute[0]), file.absolute[1:]))
        return list(dict.fromkeys(path.resolve() for path in found if path))

    def _walk(self, path: Path, parts: list[str]) -> Path | None:
        for part in parts:
            if part.startswith(_HIDDEN):
                names = os.listdir(path) if path.is_dir() else []
                part = next((name for name in names if self._digest(name) == part), "")
            path = path / part
            if not part or not path.exists():
                return None
        return path

    def _digest(self, name: str) -> str:
        return _HIDDEN + hashlib.sha256(self.salt.encode() + os.fsencode(name)).hexdigest()[:16]


def remove_results(folder: Path) -> None:
    """Only the files that a run writes, since the folder may hold others."""
    for own in (folder / REQUEST_REPORTS).glob("[0-9]*"):
        if (own / METRICS_FILE).is_file():
            remove_results(own)
            with suppress(OSError):
                own.rmdir()
                own.parent.rmdir()
    for name in RESULT_FILES:
        (folder / name).unlink(missing_ok=True)


def read_manifest(folder: Path) -> Manifest:
    return read_stored(folder / MANIFEST_FILE, Manifest, "pri-unlearn run")
