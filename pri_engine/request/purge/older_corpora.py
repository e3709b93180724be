"""The corpora that earlier cases wrote. They still hold the people whom a later case erased."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pri_engine.records import Corpus, Record, parse_row, read_records
from pri_engine.records.output import file_sha256, remove_drafts
from pri_engine.records.reader import PlacedRow
from pri_engine.request.cases import OpenCase
from pri_engine.request.copies import record_superseded
from pri_engine.request.earlier import with_forerunners
from pri_engine.request.fingerprint import text_part
from pri_engine.request.selection import (
    SELECTION_FILE,
    BatchFile,
    Selection,
    read_batch,
    read_matches,
)


@dataclass(frozen=True)
class OlderCorpus:
    folder: Path
    files: list[Path]
    fields: list[str]
    erased: set[str]
    """The texts to remove from it, by the first part of their fingerprints."""
    is_superseded: bool
    """The next corpus has all of its other records. Otherwise it is cleaned, and not deleted."""

    def remove(self, later: Path) -> None:
        hashes = [file_sha256(file) for file in self.files]
        record_superseded(self.folder, later, hashes)
        # corpus.jsonl goes last, since it tells a repeated purge that work is left.
        for file in sorted(self.files, key=lambda file: file.name == "corpus.jsonl"):
            if self.is_superseded:
                file.unlink()
            else:
                self._clean(file)

    def _clean(self, file: Path) -> None:
        remove_drafts(file)
        draft = file.with_name(f".{file.name}.{os.getpid()}.tmp")
        with Corpus(file, self.fields) as corpus:
            written = corpus.write(draft, partial(_is_kept, self.fields, self.erased))
        if written:
            draft.replace(file)


def _is_kept(fields: list[str], erased: set[str], placed: PlacedRow) -> bool:
    record = parse_row(placed, fields)
    return not (isinstance(record, Record) and text_part(record.text_sha256) in erased)


def older_cases(case: OpenCase) -> list[Path]:
    """Those that it named with --previous or took its corpus from, and theirs in turn."""
    sources = (Path(file.path) for file in case.batch.corpus)
    writers = [folder for source in sources if (folder := _case_that_wrote(source))]
    folders = (path.resolve() for path in with_forerunners([*writers, case.folder]))
    return [folder for folder in folders if folder != case.folder.resolve()]


def older_corpora(case: OpenCase) -> Iterator[OlderCorpus]:
    lines = (one for one in read_matches(case.folder) if one.pile == "erased_before")
    erased = {text_part(one.fingerprint or "") for one in lines}
    erased |= {text_part(one.text_sha256) for one in case.records("forget") + case.records("held")}
    fields, newest = case.batch.fields, None
    for folder in older_cases(case) if erased else ():
        files = corpus_files(folder, read_batch(folder))
        texts = _texts([file for file in files if file.parent == folder], fields)
        if not texts.isdisjoint(erased):
            newest = newest or _texts([case.folder / "corpus.jsonl"], fields)
            yield OlderCorpus(folder, files, fields, erased, texts - erased <= newest)


def corpus_files(folder: Path, batch: BatchFile | Selection) -> list[Path]:
    names = (one.path for one in batch.outputs)
    paths = (folder / name for name in names if name.startswith(("corpus", "retain")))
    return [path for path in paths if path.is_file()]


def _texts(files: list[Path], fields: list[str]) -> set[str]:
    """A record that cannot be read counts as one that no other corpus has."""
    files = [file for file in files if file.is_file() and file.stat().st_size]
    return {
        text_part(record.text_sha256) if isinstance(record, Record) else record.location
        for record in (read_records(files, fields) if files else ())
    }


def _case_that_wrote(source: Path) -> Path | None:
    for folder in source.parents:
        if (folder / SELECTION_FILE).is_file():
            name = source.relative_to(folder).as_posix()
            return folder if read_batch(folder).output(name) else None
    return None
