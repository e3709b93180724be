"""The draft of the answer, the letter that counsel has saved, and those that were sent."""

from datetime import date
from glob import escape
from pathlib import Path
from typing import Any

from pri_engine.errors import InputError
from pri_engine.request.access.knowledge import KNOWLEDGE_FILE
from pri_engine.request.copies import record_copy
from pri_engine.request.model import Decision, Hold
from pri_engine.request.register.files import save_text, text_of, write_text
from pri_engine.request.register.matter import REPLY, Matter
from pri_engine.request.reply.statements import Statements
from pri_engine.request.reply.templates import (
    built_in_template,
    render,
    template_path,
    usable_template,
)
from pri_engine.request.reply.wording import ReplyWording
from pri_engine.request.selection import SELECTION_FILE


def draft_reply(matter: Matter, today: date) -> str:
    """Once a request is closed for a reason, its letter states whatever was left undone."""
    if not (matter.is_by_hand or matter.request.closed_because):
        if matter.selection is None:
            raise InputError("There is nothing to state before the corpus has been searched.")
        if matter.changes:
            raise InputError(f"{matter.changes[0]} Search again, so that the letter is true.")
    stated, path = Statements(matter, ReplyWording.of(matter.request)), template_of(matter)
    facts = _facts(stated, today)
    try:
        letter = render(usable_template(path)[0], facts)
    except Exception:  # counsel's template fails in a way that no made-up case showed
        letter = render(built_in_template(path), facts)
    return with_postscript(letter, stated)


def write_draft(matter: Matter, letter: str, path: Path) -> None:
    """Outside the desk's folder too, a purge finds it."""
    if path.exists():
        raise InputError(f"{path}: exists already, and may hold your edits; name another file")
    if matter.selection and not matter.is_purged:
        record_copy(matter.folder, path, "letter")
    write_text(path, letter)


def with_postscript(letter: str, stated: Statements) -> str:
    """Neither a template nor an edit may lose a caveat of the report, or the reason for closing."""
    reason = stated.matter.request.closed_because
    missing = [one for one in stated.caveats if one not in letter]
    if reason and reason not in letter:
        missing.append((stated.done if stated.matter.is_by_hand else stated.still_open)[-1])
    lines = "".join(f"- {one}\n" for one in missing)
    return f"{letter.rstrip()}\n\n{stated.say('words.postscript')}\n{lines}" if missing else letter


def template_of(matter: Matter) -> Path:
    request = matter.request
    return template_path(matter.workspace, request.type, ReplyWording.of(request).code)


def extension_notice(matter: Matter) -> str | None:
    """What to tell the person, once an extension is noted."""
    request, say = matter.request, ReplyWording.of(matter.request)
    if not (matter.is_extended and matter.due and request.extended_because):
        return None
    days = {"received": say.day(request.received), "due": say.day(matter.due)}
    return say(
        "words.extension", reference=request.reference, reason=request.extended_because, **days
    )


def save_reply(matter: Matter, text: str, version: str) -> None:
    if matter.is_purged:
        raise InputError(f"{matter.request.reference} has been purged, so no letter is stored")
    keep_what_was_sent(matter)
    save_text(matter.beside(REPLY), text, version)


def sent_letters(matter: Matter) -> list[Path]:
    """Oldest first."""
    pattern = escape(matter.beside("sent-").name) + "*.txt"
    return sorted(matter.path.parent.glob(pattern), key=lambda path: (len(path.name), path.name))


def keep_as_sent(matter: Matter, text: str) -> Path:
    """Nothing writes to that file again."""
    path = matter.beside(f"sent-{len(sent_letters(matter)) + 1}.txt")
    if path.exists():
        raise InputError(f"{path}: exists already, and an earlier sent letter is missing")
    write_text(path, text)
    return path


def keep_what_was_sent(matter: Matter) -> None:
    """Of a request that was marked as answered in its file, the saved letter is the sent one."""
    saved = text_of(matter.beside(REPLY))
    if matter.request.answered and saved and not sent_letters(matter):
        keep_as_sent(matter, saved)


def is_reply_behind(matter: Matter) -> bool:
    """Whether the case, a run or an audit has changed since the saved letter was written."""
    sources = [matter.folder / SELECTION_FILE, *(run.page for run in matter.runs)]
    sources += (audit / KNOWLEDGE_FILE for audit in matter.audits)
    saved = matter.beside(REPLY)
    return saved.exists() and any(
        one.exists() and one.stat().st_mtime > saved.stat().st_mtime for one in sources
    )


def _facts(stated: Statements, today: date) -> dict[str, Any]:
    matter, say = stated.matter, stated.say
    request, selection = matter.request, matter.selection
    grounds: list[Hold | Decision] = [*request.holds, *request.standing_decisions.values()]
    named = (person.identifiers.get("name", [""])[0] for person in request.people)
    name = say.listed(list(filter(None, named)))
    return {
        "name": name,
        "addressee": request.writer or name,
        "written_for": say("words.written_for", name=name) if request.writer and name else "",
        "company": matter.workspace.company.facts_in(say.code)["name"],
        "reference": request.reference,
        "request": say(f"requests.{request.type}"),
        "right": say.right(request),
        "received": say.day(request.received),
        "today": say.day(today),
        "due": say.day(matter.due) if matter.due else "",
        "outcome": stated.outcome,
        "done": stated.done,
        "kept": stated.kept,
        "still_open": stated.still_open,
        "on_file": stated.on_file,
        "remedies": stated.remedies,
        "found": matter.theirs,
        "held": matter.count("held"),
        "holds": [
            {
                "exemption": exemption,
                "records": count,
                "purpose": say.purpose(request, exemption),
                "reasons": [g.reason for g in grounds if g.exemption == exemption and g.reason],
            }
            for exemption, count in stated.holds.items()
        ],
        "undecided": matter.count("review"),
        "unreadable": selection.failed if selection else 0,
        "unread_files": selection.unread_files if selection else 0,
        "old_corpus_remains": stated.old_corpus_remains,
        "case_copy_remains": (matter.folder / "forget.jsonl").exists(),
        "model": stated.model,
        "tested_on": stated.tested_on,
        "open_points": stated.caveats,
        "records": lambda count: say("words.records", count),
    }
