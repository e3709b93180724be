"""The register, and a request's own page."""

from datetime import date

from fastapi import APIRouter, Response

from pri_engine.desk.web.drawing import Answer, TheDesk, TheMatter, link, stored_page
from pri_engine.errors import InputError
from pri_engine.request.register.files import text_of
from pri_engine.request.register.handover import audit_commands, handover_commands
from pri_engine.request.register.matter import LETTER
from pri_engine.request.register.steps import search_of
from pri_engine.request.reply import closing, letter

router = APIRouter()

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@router.get("/")
def register(desk: TheDesk) -> Response:
    return desk.page("register", register=desk.register())


@router.get("/register.xlsx")
def spreadsheet(desk: TheDesk) -> Response:
    name = {"Content-Disposition": f'attachment; filename="requests-{date.today()}.xlsx"'}
    return Response(desk.register().spreadsheet(date.today()), headers=name, media_type=_WORKBOOK)


@router.get("/requests/{key}")
def request_page(desk: TheDesk, matter: TheMatter) -> Response:
    return desk.page(
        "request",
        matter=matter,
        letter=text_of(matter.beside(LETTER)),
        commands=handover_commands(matter.batch),
        audit=audit_commands(matter),
        obstacles=[] if matter.closed_on else closing.obstacles(matter),
        notice=letter.extension_notice(matter),
    )


@router.post("/requests/{key}/search")
def search(desk: TheDesk, matter: TheMatter, back: str = "") -> Answer:
    desk.search(search_of(matter))
    return {"location": f"/batches/{matter.folder.name}" if back == "batch" else link(matter)}


@router.get("/requests/{key}/report")
def report(matter: TheMatter) -> Response:
    if not matter.runs:
        raise InputError("This request has no run yet.")
    return stored_page((matter.run or matter.runs[-1]).page)
