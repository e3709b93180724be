"""The pri-engine command."""

import re
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from pri_engine.cli import policy, request
from pri_engine.cli.calc import calc
from pri_engine.cli.desk import desk
from pri_engine.cli.evaluate import evaluate
from pri_engine.cli.explain import explain
from pri_engine.cli.redact import redact
from pri_engine.cli.report import report
from pri_engine.cli.score import score
from pri_engine.cli.select import select
from pri_engine.cli.synth import synth
from pri_engine.console import new_app, run

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[\w.\[\]:-]+:\d+")

app = new_app("Find personal data, and score its risk under a legal policy.")
for command in (score, calc, explain, report, select, desk, redact, evaluate, synth):
    app.command()(command)
app.add_typer(policy.app, name="policy")
app.add_typer(request.app, name="request")


def _print_version(asked: bool) -> None:
    if asked:
        print(version("unpii"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value is optional, so `--ray ADDRESS` is respelled."""
    return [
        "--ray-address"
        if argument == "--ray" and _RAY_ADDRESS.fullmatch(following)
        else re.sub("^--ray=", "--ray-address=", argument)
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def main() -> None:
    run(app, _with_ray_address(sys.argv[1:]))
