"""The files that counsel edits as text: policies, their tests, requests and reply templates."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from pri_engine.errors import InputError
from pri_engine.policy import Policy
from pri_engine.policy.authoring.case_file import case_file_of
from pri_engine.policy.authoring.describe import AttributeRow, attribute_rows
from pri_engine.policy.authoring.editing import warnings_before_saving
from pri_engine.policy.authoring.validate import find_problems
from pri_engine.policy.load import draft_policy
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import save_text, text_of, version_of
from pri_engine.request.register.request_file import request_in
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.templates import built_in_template, template_paths, template_problems
from pri_engine.yamlfile import FileProblems, Problem

Kind = Literal["policy", "tests", "request", "template"]


class Unconfirmed(InputError):
    """The text is valid, but seldom meant. Saving it again with this `version` confirms it."""

    def __init__(self, warnings: list[str], version: str) -> None:
        super().__init__("\n".join(["Not saved yet. Is this what you mean?", *warnings]))
        self.version = version


class AttributeTable(NamedTuple):
    policy: Policy
    rows: list[AttributeRow]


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
        start = built_in_template(self.path) if self.kind == "template" else ""
        return text or start, version_of(text)

    def problems(self, text: str) -> list[Problem]:
        if self.kind == "request":
            try:
                request_in(self.path, text, self.workspace.own_attributes)
            except FileProblems as error:
                return error.problems
            return []
        if self.kind == "template":
            return template_problems(self.path, text)
        return find_problems(str(self.path), date.today(), text)

    def table(self, text: str) -> AttributeTable | None:
        """Of a policy, with the company's own identifiers first. None while it has a mistake."""
        try:
            policy = draft_policy(self.path, text)
        except FileProblems:
            return None
        rows = sorted(attribute_rows(policy), key=lambda row: "patterns" not in row.own)
        return AttributeTable(policy, rows)

    def save(self, text: str, version: str, confirmed: str = "") -> None:
        """A text with errors is refused, since other work reads these files meanwhile."""
        if errors := [one for one in self.problems(text) if one.severity == "error"]:
            raise FileProblems(errors)
        if self.kind == "policy" and confirmed != version_of(text):
            warnings = warnings_before_saving(self.path, text, lambda one: engine_for(one).score)
            if warnings:
                raise Unconfirmed(warnings, version_of(text))
        self.path.parent.mkdir(exist_ok=True)
        save_text(self.path, text, version)


def editable(workspace: Workspace, name: str) -> Editable:
    """`name` is a path from the folder. Only the desk's own files can be named."""
    kinds: dict[Kind, list[Path]] = {
        "policy": workspace.policies,
        "tests": [case_file_of(path) for path in workspace.policies],
        "template": template_paths(workspace),
        "request": workspace.requests,
    }
    path = workspace.root / name
    for kind, paths in kinds.items():
        if path in paths:
            return Editable(workspace, path, kind)
    raise InputError("The folder has no policy, request or template of that name.")
