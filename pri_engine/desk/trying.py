"""Tries a policy's unsaved text: its mistakes, its score for a text, its tests, and its effect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.policy import Policy, load_policy
from pri_engine.policy.authoring.case_file import case_file_of, policy_of, read_cases
from pri_engine.policy.authoring.cases import CaseResult, run_cases
from pri_engine.policy.authoring.changes import Change, find_changes
from pri_engine.policy.authoring.validate import find_problems
from pri_engine.policy.explain import Explanation, explain
from pri_engine.policy.load import read_policy
from pri_engine.records import BrokenRecord, Record, read_records, to_record
from pri_engine.records.display import Mark, Piece, pieces
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import draft_beside, placed_in, text_of
from pri_engine.request.register.workspace import Source
from pri_engine.scoring.preview import Preview, preview
from pri_engine.yamlfile import FileProblems, Problem

LAWS = ("gdpr", "ccpa", "pipl")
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


def policy_problems(path: Path, text: str, today: date) -> list[Problem]:
    """What would be wrong with a policy, or its test file, if it held this text."""
    with draft_beside(path, text) as draft:
        if policy_of(path) == path:
            problems = find_problems(str(draft), today)
        else:
            problems = read_cases(draft, load_policy(policy_of(path)))[1]
    return [placed_in(path, draft, problem) for problem in problems]


def draft_policy(path: Path, text: str) -> Policy:
    with draft_beside(path, text) as draft:
        policy, problems = read_policy(draft)
    if problems or policy is None:
        raise FileProblems(placed_in(path, draft, problem) for problem in problems)
    return policy.model_copy(update={"name": path.stem}) if policy.name == draft.stem else policy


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


def compare_laws(text: str) -> dict[str, Trial]:
    return {law: try_text(load_policy(law), text) for law in LAWS}


def run_tests(path: Path, text: str) -> list[CaseResult]:
    """`text` is the unsaved policy, or the unsaved tests, as `path` says."""
    policy, tests = policy_of(path), case_file_of(policy_of(path))
    texts = {policy: text_of(policy), tests: text_of(tests), path: text}
    if not texts[tests].strip():
        return []
    with draft_beside(policy, texts[policy]) as draft:
        try:
            case_file_of(draft).write_text(texts[tests], "utf-8")
            return run_cases(draft, lambda loaded: engine_for(loaded).score).cases
        except FileProblems as error:
            named = (placed_in(policy, draft, problem) for problem in error.problems)
            raise FileProblems(placed_in(tests, case_file_of(draft), p) for p in named) from None
        finally:
            case_file_of(draft).unlink(missing_ok=True)


def effect_of(path: Path, text: str, source: Source, on_progress: Callable[[int], None]) -> Effect:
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
