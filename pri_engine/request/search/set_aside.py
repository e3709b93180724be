"""Records that a search took out of the corpus. A case folder may have the only copy of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pri_engine.errors import InputError
from pri_engine.records import Corpus, Record, load_records, parse_row, read_records
from pri_engine.request.fingerprint import fingerprint, without_notes
from pri_engine.request.known import Digest
from pri_engine.request.matching.matcher import Match
from pri_engine.request.matching.profile import Subject
from pri_engine.request.search.routing import Router
from pri_engine.request.search.scan import Search
from pri_engine.request.selection import RETURNED_FILE, BatchFile, read_matches

_RETURNED = Path(RETURNED_FILE).stem
EVERY_PILE = ("forget", "held", _RETURNED, "review")

_THEIRS = Match("forget", "was theirs at an earlier search, and has left the corpus")
_FOUND = "was found at an earlier search, and has left the corpus"


class SetAside(NamedTuple):
    record: Record
    folder: Path
    pile: str
    matches: dict[Subject, Match]
    """What the search that set it aside found of the requests at hand."""


def read_set_aside(
    folder: Path,
    case: BatchFile,
    piles: Sequence[str],
    fields: Sequence[str],
    references: Sequence[str],
    digest: Digest | None = None,
) -> Iterator[SetAside]:
    """`references` are the requests at hand. `digest` is for the ids of a purged case."""
    sure = {(one.reference, one.id) for one in read_matches(folder) if one.matched == "forget"}
    for pile in piles:
        if pile == _RETURNED:
            yield from _returned(folder, fields, references)
            continue
        # A record under a hold counts as theirs, so that no other request can erase it.
        doubt = Match("review", _FOUND, is_mention=pile == "held")
        path, owners = folder / f"{pile}.jsonl", defaultdict[str, dict[Subject, Match]](dict)
        for old in (one for one in case.requests if one.reference in references):
            for number, person in enumerate(old.people, 1):
                for id in getattr(person, pile):
                    match = _THEIRS if pile == "forget" or (old.reference, id) in sure else doubt
                    owners[id][Subject(references.index(old.reference), number)] = match
        for record in read_records(path, fields) if path.is_file() else ():
            if isinstance(record, Record):
                matches = owners[record.id] or owners[digest(record.id) if digest else ""]
                if matches or pile != "review":
                    yield SetAside(without_notes(record), folder, pile, matches)
            elif pile != "review":
                raise InputError(
                    f"{path}: cannot be read with these --field options; choose another --out"
                )


def _returned(folder: Path, fields: Sequence[str], references: Sequence[str]) -> Iterator[SetAside]:
    """With what the search found in them, which counts again if a decision is undone."""
    if not (path := folder / RETURNED_FILE).is_file():
        return
    owners = defaultdict[str | None, dict[Subject, Match]](dict)
    for line in read_matches(folder):
        match = _THEIRS if line.matched == "forget" else Match("review", _FOUND)
        if line.reference in references:
            number = references.index(line.reference)
            owners[line.fingerprint] |= {Subject(number, one): match for one in line.people}
    for record in load_records(path, fields):
        yield SetAside(record, folder, _RETURNED, owners[fingerprint(record)])


def bring_back(
    records: Iterable[SetAside], out: Path, corpus: Corpus, search: Search, router: Router
) -> None:
    """Adds to the search those that the corpus lacks, and that concern its requests.

    The files of `out` are about to be replaced, so to leave out one of theirs is an error.
    """
    sizes = {n: len(request.people) for n, request in enumerate(router.requests)}
    for record, folder, pile, matches in _absent(list(records), corpus, search):
        known = {who: match for who, match in matches.items() if who.person <= sizes[who.request]}
        unit = search.weigh_absent(record, known)
        shares = router.place(unit)[0].shares
        is_evidence = folder == out and pile in ("forget", "held")
        if is_evidence and (known != matches or not (shares if pile == "held" else known)):
            raise InputError(
                f"{out}: holds erased or held records that this corpus lacks, of people whom "
                "these requests do not name; choose another --out"
            )
        is_needed = is_evidence or pile == _RETURNED
        # What another request holds is not for these to put back.
        unit.was_taken_out = is_needed or (pile != "review" and bool(known))
        if is_needed or any(n in sizes and n in shares for n, _ in unit.matches):
            search.absent.append(unit)


def _absent(records: Sequence[SetAside], corpus: Corpus, search: Search) -> Iterator[SetAside]:
    """Each from the first file that has it. One that is kept must be there in every field."""
    rows = [row for unit in search.units.values() if unit.matches for row in unit.rows]
    present, texts = {row.fingerprint for row in rows}, {row.record.text_sha256 for row in rows}
    marked = [
        (mark, one)
        for one in records
        if (mark := fingerprint(one.record)) not in present
        and (one.pile in ("held", _RETURNED) or one.record.text_sha256 not in texts)
    ]
    wanted = {one.record.text_sha256 for _, one in marked}
    for placed in corpus.rows() if marked else ():
        record = parse_row(placed, corpus.fields)
        if isinstance(record, Record) and record.text_sha256 in wanted:
            present.add(fingerprint(record))
    first: dict[str, tuple[Path, str]] = {}
    for mark, one in marked:
        file = one.folder, one.pile
        if mark not in present and first.setdefault(mark, file) == file:
            yield one
