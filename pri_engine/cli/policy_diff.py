"""pri-engine policy diff."""

from collections import Counter
from textwrap import fill, indent
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.options import AsJson, Detectors, Fields, with_detectors
from pri_engine.cli.policy_tables import (
    counted,
    heading,
    print_json,
    print_table,
    shown,
)
from pri_engine.cli.reading import Encoding, Exclude
from pri_engine.console import BAD_INPUT, stderr, stdout, warn, warn_unscanned

if TYPE_CHECKING:
    from pri_engine.policy.authoring.changes import Change
    from pri_engine.scoring.preview import Preview

_LISTED = 50
_WIDTH = 76


@with_detectors
def diff(
    old: Annotated[str, typer.Argument(help="A preset, or a policy file.")],
    new: Annotated[str, typer.Argument(help="The same, after your edit.")],
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Show which of these records change level, and why."),
    ] = None,
    fields: Fields = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
    exclude: Exclude = None,
    *,
    detectors: Detectors,
) -> None:
    """Say what changed between two policies, and what that does to your records."""
    from pri_engine.policy import load_policy
    from pri_engine.policy.authoring.changes import find_changes

    before, after = load_policy(old), load_policy(new)
    changes, effect = find_changes(before, after), None
    if data:
        from pri_engine.records.reader import no_records, read_records
        from pri_engine.scoring.preview import preview

        records = read_records(data, fields or (), warn, encoding=encoding, exclude=exclude or ())
        with stderr.status("Scanning the records"):
            effect = preview(before, after, records, **detectors.keywords())
        if not effect.records:
            raise no_records(data)
        warn_unscanned(effect.unscanned)
    if as_json:
        print_json({"version": 1, "changes": changes, "data": effect})
    else:
        _print_changes(changes)
        if effect:
            _print_effect(effect)
    if effect and effect.errors:
        stderr.print(f"error: {counted(len(effect.errors), 'record')} not compared:", style="red")
        stderr.print("\n".join(f"  {error}" for error in effect.errors[:_LISTED]))
        raise typer.Exit(BAD_INPUT)


def _print_changes(changes: list["Change"]) -> None:
    if not any(change.affects_scores for change in changes):
        stdout.print("Nothing changed that can affect a score.")
    for title, affects in (("Changes that can affect scores", True), ("Changes of wording", False)):
        if listed := [change for change in changes if change.affects_scores == affects]:
            heading(title)
            for change in listed:
                stdout.print(f"  {change.text}" + f"  [{change.source}]" * bool(change.source))
                for paragraph in change.consequence.splitlines():
                    stdout.print(indent(fill(paragraph, _WIDTH), "    "))


def _print_effect(effect: "Preview") -> None:
    compared = counted(effect.records - len(effect.errors), "record")
    heading(
        f"Of {compared}, {effect.rose:,} score higher, {effect.fell:,} score lower, "
        f"and {len(effect.moves):,} change level"
    )
    for (was, now), count in Counter(
        (m.old_level, m.new_level) for m in effect.moves
    ).most_common():
        stdout.print(f"  {was} -> {now}: {count:,}")
    if not effect.moves:
        return
    stdout.print()
    rows = (
        [
            shown(move.id),
            f"{move.old_level} {move.old_pri:.3f}",
            f"{move.new_level} {move.new_pri:.3f}",
            "\n".join(move.why),
        ]
        for move in effect.moves[:_LISTED]
    )
    print_table(["Record", "Before", "After", "Why"], rows)
    if len(effect.moves) > _LISTED:
        stdout.print(f"... and {len(effect.moves) - _LISTED:,} more. --json lists them all.")
