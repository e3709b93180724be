"""What a corpus has beside its records: titles, comments, a README, and the names of its files."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from pri_engine.errors import ScanError
from pri_engine.records.reader import PlacedRow
from pri_engine.records.rows import Row
from pri_engine.redact.rows import Redacted, Redactor
from pri_engine.scoring.scan.batches import ScanJob, score_batch

_NOT_IN_A_FILE_NAME = re.compile(r"[<>]")


class Surroundings:
    """Redacts each such text as a record of its own."""

    def __init__(self, job: ScanJob, redactor: Redactor) -> None:
        self._job = job._replace(fields=(), excluded_fields=(), then=redactor)
        self._for_names = self._job._replace(then=replace(redactor, method="label"))
        self._names: dict[str, str] = {}
        self.replaced: Counter[str] = Counter()

    def text(self, text: str) -> str:
        return self._redacted(self._job, text)

    def file_name(self, stem: str) -> str:
        if stem not in self._names:
            new = self._redacted(self._for_names, stem)
            self._names[stem] = stem if new == stem else _NOT_IN_A_FILE_NAME.sub("", new)
        return self._names[stem]

    def _redacted(self, job: ScanJob, text: str) -> str:
        if not any(map(str.isalnum, text)):
            return text
        row = PlacedRow(0, "a title or a README", Row(1, {"text": text}))
        result = cast("Redacted", score_batch(job, [row]).results[0])
        if result.edited is False:
            raise ScanError(result.error)
        # One word may name a column or a split, which a program will look for.
        if not isinstance(result.edited, Mapping) or not (" " in text or result.values):
            return text
        self.replaced.update(result.replaced)
        return str(result.edited["text"])
