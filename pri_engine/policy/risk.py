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
from pri_engine.records.scores import Finding, IgnoredFinding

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


def term_of(policy: Policy, attribute: str, conditions: Iterable[str] = ()) -> float:
    """`conditions` names those that apply to the attribute in this record."""
    factors = policy.attributes[attribute].factors
    for name in conditions:
        raised = policy.conditions[name].factors
        factors = {j: max(value, raised.get(j, 0)) for j, value in factors.items()}
    return factor_term(factors, policy.weights_of(attribute), policy.weighting)


@dataclass(frozen=True, slots=True)
class Exposure:
    """One attribute of a record."""

    attribute: str
    term: float
    conditions: tuple[str, ...]
    classes: frozenset[str]
    """Its own class, and any that those conditions give it."""


@dataclass(frozen=True, slots=True)
class Assessment:
    pri: float
    formula_pri: float
    level: str
    exposures: tuple[Exposure, ...]
    minimums: tuple[tuple[str, float], ...]
    """Each class minimum and combination rule that fired, by name."""

    @property
    def attributes(self) -> list[str]:
        return [exposure.attribute for exposure in self.exposures]

    @property
    def rules(self) -> list[str]:
        conditions = {name for exposure in self.exposures for name in exposure.conditions}
        return [*sorted(conditions), *(name for name, _ in self.minimums)]


def assess(policy: Policy, attributes: Mapping[str, Collection[str]]) -> Assessment:
    """The risk of a record that holds these attributes, each with its qualifiers."""
    return _assess(policy, frozenset(terms_of(attributes)))


@lru_cache(maxsize=8192)
def _assess(policy: Policy, held: frozenset[str]) -> Assessment:
    # Conditions and rules test only for presence and only raise, so more data never scores lower.
    attributes = sorted(term for term in held if ":" not in term)
    _require_defined(policy, attributes)
    met = [name for name, condition in policy.conditions.items() if is_met(condition.when, held)]
    exposures = tuple(_exposure(policy, attribute, met) for attribute in attributes)
    formula = risk_index(policy.lambda_, [exposure.term for exposure in exposures])
    minimums = _minimums(policy, exposures, held)
    pri = _rounded(max([formula, *(minimum for _, minimum in minimums)]), attributes)
    return Assessment(pri, _rounded(formula, attributes), policy.level_of(pri), exposures, minimums)


def _exposure(policy: Policy, attribute: str, met: list[str]) -> Exposure:
    conditions = [n for n in met if attribute in (policy.conditions[n].applies_to or [attribute])]
    own = policy.attributes[attribute].legal_class
    classes = frozenset([own, *(policy.conditions[name].legal_class for name in conditions)])
    return Exposure(attribute, term_of(policy, attribute, conditions), tuple(conditions), classes)


def _minimums(
    policy: Policy, exposures: Iterable[Exposure], held: frozenset[str]
) -> tuple[tuple[str, float], ...]:
    classes = sorted({name for exposure in exposures for name in exposure.classes})
    by_class = [(minimum_rule_name(name), policy.classes[name].minimum) for name in classes]
    held |= {f"{CLASS}:{name}" for name in classes}
    by_rule = [(name, r.minimum) for name, r in policy.rules.items() if is_met(r.when, held)]
    return (*(pair for pair in by_class if pair[1]), *sorted(by_rule))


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
