"""pri-engine request: the commands about whole requests."""

import json
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading
from pri_engine.cli.desk import Corpus, Folder, source_of
from pri_engine.cli.policy_tables import counted, print_table, shown
from pri_engine.cli.progress import progress
from pri_engine.console import BAD_INPUT, stderr, stdout, warn
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.request.register.listing import Register
    from pri_engine.request.register.matter import Matter
    from pri_engine.request.register.workspace import Source

Reference = Annotated[str, typer.Argument(help="The request's reference, such as DSR-0142.")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Default: today.")]
TakeBack = Annotated[bool, typer.Option("--undo", help="Take it back.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE")]


class Law(StrEnum):
    gdpr = "gdpr"
    ccpa = "ccpa"
    pipl = "pipl"


class RequestType(StrEnum):
    erasure = "erasure"
    access = "access"


def register_in(folder: Path, source: "Source | None" = None) -> "Register":
    from pri_engine.request.register.listing import Register
    from pri_engine.request.register.workspace import Workspace

    return Register(Workspace(folder, source))


def register(folder: Folder, output: Output = None, as_json: options.AsJson = False) -> None:
    """List every request, the most urgent first. -o writes an Excel workbook."""
    from pri_engine.records.output import whole_binary_file

    found, today = register_in(folder), date.today()
    rows = found.rows(today)
    if output:
        if output.suffix.lower() != ".xlsx":
            raise InputError(f"{output}: the register is a workbook, so end its name with .xlsx")
        with whole_binary_file(output) as stream:
            stream.write(found.spreadsheet(today))
        stderr.print(f"Wrote {output}")
    elif as_json:
        print(json.dumps({"version": 1, "requests": [r._asdict() for r in rows]}, default=str))
    elif rows:
        titles = [name.replace("_", " ").capitalize() for name in rows[0]._fields]
        print_table(titles, (["" if c is None else shown(str(c)) for c in row] for row in rows))
    else:
        stdout.print("No requests yet.")
    for fault in found.faults:
        stderr.print(f"error: {fault.message}", style="red")
    if found.faults:
        raise typer.Exit(BAD_INPUT)


def intake(
    folder: Folder,
    letter: Annotated[Path, typer.Argument(help="The letter, as plain text.")],
    reference: Annotated[str | None, typer.Option(help="Default: the next number.")] = None,
    type: Annotated[RequestType | None, typer.Option(help="Default: as the letter says.")] = None,
    law: Annotated[Law | None, typer.Option(help="Default: as the letter says.")] = None,
    received: Day = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--value", metavar="ATTRIBUTE=VALUE", help="In place of those proposed."),
    ] = None,
) -> None:
    """Write a request file from a letter, with the identifiers that the detector proposes."""
    from pri_engine.request.intake.entry import NewRequest, propose, write_request
    from pri_engine.yamlfile.syntax import read_text

    text = read_text(letter)
    folder.mkdir(parents=True, exist_ok=True)
    found = register_in(folder)
    proposal = propose(found, text)
    asked, under = type or proposal.type, law or proposal.law
    if not (asked and under):
        raise InputError(f"the letter leaves this open, so give {'--law' if asked else '--type'}")
    if not all("=" in one for one in values or ()):
        raise InputError("--value takes ATTRIBUTE=VALUE, as in email=name@example.org")
    given = [(name.strip(), value) for name, _, value in (v.partition("=") for v in values or ())]
    chosen = given or [(one.attribute, one.value) for one in proposal.values if one.is_theirs]
    new = NewRequest(reference or proposal.reference, asked, under, _day(received), chosen, text)
    path = write_request(found, new)
    kinds = ", ".join(attribute for attribute, _ in chosen)
    stdout.print(f"Wrote {path}: {asked} under {under}, with {kinds}.")
    stdout.print(f"Check it, and then: pri-engine request search DIR {new.reference} --corpus FILE")


@options.with_detectors
def search(
    folder: Folder,
    reference: Reference,
    corpus: Corpus,
    fields: options.Fields = None,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Run `select` for a request, with the folder's policy and its earlier erasures."""
    from pri_engine.request.register.steps import search_of

    source = source_of(corpus, fields, encoding, exclude, detectors)
    work = search_of(register_in(folder, source)[reference])
    with progress("Searching") as advance:
        selection = work(notify=warn, on_progress=advance)
    _print_matter(register_in(folder, source)[reference])
    if selection.failed or selection.unread_files:
        raise InputError("a part of the corpus could not be read; mend it and search again")


def show(folder: Folder, reference: Reference) -> None:
    """Say where a request stands, with the engineer's command or the run's verdict."""
    _print_matter(register_in(folder)[reference])


def mask(folder: Folder, reference: Reference, words: str) -> None:
    """Mask more words in the copy for an access request, from the next search on."""
    from pri_engine.request.register.steps import add_mask

    add_mask(register_in(folder)[reference], words)
    stdout.print("Noted. Search again to write the copy anew.")


def reply(folder: Folder, reference: Reference, output: Output = None) -> None:
    """Draft the answer from the case's files."""
    from pri_engine.records.output import whole_file
    from pri_engine.request.reply.letter import draft_reply

    letter = draft_reply(register_in(folder)[reference], date.today())
    if output is None:
        print(letter, end="")
    elif output.exists():
        raise InputError(f"{output}: exists already, and may hold your edits; name another file")
    else:
        with whole_file(output) as stream:
            stream.write(letter)


def extend(folder: Folder, reference: Reference, on: Day = None, undo: TakeBack = False) -> None:
    """Note that the person was told of the longer deadline."""
    from pri_engine.request.register.steps import note_day

    note_day(register_in(folder)[reference], "extended", None if undo else _day(on))
    show(folder, reference)


def close(folder: Folder, reference: Reference, on: Day = None, undo: TakeBack = False) -> None:
    """Note that the reply was sent."""
    from pri_engine.request.register.steps import note_day

    note_day(register_in(folder)[reference], "answered", None if undo else _day(on))
    show(folder, reference)


def _day(given: datetime | None) -> date:
    return given.date() if given else date.today()


def _print_matter(matter: "Matter") -> None:
    from pri_engine.request.register.runs import REPORT_FILE
    from pri_engine.request.register.steps import handover_command

    request, due = matter.request, f"Due {matter.due}." if matter.due else "No due date."
    stdout.print(
        f"{shown(request.reference)} ({request.type}): {matter.status}. {due}", style="bold"
    )
    if matter.selection:
        pile, verb = ("access", "disclose") if request.type == "access" else ("forget", "forget")
        theirs, held = counted(matter.records_in(pile), "record"), matter.records_in("held")
        stdout.print(f"{theirs} to {verb}, {matter.undecided} to review, {held} held")
    for change in matter.changes:
        stdout.print(change)
    if matter.run:
        folder, run = matter.run
        stdout.print(f"Verdict: {run.verdict}. {run.headline}\nReport: {folder / REPORT_FILE}")
    elif not matter.undecided and (command := handover_command(matter)):
        stdout.print(f"For the engineer: {command}")
