"""One redaction from start to end: scan, write the corpus again, and search what was written."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import cast

from pri_engine.errors import FileError, InputError, ScanError
from pri_engine.records import Corpus
from pri_engine.records.files import open_content, suffix_of
from pri_engine.records.formats import SUFFIXES
from pri_engine.records.output import refuse_overwrite
from pri_engine.records.reader import PlacedRow, no_records, read_rows
from pri_engine.records.rows import Edited, Notify, ignore
from pri_engine.records.sheet_rows import WORKBOOK_MAGICS, Workbook
from pri_engine.redact.identifiers import corpus_key
from pri_engine.redact.leaves import NUMBER
from pri_engine.redact.leftovers import Leftovers, ReplacedValues
from pri_engine.redact.rows import Redacted, Redactor
from pri_engine.redact.surroundings import Surroundings
from pri_engine.scoring.scan.batches import ScanJob, ScoredBatch
from pri_engine.scoring.scan.run import Executor
from pri_engine.scoring.scan.tally import Tally

_ERRORS_KEPT = 5
_ROWS_THAT_SHOW_A_TYPE = 1000
_READ_AS_TEXT = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass
class RedactionRun:
    scanned: Tally = field(default_factory=Tally)
    written: int = 0
    changed: int = 0
    failed: int = 0
    first_errors: list[str] = field(default_factory=list)
    replaced: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)
    labelled: set[str] = field(default_factory=set)
    not_written: list[str] = field(default_factory=list)
    """Files that could not be read to their end."""
    leftovers: Leftovers = field(default_factory=Leftovers)

    def count(self, result: Redacted) -> None:
        if result.edited is False:
            self.failed += 1
            self.first_errors = [*self.first_errors, result.error][:_ERRORS_KEPT]
        self.changed += bool(result.replaced)
        self.replaced.update(result.replaced)
        self.kept.update(result.kept)
        self.labelled.update(result.labelled)


def redact(
    job: ScanJob,
    redactor: Redactor,
    corpus: Corpus,
    out: Path,
    executor: Executor,
    notify: Notify,
    on_progress: Callable[[int], None],
) -> RedactionRun:
    """The executor reads ahead and redacts, while the corpus is copied with its results."""
    _check_paths(corpus, out)
    _check_workbooks(corpus)
    redactor = replace(
        redactor,
        id_key=redactor.key or corpus_key(corpus.files),
        numeric_columns={file: _numeric_columns(file, job) for file in corpus.files},
    )
    job = job._replace(every_field=True, then=redactor)
    surroundings = Surroundings(job, redactor)
    if corpus.is_one_file and suffix_of(out) in set(SUFFIXES) - {suffix_of(corpus.files[0])}:
        notify(f"{out}: is written as {corpus.suffix()}, the format that was read")
    outcome, values, rows_of = RedactionRun(), ReplacedValues(), Counter[str]()

    def results_of(batches: Iterator[ScoredBatch]) -> Iterator[Redacted]:
        for batch in batches:
            outcome.scanned.add(batch.tally)
            on_progress(outcome.scanned.records)
            yield from cast("list[Redacted]", batch.results)

    def edit(placed: PlacedRow) -> Edited:
        result = next(results, None)
        if result is None or result.position != placed.position:
            raise ScanError(f"{placed.file}: changed while it was being read; run this again")
        outcome.count(result)
        rows_of[placed.file] += result.edited is not False
        values.add(result.values, result.surrogates)
        return result.edited

    with closing(executor(job, corpus.files, 0, notify)) as batches:
        # Workers start before the output is opened, and an empty input writes nothing.
        if (first := next(batches, None)) is None:
            raise no_records(corpus.files)
        results = results_of(chain([first], batches))
        copies = corpus.copies(out, surroundings.file_name)
        for copy in copies.values():
            refuse_overwrite(copy, [*copies, *job.engine.policy.files])
        written = set(corpus.write(out, edit, surroundings.text, surroundings.file_name))
    outcome.replaced += surroundings.replaced
    outcome.not_written = [file for file in corpus.files if copies[file] not in written]
    outcome.written = sum(rows for file, rows in rows_of.items() if copies[file] in written)
    read_back = (
        row
        for file in corpus.files
        if copies[file] in written
        for row in _rows_of_copy(copies[file], file, job)
    )
    outcome.leftovers = values.left_in(read_back)
    return outcome


def _rows_of_copy(copy: Path, original: str, job: ScanJob) -> Iterator[PlacedRow]:
    """Read as the original was, whatever the copy is called."""
    suffix = suffix_of(original)
    name = str(copy) if suffix_of(copy) == suffix else f"{copy}{suffix or '.copy'}"
    with copy.open("rb") as stream:
        for row in read_rows([name], job.fields, encoding=job.encoding, held={name: stream}):
            yield row._replace(file=str(copy))


def _numeric_columns(file: str, job: ScanJob) -> set[str]:
    """Of a table whose cells are read as text, by its first rows."""
    if suffix_of(file) not in _READ_AS_TEXT:
        return set()
    rows = islice(job.rows([file]), _ROWS_THAT_SHOW_A_TYPE)
    tables = (row.content for _, _, row in rows if isinstance(row.content, dict))
    cells = [(name, str(cell).strip()) for row in tables for name, cell in row.items() if cell]
    return {name for name, _ in cells} - {
        name for name, cell in cells if not NUMBER.fullmatch(cell)
    }


def _check_workbooks(corpus: Corpus) -> None:
    for file in corpus.files:
        with suppress(FileError), open_content(file) as content:  # the scan names a broken file
            if content.head.startswith(WORKBOOK_MAGICS):
                Workbook(content, corpus.fields, ignore).require_whole_copy()


def _check_paths(corpus: Corpus, out: Path) -> None:
    """Whatever is wrong with the paths is said before the scan, and not after it."""
    if not all(map(os.path.isfile, corpus.files)):
        raise InputError("redact reads its input twice, so it needs files rather than a pipe")
    if corpus.is_one_file and out.exists() and not (out.is_file() or out.is_dir()):
        raise InputError(f"{out}: redact reads its output back, so it needs a file")
    if not corpus.is_one_file and out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file; name a folder for the copies of several files")
