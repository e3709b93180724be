"""Reads everything that `run` and `verify` are given, before any model is loaded."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records import Record, load_records, read_records
from pri_engine.scores import Score, read_scores
from pri_engine.selection import SELECTION_FILE, Selection, read_selection
from unlearn_plugin.hashing import Source, source
from unlearn_plugin.manifest import MANIFEST_FILE, read_manifest
from unlearn_plugin.roles import Role
from unlearn_plugin.wording import count

DEFAULT_POLICY = "unpii"

Scorer = Callable[[Sequence[Record]], Iterable[Score]]


@dataclass(frozen=True)
class Earlier:
    """An earlier request. `pseudonyms` has one entry per record, or none without a request."""

    records: Sequence[Record]
    scores: Sequence[Score]
    pseudonyms: Sequence[Sequence[str]]
    file: Source
    fields: Sequence[str] = ()


@dataclass(frozen=True)
class Inputs:
    """What to forget, keep and measure. Only `forget` and `scores` are needed to build one."""

    forget: Sequence[Record]
    scores: Mapping[str, Score]
    """By `text_sha256`. Covers `forget` and `earlier_records`, and whatever else was scored."""
    retain: Sequence[Record] = ()
    """Never holds a record of `forget` or of an earlier request."""
    others: Sequence[Record] = ()
    """Other people's records that the model learned, outside the retain set."""
    holdout: Sequence[Record] = ()
    """Records that the model never learned."""
    utility: Sequence[Record] = ()
    rephrasings: Sequence[Record] = ()
    """Joined to forget records by id, or else by answer. Rows of other records are ignored."""
    previous: Sequence[Earlier] = ()
    selection: Selection | None = None
    undecided: Sequence[Record] = ()
    """An erasure folder's records in review or on hold."""
    policy_source: str | None = None
    fields: Sequence[str] = ()
    files: Sequence[Source] = ()
    left_out: Mapping[Role, int] = field(default_factory=dict)
    """How many records of each other set were dropped from it, as they are to be forgotten."""
    scorer: Scorer | None = field(default=None, repr=False)
    """Scores the few other records that are measured, when there is no scores file."""

    @property
    def warnings(self) -> list[str]:
        return [
            f"left {count(number, 'record')} out of the {role} set, since this request or an "
            "earlier one asks to forget the same text"
            for role, number in self.left_out.items()
        ]

    @property
    def earlier_records(self) -> list[Record]:
        """The records of earlier requests, which training must keep forgotten."""
        return [record for earlier in self.previous for record in earlier.records]


def load_inputs(
    forget: Path,
    *,
    retain: Path | None = None,
    scores: Path | None = None,
    policy: str | None = None,
    utility: Path | None = None,
    rephrasings: Path | None = None,
    holdout: Path | None = None,
    others: Path | None = None,
    previous: Sequence[Path] | None = None,
    fields: Sequence[str] | None = None,
) -> Inputs:
    """Read and join the files. `forget` is a file of records, or an erasure folder."""
    if scores and policy:
        raise InputError("give --scores or --policy, not both")
    # Without its selection.json, an erasure folder must not be read as so many files to forget.
    is_erasure = any((forget / name).is_file() for name in (SELECTION_FILE, "forget.jsonl"))
    folder = forget if is_erasure else None
    selection = read_selection(folder) if folder else None
    files: list[Source] = []
    undecided: list[Record] = []
    fields = tuple(fields or (selection.fields if selection else ()))
    if folder and selection:
        files = _erasure_files(folder, selection)
        forget = folder / "forget.jsonl"
        undecided = _any_records([folder / "review.jsonl", folder / "held.jsonl"], fields)
        if not any(person.forget for person in selection.people):
            raise InputError(f"{folder}: no record was selected, so there is nothing to forget")
        if not policy:
            scores = scores or folder / "scores.jsonl"

    forget_records = load_records(forget, fields)
    unrehearsed = _measuring_records(others, fields)
    unseen = _measuring_records(holdout, fields)
    kept = load_records(retain, fields) if retain else []
    if folder and not retain:
        kept = _rest_of_corpus(folder, fields, unrehearsed)
    earlier = _read_previous(previous or (), forget_records)

    scorer = None if scores else _scorer(policy or DEFAULT_POLICY)
    by_text = _by_text(
        scorer(forget_records) if scorer else read_scores(str(scores)),
        [*forget_records, *kept, *unrehearsed, *unseen, *undecided],
    )
    _require_scores(forget_records, by_text)
    for request in earlier:
        for record, score in zip(request.records, request.scores, strict=True):
            by_text[record.text_sha256] = score

    erased = {r.text_sha256 for r in forget_records + [r for e in earlier for r in e.records]}
    left_out: dict[Role, int] = {}

    def without_erased(role: Role, records: list[Record]) -> list[Record]:
        rest = [record for record in records if record.text_sha256 not in erased]
        if len(rest) < len(records):
            left_out[role] = len(records) - len(rest)
        return rest

    given: dict[Role, Path | None] = {
        "forget": forget,
        "retain": retain,
        "scores": scores,
        "utility": utility,
        "rephrasings": rephrasings,
        "holdout": holdout,
        "others": others,
    }
    known = {(file.role, file.path) for file in files}
    files += [
        source(role, path)
        for role, path in given.items()
        if path and (role, path.resolve()) not in known
    ]
    if policy and Path(policy).is_file():
        files.append(source("policy", Path(policy)))
    return Inputs(
        forget=forget_records,
        scores=by_text,
        retain=without_erased("retain", kept),
        others=without_erased("others", unrehearsed),
        holdout=without_erased("holdout", unseen),
        utility=_measuring_records(utility, fields),
        rephrasings=_measuring_records(rephrasings, fields),
        previous=earlier,
        selection=selection,
        undecided=undecided,
        policy_source=policy or (selection.policy_source if selection else None),
        fields=fields,
        files=[*files, *(request.file for request in earlier)],
        left_out=left_out,
        scorer=scorer,
    )


def pseudonyms_of(records: Sequence[Record], selection: Selection) -> list[list[str]]:
    """For each record, the people of the request whom it is about."""
    owners: dict[str, list[str]] = {}
    for person in selection.people:
        for record_id in person.forget:
            owners.setdefault(record_id, []).append(person.pseudonym)
    return [owners.get(record.id, []) for record in records]


def undecided_counts(inputs: Inputs) -> tuple[int, int]:
    """Records in review and on hold. An unreadable line is in review, and belongs to nobody."""
    outputs = inputs.selection.outputs if inputs.selection else []
    counts = {file.path: file.records or 0 for file in outputs}
    return counts.get("review.jsonl", 0), counts.get("held.jsonl", 0)


def _erasure_files(folder: Path, selection: Selection) -> list[Source]:
    """The folder's files, checked against selection.json, and the files they were made from."""
    roles: dict[str, Role] = {
        "forget.jsonl": "forget",
        "retain.jsonl": "retain",
        "review.jsonl": "review",
        "held.jsonl": "held",
        "scores.jsonl": "scores",
        "corpus.jsonl": "new_corpus",
    }
    files = [source("selection", folder / SELECTION_FILE)]
    for output in selection.outputs:
        if output.path not in roles:
            continue
        files.append(source(roles[output.path], folder / output.path))
        if files[-1].sha256 != output.sha256:
            raise InputError(
                f"{folder / output.path}: changed since `pri-engine select` wrote it. "
                "Record decisions in the request file and run `select` again."
            )
    files.append(Source("request", Path(selection.request.path), selection.request.sha256))
    files += [Source("corpus", Path(file.path), file.sha256) for file in selection.corpus]
    return files


def _rest_of_corpus(folder: Path, fields: Sequence[str], others: Sequence[Record]) -> list[Record]:
    """The folder keeps everyone else, so --others can only be a part of it that is set aside."""
    aside = {record.text_sha256 for record in others}
    return [
        r for r in _any_records([folder / "retain.jsonl"], fields) if r.text_sha256 not in aside
    ]


def _any_records(paths: Sequence[Path], fields: Sequence[str]) -> list[Record]:
    """The readable records of files that `select` wrote, which may be empty."""
    filled = [path for path in paths if path.is_file() and path.stat().st_size]
    return [r for path in filled for r in read_records(path, fields) if isinstance(r, Record)]


def _measuring_records(path: Path | None, fields: Sequence[str]) -> list[Record]:
    """--field describes the forget set. A file for measuring may have a standard shape instead."""
    if path is None:
        return []
    try:
        return load_records(path, fields)
    except InputError:
        if not fields:
            raise
        return load_records(path)


def _read_previous(folders: Sequence[Path], current: Sequence[Record]) -> list[Earlier]:
    """Each earlier request once. A run folder brings the requests before it along."""
    found: dict[tuple[str, ...], Earlier] = {}
    for folder in folders:
        for request in _requests_in(folder):
            found.setdefault(tuple(r.text_sha256 for r in request.records), request)
    found.pop(tuple(record.text_sha256 for record in current), None)
    return [request for request in found.values() if request.records]


def _requests_in(folder: Path) -> list[Earlier]:
    if (folder / MANIFEST_FILE).is_file():
        manifest = read_manifest(folder)
        requests = []
        for stored in manifest.requests:
            file = manifest.require(stored.file, folder)
            records = load_records(file.path, stored.fields)
            scores = [
                score.model_copy(update={"id": record.id, "text_sha256": record.text_sha256})
                for record, score in zip(records, stored.scores, strict=True)
            ]
            requests.append(Earlier(records, scores, stored.pseudonyms, file, stored.fields))
        return requests
    if not (folder / SELECTION_FILE).is_file():
        raise InputError(
            f"--previous {folder}: neither a run folder (with {MANIFEST_FILE}) "
            f"nor an erasure folder (with {SELECTION_FILE})"
        )
    selection = read_selection(folder)
    _erasure_files(folder, selection)
    records = _any_records([folder / "forget.jsonl"], selection.fields)
    by_text = _by_text(read_scores(folder / "scores.jsonl"), records)
    _require_scores(records, by_text)
    return [
        Earlier(
            records,
            [by_text[record.text_sha256] for record in records],
            pseudonyms_of(records, selection),
            source("earlier_forget", folder / "forget.jsonl"),
            selection.fields,
        )
    ]


def _scorer(policy: str) -> Scorer:
    from pri_engine.engine import Engine
    from pri_engine.policy import load_policy

    return Engine(load_policy(policy)).score_many


def _by_text(scores: Iterable[Score], records: Iterable[Record]) -> dict[str, Score]:
    """These records' scores. Where one text was scored twice, the higher risk stands."""
    wanted = {record.text_sha256 for record in records}
    by_text: dict[str, Score] = {}
    for score in scores:
        if score.text_sha256 and score.text_sha256 in wanted and score.pri is not None:
            known = by_text.get(score.text_sha256)
            if known is None or score.pri > (known.pri or 0):
                by_text[score.text_sha256] = score
    return by_text


def _require_scores(records: Sequence[Record], by_text: Mapping[str, Score]) -> None:
    missing = [record for record in records if record.text_sha256 not in by_text]
    if missing:
        more = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise InputError(
            f"{missing[0].location}: this record has no score{more}. It was not scored, its scan "
            "failed, or its text changed since. Run `pri-engine score` on this file again."
        )
