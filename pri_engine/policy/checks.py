"""Errors that show only once a policy's files are merged: names that refer to nothing, and gaps."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from pri_engine.attributes import ATTRIBUTES
from pri_engine.policy.file import FACTORS
from pri_engine.policy.merge import MergedFiles
from pri_engine.policy.model import NO_RISK, minimum_rule_name
from pri_engine.policy.patterns import pattern_error
from pri_engine.policy.terms import CLASS, parse_when, term_fault
from pri_engine.yamlfile.problems import KeyPath, Problem, at_most, did_you_mean, nearest, quoted

Fault = tuple[KeyPath, str, str]
"""Where, what is wrong, and the fix."""


def find_errors(merged: MergedFiles) -> list[Problem]:
    checks = (_attributes, _weights, _levels, _clauses, _allowances, _redaction)
    faults = (fault for check in checks for fault in check(merged))
    return at_most(Problem(merged.places[at], message, fix) for at, message, fix in faults)


def unknown(kind: str, name: str, known: Collection[str], at: KeyPath) -> Iterator[Fault]:
    if name not in known:
        yield at, f"there is no {kind} {quoted(name)}", did_you_mean(name, known)


def _lacks(merged: MergedFiles, entry: dict[str, Any], at: KeyPath, key: str) -> bool:
    return key not in entry and not merged.rejected & {at, (*at, key)}


def _attributes(merged: MergedFiles) -> Iterator[Fault]:
    for name, entry in merged.section("attributes").items():
        at = ("attributes", name)
        yield from _class_exists(merged, entry, at)
        for index, pattern in enumerate(entry.get("patterns", ())):
            if error := pattern_error(pattern):
                yield (*at, "patterns", index), *error
        given = entry.get("factors", {})
        missing = [f for f in FACTORS if _lacks(merged, given, (*at, "factors"), f)]
        meant = nearest(name, ATTRIBUTES)
        if name == CLASS:
            yield at, f"'{CLASS}' cannot be an attribute's name", "indent it under its attribute"
        elif missing and meant and "patterns" not in entry:
            yield at, f"there is no attribute {quoted(name)}", f"did you mean '{meant}'?"
        elif missing:
            fix = "a new attribute needs all seven under 'factors:', each from 0 to 1"
            yield at, f"{quoted(name)} lacks factors: {', '.join(missing)}", fix


def _class_exists(merged: MergedFiles, entry: dict[str, Any], at: KeyPath) -> Iterator[Fault]:
    if "class" in entry:
        yield from unknown("class", entry["class"], merged.names("classes"), (*at, "class"))


def _weights(merged: MergedFiles) -> Iterator[Fault]:
    shared = merged.section("weights")
    sets: dict[KeyPath, dict[str, float]] = {("weights",): shared}
    for name, entry in merged.section("attributes").items():
        if "weights" in entry:
            sets["attributes", name, "weights"] = shared | entry["weights"]
    for at, weights in sets.items():
        if not any(weights.values()):
            yield at, "every weight is 0", "give at least one factor a weight above 0"


def _levels(merged: MergedFiles) -> Iterator[Fault]:
    levels = merged.section("levels")
    if NO_RISK in levels:
        yield ("levels", NO_RISK), f"'{NO_RISK}' is kept for records with no findings", "remove it"
        return
    usual = [name for name in ("low", "medium", "high", "critical") if name in levels]
    by_start = sorted(levels, key=levels.__getitem__)
    for lower, upper in {*pairwise(usual), *pairwise(by_start)}:
        if levels[lower] >= levels[upper]:
            # Blame the line that was edited: the one in the file that last set any level.
            edited = merged.places["levels", lower].file == merged.places["levels",].file
            message = f"'{upper}' starts at {levels[upper]:g}, and '{lower}' at {levels[lower]:g}"
            yield (
                ("levels", lower if edited else upper),
                message,
                f"start '{upper}' above '{lower}'",
            )
    if levels[by_start[0]] > 0:
        yield ("levels", by_start[0]), "the lowest scores have no level", "start this level at 0"


def _clauses(merged: MergedFiles) -> Iterator[Fault]:
    taken = {minimum_rule_name(name) for name in merged.section("classes")}
    for section, needed in (("conditions", "class"), ("rules", "minimum")):
        for name, entry in merged.section(section).items():
            at = (section, name)
            if name in taken:
                yield at, f"the name {quoted(name)} is already in use", "choose another name"
            missing = [key for key in ("when", needed) if _lacks(merged, entry, at, key)]
            if missing:
                meant = nearest(name, set(merged.section(section)) - {name})
                fix = f"add it, or did you mean '{meant}'?" if meant else "add it"
                yield at, f"{quoted(name)} lacks {' and '.join(map(repr, missing))}", fix
            if entry.get("enabled", True):
                yield from _class_exists(merged, entry, at)
                yield from _terms(merged, entry, at)
        taken |= set(merged.section(section))


def _terms(merged: MergedFiles, entry: dict[str, Any], at: KeyPath) -> Iterator[Fault]:
    attributes, classes = merged.names("attributes"), merged.names("classes")
    for index, group in enumerate(parse_when(entry.get("when", ()))):
        for term in group:
            if term.startswith(f"{CLASS}:") and at[0] == "conditions":
                message = "a condition sets a class, so it cannot depend on one"
                yield (*at, "when", index), message, "name the attributes, or make this a rule"
            elif fault := term_fault(term, attributes, classes):
                never = "" if len(group) > 1 else f", so {quoted(str(at[1]))} can never fire"
                yield (*at, "when", index), fault[0] + never, fault[1]
    for index, name in enumerate(entry.get("applies_to", ())):
        yield from unknown("attribute", name, attributes, (*at, "applies_to", index))


def _allowances(merged: MergedFiles) -> Iterator[Fault]:
    attributes = merged.names("attributes")
    for index, entry in enumerate(merged.values.get("allow", ())):
        if "attribute" in entry:
            at = ("allow", index, "attribute")
            yield from unknown("attribute", entry["attribute"], attributes, at)


def _redaction(merged: MergedFiles) -> Iterator[Fault]:
    for section, one in (("attributes", "attribute"), ("classes", "class"), ("levels", "level")):
        for name in merged.section("redact").get(section, ()):
            yield from unknown(one, name, merged.names(section), ("redact", section, name))
