"""pri-engine request: the commands about whole requests."""

import json
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options
from pri_engine.cli.policy_tables import counted, print_table, shown
from pri_engine.cli.progress import progress
from pri_engine.cli.request_options import (
    Day,
    Folder,
    Output,
    Reference,
    day_of,
    read_matter,
    register_in,
    with_source,
)
from pri_engine.console import BAD_INPUT, stderr, stdout, warn
from pri_engine.errors import InputError
from pri_engine.request.law import Law, Right

if TYPE_CHECKING:
    from pri_engine.request.register.matter import Matter
    from pri_engine.request.register.steps import PendingSearch
    from pri_engine.request.register.workspace import CorpusSource


def register(folder: Folder, output: Output = None, as_json: options.AsJson = False) -> None:
    """List every request, the most urgent first. -o writes an Excel workbook."""
    from pri_engine.records.output import whole_binary_file
    from pri_engine.request.register.listing import ROW_TITLES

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
        print_table(ROW_TITLES, (["" if c is None else shown(str(c)) for c in row] for row in rows))
    else:
        stdout.print("No requests yet.")
    for fault in found.faults:
        stderr.print(f"error: {fault.message}", style="red")
    if found.faults:
        raise typer.Exit(BAD_INPUT)


def intake(
    folder: Folder,
    letter: Annotated[Path, typer.Argument(help="The letter, as plain text or an .eml file.")],
    reference: Annotated[str | None, typer.Option(help="Default: the next number.")] = None,
    type: Annotated[Right | None, typer.Option(help="Default: as the letter says.")] = None,
    law: Annotated[Law | None, typer.Option(help="Default: as the letter says.")] = None,
    received: Day = None,
    language: Annotated[
        str | None, typer.Option(help="Of the reply. Default: the letter's.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--value", metavar="ATTRIBUTE=VALUE", help="In place of those proposed."),
    ] = None,
) -> None:
    """Write a request file from a letter, with the person's details as it gives them."""
    from pri_engine.request.intake.entry import Details, next_reference, read_letter, write_request
    from pri_engine.request.intake.proposal import propose

    if not all("=" in one for one in values or ()):
        raise InputError("--value takes ATTRIBUTE=VALUE, as in email=name@example.org")
    text = read_letter(letter)
    folder.mkdir(parents=True, exist_ok=True)
    found = register_in(folder)
    proposal = propose(found.workspace, text)
    answers = {"person": ("--value", values), "type": ("--type", type), "law": ("--law", law)}
    unanswered = [topic for topic in proposal.questions if not answers[topic][1]]
    asked, under = type or proposal.type, law or proposal.law
    if unanswered or not (asked and under):
        asking = (f"{proposal.questions[one]} Give {answers[one][0]}." for one in unanswered)
        raise InputError("\n".join(asking))
    given = [(name.strip(), value) for name, _, value in (v.partition("=") for v in values or ())]
    chosen = given or [(one.attribute, one.value) for one in proposal.values if one.is_theirs]
    reference, spoken = reference or next_reference(found), language or proposal.language
    details = Details(asked, under, day_of(received), chosen, spoken, proposal.writer)
    path = write_request(found, reference, details, text)
    kinds = ", ".join(attribute for attribute, _ in chosen)
    stdout.print(f"Wrote {path}: {asked} under {under}, with {kinds}.")
    if asked in ("erasure", "access"):
        step = "batch DIR" if asked == "erasure" else f"search DIR {reference}"
        stdout.print(f"Check it, and then: pri-engine request {step} --corpus FILE")


@with_source
def search(folder: Folder, reference: Reference, source: "CorpusSource") -> None:
    """Run `select` for a request, with the folder's policy and its earlier erasures."""
    from pri_engine.request.register.steps import search_of

    _search(search_of(register_in(folder, source)[reference]), source)


@with_source
def batch(
    folder: Folder,
    source: "CorpusSource",
    references: Annotated[
        list[str] | None, typer.Argument(help="Default: every open erasure.")
    ] = None,
) -> None:
    """Gather open erasures into one case, with one review, one run and one next corpus."""
    from pri_engine.request.register.steps import gather

    found = register_in(folder, source)
    chosen = references or [matter.request.reference for matter in found.to_gather]
    _search(gather(found, chosen, date.today()), source)


def show(folder: Folder, reference: Reference) -> None:
    """Say where a request stands, with the engineer's commands or the run's verdict."""
    matter = read_matter(folder, reference)
    _print_matter(matter)
    _print_commands(matter)


def _search(work: "PendingSearch", source: "CorpusSource") -> None:
    with progress("Searching") as advance:
        case = work(notify=warn, on_progress=advance)
    found = register_in(work.root, source)
    for selection in case.selections:
        _print_matter(found[selection.reference])
    _print_commands(found[case.selections[0].reference])
    if case.failed or case.unread_files:
        raise InputError("a part of the corpus could not be read; mend it and search again")


def _print_matter(matter: "Matter") -> None:
    request, due = matter.request, f"Due {matter.due}." if matter.due else "No due date."
    stdout.print(
        f"{shown(request.reference)} ({request.type}): {matter.status}. {due}", style="bold"
    )
    if request.extended and not matter.is_extended:
        stdout.print("They were told of the extension after the deadline, so it does not count.")
    if matter.selection:
        verb, held = "disclose" if request.type == "access" else "forget", matter.count("held")
        stdout.print(
            f"{counted(matter.theirs, 'record')} to {verb}, {matter.undecided} to review, "
            f"{held} held, under the policy {matter.selection.policy.name}"
        )
    for change in matter.changes:
        stdout.print(change)
    if run := matter.run:
        stdout.print(f"Verdict: {run.report.verdict}. {run.report.headline}\nReport: {run.page}")


def _print_commands(matter: "Matter") -> None:
    from pri_engine.request.register.handover import audit_commands, handover_commands

    commands = [] if matter.batch.undecided else handover_commands(matter.batch)
    commands += [] if matter.undecided else audit_commands(matter)
    for command in commands:
        stdout.print(f"For the engineer: {command}")
