"""Several erasures as one batch, and the purge of a case."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Body, Response

from pri_engine.desk.web.drawing import Answer, Text, TheDesk, TheMatter, job_of, link
from pri_engine.errors import InputError
from pri_engine.request.register.handover import handover_commands
from pri_engine.request.register.steps import gather
from pri_engine.request.reply import purging

router = APIRouter()


@router.post("/batches")
def gather_batch(desk: TheDesk, references: Annotated[list[str], Body(embed=True)]) -> Answer:
    work = gather(desk.register(), references, date.today())
    desk.search(work)
    return {"location": f"/batches/{work.folder.name}"}


@router.get("/batches/{name}")
def batch_page(desk: TheDesk, name: str) -> Response:
    batch = next((one for one in desk.register().batches if one.folder.name == name), None)
    job = desk.jobs.get(job_of(desk.root / name))
    if not (batch or job):
        raise InputError("There is no such batch. Its requests may have been gathered anew.")
    commands = handover_commands(batch) if batch else []
    return desk.page("batch", name=name, batch=batch, job=job, commands=commands)


@router.get("/requests/{key}/purge")
def purge_page(desk: TheDesk, matter: TheMatter) -> Response:
    return desk.page(
        "purge",
        matter=matter,
        plan=purging.purge_plan(matter),
        waiting=purging.waiting_for(matter.batch),
        key_file=purging.suggested_key_file(matter.workspace),
    )


@router.post("/requests/{key}/purge")
def purge(matter: TheMatter, key_file: Text = "", reason: Text = "", final: bool = False) -> Answer:
    purging.purge_matter(matter, key_file, final, reason)
    return {"location": link(matter, "/purge")}
