"""Scores batches in several processes, and gives the results back in order.

Each worker has its own pipe, where ProcessPoolExecutor shares a queue. So a death at either
end is an end-of-file at the other, never a wait for a lock or for half a message.
"""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from pri_engine.errors import InputError, ScanError
from pri_engine.records.reader import PlacedRow
from pri_engine.scoring.scan.batches import ScanJob, ScoredBatch, score_batch

# How far the others may run ahead of one slow batch. This bounds memory.
_LEAD_PER_WORKER = 4


def score_in_processes(
    job: ScanJob, batches: Iterable[list[PlacedRow]], workers: int
) -> Iterator[ScoredBatch]:
    pending = enumerate(batches)
    busy: dict[Any, int] = {}
    finished: dict[int, ScoredBatch] = {}
    due = 0
    with _started(job, workers) as pipes:
        idle: list[Any] = list(pipes)
        upcoming = next(pending, None)
        while upcoming or busy or finished:
            while upcoming and idle and upcoming[0] - due < _LEAD_PER_WORKER * workers:
                pipe = idle.pop()
                with _worker_alive():
                    pipe.send(upcoming[1])
                busy[pipe] = upcoming[0]
                upcoming = next(pending, None)
            if due in finished:
                yield finished.pop(due)
                due += 1
                continue
            for pipe in wait(list(busy)):
                finished[busy.pop(pipe)] = _receive(pipe)
                idle.append(pipe)


def _receive(pipe: Any) -> ScoredBatch:
    with _worker_alive():
        result: ScoredBatch | Exception = pipe.recv()
    if isinstance(result, Exception):
        raise result
    return result


@contextmanager
def _worker_alive() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise ScanError("a worker died, perhaps for lack of memory; try fewer --workers") from None


@contextmanager
def _started(job: ScanJob, workers: int) -> Iterator[list[Connection]]:
    # Forking shares the loaded word lists. A model or an open cache does not survive it.
    fork = sys.platform == "linux" and job.engine.survives_fork
    context: Any = multiprocessing.get_context("fork" if fork else "spawn")
    pipes: list[Connection] = []
    processes = []
    gc.freeze()  # or each worker's collector copies every shared page
    try:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            inherited = pipes if fork else []
            process = context.Process(target=_work, args=(job, theirs, inherited), daemon=True)
            process.start()
            processes.append(process)
            theirs.close()
        yield pipes
    finally:
        gc.unfreeze()
        for process in processes:
            process.kill()
            process.join()
        for pipe in pipes:
            pipe.close()


def _work(job: ScanJob, pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    for parents_end in inherited:
        parents_end.close()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_scored_or_error(job, pipe.recv()))


def _scored_or_error(job: ScanJob, rows: list[PlacedRow]) -> ScoredBatch | Exception:
    try:
        return score_batch(job, rows)
    except InputError as error:
        return InputError(str(error))
    except Exception as error:  # its message may quote the text
        return ScanError(f"a worker stopped on an unexpected {type(error).__name__}")
