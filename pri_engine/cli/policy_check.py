"""pri-engine policy init, policy validate and policy test."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.options import AsJson, Ner
from pri_engine.cli.policy_tables import counted, print_json
from pri_engine.console import BAD_INPUT, CHECK_FAILED, stdout

if TYPE_CHECKING:
    from pri_engine.policy import Policy
    from pri_engine.policy.authoring.cases import Scorer, SuiteResult

_DEFAULT_FILE = "policy.yaml"

Policies = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[POLICY]...",
        help=f"Presets, policy files or test files. Default: {_DEFAULT_FILE}.",
    ),
]


def init(
    path: Annotated[Path, typer.Argument(metavar="[FILE]", help="The file to create.")] = Path(
        _DEFAULT_FILE
    ),
    extends: Annotated[
        str, typer.Option(metavar="NAME|PATH", help="gdpr, ccpa, pipl, unpii, or a policy file.")
    ] = "unpii",
) -> None:
    """Start a policy of your own, with its tests and the schemas for your editor."""
    from pri_engine.policy.authoring.starter import write_starter

    policy, tests, *schemas = write_starter(path, extends, date.today())
    stdout.print(f"Wrote {policy}, which extends {extends}, and its tests in {tests}.")
    stdout.print(f"Your editor reads {' and '.join(s.name for s in schemas)}; keep them beside it.")
    stdout.print(f"Edit it, then run: pri-engine policy validate {policy}")


def validate(
    names: Policies = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning.")] = False,
    as_json: AsJson = False,
) -> None:
    """List every error and warning, each with its place and a fix."""
    from pri_engine.policy.authoring.validate import find_problems

    names = names or [_DEFAULT_FILE]
    problems = sorted({p for name in names for p in find_problems(name, date.today())})
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        rows = [
            {**vars(p.place), "severity": p.severity, "message": p.message, "fix": p.fix}
            for p in problems
        ]
        print_json({"version": 1, "valid": not errors, "problems": rows})
    else:
        for problem in problems:
            label = "error: " if problem.severity == "error" else "warning: "
            style = "red" if problem.severity == "error" else "yellow"
            stdout.print(f"{problem.place}: {label}{problem.message}", style=style)
            stdout.print(f"    fix: {problem.fix}")
        verdict = counted(errors, "error") if errors else "valid"
        warnings = f", {counted(len(problems) - errors, 'warning')}" * (len(problems) > errors)
        stdout.print(f"{', '.join(names)}: {verdict}{warnings}")
    if errors or (strict and problems):
        raise typer.Exit(BAD_INPUT if errors else CHECK_FAILED)


def run_tests(names: Policies = None, ner: Ner = None, as_json: AsJson = False) -> None:
    """Run the cases in NAME.test.yaml against NAME.yaml. A folder means all of its tests."""
    from pri_engine.policy.authoring.cases import policy_files, run_cases

    def scorer_for(policy: "Policy") -> "Scorer":
        from pri_engine.scoring.engine import Engine

        return Engine(policy, ner=ner).score

    files = dict.fromkeys(file for name in names or [_DEFAULT_FILE] for file in policy_files(name))
    suites = [run_cases(file, scorer_for) for file in files]
    passed = all(suite.passed for suite in suites)
    if as_json:
        rows = [{**vars(suite), "passed": suite.passed} for suite in suites]
        print_json({"version": 1, "passed": passed, "policies": rows})
    else:
        for suite in suites:
            _print_suite(suite)
    if not passed:
        raise typer.Exit(CHECK_FAILED)


def _print_suite(suite: "SuiteResult") -> None:
    failed = [case for case in suite.cases if case.failures]
    for case in failed:
        stdout.print(f"{case.source}: FAILED {case.name}", style="red")
        for failure in case.failures:
            stdout.print(f"    {failure}")
    if suite.cases:
        stdout.print(
            f"{suite.policy}: {len(suite.cases) - len(failed)} passed, {len(failed)} failed"
        )
    else:
        stdout.print(f"{suite.policy}: FAILED, as it has no cases. Add some to {suite.file}")
