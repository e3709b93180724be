"""From requests and a corpus to a case folder."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Unpack

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.policy.authoring.lint import pasted_patterns
from pri_engine.records import BrokenRecord, Corpus, parse_row
from pri_engine.records.output import file_sha256, whole_binary_file
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.sources import Sources
from pri_engine.request.access import access_page_name, write_access_pages
from pri_engine.request.cases import attributes_of
from pri_engine.request.copies import relative_to
from pri_engine.request.earlier import read_earlier, with_forerunners
from pri_engine.request.fingerprint import fingerprint
from pri_engine.request.known import Digest, KnownRequest, KnownValue, Lookup
from pri_engine.request.load import load_decisions
from pri_engine.request.matching.profile import Profile
from pri_engine.request.sealing import CaseKey
from pri_engine.request.search.accounts import Notices, account_of, check_outcome
from pri_engine.request.search.out_folder import OutFolder
from pri_engine.request.search.piles import Piles
from pri_engine.request.search.routing import FoundRow, Placement, Router, Subject
from pri_engine.request.search.scan import Search
from pri_engine.request.search.submitted import Paths, Submitted, continued, read_requests
from pri_engine.request.selection import BatchFile, HashedFile
from pri_engine.scoring.engine import DetectorSettings, Engine

_OUTPUTS = {
    "erasure": ("forget", "retain", "review", "held", "corpus", "scores", "matches"),
    "access": ("access", "retain", "review", "held", "scores", "matches"),
}


def select(
    sources: Sources,
    requests: Paths,
    out: str | PathLike[str],
    *,
    policy: str | None = None,
    fields: Sequence[str] = (),
    previous: Sequence[str | PathLike[str]] = (),
    key_file: str | PathLike[str] | None = None,
    decisions: str | PathLike[str] | None = None,
    conversation_field: str | None = None,
    may_drop: bool = False,
    keep_withdrawn: bool = False,
    encoding: str | None = None,
    exclude: Sequence[str] = (),
    notify: Notify = ignore,
    on_progress: Callable[[int], None] = lambda _done: None,
    **detectors: Unpack[DetectorSettings],
) -> BatchFile:
    """`policy` defaults to each request's law. `previous` are earlier cases' folders or requests.

    `may_drop` lets a request leave the case that `out` holds, or change its people.
    `keep_withdrawn` is for a case that has been carried out: what was erased stays erased.
    `on_progress` is given the number of records searched so far, and may raise to stop the run.
    """
    if not requests and not previous:
        raise InputError("give a --request, or an earlier case with --previous")
    cases = [path.resolve() for path in with_forerunners(previous) if path.is_dir()]
    if Path(out).resolve() in cases:
        raise InputError(f"{out}: is an earlier case of this one; choose another --out")
    policy = os.path.abspath(policy) if policy and os.path.isfile(policy) else policy
    own_policy = load_policy(policy) if policy else None
    own_attributes = attributes_of(own_policy) if own_policy else []
    batch = read_requests(requests, own_attributes)
    for one in batch:
        if one.request.withdrawn and not keep_withdrawn:
            raise InputError(f"{one.path}: this request was withdrawn; leave it out")
    laws = {law: own_policy or load_policy(law) for law in {one.request.law for one in batch}}
    policies = [laws[one.request.law] for one in batch]
    engine = Engine(policies[0] if batch else own_policy or load_policy("gdpr"), **detectors)
    notices = Notices(batch, notify)
    for problem in pasted_patterns(engine.policy):
        notices(str(problem))
    key = CaseKey(key_file) if key_file else None
    # What the user did not ask to scan is never sent to an outside detector.
    local = Engine(engine.policy) if any(detectors.values()) else engine
    earlier = continued(batch, read_earlier(previous, key, local, notices))
    digest = key.digest if key else None
    folder = OutFolder(Path(out))
    folder.check_requests(batch, own_attributes, may_drop)
    shared = load_decisions(decisions) if decisions else {}
    router = Router(
        [one.request for one in batch],
        earlier,
        decisions=list(shared.values()),
        pins=folder.pins,
        digest=digest,
    )
    people = _profiles(batch, earlier, digest)
    scrub = _scrubber(people, digest, notices)
    is_access = any(one.request.type == "access" for one in batch)
    names = [*_OUTPUTS["access" if is_access else "erasure"], *["erased_before"] * bool(earlier)]
    paths = {name: folder.path / f"{name}.jsonl" for name in names}

    with ExitStack() as stack:
        corpus = stack.enter_context(
            Corpus(sources, fields, encoding=encoding, exclude=exclude, notify=notices)
        )
        next_corpus = folder.path / f"corpus{corpus.suffix()}"
        pages = [folder.path / access_page_name(one.person) for one in people] if is_access else []
        kept = _request_copies(batch, folder.path)
        planned = [*paths.values(), *(pages or corpus.copies(next_corpus, scrub).values()), *kept]
        inputs = [*corpus.files, *engine.policy.files, *previous, *(one.path for one in batch)]
        folder.check_files(planned, [*corpus.files, *engine.policy.files, *previous])
        streams = {
            name: stack.enter_context(whole_binary_file(path, inputs))
            for name, path in paths.items()
            if path != next_corpus
        }

        spool = stack.enter_context(tempfile.TemporaryFile(dir=folder.path))
        search = Search(
            corpus,
            people,
            router,
            engine,
            spool,
            local=local,
            digest=digest,
            conversation_field=conversation_field,
        )
        for number, before in enumerate(earlier, len(batch)):
            for value in (value for value in before.values if value.source != "given"):
                search.trail.add(Subject(number, value.person), [value], "of that case")
        search.scan(notices, on_progress)
        _keep_evidence(folder, corpus, search, router)
        search.follow(on_progress)
        piles = Piles(streams, router, policies)
        _sort(corpus, search, router, piles)
        check_outcome(batch, (decisions, shared), search, router, piles, notices)

        folder.begin(planned)
        if is_access:
            request, holds = batch[0].request, piles.ledgers[0].holds
            written = write_access_pages(folder.path, request, piles, holds, engine)
        else:
            written = corpus.write(
                next_corpus,
                lambda placed: placed.position not in piles.dropped,
                scrub=scrub,
                rename=scrub,
            )
        for path, content in kept.items():
            with whole_binary_file(path) as stream:
                stream.write(content)

    counts = {path: piles.counts[name] for name, path in paths.items()}
    counts[next_corpus] = piles.counts["corpus"]
    copies = (folder.path / one.copy for one in batch)
    case = BatchFile(
        requests=[
            account_of(n, one, policies[n], policy, search, piles, notices)
            for n, one in enumerate(batch)
        ],
        fields=list(fields),
        conversation_field=conversation_field,
        previous=[one.reference for one in earlier],
        previous_cases=[relative_to(out, one) for one in cases],
        pins=router.pins_for(row for unit in search.units.values() for row in unit.rows),
        unread_files=len(corpus.unread),
        failed=search.tally.failed,
        warnings=notices.general,
        corpus=[_hashed(Path(file)) for file in corpus.files if os.path.isfile(file)],
        outputs=[
            HashedFile(
                path=path.relative_to(folder.path).as_posix(),
                sha256=file_sha256(path),
                records=counts.get(path),
            )
            for path in dict.fromkeys([*paths.values(), *written, *copies])
            if path.exists()
        ],
    )
    folder.finish(case, inputs)
    return case


def _profiles(
    batch: Sequence[Submitted], earlier: Sequence[KnownRequest], digest: Digest | None
) -> dict[Subject, Profile]:
    values: dict[Subject, list[KnownValue]] = defaultdict(list)
    for number, one in enumerate(batch):
        for person, _, (attribute, text, _) in one.values:
            known = KnownValue(person=person, attribute=attribute, text=text)
            values[Subject(number, person)].append(known)
    for number, before in enumerate(earlier, len(batch)):
        for known in (known for known in before.values if known.source == "given"):
            values[Subject(number, known.person)].append(known)
    days = [one.request.received for one in batch] + [one.received for one in earlier]
    return {
        who: Profile(own, days[who.request] or date.today(), digest) for who, own in values.items()
    }


def _request_copies(batch: Sequence[Submitted], folder: Path) -> dict[Path, bytes]:
    """The folder must know its people after a request file has been edited for the next."""
    copies = {folder / one.copy: one for one in batch}
    return {
        path: one.content
        for path, one in copies.items()
        if not (path.exists() and path.samefile(one.path))
    }


def _keep_evidence(folder: OutFolder, corpus: Corpus, search: Search, router: Router) -> None:
    """What was erased or held stays in the case, even when the corpus no longer has it."""
    references = [request.reference for request in router.requests]
    rows = (row for unit in search.units.values() if unit.matches for row in unit.rows)
    found = {row.record.text_sha256 for row in rows}
    gone = [
        (record, owners)
        for record, owners in folder.evidence(corpus.fields, references)
        if record.text_sha256 not in found
    ]
    texts = {record.text_sha256 for record, _ in gone}
    records = (parse_row(placed, corpus.fields) for placed in (corpus.rows() if gone else ()))
    present = {
        fingerprint(record)
        for record in records
        if not isinstance(record, BrokenRecord) and record.text_sha256 in texts
    }
    for record, owners in (one for one in gone if fingerprint(one[0]) not in present):
        if not owners or any(o.person > len(router.requests[o.request].people) for o in owners):
            raise InputError(
                f"{folder.path}: holds erased records that this corpus lacks, of people whom "
                "these requests do not name; choose another --out"
            )
        search.keep(record, owners)


def _sort(corpus: Corpus, search: Search, router: Router, piles: Piles) -> None:
    placements: dict[FoundRow, Placement] = {}
    for unit in dict.fromkeys([*search.units.values(), *search.kept]):
        placements |= zip(unit.rows, router.place(unit), strict=True)
    rows = {row.placed.position: row for row in placements if row.placed}
    for placed in corpus.rows():
        if row := rows.get(placed.position):
            piles.add(search.units[placed.position], row, placements[row])
        elif isinstance(record := parse_row(placed, corpus.fields), BrokenRecord):
            piles.add_unreadable(placed, record, search.score_line(placed.position))
        else:
            piles.add_other(placed, record, search.score_line(placed.position))
    for unit in search.kept:
        piles.add(unit, unit.rows[0], placements[unit.rows[0]])


def _scrubber(
    people: Mapping[Subject, Profile], digest: Digest | None, notify: Notify
) -> Callable[[str], str]:
    """For what lies outside the rows: a README, a title, a sheet's name, a file's metadata."""
    values = ((who, value) for who, one in people.items() for value in one.values)
    lookup = cache(lambda: Lookup(values, digest, doubtful=False, likely=True))

    def scrub(text: str) -> str:
        if (masked := lookup().masked(text)) != text:
            notify(
                "a README, a title, or the name or metadata of a file or sheet held a person's "
                "name or identifier. The next corpus has 'erased' in its place."
            )
        return masked

    return scrub


def _hashed(path: Path) -> HashedFile:
    return HashedFile(path=os.path.abspath(path), sha256=file_sha256(path))
