"""The form of a request's details: for a new letter, and for a correction."""

from datetime import date

from fastapi import APIRouter, Response
from pydantic import BaseModel

from pri_engine.attributes import ATTRIBUTES
from pri_engine.desk.web.drawing import Answer, Desk, Text, TheDesk, TheMatter, link
from pri_engine.errors import InputError
from pri_engine.request.intake import entry
from pri_engine.request.intake.proposal import propose
from pri_engine.request.law import RIGHTS
from pri_engine.request.register.files import version_of
from pri_engine.request.register.steps import search_of
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.wording import languages

router = APIRouter()


class _TypedValue(BaseModel):
    attribute: str
    value: str
    use: bool


class _DetailsForm(BaseModel):
    type: str
    law: str
    received: date
    values: list[_TypedValue]
    language: str = ""
    writer: str = ""

    @property
    def details(self) -> entry.Details:
        values = [(one.attribute, one.value) for one in self.values if one.use]
        return entry.Details(self.type, self.law, self.received, values, self.language, self.writer)


class _IntakeForm(_DetailsForm):
    letter: str
    reference: str
    proposed_for: str = ""
    """The version of the letter that the details were proposed for."""


@router.get("/intake")
def intake_form(desk: TheDesk) -> Response:
    register = desk.register()
    reference = entry.next_reference(register)
    return desk.page("intake", reference=reference, choices=_choices(register.workspace))


@router.post("/intake/propose")
def proposal(desk: TheDesk, letter: Text) -> dict[str, object]:
    """It fills every detail, so that none is left from the letter before."""
    found = propose(desk.workspace(), letter)
    fill = {key: getattr(found, key) or "" for key in ("type", "law", "language", "writer")}
    fill["values"] = [
        _TypedValue(attribute=a, value=value, use=use) for a, value, use in found.values
    ]
    fill["proposed_for"] = version_of(letter)
    return {"html": desk.html("part_letter", proposal=found), "fill": fill}


@router.post("/intake")
def enter(desk: TheDesk, form: _IntakeForm) -> Answer:
    if form.proposed_for not in ("", version_of(form.letter)):
        raise InputError("These details were proposed for another text. Propose them again.")
    entry.write_request(desk.register(), form.reference, form.details, form.letter)
    return _search(desk, form.reference)


@router.get("/requests/{key}/correct")
def correction_form(desk: TheDesk, matter: TheMatter, person: int = 1) -> Response:
    values = entry.values_of(matter, person)
    rows = [{"attribute": attribute, "value": value} for attribute, value in values]
    choices = _choices(matter.workspace)
    return desk.page("correct", matter=matter, person=person, rows=rows, choices=choices)


@router.post("/requests/{key}/correct")
def correct(desk: TheDesk, matter: TheMatter, form: _DetailsForm, person: int = 1) -> Answer:
    entry.correct_request(matter, form.details, person)
    return {"location": link(matter)}


def _search(desk: Desk, reference: str) -> Answer:
    matter = desk.register()[reference]
    if not matter.is_by_hand:
        desk.search(search_of(matter))
    return {"location": link(matter)}


def _choices(workspace: Workspace) -> dict[str, object]:
    attributes = [*ATTRIBUTES, *workspace.own_attributes]
    return {"attributes": attributes, "rights": RIGHTS, "languages": languages()}
