"""pri-engine calc."""

import json
from typing import Annotated

import typer

from pri_engine.cli.options import AsJson, PolicyName
from pri_engine.cli.policy_tables import print_rules
from pri_engine.console import stdout


def calc(
    attributes: Annotated[
        list[str] | None,
        typer.Argument(metavar="ATTRIBUTE...", help="Such as: name health age:under_14"),
    ] = None,
    policy_name: PolicyName = "unpii",
    as_json: AsJson = False,
) -> None:
    """Score a set of attributes, with no text."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.authoring.describe import rule_rows
    from pri_engine.policy.risk import assess
    from pri_engine.policy.terms import parse_attributes

    policy = load_policy(policy_name)
    terms = " ".join(attributes or ()).replace(",", " ").replace("+", " ").lower().split()
    result = assess(policy, parse_attributes(terms, policy.attributes))
    if as_json:
        keys = ("pri", "formula_pri", "level", "attributes", "rules")
        stamp = {"name": policy.name, "sha256": policy.sha256}
        print(json.dumps({"version": 1, **{k: getattr(result, k) for k in keys}, "policy": stamp}))
        return
    stdout.print(f"PRI {result.pri:.3f} ({result.level}) under {policy.name}", style="bold")
    for name in result.attributes:
        legal_class = policy.attributes[name].legal_class
        title = policy.classes[legal_class].title or legal_class
        stdout.print(f"  {name}: {title}  {policy.citation_of(name)}".rstrip())
    if not terms:
        stdout.print("No attributes were given. Try: pri-engine calc name health")
    if result.rules:
        stdout.print(f"The formula gives {result.formula_pri:.3f}. Rules that fired:")
        print_rules(rule for rule in rule_rows(policy) if rule.name in result.rules)
