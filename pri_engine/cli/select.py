"""pri-engine select"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options
from pri_engine.cli.progress import progress
from pri_engine.console import BAD_INPUT, stderr, stdout, warn

if TYPE_CHECKING:
    from pri_engine.selection import Selection

_FILES = {
    "forget.jsonl": "theirs, to unlearn",
    "review.jsonl": "may be theirs; a person must decide",
    "held.jsonl": "kept under a legal hold",
    "retain.jsonl": "not theirs",
    "corpus.jsonl": "the corpus without the erased records",
}


@options.with_detectors
def select(
    sources: options.Sources,
    request: Annotated[Path, typer.Option(help="The erasure request, in YAML.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    policy: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="Default: the request's law.")
    ] = None,
    fields: options.Fields = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Find the records of the people in an erasure request."""
    from pri_engine.request import select as select_records

    with progress("Searching") as advance:
        selection = select_records(
            sources,
            request,
            out,
            policy=policy,
            fields=fields or (),
            notify=warn,
            on_progress=advance,
            **detectors.keywords(),
        )
    _print_selection(selection, out)
    if selection.failed:
        stderr.print(
            f"error: {selection.failed:,} of the records could not be read or scanned. "
            "Unreadable ones are in review.jsonl only. Fix them and run again.",
            style="red",
        )
        raise typer.Exit(BAD_INPUT)


def _print_selection(selection: "Selection", out: Path) -> None:
    due = selection.deadline
    stdout.print(
        f"Request {selection.reference}, received {selection.received} ({selection.right})"
    )
    when = f"Due {due.due}, or {due.extended} if extended." if due.due else "No due date."
    stdout.print(f"{when} {due.explanation} ({due.citation})", style="bold")
    for person in selection.people:
        found = len(person.forget), len(person.review), len(person.held)
        counted = "{} to forget, {} to review, {} held".format(*found)
        stdout.print(f"  {person.pseudonym}: {counted if any(found) else 'no record matched'}")
    counts = {file.path: file.records or 0 for file in selection.outputs}
    stdout.print(f"In {out}:")
    for name, meaning in _FILES.items():
        stdout.print(f"  {name:<13}{counts[name]:>9,}  {meaning}")
    if not any(person.forget or person.review or person.held for person in selection.people):
        stdout.print(
            "Nobody matched, so there is nothing to unlearn. Check the spelling of the request's "
            "names and identifiers, and that this is the corpus the model was trained on.",
            style="bold",
        )
    if any(person.review for person in selection.people):
        stdout.print(
            "Records in review stay in corpus.jsonl until decided. Read review.jsonl, add each "
            "verdict to the request file, and run this again:\n"
            "  decisions:\n"
            "    - {record: ID, fingerprint: REVIEW_FINGERPRINT, decision: forget}  # or retain"
        )
    if counts["forget.jsonl"]:
        stdout.print(f"Next: pri-unlearn run --model MODEL --forget {out} --out RUN_FOLDER")
