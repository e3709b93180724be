"""`pri-unlearn check`."""

from pathlib import Path
from typing import Annotated

import typer

from pri_engine.console import CHECK_FAILED, stdout


def check(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder that `run` or `verify` wrote.")
    ],
) -> None:
    """Compare a report's hashes with the files on disk now. Exits with 1 if any differs."""
    from unlearn_plugin.commands.check import check_files

    files = check_files(folder)
    for file in files:
        style = None if file.is_fine else "red"
        stdout.print(f"{file.state:8} {file.title}: {file.path}{file.remark}", style=style)
    wrong = sum(not file.is_fine for file in files)
    if wrong:
        stdout.print(f"{wrong} of {len(files)} files do not match the report.", style="red")
        raise typer.Exit(CHECK_FAILED)
    stdout.print("Every file that is still on disk matches the report.")
