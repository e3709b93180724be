"""The register, the intake, a request's own page, and its reply."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from pri_engine.attributes import ATTRIBUTES
from pri_engine.desk.web.drawing import Answer, TheDesk, TheMatter
from pri_engine.errors import InputError
from pri_engine.request.access import access_page_name
from pri_engine.request.intake import entry as intake
from pri_engine.request.register import steps
from pri_engine.request.register.files import save_text, text_of, version_of
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.runs import REPORT_FILE
from pri_engine.request.reply import letter as reply

router = APIRouter()
Text = Annotated[str, Body(embed=True)]

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# A report is a file that anyone may have changed, so it gets no script and no origin.
_SANDBOX = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'"
}


class _Value(BaseModel):
    attribute: str
    value: str
    use: bool


class _Intake(BaseModel):
    letter: str
    reference: str
    type: str
    law: str
    received: date
    values: list[_Value]


def link(matter: Matter, page: str = "") -> str:
    return f"/requests/{quote(matter.key)}{page}"


@router.get("/")
def register(desk: TheDesk) -> Response:
    return desk.page("register", register=desk.register())


@router.get("/register.xlsx")
def spreadsheet(desk: TheDesk) -> Response:
    name = {"Content-Disposition": f'attachment; filename="requests-{date.today()}.xlsx"'}
    return Response(desk.register().spreadsheet(date.today()), headers=name, media_type=_WORKBOOK)


@router.get("/intake")
def intake_form(desk: TheDesk) -> Response:
    register = desk.register()
    attributes = [*ATTRIBUTES, *register.workspace.own_attributes]
    return desk.page("intake", reference=intake.next_reference(register), attributes=attributes)


@router.post("/intake/propose")
def propose(desk: TheDesk, letter: Text) -> dict[str, object]:
    proposal = intake.propose(desk.register(), letter)
    values = [_Value(attribute=a, value=value, use=use) for a, value, use in proposal.values]
    fill = {"type": proposal.type, "law": proposal.law, "values": values}
    return {"html": desk.html("part_letter", proposal=proposal), "fill": fill}


@router.post("/intake")
def enter(desk: TheDesk, form: _Intake) -> Answer:
    values = [(one.attribute, one.value) for one in form.values if one.use]
    new = intake.NewRequest(**form.model_dump(exclude={"values"}), values=values)
    intake.write_request(desk.register(), new)
    return search(desk, desk.register()[form.reference])


@router.get("/requests/{key}")
def request_page(desk: TheDesk, matter: TheMatter) -> Response:
    return desk.page(
        "request",
        matter=matter,
        job=desk.jobs.get(_job(matter)),
        letter=text_of(matter.beside(intake.LETTER)),
        command=steps.handover_command(matter),
    )


@router.post("/requests/{key}/search")
def search(desk: TheDesk, matter: TheMatter) -> Answer:
    desk.jobs.start(_job(matter), steps.search_of(matter), desk.register().corpus_size())
    return {"location": link(matter)}


@router.post("/requests/{key}/note/{event}")
def note(
    matter: TheMatter,
    event: Literal["extended", "answered"],
    day: Annotated[date | None, Body(embed=True)] = None,
) -> Answer:
    steps.note_day(matter, event, day)
    return {"location": link(matter)}


@router.post("/requests/{key}/mask")
def mask(desk: TheDesk, matter: TheMatter, words: Text) -> Answer:
    steps.add_mask(matter, words)
    return search(desk, desk.register()[matter.key])


@router.get("/requests/{key}/report")
def report(matter: TheMatter) -> Response:
    if not matter.runs:
        raise InputError("This request has no run yet.")
    return _stored_page((matter.run or matter.runs[-1])[0] / REPORT_FILE)


@router.get("/requests/{key}/access")
def access(matter: TheMatter, person: int = 1, download: bool = False) -> Response:
    page = _stored_page(matter.folder / access_page_name(person))
    if download:
        page.headers["Content-Disposition"] = f'attachment; filename="{access_page_name(person)}"'
    return page


@router.get("/requests/{key}/reply")
def reply_page(desk: TheDesk, matter: TheMatter) -> Response:
    saved = text_of(matter.beside(reply.REPLY))
    return desk.page(
        "reply",
        matter=matter,
        text=saved or reply.draft_reply(matter, date.today()),
        saved=saved and matter.workspace.name_of(matter.beside(reply.REPLY)),
        version=version_of(saved),
        is_behind=reply.is_reply_behind(matter),
    )


@router.post("/requests/{key}/reply")
def save_reply(matter: TheMatter, text: Text, version: Text) -> Answer:
    save_text(matter.beside(reply.REPLY), text, version)
    return {"location": link(matter, "/reply")}


@router.post("/requests/{key}/reply/draft")
def redraft(matter: TheMatter) -> dict[str, object]:
    return {"fill": {"text": reply.draft_reply(matter, date.today())}}


def _job(matter: Matter) -> str:
    return f"search:{matter.key}"


def _stored_page(path: Path) -> Response:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    return Response(path.read_bytes(), headers=_SANDBOX, media_type="text/html")
