"""The draft of the answer. Every statement in it comes from the case's files."""

import re
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from pri_engine.errors import InputError
from pri_engine.records.output import file_sha256
from pri_engine.request.model import Decision, Hold
from pri_engine.request.register.files import remembered, text_of
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.runs import METRICS_FILE
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.exemptions import purpose_of
from pri_engine.request.selection import SELECTION_FILE, RequestType, Selection
from pri_engine.yamlfile import FileProblems, Place, Problem, did_you_mean

REPLY = "reply.txt"
FACTS = (
    "name reference right received today due found held holds undecided unreadable unread_files "
    "old_corpus_remains case_copy_remains model tested_on open_points records"
).split()

_environment = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)


def template_path(workspace: Workspace, type: RequestType) -> Path:
    return workspace.root / "templates" / f"{type}.txt"


def template_text(path: Path) -> str:
    """Counsel's own template, or else the built-in one of that name."""
    return text_of(path) or text_of(Path(__file__).parent / "templates" / path.name)


def template_problems(path: Path, text: str) -> list[Problem]:
    try:
        unknown = meta.find_undeclared_variables(_environment.parse(text)) - set(FACTS)
    except TemplateSyntaxError as error:
        fix = "check the braces, and that each 'if' has its 'endif'"
        return [Problem(Place(path.name, error.lineno), str(error.message), fix)]
    problems = []
    for name in sorted(unknown):
        use = re.search(rf"\{{[{{%][^}}]*?\b{name}\b", text)
        place = Place(path.name, text.count("\n", 0, use.end() if use else 0) + 1)
        problems.append(Problem(place, f"there is no fact '{name}'", did_you_mean(name, FACTS)))
    return problems


def draft_reply(matter: Matter, today: date) -> str:
    if matter.selection is None:
        raise InputError("There is nothing to state before the corpus has been searched.")
    if matter.changes:
        raise InputError(f"{matter.changes[0]} Search again, so that the letter is true.")
    path = template_path(matter.workspace, matter.request.type)
    text = template_text(path)
    if problems := template_problems(path, text):
        raise FileProblems(problems)
    try:
        letter = _environment.from_string(text).render(_facts(matter, matter.selection, today))
    except (TemplateError, TypeError, ArithmeticError) as error:
        raise InputError(f"{path}: {error}") from None
    return re.sub(r"\n{3,}", "\n\n", letter).strip() + "\n"


def is_reply_behind(matter: Matter) -> bool:
    """Whether the case or its run has changed since the saved letter was written."""
    sources = [
        matter.folder / SELECTION_FILE,
        *(folder / METRICS_FILE for folder, _ in matter.runs),
    ]
    saved = matter.beside(REPLY)
    return saved.exists() and (
        bool(matter.changes)
        or any(one.exists() and one.stat().st_mtime > saved.stat().st_mtime for one in sources)
    )


def _facts(matter: Matter, selection: Selection, today: date) -> dict[str, Any]:
    request, run = matter.request, matter.run[1] if matter.run else None
    held: Counter[str] = Counter()
    for hold in selection.holds:
        held[hold.exemption] += hold.records
    grounds: list[Hold | Decision] = [*request.holds, *request.standing_decisions.values()]
    named = (person.identifiers.get("name", [""])[0] for person in request.people)
    return {
        "name": " and ".join(filter(None, named)),
        "reference": request.reference,
        "right": selection.right,
        "received": _day(request.received),
        "today": _day(today),
        "due": _day(matter.due) if matter.due else "",
        "found": matter.records_in("access" if request.type == "access" else "forget"),
        "held": len({record for person in selection.people for record in person.held}),
        "holds": [
            {
                "exemption": exemption,
                "records": count,
                "purpose": purpose_of(request.law, exemption) * (request.type == "erasure"),
                "reasons": [g.reason for g in grounds if g.exemption == exemption and g.reason],
            }
            for exemption, count in held.items()
            if count
        ],
        "undecided": len({record for person in selection.people for record in person.review}),
        "unreadable": selection.failed,
        "unread_files": selection.unread_files,
        "old_corpus_remains": _old_corpus_remains(matter, selection),
        "case_copy_remains": (matter.folder / "forget.jsonl").exists(),
        "model": run.verdict if run else "waiting",
        "tested_on": _day(run.created) if run else "",
        "open_points": run.open_points if run else [],
        "records": lambda count: f"{count:,} record{'s' * (count != 1)}",
    }


def _old_corpus_remains(matter: Matter, selection: Selection) -> bool:
    """Unless each file is gone, or is now a corpus that was written without this case's records."""
    later = (one.selection for one in matter.erased if one.selection)
    cases = [selection, *(one for one in later if selection.reference in one.previous)]
    clean = {file.sha256 for case in cases for file in case.outputs}
    paths = (Path(file.path) for file in selection.corpus)
    return any(path.is_file() and remembered(file_sha256, path) not in clean for path in paths)


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
