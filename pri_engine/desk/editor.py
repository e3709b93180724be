"""The files that counsel edits as text: policies, their tests, requests and reply templates."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, get_args

from pri_engine.desk.trying import policy_problems
from pri_engine.errors import InputError
from pri_engine.policy.authoring.case_file import case_file_of
from pri_engine.request.register.files import save_text, text_of, version_of
from pri_engine.request.register.request_file import request_problems
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.letter import template_path, template_problems, template_text
from pri_engine.request.selection import RequestType
from pri_engine.yamlfile import FileProblems, Problem

Kind = Literal["policy", "tests", "request", "template"]


@dataclass(frozen=True)
class Editable:
    workspace: Workspace
    path: Path
    kind: Kind

    @property
    def name(self) -> str:
        return self.workspace.name_of(self.path)

    def read(self) -> tuple[str, str]:
        """The text to show, and the version to give back to `save`."""
        text = text_of(self.path)
        return text or (template_text(self.path) if self.kind == "template" else ""), version_of(
            text
        )

    def problems(self, text: str) -> list[Problem]:
        if self.kind == "request":
            return request_problems(self.path, text, self.workspace.own_attributes)
        if self.kind == "template":
            return template_problems(self.path, text)
        return policy_problems(self.path, text, date.today())

    def save(self, text: str, version: str) -> None:
        """A text with errors is refused, since other work reads these files meanwhile."""
        if errors := [one for one in self.problems(text) if one.severity == "error"]:
            raise FileProblems(errors)
        self.path.parent.mkdir(exist_ok=True)
        save_text(self.path, text, version)


def editable(workspace: Workspace, name: str) -> Editable:
    """`name` is a path from the folder. Only the desk's own files can be named."""
    kinds: dict[Kind, list[Path]] = {
        "policy": workspace.policies,
        "tests": [case_file_of(path) for path in workspace.policies],
        "template": [template_path(workspace, type) for type in get_args(RequestType)],
        "request": workspace.requests,
    }
    path = workspace.root / name
    for kind, paths in kinds.items():
        if path in paths:
            return Editable(workspace, path, kind)
    raise InputError("The folder has no policy, request or template of that name.")
