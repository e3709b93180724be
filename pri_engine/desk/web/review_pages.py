"""The review, one record at a time."""

from datetime import date
from getpass import getuser

from fastapi import APIRouter, Response
from pydantic import BaseModel

from pri_engine.desk.web.drawing import Answer, TheDesk, TheMatter
from pri_engine.desk.web.request_pages import link
from pri_engine.request.register import review
from pri_engine.request.reply.exemptions import EXEMPTIONS

router = APIRouter(prefix="/requests/{key}")


class _Seen(BaseModel):
    record: str
    fingerprint: str
    seen: str


class _Decision(_Seen):
    choice: review.Choice
    by: str
    reason: str = ""
    exemption: str = ""
    person: int | None = None


@router.get("/review")
def review_page(desk: TheDesk, matter: TheMatter, at: int | None = None) -> Response:
    """Without `at`, the first undecided record, or the closing page if there is none."""
    if at is None or not 0 <= at < len(matter.found):
        at = review.next_undecided(matter, -1)
    return desk.page(
        "review",
        matter=matter,
        at=at,
        messages=[] if at is None else review.shown(matter, matter.found[at]),
        last=review.last_decided(matter, date.today()),
        review=review,
        exemptions=EXEMPTIONS[matter.request.law],
        user=getuser(),
    )


@router.post("/decide")
def decide(matter: TheMatter, form: _Decision) -> Answer:
    record = review.find_record(matter, form.record, form.fingerprint)
    said = form.model_dump(exclude=set(_Seen.model_fields))
    review.decide(matter, record, review.Ruling(day=date.today(), **said), form.seen)
    following = review.next_undecided(matter, matter.found.index(record))
    return {"location": link(matter, "/review" if following is None else f"/review?at={following}")}


@router.post("/undo")
def undo(matter: TheMatter, form: _Seen) -> Answer:
    record = review.find_record(matter, form.record, form.fingerprint)
    review.undo(matter, record, form.seen)
    return {"location": link(matter, f"/review?at={matter.found.index(record)}")}
