"""The review, one record at a time, through every request of a batch."""

from datetime import date

from fastapi import APIRouter, Response
from pydantic import BaseModel

from pri_engine.desk.web.drawing import Answer, TheDesk, TheMatter, link
from pri_engine.request.register import review
from pri_engine.request.register.drafts import counsels_name
from pri_engine.request.reply.wording import ReplyWording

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
    is_given = at is not None and 0 <= at < len(matter.found)
    stop = review.Stop(matter, at or 0) if is_given else review.next_undecided(matter)
    matter = stop.matter if stop else matter
    return desk.page(
        "review",
        matter=matter,
        stop=stop,
        queue=review.queue_of(matter),
        messages=review.shown(matter, stop.record) if stop else [],
        last=review.last_decided(matter, date.today()),
        review=review,
        exemptions=ReplyWording().exemptions(matter.request.law),
        by=counsels_name(matter.workspace),
    )


@router.post("/decide")
def decide(desk: TheDesk, matter: TheMatter, form: _Decision) -> Answer:
    record = review.find_record(matter, form.record, form.fingerprint)
    said = form.model_dump(exclude=set(_Seen.model_fields))
    review.decide(matter, record, review.ReviewRuling(day=date.today(), **said), form.seen)
    matter = desk.register()[matter.key]
    if stop := review.next_undecided(matter, matter.found.index(record)):
        return {"location": link(stop.matter, f"/review?at={stop.at}")}
    return {"location": link(matter, "/review")}


@router.post("/undo")
def undo(matter: TheMatter, form: _Seen) -> Answer:
    record = review.find_record(matter, form.record, form.fingerprint)
    review.undo(matter, record, form.seen)
    return {"location": link(matter, f"/review?at={matter.found.index(record)}")}
