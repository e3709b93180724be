"""pri-engine request: the commands about an access copy."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pri_engine.cli.options import Command
from pri_engine.cli.policy_tables import print_table, shown
from pri_engine.cli.request_options import TakeBack, with_matter
from pri_engine.cli.request_review import By, name_of_counsel
from pri_engine.console import stdout

if TYPE_CHECKING:
    from pri_engine.request.register.matter import Matter

Person = Annotated[int, typer.Option(help="Whose copy: 1 is the first.")]
Passages = Annotated[list[str] | None, typer.Argument(help="Their ids, as `copy` lists them.")]
UndoLast = Annotated[bool, typer.Option("--undo", help="Take back the last decision.")]


@with_matter
def copy(matter: "Matter", person: Person = 1) -> None:
    """Write the access copy anew, and list its passages, withheld ones and all."""
    from pri_engine.request.register.release import copy_to_send, disclosure_of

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


@with_matter
def mask(matter: "Matter", words: str, undo: TakeBack = False) -> None:
    """Mask words wherever they stand in the access copy. Put commas between several."""
    from pri_engine.request.register.release import add_mask, remove_mask

    (remove_mask if undo else add_mask)(matter, words)
    stdout.print("Noted.")


def _deciding(decision: Literal["release", "withhold"], about: str) -> Command:
    def command(
        matter: "Matter",
        passages: Passages = None,
        by: By = None,
        person: Person = 1,
        undo: UndoLast = False,
    ) -> None:
        from pri_engine.request.register.release import decide_passages, undo_passage

        if undo:
            undo_passage(matter, person)
        else:
            decide_passages(matter, passages or [], decision, name_of_counsel(matter, by), person)
        stdout.print("Taken back." if undo else "Noted.")

    command.__name__, command.__doc__ = decision, about
    return with_matter(command)


release = _deciding("release", "Show passages in the access copy that were withheld.")
withhold = _deciding("withhold", "Leave passages out of the access copy.")
