"""One record at a time: showing it, deciding it, and taking a decision back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.records import Record, to_record, with_other_fields
from pri_engine.records.display import Mark, Message, conversation
from pri_engine.request.fingerprint import NOTES
from pri_engine.request.known import lookup_of
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.trail import customer_numbers
from pri_engine.request.model import BaseRequest, Decision
from pri_engine.request.register.drafts import Missing, signed_by
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import Conflict, version_of
from pri_engine.request.register.matter import Matter
from pri_engine.request.selection import FoundRecord

Choice = Literal["forget", "disclose", "keep", "hold"]

PLAIN_REASONS = {
    "forget": "Read, and found to be theirs.",
    "disclose": "Read, and found to be theirs.",
    "keep": "Read, and found not to be theirs.",
}


@dataclass(frozen=True)
class ReviewRuling:
    choice: Choice
    by: str
    """Empty for the name that was last given."""
    day: date
    reason: str = ""
    exemption: str = ""
    person: int | None = None


class Stop(NamedTuple):
    """One record of one request, in the review."""

    matter: Matter
    at: int

    @property
    def record(self) -> FoundRecord:
        return self.matter.found[self.at]

    @property
    def pile(self) -> str:
        return self.matter.pile_of(self.record)


def find_record(matter: Matter, id: str, fingerprint: str | None = None) -> FoundRecord:
    found = [r for r in matter.found if r.id == id and fingerprint in (None, r.fingerprint)]
    if not found:
        raise InputError(f"the last search for {matter.request.reference} found no such record")
    if len({record.fingerprint for record in found}) > 1:
        raise InputError("several records have this id; give its fingerprint too")
    return found[0]


def history(request: BaseRequest, record: FoundRecord) -> dict[int, Decision]:
    """Every decision on it, oldest first, by its place in the file from 0."""
    return {
        place: one
        for place, one in enumerate(request.decisions)
        if one.is_about(record.id, record.fingerprint)
    }


def history_version(request: BaseRequest, record: FoundRecord) -> str:
    """Changes whenever someone decides this record."""
    return version_of("".join(one.model_dump_json() for one in history(request, record).values()))


def reason_of(matter: Matter, record: FoundRecord) -> str:
    """Why the search found it, with no pseudonym where the request has one person."""
    reason = record.reason or "The search did not choose it. A decision did."
    if len(matter.request.people) == 1:
        reason = re.sub("^Person 1: ", "It ", reason)
    reason = re.sub(r"\(\w+\)|conflicting [\w ]+", lambda kind: kind[0].replace("_", " "), reason)
    for file in matter.selection.corpus if matter.selection else ():
        reason = reason.replace(f"{file.path}:", f"{Path(file.path).name}:")
    return reason.removesuffix(".") + "."


def queue_of(matter: Matter) -> list[Stop]:
    """The records of every request of its batch, request by request."""
    matters = (one for one in matter.batch.matters if one is matter or not one.closed_on)
    return [Stop(one, at) for one in matters for at in range(len(one.found))]


def next_undecided(matter: Matter, after: int | None = None) -> Stop | None:
    """From that place in `matter.found`, or else from its first, going round the batch."""
    queue = queue_of(matter)
    first = next((n for n, stop in enumerate(queue) if stop.matter is matter), 0)
    here = first + (after or 0)
    following = (*queue[here + (after is not None) :], *queue[:here])
    return next((stop for stop in following if stop.pile == "review"), None)


def last_decided(matter: Matter, today: date) -> Stop | None:
    """The record that the batch's last decision is about, if that was made today."""
    newest = max(matter.batch.matters, key=lambda one: one.path.stat().st_mtime_ns)
    last = [one for one in newest.request.decisions[-1:] if one.date == today]
    stops = (Stop(newest, at) for at in range(len(newest.found)) if not newest.closed_on)
    return next(
        (s for s in stops for d in last if d.is_about(s.record.id, s.record.fingerprint)), None
    )


def decide(
    matter: Matter, record: FoundRecord, ruling: ReviewRuling, seen: str | None = None
) -> None:
    """`seen` is the `history_version` that the decision rests on."""
    is_theirs = ruling.choice in ("forget", "disclose")
    by = signed_by(matter.workspace, ruling.by)
    if ruling.choice == "hold" and not ruling.exemption.strip():
        raise Missing("exemption", "A hold needs the provision that it relies on.")
    if not ruling.reason.strip() and not is_theirs:
        if ruling.choice == "hold":
            raise Missing("reason", "Say why the record is held.")
        if record.matched == "forget":
            raise Missing("reason", "This overrules the search, so say why.")
    entry = {
        "record": record.id,
        "fingerprint": record.fingerprint,
        "decision": "retain" if ruling.choice == "keep" else ruling.choice,
        "person": None if ruling.choice == "keep" else ruling.person,
        "exemption": ruling.exemption if ruling.choice == "hold" else None,
        "by": by,
        "date": ruling.day,
        "reason": ruling.reason.strip() or PLAIN_REASONS[ruling.choice],
    }
    with matter.editing() as edit:
        _check_seen(matter, record, seen)
        edit.set_item("decisions", len(matter.request.decisions), entry)


def undo(matter: Matter, record: FoundRecord, seen: str | None = None) -> None:
    """Removes the newest decision on the record, so that the one before it stands again."""
    with matter.editing() as edit:
        _check_seen(matter, record, seen)
        if not (places := history(matter.request, record)):
            raise InputError("nobody has decided this record")
        edit.set_item("decisions", max(places), None)


def _check_seen(matter: Matter, record: FoundRecord, seen: str | None) -> None:
    if seen not in (None, history_version(matter.request, record)):
        raise Conflict("This record was decided elsewhere in the meantime. Reload to see how.")


def shown(matter: Matter, found: FoundRecord) -> list[Message]:
    """The record, with the person's values marked `match`, and others `clue` or `other`."""
    record = with_other_fields(_read(matter, found), ["id"], handles=True)
    people = lookup_of(matter.request)
    detected: dict[str, list[Mark]] = defaultdict(list)
    for field, mark in _other_values(matter, record, found.reason):
        detected[field].append(mark)
    marks = {}
    for field, text in record.fields.items():
        given = sorted(people.find(text), key=lambda one: not one.certain)
        own = [Mark(one.start, one.end, "match", one.attribute) for one in given]
        sure = sum(one.certain for one in given)
        clues = [mark for mark in detected[field] if mark.kind == "clue"]
        marks[field] = _apart([*own[:sure], *clues, *own[sure:], *detected[field]])
    return conversation(record, marks)


def _apart(marks: list[Mark]) -> list[Mark]:
    """Of two that overlap, the first."""
    kept, taken = [], set[int]()
    for mark in marks:
        if taken.isdisjoint(range(mark.start, mark.end)):
            kept.append(mark)
            taken.update(range(mark.start, mark.end))
    return kept


def _other_values(matter: Matter, record: Record, reason: str) -> Iterator[tuple[str, Mark]]:
    """Those of a kind that the reason names are marked `clue`."""
    score = next(engine_for(load_policy(matter.request.law)).score_many([record]))
    seen = Evidence(record, score)
    for one in (*seen.detected, *customer_numbers(seen)):
        start = seen.starts[field := seen.field_of(one)]
        is_named = one.attribute.replace("_", " ") in reason.replace("_", " ")
        kind = "clue" if one.attribute != "name" and is_named else "other"
        yield field, Mark(one.start - start, one.end - start, kind, one.attribute)


def _read(matter: Matter, found: FoundRecord) -> Record:
    path = matter.folder / f"{found.pile}.jsonl"
    try:
        with path.open("rb") as stream:
            stream.seek(found.offset)
            row = json.loads(stream.readline().decode(errors="replace"))
        row = {key: value for key, value in row.items() if key not in NOTES}
        record = to_record(row, fields=matter.selection.fields if matter.selection else ())
    except (OSError, ValueError, AttributeError):
        record = None
    if record is None or record.id != found.id:
        raise InputError(f"{path}: has changed or is gone since the search; search again")
    return record
