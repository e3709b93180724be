"""Run whatever has no result yet, then write the tables of docs/experiment.md."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.twin.cases import Bench
from benchmarks.twin.tables import RESULTS, write_docs
from benchmarks.unlearning.store import Store

_CASES: dict[str, Callable[[Bench], None]] = {
    "customers": Bench.customers,
    "digits": lambda bench: bench.customers(digits=3),
    "year": Bench.year,
    "callback": Bench.callback,
    "chats": Bench.chats,
    "category": Bench.category,
    "tofu": Bench.tofu,
    "lume": Bench.lume,
}


def main(
    case: Annotated[str, typer.Argument(help=", ".join(_CASES))],
    seed: Annotated[list[int] | None, typer.Option(min=0, max=2, help="Default: 0.")] = None,
    data: Annotated[Path, typer.Option(help="Holds the folders tofu and lume.")] = Path("data"),
    results: Annotated[Path, typer.Option(help="An empty folder starts afresh.")] = RESULTS,
    work: Annotated[Path, typer.Option(help="Where models and runs go.")] = Path("out/experiment"),
) -> None:
    if case not in _CASES:
        raise typer.BadParameter(f"choose from {', '.join(_CASES)}", param_hint="CASE")
    store = Store(results / f"{case}.jsonl")
    for one in seed or [0]:
        _CASES[case](Bench(store, work, data, one))
    if results == RESULTS:
        write_docs()


if __name__ == "__main__":
    typer.run(main)
