"""pri-engine score"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading, scale
from pri_engine.cli.policy_tables import counted, with_counts
from pri_engine.cli.progress import progress
from pri_engine.console import (
    BAD_INPUT,
    CHECK_FAILED,
    print_errors,
    print_summary,
    stderr,
    warn,
    warn_unread_languages,
    warn_unscanned,
)
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.policy import Policy
    from pri_engine.scoring.scan.tally import Tally


@options.with_detectors
def score(
    sources: options.Sources,
    policy_name: options.PolicyName = "unpii",
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Write here, not to standard output.")
    ] = None,
    fields: options.Fields = None,
    fail_above: Annotated[
        str | None,
        typer.Option(
            metavar="PRI|LEVEL",
            help="Exit with 1 if any record is above this, or if anything could not be read.",
        ),
    ] = None,
    workers: scale.Workers = None,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Go on where a scan to -o stopped.", rich_help_panel=scale.PANEL
        ),
    ] = False,
    ray: scale.Ray = False,
    ray_address: scale.RayAddress = None,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    exclude_field: reading.ExcludeField = None,
    accept_language: reading.AcceptLanguage = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Find personal data, and write one score per record, in order."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.authoring.lint import pasted_patterns
    from pri_engine.records.sources import list_sources
    from pri_engine.scoring.scan.batches import ScanJob
    from pri_engine.scoring.scan.draft import draft_paths
    from pri_engine.scoring.scan.gate import RiskGate
    from pri_engine.scoring.scan.run import scan

    policy = load_policy(policy_name)
    for problem in pasted_patterns(policy):
        warn(str(problem))
    gate = None
    if fail_above is not None:
        gate = RiskGate(fail_above, policy.level_names, exclude_field or (), accept_language or ())
    listing = list_sources(sources, warn, exclude or ())
    job = ScanJob(
        detectors.engine(policy),
        fields or (),
        encoding=encoding,
        every_field=gate is not None,
        excluded_fields=exclude_field or (),
    )
    executor = scale.executor(workers, ray, ray_address)
    try:
        with progress("Scoring", live=bool(out) or not sys.stdout.isatty()) as advance:
            tally = scan(job, listing.files, out, resume, executor, warn, advance)
    except BaseException as stop:
        if out and draft_paths(out)[0].exists() and not isinstance(stop, InputError):
            stderr.print(f"Stopped. Add --resume to go on from {draft_paths(out)[0].name}.")
        raise

    _print_summary(tally, policy, detectors.summary())
    failures = list(gate.failures(tally, len(listing.unread))) if gate else []
    for failure in failures:
        stderr.print(failure, style="red")
    raise typer.Exit(BAD_INPUT if tally.failed else CHECK_FAILED if failures else 0)


def _print_summary(tally: "Tally", policy: "Policy", detectors: list[str]) -> None:
    levels = [(level, tally.levels[level]) for level in policy.level_names]
    levels += [("unknown", tally.partial_at_zero)] if tally.partial_at_zero else []
    found = with_counts(tally.attributes.most_common()) or "none found"
    allowed = tally.ignored["allowed"]
    lines = {
        "Levels": tally.scored and with_counts(levels),
        "Attributes": tally.scored and found,
        "Detectors": ", ".join(detectors),
        "Allowed": allowed and f"{allowed:,} findings, by the policy's allow-list",
        "Not read": tally.partial
        and f"some text in {counted(tally.partial, 'record')}, of which "
        f"{tally.partial_at_zero:,} scored 0 and may still hold personal data",
    }
    print_summary(
        f"Scored {tally.scored:,} of {tally.records:,} records under {policy.name}.", lines
    )
    warn_unscanned(tally.unscanned)
    warn_unread_languages(tally.unread_languages)
    print_errors(tally.first_errors)
    if tally.failed:
        stderr.print(
            f"{tally.failed:,} failed. Their risk is unknown: their lines hold an error, no PRI.",
            style="red",
        )
