"""Keeps the time for a long record in proportion to its length."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LONG_CHARS = 10_000


@contextmanager
def collector_paused(texts: Iterable[str]) -> Iterator[None]:
    """A long text's many live objects set off full collections, and each walks every word list."""
    pause = gc.isenabled() and any(len(text) > _LONG_CHARS for text in texts)
    if pause:
        gc.disable()
    try:
        yield
    finally:
        if pause:
            gc.enable()
