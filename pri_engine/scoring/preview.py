"""Which records an edit to a policy would move, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from typing import Unpack

from pri_engine.policy.authoring.changes import Change, find_changes
from pri_engine.policy.model import Policy, minimum_rule_name
from pri_engine.records import BrokenRecord, Record
from pri_engine.records.scores import Score
from pri_engine.scoring.engine import DetectorSettings, Engine, score_findings


@dataclass(frozen=True)
class Move:
    """A record whose level changes."""

    id: str
    old_level: str
    new_level: str
    old_pri: float
    new_pri: float
    why: list[str]


@dataclass
class Preview:
    records: int = 0
    rose: int = 0
    fell: int = 0
    """Records whose score changes, with or without their level."""
    moves: list[Move] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unscanned: list[str] = field(default_factory=list)


def preview(
    old: Policy,
    new: Policy,
    records: Iterable[Record | BrokenRecord],
    **detectors: Unpack[DetectorSettings],
) -> Preview:
    result = Preview()
    changes = [change for change in find_changes(old, new) if change.affects_scores]
    for was, now in _scores(old, new, records, detectors):
        result.records += 1
        if error := was.error or now.error:
            result.errors.append(error)
            continue
        result.unscanned += [name for name in was.unscanned if name not in result.unscanned]
        old_pri, new_pri = was.pri or 0.0, now.pri or 0.0
        result.rose += new_pri > old_pri
        result.fell += new_pri < old_pri
        if was.level != now.level:
            why = [*_finding_reasons(was, now), *_policy_reasons(was, now, changes)]
            levels = str(was.level), str(now.level)
            result.moves.append(Move(was.id, *levels, old_pri, new_pri, why))
    return result


def _scores(
    old: Policy, new: Policy, records: Iterable[Record | BrokenRecord], detectors: DetectorSettings
) -> Iterator[tuple[Score, Score]]:
    """Each record is scanned once, unless the edit changes what is looked for."""
    first, second = tee(records)
    before = Engine(old, **detectors).score_many(first)
    if _sought(old) != _sought(new):
        yield from zip(before, Engine(new, **detectors).score_many(second), strict=True)
        return
    for was, record in zip(before, second, strict=True):
        if isinstance(record, BrokenRecord) or was.error:
            yield was, was
        else:
            yield was, score_findings(new, record, [*was.findings, *was.ignored], was.detectors)


def _sought(policy: Policy) -> object:
    return policy.attributes.keys(), policy.patterns, policy.redefined


def _finding_reasons(was: Score, now: Score) -> Iterator[str]:
    verdicts = {"allowed": "allowed", "low_confidence": "below the confidence threshold"}
    for name in sorted(set(now.attributes) - set(was.attributes)):
        ignored = next((f.reason for f in was.ignored if f.attribute == name), None)
        yield f"{name} is no longer {verdicts[ignored]}." if ignored else f"{name} is now found."
    for name in sorted(set(was.attributes) - set(now.attributes)):
        ignored = next((f.reason for f in now.ignored if f.attribute == name), None)
        yield f"{name} is now {verdicts[ignored]}." if ignored else f"{name} is no longer found."
    yield from (f"Rule {rule} now fires." for rule in now.rules if rule not in was.rules)
    yield from (f"Rule {rule} no longer fires." for rule in was.rules if rule not in now.rules)


def _policy_reasons(was: Score, now: Score, changes: list[Change]) -> Iterator[str]:
    """The edits that bear on this record and that its findings do not already tell."""
    shared = set(was.attributes) & set(now.attributes)
    fired = set(was.rules) & set(now.rules)
    by_formula = was.pri == was.formula_pri or now.pri == now.formula_pri
    formula_matters = by_formula and was.formula_pri != now.formula_pri
    for change in changes:
        match change.path:
            case ("lambda" | "weighting",) | ("weights", _):
                applies = formula_matters
            case ("attributes", name, "factors" | "weights", _):
                applies = formula_matters and name in shared
            case ("attributes", name, "class"):
                applies = name in shared
            case ("classes", name, "minimum"):
                applies = minimum_rule_name(str(name)) in fired
            case ("rules", name, "minimum") | ("conditions", name, _, *_):
                applies = name in fired
            case ("levels", name):
                applies = name in (was.level, now.level)
            case _:
                applies = False
        if applies:
            yield change.text
