"""Tells the user how long work is getting on, from the first process alone."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import Progress

from pri_engine.console import stderr
from unlearn_plugin.lm.processes import process_state

_SECONDS_BETWEEN_LINES = 30


def say(line: str) -> None:
    if process_state().is_main_process:
        stderr.print(line)


@contextmanager
def progress(label: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount done. A terminal gets a bar, and a log lines."""
    if stderr.is_terminal and process_state().is_main_process:
        with Progress(console=stderr, transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda amount: bar.advance(task, amount)
        return
    done, shown = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, shown
        done += amount
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            say(f"  {done} of {total} {unit}")

    if total:
        say(f"{label}: {total} {unit}")
    yield advance
