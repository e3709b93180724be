"""A policy as rows to read, each value with the line that set it."""

from dataclasses import dataclass

from pri_engine.policy.file import FACTORS
from pri_engine.policy.model import Policy, minimum_rule_name
from pri_engine.policy.risk import assess
from pri_engine.policy.terms import CLASS, in_words

_KEYS: dict[str, tuple[str, ...]] = {
    key: (key,) for key in ("class", "cite", "reason", "min_confidence", "patterns")
}
_KEYS |= {factor: ("factors", factor) for factor in FACTORS}


@dataclass(frozen=True)
class Setting:
    value: float | str
    source: str
    """`file:line`; empty for a default."""


@dataclass(frozen=True)
class AttributeRow:
    attribute: str
    legal_class: str
    class_title: str
    class_source: str
    sensitive: bool
    citation: str
    citation_source: str
    reason: str
    factors: dict[str, Setting]
    weights: dict[str, Setting]
    """Only those that the attribute sets for itself."""
    min_confidence: Setting
    patterns: list[Setting]
    pri: float
    """Of a record that holds nothing else."""
    formula_pri: float
    level: str
    conditions: list[str]
    """The conditions that name it as taking another class."""
    own: list[str]
    """What this policy's file sets itself: `class`, `cite`, a factor's name and so on."""


@dataclass(frozen=True)
class RuleRow:
    """A condition, a class's minimum or a combination rule."""

    name: str
    when: str
    effect: str
    minimum: float | None
    citation: str
    reason: str
    source: str


@dataclass(frozen=True)
class AllowanceRow:
    """An allow-list entry without its value, which may be personal."""

    attribute: str | None
    reason: str
    expires: str
    source: str


def attribute_rows(policy: Policy) -> list[AttributeRow]:
    """Every attribute with its class and citation, in the policy's order."""
    return [attribute_row(policy, name) for name in policy.attributes]


def attribute_row(policy: Policy, name: str) -> AttributeRow:
    entry, at = policy.attributes[name], ("attributes", name)
    legal_class = policy.classes[entry.legal_class]
    alone = assess(policy, {name: ()})
    return AttributeRow(
        attribute=name,
        legal_class=entry.legal_class,
        class_title=legal_class.title or entry.legal_class,
        class_source=policy.source(*at, "class") or policy.source("classes", entry.legal_class),
        sensitive=legal_class.sensitive,
        citation=policy.citation_of(name),
        citation_source=policy.source(*at, "cite")
        or policy.source("classes", entry.legal_class, "cite"),
        reason=entry.reason,
        factors=_sourced(policy, entry.factors, *at, "factors"),
        weights=_sourced(policy, entry.weights, *at, "weights"),
        min_confidence=Setting(
            policy.threshold_of(name),
            policy.source(*at, "min_confidence") or policy.source("min_confidence"),
        ),
        patterns=[
            Setting(pattern, policy.source(*at, "patterns", index))
            for index, pattern in enumerate(entry.patterns)
        ],
        pri=alone.pri,
        formula_pri=alone.formula_pri,
        level=alone.level,
        conditions=[key for key, c in policy.conditions.items() if name in c.applies_to],
        own=[key for key, path in _KEYS.items() if policy.sets(*at, *path)],
    )


def settings(policy: Policy) -> dict[str, Setting]:
    """The values that apply to every attribute, by their keys in a policy file."""
    return {
        "lambda": Setting(policy.lambda_, policy.source("lambda")),
        "weighting": Setting(policy.weighting, policy.source("weighting")),
        "min_confidence": Setting(policy.min_confidence, policy.source("min_confidence")),
        **{
            f"weights.{f}": Setting(policy.weights[f], policy.source("weights", f)) for f in FACTORS
        },
        **{f"levels.{k}": v for k, v in _sourced(policy, policy.levels, "levels").items()},
    }


def rule_rows(policy: Policy) -> list[RuleRow]:
    """Everything whose name can appear in a score's `rules`."""
    rows = []
    for name, condition in policy.conditions.items():
        affected = ", ".join(condition.applies_to) or "everything in the record"
        raised = "".join(f", {f} at least {value:g}" for f, value in condition.factors.items())
        effect = f"{affected}: class {condition.legal_class}{raised}"
        source = policy.source("conditions", name)
        when = in_words(condition.when)
        rows.append(RuleRow(name, when, effect, None, condition.citation, condition.reason, source))
    minimums = [
        (minimum_rule_name(name), f"{CLASS}:{name}", entry.minimum, entry, ("classes", name))
        for name, entry in policy.classes.items()
        if entry.minimum
    ]
    combinations = [
        (name, in_words(rule.when), rule.minimum, rule, ("rules", name))
        for name, rule in policy.rules.items()
    ]
    for name, when, minimum, entry, at in (*minimums, *combinations):
        effect, source = f"scores at least {minimum:g}", policy.source(*at, "minimum")
        rows.append(RuleRow(name, when, effect, minimum, entry.citation, entry.reason, source))
    return rows


def allowance_rows(policy: Policy) -> list[AllowanceRow]:
    return [
        AllowanceRow(entry.attribute, entry.reason, str(entry.expires), policy.source("allow", i))
        for i, entry in enumerate(policy.allow)
    ]


def _sourced(policy: Policy, values: dict[str, float], *at: str) -> dict[str, Setting]:
    return {key: Setting(value, policy.source(*at, key)) for key, value in values.items()}
