"""Warnings: things that a valid policy does which its author is unlikely to want."""

import math
from collections.abc import Iterator
from datetime import date
from itertools import islice, product
from statistics import median

from pri_engine.attributes import ATTRIBUTES
from pri_engine.policy.checks import Fault
from pri_engine.policy.model import ORDINARY, Policy, Rule
from pri_engine.policy.patterns import backtracks, pasted_from_code
from pri_engine.policy.risk import assess, risk_index, term_of
from pri_engine.policy.terms import CLASS, parse_attributes
from pri_engine.yamlfile.problems import KeyPath, Problem, nearest

_SATURATED = 0.85
# The built-in detectors report a name found by its word lists with about this confidence.
_USUAL_CONFIDENCE = 0.7
_MOST_WAYS = 200
_MOST_SLOW_PATTERNS = 5


def lint(policy: Policy, today: date, *, is_whole: bool = True) -> list[Problem]:
    """If faulty entries were left out of the policy, a class may only seem to have no members."""
    faults = [
        *_weights(policy),
        *_zero_factors(policy),
        *_saturation(policy),
        *_thresholds(policy),
        *_level_names(policy),
        *_identifiers(policy),
        *islice(_slow_patterns(policy), _MOST_SLOW_PATTERNS),
        *(_classes(policy) if is_whole else ()),
        *_clauses(policy),
        *_expired(policy, today),
    ]
    warnings = {Problem(policy.places[at], what, fix, "warning") for at, what, fix in faults}
    return sorted({*warnings, *pasted_patterns(policy)})


def pasted_patterns(policy: Policy) -> Iterator[Problem]:
    """These do not stop a stored policy from loading, so a scan must warn of them too."""
    for name, attribute in policy.attributes.items():
        for index, pattern in enumerate(attribute.patterns):
            if pasted := pasted_from_code(pattern):
                outcome = "never" if pasted.certain else "only"
                message = f"{pasted.cause}, so {name} is {outcome} found"
                message += "" if pasted.certain else " with them around it"
                fix = "write '" + pasted.meant.replace("'", "''") + "'"
                place = policy.places["attributes", name, "patterns", index]
                yield Problem(place, message, fix, "error" if pasted.certain else "warning")


def _weights(policy: Policy) -> Iterator[Fault]:
    changed = {factor: weight for factor, weight in policy.weights.items() if weight != 1}
    if policy.weighting == "relative":
        if changed and len(set(policy.weights.values())) == 1:
            message = "equal weights change nothing, so cannot reorder attributes"
            yield ("weights",), message, "raise only the factors that matter more"
        return
    for factor, weight in changed.items():
        if weight:
            message = (
                f"the weight on {factor} cannot reorder attributes: with 'weighting: product' it "
                "multiplies them all by the same number"
            )
            yield ("weights", factor), message, "add the line 'weighting: relative'"
    sets: dict[KeyPath, dict[str, float]] = {("weights",): policy.weights}
    sets |= {("attributes", name, "weights"): a.weights for name, a in policy.attributes.items()}
    for at, weights in sets.items():
        for factor in (factor for factor, weight in weights.items() if weight == 0):
            message = "with 'weighting: product', a weight of 0 wipes out the other six factors"
            yield (*at, factor), message, "to leave a factor out, use 'weighting: relative'"


def _zero_factors(policy: Policy) -> Iterator[Fault]:
    for name, attribute in policy.attributes.items():
        for factor, value in attribute.factors.items():
            if value == 0 and policy.weights_of(name)[factor]:
                message = f"a zero factor: {factor} at 0 wipes out {name}'s other six factors"
                yield ("attributes", name, "factors", factor), message, "use a low value, like 0.1"


def _saturation(policy: Policy) -> Iterator[Fault]:
    pair = risk_index(policy.lambda_, [0, 0])
    typical = median([term_of(policy, name) for name in policy.attributes] or [0])
    if pair >= _SATURATED:
        message = (
            f"lambda saturates nearly everything: any two attributes score {pair:.2f} or more, "
            "so scores hardly differ"
        )
        yield ("lambda",), message, "keep it near the presets' 0.025"
    elif risk_index(policy.lambda_, [typical]) >= _SATURATED:
        message = f"these weights saturate scores: most attributes alone score over {_SATURATED}"
        yield ("weights",), message, "lower them, or use 'weighting: relative'"
    if policy.lambda_ == 0:
        message = "with lambda at 0, a name or a date of birth scores next to nothing"
        yield ("lambda",), message, "keep it near the presets' 0.025"


def _thresholds(policy: Policy) -> Iterator[Fault]:
    thresholds: dict[KeyPath, float | None] = {("min_confidence",): policy.min_confidence}
    for name, attribute in policy.attributes.items():
        thresholds["attributes", name, "min_confidence"] = attribute.min_confidence
    for at, threshold in thresholds.items():
        if threshold is not None and threshold > _USUAL_CONFIDENCE:
            message = "this threshold drops many true findings, and their records may score 0"
            yield at, message, f"keep it at {_USUAL_CONFIDENCE} or below, or check with policy diff"


def _level_names(policy: Policy) -> Iterator[Fault]:
    usual = ["low", "medium", "high", "critical"]
    for name in policy.levels:
        meant = nearest(name, usual)
        if name not in usual and meant in policy.levels and meant not in name:
            message = f"this adds a level '{name}' beside '{meant}'"
            yield ("levels", name), message, f"did you mean '{meant}'?"


def _identifiers(policy: Policy) -> Iterator[Fault]:
    for name, attribute in policy.attributes.items():
        if name not in ATTRIBUTES and not attribute.patterns:
            message = (
                f"'{name}' has no patterns, so it is never found, unless by a detector of yours"
            )
            yield ("attributes", name), message, r"add a line such as patterns: ['EMP-\d{6}']"


def _slow_patterns(policy: Policy) -> Iterator[Fault]:
    for name, attribute in policy.attributes.items():
        for index, pattern in enumerate(attribute.patterns):
            if backtracks(pattern):
                message = "this pattern backtracks: some records would time out and get no score"
                fix = "avoid a repeat inside a repeat, as in (a+)+, and choices that overlap"
                yield ("attributes", name, "patterns", index), message, fix


def _members(policy: Policy, legal_class: str) -> list[str]:
    return [name for name, entry in policy.attributes.items() if entry.legal_class == legal_class]


def _can_occur(policy: Policy, term: str) -> bool:
    head, _, tail = term.partition(":")
    if head == CLASS:
        given = any(condition.legal_class == tail for condition in policy.conditions.values())
        return given or bool(_members(policy, tail))
    return head in ATTRIBUTES or head in policy.patterns or head not in policy.attributes


def _classes(policy: Policy) -> Iterator[Fault]:
    for name in policy.classes:
        if name != ORDINARY and not _can_occur(policy, f"{CLASS}:{name}"):
            meant = nearest(name, set(policy.classes) - {name})
            fix = f"did you mean '{meant}'?" if meant else f"give an attribute 'class: {name}'"
            yield ("classes", name), f"no attribute is in class '{name}', so it never applies", fix


def _clauses(policy: Policy) -> Iterator[Fault]:
    for section, clauses in (("conditions", policy.conditions), ("rules", policy.rules)):
        for name, clause in clauses.items():
            absent = [g for g in clause.when if not any(_can_occur(policy, term) for term in g)]
            if absent:
                message = f"'{name}' can never fire: no record can hold {' or '.join(absent[0])}"
                yield (section, name), message, "give it patterns or members, or change 'when'"
            elif isinstance(clause, Rule) and clause.minimum <= (low := _lowest(policy, clause)):
                message = f"'{name}' never changes a score: such records already reach {low:.3f}"
                if policy.sets(section, name):
                    yield (section, name, "minimum"), message, "raise its minimum, or remove it"


def _lowest(policy: Policy, rule: Rule) -> float:
    """The least that a record meeting the rule scores without it; 0 where that is hard to tell."""
    terms = {term for group in rule.when for term in group}
    too_many = math.prod(map(len, rule.when)) > _MOST_WAYS
    if too_many or any(term.partition(":")[0] not in policy.attributes for term in terms):
        return 0
    scores = []
    for way in product(*rule.when):
        result = assess(policy, parse_attributes(way, policy.attributes))
        others = (
            minimum for name, minimum in result.minimums if policy.rules.get(name) is not rule
        )
        scores.append(max([result.formula_pri, *others]))
    return min(scores)


def _expired(policy: Policy, today: date) -> Iterator[Fault]:
    for index, entry in enumerate(policy.allow):
        if entry.expires < today:
            message = f"this allow-list entry expired on {entry.expires}, so its value counts again"
            yield ("allow", index, "expires"), message, "review it, then renew or remove it"
