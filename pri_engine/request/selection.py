"""What a case folder says of itself: selection.json, matches.jsonl and purge.json.

None of them holds a personal value.
"""

import datetime
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from pri_engine.errors import InputError
from pri_engine.records.output import whole_file
from pri_engine.records.scores import PolicyStamp
from pri_engine.records.stored import read_stored
from pri_engine.request.law import RequestType

SELECTION_FILE = "selection.json"
REQUEST_COPY = "request.copy.yaml"
MATCHES_FILE = "matches.jsonl"
RETURNED_FILE = "corpus.returned.jsonl"
PURGE_FILE = "purge.json"
HASHES_FILE = "hashes.json"
SEALED_FILE = "forget.sealed"
UNFINISHED_FILE = ".unfinished.json"
WHY_HELD = "Records under a legal hold are kept while it lasts, and for nothing else."

Verdict = Literal["forget", "retain", "hold", "disclose"]
Destination = Literal["forget", "retain", "review", "held"]
CopyKind = Literal[
    "request", "letter", "draft", "access", "records", "checkpoint", "cache", "model"
]
RemnantKind = Literal[
    CopyKind, "corpus", "git", "other", "proof", "held", "undecided", "hashes", "sealed"
]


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
    reference: str | None = Field(
        default=None, description="Of the request. Null for a line that concerns the whole case."
    )
    id: str
    fingerprint: str | None = Field(description="Null for a line that could not be read.")
    matched: Literal["forget", "review", "retain"] = Field(description="By the search alone.")
    reason: str
    people: list[int] = Field(description="Counted from 1.")
    decided: Verdict | None = Field(description="Counsel's decision, when `select` ran.")
    routed: Destination | None = Field(
        default=None, description="By this request alone, with its decisions and holds."
    )
    exemption: str | None = Field(default=None, description="If this request holds it.")
    pile: str = Field(description="The file that it went to, without .jsonl.")
    offset: int = Field(description="Where its line starts in that file, in bytes.")


class HashedFile(BaseModel):
    """A file as it was when `select` ran."""

    path: str
    sha256: str
    records: int | None = None

    @property
    def is_corpus(self) -> bool:
        """Of an output: the next corpus in any format, or the records that returned to it."""
        return self.path.startswith("corpus")


class _CaseFacts(BaseModel):
    """What is the same for every request of a case."""

    fields: list[str] = Field(default_factory=list, description="The --field options, if any.")
    conversation_field: str | None = None
    previous: list[str] = Field(
        default_factory=list, description="References of the earlier requests that were applied."
    )
    previous_cases: list[str] = Field(
        default_factory=list, description="Where those were, relative to this folder."
    )
    pins: dict[str, str] = Field(
        default_factory=dict,
        description="For each position that a hold or a decision names, its record's fingerprint.",
    )
    held_in_corpus: bool = Field(
        default=True, description="Whether the next corpus has the held records, as it once did."
    )
    unread_files: int = Field(default=0, description="Files in the corpus that were not searched.")
    failed: int = Field(default=0, description="Records that could not be read or scanned.")
    warnings: list[str] = Field(default_factory=list, description="As `select` printed them.")
    corpus: list[HashedFile] = Field(description="The input files, by absolute path.")
    outputs: list[HashedFile] = Field(description="The files written, relative to the folder.")

    @property
    def is_audit(self) -> bool:
        """Its records are a model's answers, so it has no corpus."""
        has_corpus = self.corpus or self.output("corpus.jsonl")
        return not has_corpus and self.output("forget.jsonl") is not None

    def output(self, name: str) -> HashedFile | None:
        return next((one for one in self.outputs if one.path == name), None)


class RequestFacts(BaseModel):
    """What concerns one request, and no other."""

    type: RequestType = "erasure"
    reference: str
    law: str
    right: str = Field(description="Citation of the right to erasure, or access, under that law.")
    received: date
    deadline: Deadline
    policy: PolicyStamp
    policy_source: str = Field(description="The preset's name or the policy's absolute path.")
    people: list[SelectedPerson]
    values: list[SearchedValue] = Field(default_factory=list)
    holds: list[AppliedHold] = Field(default_factory=list)
    held_elsewhere: int = Field(
        default=0, description="Their records that are kept under another request's hold."
    )
    decisions: list[AppliedDecision] = Field(default_factory=list)
    own_warnings: list[str] = Field(default_factory=list, description="About this request alone.")
    request: HashedFile
    request_copy: str = Field(default=REQUEST_COPY, description="Its copy in the folder.")

    def count(self, pile: Literal["forget", "review", "held", "access"]) -> int:
        """A record that two of its people share counts once."""
        ids: Counter[str] = Counter()
        for person in self.people:
            ids |= Counter(getattr(person, pile))
        return ids.total()


class _Versioned(BaseModel):
    version: int = 1


class Selection(_CaseFacts, RequestFacts, _Versioned):
    """One request in its case. It is also selection.json, where the case has only that one."""

    version: Literal[1] = 1

    @property
    def removed(self) -> int:
        """How many of their records the next corpus lacks."""
        is_out = self.type == "erasure" and not self.held_in_corpus
        return self.count("forget") + self.count("held") * is_out


class BatchFile(_CaseFacts, _Versioned):
    """selection.json of a case with several requests, or with none."""

    version: Literal[2] = 2
    requests: list[RequestFacts]

    @property
    def selections(self) -> list[Selection]:
        shared = {name: getattr(self, name) for name in _CaseFacts.model_fields}
        selections = [Selection(**shared, **dict(request)) for request in self.requests]
        for one in selections:
            one.warnings = list(dict.fromkeys([*one.warnings, *one.own_warnings]))
        return selections

    @property
    def is_access(self) -> bool:
        return any(one.type == "access" for one in self.requests)

    def write(self, folder: Path) -> None:
        stored = self.selections[0] if len(self.requests) == 1 else self
        with whole_file(folder / SELECTION_FILE) as stream:
            stream.write(stored.model_dump_json(indent=2) + "\n")


class Remnant(BaseModel):
    """A place that holds, or held, the data of a case's people."""

    kind: RemnantKind
    path: str = Field(description="Relative to the case folder, if it lies inside.")
    why: str
    sha256: str | None = None


class Purge(BaseModel):
    """purge.json: what `purge` removed, and what it could not."""

    version: Literal[1] = 1
    date: datetime.date
    final: bool = Field(description="Whether the sealed copy has been destroyed too.")
    reason: str | None = Field(default=None, description="Why it was final with points open.")
    key_check: str = Field(description="Tells a wrong key from a damaged file.")
    selection_sha256: str = Field(description="Of selection.json, before its ids were hashed.")
    removed: list[Remnant]
    remaining: list[Remnant]


def kept_by_purge(requests: Sequence[RequestFacts], final: bool) -> list[Remnant]:
    """What a purge keeps of these requests, and why."""
    kept: dict[RemnantKind, tuple[str, str]] = {
        "proof": (SELECTION_FILE, "Dates, counts and file hashes show that the request was met."),
        "hashes": (
            HASHES_FILE,
            "Keyed hashes of the names and identifiers keep them out of later training data.",
        ),
    }
    if any(request.type == "access" for request in requests):
        del kept["hashes"]
    elif any(request.count("review") for request in requests):
        why = "Records that nobody has decided on stay in the training data."
        kept["undecided"] = "corpus.jsonl", why
    if any(request.count("held") for request in requests):
        kept["held"] = "held.jsonl", WHY_HELD
    if not final:
        kept["sealed"] = (
            SEALED_FILE,
            "One encrypted copy of the erased records is kept until the model is retrained or "
            "retired. Without it, later updates could bring the data back unnoticed.",
        )
    return [Remnant(kind=kind, path=path, why=why) for kind, (path, why) in kept.items()]


def read_batch(folder: Path) -> BatchFile:
    """selection.json, in either version."""
    path, writer = folder / SELECTION_FILE, "pri-engine select"
    if read_stored(path, _Versioned, writer).version == 2:
        return read_stored(path, BatchFile, writer)
    fields = read_stored(path, Selection, writer).model_dump(exclude={"version"})
    return BatchFile.model_validate(fields | {"requests": [fields]})


def read_selections(folder: Path) -> list[Selection]:
    """One for each request of the case."""
    return read_batch(folder).selections


def read_matches(folder: Path, reference: str | None = None) -> list[FoundRecord]:
    """One request's, or all. There are none once the case is purged."""
    path = folder / MATCHES_FILE
    try:
        found = [FoundRecord.model_validate_json(line) for line in path.read_bytes().splitlines()]
    except FileNotFoundError:
        return []
    except ValidationError:
        raise InputError(f"{path}: not what `pri-engine select` writes; delete it") from None
    return [one for one in found if reference is None or one.reference in (None, reference)]


def read_purge(folder: Path) -> Purge | None:
    path = folder / PURGE_FILE
    return read_stored(path, Purge, "pri-engine purge") if path.is_file() else None
