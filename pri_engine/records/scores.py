"""The scores format: one JSON line per record, with offsets in place of values."""

from collections.abc import Iterator
from os import PathLike, fspath
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from pri_engine.errors import InputError
from pri_engine.records.reader import read_rows
from pri_engine.records.speakers import Speaker
from pri_engine.records.stored import why_invalid

__all__ = ["Finding", "Score", "read_scores"]


class Finding(BaseModel):
    """Where one attribute was found. Offsets count characters of the original field."""

    model_config = ConfigDict(frozen=True)

    attribute: str
    field: str
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    confidence: float = Field(ge=0, le=1)
    detector: str
    recognizer: str | None = Field(
        default=None, description="The rule or model within the detector that made the finding."
    )
    qualifiers: list[str] = Field(default_factory=list)


class IgnoredFinding(Finding):
    """A finding that the policy did not count, kept so that another policy can."""

    reason: Literal["allowed", "low_confidence"]


class PolicyStamp(BaseModel):
    """The policy that a score was computed under."""

    model_config = ConfigDict(frozen=True)

    name: str
    sha256: str


class Score(BaseModel):
    """One record's risk. A record that failed has `error` set and a null `pri`, never 0."""

    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    id: str
    text_sha256: str | None
    pri: float | None = Field(ge=0, le=1)
    formula_pri: float | None = Field(default=None, ge=0, le=1)
    level: str | None = None
    attributes: list[str] = Field(default_factory=list)
    rules: list[str] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    ignored: list[IgnoredFinding] = Field(default_factory=list)
    answer_field: str | None = Field(
        default=None, description="The field that holds the answer to forget."
    )
    speakers: dict[str, Speaker] = Field(
        default_factory=dict, description="Who wrote each field that has a finding."
    )
    unread_languages: list[str] = Field(
        default_factory=list,
        description="ISO 639 codes of languages in the record that no detector reads. "
        "With any, the record may hold more than the score shows.",
    )
    unscanned: list[str] = Field(
        default_factory=list, description="The record's fields that hold text and were not scanned."
    )
    policy: PolicyStamp
    detectors: list[str] = Field(default_factory=list)
    error: str | None = None

    @model_validator(mode="after")
    def _has_a_result_or_an_error(self) -> Self:
        if (self.pri is None) == (self.error is None):
            raise ValueError("a score has either a pri or an error")
        return self

    @property
    def is_partial(self) -> bool:
        """Some of the record was not read, so even a score of 0 does not make it clean."""
        return bool(self.unread_languages or self.unscanned)

    def to_json(self) -> str:
        """This score's line in a scores file, without the line end."""
        return self.model_dump_json(exclude=None if self.error else {"error"})


def read_scores(path: str | PathLike[str]) -> Iterator[Score]:
    """Stream a scores file. Raises InputError, with the line, at anything that is not a score."""
    for _, file, row in read_rows([fspath(path)]):
        if row.fault or not isinstance(row.content, str):
            raise InputError(f"{file}:{row.line}: {row.fault or 'a scores file is JSON Lines'}")
        try:
            yield Score.model_validate_json(str(row.content))
        except ValidationError as error:
            cause = why_invalid(error, "pri-engine score")
            raise InputError(f"{file}:{row.line}: {cause}") from None
