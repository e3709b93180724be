"""pri-engine purge"""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.console import stdout
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.request.purge.plan import PurgePlan
    from pri_engine.request.selection import Remnant

_KEPT = ("proof", "hashes", "held", "undecided", "sealed")


def purge(
    case: Annotated[Path, typer.Argument(help="The folder that `select` wrote.")],
    key_file: Annotated[
        Path,
        typer.Option(metavar="KEY", help="A file of secret bytes, kept outside the case."),
    ],
    final: Annotated[
        bool,
        typer.Option(
            "--final", help="Destroy the sealed copy too, once the model is retrained or retired."
        ),
    ] = False,
    reason: Annotated[
        str | None,
        typer.Option(help="Why it is final with records undecided, or with no run that passed."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove the readable copies of a case's personal data, and keep the proof."""
    from pri_engine.request.purge import purge as purge_case

    confirm = partial(confirm_plan, case=case, yes=yes)
    done = purge_case(case, key_file, final=final, reason=reason, confirm=confirm)
    needs = "Later searches" if done.final else "Later searches and runs"
    is_needed = any(one.kind == "hashes" for one in done.remaining)
    stdout.print(f"Purged {case}." + f" Keep the key safe. {needs} need it." * is_needed)


def confirm_plan(plan: "PurgePlan", case: Path, yes: bool) -> None:
    _print("To remove:", plan.removed)
    kept = "To keep, with the next corpus:" if (case / "corpus.jsonl").exists() else "To keep:"
    _print(kept, [one for one in plan.remaining if one.kind in _KEPT])
    _print("For you to see to:", [one for one in plan.remaining if one.kind not in _KEPT])
    if plan.removed and not yes and not _is_agreed():
        raise InputError("nothing was removed. Answer yes, or give --yes.")


def _is_agreed() -> bool:
    stdout.print("Remove them? This cannot be undone. [y/N] ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print(title: str, remnants: list["Remnant"]) -> None:
    stdout.print(title if remnants else f"{title} nothing.", style="bold")
    for one in remnants:
        stdout.print(f"  {one.path}: {one.why}" if one.path else f"  {one.why}")
