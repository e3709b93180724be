"""access.html: the copy of their data that a person is sent, in their language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from pri_engine.records import Record
from pri_engine.records.display import HIDDEN, Line, Message, conversation
from pri_engine.records.output import whole_file
from pri_engine.request.access.disclosure import (
    DisclosedRecord,
    Disclosure,
    disclose,
    judge_records,
)
from pri_engine.request.access.knowledge import ModelKnowledge
from pri_engine.request.model import BaseRequest
from pri_engine.request.register.company import DISCLOSED, Company, company_of_case
from pri_engine.request.reply.wording import ReplyWording
from pri_engine.request.selection import RequestFacts
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.report.page import page_environment

_templates = page_environment(Path(__file__).parent / "templates")


def access_page_name(person: int) -> str:
    """Each person of a request gets their own page, which shows none of the others."""
    return "access.html" if person == 1 else f"access-{person}.html"


def write_access_pages(
    folder: Path,
    request: BaseRequest,
    facts: RequestFacts,
    records: Sequence[tuple[Record, Sequence[int]]],
    engine: Engine,
) -> list[Path]:
    """Each record comes with whose it is. `engine` scans as the desk's does."""
    company, paths = company_of_case(folder), []
    for number, person in enumerate(request.people, 1):
        own = [record for record, people in records if number in people]
        copy = disclose(judge_records(own, person.pairs, engine), request, number)
        paths.append(folder / access_page_name(number))
        with whole_file(paths[-1]) as stream:
            stream.write(access_page(copy, request, number, facts, company))
    return paths


def access_page(
    copy: Disclosure,
    request: BaseRequest,
    person: int,
    search: RequestFacts,
    company: Company,
    knowledge: ModelKnowledge | None = None,
) -> str:
    say = ReplyWording.of(request)
    facts, needed = company.facts_in(say.code), company.missing_for(request.law)
    return _templates.get_template("access.html").render(
        say=say,
        request=request,
        today=date.today(),
        name=next(iter(request.people[person - 1].identifiers.get("name", ())), None),
        copy=copy,
        records=[list(_messages(one, say)) for one in copy.records],
        found=search.people[person - 1],
        exemptions=list(dict.fromkeys(hold.exemption for hold in search.holds if hold.records)),
        knowledge=knowledge,
        company=facts,
        disclosed=[key for key in DISCLOSED if facts[key] or key in needed],
    )


def _messages(one: DisclosedRecord, say: ReplyWording) -> Iterator[Message]:
    marks = {
        field: [
            mark._replace(label=say(f"copy.{mark.label}")) if mark.hides else mark for mark in own
        ]
        for field, own in one.marks.items()
    }
    for message in conversation(one.record, marks):
        lines = [_unnamed(line, say("copy.withheld")) for line in message.lines]
        lines = [line for at, line in enumerate(lines) if not at or line != lines[at - 1]]
        yield replace(message, title=say(f"speakers.{message.speaker}"), lines=lines)


def _unnamed(line: Line, withheld: str) -> Line:
    """The name of a withheld field, such as `neighbour_debt`, says something too."""
    is_withheld = line.pieces and all(one[:2] == (withheld, HIDDEN) for one in line.pieces)
    return Line(line.pieces, (), line.depth) if is_withheld else line
