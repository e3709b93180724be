"""One scan from start to end: files in, a scores file and a tally out."""

import os
import stat
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from pri_engine.errors import InputError
from pri_engine.records.files import STDIN, check_encoding
from pri_engine.records.output import refuse_overwrite, whole_file
from pri_engine.records.reader import no_records
from pri_engine.records.rows import Notify
from pri_engine.scoring.scan.batches import ScanJob, ScoredBatch, batches, score_batch
from pri_engine.scoring.scan.draft import ScoresDraft, draft_paths
from pri_engine.scoring.scan.duplicates import IdLog
from pri_engine.scoring.scan.tally import Tally
from pri_engine.scoring.scan.workers import score_in_processes

Executor = Callable[[ScanJob, Sequence[str], int, Notify], Generator[ScoredBatch, None, None]]
"""Takes the job, the files and how many records to skip, and yields batches in order."""


def on_this_machine(workers: int = 1) -> Executor:
    def execute(
        job: ScanJob, files: Sequence[str], skip: int, notify: Notify
    ) -> Generator[ScoredBatch, None, None]:
        work = batches(islice(job.rows(files, notify), skip, None), job.engine.rows_per_task)
        if workers == 1:
            yield from (score_batch(job, rows) for rows in work)
        else:
            yield from score_in_processes(job, work, workers)

    return execute


def scan(
    job: ScanJob,
    files: Sequence[str],
    out: Path | None,
    resume: bool,
    executor: Executor,
    notify: Notify,
    on_progress: Callable[[int], None],
) -> Tally:
    """Without `out`, the scores go to standard output."""
    _check(job, files, out, resume)
    tally = Tally()
    with ExitStack() as stack:
        ids = stack.enter_context(closing(IdLog()))
        draft, stream = None, sys.stdout
        if out and out.exists() and not out.is_file():
            stream = stack.enter_context(whole_file(out))
        elif out:
            draft = stack.enter_context(ScoresDraft(out, _settings(job, files)))
            for score in draft.start(resume):
                tally.count(score)
                ids.add([score.id])
        for batch in stack.enter_context(closing(executor(job, files, tally.records, notify))):
            tally.add(batch.tally)
            ids.add(batch.ids)
            if draft:
                draft.write(batch.lines)
            else:
                _write(stream, batch.lines)
            on_progress(tally.records)
        if not tally.records:
            raise no_records(files)
        if repeated := ids.warning():
            notify(repeated)
        if draft:
            draft.finish()
    return tally


def _write(stream: TextIO, lines: str) -> None:
    stream.buffer.write(lines.encode())  # UTF-8 and bare line feeds, whatever the terminal's
    stream.buffer.flush()


def _check(job: ScanJob, files: Sequence[str], out: Path | None, resume: bool) -> None:
    check_encoding(job.encoding)
    if resume and not (out and all(map(os.path.isfile, files))):
        raise InputError("--resume needs -o FILE, and input files rather than a pipe")
    inputs = ["/dev/stdin" if file == STDIN else file for file in files]
    if out:
        for path in (out, *draft_paths(out)):
            refuse_overwrite(path, [*inputs, *job.engine.policy.files])
    elif any(_is_standard_output(inputs)):
        raise InputError("standard output is also an input; send the scores to another file")


def _is_standard_output(paths: Sequence[str]) -> Iterator[bool]:
    try:
        output = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(output.st_mode):
            yield from (os.path.samestat(output, os.stat(path)) for path in paths)
    except OSError:  # not a real file
        return


def _settings(job: ScanJob, files: Sequence[str]) -> dict[str, Any]:
    states = {file: os.stat(file) for file in files if file != STDIN}
    return {
        "input": [[file, state.st_size, state.st_mtime_ns] for file, state in states.items()],
        "policy": job.engine.policy.sha256,
        "fields": list(job.fields),
        "encoding": job.encoding,
        "gate": list(job.excluded_fields) if job.every_field else None,
        "detectors": job.engine.fingerprint,
        "release": version("unpii"),
    }
