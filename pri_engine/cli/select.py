"""pri-engine select"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading
from pri_engine.cli.policy_tables import counted, shown
from pri_engine.cli.progress import progress
from pri_engine.console import BAD_INPUT, stderr, stdout, warn

if TYPE_CHECKING:
    from pri_engine.request.selection import Selection

_FILES = {
    "forget.jsonl": "theirs, to unlearn",
    "access.jsonl": "theirs, as they stand; access.html is the copy to send",
    "review.jsonl": "may be theirs; a person must decide",
    "held.jsonl": "kept under a legal hold",
    "retain.jsonl": "not theirs",
    "erased_before.jsonl": "erased under an earlier case",
    "corpus.jsonl": "the corpus without the erased records",
}


@options.with_detectors
def select(
    sources: options.Sources,
    request: Annotated[Path, typer.Option(help="The request, in YAML.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    policy: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="Default: the request's law.")
    ] = None,
    fields: options.Fields = None,
    previous: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR|FILE",
            help="An earlier case's folder or request, whose people stay out; repeat for more.",
        ),
    ] = None,
    show_values: Annotated[
        bool, typer.Option("--show-values", help="Print the values that were searched for.")
    ] = False,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Find the records of the people in an erasure or access request."""
    from pri_engine.request import select as select_records

    with progress("Searching") as advance:
        selection = select_records(
            sources,
            request,
            out,
            policy=policy,
            fields=fields or (),
            previous=previous or (),
            encoding=encoding,
            exclude=exclude or (),
            notify=warn,
            on_progress=advance,
            **detectors.keywords(),
        )
    _print_selection(selection, out, _value_lines(selection, request if show_values else None))
    if selection.failed:
        stderr.print(
            f"error: {selection.failed:,} of the records could not be read or scanned. "
            "Unreadable ones are in review.jsonl only. Fix them and run again.",
            style="red",
        )
    if selection.unread_files:
        stderr.print(
            f"error: {selection.unread_files:,} of the files were not searched, and are not in the "
            "next corpus. Convert them, or leave them out with --exclude PATTERN.",
            style="red",
        )
    if selection.failed or selection.unread_files:
        raise typer.Exit(BAD_INPUT)


def _value_lines(selection: "Selection", request: Path | None) -> dict[str, list[str]]:
    """By person. With `request`, the values themselves are shown."""
    from pri_engine.request.load import read_request_file

    attributes = [value.attribute for value in selection.values]
    typed = read_request_file(request, attributes).values if request else []
    lines: dict[str, list[str]] = {}
    for at, value in enumerate(selection.values):
        what = f"{shown(typed[at].value.text)}, " if typed else ""
        found = "not searched for" if value.records is None else counted(value.records, "record")
        line = f"line {value.line}, {value.attribute} ({what}{value.understood}): {found}"
        lines.setdefault(value.person, []).append(line)
    return lines


def _print_selection(selection: "Selection", out: Path, values: dict[str, list[str]]) -> None:
    due = selection.deadline
    stdout.print(
        f"Request {selection.reference}, received {selection.received} ({selection.right})"
    )
    when = f"Due {due.due}, or {due.extended} if extended." if due.due else "No due date."
    stdout.print(f"{when} {due.explanation} ({due.citation})", style="bold")
    verb = "disclose" if selection.type == "access" else "forget"
    for person in selection.people:
        found = len(person.forget or person.access), len(person.review), len(person.held)
        piles = "{} to {verb}, {} to review, {} held".format(*found, verb=verb)
        stdout.print(f"  {person.pseudonym}: {piles if any(found) else 'no record matched'}")
        for line in values.get(person.pseudonym, ()):
            stdout.print(f"    {line}")
    counts = {file.path: file.records or 0 for file in selection.outputs}
    stdout.print(f"In {out}:")
    files = {name: meaning for name, meaning in _FILES.items() if name in counts}
    for name in sorted({path.partition("/")[0] for path in counts} - files.keys()):
        if name.startswith("corpus"):
            files[name], counts[name] = "the same, in the format read", counts["corpus.jsonl"]
    for name, meaning in files.items():
        stdout.print(f"  {name:<{max(map(len, files))}}{counts[name]:>10,}  {meaning}")
    _print_next_steps(selection, out, counts, verb)


def _print_next_steps(selection: "Selection", out: Path, counts: dict[str, int], verb: str) -> None:
    if not any(one.forget or one.access or one.review or one.held for one in selection.people):
        work = "disclose" if selection.type == "access" else "unlearn"
        stdout.print(
            f"Nobody matched, so there is nothing to {work}. Check the spelling of the request's "
            "names and identifiers, and that this is the corpus the model was trained on.",
            style="bold",
        )
    if counts["review.jsonl"] > selection.failed or any(one.review for one in selection.people):
        where = "out of access.html" if selection.type == "access" else "in corpus.jsonl"
        stdout.print(
            f"Records in review stay {where} until decided. Read review.jsonl, add each "
            "verdict to the request file, and run this again:\n"
            "  decisions:\n"
            f"    - {{record: ID, fingerprint: REVIEW_FINGERPRINT, decision: {verb}}}  # or retain"
        )
    if selection.type == "access":
        stdout.print(f"Next: read {out / 'access.html'} before you send it. Detectors miss things.")
    elif counts["forget.jsonl"]:
        stdout.print(f"Next: pri-unlearn run --model MODEL --forget {out} --out RUN_FOLDER")
