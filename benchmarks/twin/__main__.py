"""Run whatever has no result yet, then write the tables of docs/experiment.md."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.twin import cases
from benchmarks.twin.arms import CATEGORY_ARMS, Bench
from benchmarks.twin.peers import PEERS
from benchmarks.twin.tables import RESULTS, write_docs
from benchmarks.unlearning.store import Store
from pri_engine.console import stderr

_ARMS = {
    "facts": ("twin", "default", "by_risk", "shuffled", *CATEGORY_ARMS),
    "chats": ("twin", "default"),
    "lume": ("twin", "default", *PEERS, "half_as_many"),
}
_PEER_RATES = (2e-5, 1e-4, 5e-4)


def main(
    case: Annotated[str, typer.Argument(help=", ".join(_ARMS))] = "facts",
    arm: Annotated[list[str] | None, typer.Option(help="Only these arms.")] = None,
    seed: Annotated[list[int] | None, typer.Option(help="Default: 0, 1, 2; 0 for lume.")] = None,
    lume: Annotated[Path, typer.Option(help="Has forget.jsonl and retain.jsonl.")] = Path("lume"),
    results: Annotated[Path, typer.Option(help="An empty folder starts afresh.")] = RESULTS,
    work: Annotated[Path, typer.Option(help="Where taught models go.")] = Path("out/experiment"),
) -> None:
    if case not in _ARMS:
        raise typer.BadParameter(f"choose from {', '.join(_ARMS)}", param_hint="CASE")
    make: dict[str, Callable[[Path, int], cases.Case]] = {
        "facts": cases.facts,
        "chats": cases.chats,
    }
    store = Store(results / f"{case}.jsonl")
    for one_seed in seed or ([0] if case == "lume" else [0, 1, 2]):
        bench = Bench(make[case](work, one_seed), one_seed)
        tuning = Bench(make[case](work, cases.TUNING_SEED), cases.TUNING_SEED)
        for name in arm or _ARMS[case]:
            key = {"kind": "result", "arm": name, "seed": one_seed}
            if not store.find(**key):
                rate = _tuned(name, tuning, store) if name in PEERS else None
                store.add(key | {"rate": rate} | bench.run(name, rate))
                stderr.print(store.rows[-1])
    if results == RESULTS:
        write_docs()


def _tuned(arm: str, tuning: Bench, store: Store) -> float:
    """The rate that did best on people whom no result is about."""
    for rate in _PEER_RATES:
        if not store.find(kind="tuning", arm=arm, rate=rate):
            store.add(
                {"kind": "tuning", "arm": arm, "rate": rate, "merit": tuning.merit(arm, rate)}
            )
            stderr.print(store.rows[-1])
    rows = store.find(kind="tuning", arm=arm)
    return float(max(rows, key=lambda row: (row["merit"], row["rate"]))["rate"])


if __name__ == "__main__":
    typer.run(main)
