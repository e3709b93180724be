"""The folder that `audit` writes, and the journal from which a killed audit goes on."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pri_engine import InputError
from pri_engine.records import Record
from pri_engine.records.output import whole_file
from pri_engine.request.copies import record_copy
from pri_engine.request.selection import SELECTION_FILE
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.manifest import AUDIT_FILE, FORGET_FILE, REPORT_FILE
from unlearn_plugin.artifacts.run_folder import check_output_folder
from unlearn_plugin.evaluation.memorisation import ValueResult

RECORDS_FILE = "records.jsonl"
JOURNAL_FILE = "journal.jsonl"
_RESULTS = (REPORT_FILE, AUDIT_FILE, RECORDS_FILE, FORGET_FILE)


class _JournalLine(BaseModel):
    version: Literal[1] = 1
    audit: str
    """A hash of all that the results depend on."""
    position: int
    values: list[ValueResult]


class AuditFolder:
    def __init__(self, out: Path, sources: Sequence[Source]) -> None:
        """Raises InputError, before any work, if writing here could destroy something."""
        self._out, self._sources, self._journal = out, sources, out / JOURNAL_FILE
        self._identity = ""
        check_output_folder(out, sources, written=(*_RESULTS, JOURNAL_FILE))
        is_ours = self._journal.is_file() or (out / AUDIT_FILE).is_file()
        for name in (*_RESULTS, JOURNAL_FILE):
            if (out / name).exists() and not is_ours:
                raise InputError(f"{out / name} was not written by an audit; choose another --out")

    def begin(self, settings: Sequence[object]) -> dict[int, list[ValueResult]]:
        """Removes earlier results. Returns what this very audit had found when it was killed."""
        described = repr([[one.sha256 for one in self._sources], *settings])
        self._identity = hashlib.sha256(described.encode()).hexdigest()[:16]
        done = {}
        for text in self._journal.read_bytes().splitlines() if self._journal.is_file() else ():
            try:
                line = _JournalLine.model_validate_json(text)
            except ValidationError:  # cut short by the kill
                continue
            if line.audit == self._identity:
                done[line.position] = line.values
        self._record_copies()
        self.write(JOURNAL_FILE, (self._line(*pair) for pair in done.items()))
        for name in _RESULTS:
            (self._out / name).unlink(missing_ok=True)
        return done

    def note(self, position: int, values: list[ValueResult]) -> None:
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.write(f"{self._line(position, values)}\n")

    def write(self, name: str, lines: Iterable[str]) -> None:
        with whole_file(self._out / name) as file:
            file.writelines(f"{line}\n" for line in lines)

    def write_forget_set(self, records: Sequence[Record]) -> None:
        """No file where there is no record, since an empty one could not be read."""
        if records:
            self.write(FORGET_FILE, (json.dumps(dict(one.row), default=str) for one in records))

    def finish(self) -> None:
        self._journal.unlink()

    def _record_copies(self) -> None:
        """If the corpus is a case's, a purge of that case removes these. An id may be a value."""
        for case in (one.path.parent for one in self._sources if one.role == "corpus"):
            for name in (FORGET_FILE, RECORDS_FILE) if (case / SELECTION_FILE).is_file() else ():
                record_copy(case, self._out / name, "records")

    def _line(self, position: int, values: list[ValueResult]) -> str:
        return _JournalLine(
            audit=self._identity, position=position, values=values
        ).model_dump_json()
