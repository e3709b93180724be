"""Reads everything that `run` and `verify` are given, before any model is loaded."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pri_engine import InputError, Score, load_policy, read_scores
from pri_engine.policy import PRESETS, Policy
from pri_engine.records import Record, load_records
from pri_engine.records.scores import PolicyStamp
from pri_engine.request.cases import OpenCase
from pri_engine.request.selection import SELECTION_FILE, Selection
from unlearn_plugin.artifacts.chain import ChainLink, read_links
from unlearn_plugin.artifacts.earlier import Earlier, read_previous
from unlearn_plugin.artifacts.erasure_folder import (
    erasure_files,
    open_erasure,
    pseudonyms_of,
    requested_in,
)
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.manifest import AUDIT_FILE, FORGET_FILE
from unlearn_plugin.artifacts.roles import Role
from unlearn_plugin.data.joining import require_scores, scores_for
from unlearn_plugin.data.record_sets import DEFAULT_POLICY, RecordSets, scorer_for
from unlearn_plugin.data.wording import count

_FIELDS_NAMED = 10


@dataclass(frozen=True)
class Inputs(RecordSets):
    """A run's records, and the files that they came from."""

    previous: Sequence[Earlier] = ()
    unread: Sequence[Earlier] = ()
    """Earlier requests that were purged, and whose sealed copy is gone or was not opened."""
    links: Sequence[ChainLink] = ()
    case: Path | None = None
    selections: Sequence[Selection] = ()
    """One for each request of the case."""
    undecided: Sequence[Record] = ()
    """A case's records in review or on hold."""
    policy_sources: Sequence[str] = ()
    fields: Sequence[str] = ()
    files: Sequence[Source] = ()
    left_out: Mapping[Role, int] = field(default_factory=dict)
    """How many records of each other set were dropped from it, as they are to be forgotten."""

    @property
    def warnings(self) -> list[str]:
        notes = [
            f"left {count(number, 'record')} out of the {role} set, since this request or an "
            "earlier one asks to forget the same text"
            for role, number in self.left_out.items()
        ]
        unread = dict.fromkeys(name for record in self.forget for name in record.unscanned)
        if unread and not self.scorer:  # which says so itself
            notes.append(
                "text in these fields of the forget set is neither unlearned nor tested: "
                f"{', '.join(list(unread)[:_FIELDS_NAMED])}. See --field."
            )
        if people := sum(request.unread_people for request in self.unread):
            advice = ". Give --key-file" * any(request.sealed for request in self.unread)
            notes.append(
                f"the records of {count(people, 'person', 'people')} of earlier requests were "
                f"purged, so they are not tested again, and may come back{advice}"
            )
        return notes


def load_inputs(
    forget: Path | Sequence[Record],
    *,
    retain: Path | Sequence[Record] | None = None,
    scores: Path | Iterable[Score] | None = None,
    policy: str | None = None,
    utility: Path | None = None,
    rephrasings: Path | None = None,
    holdout: Path | None = None,
    others: Path | None = None,
    previous: Sequence[Path] | None = None,
    key_file: Path | None = None,
    fields: Sequence[str] | None = None,
) -> Inputs:
    """Read and join the files. `forget` is records, their file, or a case or audit folder."""
    if scores and policy:
        raise InputError("give --scores or --policy, not both")
    if isinstance(forget, Path) and (forget / AUDIT_FILE).is_file():
        forget /= FORGET_FILE
    case = _case_at(forget, key_file) if isinstance(forget, Path) else None
    fields = tuple(fields or (case.batch.fields if case else ()))
    selections = case.selections if case else []
    files = erasure_files(case) if case else []
    forget_records = case.records("forget") if case else _records(forget, fields)
    undecided = [*case.records("review"), *case.records("held")] if case else []
    unrehearsed = _measuring_records(others, fields)
    unseen = _measuring_records(holdout, fields)
    kept = _records(retain, fields)
    if case and retain is None:
        # The case keeps everyone else, so --others can only be a part of them that is set aside.
        aside = {record.text_sha256 for record in unrehearsed}
        kept = [record for record in case.records("retain") if record.text_sha256 not in aside]
    requests = read_previous(previous or (), forget_records, key_file)
    earlier = [request for request in requests if request.records]

    known_scores = read_scores(scores) if isinstance(scores, Path) else scores
    if case and not (policy or scores):
        known_scores = case.scores()
    scorer = scorer_for(policy or DEFAULT_POLICY) if known_scores is None else None
    by_text = scores_for(
        scorer(forget_records) if scorer else known_scores or (),
        [*forget_records, *kept, *unrehearsed, *unseen, *undecided],
    )
    require_scores(forget_records, by_text)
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

    given: dict[Role, object] = {
        "forget": None if case else forget,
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
        if isinstance(path, Path) and (role, path.resolve()) not in known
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
        unread=[request for request in requests if not request.records],
        links=read_links(previous or ()),
        pseudonyms=pseudonyms_of(forget_records, selections) if case else (),
        requested=requested_in(case) if case else (),
        case=case.folder if case else None,
        selections=selections,
        undecided=undecided,
        policy_sources=[policy] if policy else [one.policy_source for one in selections],
        fields=fields,
        files=[*files, *(file for one in requests for file in (one.file, *one.sealed))],
        left_out=left_out,
        scorer=scorer,
    )


def policy_with(stamp: PolicyStamp, sources: Sequence[str] = ()) -> Policy | None:
    """The very policy that made a score. An edited one's classes and citations would mislead."""
    for name in dict.fromkeys([*sources, *({stamp.name} & set(PRESETS))]):
        with suppress(InputError):
            if (policy := load_policy(name)).sha256 == stamp.sha256:
                return policy
    return None


def _case_at(path: Path, key_file: Path | None) -> OpenCase | None:
    # Without its selection.json, a case folder must not be read as so many files to forget.
    if not any((path / name).is_file() for name in (SELECTION_FILE, FORGET_FILE)):
        return None
    case = open_erasure(path, key_file)
    if not any(person.forget for one in case.selections for person in one.people):
        raise InputError(f"{path}: no record was selected, so there is nothing to forget")
    return case


def _records(given: Path | Sequence[Record] | None, fields: Sequence[str]) -> list[Record]:
    return load_records(given, fields) if isinstance(given, Path) else list(given or ())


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
