"""The pri-engine command."""

from importlib.metadata import version
from typing import Annotated

import typer

from pri_engine.cli import request
from pri_engine.cli.calc import calc
from pri_engine.cli.desk import desk
from pri_engine.cli.evaluate import evaluate
from pri_engine.cli.explain import explain
from pri_engine.cli.policy_check import init, run_tests, validate
from pri_engine.cli.policy_diff import diff
from pri_engine.cli.policy_read import compare, show
from pri_engine.cli.purge import purge
from pri_engine.cli.redact import redact
from pri_engine.cli.report import report
from pri_engine.cli.score import score
from pri_engine.cli.select import select
from pri_engine.cli.synth import synth
from pri_engine.console import new_app, run

app = new_app("Find personal data, and score its risk under a legal policy.")
for command in (score, calc, explain, report, select, purge, desk, redact, evaluate, synth):
    app.command()(command)
policy = new_app("Read, start, check, preview and test a policy.")
for command in (show, compare, init, validate, diff):
    policy.command()(command)
policy.command("test")(run_tests)
app.add_typer(policy, name="policy")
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


def main() -> None:
    run(app)
