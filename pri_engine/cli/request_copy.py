"""pri-engine request: the commands about an access copy."""

from typing import Annotated, Literal

import typer

from pri_engine.cli.desk import Folder
from pri_engine.cli.policy_tables import print_table, shown
from pri_engine.cli.request_review import By, name_of_counsel
from pri_engine.cli.request_steps import Reference, TakeBack, register_in
from pri_engine.console import stdout

Person = Annotated[int, typer.Option(help="Whose copy: 1 is the first.")]
Passages = Annotated[list[str] | None, typer.Argument(help="Their ids, as `copy` lists them.")]
UndoLast = Annotated[bool, typer.Option("--undo", help="Take back the last decision.")]


def copy(folder: Folder, reference: Reference, person: Person = 1) -> None:
    """Write the access copy anew, and list its passages, withheld ones and all."""
    from pri_engine.request.register.release import copy_to_send, disclosure_of

    matter = register_in(folder)[reference]
    path, disclosure = copy_to_send(matter, person), disclosure_of(matter, person)
    texts = [
        (clearance, one.record.fields[passage.field][passage.start : passage.end])
        for one in disclosure.records
        for passage, clearance in one.passages.items()
    ]
    texts += ((one.clearance, f"The model says: {one.value}") for one in disclosure.answers)
    rows = ([one.id, "shown" if one.is_shown else "withheld", shown(text)] for one, text in texts)
    print_table(["Passage", "In the copy", "Text"], rows)
    stdout.print(f"Wrote {path}")


def release(
    folder: Folder,
    reference: Reference,
    passages: Passages = None,
    by: By = None,
    person: Person = 1,
    undo: UndoLast = False,
) -> None:
    """Show passages in the access copy that were withheld."""
    _decide(folder, reference, passages, "release", by, person, undo)


def withhold(
    folder: Folder,
    reference: Reference,
    passages: Passages = None,
    by: By = None,
    person: Person = 1,
    undo: UndoLast = False,
) -> None:
    """Leave passages out of the access copy."""
    _decide(folder, reference, passages, "withhold", by, person, undo)


def mask(folder: Folder, reference: Reference, words: str, undo: TakeBack = False) -> None:
    """Mask words wherever they stand in the access copy. Put commas between several."""
    from pri_engine.request.register.release import add_mask, remove_mask

    (remove_mask if undo else add_mask)(register_in(folder)[reference], words)
    stdout.print("Noted.")


def _decide(
    folder: Folder,
    reference: str,
    passages: list[str] | None,
    decision: Literal["release", "withhold"],
    by: str | None,
    person: int,
    undo: bool,
) -> None:
    from pri_engine.request.register.release import decide_passages, undo_passage

    matter = register_in(folder)[reference]
    if undo:
        undo_passage(matter, person)
    else:
        decide_passages(matter, passages or [], decision, name_of_counsel(matter, by), person)
    stdout.print("Taken back." if undo else "Noted.")
