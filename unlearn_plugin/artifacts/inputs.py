"""Reads everything that `run` and `verify` are given, before any model is loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pri_engine import InputError, read_scores
from pri_engine.records import Record, load_records
from pri_engine.request.selection import SELECTION_FILE, Selection, read_selection
from unlearn_plugin.artifacts.earlier import Earlier, read_previous
from unlearn_plugin.artifacts.erasure_folder import (
    erasure_files,
    pseudonyms_of,
    readable_records,
    requested_in,
    rest_of_corpus,
)
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.roles import Role
from unlearn_plugin.data.joining import require_scores, scores_for
from unlearn_plugin.data.record_sets import DEFAULT_POLICY, RecordSets, scorer_for
from unlearn_plugin.data.wording import count

_FIELDS_NAMED = 10


@dataclass(frozen=True)
class Inputs(RecordSets):
    """A run's records, and the files that they came from."""

    previous: Sequence[Earlier] = ()
    selection: Selection | None = None
    undecided: Sequence[Record] = ()
    """An erasure folder's records in review or on hold."""
    policy_source: str | None = None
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
        return notes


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
        files = erasure_files(folder, selection)
        forget = folder / "forget.jsonl"
        undecided = readable_records([folder / "review.jsonl", folder / "held.jsonl"], fields)
        if not any(person.forget for person in selection.people):
            raise InputError(f"{folder}: no record was selected, so there is nothing to forget")
        if not policy:
            scores = scores or folder / "scores.jsonl"

    forget_records = load_records(forget, fields)
    unrehearsed = _measuring_records(others, fields)
    unseen = _measuring_records(holdout, fields)
    kept = load_records(retain, fields) if retain else []
    if folder and not retain:
        kept = rest_of_corpus(folder, fields, unrehearsed)
    earlier = read_previous(previous or (), forget_records)

    scorer = None if scores else scorer_for(policy or DEFAULT_POLICY)
    by_text = scores_for(
        scorer(forget_records) if scorer else read_scores(str(scores)),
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
        pseudonyms=pseudonyms_of(forget_records, selection) if selection else (),
        requested=requested_in(folder, selection) if folder and selection else (),
        selection=selection,
        undecided=undecided,
        policy_source=policy or (selection.policy_source if selection else None),
        fields=fields,
        files=[*files, *(request.file for request in earlier)],
        left_out=left_out,
        scorer=scorer,
    )


def undecided_counts(inputs: Inputs) -> tuple[int, int]:
    """Records in review and on hold. An unreadable line is in review, and belongs to nobody."""
    outputs = inputs.selection.outputs if inputs.selection else []
    counts = {file.path: file.records or 0 for file in outputs}
    return counts.get("review.jsonl", 0), counts.get("held.jsonl", 0)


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
