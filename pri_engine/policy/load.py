"""Finds a policy, follows `extends`, and resolves it or lists everything that is wrong."""

import os
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pri_engine.attributes import ATTRIBUTES
from pri_engine.errors import InputError
from pri_engine.policy.checks import find_errors
from pri_engine.policy.file import FACTORS, PolicyFile
from pri_engine.policy.merge import MergedFiles
from pri_engine.policy.model import Policy
from pri_engine.policy.terms import parse_when
from pri_engine.resources import resource_folder
from pri_engine.yamlfile import FileProblems, Place, Problem, YamlFile, read_document
from pri_engine.yamlfile.problems import MAX_PROBLEMS, nearest, quoted

BASE = "base"
PRESETS = ("unpii", "gdpr", "ccpa", "pipl", BASE)
MAX_EXTENDS = 20

_Chain = dict[Path, YamlFile[PolicyFile]]


def load_policy(name_or_path: str | PathLike[str]) -> Policy:
    """Load a preset by name, or a policy file. Raises InputError, listing every problem."""
    return _valid(*read_policy(find_policy(name_or_path)))


def draft_policy(path: Path, text: str) -> Policy:
    """The policy that the file would give if it held this text."""
    return _valid(*read_policy(path, text))


def _valid(policy: Policy | None, problems: list[Problem]) -> Policy:
    if problems or policy is None:
        raise FileProblems(problems)
    return policy


def read_policy(path: Path, text: str | None = None) -> tuple[Policy | None, list[Problem]]:
    """Every error, and the policy without its faulty parts if that much can be resolved."""
    chain, problems = _read_chain(path, text)
    if preset_path(BASE) not in chain:
        return None, problems
    merged = MergedFiles()
    for path, document in reversed(chain.items()):
        merged.add(document, _shown_as(path))
    errors = find_errors(merged)
    if max(len(problems), len(errors)) > MAX_PROBLEMS:
        return None, problems + errors
    return _resolve(merged, tuple(chain), {e.place for e in errors}), problems + errors


def preset_path(name: str) -> Path:
    return resource_folder("policies") / f"{name}.yaml"


def is_preset(path: Path) -> bool:
    return path.stem in PRESETS and path == preset_path(path.stem)


def find_policy(name_or_path: str | PathLike[str], folder: Path = Path()) -> Path:
    """A preset's name always means the preset, whatever files lie nearby."""
    if isinstance(name_or_path, str) and name_or_path in PRESETS:
        return preset_path(name_or_path)
    text = os.fspath(name_or_path)
    path = folder / os.path.expanduser(text)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if text.lower() in PRESETS:
        return preset_path(text.lower())
    nearby = [str(Path(text).parent / name) for name in _yaml_files(path.parent) if text]
    meant = nearest(text, [*PRESETS, *nearby])
    fix = f"did you mean '{meant}'?" if meant else f"give a file, or one of {', '.join(PRESETS)}"
    raise InputError(f"there is no preset or policy file {text[:300]!r}; {fix}")


def _yaml_files(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith((".yaml", ".yml")))
    except (OSError, ValueError):
        return []


def _read_chain(path: Path, text: str | None) -> tuple[_Chain, list[Problem]]:
    """The file and its ancestors, as far as they can be followed."""
    chain: _Chain = {}
    problems: list[Problem] = []
    while True:
        if is_preset(path):
            document = _read_preset(path)
        else:
            document = read_document(path, PolicyFile, text=None if chain else text)
        problems += document.problems
        if document.model is None or ("extends",) in document.rejected:
            return chain, problems
        chain[path] = document
        if path == preset_path(BASE):
            return chain, problems
        try:
            path = _parent(document.model.extends or BASE, path, chain)
        except InputError as error:
            message, _, fix = str(error).rpartition("; ")
            place = document.places.get(("extends",), document.places[()])
            return chain, [*problems, Problem(place, message, fix)]


@cache
def _read_preset(path: Path) -> YamlFile[PolicyFile]:
    return read_document(path, PolicyFile)


def _parent(extends: str, child: Path, chain: _Chain) -> Path:
    parent = find_policy(extends, child.parent)
    if not parent.is_file():
        raise InputError(f"{quoted(extends)} is not an ordinary file; name a policy file")
    if any(parent.samefile(path) for path in chain if path.exists()):
        circle = " extends ".join(path.name for path in [*chain, parent])
        raise InputError(f"'extends' goes round in a cycle: {circle}; make one extend a preset")
    if len(chain) >= MAX_EXTENDS:
        raise InputError(f"'extends' goes over {MAX_EXTENDS} files deep; join some of them")
    return parent


def _shown_as(path: Path) -> str:
    """Where the presets are installed is of no use to a reader."""
    return f"preset {path.name}" if is_preset(path) else str(path)


def _resolve(merged: MergedFiles, files: tuple[Path, ...], faulty: set[Place]) -> Policy:
    values = {"name": files[0].stem, **merged.values}
    if faulty or merged.rejected:
        # Warnings are still wanted, so resolve what is whole. Such a policy never scores a record.
        values |= _whole_entries(merged, faulty)
    values["levels"] = dict(sorted(values["levels"].items(), key=lambda level: level[1]))
    for entry in values["attributes"].values():
        entry["factors"] = {factor: entry["factors"][factor] for factor in FACTORS}
    for section in ("conditions", "rules"):
        values[section] = {
            name: entry | {"when": parse_when(entry["when"])}
            for name, entry in values.get(section, {}).items()
            if entry.get("enabled", True)
        }
    origin = {"files": files, "file_labels": map(_shown_as, files), "places": merged.places}
    return Policy.model_validate(values | origin)


def _whole_entries(merged: MergedFiles, faulty: set[Place]) -> dict[str, Any]:
    # A built-in attribute is whole without a rejected value, since it inherits one.
    broken = {path[:2] for path in merged.rejected} - {("attributes", a) for a in ATTRIBUTES}
    broken |= {path[:2] for path, place in merged.places.items() if place in faulty}
    whole: dict[str, Any] = {
        section: {k: v for k, v in merged.section(section).items() if (section, k) not in broken}
        for section in ("attributes", "conditions", "rules")
    }
    whole["classes"] = {name: {} for name in merged.names("classes")} | merged.section("classes")
    if any(path[0] == "levels" for path in broken):
        whole["levels"] = {"low": 0}
    if ("weights",) in broken:
        whole["weights"] = dict.fromkeys(FACTORS, 1)
    return whole
