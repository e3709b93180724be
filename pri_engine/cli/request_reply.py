"""pri-engine request: the letter, the dates, and the purge."""

import os
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.purge import confirm_plan
from pri_engine.cli.request_options import Day, Output, TakeBack, day_of, with_matter
from pri_engine.cli.request_steps import show
from pri_engine.console import stdout, warn

if TYPE_CHECKING:
    from pri_engine.request.register.matter import Matter


@with_matter
def reply(matter: "Matter", output: Output = None) -> None:
    """Draft the answer from the case's files."""
    from pri_engine.request.reply.closing import to_confirm
    from pri_engine.request.reply.letter import draft_reply, template_of, write_draft
    from pri_engine.request.reply.templates import usable_template

    letter = draft_reply(matter, date.today())
    for problem in usable_template(template_of(matter))[1]:
        warn(f"{problem}\nThe built-in template is used instead.")
    for point in to_confirm(matter):
        warn(f"make sure that the letter is true in this: {point}")
    if output is None:
        print(letter, end="")
    else:
        write_draft(matter, letter, output)


@with_matter
def extend(
    matter: "Matter",
    on: Day = None,
    reason: Annotated[str, typer.Option(help="The reason that they were given.")] = "",
    undo: TakeBack = False,
) -> None:
    """Note that the person was told of the longer deadline. It counts only if that was in time."""
    from pri_engine.request.reply import closing

    closing.extend(matter, None if undo else day_of(on), reason)
    show(matter.workspace.root, matter.key)


@with_matter
def close(
    matter: "Matter",
    on: Day = None,
    reason: Annotated[str, typer.Option(help="Why, if points are open. The letter says it.")] = "",
    undo: TakeBack = False,
) -> None:
    """Note that the reply was sent, and keep the letter as it is."""
    from pri_engine.request.reply import closing

    if undo:
        closing.reopen(matter)
    else:
        stdout.print(f"The letter is kept as {closing.close(matter, day_of(on), reason)}")
    show(matter.workspace.root, matter.key)


@with_matter
def withdraw(matter: "Matter", on: Day = None, undo: TakeBack = False) -> None:
    """Note that the request was taken back, or was entered by mistake."""
    from pri_engine.request.reply import closing

    if undo:
        closing.reopen(matter)
    else:
        closing.withdraw(matter, day_of(on))
    show(matter.workspace.root, matter.key)


@with_matter
def purge(
    matter: "Matter",
    key_file: Annotated[
        str, typer.Option(metavar="KEY", help="Default: DIR.key, which is made if it is missing.")
    ] = "",
    final: Annotated[bool, typer.Option("--final", help="Destroy the sealed copy too.")] = False,
    reason: Annotated[str, typer.Option(help="Why it is final with points open.")] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove the copies of a closed request's data, with those of its batch."""
    from pri_engine.request.reply.purging import purge_matter, purge_plan, require_closed

    require_closed(matter.batch)
    confirm_plan(purge_plan(matter, final), matter.folder, yes)
    purge_matter(matter, key_file and os.path.abspath(key_file), final, reason)
    key = matter.workspace.key_file
    stdout.print("Purged." + (f" Keep {key} safe: later searches and runs need it." if key else ""))
