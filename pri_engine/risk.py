"""The PII Risk Index, and the policy's rules on top of it. Pure functions."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from pri_engine.errors import InputError
from pri_engine.policy.file import FACTORS
from pri_engine.policy.model import Policy, minimum_rule_name
from pri_engine.policy.terms import CLASS, is_met, terms_of
from pri_engine.scores import Finding, IgnoredFinding

K = len(FACTORS)
DECIMALS = 6


def risk_index(lambda_: float, terms: Sequence[float]) -> float:
    """PRI = tanh(λ·k·l + Σ_i term_i), for a record with l distinct attributes."""
    return math.tanh(lambda_ * K * len(terms) + math.fsum(terms))


def factor_term(a: Mapping[str, float], w: Mapping[str, float], weighting: str) -> float:
    """One attribute's term: Π_j w_j·a_j, or with relative weights Π_j a_j^(k·w_j/Σw)."""
    if weighting == "product":
        return math.prod(w[j] * a[j] for j in FACTORS)
    total = math.fsum(w.values())
    return math.prod(math.pow(a[j], K * w[j] / total) for j in FACTORS)


def term_of(policy: Policy, attribute: str) -> float:
    factors = policy.attributes[attribute].factors
    return factor_term(factors, policy.weights_of(attribute), policy.weighting)


@dataclass(frozen=True, slots=True)
class Fired:
    """A condition, class minimum or combination rule that a record meets."""

    name: str
    section: str
    key: str
    """`section` and `key` say where the policy defines it."""
    minimum: float = 0


@dataclass(frozen=True, slots=True)
class Assessment:
    pri: float
    formula_pri: float
    level: str
    classes: tuple[tuple[str, str], ...]
    """Each attribute with its class, and again with any class that a condition gave it."""
    fired: tuple[Fired, ...]

    @property
    def attributes(self) -> list[str]:
        return sorted({attribute for attribute, _ in self.classes})

    @property
    def rules(self) -> list[str]:
        return [rule.name for rule in self.fired]


def assess(policy: Policy, attributes: Mapping[str, Collection[str]]) -> Assessment:
    """The risk of a record that holds these attributes, each with its qualifiers."""
    return _assess(policy, frozenset(terms_of(attributes)))


@lru_cache(maxsize=8192)
def _assess(policy: Policy, terms: frozenset[str]) -> Assessment:
    attributes = sorted(term for term in terms if ":" not in term)
    _require_defined(policy, attributes)
    formula = risk_index(policy.lambda_, [term_of(policy, name) for name in attributes])
    classes, fired = _apply_rules(policy, attributes, set(terms))
    # Rules test only for presence and only set minimums, so more data never lowers a score.
    pri = _rounded(max([formula, *(rule.minimum for rule in fired)]), attributes)
    return Assessment(pri, _rounded(formula, attributes), policy.level_of(pri), classes, fired)


def _apply_rules(
    policy: Policy, attributes: list[str], terms: set[str]
) -> tuple[tuple[tuple[str, str], ...], tuple[Fired, ...]]:
    classes = [(name, policy.attributes[name].legal_class) for name in attributes]
    fired = []
    for name, condition in sorted(policy.conditions.items()):
        affected = [a for a in attributes if a in (condition.applies_to or attributes)]
        if affected and is_met(condition.when, terms):
            classes += [(attribute, condition.legal_class) for attribute in affected]
            fired.append(Fired(name, "conditions", name))
    for name in sorted({legal_class for _, legal_class in classes}):
        terms.add(f"{CLASS}:{name}")
        if minimum := policy.classes[name].minimum:
            fired.append(Fired(minimum_rule_name(name), "classes", name, minimum))
    for name, rule in sorted(policy.rules.items()):
        if is_met(rule.when, terms):
            fired.append(Fired(name, "rules", name, rule.minimum))
    return tuple(dict.fromkeys(classes)), tuple(fired)


def _rounded(pri: float, attributes: list[str]) -> float:
    """0 is kept for records without attributes, even under a policy whose terms vanish."""
    return max(round(pri, DECIMALS), 10.0**-DECIMALS) if attributes else 0.0


def qualified(findings: Iterable[Finding]) -> dict[str, set[str]]:
    """The distinct attributes of these findings, each with all its qualifiers."""
    attributes: dict[str, set[str]] = {}
    for finding in findings:
        attributes.setdefault(finding.attribute, set()).update(finding.qualifiers)
    return attributes


def sift(
    policy: Policy, findings: Iterable[Finding], fields: Mapping[str, str] | None, today: date
) -> tuple[list[Finding], list[IgnoredFinding]]:
    """Part the findings that count from those that are too uncertain or are allowed.

    An allow-list needs the record's `fields`. Without them, nothing is allowed.
    """
    counted, ignored = [], []
    for finding in findings:
        if isinstance(finding, IgnoredFinding):  # another policy's verdict does not bind this one
            finding = Finding(**finding.model_dump(exclude={"reason"}))
        _require_defined(policy, [finding.attribute])
        text = fields.get(finding.field) if fields and policy.allow else None
        if finding.confidence < policy.threshold_of(finding.attribute):
            ignored.append(IgnoredFinding(**finding.model_dump(), reason="low_confidence"))
        elif text and policy.allow_list.entry_for(finding, text, today) is not None:
            ignored.append(IgnoredFinding(**finding.model_dump(), reason="allowed"))
        else:
            counted.append(finding)
    return counted, ignored


def _require_defined(policy: Policy, attributes: Iterable[str]) -> None:
    for name in attributes:
        if name not in policy.attributes:
            raise InputError(
                f"policy {policy.name!r} does not define the attribute {name!r}, so cannot score "
                "it. Add it under 'attributes:', or use the policy that it was found with."
            )
