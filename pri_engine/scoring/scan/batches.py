"""The unit of work. Every executor runs `score_batch`, so all give the same bytes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pri_engine.errors import InputError
from pri_engine.records import BrokenRecord, Record, with_other_fields
from pri_engine.records.reader import PlacedRow, parse_row, read_rows
from pri_engine.records.rows import Notify, ignore
from pri_engine.records.scores import Score
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.scan.tally import Tally

_BATCH_CHARS = 250_000
_TITLE = "above_header"


class ScanJob(NamedTuple):
    """All that a worker needs to know."""

    engine: Engine
    fields: Sequence[str] = ()
    encoding: str | None = None
    every_field: bool = False
    """Also score the fields outside each record's shape, but for `excluded_fields`."""
    excluded_fields: Sequence[str] = ()
    then: Callable[[PlacedRow, Record | BrokenRecord, Score], object] | None = None
    """More work on each scored row, in the worker. Its results take the place of the lines."""

    def rows(self, files: Sequence[str], notify: Notify = ignore) -> Iterator[PlacedRow]:
        return read_rows(files, self.fields, notify, encoding=self.encoding)


class ScoredBatch(NamedTuple):
    lines: str
    ids: list[str]
    tally: Tally
    results: Sequence[object] = ()


def batches(rows: Iterable[PlacedRow], most_rows: int) -> Iterator[list[PlacedRow]]:
    """Batches start small, so the first scores appear at once and small files spread out."""
    batch: list[PlacedRow] = []
    size, chars = 1, 0
    for placed in rows:
        batch.append(placed)
        content = placed.row.content
        chars += len(content if isinstance(content, str) else str(content))
        if len(batch) == size or chars >= _BATCH_CHARS:
            yield batch
            batch, size, chars = [], min(2 * size, most_rows), 0
    if batch:
        yield batch


def score_batch(job: ScanJob, rows: Sequence[PlacedRow]) -> ScoredBatch:
    records = [_record(job, row) for row in rows]
    tally = Tally()
    lines, results = [], []
    for row, record, score in zip(rows, records, job.engine.score_many(records), strict=True):
        tally.count(score)
        if job.then:
            results.append(job.then(row, record, score))
        else:
            lines.append(score.to_json() + "\n")
    return ScoredBatch("".join(lines), [record.id for record in records], tally, results)


def _record(job: ScanJob, placed: PlacedRow) -> Record | BrokenRecord:
    record = parse_row(placed, job.fields)
    if isinstance(record, BrokenRecord):
        return record
    # Redaction deals with a title where it stands, and not as a part of the first record.
    title = "" if job.then else placed.row.title
    if not job.every_field:
        return replace(record, unscanned=(*record.unscanned, _TITLE)) if title else record
    if title:
        record = replace(record, row={**record.row, _TITLE: title})
    try:
        return with_other_fields(record, job.excluded_fields)
    except InputError as error:
        return BrokenRecord(record.id, record.location, str(error))
