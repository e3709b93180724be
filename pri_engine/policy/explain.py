"""Why a record has its score: each number, with the policy line that it comes from."""

from dataclasses import dataclass
from datetime import date

from pri_engine.policy import Policy
from pri_engine.policy.authoring.describe import (
    AttributeRow,
    RuleRow,
    Setting,
    attribute_row,
    rule_rows,
    settings,
)
from pri_engine.policy.risk import Assessment, K, assess, qualified
from pri_engine.records import Record
from pri_engine.records.scores import Finding, IgnoredFinding, PolicyStamp, Score


class ExplainedFinding(Finding):
    value: str | None
    """None unless values were asked for."""
    ignored: str | None
    """Why it does not count."""
    ignored_source: str | None


@dataclass(frozen=True)
class Contribution:
    """One attribute's part of r, the sum whose tanh is the formula's score."""

    attribute: str
    for_presence: float
    for_factors: float
    share: float
    pri_without: float
    """The final score if the record did not hold this attribute."""
    conditions: list[str]
    """Those that give it another class, and may raise its factors, in this record."""
    definition: AttributeRow


@dataclass(frozen=True)
class Explanation:
    id: str
    pri: float
    formula_pri: float
    level: str
    level_start: Setting | None
    decided_by: str | None
    """The rule whose minimum set the score; None if the formula did."""
    findings: list[ExplainedFinding]
    contributions: list[Contribution]
    rules: list[RuleRow]
    settings: dict[str, Setting]
    policy: PolicyStamp
    detectors: list[str]
    unscanned: list[str]
    unread_languages: list[str]


def explain(
    policy: Policy, record: Record, score: Score, *, show_values: bool = False
) -> Explanation:
    """`score` is the record's score under that policy."""
    attributes = qualified(score.findings)
    result = assess(policy, attributes)
    rules = {row.name: row for row in rule_rows(policy)}
    highest = max(result.minimums, key=lambda pair: pair[1], default=None)
    general = settings(policy)
    return Explanation(
        id=record.id,
        pri=result.pri,
        formula_pri=result.formula_pri,
        level=result.level,
        level_start=general.get(f"levels.{result.level}"),
        decided_by=highest[0] if highest and result.pri > result.formula_pri else None,
        findings=[
            _explain_finding(policy, finding, record.fields[finding.field], show_values)
            for finding in (*score.findings, *score.ignored)
        ],
        contributions=_contributions(policy, attributes, result),
        rules=[rules[name] for name in result.rules],
        settings={key: value for key, value in general.items() if not key.startswith("levels.")},
        policy=score.policy,
        detectors=score.detectors,
        unscanned=score.unscanned,
        unread_languages=score.unread_languages,
    )


def _explain_finding(
    policy: Policy, finding: Finding, text: str, show_values: bool
) -> ExplainedFinding:
    why = source = None
    if isinstance(finding, IgnoredFinding):
        index = policy.allow_list.entry_for(finding, text, date.today())
        if finding.reason == "allowed" and index is not None:
            entry = policy.allow[index]
            why = f"allowed until {entry.expires}: {entry.reason}"
            source = policy.source("allow", index)
        else:
            threshold = attribute_row(policy, finding.attribute).min_confidence
            why, source = f"below the confidence threshold of {threshold.value}", threshold.source
    return ExplainedFinding(
        **finding.model_dump(exclude={"reason"}),
        value=text[finding.start : finding.end] if show_values else None,
        ignored=why,
        ignored_source=source,
    )


def _contributions(
    policy: Policy, attributes: dict[str, set[str]], result: Assessment
) -> list[Contribution]:
    presence = policy.lambda_ * K
    r = sum(presence + exposure.term for exposure in result.exposures)
    contributions = []
    for exposure in result.exposures:
        others = {name: marks for name, marks in attributes.items() if name != exposure.attribute}
        contributions.append(
            Contribution(
                attribute=exposure.attribute,
                for_presence=presence,
                for_factors=exposure.term,
                share=(presence + exposure.term) / r if r else 1 / len(attributes),
                pri_without=assess(policy, others).pri,
                conditions=list(exposure.conditions),
                definition=attribute_row(policy, exposure.attribute),
            )
        )
    return sorted(contributions, key=lambda contribution: -contribution.share)
