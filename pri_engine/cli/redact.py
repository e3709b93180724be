"""pri-engine redact"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pri_engine.cli import options, reading, scale
from pri_engine.cli.policy_tables import with_counts
from pri_engine.cli.progress import progress
from pri_engine.console import (
    BAD_INPUT,
    print_errors,
    print_summary,
    stderr,
    warn,
    warn_unread_languages,
)
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.redact.leftovers import Leftovers
    from pri_engine.redact.run import RedactionRun

_KEY_VARIABLE = "UNPII_REDACT_KEY"


@options.with_detectors
def redact(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Any file that `score` reads, or a folder."),
    ],
    out: Annotated[
        Path,
        typer.Option("--out", "-o", help="The copy, in the same format. A folder for a folder."),
    ],
    policy_name: options.PolicyName = "unpii",
    method: Annotated[
        Literal["label", "mask", "surrogate"] | None,
        typer.Option("--with", help="Replace every value this way, whatever the policy says."),
    ] = None,
    key_file: Annotated[
        Path | None,
        typer.Option(
            help="A secret that keeps surrogates the same across records and runs. "
            f"Or set {_KEY_VARIABLE}.",
        ),
    ] = None,
    fields: options.Fields = None,
    workers: scale.Workers = None,
    ray: scale.Ray = False,
    ray_address: scale.RayAddress = None,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    exclude_field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An extra field to leave as it is; repeat for more."),
    ] = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Copy a corpus, with labels, masks or surrogates in place of its personal data."""
    from pri_engine.policy import load_policy
    from pri_engine.records import Corpus
    from pri_engine.redact import run
    from pri_engine.redact.rows import Redactor
    from pri_engine.scoring.scan.batches import ScanJob

    policy, excluded = load_policy(policy_name), exclude_field or ()
    redactor = Redactor(policy, method, _key(key_file), excluded)
    corpus = Corpus(sources, fields or (), encoding=encoding, exclude=exclude or (), notify=warn)
    job = ScanJob(
        detectors.engine(policy), fields or (), encoding=encoding, excluded_fields=excluded
    )
    executor = scale.executor(workers, ray, ray_address)
    with progress("Redacting") as advance:
        outcome = run.redact(job, redactor, corpus, out, executor, warn, advance)

    _print_summary(outcome, policy.name, out, detectors.summary())
    _print_leftovers(outcome.leftovers)
    stderr.print("What detection missed is still there. Treat the copy as personal data.")
    print_errors(outcome.first_errors)
    print_errors(
        f"{f}: could not be read to its end, so it has no copy" for f in outcome.not_written
    )
    if outcome.failed:
        stderr.print(f"{outcome.failed:,} failed, and are left out of the copy.", style="red")
    raise typer.Exit(BAD_INPUT if outcome.failed else 0)


def _key(file: Path | None) -> bytes | None:
    given = os.environ.get(_KEY_VARIABLE)
    key = file.read_bytes() if file else None if given is None else os.fsencode(given)
    if key is not None and not key.strip():
        raise InputError(f"{file or _KEY_VARIABLE}: the key is empty")
    return key and key.strip()


def _print_summary(outcome: "RedactionRun", policy: str, out: Path, detectors: list[str]) -> None:
    total, allowed = outcome.scanned.records, outcome.scanned.ignored["allowed"]
    lines = {
        "Changed": f"{outcome.changed:,} records",
        "Replaced": with_counts(outcome.replaced.most_common()) or "nothing",
        "Kept": outcome.kept and f"{with_counts(outcome.kept.most_common())}, as the policy says",
        "Allowed": allowed and f"{allowed:,} findings, by the policy's allow-list",
        "Labelled": outcome.labelled
        and f"{', '.join(sorted(outcome.labelled))}, for want of a surrogate",
        "Detectors": ", ".join(detectors),
    }
    print_summary(
        f"Wrote {outcome.written:,} of {total:,} records to {out}, under {policy}.", lines
    )
    warn_unread_languages(outcome.scanned.unread_languages)
    if unscanned := outcome.scanned.unscanned:
        warn(f"copied without a scan: {', '.join(unscanned)}")


def _print_leftovers(left: "Leftovers") -> None:
    which = "the" if left.is_complete else "the first"
    searched = (
        f"Searched the copy for {which} {left.sought:,} replaced values that identify someone"
    )
    if not left.records:
        stderr.print(f"{searched}: none is left.")
        return
    stderr.print(f"{searched}.")
    attributes = with_counts(left.attributes.most_common())
    warn(
        f"{left.records:,} of the records still hold one ({attributes}), which was "
        f"kept or not detected there. See {', '.join(left.first_places)}."
    )
