"""Writes a new policy, its tests, and the schemas that an editor checks them against."""

import os
from datetime import date, timedelta
from pathlib import Path
from string import Template

from pri_engine.errors import InputError
from pri_engine.policy.authoring.case_file import case_file_of, policy_of
from pri_engine.policy.load import is_preset, load_policy
from pri_engine.policy.risk import assess
from pri_engine.records.output import whole_file
from pri_engine.resources import resource_folder
from pri_engine.yamlfile.editing import spelled

_TEMPLATES = Path(__file__).parent / "templates"
_SCHEMAS = ("policy.schema.json", "policy-test.schema.json")


def write_starter(path: Path, extends: str, today: date) -> list[Path]:
    """Returns the files written. An existing policy or test file is never replaced."""
    if path.is_dir():
        path /= "policy.yaml"
    elif path.suffix not in (".yaml", ".yml"):
        path = path.with_name(f"{path.name}.yaml")
    if policy_of(path) != path:
        raise InputError(f"{path}: that ending is kept for test files; choose another name")
    for target in (path, case_file_of(path)):
        if os.path.lexists(target):
            raise InputError(f"{target}: exists already; give another name, such as acme.yaml")
    parent = load_policy(extends)
    if is_preset(parent.files[0]):
        extends = parent.name
    else:  # a path in a policy starts from that policy's folder
        extends = os.path.relpath(parent.files[0], path.parent)
    values = {
        "file": spelled(path.name),
        "name": spelled("my_policy" if path.stem == "policy" else path.stem),
        "extends": spelled(extends),
        "expires": today + timedelta(days=365),
        "name_level": assess(parent, {"name": ()}).level,
        "health_level": assess(parent, {"name": (), "health": ()}).level,
    }
    contents = {
        path: _fill("policy.yaml", values),
        case_file_of(path): _fill("policy.test.yaml", values),
    }
    for name in _SCHEMAS:
        contents[path.with_name(name)] = (resource_folder("schemas") / name).read_text("utf-8")
    for target, content in contents.items():
        with whole_file(target) as stream:
            stream.write(content)
    return list(contents)


def _fill(template: str, values: dict[str, object]) -> str:
    return Template((_TEMPLATES / template).read_text("utf-8")).safe_substitute(values)
