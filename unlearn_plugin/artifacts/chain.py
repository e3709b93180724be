"""Finds the wear that the run which made a model has handed on, in its metrics.json."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pri_engine import InputError
from pri_engine.records.stored import read_stored
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.manifest import MANIFEST_FILE, METRICS_FILE, read_manifest
from unlearn_plugin.evaluation.results import Scope, Share, Wear, WearGroup


class _StoredFigures(BaseModel):
    """A part of metrics.json."""

    version: Literal[1]
    scope: Scope
    utility: float | None
    kept_in_retain: Share
    kept_outside_retain: Share
    wear: Wear | None = None


class ChainLink(NamedTuple):
    before: str | None
    after: str | None
    """The two models' hashes."""
    wear: Wear


def read_links(folders: Sequence[Path]) -> list[ChainLink]:
    runs = (
        one for one in folders if all((one / n).is_file() for n in (MANIFEST_FILE, METRICS_FILE))
    )
    return list(map(_link, runs))


def inherited_wear(model: Source | None, links: Sequence[ChainLink], has_earlier: bool) -> Wear:
    """A model that still lies in its run folder brings its wear along, even without --previous."""
    sha256, own = model.sha256 if model else None, []
    with suppress(InputError):  # another program's files
        own = [
            one for one in read_links([model.path.parent] if model else []) if one.after == sha256
        ]
    links = sorted([*links, *own], key=lambda link: -link.wear.runs)
    for before, after, wear in links if sha256 else ():
        if sha256 == after:
            return wear
        if sha256 == wear.first_model:
            return Wear(first_model=sha256)
        if sha256 == before:  # that run is being checked, or done again
            return wear.model_copy(update={"runs": wear.runs - 1, "kept": wear.kept_before})
    # A model that was converted or tuned since has another hash, and is as worn.
    return links[0].wear if links else Wear(first_model=sha256, is_whole=not has_earlier)


def _link(folder: Path) -> ChainLink:
    manifest = read_manifest(folder)
    stored = read_stored(folder / METRICS_FILE, _StoredFigures, "pri-unlearn run")
    hashes = {file.role: file.sha256 for file in manifest.files}
    wear = stored.wear
    if wear is None:  # earlier releases stored only what that one run kept
        shares: dict[WearGroup, float | None] = {}
        if stored.scope == "subjects":
            shares = {
                "retain": stored.kept_in_retain.share,
                "others": stored.kept_outside_retain.share,
            }
        shares["utility" if "utility" in hashes else "built_in"] = stored.utility
        kept = {group: share for group, share in shares.items() if share is not None}
        wear = Wear(runs=len(manifest.requests), kept=kept, is_whole=len(manifest.requests) == 1)
    return ChainLink(hashes.get("model_before"), hashes.get("model_after"), wear)
