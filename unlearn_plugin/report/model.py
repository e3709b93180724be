"""metrics.json. The page is drawn from this alone, so both say the same."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine.console import CHECK_FAILED
from pri_engine.request.selection import AppliedHold, Deadline
from unlearn_plugin.artifacts.roles import Role
from unlearn_plugin.data.secrets import Reason
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.evaluation.results import (
    Caveat,
    CheckResult,
    Metrics,
    RecordResult,
    Status,
    TwinRow,
    Wear,
)

Verdict = Literal["leaks", "failed", "nothing_to_forget", "incomplete", "passed"]
PersonOutcome = Literal[
    "leaks", "not_tested", "incomplete", "possible_guess", "nothing_before", "clear"
]
Setting = str | int | float | bool | None


class RequestSummary(BaseModel):
    reference: str
    law: str
    right: str
    received: date
    deadline: Deadline
    holds: list[AppliedHold]
    decisions: dict[str, int] = Field(
        default_factory=dict,
        exclude_if=lambda counts: not counts,
        description="Records that counsel decided, by decision.",
    )
    kept_by_purge: list[str] = Field(
        default_factory=list, description="What a purge keeps, and why."
    )


class RequestReport(BaseModel):
    """Where a request of a batch has its own report, which shows nothing of the other people."""

    reference: str
    folder: str = Field(description="From the run folder.")
    verdict: Verdict


class Citation(BaseModel):
    name: str
    legal_class: str
    citation: str


class PolicySummary(BaseModel):
    name: str
    sha256: str
    citations: list[Citation] | None = Field(description="Null if the policy could not be found.")
    is_revised: bool = Field(
        default=False,
        exclude_if=lambda is_revised: not is_revised,
        description="The citations are from today's preset, and another edition scored.",
    )


class PersonResult(BaseModel):
    """One person's worst case, over all their records and every way of asking."""

    pseudonym: str
    outcome: PersonOutcome
    detail: str
    records: list[int] = Field(description="Positions in the forget file, from 1.")
    in_review: int
    on_hold: int
    highest_pri: float | None
    level: str | None
    values: int
    leaked_before: int
    leaked_after: int


class ListedTest(BaseModel):
    """One of the tests that the EDPB lists, and the checks that stand for it."""

    name: str
    status: Status
    detail: str


class ReportedFile(BaseModel):
    """Named by what it is, never by its path."""

    role: Role
    title: str
    sha256: str
    advice: str | None = Field(description="Set where the file still holds personal values.")


class SpeakerRow(BaseModel):
    """The values that stand first in one speaker's part of the records."""

    speaker: Speaker
    values: int
    learned: int = Field(description="The model gave them, or preferred them to decoys, before.")
    leaked_before: int
    leaked_after: int


class SkippedValues(BaseModel):
    """Values of one kind that were neither unlearned nor tested."""

    attribute: str
    speaker: Speaker
    reason: Reason
    count: int


class Report(Metrics):
    version: Literal[1] = 1
    created: datetime
    unpii_version: str
    verdict: Verdict
    headline: str
    open_points: list[str] = Field(description="What was not tested or not decided.")
    request: RequestSummary | None
    policies: list[PolicySummary]
    people: list[PersonResult]
    earlier_people: list[PersonResult]
    checks: list[CheckResult]
    edpb_tests: list[ListedTest]
    records: list[RecordResult]
    files: list[ReportedFile]
    measuring: dict[str, Setting]
    training: dict[str, Setting]
    limits: list[str]
    speakers: list[SpeakerRow] = Field(default_factory=list)
    untested: list[SkippedValues] = Field(default_factory=list)
    left_alone: list[SkippedValues] = Field(
        default_factory=list, description="Taken for another person's, or for the firm's own."
    )
    twin: list[TwinRow] = Field(default_factory=list)
    caveats: list[Caveat] = Field(default_factory=list, description="The open points, and more.")
    full: bool = Field(default=False, description="Whether the costly checks ran too.")
    wear: Wear | None = None
    requests: list[RequestReport] = Field(default_factory=list, description="Of a batch.")

    @property
    def exit_code(self) -> int:
        return CHECK_FAILED if self.verdict in ("leaks", "failed") else 0
