"""Reads the earlier cases of `--previous`, and the cases that came before those."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records import Record, conversation_id
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.stored import read_stored
from pri_engine.request.cases import OpenCase, attributes_of
from pri_engine.request.fingerprint import fingerprint, without_notes
from pri_engine.request.known import HashesFile, KnownRecord, KnownRequest, KnownValue, given_values
from pri_engine.request.load import load_request
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.trail import found_values
from pri_engine.request.model import BaseRequest
from pri_engine.request.sealing import CaseKey
from pri_engine.request.selection import (
    HASHES_FILE,
    SELECTION_FILE,
    Destination,
    FoundRecord,
    Selection,
    read_batch,
    read_matches,
    read_purge,
)
from pri_engine.scoring.engine import Engine
from pri_engine.values.distinctive import is_distinctive

_LEFT_IN: tuple[Destination, ...] = ("retain", "review")
_CONVERSATION = "conversation id"


def read_earlier(
    paths: Sequence[str | PathLike[str]],
    key: CaseKey | None,
    engine: Engine,
    notify: Notify = ignore,
    at_hand: Sequence[str] = (),
) -> list[KnownRequest]:
    """Each request once. `engine` scans their records, and its policy names own identifiers.

    `at_hand` are the references of the new case, whose people stay out in any event.
    """
    merged: dict[str, KnownRequest] = {}
    expected: set[str] = set()
    for path in with_forerunners(paths):
        if path not in map(Path, paths) and _has_another_key(path, key):
            continue
        if path.is_dir():
            expected.update(read_batch(path).previous)
            requests = _of_case(path, key, engine)
        else:
            requests = [_of_request_file(load_request(path, attributes_of(engine.policy)))]
        for one in requests:
            merged[one.reference] = _merged(merged.get(one.reference), one)
    found = (one.reference for one in merged.values() if one.received)
    for missing in sorted(expected.difference(found, at_hand)):
        notify(f"an earlier case kept the people of {missing} out; add it with --previous too")
    return [one for one in merged.values() if one.received]


def with_forerunners(paths: Sequence[str | PathLike[str]]) -> list[Path]:
    """The oldest first. A case that has been moved or deleted is left out."""
    entered: set[Path] = set()

    def walk(path: Path) -> Iterator[Path]:
        if path.resolve() in entered:
            return
        entered.add(path.resolve())
        if path.is_dir():
            batch = read_batch(path)
            for before in ((path.resolve() / one).resolve() for one in batch.previous_cases):
                if _is_one_of(before, batch.previous):
                    yield from walk(before)
        yield path

    return [one for path in paths for one in walk(Path(path))]


def _is_one_of(path: Path, references: Sequence[str]) -> bool:
    """After a move, another case may lie where an earlier one did."""
    if not (path / SELECTION_FILE).is_file():
        return False
    return all(one.reference in references for one in read_batch(path).requests)


def _has_another_key(folder: Path, key: CaseKey | None) -> bool:
    purge = read_purge(folder)
    return bool(purge and key and purge.key_check != key.check)


def _merged(older: KnownRequest | None, newer: KnownRequest) -> KnownRequest:
    if older is None:
        return newer
    is_continued = older.received == newer.received
    return KnownRequest(
        reference=newer.reference,
        received=newer.received or older.received,
        values=list(dict.fromkeys([*older.values, *newer.values])),
        holds=newer.holds if is_continued else [*older.holds, *newer.holds],
        records=list(dict.fromkeys([*newer.records, *older.records])),
    )


def _of_case(folder: Path, key: CaseKey | None, engine: Engine) -> list[KnownRequest]:
    for request in read_batch(folder).requests:
        _refuse_access(request.type, request.reference)
    if not (purge := read_purge(folder)):
        return recall(OpenCase(folder), engine)
    if key is None:
        raise InputError(f"{folder}: was purged; give its key with --key-file")
    key.require(purge.key_check, folder)
    return read_stored(folder / HASHES_FILE, HashesFile, "pri-engine purge").requests


def _refuse_access(type: str, reference: str) -> None:
    if type != "erasure":
        raise InputError(f"{reference} asks for {type}, so it erased nobody; leave it out")


def _of_request_file(request: BaseRequest) -> KnownRequest:
    _refuse_access(request.type, request.reference)
    records = [
        KnownRecord.of(one.fingerprint, one.pile, one.exemption, one.record)
        for one in request.standing_decisions.values()
        if one.fingerprint
    ]
    return KnownRequest(
        reference=request.reference,
        received=request.received,
        values=given_values(request),
        holds=request.holds,
        records=records,
    )


def recall(case: OpenCase, engine: Engine) -> list[KnownRequest]:
    """What a case that can be read knows, also of the requests before it."""
    piles: dict[Destination, dict[str, list[Record]]] = {}
    for pile in ("forget", "held"):
        piles[pile] = defaultdict(list)
        for record in case.records(pile):
            piles[pile][record.id].append(record)
    scores = case.scores_of(r for own in piles.values() for same in own.values() for r in same)
    lines = read_matches(case.folder)
    placed = _placed(lines, case)
    # A hold also keeps records that may be someone else's.
    doubted = {one.id for one in lines if one.matched == "review" and not one.decided}
    requests = []
    own_attributes = attributes_of(engine.policy)
    for selection, request in zip(case.selections, case.requests(own_attributes), strict=True):
        values, records = given_values(request), placed.pop(selection.reference, [])
        is_listed = any(one.row for one in records)
        for person, pile, record in _records_of(selection, piles):
            seen = Evidence(without_notes(record), scores.get(record.text_sha256), engine)
            given = [(v.attribute, v.text) for v in values if v.person == person]
            if pile == "forget" or record.id not in doubted:
                values += found_values(seen, person, given)
            thread = conversation_id(record.row, case.batch.conversation_field)
            if thread and is_distinctive(_CONVERSATION, thread):
                values.append(
                    KnownValue(person=person, attribute=_CONVERSATION, text=thread, source="found")
                )
            if not is_listed:
                exemption = record.row.get("hold_exemption")
                records.append(KnownRecord.of(fingerprint(record), pile, exemption))
        # Ids change from export to export, so a hold on ids lives on in `records`.
        holds = [h.model_copy(update={"reason": None}) for h in request.holds if not h.records]
        requests.append(
            KnownRequest(
                reference=request.reference,
                received=request.received,
                values=list(dict.fromkeys(values)),
                holds=holds,
                records=records,
            )
        )
    return requests + [KnownRequest(reference=name, records=own) for name, own in placed.items()]


def _records_of(
    selection: Selection, piles: dict[Destination, dict[str, list[Record]]]
) -> Iterator[tuple[int, Destination, Record]]:
    for number, person in enumerate(selection.people, 1):
        for pile, by_id in piles.items():
            for id in dict.fromkeys(getattr(person, pile)):
                yield from ((number, pile, record) for record in by_id.get(id, ()))


def _placed(lines: Sequence[FoundRecord], case: OpenCase) -> dict[str, list[KnownRecord]]:
    """By reference. The first release's lines have no reference, and no `routed`."""
    placed: dict[str, list[KnownRecord]] = defaultdict(list)
    for line in lines:
        pile = line.routed or next((one for one in _LEFT_IN if one == line.pile), None)
        if line.fingerprint and pile:
            known = KnownRecord.of(line.fingerprint, pile, line.exemption)
            placed[line.reference or case.selections[0].reference].append(known)
    return placed
