"""What counsel has typed and not yet saved, and her name. They stay out of git."""

import json
from getpass import getuser
from pathlib import Path
from typing import Any

from pri_engine.errors import InputError
from pri_engine.records.output import whole_file
from pri_engine.request.register.files import locked, version_of
from pri_engine.request.register.workspace import Workspace


class Missing(InputError):
    """A part of a form was left empty."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


def read_draft(workspace: Workspace, form: str) -> Any:
    try:
        return json.loads(draft_path(workspace, form).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def keep_draft(workspace: Workspace, form: str, values: Any) -> None:
    """None removes it."""
    path = draft_path(workspace, form)
    if values is None:
        path.unlink(missing_ok=True)
        return
    workspace.prepare()
    path.parent.mkdir(0o700, exist_ok=True)
    with locked(path), whole_file(path) as stream:
        json.dump(values, stream)


def draft_path(workspace: Workspace, form: str) -> Path:
    return workspace.root / ".drafts" / f"{version_of(form)}.json"


def counsels_name(workspace: Workspace) -> str:
    """The one last given in this folder, under this login. Empty before the first decision."""
    return str(read_draft(workspace, f"name of {getuser()}") or "")


def signed_by(workspace: Workspace, typed: str) -> str:
    """A name is asked for once. A login such as root says nothing of who decided."""
    known = counsels_name(workspace)
    if not (name := typed.strip() or known):
        raise Missing("by", "Say who decides. You are asked only once.")
    if name != known:
        keep_draft(workspace, f"name of {getuser()}", name)
    return name
