"""The dates of a request's life: it is extended, answered or withdrawn, and may be reopened."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.request.register.closed import CLOSED
from pri_engine.request.register.drafts import Missing
from pri_engine.request.register.files import text_of
from pri_engine.request.register.matter import REPLY, Matter
from pri_engine.request.register.release import keep_copies_as_sent
from pri_engine.request.reply import letter
from pri_engine.request.reply.purging import note_closed
from pri_engine.request.reply.statements import Statements
from pri_engine.request.reply.wording import ReplyWording


def obstacles(matter: Matter) -> list[str]:
    """What is left undone. With any, a request is closed only for a stated reason."""
    if matter.is_by_hand:
        saved, gap = text_of(matter.beside(REPLY)), ReplyWording.of(matter.request)("done.by_hand")
        return [] if saved and gap not in saved else ["The letter does not say what was done."]
    if matter.selection is None:
        return ["The corpus has not been searched."]
    return [*_in_the_case(matter), *_in_the_model(matter)]


def to_confirm(matter: Matter) -> list[str]:
    """What the law makes the letter say, and no file can show."""
    request, selection = matter.request, matter.selection
    is_held = request.type == "erasure" and matter.count("held")
    points = {
        "Those who were given the data are told of the erasure (GDPR Art. 19).": (
            request.law == "gdpr" and matter.count("forget")
        ),
        "The held records are used for nothing else.": is_held and request.law != "gdpr",
        "The held records are left out of training, though this case's next corpus has them.": (
            is_held and selection and selection.held_in_corpus
        ),
        "The request's record is kept for 24 months (11 CCR 7101).": request.law == "ccpa",
    }
    return [point for point, applies in points.items() if applies]


def close(matter: Matter, day: date, reason: str = "") -> Path:
    """Notes the answer, and keeps its letter, which it returns, and its access copy as they are."""
    matter.require_open()
    _check_day(matter, day)
    reason = " ".join(reason.split())
    if (undone := obstacles(matter)) and not reason:
        advice = "Finish that first, or give a reason. It is recorded, and stands in the letter."
        raise Missing("reason", f"{' '.join(undone)} {advice}")
    if matter.request.type == "access" and matter.changes:
        raise InputError(f"{matter.changes[0]} Search again, or the copy may show someone else.")
    if letter.is_reply_behind(matter):
        raise InputError("The saved letter is older than the case. Draft it again, and save it.")
    closing = replace(matter, request=matter.request.model_copy(update={"closed_because": reason}))
    closing.changes = matter.changes
    stated = Statements(closing, ReplyWording.of(matter.request))
    saved = text_of(matter.beside(REPLY)).replace(stated.say("done.by_hand"), reason)
    text = letter.with_postscript(saved, stated) if saved else letter.draft_reply(closing, day)
    sent = letter.keep_as_sent(matter, text)
    if matter.request.type == "access" and matter.selection:
        keep_copies_as_sent(matter, sent)
    _note(matter, answered=day, closed_because=reason)
    return sent


def withdraw(matter: Matter, day: date) -> None:
    matter.require_open()
    _check_day(matter, day)
    _note(matter, withdrawn=day)


def reopen(matter: Matter) -> None:
    """The letters that were sent stay."""
    if matter.is_purged or matter.batch.purge:
        raise InputError(f"{matter.request.reference} has been purged; enter a new request")
    letter.keep_what_was_sent(matter)
    _note(matter, answered=None, closed_because=None, withdrawn=None)
    matter.beside(CLOSED).unlink(missing_ok=True)


def extend(matter: Matter, told: date | None, reason: str = "") -> None:
    """None takes it back. One that was told too late is noted, and moves no deadline."""
    matter.require_open()
    if told:
        if not matter.deadline.extended:
            raise InputError(f"{matter.deadline.explanation} There is none to extend.")
        _check_day(matter, told)
    _note(matter, extended=told, extended_because=told and reason.strip())


def _check_day(matter: Matter, day: date) -> None:
    if day > date.today():
        raise Missing("day", "That day is in the future. Note it once it has happened.")
    if day < matter.request.received:
        raise Missing("day", "That day is before the request was received.")


def _note(matter: Matter, **values: object) -> None:
    with matter.editing(if_closed=True) as edit:
        edit.set(**values)
    if matter.closed_on:
        note_closed(matter)


def _in_the_case(matter: Matter) -> Iterator[str]:
    if number := matter.undecided:
        yield f"{number:,} {'record is' if number == 1 else 'records are'} undecided."
    yield from matter.changes
    if matter.selection and (matter.selection.failed or matter.selection.unread_files):
        yield "A part of the corpus could not be read."
    if matter.request.type == "access":
        missing = matter.workspace.company.missing_for(matter.request.law)
        if names := ", ".join(key.replace("_", " ") for key in missing):
            yield f"The copy lacks these facts of your company: {names}."


def _in_the_model(matter: Matter) -> Iterator[str]:
    run = matter.run
    if not matter.count("forget"):
        if matter.request.type == "erasure" and matter.model_answers:
            yield "The corpus has no record, but the model answers questions about the person."
    elif run is None:
        yield "No run has unlearned these records."
    elif run.has_failed:
        yield "The model still leaks." if run.report.verdict == "leaks" else "The run has failed."
    elif not run.is_verified:
        yield "The run has not been verified."
