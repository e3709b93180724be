"""pri-engine report."""

from pathlib import Path
from typing import Annotated

import typer

from pri_engine.console import stderr, warn


def report(
    scores: Annotated[str, typer.Argument(help="A file that `pri-engine score` wrote.")],
    policy_name: Annotated[
        str | None,
        typer.Option(
            "--policy",
            metavar="NAME|PATH",
            help="The policy behind the scores. A preset, or a file near them, is found unasked.",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
) -> None:
    """Make one HTML page about a scores file, with no personal values in it."""
    from pri_engine.scoring.report.risk_page import write_risk_report

    with stderr.status("Reading the scores"):
        notices = write_risk_report(scores, policy_name, output)
    for notice in notices:
        warn(notice)
    stderr.print(f"Wrote {output}")
