"""selection.json: what `select` found for one request. It holds no personal value."""

import datetime
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine.records.scores import PolicyStamp
from pri_engine.records.stored import read_stored

SELECTION_FILE = "selection.json"
REQUEST_COPY = "request.copy.yaml"
MATCHES_FILE = "matches.jsonl"

RequestType = Literal["erasure", "access"]
Verdict = Literal["forget", "retain", "hold", "disclose"]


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
    access: list[str] = Field(default_factory=list)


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


class AppliedDecision(BaseModel):
    """What counsel decided about one record. Its reason may name people, so it is left out."""

    record: str
    decision: Verdict
    by: str | None
    date: datetime.date | None
    has_reason: bool = Field(description="Whether request.copy.yaml gives one.")
    overruled: bool = Field(description="The search took it for theirs, and counsel kept it.")


class FoundRecord(BaseModel):
    """A line of matches.jsonl: a record that the search found, or that counsel decided."""

    version: Literal[1] = 1
    id: str
    fingerprint: str | None = Field(description="Null for a line that could not be read.")
    matched: Literal["forget", "review", "retain"] = Field(description="By the search alone.")
    reason: str
    people: list[int] = Field(description="Counted from 1.")
    decided: Verdict | None = Field(description="Counsel's decision, when `select` ran.")
    pile: str = Field(description="The file that it went to, without .jsonl.")
    offset: int = Field(description="Where its line starts in that file, in bytes.")


class HashedFile(BaseModel):
    """A file as it was when `select` ran."""

    path: str
    sha256: str
    records: int | None = None


class Selection(BaseModel):
    """The manifest of a folder that `select` wrote."""

    version: Literal[1] = 1
    type: RequestType = "erasure"
    reference: str
    law: str
    right: str = Field(description="Citation of the right to erasure, or access, under that law.")
    received: date
    deadline: Deadline
    policy: PolicyStamp
    policy_source: str = Field(description="The preset's name or the policy's absolute path.")
    fields: list[str] = Field(default_factory=list, description="The --field options, if any.")
    people: list[SelectedPerson]
    values: list[SearchedValue] = Field(default_factory=list)
    holds: list[AppliedHold] = Field(default_factory=list)
    decisions: list[AppliedDecision] = Field(default_factory=list)
    previous: list[str] = Field(
        default_factory=list, description="References of the earlier cases that were applied."
    )
    unread_files: int = Field(default=0, description="Files in the corpus that were not searched.")
    failed: int = Field(default=0, description="Records that could not be read or scanned.")
    warnings: list[str] = Field(default_factory=list, description="As `select` printed them.")
    request: HashedFile
    corpus: list[HashedFile] = Field(description="The input files, by absolute path.")
    outputs: list[HashedFile] = Field(description="The files written, relative to the folder.")


def read_selection(folder: Path) -> Selection:
    return read_stored(folder / SELECTION_FILE, Selection, "pri-engine select")
