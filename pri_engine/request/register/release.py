"""Counsel's work on an access copy: she releases or withholds a passage, and takes that back.

Each decision is a line of the request file, and the case's access.html follows at once.
"""

import os
from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.records import Record, read_records
from pri_engine.records.display import Mark, Message, conversation
from pri_engine.records.output import file_sha256
from pri_engine.request.access.disclosure import (
    DisclosedRecord,
    Disclosure,
    JudgedRecord,
    disclose,
    judge_records,
    mask_words,
)
from pri_engine.request.access.pages import access_page, access_page_name
from pri_engine.request.fingerprint import fingerprint
from pri_engine.request.model import PassageDecision
from pri_engine.request.register.drafts import Missing, signed_by
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import locked, remembered, text_of, write_text
from pri_engine.request.register.matter import Matter
from pri_engine.request.selection import SELECTION_FILE, Selection, read_batch
from pri_engine.scoring.engine import Engine

WHY_WITHHELD = {
    "other": "It speaks of someone else.",
    "unknown": "It may speak of someone else.",
    "voice": "The record does not show that it is this person who speaks.",
    "context": "It may go on about someone else.",
}


def disclosure_of(matter: Matter, person: int = 1) -> Disclosure:
    selection = _searched(matter)
    if not 0 < person <= len(selection.people):
        raise InputError(f"{matter.request.reference} has no person {person}")
    lines = [one for one in matter.found if one.pile == "access"]
    anothers = {one.fingerprint for one in lines if one.people and person not in one.people}
    whose = tuple(selection.people[person - 1].access), frozenset(anothers)
    policy = load_policy(matter.policy_source)
    reading = tuple(selection.fields), matter.request.people[person - 1].pairs, engine_for(policy)
    judged = remembered(_judge, matter.folder / "access.jsonl", *whose, *reading)
    return disclose(judged, matter.request, person, matter.knowledge)


def for_review(one: DisclosedRecord) -> list[Message]:
    """The whole text, with each passage marked `passage` and labelled with its id."""
    marks: dict[str, list[Mark]] = {field: [] for field in one.record.fields}
    for passage in one.passages:
        marks[passage.field].append(Mark(passage.start, passage.end, "passage", passage.id))
    return conversation(one.record, marks)


def decide_passages(
    matter: Matter,
    ids: Sequence[str],
    decision: Literal["release", "withhold"],
    by: str = "",
    person: int = 1,
) -> None:
    matter.require_open()
    known = {one.id: one for one in disclosure_of(matter, person).clearances}
    if not ids:
        raise InputError("Name the passages to decide.")
    if not set(ids) <= known.keys():
        raise InputError("The copy has no such passage. It may have changed, so list them again.")
    signed = {"by": signed_by(matter.workspace, by), "date": date.today()}
    whose = {"person": person if len(matter.request.people) > 1 else None}
    if changed := [id for id in ids if known[id].is_shown != (decision == "release")]:
        line = {"passage": " ".join(changed), "decision": decision}  # one line, for one undo
        with matter.editing() as edit:
            edit.set_item("passages", len(matter.request.passages), line | whose | signed)
    _follow(matter)


def last_passage_decision(matter: Matter, person: int = 1) -> tuple[int, PassageDecision] | None:
    """With its place in the file."""
    own = [one for one in enumerate(matter.request.passages) if (one[1].person or 1) == person]
    return own[-1] if own else None


def undo_passage(matter: Matter, person: int = 1) -> None:
    """Removes the newest decision, so that the one before it stands again."""
    with matter.editing() as edit:
        if (last := last_passage_decision(matter, person)) is None:
            raise InputError("No passage has been released or withheld.")
        edit.set_item("passages", last[0], None)
    _follow(matter)


def add_mask(matter: Matter, words: str) -> None:
    """They are hidden wherever they stand, even in a released passage."""
    typed = mask_words([words])
    if not typed:
        raise Missing("words", "Type the words to mask, with commas between them.")
    _set_mask(matter, [*mask_words(matter.request.mask), *typed])


def remove_mask(matter: Matter, words: str) -> None:
    gone = mask_words([words])
    _set_mask(matter, [one for one in mask_words(matter.request.mask) if one not in gone])


def refresh_copies(matter: Matter) -> list[Path]:
    """Writes each person's copy as the request, the company's facts and the model now have it."""
    selection, company, hashes = _searched(matter), matter.workspace.company, {}
    for number in range(1, len(selection.people) + 1):
        copy, name = disclosure_of(matter, number), access_page_name(number)
        page = access_page(copy, matter.request, number, selection, company, matter.knowledge)
        write_text(matter.folder / name, page)
        hashes[name] = file_sha256(matter.folder / name)
    listing = matter.folder / SELECTION_FILE
    with locked(matter.path):
        stored, written = read_batch(matter.folder), listing.stat()
        for output in stored.outputs:
            output.sha256 = hashes.get(output.path, output.sha256)
        stored.write(matter.folder)
        # The time of the search tells whether a saved letter is behind.
        os.utime(listing, ns=(written.st_atime_ns, written.st_mtime_ns))
    return [matter.folder / name for name in hashes]


def copy_to_send(matter: Matter, person: int = 1) -> Path:
    """Once the request is answered, the copy stays as it was."""
    if matter.changes:
        raise InputError(f"{matter.changes[0]} Search again, so that the copy is true.")
    if not matter.closed_on:
        refresh_copies(matter)
    return matter.folder / access_page_name(person)


def keep_copies_as_sent(matter: Matter, letter: Path) -> None:
    for person, path in enumerate(refresh_copies(matter), 1):
        write_text(sent_copy(letter, person), text_of(path))


def sent_copy(letter: Path, person: int) -> Path:
    """Where the copy that went with this letter is kept."""
    return letter.with_name(f"{Path(access_page_name(person)).stem}-{letter.stem}.html")


def _set_mask(matter: Matter, words: Sequence[str]) -> None:
    with matter.editing() as edit:
        edit.set(mask=list(dict.fromkeys(words)))
    _follow(matter)


def _follow(matter: Matter) -> None:
    if matter.selection and not matter.changes:
        refresh_copies(matter)


def _searched(matter: Matter) -> Selection:
    selection = matter.selection
    if not selection or selection.type != "access" or matter.batch.purge:
        raise InputError(f"{matter.request.reference} has no access copy")
    return selection


def _judge(
    path: Path,
    ids: Collection[str],
    anothers: Collection[str | None],
    fields: Sequence[str],
    known: Sequence[tuple[str, str]],
    engine: Engine,
) -> list[JudgedRecord | None]:
    """`anothers` are fingerprints, since two people's records may share an id."""
    if not path.is_file():
        raise InputError(f"{path}: is gone since the search; search again")
    found = read_records(path, fields) if path.stat().st_size else ()
    records = [one for one in found if isinstance(one, Record) and one.id in ids]
    return judge_records([r for r in records if fingerprint(r) not in anothers], known, engine)
