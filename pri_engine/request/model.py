"""The request file: who asked for what, under which law, and what counsel has decided."""

import datetime
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model, model_validator

from pri_engine.attributes import ATTRIBUTES
from pri_engine.request.law import Law, Right
from pri_engine.request.selection import Verdict
from pri_engine.request.typed_values import DESCRIPTIVE, read_values


def _not_blank(value: str | list[str]) -> str | list[str]:
    if not value or not all(any(map(str.isalnum, text)) for text in as_list(value)):
        raise ValueError("this is empty; give a value, or remove the line")
    return value


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, AfterValidator(_not_blank)]
Texts = Annotated[str | list[str], AfterValidator(_not_blank)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class BasePerson(_Strict):
    @property
    def typed(self) -> dict[str, list[str]]:
        """Each attribute's lines, as they stand in the file."""
        given = self.model_dump(by_alias=True, exclude_none=True)
        return {attribute: as_list(value) for attribute, value in given.items()}

    @property
    def identifiers(self) -> dict[str, list[str]]:
        """Each attribute's values, as they were understood."""
        values: dict[str, list[str]] = {}
        for attribute, lines in self.typed.items():
            for value in (value for line in lines for value in read_values(attribute, line)):
                values.setdefault(value.attribute, []).append(value.text)
        return values

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """The same, each as (attribute, value)."""
        return tuple((kind, value) for kind, own in self.identifiers.items() for value in own)

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.typed.keys() <= DESCRIPTIVE:
            raise ValueError("nothing here singles a person out; add a name, email or number")
        return self


def _person_model(attributes: Iterable[str]) -> type[BasePerson]:
    # By alias, since a company's attribute could be called `copy` or `json`.
    fields: dict[str, Any] = {
        f"known_{attribute}": (Texts | None, Field(default=None, alias=attribute))
        for attribute in attributes
    }
    about = "What is known of one person. Each attribute takes one value or a list."
    return create_model("Person", __base__=BasePerson, __doc__=about, **fields)


class Hold(_Strict):
    """Records to keep despite the request. With no limit given, all that were found."""

    exemption: Text = Field(description="The provision relied on. It appears in the report.")
    reason: str | None = Field(default=None, description="For your file. Never reported.")
    person: int | None = Field(default=None, ge=1, description="Only this person: 1 is the first.")
    records: Texts | None = Field(default=None, description="Only the records with these ids.")
    attributes: Texts | None = Field(default=None, description="Only records with one of these.")


class Decision(_Strict):
    """What counsel decided about one record. A dated one replaces those above it."""

    record: Text = Field(description="The record's id.")
    decision: Verdict = Field(description="`disclose` is an access request's word for `forget`.")
    fingerprint: str | None = Field(
        default=None, description="From review.jsonl. Ties the decision to the text that was read."
    )
    person: int | None = Field(default=None, ge=1, description="Whose it is: 1 is the first.")
    exemption: Text | None = Field(default=None, description="For `hold`: the provision relied on.")
    by: Text | None = Field(default=None, description="Who decided.")
    date: datetime.date | None = Field(default=None, description="When, as YYYY-MM-DD.")
    reason: str | None = Field(default=None, description="For your file. Never reported.")

    def is_about(self, id: str, fingerprint: str | None) -> bool:
        """A fingerprint's first part, which stands for the text alone, is enough."""
        fitting = (None, fingerprint, (fingerprint or "").partition("-")[0])
        return self.record == id and self.fingerprint in fitting

    @property
    def pile(self) -> Literal["forget", "retain", "held"]:
        """An access request's own records count as `forget`."""
        if self.decision == "hold":
            return "held"
        return "retain" if self.decision == "retain" else "forget"

    @model_validator(mode="after")
    def _holds_under_an_exemption(self) -> Self:
        if self.decision == "hold" and not self.exemption:
            raise ValueError("a hold needs its ground; add 'exemption:' with the provision")
        if self.decision != "hold" and self.exemption:
            raise ValueError("only a hold has an exemption; write 'decision: hold', or remove it")
        return self


def standing(decisions: Iterable[Decision]) -> dict[int, Decision]:
    """Those that no later one replaces, by their number from 1."""
    groups: dict[tuple[str, str | None], dict[int, Decision]] = {}
    for number, one in enumerate(decisions, 1):
        for fingerprint in (None, one.fingerprint) if one.date else ():
            groups.pop((one.record, fingerprint), None)
        groups.setdefault((one.record, one.fingerprint), {})[number] = one
    return dict(sorted(item for group in groups.values() for item in group.items()))


def _refuse_contradictions(decisions: Iterable[Decision]) -> None:
    verdicts: dict[tuple[str, str | None], str] = {}
    for number, one in standing(decisions).items():
        if verdicts.setdefault((one.record, one.fingerprint), one.decision) != one.decision:
            raise ValueError(f"decision {number} contradicts an earlier one; keep one of them")


class DecisionFile(_Strict):
    """Decisions for a whole case. Each applies to every request that the record may concern."""

    version: Literal[1] = 1
    decisions: list[Decision]

    @model_validator(mode="after")
    def _names_no_person(self) -> Self:
        if any(one.person for one in self.decisions):
            raise ValueError("'person' counts within one request; move that decision to its file")
        _refuse_contradictions(self.decisions)
        return self


class PassageDecision(_Strict):
    """Whether one passage stands in the copy for an access request."""

    passage: Text = Field(description="The passage's hash, as the desk gives it.")
    decision: Literal["release", "withhold"]
    person: int | None = Field(default=None, ge=1, description="Whose copy: 1 is the first.")
    by: Text | None = Field(default=None, description="Who decided.")
    date: datetime.date | None = Field(default=None, description="When, as YYYY-MM-DD.")


class BaseRequest(_Strict):
    version: Literal[1] = 1
    type: Right = Field(default="erasure", description="What the person asks for.")
    reference: Text = Field(description="Your own case number. It appears in the report.")
    law: Law
    received: datetime.date = Field(description="The day the request arrived, as YYYY-MM-DD.")
    extended: datetime.date | None = Field(
        default=None, description="The day the person was told of the longer deadline."
    )
    extended_because: str | None = Field(default=None, description="The reason they were given.")
    answered: datetime.date | None = Field(default=None, description="The day the reply was sent.")
    closed_because: str | None = Field(
        default=None, description="Why it was answered with points still open."
    )
    withdrawn: datetime.date | None = Field(default=None, description="The day it was withdrawn.")
    language: Text | None = Field(default=None, description="Of the reply, such as de.")
    writer: Text | None = Field(
        default=None, description="Who wrote for the person, such as a solicitor or a parent."
    )
    people: list[BasePerson] = Field(min_length=1)
    holds: list[Hold] = Field(default_factory=list)
    decisions: list[Decision] = Field(default_factory=list)
    mask: list[Text] = Field(
        default_factory=list, description="More words to mask in the copy for an access request."
    )
    passages: list[PassageDecision] = Field(default_factory=list)

    @property
    def standing_decisions(self) -> dict[int, Decision]:
        return standing(self.decisions)

    @model_validator(mode="after")
    def _refers_to_its_people(self) -> Self:
        numbers = [one.person or 1 for one in self.holds] + [d.person or 1 for d in self.decisions]
        if max(numbers, default=1) > len(self.people):
            raise ValueError(
                f"a hold or decision is for person {max(numbers)}; "
                f"use a number from 1 to {len(self.people)}"
            )
        _refuse_contradictions(self.decisions)
        return self

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        discloses = any(one.decision == "disclose" for one in self.decisions)
        if self.type == "erasure" and (discloses or self.mask or self.passages):
            raise ValueError(
                "'disclose', 'mask' and 'passages' are for access requests; "
                "add 'type: access', or remove them"
            )
        if any(day and day < self.received for day in (self.extended, self.answered)):
            raise ValueError("it was extended or answered before it was received; check the dates")
        return self


def request_model(own_attributes: Iterable[str] = ()) -> type[BaseRequest]:
    return _request_model(tuple(dict.fromkeys([*ATTRIBUTES, *own_attributes])))


@lru_cache(maxsize=16)
def _request_model(attributes: tuple[str, ...]) -> type[BaseRequest]:
    person: Any = _person_model(attributes)
    return create_model(
        "Request",
        __base__=BaseRequest,
        __doc__="A request to erase, or to see, the personal data of one or more people.",
        people=(list[person], Field(min_length=1)),
    )


Request = request_model()
