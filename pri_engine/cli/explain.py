"""pri-engine explain."""

import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.options import AsJson, Detectors, Fields, PolicyName, with_detectors
from pri_engine.cli.policy_read import print_attribute
from pri_engine.cli.policy_tables import (
    heading,
    number,
    print_json,
    print_rules,
    print_table,
    shown,
)
from pri_engine.cli.reading import Encoding
from pri_engine.console import stdout, warn, warn_unread_languages, warn_unscanned
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.policy.explain import ExplainedFinding, Explanation
    from pri_engine.records import Record

_MASK = "(masked)"
# A mistyped file name must not be explained as a text with nothing in it.
_FILE_NAME = re.compile(
    r"[^@\n]*\.(jsonl?|ndjson|[ct]sv|parquet|arrow|xlsx|txt|gz|zst)", re.IGNORECASE
)


@with_detectors
def explain(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="TEXT|FILE", help="A text in quotes, one JSON record, or a file of records."
        ),
    ],
    record_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Which record of the file.")
    ] = None,
    policy_name: PolicyName = "unpii",
    show_values: Annotated[
        bool, typer.Option("--show-values", help="Print the personal values that were found.")
    ] = False,
    fields: Fields = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
    *,
    detectors: Detectors,
) -> None:
    """Show why a text or a record has its score, with citations and policy lines."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.explain import explain as explain_score

    policy = load_policy(policy_name)
    record = _record(subject, record_id, fields or [], encoding)
    score = detectors.engine(policy).score(record)
    explanation = explain_score(policy, record, score, show_values=show_values)
    warn_unscanned(score.unscanned)
    warn_unread_languages(dict.fromkeys(score.unread_languages, 1))
    if as_json:
        print_json({"version": 1, **vars(explanation)})
    else:
        _print(explanation)


def _record(
    subject: str, record_id: str | None, fields: list[str], encoding: str | None
) -> "Record":
    from pri_engine.records import to_record
    from pri_engine.records.json_rows import parse_json

    if record_id or subject == "-" or os.path.exists(subject) or _FILE_NAME.fullmatch(subject):
        return _record_in_file(subject, record_id, fields, encoding)
    is_json = re.match(r'\s*\{\s*"', subject)
    return to_record(parse_json(subject), fields=fields) if is_json else to_record(subject)


def _record_in_file(
    path: str, record_id: str | None, fields: list[str], encoding: str | None
) -> "Record":
    from pri_engine.records import BrokenRecord, read_records

    if path != "-" and not os.path.exists(path):
        # It may be a text after all, so the message does not repeat it.
        raise InputError('no such file. To explain a text as it is, write \'{"text": "..."}\'')
    records = read_records(path, fields, warn, encoding=encoding)
    matches = (r for r in records if record_id in (None, r.id))
    record, second = next(matches, None), next(matches, None)
    if record is None:
        raise InputError(f"{path}: has no record" + f" with the id {record_id}" * bool(record_id))
    if isinstance(record, BrokenRecord):
        raise InputError(record.message)
    if second and not record_id:
        raise InputError(
            f"{path}: holds several records; choose one, as in --id {shown(record.id)}"
        )
    if second:
        warn(f"{second.location} has the same id; this is {record.location}")
    return record


def _print(explanation: "Explanation") -> None:
    e = explanation
    stdout.print(f"PRI {e.pri:.3f} ({e.level}) under {e.policy.name}", style="bold")
    if e.decided_by:
        stdout.print(f"The formula gives {e.formula_pri:.3f}, and {e.decided_by} raises that.")
    if e.level_start:
        start = e.level_start
        stdout.print(f"The level {e.level} starts at {number(start.value)}.  [{start.source}]")
    if not e.findings:
        stdout.print(f"Nothing was found by {', '.join(e.detectors)}. Detectors can miss things.")
        return
    _print_findings(e.findings)
    if e.contributions:
        _print_formula(e)
    if e.rules:
        heading("Rules that fired")
        print_rules(e.rules)


def _print_findings(findings: list["ExplainedFinding"]) -> None:
    heading("Found" + " (--show-values unmasks them)" * (findings[0].value is None))
    rows = (
        [
            " ".join([f.attribute, *(f"({qualifier})" for qualifier in f.qualifiers)]),
            _MASK if f.value is None else shown(f.value),
            f"{shown(f.field)} {f.start}-{f.end}",
            f"{f.confidence:.2f} {f.detector}",
            f"no, {f.ignored}\n[{f.ignored_source}]" if f.ignored else "yes",
        ]
        for f in findings
    )
    print_table(["Attribute", "Value", "Where", "Confidence", "Counts"], rows)


def _print_formula(e: "Explanation") -> None:
    total = sum(c.for_presence + c.for_factors for c in e.contributions)
    heading(f"The formula: tanh({total:.3f}) = {e.formula_pri:.3f}")
    rows = (
        [
            c.attribute,
            f"{c.for_presence:.3f}",
            f"{c.for_factors:.3f}",
            f"{c.share:.0%}",
            f"{c.pri_without:.3f}",
        ]
        for c in e.contributions
    )
    print_table(
        ["Attribute", "For being there", "For its factors", "Share", "PRI without it"], rows
    )
    stdout.print()
    for key, setting in e.settings.items():
        if key in ("lambda", "weighting") or (key.startswith("weights.") and setting.value != 1):
            stdout.print(f"{key}: {number(setting.value)}  [{setting.source}]")
    for contribution in e.contributions:
        stdout.print()
        print_attribute(contribution.definition)
        if contribution.conditions:
            stdout.print(f"  changed in this record by: {', '.join(contribution.conditions)}")
