"""Where several policies treat the same data differently."""

from collections.abc import Sequence
from dataclasses import dataclass

from pri_engine.policy.authoring.describe import attribute_row, rule_rows
from pri_engine.policy.model import ORDINARY, Policy
from pri_engine.policy.terms import in_words


@dataclass(frozen=True)
class Treatment:
    """One policy's view of one attribute."""

    class_title: str
    sensitive: bool
    citation: str
    pri: float
    conditions: list[str]
    """When it takes another class, in words."""


@dataclass(frozen=True)
class PolicyComparison:
    policies: list[str]
    differing: dict[str, list[Treatment | None]]
    """By attribute, in the order of `policies`. None where a policy does not define it."""
    alike: list[str]
    shared_rules: list[str]
    """Those that say the same in every policy."""


def compare(policies: Sequence[Policy]) -> PolicyComparison:
    names = dict.fromkeys(name for policy in policies for name in policy.attributes)
    rows = {name: [_treatment(policy, name) for policy in policies] for name in names}
    differing = {name: row for name, row in rows.items() if len(set(map(_substance, row))) > 1}
    alike = [name for name in rows if name not in differing]
    rules = [{(r.name, r.when, r.effect) for r in rule_rows(policy)} for policy in policies]
    shared = sorted(name for name, _, _ in set.intersection(*rules))
    return PolicyComparison([policy.name for policy in policies], differing, alike, shared)


def with_identifiers_of(own: Policy, law: Policy) -> Policy:
    """A law's preset that also finds a company's identifiers, so that it can score them.

    An attribute that the preset lacks keeps its factors. It is ordinary data, unless the preset
    has its class.
    """
    attributes = dict(law.attributes)
    for name, entry in own.attributes.items():
        if name in law.attributes and name not in own.redefined:
            attributes[name] = law.attributes[name].model_copy(update={"patterns": entry.patterns})
        else:
            legal_class = entry.legal_class if entry.legal_class in law.classes else ORDINARY
            unjudged = {"legal_class": legal_class, "cite": "", "secondary_source": False}
            attributes[name] = entry.model_copy(update=unjudged)
    return law.model_copy(update={"attributes": attributes, "redefined": own.redefined})


def _treatment(policy: Policy, name: str) -> Treatment | None:
    if name not in policy.attributes:
        return None
    row = attribute_row(policy, name)
    conditions = [in_words(policy.conditions[key].when) for key in row.conditions]
    return Treatment(row.class_title, row.sensitive, row.citation, row.pri, conditions)


def _substance(treatment: Treatment | None) -> object:
    """Every law has its own words and citations, so those alone are no difference."""
    return treatment and (treatment.sensitive, round(treatment.pri, 3), *treatment.conditions)
