"""The policy page, the editor of other files, unsaved text, and the progress of long work."""

from datetime import date
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Response

from pri_engine.desk import trying
from pri_engine.desk.drafts import keep_draft, read_draft
from pri_engine.desk.editor import editable
from pri_engine.desk.web.drawing import Answer, TheDesk
from pri_engine.desk.web.request_pages import Text
from pri_engine.errors import InputError
from pri_engine.policy import PRESETS
from pri_engine.policy.authoring.case_file import policy_of
from pri_engine.policy.authoring.starter import write_starter
from pri_engine.request.register.files import text_of, version_of

router = APIRouter()


@router.get("/policy")
def policy_page(desk: TheDesk) -> Response:
    workspace = desk.workspace()
    if first := workspace.policy or next(iter(workspace.policies), None):
        return edit_page(desk, workspace.name_of(first))
    return desk.page("policy", file=None)


@router.post("/policy")
def start_policy(desk: TheDesk, extends: Text) -> Answer:
    if extends not in PRESETS:
        raise InputError("Choose a preset to start from.")
    write_starter(desk.root, extends, date.today())
    return {"location": "/policy"}


@router.get("/edit")
def edit_page(desk: TheDesk, file: str) -> Response:
    found = editable(desk.workspace(), file)
    return desk.page("policy" if found.kind in ("policy", "tests") else "edit", file=found)


@router.post("/edit/check")
def check(desk: TheDesk, file: Text, text: Text) -> Answer:
    found = editable(desk.workspace(), file)
    return {"html": desk.html("part_problems", file=found, problems=found.problems(text))}


@router.post("/edit")
def save(desk: TheDesk, file: Text, text: Text, version: Text) -> Answer:
    editable(desk.workspace(), file).save(text, version)
    return {"location": f"/edit?file={quote(file)}"}


@router.post("/policy/try")
def try_text(desk: TheDesk, sample: Text, file: Text = "", text: Text = "") -> Answer:
    if not sample.strip():
        return {"html": ""}
    laws = trying.compare_laws(sample)
    trial = laws[trying.LAWS[0]]
    if file:
        path = editable(desk.workspace(), file).path
        policy = policy_of(path)
        draft = trying.draft_policy(policy, text if policy == path else text_of(policy))
        trial = trying.try_text(draft, sample)
    return {"html": desk.html("part_trial", trial=trial, laws=laws)}


@router.post("/policy/preview")
def preview(desk: TheDesk, file: Text, text: Text) -> Answer:
    found = editable(desk.workspace(), file)
    tests, name = trying.run_tests(found.path, text), None
    if found.kind == "policy" and text != text_of(found.path):
        name = f"preview:{version_of(file + text)}"
        if not desk.jobs.is_running(name):
            desk.jobs.stop("preview:")
            work = partial(trying.effect_of, found.path, text, desk.source)
            desk.jobs.start(name, work, desk.register().corpus_size())
    return {"html": desk.html("part_preview", tests=tests, name=name)}


@router.post("/jobs/{name}")
def progress(desk: TheDesk, name: str) -> dict[str, object]:
    job = desk.jobs.get(name)
    is_running = bool(job and job.is_running)
    html = desk.html("part_job", job=job, name=name, is_running=is_running)
    return {"running": is_running, "html": html}


@router.post("/drafts/read")
def draft(desk: TheDesk, form: Text) -> dict[str, object]:
    return {"values": read_draft(desk.workspace(), form)}


@router.post("/drafts")
def keep(desk: TheDesk, form: Text, values: Annotated[Any, Body()] = None) -> Answer:
    keep_draft(desk.workspace(), form, values)
    return {}
