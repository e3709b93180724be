"""From a request and a corpus to a case folder."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import IO, Unpack

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.policy.authoring.lint import pasted_patterns
from pri_engine.records import BrokenRecord, Corpus, parse_row
from pri_engine.records.output import (
    file_sha256,
    refuse_overwrite,
    remove_drafts,
    whole_binary_file,
    whole_file,
)
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.scores import PolicyStamp, Score
from pri_engine.records.sources import Sources
from pri_engine.request.access import write_access_pages
from pri_engine.request.cases import Case, attributes_of, load_case
from pri_engine.request.deadlines import deadline, right_of
from pri_engine.request.load import PlacedValue, read_request_file
from pri_engine.request.model import BaseRequest
from pri_engine.request.piles import Piles
from pri_engine.request.replacing import keep_request, remove_outputs, selection_to_replace
from pri_engine.request.routing import Router, Subject, as_matched, pseudonym
from pri_engine.request.search import Search
from pri_engine.request.selection import (
    REQUEST_COPY,
    SELECTION_FILE,
    HashedFile,
    SearchedValue,
    Selection,
)
from pri_engine.request.typed_values import DESCRIPTIVE
from pri_engine.scoring.engine import DetectorSettings, Engine

_OUTPUTS = {
    "erasure": ("forget", "retain", "review", "held", "corpus", "scores", "matches"),
    "access": ("access", "retain", "review", "held", "scores", "matches"),
}


def select(
    sources: Sources,
    request_path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    policy: str | None = None,
    fields: Sequence[str] = (),
    previous: Sequence[str | PathLike[str]] = (),
    encoding: str | None = None,
    exclude: Sequence[str] = (),
    notify: Notify = ignore,
    on_progress: Callable[[int], None] = lambda _done: None,
    **detectors: Unpack[DetectorSettings],
) -> Selection:
    """`policy` defaults to the request's law. `previous` are earlier cases' folders or requests.

    `on_progress` is given the number of records searched so far, and may raise to stop the run.
    """
    own_policy = load_policy(policy) if policy else None
    own_attributes = attributes_of(own_policy) if own_policy else []
    # Counsel may decide more while the search runs, and the folder must not claim those decisions.
    request, values = read_request_file(request_path, own_attributes)
    content = Path(request_path).read_bytes()
    if read_request_file(request_path, own_attributes).request.model_dump() != request.model_dump():
        raise InputError(f"{request_path}: changed while it was being read; run this again")
    warnings: list[str] = []
    notify = _also_to(warnings, notify)
    policy = os.path.abspath(policy) if policy and os.path.isfile(policy) else policy or request.law
    engine = Engine(own_policy or load_policy(policy), **detectors)
    earlier = [load_case(path, own_attributes) for path in previous]
    for warning in (*map(str, pasted_patterns(engine.policy)), *_check_earlier(request, earlier)):
        notify(warning)
    folder, router = Path(out), Router(request, earlier)
    replaced = selection_to_replace(folder, request, own_attributes)

    with ExitStack() as stack:
        corpus = stack.enter_context(
            Corpus(sources, fields, encoding=encoding, exclude=exclude, notify=notify)
        )
        names = [*_OUTPUTS[request.type], *(["erased_before"] if earlier else [])]
        paths = {name: folder / f"{name}.jsonl" for name in names}
        next_corpus = folder / f"corpus{corpus.suffix()}"
        inputs = [*corpus.files, *engine.policy.files, *previous]
        for path in (
            *paths.values(),
            *corpus.copies(next_corpus).values(),
            folder / SELECTION_FILE,
        ):
            refuse_overwrite(path, [*inputs, request_path])
            remove_drafts(path)
        streams = {
            name: stack.enter_context(whole_binary_file(path))
            for name, path in paths.items()
            if path != next_corpus
        }

        search = Search(corpus, _searched(values, earlier), router, notify)
        search.run(engine, streams["scores"], on_progress)
        piles = Piles(streams, len(request.people))
        _sort(corpus, search, router, piles, streams["scores"])
        if problems := list(router.problems()):
            raise InputError("\n".join(f"{request_path}: {problem}" for problem in problems))
        for warning in (*router.warnings(), *_unmatched(request_path, values, search)):
            notify(warning)

        # Until the new manifest lands, the folder must not pass for a finished one.
        (folder / SELECTION_FILE).unlink(missing_ok=True)
        remove_outputs(folder, replaced, [*inputs, request_path])
        if request.type == "access":
            copies = write_access_pages(folder, request, piles, router.holds, engine)
        else:
            copies = corpus.write(next_corpus, lambda placed: placed.position not in piles.dropped)
        keep_request(Path(request_path), content, folder / REQUEST_COPY)

    counts = {path: piles.counts[name] for name, path in paths.items()}
    counts |= {paths["scores"]: search.tally.records, next_corpus: piles.counts["corpus"]}
    selection = Selection(
        type=request.type,
        reference=request.reference,
        law=request.law,
        right=right_of(request),
        received=request.received,
        deadline=deadline(request.law, request.received),
        policy=PolicyStamp(name=engine.policy.name, sha256=engine.policy.sha256),
        policy_source=policy,
        fields=list(fields),
        people=piles.people,
        values=[_reported(value, search.matcher.records[at]) for at, value in enumerate(values)],
        holds=router.holds,
        decisions=router.decisions,
        previous=[case.request.reference for case in earlier],
        unread_files=len(corpus.unread),
        failed=search.tally.failed,
        warnings=warnings,
        request=HashedFile(
            path=os.path.abspath(request_path), sha256=hashlib.sha256(content).hexdigest()
        ),
        corpus=[_hashed(file) for file in corpus.files if os.path.isfile(file)],
        outputs=[
            HashedFile(
                path=path.relative_to(folder).as_posix(),
                sha256=file_sha256(path),
                records=counts.get(path),
            )
            for path in dict.fromkeys([*paths.values(), *copies, folder / REQUEST_COPY])
            if path.exists()
        ],
    )
    with whole_file(folder / SELECTION_FILE) as stream:
        stream.write(selection.model_dump_json(indent=2) + "\n")
    return selection


def _also_to(warnings: list[str], notify: Notify) -> Notify:
    def note(warning: str) -> None:
        warnings.append(warning)
        notify(warning)

    return note


def _searched(values: list[PlacedValue], earlier: list[Case]) -> list[tuple[Subject, str, str]]:
    """This request's values come first, in their order."""
    return [(Subject(0, person), value.attribute, value.text) for person, _, value in values] + [
        (Subject(number, person), attribute, value)
        for number, case in enumerate(earlier, 1)
        for person, known in enumerate(case.request.people, 1)
        for attribute, values in known.identifiers.items()
        for value in values
    ]


def _sort(corpus: Corpus, search: Search, router: Router, piles: Piles, scores: IO[bytes]) -> None:
    scores.seek(0)
    for placed, line in zip(corpus.rows(), scores, strict=True):
        record = parse_row(placed, corpus.fields)
        if isinstance(record, BrokenRecord):
            piles.add_unreadable(placed, record)
        else:
            matches = search.matches.get(placed.position, {})
            route = router.route(record, Score.model_validate_json(line), matches)
            matched = as_matched(matches)
            if not matched.people and route.pile == "review":  # an earlier case's doubt
                matched = route
            piles.add(placed, record, route, matched, router.verdict(record))


def _check_earlier(request: BaseRequest, earlier: list[Case]) -> Iterator[str]:
    given = [case.request.reference for case in earlier]
    for case in earlier:
        if case.request.type == "access":
            reference = case.request.reference
            raise InputError(f"{reference} is an access request, so it erased nobody; leave it out")
    if earlier and request.type == "access":
        raise InputError("an access request erases nothing, so it takes no --previous")
    if request.reference in given:
        raise InputError(f"{request.reference} is this request, so it cannot be an earlier case")
    for missing in sorted({one for case in earlier for one in case.previous} - set(given)):
        yield f"an earlier case kept the people of {missing} out; add it with --previous too"


def _unmatched(path: object, values: list[PlacedValue], search: Search) -> Iterator[str]:
    for at, (person, line, value) in enumerate(values):
        if value.attribute not in DESCRIPTIVE and not search.matcher.records[at]:
            alike = [n for n, one in enumerate(values) if one[:2] == (person, line)]
            which = f" ({alike.index(at) + 1} of {len(alike)} on this line)" * (len(alike) > 1)
            yield f"{path}:{line}: {pseudonym(person)}'s {value.attribute}{which} matched no record"


def _reported(placed: PlacedValue, records: int) -> SearchedValue:
    return SearchedValue(
        person=pseudonym(placed.person),
        attribute=placed.value.attribute,
        line=placed.line,
        understood=placed.value.understood,
        records=None if placed.value.attribute in DESCRIPTIVE else records,
    )


def _hashed(path: str | PathLike[str]) -> HashedFile:
    return HashedFile(path=os.path.abspath(path), sha256=file_sha256(path))
