"""pri-engine evaluate"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading
from pri_engine.cli.policy_tables import print_table
from pri_engine.cli.progress import progress
from pri_engine.console import BAD_INPUT, CHECK_FAILED, print_errors, stderr, stdout, warn

if TYPE_CHECKING:
    from pri_engine.records.scores import Finding
    from pri_engine.scoring.engine import Engine
    from pri_engine.scoring.evaluation import Counts, DetectionResult, LabelledRecord

_IDS_SHOWN = 8


@options.with_detectors
def evaluate(
    sources: options.Sources,
    policy_name: options.PolicyName = "unpii",
    fields: options.Fields = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            "--attribute",
            metavar="NAME",
            help="Measure this attribute; repeat for more. Default: all that the file labels.",
        ),
    ] = None,
    fail_below: Annotated[
        float | None,
        typer.Option(metavar="F1", min=0, max=1, help="Exit with 1 if micro-F1 is below this."),
    ] = None,
    as_json: options.AsJson = False,
    encoding: reading.Encoding = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Measure detection on labelled records: by record, and by span in each language."""
    from pri_engine.attributes import ATTRIBUTES
    from pri_engine.policy import load_policy
    from pri_engine.records import load_records
    from pri_engine.scoring.evaluation import compare, read_examples

    policy = load_policy(policy_name)
    known = {*ATTRIBUTES, *policy.attributes}
    records = load_records(sources, fields or (), warn, encoding=encoding)
    examples = read_examples(records, known, only or ())
    engine = detectors.engine(policy)
    result = compare(examples, _detected(engine, examples))
    if as_json:
        print(json.dumps({**result.as_json(), "detectors": engine.detectors}))
    else:
        _print_result(result, engine.detectors)
    if result.failed:
        raise typer.Exit(BAD_INPUT)
    f1 = result.micro.f1
    if fail_below is not None and f1 is not None and f1 < fail_below:
        stderr.print(f"Micro-F1 is {f1}, below {fail_below}.", style="red")
        raise typer.Exit(CHECK_FAILED)


def _detected(
    engine: "Engine", examples: "list[LabelledRecord]"
) -> "Iterator[list[Finding] | None]":
    with progress("Scanning", live=True) as advance:
        scores = engine.score_many(example.record for example in examples)
        for done, score in enumerate(scores, 1):
            print_errors([score.error])
            advance(done)
            yield None if score.error else score.findings


def _print_result(result: "DetectionResult", detectors: list[str]) -> None:
    if result.attributes:
        _print_table("Records", {**result.attributes, "micro": result.micro})
    by_span = {
        f"{language} {name}": counts
        for language, attributes in result.spans.items()
        for name, counts in attributes.items()
        if counts.f1 is not None
    }
    if by_span:
        _print_table("Spans by language", by_span)
    stdout.print(
        f"{result.passed:,} of {result.records:,} records have no miss and no false alarm. "
        f"Detectors: {', '.join(detectors)}."
    )
    if result.no_pii:
        stdout.print(
            f"{len(result.flagged):,} of {result.no_pii:,} records without personal data are "
            f"flagged ({len(result.flagged) / result.no_pii:.1%})."
        )
    for name, counts in result.attributes.items():
        _print_ids(f"{name}, missed", counts.missed)
        _print_ids(f"{name}, false alarm", counts.false_alarms)
    _print_ids("flagged", result.flagged)


def _print_table(title: str, rows: "dict[str, Counts]") -> None:
    def cells(counts: "Counts") -> Iterator[str]:
        yield from map(str, (counts.labelled, len(counts.missed), len(counts.false_alarms)))
        for share in (counts.precision, counts.recall, counts.f1):
            yield "-" if share is None else f"{share:.3f}"

    headers = [title, "Labelled", "Missed", "False alarms", "Precision", "Recall", "F1"]
    print_table(headers, ([name, *cells(counts)] for name, counts in rows.items()))
    stdout.print()


def _print_ids(title: str, ids: list[str]) -> None:
    if ids:
        more = len(ids) - _IDS_SHOWN
        rest = f" and {more:,} more (--json lists all)" if more > 0 else ""
        stdout.print(f"  {title}: {', '.join(ids[:_IDS_SHOWN])}{rest}")
