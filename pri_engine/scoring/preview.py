"""Which records an edit to a policy would move, and why. Each record is scanned once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from typing import Unpack

from pri_engine.detect.base import LABELLED
from pri_engine.detect.merge import Coverage
from pri_engine.detect.recognizers.policy import PolicyRecognizer
from pri_engine.errors import ScanError
from pri_engine.policy.authoring.changes import Change, find_changes
from pri_engine.policy.load import BASE, load_policy
from pri_engine.policy.model import Policy, minimum_rule_name
from pri_engine.records import BrokenRecord, Record
from pri_engine.records.scores import Finding, Score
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
    before, after = _Rescorer(old), _Rescorer(new)
    to_scan, to_rescore = tee(records)
    scans = Engine(load_policy(BASE), **detectors).score_many(to_scan)
    for record, scan in zip(to_rescore, scans, strict=True):
        result.records += 1
        if isinstance(record, BrokenRecord) or scan.error:
            result.errors.append(str(scan.error))
            continue
        result.unscanned += [name for name in record.unscanned if name not in result.unscanned]
        try:
            was, now = before.score(record, scan), after.score(record, scan)
        except ScanError as error:
            result.errors.append(f"{record.location}: {error}")
            continue
        old_pri, new_pri = was.pri or 0.0, now.pri or 0.0
        result.rose += new_pri > old_pri
        result.fell += new_pri < old_pri
        if was.level != now.level:
            why = [*_finding_reasons(was, now), *_policy_reasons(was, now, changes)]
            levels = str(was.level), str(now.level)
            result.moves.append(Move(record.id, *levels, old_pri, new_pri, why))
    return result


class _Rescorer:
    """Gives the score that a scan under the policy would, from a scan without its patterns."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._recognizers = [PolicyRecognizer(*item) for item in policy.patterns.items()]

    def score(self, record: Record, scan: Score) -> Score:
        built_in, found = scan.detectors[0], [*scan.findings, *scan.ignored]
        redefined = self._policy.redefined
        found = [f for f in found if f.detector != built_in or f.attribute not in redefined]
        for name, text in record.fields.items():
            hits = [hit for recognizer in self._recognizers for hit in recognizer.hits(text)]
            claimed = Coverage((hit.start, hit.end) for hit in hits)
            # As in a scan, an identifier replaces a guess at the same text.
            found = [
                f
                for f in found
                if (f.field, f.detector) != (name, built_in)
                or f.confidence >= LABELLED
                or not claimed.holds(f.start, f.end)
            ]
            found += [Finding(**hit._asdict(), field=name, detector=built_in) for hit in hits]
        return score_findings(self._policy, record, found, scan.detectors, scan.unread_languages)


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
