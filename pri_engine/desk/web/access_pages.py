"""The access copy: as counsel works on it, and as the person will see it."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from pri_engine.desk.web.drawing import Answer, Desk, Text, TheDesk, TheMatter, stored_page
from pri_engine.request.access.disclosure import mask_words
from pri_engine.request.register import release
from pri_engine.request.register.drafts import counsels_name
from pri_engine.request.register.matter import Matter

router = APIRouter(prefix="/requests/{key}")


class _Passages(BaseModel):
    passages: list[str]
    decision: Literal["release", "withhold"]
    by: str = ""


@router.get("/copy")
def copy_page(desk: TheDesk, matter: TheMatter, person: int = 1) -> Response:
    return desk.page("copy", by=counsels_name(matter.workspace), **_copy(matter, person))


@router.post("/copy/decide")
def decide(desk: TheDesk, matter: TheMatter, form: _Passages, person: int = 1) -> Answer:
    release.decide_passages(matter, form.passages, form.decision, form.by, person)
    return _redrawn(desk, matter, person)


@router.post("/copy/undo")
def undo(desk: TheDesk, matter: TheMatter, person: int = 1) -> Answer:
    release.undo_passage(matter, person)
    return _redrawn(desk, matter, person)


@router.post("/mask")
def mask(desk: TheDesk, matter: TheMatter, words: Text, person: int = 1) -> dict[str, object]:
    release.add_mask(matter, words)
    return {**_redrawn(desk, matter, person), "fill": {"words": ""}}


@router.post("/unmask")
def unmask(desk: TheDesk, matter: TheMatter, words: Text, person: int = 1) -> Answer:
    release.remove_mask(matter, words)
    return _redrawn(desk, matter, person)


@router.get("/access")
def access(matter: TheMatter, person: int = 1, download: bool = False) -> Response:
    path = release.copy_to_send(matter, person)
    page = stored_page(path)
    if download:
        page.headers["Content-Disposition"] = f'attachment; filename="{path.name}"'
    return page


def _redrawn(desk: Desk, matter: Matter, person: int) -> Answer:
    return {"html": desk.html("part_copy", **_copy(matter, person))}


def _copy(matter: Matter, person: int) -> dict[str, object]:
    return {
        "matter": matter,
        "person": person,
        "copy": release.disclosure_of(matter, person),
        "masked": mask_words(matter.request.mask),
        "release": release,
    }
