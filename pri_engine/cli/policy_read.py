"""pri-engine policy show, and policy compare."""

from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.options import AsJson
from pri_engine.cli.policy_tables import (
    heading,
    number,
    print_json,
    print_rules,
    print_table,
    table_width,
)
from pri_engine.console import stdout
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.policy import Policy
    from pri_engine.policy.authoring.compare import Treatment
    from pri_engine.policy.authoring.describe import AttributeRow

_ONE_TABLE_WIDTH = 150
_DAGGER = "† seen only in a secondary source."


def show(
    name: Annotated[str, typer.Argument(metavar="POLICY", help="A preset, or a policy file.")],
    attribute: Annotated[
        str | None, typer.Argument(help="Show this attribute alone, with the reason for it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show each attribute's class, citation, factors and score, and where they come from."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.authoring import describe
    from pri_engine.policy.terms import parse_attributes

    policy = load_policy(name)
    names = parse_attributes([attribute], policy.attributes) if attribute else policy.attributes
    rows = [describe.attribute_row(policy, name) for name in names]
    if as_json:
        print_json(
            {
                "version": 1,
                "name": policy.name,
                "description": policy.description,
                "sha256": policy.sha256,
                "files": policy.file_labels,
                "settings": describe.settings(policy),
                "attributes": rows,
                "rules": describe.rule_rows(policy),
                "allow": describe.allowance_rows(policy),
            }
        )
    elif attribute:
        print_attribute(rows[0])
        stdout.print(f"  alone it scores {rows[0].pri:.3f} ({rows[0].level})")
        print_rules(rule for rule in describe.rule_rows(policy) if rule.name in rows[0].conditions)
    else:
        stdout.print(f"{policy.name}  {policy.description}".rstrip(), style="bold")
        _print_attributes(policy, rows)
        _print_the_rest(policy)
        stdout.print(f"\nFor reasons and line numbers: pri-engine policy show {name} ATTRIBUTE")
        stdout.print(f"The preset files are in {policy.files[-1].parent}")


def print_attribute(row: "AttributeRow") -> None:
    """One attribute's values, grouped by the line that sets them."""
    stdout.print(f"{row.attribute}: {row.class_title}  [{row.class_source}]", style="bold")
    if row.citation:
        stdout.print(f"  {row.citation}  [{row.citation_source}]")
    if row.reason:
        stdout.print(f"  {row.reason}")
    by_line: dict[str, list[str]] = {}
    for label, values in (("", row.factors), ("weight on ", row.weights)):
        for key, setting in values.items():
            by_line.setdefault(setting.source, []).append(f"{label}{key} {number(setting.value)}")
    for source, parts in by_line.items():
        stdout.print(f"  {', '.join(parts)}  [{source}]")
    for pattern in row.patterns:
        stdout.print(f"  pattern {pattern.value}  [{pattern.source}]")


def _print_attributes(policy: "Policy", rows: list["AttributeRow"]) -> None:
    letters = dict(zip(policy.file_labels, "abcdefghijklmnopqrstuvwxyz", strict=False))

    def marked(text: str, source: str) -> str:
        return f"{text} {letters.get(source.rpartition(':')[0], '')}"

    factors = list(rows[0].factors)
    headers = ["Attribute", "Class", "Citation", "Alone", *(f[:5].title() for f in factors)]
    cells = [
        [
            row.attribute,
            marked(row.class_title + "*" * bool(row.conditions), row.class_source),
            marked(row.citation, row.citation_source),
            f"{row.pri:.3f}",
            *(marked(f"{s.value:.2f}", s.source) for s in row.factors.values()),
        ]
        for row in rows
    ]
    stdout.print("Each value is marked with the file that it comes from:")
    stdout.print("  " + "   ".join(f"{letter} {file}" for file, letter in letters.items()) + "\n")
    if table_width() >= _ONE_TABLE_WIDTH:
        print_table(headers, cells)
    else:
        print_table(headers[:4], [row[:4] for row in cells])
        stdout.print()
        print_table([headers[0], *headers[4:]], [[row[0], *row[4:]] for row in cells])
    stdout.print("\nAlone: the score (PRI) of a record that holds nothing else.")
    stdout.print(f"Factors: {', '.join(factors)}.")
    if any(row.conditions for row in rows):
        stdout.print("* a condition below can give it another class.")
    if any("†" in row.citation for row in rows):
        stdout.print(_DAGGER)


def _print_the_rest(policy: "Policy") -> None:
    from pri_engine.policy.authoring import describe

    heading("Settings")
    settings = describe.settings(policy)
    for row in describe.attribute_rows(policy):
        at = f"attributes.{row.attribute}"
        settings |= {f"{at}.weights.{key}": weight for key, weight in row.weights.items()}
        if row.min_confidence != settings["min_confidence"]:
            settings[f"{at}.min_confidence"] = row.min_confidence
    print_table(
        ["Key", "Value", "From"], ([k, number(s.value), s.source] for k, s in settings.items())
    )
    if rules := describe.rule_rows(policy):
        heading("Conditions and rules")
        print_rules(rules)
    if allowed := describe.allowance_rows(policy):
        heading("Allowed values (see the file for the values themselves)")
        rows = ([a.attribute or "any", a.reason, a.expires, a.source] for a in allowed)
        print_table(["Attribute", "Reason", "Last day", "From"], rows)


def compare(
    names: Annotated[
        list[str], typer.Argument(metavar="POLICY...", help="Two or more presets or files.")
    ],
    as_json: AsJson = False,
) -> None:
    """Show where policies treat the same data differently."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.authoring.compare import compare as compare_policies
    from pri_engine.policy.authoring.describe import rule_rows

    if len(names) < 2:
        raise InputError("name two or more policies, as in: policy compare gdpr ccpa pipl")
    policies = [load_policy(name) for name in names]
    comparison = compare_policies(policies)
    if as_json:
        rules = [rule_rows(policy) for policy in policies]
        print_json({"version": 1, **vars(comparison), "rules": rules})
        return
    rows = [[name, *map(_cell, row)] for name, row in comparison.differing.items()]
    if rows:
        stdout.print("Each cell: the score of the attribute alone, its class, and the citation.\n")
        print_table(["Attribute", *names], rows)
    stdout.print(f"\nAlike in all: {', '.join(comparison.alike) or 'nothing'}.")
    for name, policy in zip(names, policies, strict=True):
        if own := [rule for rule in rule_rows(policy) if rule.name not in comparison.shared_rules]:
            heading(f"Conditions and rules of {name} that are not in all")
            print_rules(own)
    stdout.print(f"\n* a condition can give it another class. {_DAGGER}")


def _cell(treatment: "Treatment | None") -> str:
    if treatment is None:
        return "not defined"
    star = "*" * bool(treatment.conditions)
    return f"{treatment.pri:.3f} {treatment.class_title}{star}\n{treatment.citation}".strip()
