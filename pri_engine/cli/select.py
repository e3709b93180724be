"""pri-engine select"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading
from pri_engine.cli.policy_tables import counted, shown
from pri_engine.cli.progress import progress
from pri_engine.console import BAD_INPUT, stderr, stdout, warn

if TYPE_CHECKING:
    from pri_engine.request.selection import BatchFile, Selection

ConversationField = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The field that rows of one conversation share. Default: conversation_id, "
        "thread_id and the like.",
    ),
]

_FILES = {
    "forget.jsonl": "theirs, to unlearn",
    "access.jsonl": "theirs, as they stand; access.html is the copy to send",
    "review.jsonl": "may be theirs; a person must decide",
    "held.jsonl": "kept under a legal hold, and for nothing else",
    "retain.jsonl": "not theirs",
    "erased_before.jsonl": "erased under an earlier case; their ids only",
    "corpus.jsonl": "the corpus without the erased and held records",
    "corpus.returned.jsonl": "no longer erased or held, and so back in corpus.jsonl",
}


@options.with_detectors
def select(
    sources: options.Sources,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    request: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE|DIR", help="A request in YAML, or a folder of them; repeat for more."
        ),
    ] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="Default: each request's law.")
    ] = None,
    fields: options.Fields = None,
    previous: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR|FILE",
            help="An earlier case's folder or request, whose people stay out; repeat for more.",
        ),
    ] = None,
    key_file: Annotated[
        Path | None,
        typer.Option(metavar="KEY", help="The key that earlier cases were purged with."),
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Decisions for the whole case, in YAML.")
    ] = None,
    conversation_field: ConversationField = None,
    show_values: Annotated[
        bool, typer.Option("--show-values", help="Print the values that were searched for.")
    ] = False,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Find the records of the people in erasure requests, or in an access request."""
    from pri_engine.request import select as select_records

    with progress("Searching") as advance:
        case = select_records(
            sources,
            request or (),
            out,
            policy=policy,
            fields=fields or (),
            previous=previous or (),
            key_file=key_file,
            decisions=decisions,
            conversation_field=conversation_field,
            encoding=encoding,
            exclude=exclude or (),
            notify=warn,
            on_progress=advance,
            **detectors.keywords(),
        )
    for selection in case.selections:
        copy = out / selection.request_copy if show_values else None
        _print_request(selection, _value_lines(selection, copy))
    _print_files(case, out)
    _print_next_steps(case, out)
    if case.failed:
        stderr.print(
            f"error: {case.failed:,} of the records could not be read or scanned. "
            "Unreadable ones are in review.jsonl only. Fix them and run again.",
            style="red",
        )
    if case.unread_files:
        stderr.print(
            f"error: {case.unread_files:,} of the files were not searched, and are not in the "
            "next corpus. Convert them, or leave them out with --exclude PATTERN.",
            style="red",
        )
    if case.failed or case.unread_files:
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


def _print_request(selection: "Selection", values: dict[str, list[str]]) -> None:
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


def _print_files(case: "BatchFile", out: Path) -> None:
    counts = {file.path: file.records or 0 for file in case.outputs}
    stdout.print(f"In {out}:")
    files = {name: meaning for name, meaning in _FILES.items() if name in counts}
    for name in sorted({path.partition("/")[0] for path in counts} - files.keys()):
        if name.startswith("corpus"):
            files[name] = "the next corpus, in the format read"
            counts[name] = counts["corpus.jsonl"] - counts.get("corpus.returned.jsonl", 0)
    for name, meaning in files.items():
        stdout.print(f"  {name:<{max(map(len, files))}}{counts[name]:>10,}  {meaning}")


def _print_next_steps(case: "BatchFile", out: Path) -> None:
    counts = {file.path: file.records or 0 for file in case.outputs}
    is_access = case.is_access
    people = [person for request in case.requests for person in request.people]
    if people and not any(one.forget or one.access or one.review or one.held for one in people):
        stdout.print(
            f"Nobody matched, so there is nothing to {'disclose' if is_access else 'unlearn'}. "
            "Check the spelling of the request's names and identifiers, and that this is the "
            "corpus the model was trained on.",
            style="bold",
        )
    if counts["review.jsonl"] > case.failed or any(one.review for one in people):
        where = "out of access.html" if is_access else "in corpus.jsonl"
        is_alone = len(case.requests) == 1 and not case.previous
        file = "the request file" if is_alone else "a file that you name with --decisions"
        stdout.print(
            f"Records in review stay {where} until decided. Read review.jsonl, add each "
            f"verdict to {file}, and run this again:\n"
            "  decisions:\n"
            "    - {record: ID, fingerprint: REVIEW_FINGERPRINT, "
            f"decision: {'disclose' if is_access else 'forget'}}}  # or retain"
        )
    if is_access:
        stdout.print(f"Next: read {out / 'access.html'} before you send it. Detectors miss things.")
    elif counts["forget.jsonl"]:
        stdout.print(f"Next: pri-unlearn run --model MODEL --forget {out} --out RUN_FOLDER")
        stdout.print(f"Then: pri-engine purge {out} --key-file KEY")
