"""What both commands share: consoles, exit codes, and errors without tracebacks."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import typer
from rich.console import Console

from pri_engine.errors import InputError, ScanError

CHECK_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141
_MOST_FIELDS = 50

# Markup is off because ids, paths and policy text are data.
stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def warn(message: str) -> None:
    stderr.print(f"warning: {message}", style="yellow")


def print_errors(messages: Iterable[str | None]) -> None:
    for message in filter(None, messages):
        stderr.print(f"error: {message}", style="red")


def print_summary(title: str, lines: Mapping[str, object]) -> None:
    """A command's closing lines. Those that are empty are left out."""
    stderr.print(title, style="bold")
    for label, text in lines.items():
        if text:
            stderr.print(f"  {label:<11} {text}")


def warn_unscanned(names: Iterable[str]) -> None:
    if listed := ", ".join(islice(names, _MOST_FIELDS)):
        warn(
            f"these fields were not scanned: {listed}. "
            "Choose fields with --field NAME, or all with --field '*'."
        )


def warn_unread_languages(records: Mapping[str, int]) -> None:
    """`records` has the number of records in each language."""
    if records:
        listed = ", ".join(f"{code} ({count:,})" for code, count in sorted(records.items()))
        warn(f"these languages are not read, so illnesses, beliefs and more are missed: {listed}")


def run(app: typer.Typer, arguments: list[str] | None = None) -> None:
    """Run a command line, and turn every failure into a message and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII terminal cannot show a citation's §
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            app(arguments)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer's 1 would read as a failed check
            _drop_unwritten_output()
            sys.exit(PIPE_CLOSED)
        raise
    except (InputError, ScanError) as error:
        _stop(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _stop(f"{where}{error.strerror or type(error).__name__}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("UNPII_DEBUG"):
            raise
        # A library's message may quote the text that it failed on.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        _stop(
            f"unexpected {type(error).__name__} in {Path(frame.filename).name}:{frame.lineno}. "
            "Set UNPII_DEBUG=1 for the traceback, which may show personal data."
        )


def _stop(message: str) -> None:
    print_errors([message])
    sys.stderr.flush()
    try:
        sys.stdout.flush()
    except OSError:
        _drop_unwritten_output()
    sys.exit(BAD_INPUT)


def _drop_unwritten_output() -> None:
    """Otherwise Python tries again at exit, and reports the failure a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
