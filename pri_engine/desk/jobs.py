"""Long work, done in other processes so that pages answer meanwhile."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

from pri_engine.errors import InputError, ScanError

Work = Callable[..., Any]
"""Takes `on_progress`, and survives pickling."""

_AT_ONCE = 2
_REPORT_EVERY_S = 0.2


@dataclass
class Job:
    is_running: bool = True
    done: int = 0
    total: int = 0
    """0 if it is not known."""
    result: Any = None
    error: str = ""
    stopped: threading.Event = field(default_factory=threading.Event)


class Jobs:
    """The newest job under each name. None holds anything that the files would miss."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._slots = threading.Semaphore(_AT_ONCE)
        self._lock = threading.Lock()

    def get(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def is_running(self, name: str) -> bool:
        return name in self._jobs and self._jobs[name].is_running

    def start(self, name: str, work: Work, total: int = 0) -> None:
        """Does nothing while a job of that name runs."""
        with self._lock:
            if not self.is_running(name):
                job = self._jobs[name] = Job(total=total)
                threading.Thread(target=self._watch, args=(job, work), daemon=True).start()

    def stop(self, prefix: str = "") -> None:
        """Stops and forgets the jobs whose names start so."""
        with self._lock:
            for name in [name for name in self._jobs if name.startswith(prefix)]:
                self._jobs.pop(name).stopped.set()

    def _watch(self, job: Job, work: Work) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy the server's threads
        with self._slots:
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(target=_run, args=(work, writer), daemon=True)
            try:
                with writer:
                    process.start()
                kind = "done"
                while kind == "done" and not job.stopped.is_set():
                    kind, value = reader.recv()
                    setattr(job, kind, value)
            except (EOFError, OSError):
                job.error = "The work stopped without a result, perhaps for lack of memory."
            finally:
                reader.close()
                job.is_running = False


def _run(work: Work, parent: Connection) -> None:
    """It ends at its next report once the desk has stopped listening."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reported = 0.0

    def report(done: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY_S:
            reported = time.monotonic()
            send("done", done)

    def send(kind: str, value: object) -> None:
        try:
            parent.send((kind, value))
        except BrokenPipeError:
            raise SystemExit from None

    try:
        send("result", work(on_progress=report))
    except Exception as error:
        send("error", explained(error))


def explained(error: Exception) -> str:
    """A library's own message may quote the text that it failed on, so it is left out."""
    if isinstance(error, InputError | ScanError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror}"
    if os.environ.get("UNPII_DEBUG"):
        traceback.print_exception(error)
    return f"Unexpected {type(error).__name__}. With UNPII_DEBUG=1, the desk prints its traceback."
