"""What counsel has typed and not yet saved, kept so that a crash does not lose it."""

import json
from pathlib import Path
from typing import Any

from pri_engine.records.output import whole_file
from pri_engine.request.register.files import locked, version_of
from pri_engine.request.register.workspace import Workspace


def read_draft(workspace: Workspace, form: str) -> Any:
    try:
        return json.loads(_path(workspace, form).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def keep_draft(workspace: Workspace, form: str, values: Any) -> None:
    """None removes it."""
    path = _path(workspace, form)
    if values is None:
        path.unlink(missing_ok=True)
        return
    workspace.prepare()
    path.parent.mkdir(0o700, exist_ok=True)
    with locked(path), whole_file(path) as stream:
        json.dump(values, stream)


def _path(workspace: Workspace, form: str) -> Path:
    return workspace.root / ".drafts" / f"{version_of(form)}.json"
