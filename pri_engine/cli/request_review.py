"""pri-engine request: the commands about one record."""

import sys
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pri_engine.cli.policy_tables import heading, print_table, shown
from pri_engine.cli.request_options import read_matter, with_matter
from pri_engine.console import stdout
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.records.display import Piece
    from pri_engine.request.register.matter import Matter

By = Annotated[str | None, typer.Option(help="Who decides. It is asked for once.")]
RecordId = Annotated[str, typer.Argument(metavar="RECORD", help="The record's id.")]
Fingerprint = Annotated[str | None, typer.Option(help="Where several records have that id.")]


@with_matter
def review(
    matter: "Matter",
    record: Annotated[str | None, typer.Argument(help="Print this record, values and all.")] = None,
    fingerprint: Fingerprint = None,
) -> None:
    """List the records that were found, or print one as a conversation."""
    from pri_engine.request.register import review as reviewing

    if record is None:
        rows = (
            [shown(r.id), str(r.fingerprint), matter.pile_of(r), reviewing.reason_of(matter, r)]
            for r in matter.found
        )
        print_table(["Record", "Fingerprint", "Goes to", "Why"], rows)
        return
    found = reviewing.find_record(matter, record, fingerprint)
    stdout.print(reviewing.reason_of(matter, found))
    for message in reviewing.shown(matter, found):
        heading(message.title)
        for line in message.lines:
            key = f"{_plain(line.key)}: " if line.key else ""
            for text in (key + _plain(line.pieces)).splitlines():
                stdout.print("  " * (line.depth + 1) + shown(text))


@with_matter
def decide(
    matter: "Matter",
    record: RecordId,
    choice: Literal["forget", "disclose", "keep", "hold"],
    reason: Annotated[str, typer.Option(help="Why. A hold or an overruling needs it.")] = "",
    exemption: Annotated[str, typer.Option(help="For a hold: the provision.")] = "",
    by: By = None,
    person: Annotated[int | None, typer.Option(help="Whose it is: 1 is the first.")] = None,
    fingerprint: Fingerprint = None,
) -> None:
    """Record a decision in the request file, with who, when and why."""
    from pri_engine.request.register import review as reviewing

    who = name_of_counsel(matter, by)
    ruling = reviewing.ReviewRuling(choice, who, date.today(), reason, exemption, person)
    reviewing.decide(matter, reviewing.find_record(matter, record, fingerprint), ruling)
    left = read_matter(matter.workspace.root, matter.key).undecided
    stdout.print(
        f"Noted. {f'{left} to review' if left else 'Search again to apply the decisions'}."
    )


@with_matter
def undo(matter: "Matter", record: RecordId, fingerprint: Fingerprint = None) -> None:
    """Take back the newest decision on a record."""
    from pri_engine.request.register import review as reviewing

    reviewing.undo(matter, reviewing.find_record(matter, record, fingerprint))
    stdout.print("Taken back.")


def name_of_counsel(matter: "Matter", given: str | None) -> str:
    from pri_engine.request.register.drafts import counsels_name

    if name := given or counsels_name(matter.workspace):
        return name
    if not sys.stdin.isatty():
        raise InputError("say who decides, with --by NAME. You are asked only once.")
    return str(typer.prompt("Who decides"))


def _plain(pieces: Sequence["Piece"]) -> str:
    return "".join(f"«{p.text}»" if p.kind in ("match", "clue") else p.text for p in pieces)
