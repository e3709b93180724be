"""The whole of `pri-unlearn audit --request`: what does a model know of a request's people?"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pri_engine import Engine, InputError, load_policy
from pri_engine.console import stderr
from pri_engine.policy import Policy
from pri_engine.records.output import file_sha256, whole_file
from pri_engine.request import select
from pri_engine.request.access.knowledge import (
    KNOWLEDGE_FILE,
    KnownPerson,
    ModelAnswer,
    ModelKnowledge,
    read_knowledge,
)
from pri_engine.request.cases import attributes_of
from pri_engine.request.copies import record_copy
from pri_engine.request.load import load_request
from pri_engine.request.model import BaseRequest
from pri_engine.request.selection import PURGE_FILE, SELECTION_FILE, Selection, read_selections
from pri_engine.values import canonical
from unlearn_plugin.artifacts.hashing import model_source
from unlearn_plugin.artifacts.manifest import REPORT_FILE
from unlearn_plugin.artifacts.run_folder import check_output_folder
from unlearn_plugin.commands.audit import Auditing, load_audited
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation.inquiry import Inquiry, ModelClaim
from unlearn_plugin.report.inquiry_page import InquiryReport, render
from unlearn_plugin.report.privacy import Censor

_ANSWERS_FILE = "answers.jsonl"
_RECORDS_PER_VALUE = 3


@dataclass(frozen=True)
class AuditedRequest:
    path: Path
    request: BaseRequest
    policy: Policy
    policy_source: str | None
    case: Path | None
    """The case that the request was taken from."""


def read_audited_request(path: Path, policy: str | None) -> AuditedRequest:
    """`path` is a request file, or a case folder with one request."""
    case = next((one for one in (path, path.parent) if (one / SELECTION_FILE).is_file()), None)
    if case == path:
        selections = read_selections(path)
        if len(selections) != 1 or (path / PURGE_FILE).exists():
            raise InputError(f"{path}: holds several requests, or none any more; name one's file")
        path /= selections[0].request_copy
    own = load_policy(policy) if policy else None
    request = load_request(path, attributes_of(own) if own else ())
    return AuditedRequest(path, request, own or load_policy(request.law), policy, case)


def audit_request(name: str, asked: AuditedRequest, out: Path, auditing: Auditing) -> InquiryReport:
    _check_folder(out, asked, name)
    model, tokenizer = load_audited(name, auditing.serving)
    # Up to the answer's first token, "joined" is the same as "plain".
    formats = [f for f in PromptFormat if f is not PromptFormat.JOINED]
    formats = [f for f in formats if f is not PromptFormat.CHAT or tokenizer.chat_template]
    chosen = [auditing.prompt_format] if auditing.prompt_format else formats
    layouts, engine = [Layout(tokenizer, one) for one in chosen], Engine(asked.policy)
    request, found, prompts = asked.request, [], 0
    for number, person in enumerate(request.people, 1):
        stderr.print(f"Asking about person {number} of {len(request.people)}")
        inquiry = Inquiry(model, engine, person.identifiers, request.language, auditing.seed)
        found.append(_by_value(inquiry.run(layouts)))
        prompts += inquiry.asked
    knowledge = ModelKnowledge(
        reference=request.reference,
        created=datetime.now(UTC).replace(microsecond=0),
        request_sha256=file_sha256(asked.path),
        asked=prompts,
        people=[
            KnownPerson(person=number, answers=[_answer(same[0]) for same in own])
            for number, own in enumerate(found, 1)
        ],
    )
    rows = list(_rows(found)) if request.type == "erasure" else []
    for case in filter(None, (asked.case, out if rows else None)):
        record_copy(case, out / KNOWLEDGE_FILE, "access")
    with whole_file(out / KNOWLEDGE_FILE) as stream:
        print(knowledge.model_dump_json(indent=2), file=stream)
    selection = _as_a_case(rows, asked, out) if rows else None
    given = (pair for person in request.people for pair in person.identifiers.items())
    censor = Censor((attribute, value) for attribute, values in given for value in values)
    sha256 = model_source("model_before", name).sha256
    report = InquiryReport(censor.text(request.reference), knowledge, sha256, selection)
    with whole_file(out / REPORT_FILE) as stream:
        stream.write(render(report))
    return report


def _check_folder(out: Path, asked: AuditedRequest, model: str) -> None:
    check_output_folder(out, (), [model], written=())
    knowledge = out / KNOWLEDGE_FILE
    for name in (REPORT_FILE, SELECTION_FILE, PURGE_FILE, _ANSWERS_FILE):
        if (out / name).exists() and not knowledge.is_file():
            raise InputError(f"{out / name}: is in the way of this audit; choose another --out")
    references = [read_knowledge(knowledge).reference] if knowledge.is_file() else []
    if (out / SELECTION_FILE).is_file():
        references += (one.reference for one in read_selections(out))
    if any(reference != asked.request.reference for reference in references):
        raise InputError(f"{out}: holds another request; choose another --out")


def _by_value(found: Sequence[ModelClaim]) -> list[list[ModelClaim]]:
    """The likeliest first."""
    same: dict[str, list[ModelClaim]] = {}
    for one in sorted(found, key=lambda one: (not one.is_confirmed, -one.probability)):
        same.setdefault(canonical(one.attribute, one.value), []).append(one)
    return list(same.values())


def _answer(one: ModelClaim) -> ModelAnswer:
    return ModelAnswer(attribute=one.attribute, value=one.value, confirmed=one.is_confirmed)


def _rows(found: Sequence[Sequence[Sequence[ModelClaim]]]) -> Iterator[str]:
    best = (one for own in found for same in own for one in same[:_RECORDS_PER_VALUE])
    replies = dict.fromkeys((one.question, one.reply) for one in best)
    for number, (question, reply) in enumerate(replies, 1):
        yield json.dumps({"id": f"answer-{number}", **question.row(reply)}, ensure_ascii=False)


def _as_a_case(rows: Sequence[str], asked: AuditedRequest, out: Path) -> Selection:
    """As a case, the answers are subject to holds, and `purge` can seal them."""
    answers, rest = out / _ANSWERS_FILE, out / "corpus.jsonl"
    try:
        with whole_file(answers) as stream:
            stream.writelines(f"{row}\n" for row in rows)
        case = select(answers, asked.path, out, policy=asked.policy_source)
    finally:
        answers.unlink(missing_ok=True)
    # A purge spares a corpus, and the answers are none.
    rest.unlink()
    case.corpus, case.outputs = [], [one for one in case.outputs if one.path != rest.name]
    case.write(out)
    return case.selections[0]
