"""Sorts a corpus into the files of an erasure folder, in one pass."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from pri_engine.engine import Engine
from pri_engine.errors import InputError
from pri_engine.output import file_sha256, refuse_overwrite, whole_file
from pri_engine.policy import load_policy
from pri_engine.records import BrokenRecord, Record, read_records
from pri_engine.records.names import fold
from pri_engine.records.reader import no_records
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.sources import Sources, list_files
from pri_engine.records.values import as_text
from pri_engine.request.deadlines import RIGHTS, deadline
from pri_engine.request.load import load_request
from pri_engine.request.routing import Route, Router, fingerprint, pseudonym
from pri_engine.scan.duplicates import IdLog
from pri_engine.scan.tally import Tally
from pri_engine.scores import PolicyStamp, Score
from pri_engine.selection import SELECTION_FILE, AppliedHold, HashedFile, SelectedPerson, Selection

_OUTPUTS = ("forget", "retain", "review", "held", "corpus", "scores")


def select(
    sources: Sources,
    request_path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    policy: str | None = None,
    fields: Sequence[str] = (),
    notify: Notify = ignore,
    on_progress: Callable[[int], None] = lambda _done: None,
    **detectors: Any,
) -> Selection:
    """`policy` defaults to the request's law. `detectors` are the Engine's `ner` and `llm`."""
    own_policy = load_policy(policy) if policy else None
    request = load_request(request_path, list(own_policy.patterns) if own_policy else [])
    policy = os.path.abspath(policy) if policy and os.path.isfile(policy) else policy or request.law
    engine = Engine(own_policy or load_policy(policy), **detectors)
    files, folder = list_files(sources, notify), Path(out)
    inputs = [*files, request_path]
    paths = {name: folder / f"{name}.jsonl" for name in _OUTPUTS}
    for path in (*paths.values(), folder / SELECTION_FILE):
        refuse_overwrite(path, inputs)

    router, tally = Router(request), Tally()
    with ExitStack() as stack:
        streams = {name: stack.enter_context(whole_file(path)) for name, path in paths.items()}
        piles, ids = _Piles(streams, len(request.people)), stack.enter_context(closing(IdLog()))
        records, to_score = tee(read_records(files, fields, notify))
        for record, score in zip(records, engine.score_many(to_score), strict=True):
            piles.add(record, score, router)
            tally.count(score)
            tally.note_unscanned(record.unscanned if isinstance(record, Record) else ())
            ids.add([record.id])
            on_progress(tally.records)
        if not tally.records:
            raise no_records(files)
        if problems := list(router.problems()):
            raise InputError("\n".join(f"{request_path}: {problem}" for problem in problems))
        for warning in filter(None, (ids.warning(), *router.warnings(), *_scan_notes(tally))):
            notify(warning)
        # Until the new manifest lands, the folder must not pass for a finished one.
        (folder / SELECTION_FILE).unlink(missing_ok=True)

    selection = Selection(
        reference=request.reference,
        law=request.law,
        right=RIGHTS[request.law],
        received=request.received,
        deadline=deadline(request.law, request.received),
        policy=PolicyStamp(name=engine.policy.name, sha256=engine.policy.sha256),
        policy_source=policy,
        fields=list(fields),
        people=piles.people,
        holds=[
            AppliedHold(exemption=hold.exemption, records=count)
            for hold, count in zip(request.holds, router.held, strict=True)
        ],
        failed=tally.failed,
        request=_hashed(request_path),
        corpus=[_hashed(file) for file in files if os.path.isfile(file)],
        outputs=[
            HashedFile(path=path.name, sha256=file_sha256(path), records=piles.counts[name])
            for name, path in paths.items()
        ],
    )
    with whole_file(folder / SELECTION_FILE) as stream:
        stream.write(selection.model_dump_json(indent=2) + "\n")
    return selection


class _Piles:
    def __init__(self, streams: Mapping[str, TextIO], people: int) -> None:
        self._streams = streams
        self.counts: Counter[str] = Counter()
        self.people = [SelectedPerson(pseudonym=pseudonym(n)) for n in range(1, people + 1)]

    def add(self, record: Record | BrokenRecord, score: Score, router: Router) -> None:
        self._write("scores", score.to_json())
        if isinstance(record, BrokenRecord):  # it may be theirs, and it cannot be trained on
            row = {"id": record.id, "unreadable": record.raw, "review_reason": record.message}
            self._write("review", _as_json(row))
            return
        route = router.route(record, score)
        self._write(route.pile, _as_json(_with_id(record) | _notes(record, route)))
        if route.pile != "forget":
            self._write("corpus", _as_json(record.row))
        for person in route.people:
            getattr(self.people[person - 1], route.pile).append(record.id)

    def _write(self, name: str, line: str) -> None:
        self._streams[name].write(line + "\n")
        self.counts[name] += 1


def _with_id(record: Record) -> dict[str, Any]:
    """An id that was only a position must be written down, as the position is about to change."""
    key = next((key for key in record.row if fold(key) == "id"), "id")
    row = dict(record.row)
    if as_text(row.get(key)).strip() == record.id:
        return row
    unusable = row.pop(key, None)
    return {"id": record.id, **row} | ({"original_id": unusable} if unusable else {})


def _notes(record: Record, route: Route) -> dict[str, str]:
    if route.pile == "review":
        return {"review_reason": route.reason, "review_fingerprint": fingerprint(record)}
    return {"hold_exemption": route.reason} if route.pile == "held" else {}


def _as_json(row: Mapping[str, Any]) -> str:
    line = json.dumps(row, ensure_ascii=False, default=as_text)
    # Only escapes can carry half a surrogate pair, or a line separator past `splitlines`.
    return line if line.isprintable() else json.dumps(row, default=as_text)


def _scan_notes(tally: Tally) -> Iterable[str]:
    yield from tally.first_errors
    if tally.unscanned:
        yield (
            f"these fields were searched for the people, but not scored or unlearned: "
            f"{', '.join(tally.unscanned)}"
        )


def _hashed(path: str | PathLike[str]) -> HashedFile:
    return HashedFile(path=os.path.abspath(path), sha256=file_sha256(path))
