"""selection.json: what `select` found for one erasure request. It holds no personal value."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine.scores import PolicyStamp
from pri_engine.stored import read_stored

SELECTION_FILE = "selection.json"
REQUEST_COPY = "request.copy.yaml"


class Deadline(BaseModel):
    """When the answer to a request is due. The dates are null where the law states no period."""

    due: date | None
    extended: date | None
    explanation: str
    citation: str


class SelectedPerson(BaseModel):
    """One person of the request, and the ids of their records in each file."""

    pseudonym: str
    forget: list[str] = Field(default_factory=list)
    review: list[str] = Field(default_factory=list)
    held: list[str] = Field(default_factory=list)


class SearchedValue(BaseModel):
    """One value of the request, without the value itself."""

    person: str
    attribute: str
    line: int = Field(description="Its line in the request file.")
    understood: str = Field(description="What it was taken for.")
    records: int | None = Field(
        description="Records that hold it in full. Null for what is never searched for."
    )


class AppliedHold(BaseModel):
    """A legal hold's exemption, and how many records it kept."""

    exemption: str
    records: int


class HashedFile(BaseModel):
    """A file as it was when `select` ran."""

    path: str
    sha256: str
    records: int | None = None


class Selection(BaseModel):
    """The manifest of a folder that `select` wrote."""

    version: Literal[1] = 1
    reference: str
    law: str
    right: str = Field(description="Citation of the right to erasure under that law.")
    received: date
    deadline: Deadline
    policy: PolicyStamp
    policy_source: str = Field(description="The preset's name or the policy's absolute path.")
    fields: list[str] = Field(default_factory=list, description="The --field options, if any.")
    people: list[SelectedPerson]
    values: list[SearchedValue] = Field(default_factory=list)
    holds: list[AppliedHold] = Field(default_factory=list)
    previous: list[str] = Field(
        default_factory=list, description="References of the earlier cases that were applied."
    )
    unread_files: int = Field(default=0, description="Files in the corpus that were not searched.")
    failed: int = Field(default=0, description="Records that could not be read or scanned.")
    request: HashedFile
    corpus: list[HashedFile] = Field(description="The input files, by absolute path.")
    outputs: list[HashedFile] = Field(description="The files written, relative to the folder.")


def read_selection(folder: Path) -> Selection:
    return read_stored(folder / SELECTION_FILE, Selection, "pri-engine select")
