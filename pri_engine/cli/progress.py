"""Progress on standard error: a live line in a terminal, and an occasional one in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.live import Live

from pri_engine.console import stderr

_LOG_EVERY_S = 10


@contextmanager
def progress(verb: str, live: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of records done."""
    started = logged = time.monotonic()

    def line(done: int) -> str:
        return f"{verb}: {done:,} records in {time.monotonic() - started:,.0f} s"

    if live and stderr.is_terminal:
        # No refresh thread: workers are forked while this is open.
        with Live(
            f"{verb}...", console=stderr, transient=True, auto_refresh=False, redirect_stdout=False
        ) as display:
            display.refresh()
            yield lambda done: display.update(line(done), refresh=True)
        return

    def log(done: int) -> None:
        nonlocal logged
        if time.monotonic() - logged >= _LOG_EVERY_S:
            logged = time.monotonic()
            stderr.print(line(done))

    stderr.print(f"{verb}...")
    yield log
