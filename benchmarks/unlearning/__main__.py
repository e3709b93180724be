"""Run whatever has no result yet, then write the tables and the plot."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.unlearning import timing
from benchmarks.unlearning.grid import Bench
from benchmarks.unlearning.store import RESULTS, Store
from benchmarks.unlearning.studies import EVERY_ARM, STUDIES
from benchmarks.unlearning.tables import write_docs
from unlearn_plugin.lm.processes import process_state


def main(
    study: Annotated[str, typer.Argument(help=" or ".join(STUDIES))] = "small",
    model: Annotated[str | None, typer.Option(help="Teach and unlearn this model instead.")] = None,
    gradient_checkpointing: bool = False,
    arm: Annotated[
        list[str] | None, typer.Option(help="Only these arms; also `retrained` and `timing`.")
    ] = None,
    percent: Annotated[list[int] | None, typer.Option(help="Only these forget ratios.")] = None,
    seed: Annotated[list[int] | None, typer.Option(help="Only these seeds.")] = None,
    results: Annotated[Path, typer.Option(help="An empty folder starts afresh.")] = RESULTS,
    work: Annotated[Path, typer.Option(help="Where taught models go.")] = Path("out/experiment"),
) -> None:
    if study not in STUDIES:
        raise typer.BadParameter(f"choose from {', '.join(STUDIES)}", param_hint="STUDY")
    if unknown := set(arm or ()) - set(EVERY_ARM):
        raise typer.BadParameter(f"no arm {unknown.pop()}; there are {', '.join(EVERY_ARM)}")
    chosen = replace(STUDIES[study], gradient_checkpointing=gradient_checkpointing)
    if model:
        chosen = replace(chosen, model=model, name=f"{study}-{Path(model).name}")
    first = process_state().is_main_process
    store = Store(results / f"{chosen.name}.jsonl", writes=first)
    bench = Bench(chosen, store, work / chosen.name)
    wanted = arm or chosen.arms

    for one_seed in seed or chosen.seeds:
        for one_percent in percent or chosen.percents:
            bench.report([name for name in wanted if name != "timing"], one_percent, one_seed)
    if "timing" in wanted and not store.find(kind="step_times"):
        store.add({"kind": "step_times"} | timing.step_times(bench))
    if first and results == RESULTS:
        write_docs()


typer.run(main)
