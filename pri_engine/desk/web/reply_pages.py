"""The letter, and the dates of a request: extended, answered, withdrawn or reopened."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Body, Response

from pri_engine.desk.web.drawing import Answer, Text, TheDesk, TheMatter, link
from pri_engine.errors import InputError
from pri_engine.request.register.files import text_of, version_of
from pri_engine.request.register.matter import REPLY
from pri_engine.request.reply import closing, letter
from pri_engine.request.reply.templates import usable_template

router = APIRouter(prefix="/requests/{key}")
Day = Annotated[date, Body(embed=True)]


@router.get("/reply")
def reply_page(desk: TheDesk, matter: TheMatter) -> Response:
    saved, template, refusal = text_of(matter.beside(REPLY)), letter.template_of(matter), ""
    try:
        text = saved or letter.draft_reply(matter, date.today())
    except InputError as error:
        text, refusal = "", str(error)
    return desk.page(
        "reply",
        matter=matter,
        text=text,
        refusal=refusal,
        saved=saved and matter.workspace.name_of(matter.beside(REPLY)),
        version=version_of(saved),
        is_behind=letter.is_reply_behind(matter) or bool(saved and matter.changes),
        template=matter.workspace.name_of(template),
        template_problems=usable_template(template)[1],
        to_confirm=closing.to_confirm(matter),
        sent={matter.workspace.name_of(one): text_of(one) for one in letter.sent_letters(matter)},
    )


@router.post("/reply")
def save_reply(matter: TheMatter, text: Text, version: Text) -> Answer:
    letter.save_reply(matter, text, version)
    return {"location": link(matter, "/reply")}


@router.post("/reply/draft")
def redraft(matter: TheMatter) -> dict[str, object]:
    return {"fill": {"text": letter.draft_reply(matter, date.today())}}


@router.post("/extend")
def extend(
    matter: TheMatter, day: Annotated[date | None, Body()] = None, reason: Text = ""
) -> Answer:
    closing.extend(matter, day, reason)
    return {"location": link(matter)}


@router.post("/close")
def close(matter: TheMatter, day: Day, reason: Text = "") -> Answer:
    closing.close(matter, day, reason)
    return {"location": link(matter, "/purge")}


@router.post("/withdraw")
def withdraw(matter: TheMatter, day: Day) -> Answer:
    closing.withdraw(matter, day)
    return {"location": link(matter)}


@router.post("/reopen")
def reopen(matter: TheMatter) -> Answer:
    closing.reopen(matter)
    return {"location": link(matter)}
