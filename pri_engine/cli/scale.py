"""Options for where a scan runs, spelled once."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pri_engine.scoring.scan.run import Executor

PANEL = "Scale"

Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes to scan with.", rich_help_panel=PANEL)
]
Ray = Annotated[bool, typer.Option("--ray", help="Scan on a local Ray.", rich_help_panel=PANEL)]
RayAddress = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Scan on this Ray cluster.", rich_help_panel=PANEL),
]


def executor(workers: int | None, ray: bool, ray_address: str | None) -> "Executor":
    if ray or ray_address:
        from pri_engine.scoring.ray_data import on_ray

        return on_ray(ray_address or "local", workers)
    from pri_engine.scoring.scan.run import on_this_machine

    return on_this_machine(workers or 1)
