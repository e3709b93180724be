"""From requests and a corpus to a case folder."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Unpack

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.policy.authoring.lint import pasted_patterns
from pri_engine.records import Corpus
from pri_engine.records.json_rows import as_json
from pri_engine.records.output import file_sha256, whole_binary_file
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.sources import Sources
from pri_engine.request.access.pages import access_page_name, write_access_pages
from pri_engine.request.cases import attributes_of
from pri_engine.request.copies import relative_to
from pri_engine.request.earlier import read_earlier, with_forerunners
from pri_engine.request.known import Digest, KnownRequest, Lookup
from pri_engine.request.load import load_decisions
from pri_engine.request.matching.profile import Profile, Subject
from pri_engine.request.model import Decision
from pri_engine.request.sealing import CaseKey
from pri_engine.request.search.ledger import Ledger
from pri_engine.request.search.out_folder import OutFolder
from pri_engine.request.search.piles import Piles
from pri_engine.request.search.routing import Router
from pri_engine.request.search.scan import Search
from pri_engine.request.search.set_aside import EVERY_PILE, SetAside, bring_back, read_set_aside
from pri_engine.request.search.submitted import Paths, Submitted, continued, read_requests
from pri_engine.request.selection import RETURNED_FILE, BatchFile, HashedFile, read_batch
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
    not_erased: Sequence[str] = (),
    key_file: str | PathLike[str] | None = None,
    decisions: str | PathLike[str] | None = None,
    conversation_field: str | None = None,
    may_drop: bool = False,
    keep_withdrawn: bool = False,
    replaces: Sequence[Path] = (),
    encoding: str | None = None,
    exclude: Sequence[str] = (),
    notify: Notify = ignore,
    on_progress: Callable[[int], None] = lambda _done: None,
    **detectors: Unpack[DetectorSettings],
) -> BatchFile:
    """`policy` defaults to each request's law. `previous` are earlier cases' folders or requests.

    `not_erased` are references in those cases that were never carried out, and keep nobody out.
    `may_drop` lets a request leave the case that `out` holds, or change its people.
    `keep_withdrawn` is for a case that has been carried out: what was erased stays erased.
    `replaces` are other cases of these requests, whose records this one takes over.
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
    batch = read_requests(requests, own_attributes, keep_withdrawn)
    is_access = any(one.request.type == "access" for one in batch)
    notify, warnings = cache(notify), dict[str, None]()  # each is said once

    def warn(warning: str) -> None:
        warnings[warning] = None
        notify(warning)

    laws = {law: own_policy or load_policy(law) for law in {one.request.law for one in batch}}
    ledgers = [Ledger(one, laws[one.request.law], policy, notify) for one in batch]
    engine = Engine(ledgers[0].policy if batch else own_policy or load_policy("gdpr"), **detectors)
    for problem in pasted_patterns(engine.policy):
        warn(str(problem))
    key = CaseKey(key_file) if key_file else None
    digest = key.digest if key else None
    # What the user did not ask to scan is never sent to an outside detector.
    local = Engine(engine.policy) if any(detectors.values()) else engine
    # An access request erases nothing. It needs earlier cases only for their held records.
    references = [one.request.reference for one in batch]
    known = [] if is_access else read_earlier(previous, key, local, warn, references)
    earlier = continued(batch, [one for one in known if one.reference not in not_erased])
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
    everyone = [*(one.known for one in batch), *earlier]
    people = _profiles(everyone, digest)
    scrub = _scrubber(people, digest, warn)
    names = [*_OUTPUTS["access" if is_access else "erasure"], *["erased_before"] * bool(earlier)]
    paths = {name: folder.path / f"{name}.jsonl" for name in names}

    with ExitStack() as stack:
        corpus = stack.enter_context(
            Corpus(sources, fields, encoding=encoding, exclude=exclude, notify=warn)
        )
        next_corpus = folder.path / f"corpus{corpus.suffix()}"
        pages = [folder.path / access_page_name(one.person) for one in people] if is_access else []
        copies = _request_copies(batch, folder.path)
        planned = [*paths.values(), *(pages or corpus.copies(next_corpus, scrub).values()), *copies]
        planned.append(returned := folder.path / RETURNED_FILE)
        inputs = [*corpus.files, *engine.policy.files, *previous]
        folder.check_files(planned, inputs)
        inputs += (one.path for one in batch)
        streams = {
            name: stack.enter_context(whole_binary_file(path, inputs))
            for name, path in paths.items()
            if path != next_corpus
        }

        spool = stack.enter_context(tempfile.TemporaryFile(dir=folder.path))
        search = Search(corpus, people, router, engine, spool, local, digest, conversation_field)
        for number, before in enumerate(everyone):
            for value in (value for value in before.values if value.source != "given"):
                search.trail.add(Subject(number, value.person), [value], "of that case")
        search.scan(warn, on_progress)
        aside = _set_aside(folder, replaces, cases, fields, references, digest)
        bring_back(aside, folder.path, corpus, search, router)
        search.follow(on_progress)
        piles = Piles(streams, router, ledgers)
        piles.fill(corpus, search)
        _check_outcome(ledgers, decisions, shared, search, router, piles, warn)

        folder.begin(planned)
        if is_access:
            request, facts = batch[0].request, ledgers[0].facts
            written = write_access_pages(folder.path, request, facts, piles.disclosed, local)
        else:
            written = corpus.write(
                next_corpus,
                lambda placed: placed.position not in piles.dropped,
                scrub=scrub,
                rename=scrub,
            )
        if piles.returned:
            lines = "".join(f"{as_json(row)}\n" for row in piles.returned)
            stack.enter_context(whole_binary_file(returned)).write(lines.encode())
            if next_corpus != paths["corpus"]:
                warn(
                    f"{next_corpus.name} lacks the records that are no longer erased or held. "
                    f"Add those of {RETURNED_FILE} to it, or train on corpus.jsonl."
                )
            elif written:
                corpus.append(next_corpus, piles.returned)
            written.append(returned)
        for path, content in copies.items():
            with whole_binary_file(path) as stream:
                stream.write(content)

    counts = {path: piles.counts[name] for name, path in paths.items()}
    counts[returned] = len(piles.returned)
    counts.setdefault(next_corpus, piles.counts["corpus"] - counts[returned])
    outputs = [*paths.values(), *written, *(folder.path / one.copy for one in batch)]
    case = BatchFile(
        requests=[ledger.facts for ledger in ledgers],
        fields=list(fields),
        conversation_field=conversation_field,
        previous=[one.reference for one in earlier],
        previous_cases=[relative_to(out, one) for one in cases],
        pins=router.pins_for(row for unit in search.units.values() for row in unit.rows),
        held_in_corpus=False,
        unread_files=len(corpus.unread),
        failed=search.tally.failed,
        warnings=list(warnings),
        corpus=[
            HashedFile(path=os.path.abspath(file), sha256=file_sha256(file))
            for file in filter(os.path.isfile, corpus.files)
        ],
        outputs=[
            HashedFile(
                path=path.relative_to(folder.path).as_posix(),
                sha256=file_sha256(path),
                records=counts.get(path),
            )
            for path in filter(Path.exists, dict.fromkeys(outputs))
        ],
    )
    folder.finish(case, inputs)
    return case


def _profiles(requests: Sequence[KnownRequest], digest: Digest | None) -> dict[Subject, Profile]:
    people: dict[Subject, Profile] = {}
    for number, request in enumerate(requests):
        given = [value for value in request.values if value.source == "given"]
        for person in dict.fromkeys(value.person for value in given):
            own = [value for value in given if value.person == person]
            people[Subject(number, person)] = Profile(own, request.received or date.today(), digest)
    return people


def _request_copies(batch: Sequence[Submitted], folder: Path) -> dict[Path, bytes]:
    """The folder must know its people after a request file has been edited for the next."""
    copies = {folder / one.copy: one for one in batch}
    return {
        path: one.content
        for path, one in copies.items()
        if not (path.exists() and path.samefile(one.path))
    }


def _set_aside(
    out: OutFolder,
    replaces: Sequence[Path],
    earlier: Sequence[Path],
    fields: Sequence[str],
    references: Sequence[str],
    digest: Digest | None,
) -> Iterator[SetAside]:
    """All that these requests' last search found, and what earlier cases hold, newest first."""
    if out.old:
        yield from read_set_aside(out.path, out.old, EVERY_PILE, fields, references)
    for folder in (*replaces, *reversed(earlier)):
        case, piles = read_batch(folder), EVERY_PILE if folder in replaces else ["held"]
        yield from read_set_aside(folder, case, piles, case.fields, references, digest)


def _check_outcome(
    ledgers: Sequence[Ledger],
    decisions_file: object,
    shared: Mapping[int, Decision],
    search: Search,
    router: Router,
    piles: Piles,
    warn: Notify,
) -> None:
    """Raises InputError for what could make the wrong record be erased, or kept."""
    ids = {router.id_of(row) for unit in search.all_units for row in unit.rows}
    problems = [problem for ledger in ledgers for problem in ledger.problems(ids)]
    files = [(decisions_file, shared, warn)]
    for number, ledger in enumerate(ledgers):
        ledger.close(number, search.records)
        one = ledger.submitted
        files.append((one.path, one.request.standing_decisions, ledger.warn))
    for path, decisions, notify in files:
        for place, decision in decisions.items():
            name, applied = f"{path}: decision {place}", len(piles.decided[decision])
            if applied > 1 and not decision.fingerprint:
                problems.append(f"{name} fits several records with one id; add its fingerprint")
            elif not applied:
                notify(f"{name} was not applied: its record is gone, moved or changed")
    if problems:
        raise InputError("\n".join(problems))
    for people, warning in search.trail.warnings():
        for number in (who.request for who in people if who.request < len(ledgers)):
            ledgers[number].warn(warning)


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
