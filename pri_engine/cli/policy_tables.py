"""Tables and JSON for the commands that talk about a policy."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from pri_engine.console import stdout

if TYPE_CHECKING:
    from pri_engine.policy.authoring.describe import RuleRow

_FILE_WIDTH = 180


def print_json(value: Any) -> None:
    def plain(item: Any) -> Any:
        return item.model_dump() if hasattr(item, "model_dump") else asdict(item)

    print(json.dumps(value, indent=2, default=plain))


def table_width() -> int:
    return stdout.width if stdout.is_terminal else _FILE_WIDTH


def heading(text: str) -> None:
    stdout.print(f"\n{text}", style="bold")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Long cells are folded, never cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(width=table_width(), markup=False, highlight=False, emoji=False)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_rules(rules: Iterable["RuleRow"]) -> None:
    for rule in rules:
        stdout.print(f"  {rule.name}  [{rule.source}]")
        stdout.print(f"    {rule.when} -> {rule.effect}")
        stdout.print(f"    {rule.citation or 'No citation'}. {rule.reason}".rstrip())


def number(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def shown(text: str) -> str:
    """Text from a record, with anything that a terminal would act on spelled out."""
    return text if text.isprintable() else repr(text)


def with_counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
