"""Compares the hashes in a report with the files on disk now. It needs no model and no torch."""

import json
from pathlib import Path
from typing import NamedTuple

from pri_engine import InputError
from pri_engine.request.copies import purged_hashes
from unlearn_plugin.artifacts.manifest import (
    MANIFEST_FILE,
    METRICS_FILE,
    Location,
    Manifest,
    read_manifest,
)
from unlearn_plugin.artifacts.roles import ADVICE, TITLES


class CheckedFile(NamedTuple):
    title: str
    path: str
    state: str
    is_fine: bool
    remark: str = ""


def check_files(folder: Path) -> list[CheckedFile]:
    """A file may be purged, or gone if the report advises that. Any other change is a fault."""
    manifest = read_manifest(folder)
    _require_same_hashes(manifest, folder)
    in_cases = (file for file in manifest.files if file.role in ("selection", "earlier_forget"))
    cases = {case for file in in_cases for case in manifest.folders_of(file, folder)}
    purged = {sha256 for case in cases for sha256 in purged_hashes(case)}
    return [_check(file, manifest, folder, purged) for file in manifest.files]


def _check(file: Location, manifest: Manifest, folder: Path, purged: set[str]) -> CheckedFile:
    state, sensitive = manifest.state(file, folder), file.role in ADVICE
    title, path = TITLES[file.role], file.shown
    if state != "same" and file.sha256 in purged:
        return CheckedFile(title, path, "purged", True)
    if state == "changed" and file.role == "corpus":
        cleaned = (other.sha256 for other in manifest.files if other.role == "new_corpus")
        swapped = (file.model_copy(update={"sha256": sha256}) for sha256 in cleaned)
        if any(manifest.state(other, folder) == "same" for other in swapped):
            return CheckedFile(title, path, "replaced", True, " (without the erased records)")
    if state == "gone" and sensitive:
        return CheckedFile(title, path, state, True, " (deleted or moved)")
    return CheckedFile(title, path, state, state == "same")


def _require_same_hashes(manifest: Manifest, folder: Path) -> None:
    """The manifest says where to look. The hashes that count are the report's."""
    metrics = [file for file in manifest.files if file.role == "metrics"]
    if metrics and manifest.state(metrics[0], folder) != "same":
        return  # shown as a fault of its own
    listed = [(f.role, f.sha256) for f in manifest.files if f.role not in ("metrics", "report")]
    reported = json.loads((folder / METRICS_FILE).read_bytes())["files"]
    if listed != [(file["role"], file["sha256"]) for file in reported]:
        raise InputError(f"{folder / MANIFEST_FILE}: its hashes are not the report's")
