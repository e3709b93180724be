"""Tries a policy's unsaved text: its score for a text, its tests, and its effect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.policy import Policy, load_policy
from pri_engine.policy.authoring.case_file import case_file_of, policy_of
from pri_engine.policy.authoring.cases import CaseResult, run_cases
from pri_engine.policy.authoring.changes import Change, find_changes
from pri_engine.policy.authoring.compare import with_identifiers_of
from pri_engine.policy.explain import Explanation, explain
from pri_engine.policy.load import draft_policy
from pri_engine.records import BrokenRecord, Record, read_records, to_record
from pri_engine.records.display import Mark, Piece, pieces
from pri_engine.request.law import LAWS
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import text_of
from pri_engine.request.register.workspace import CorpusSource
from pri_engine.scoring.preview import Preview, preview

_LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Trial:
    """One text under one policy."""

    pieces: list[Piece]
    explanation: Explanation
    classes: dict[str, tuple[str, str]]
    """For each attribute found, its class in this text and the citation."""


@dataclass(frozen=True)
class Effect:
    changes: list[Change]
    records: Preview


def try_text(policy: Policy, text: str) -> Trial:
    if len(text) > _LONGEST_TEXT:
        raise InputError(
            f"The text is too long to try here: the limit is {_LONGEST_TEXT:,} letters."
        )
    record = to_record(text)
    explanation = explain(policy, record, engine_for(policy).score(record), show_values=True)
    marks = [
        Mark(one.start, one.end, "other" if one.ignored else "match", one.attribute)
        for one in explanation.findings
    ]
    classes = {}
    for one in explanation.contributions:
        classes[one.attribute] = one.definition.class_title, one.definition.citation
        for condition in (policy.conditions[name] for name in one.conditions):
            title = policy.classes[condition.legal_class].title or condition.legal_class
            classes[one.attribute] = title, condition.citation
    return Trial(pieces(record.answer, marks), explanation, classes)


def compare_laws(text: str, own: Policy | None = None) -> dict[str, Trial]:
    """Each law's preset also finds the identifiers of the `own` policy."""
    presets = {law: load_policy(law) for law in LAWS}
    return {
        law: try_text(with_identifiers_of(own, preset) if own else preset, text)
        for law, preset in presets.items()
    }


def run_tests(path: Path, text: str) -> list[CaseResult]:
    """`text` is the unsaved policy, or the unsaved tests, as `path` says."""
    tests = case_file_of(policy_of(path))
    if not (text if path == tests else text_of(tests)).strip():
        return []
    return run_cases(path, lambda loaded: engine_for(loaded).score, text).cases


def effect_of(
    path: Path, text: str, source: CorpusSource, on_progress: Callable[[int], None]
) -> Effect:
    """What saving this text would do to the corpus. It scans every record."""
    old, new = load_policy(path), draft_policy(path, text)

    def records() -> Iterator[Record | BrokenRecord]:
        read = read_records(
            source.paths, source.fields, encoding=source.encoding, exclude=source.exclude
        )
        for done, record in enumerate(read, 1):
            yield record
            on_progress(done)

    return Effect(find_changes(old, new), preview(old, new, records(), **source.detectors))
