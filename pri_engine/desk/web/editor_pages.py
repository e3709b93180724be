"""The policy, the company's facts, other files, unsaved text, and the progress of long work."""

import re
from datetime import date
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Response

from pri_engine.desk import trying
from pri_engine.desk.editor import editable
from pri_engine.desk.web.drawing import Answer, Text, TheDesk
from pri_engine.errors import InputError
from pri_engine.policy import PRESETS
from pri_engine.policy.authoring import editing
from pri_engine.policy.authoring.case_file import policy_of
from pri_engine.policy.authoring.starter import write_starter
from pri_engine.policy.load import draft_policy
from pri_engine.request.register.company import CompanyFacts, save_company
from pri_engine.request.register.drafts import keep_draft, read_draft
from pri_engine.request.register.files import text_of, version_of
from pri_engine.request.reply.wording import check_language, languages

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
    problems = found.problems(text)
    answer = {"html": desk.html("part_problems", file=found, problems=problems)}
    if found.kind == "policy":
        answer["table"] = desk.html("part_attributes", table=found.table(text))
    return answer


@router.post("/policy/attribute")
def set_attribute(
    text: Text, attribute: Text, key: Text = "", value: Text = ""
) -> dict[str, object]:
    """Without a key, the attribute goes back to what it inherits."""
    if key:
        return {"fill": {"text": editing.set_attribute(text, attribute, key, value)}}
    return {"fill": {"text": editing.remove_attribute(text, attribute)}}


@router.post("/policy/identifier")
def add_identifier(
    desk: TheDesk, file: Text, text: Text, name: Text, examples: Text
) -> dict[str, object]:
    path, typed = editable(desk.workspace(), file).path, re.split(r"[,;，\n]", examples)
    return {"fill": {"text": editing.add_identifier(path, text, name, typed)}}


@router.post("/edit")
def save(desk: TheDesk, file: Text, text: Text, version: Text, confirmed: Text = "") -> Answer:
    editable(desk.workspace(), file).save(text, version, confirmed)
    return {"location": f"/edit?file={quote(file)}"}


@router.post("/policy/try")
def try_text(desk: TheDesk, sample: Text, file: Text = "", text: Text = "") -> Answer:
    if not sample.strip():
        return {"html": ""}
    draft = None
    if file:
        path = editable(desk.workspace(), file).path
        policy = policy_of(path)
        draft = draft_policy(policy, text if policy == path else text_of(policy))
    laws = trying.compare_laws(sample, draft)
    trial = trying.try_text(draft, sample) if draft else laws["gdpr"]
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


@router.get("/company")
def company_page(desk: TheDesk, language: str = "") -> Response:
    company = desk.workspace().company
    facts = company.translations.get(language, CompanyFacts()) if language else company
    fields = CompanyFacts.model_fields
    return desk.page(
        "company",
        company=company,
        facts=facts,
        fields=fields,
        language=language,
        languages=languages(),
    )


@router.post("/company")
def save_facts(desk: TheDesk, facts: CompanyFacts, language: str = "") -> Answer:
    if language:
        check_language(language)
    save_company(desk.root, {key: value or "" for key, value in facts}, language)
    return {"location": f"/company?language={language}"}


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
