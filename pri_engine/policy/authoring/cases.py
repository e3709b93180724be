"""Runs a policy's test cases."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pri_engine.policy.authoring.case_file import (
    Expectation,
    PolicyCase,
    case_file_of,
    policy_of,
    read_cases,
)
from pri_engine.policy.load import draft_policy, find_policy, load_policy
from pri_engine.policy.model import Policy
from pri_engine.policy.risk import Assessment, assess, qualified
from pri_engine.policy.terms import parse_attributes
from pri_engine.records.files import open_text
from pri_engine.records.scores import Score
from pri_engine.yamlfile import FileProblems, Place, Problem

TOLERANCE = 0.005

Scorer = Callable[[str], Score]


@dataclass(frozen=True)
class CaseResult:
    name: str
    source: str
    pri: float
    level: str
    failures: list[str]


@dataclass(frozen=True)
class SuiteResult:
    policy: str
    file: str
    cases: list[CaseResult]

    @property
    def passed(self) -> bool:
        """A policy without cases has not been tested, so it does not pass."""
        return bool(self.cases) and not any(case.failures for case in self.cases)


def policy_files(target: str) -> list[Path]:
    """The policy that a preset's name, a policy file or a test file means; or a folder's."""
    try:
        return [policy_of(find_policy(target))]
    except ValueError:
        paths = sorted(Path(target).glob("*"))
        tests = [path for path in paths if path == case_file_of(policy_of(path))]
        if misnamed := [path for path in paths if path not in tests and _holds_cases(path)]:
            cause, fix = "these cases would not be run", "name the file POLICY.test.yaml"
            raise FileProblems(
                [Problem(Place(str(path)), cause, fix) for path in misnamed]
            ) from None
        if not tests:
            raise
        return [policy_of(path) for path in tests]


def _holds_cases(path: Path) -> bool:
    could_be_yaml = re.search(r"\.ya?ml\b|test[^.]*(?:\.json|\.txt)?$", path.name, re.IGNORECASE)
    if not (could_be_yaml and path.is_file()) or path.name.endswith(("~", ".swp")):
        return False
    with open_text(path) as text:
        return any(re.match(r'(?:\{? ?"cases"|cases)\s*:', line) for line in text)


def run_cases(
    file: Path, scorer_for: Callable[[Policy], Scorer], text: str | None = None
) -> SuiteResult:
    """`file` is a policy or its test file, and `text` an unsaved edit of it.

    `scorer_for` is called only if a case has a text, as loading detectors is slow.
    """
    path = case_file_of(policy_of(file))
    policy_text, tests = (None, text) if file == path else (text, None)
    policy = (
        load_policy(policy_of(file)) if policy_text is None else draft_policy(file, policy_text)
    )
    cases, problems = read_cases(path, policy, tests) if tests or path.exists() else ({}, [])
    if problems:
        raise FileProblems(problems)
    has_text = any(case.text for case, _ in cases.values())
    scorer = scorer_for(policy) if has_text else None
    outcomes = {name: _assess(policy, case, scorer) for name, (case, _) in cases.items()}
    results = []
    for name, (case, source) in cases.items():
        got = outcomes[name]
        failures = [*_score_failures(case.expect, got, outcomes), *_name_failures(case.expect, got)]
        results.append(CaseResult(name, source, got.pri, got.level, failures))
    return SuiteResult(policy.name, str(path), results)


def _assess(policy: Policy, case: PolicyCase, scorer: Scorer | None) -> Assessment:
    if case.text and scorer:
        return assess(policy, qualified(scorer(case.text).findings))
    return assess(policy, parse_attributes(case.attributes or (), policy.attributes))


def _score_failures(
    expect: Expectation, got: Assessment, others: Mapping[str, Assessment]
) -> Iterator[str]:
    if expect.level is not None and got.level != expect.level:
        yield f"expected level {expect.level}, got {got.level} ({got.pri:.3f})"
    if expect.pri is not None and abs(got.pri - expect.pri) > TOLERANCE:
        yield f"expected a score of {expect.pri:g}, got {got.pri:.3f}"
    if expect.at_least is not None and got.pri < expect.at_least:
        yield f"expected at least {expect.at_least:g}, got {got.pri:g}"
    if expect.at_most is not None and got.pri > expect.at_most:
        yield f"expected at most {expect.at_most:g}, got {got.pri:g}"
    for name in expect.outranks or ():
        if got.pri <= others[name].pri:
            yield f"expected to outrank '{name}' ({others[name].pri:.3f}), got {got.pri:.3f}"


def _name_failures(expect: Expectation, got: Assessment) -> Iterator[str]:
    fired, found = ", ".join(got.rules) or "none", ", ".join(got.attributes) or "nothing"
    for rule in sorted(set(expect.rules or ()) - set(got.rules)):
        yield f"expected {rule} to fire; fired: {fired}"
    for rule in sorted(set(expect.not_rules or ()) & set(got.rules)):
        yield f"expected {rule} not to fire, but it did"
    for attribute in sorted(set(expect.finds or ()) - set(got.attributes)):
        yield f"expected to find {attribute}; found: {found}"
    for attribute in sorted(set(expect.does_not_find or ()) & set(got.attributes)):
        yield f"expected not to find {attribute}, but did"
