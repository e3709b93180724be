"""A policy's test file, NAME.test.yaml, which lies beside NAME.yaml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pri_engine.policy.checks import Fault, unknown
from pri_engine.policy.file import Section, Share, Text
from pri_engine.policy.model import Policy
from pri_engine.policy.terms import term_fault
from pri_engine.yamlfile import KeyPath, Problem, read_document
from pri_engine.yamlfile.problems import at_most

Names = Annotated[list[Text], Field(min_length=1)]

_TEST_SUFFIX = re.compile(r"\.test(\.ya?ml)$", re.IGNORECASE)


class Expectation(Section):
    """All that is given must hold."""

    level: Text | None = None
    """The level, such as high."""
    pri: Share | None = None
    """The score, give or take 0.005."""
    at_least: Share | None = None
    """The lowest acceptable score."""
    at_most: Share | None = None
    """The highest acceptable score."""
    rules: Names | None = None
    """Rules, conditions or class minimums that must fire."""
    not_rules: Names | None = None
    """Those that must not fire."""
    finds: Names | None = None
    """Attributes that must count."""
    does_not_find: Names | None = None
    """Attributes that must not count."""
    outranks: Names | None = None
    """Names of other cases that must score lower than this one."""


class PolicyCase(Section):
    """A text or a list of attributes, and what the policy must make of it."""

    name: Text
    """What this case shows."""
    text: Text | None = Field(default=None, repr=False)
    """A text to scan. Use invented people."""
    attributes: list[Text] | None = None
    """Attributes in place of a text, such as [name, health, age:under_14]."""
    expect: Expectation = Expectation()


class CaseFile(Section):
    """Tests for the UnPII policy of the same name, run by `pri-engine policy test`."""

    version: Literal[1] = 1
    """The version of this file format."""
    cases: list[PolicyCase] = Field(default_factory=list)


def case_file_of(policy_file: Path) -> Path:
    return policy_file.with_name(f"{policy_file.stem}.test{policy_file.suffix or '.yaml'}")


def policy_of(path: Path) -> Path:
    """The policy that a test file tests. A policy's own path is returned as it is."""
    return path.with_name(_TEST_SUFFIX.sub(r"\1", path.name))


def read_cases(
    path: Path, policy: Policy, text: str | None = None
) -> tuple[dict[str, tuple[PolicyCase, str]], list[Problem]]:
    """Each case with its `file:line`, by name; and the file's problems."""
    document = read_document(path, CaseFile, text=text)
    cases = document.model.cases if document.model else []
    if document.problems:  # with parts dropped, the checks below would mislead
        return {}, document.problems
    problems = at_most(
        Problem(document.places[at], m, fix) for at, m, fix in _faults(cases, policy)
    )
    lines = (document.places["cases", index].line for index in range(len(cases)))
    return {c.name: (c, f"{path}:{line}") for c, line in zip(cases, lines, strict=True)}, problems


def _faults(cases: list[PolicyCase], policy: Policy) -> Iterator[Fault]:
    """A misspelt name would make a case pass, or fail, for the wrong reason."""
    outranked = {name for case in cases for name in case.expect.outranks or ()}
    names = [case.name for case in cases]
    seen = set()
    for index, case in enumerate(cases):
        at = ("cases", index)
        if case.name in seen:
            yield (*at, "name"), "another case has this name", "choose another"
        seen.add(case.name)
        if (case.text is None) == (case.attributes is None):
            yield at, "a case needs either 'text' or 'attributes'", "give exactly one of them"
        if case.expect == Expectation() and case.name not in outranked:
            yield at, "this case expects nothing, so it cannot fail", "add 'expect: {level: high}'"
        for position, term in enumerate(case.attributes or ()):
            if fault := term_fault(term, policy.attributes):
                yield (*at, "attributes", position), *fault
        yield from _unknown_names(case.expect, policy, names, (*at, "expect"))


def _unknown_names(
    expect: Expectation, policy: Policy, cases: list[str], at: KeyPath
) -> Iterator[Fault]:
    attributes = list(policy.attributes)
    for key, kind, given, known in (
        ("level", "level", [expect.level] if expect.level else [], policy.level_names),
        ("rules", "rule", expect.rules, policy.rule_names),
        ("not_rules", "rule", expect.not_rules, policy.rule_names),
        ("finds", "attribute", expect.finds, attributes),
        ("does_not_find", "attribute", expect.does_not_find, attributes),
        ("outranks", "case", expect.outranks, cases),
    ):
        for name in given or ():
            yield from unknown(kind, name, known, (*at, key))
