"""The report in short, for the terminal."""

from pathlib import Path

from rich.table import Table

from pri_engine.console import stdout
from unlearn_plugin.artifacts.manifest import read_manifest
from unlearn_plugin.data.wording import percent
from unlearn_plugin.report.model import Report
from unlearn_plugin.report.page import COLOURS, FIGURES, tone, tone_of


def print_summary(report: Report, out: Path) -> None:
    stdout.print(report.headline, style=f"bold {COLOURS[tone_of(report)]}")
    for caveat in report.caveats:
        if not caveat.leads:
            stdout.print(f"  {caveat.text}", style="yellow")
    table = Table("", "Before", "After", box=None, padding=(0, 1))
    for name, (title, _) in FIGURES.items():
        figures = getattr(report.before, name), getattr(report, name)
        table.add_row(title, *("not run" if f is None else f"{f:.3f}" for f in figures))
    stdout.print()
    stdout.print(table)
    for reason in dict.fromkeys(v for name, v in report.not_run.items() if name != "h_aug"):
        stdout.print(f" {reason}", style="dim")
    stdout.print()
    for check in report.checks:
        # Wear matters before it fails, so that retraining can be planned.
        detail = "" if check.status == "passed" and check.name != "wear" else f". {check.detail}"
        stdout.print(f" {check.status:8}", style=COLOURS[tone(check.status)], end="")
        stdout.print(f"{check.title}{detail}")
    if report.twin:
        beside = Table("", "This model", "Retrained", box=None, padding=(0, 1))
        for row in report.twin:
            shares = ("not run" if one is None else percent(one) for one in (row.model, row.twin))
            beside.add_row(row.figure, *shares)
        stdout.print()
        stdout.print(beside)
    # The manifest's form of the path, which hides a folder that is named after a person.
    whole, *pages = (file for file in read_manifest(out).files if file.role == "report")
    stdout.print(f"\nReport: {whole.shown}")
    for request, page in zip(report.requests, pages, strict=True):
        verdict = request.verdict.replace("_", " ")
        stdout.print(f"  {request.reference} ({verdict}): {page.shown}")
