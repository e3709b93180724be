"""Edits to a policy's text, and what its author should know before saving them."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from anyascii import anyascii

from pri_engine.errors import InputError
from pri_engine.policy.authoring.cases import Scorer, run_cases
from pri_engine.policy.by_example import patterns_from
from pri_engine.policy.file import FACTORS
from pri_engine.policy.load import BASE, draft_policy, read_policy
from pri_engine.policy.model import Policy
from pri_engine.yamlfile import FileProblems
from pri_engine.yamlfile.editing import value_at, with_value

EDITABLE = ("class", "cite", "reason", *FACTORS, "min_confidence")
# A number that the company issues to one person: it identifies well, and reveals little.
_IDENTIFIER_FACTORS = dict(zip(FACTORS, (0.9, 0.3, 0.5, 0.8, 0.7, 0.5, 0.6), strict=True))


def set_attribute(text: str, attribute: str, key: str, value: str | None) -> str:
    """Set one of the EDITABLE keys as it was typed. None or nothing goes back to the inherited."""
    if key not in EDITABLE or not re.fullmatch(r"\w+", attribute):
        raise InputError(f"only these keys of an attribute can be set: {', '.join(EDITABLE)}")
    path = ("attributes", attribute, *(("factors", key) if key in FACTORS else (key,)))
    value = " ".join((value or "").split())
    if value and key in (*FACTORS, "min_confidence"):
        return with_value(text, path, _share(key, value))
    return with_value(text, path, value or None)


def _share(key: str, typed: str) -> float:
    typed = typed.replace(",", ".")
    if not re.fullmatch(r"\d*\.?\d+", typed) or float(typed) > 1:
        raise InputError(f"{key} takes a number from 0 to 1, such as 0.8")
    return float(typed)


def add_identifier(path: Path, text: str, name: str, examples: Iterable[str]) -> str:
    """Have values like these found. `name` is a known attribute, or a new one in any words."""
    attribute = "_".join(re.findall(r"[a-z\d]+", anyascii(name).lower()))
    if not attribute[:1].isalpha():
        raise InputError("give the identifier a name that starts with a letter")
    at, patterns = ("attributes", attribute), patterns_from(examples)
    if attribute not in draft_policy(path, text).attributes:
        return with_value(text, at, {"patterns": patterns, "factors": _IDENTIFIER_FACTORS})
    own = value_at(text, (*at, "patterns")) or []
    own = [own] if isinstance(own, str) else own
    return with_value(text, (*at, "patterns"), list(dict.fromkeys([*own, *patterns])))


def remove_attribute(text: str, attribute: str) -> str:
    """Remove an identifier of the policy's own, or all its changes to an inherited attribute."""
    return with_value(text, ("attributes", attribute), None)


def warnings_before_saving(
    path: Path, text: str, scorer_for: Callable[[Policy], Scorer]
) -> list[str]:
    """What is valid in the new text, but seldom meant. Raises FileProblems if it is not valid."""
    new = draft_policy(path, text)
    old = read_policy(path)[0] if path.exists() else None
    return [*(_surprises(old, new) if old else ()), *_failed_tests(path, text, scorer_for)]


def _surprises(old: Policy, new: Policy) -> Iterator[str]:
    was, now = (policy.files[1].stem if policy.files[1:] else BASE for policy in (old, new))
    if old.files[1:2] != new.files[1:2] and was != BASE:
        instead = "no law" if now == BASE else now
        yield (
            f"The policy no longer extends {was}, but {instead}. "
            f"The classes, minimum scores and citations of {was} will not apply."
        )
    if old.name != new.name:
        yield (
            f"The policy's name changes from {old.name} to {new.name}. "
            "Earlier scores and reports keep the old name."
        )
    for name in sorted(set(new.redefined) - set(old.redefined)):
        yield (
            f"With patterns and all seven factors, {name} is found by your patterns alone. "
            "To keep the built-in detection too, let one factor be inherited."
        )


def _failed_tests(path: Path, text: str, scorer_for: Callable[[Policy], Scorer]) -> Iterator[str]:
    try:
        cases = run_cases(path, scorer_for, text).cases
    except FileProblems as error:
        yield from (f"The policy's tests cannot run: {one.message}." for one in error.problems)
        return
    for case in cases:
        if case.failures:
            yield f"The test “{case.name}” fails: {'; '.join(case.failures)}."
