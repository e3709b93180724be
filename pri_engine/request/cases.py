"""Reads a case folder, whether or not it has been purged."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Literal

from pri_engine.attributes import ATTRIBUTES
from pri_engine.errors import InputError
from pri_engine.policy import Policy, load_policy
from pri_engine.records import BrokenRecord, Record, read_records
from pri_engine.records.reader import PlacedRow, parse_row
from pri_engine.records.rows import Row
from pri_engine.records.scores import Score, read_scores
from pri_engine.request.copies import later_case
from pri_engine.request.load import read_request_file
from pri_engine.request.model import BaseRequest, request_model
from pri_engine.request.sealing import CaseKey
from pri_engine.request.selection import (
    SEALED_FILE,
    SELECTION_FILE,
    BatchFile,
    Selection,
    read_batch,
    read_purge,
)
from pri_engine.yamlfile.syntax import read_text

_TEXT_HASH = re.compile(rb'"text_sha256": ?"(\w+)"')
PILES_SEALED = ("forget", "review")
SEALED_REQUESTS = "requests.json"


class OpenCase:
    """A case folder. What a purge has sealed is opened in memory, and never written."""

    def __init__(self, folder: Path, key: CaseKey | None = None) -> None:
        self.folder, self.purge = folder, read_purge(folder)
        self._sealed: dict[str, bytes] = {}
        if self.purge and key:
            key.require(self.purge.key_check, folder)
            if not self.purge.final and (folder / SEALED_FILE).is_file():
                self._sealed = key.unseal(folder / SEALED_FILE)
        whole = self._sealed.get(SELECTION_FILE)
        self.batch = BatchFile.model_validate_json(whole) if whole else read_batch(folder)
        self.selections = self.batch.selections

    @property
    def is_readable(self) -> bool:
        return self.purge is None or bool(self._sealed)

    def records(
        self, pile: Literal["forget", "review", "held", "retain", "corpus"]
    ) -> list[Record]:
        """Those that can be read. A file that its owner has deleted has none."""
        path, fields = self.folder / f"{pile}.jsonl", self.batch.fields
        found: Iterable[Record | BrokenRecord]
        if pile == "retain" and not path.exists():
            aside = {one.text_sha256 for one in (*self.records("review"), *self.records("held"))}
            found = (one for one in self.records("corpus") if one.text_sha256 not in aside)
        elif pile == "corpus" and not path.exists() and (later := later_case(self.folder)):
            found = OpenCase(later).records("corpus")
        elif self.purge and pile in PILES_SEALED:
            lines = enumerate(self._unsealed(path.name).splitlines(), 1)
            rows = (
                PlacedRow(n, str(path), Row(n, line.decode(errors="replace"))) for n, line in lines
            )
            found = (parse_row(row, fields) for row in rows)
        else:
            found = read_records(path, fields) if path.is_file() and path.stat().st_size else ()
        return [record for record in found if isinstance(record, Record)]

    def scores(self) -> Iterator[Score]:
        if self.purge:
            return map(Score.model_validate_json, self._unsealed("scores.jsonl").splitlines())
        return read_scores(self.folder / "scores.jsonl")

    def score_lines(self, records: Iterable[Record]) -> Iterator[bytes]:
        """Those of a few records, without the cost of reading a whole corpus's scores."""
        wanted = {record.text_sha256.encode() for record in records}
        path = self.folder / "scores.jsonl"
        if self.purge:
            yield from _lines_of(self._unsealed(path.name).splitlines(keepends=True), wanted)
        elif wanted and path.is_file():
            with path.open("rb") as lines:
                yield from _lines_of(lines, wanted)

    def scores_of(self, records: Iterable[Record]) -> dict[str | None, Score]:
        """By `text_sha256`."""
        scores = map(Score.model_validate_json, self.score_lines(records))
        return {score.text_sha256: score for score in scores}

    def requests(self, own_attributes: Sequence[str] = ()) -> list[BaseRequest]:
        """As they stood when `select` ran, in the order of `selections`."""
        if self.purge:
            stored = json.loads(self._unsealed(SEALED_REQUESTS))
            attributes = (name for one in stored for person in one["people"] for name in person)
            return list(map(request_model(attributes).model_validate, stored))
        return [request_of(self.folder, one, own_attributes) for one in self.selections]

    def _unsealed(self, name: str) -> bytes:
        if self._sealed:
            return self._sealed.get(name, b"")
        if not (self.folder / SEALED_FILE).is_file():
            raise InputError(f"{self.folder}: was purged, and its sealed copy is gone")
        raise InputError(f"{self.folder}: was purged; give its key with --key-file")


def _lines_of(lines: Iterable[bytes], texts: set[bytes]) -> Iterator[bytes]:
    return (line for line in lines if (text := _TEXT_HASH.search(line)) and text[1] in texts)


def open_case(folder: str | PathLike[str], key_file: str | PathLike[str] | None = None) -> OpenCase:
    """A wrong key raises InputError. Without one, a purged case is not `is_readable`."""
    return OpenCase(Path(folder), CaseKey(key_file) if key_file else None)


def request_of(folder: Path, selection: Selection, own_attributes: Sequence[str]) -> BaseRequest:
    own = [*own_attributes, *(value.attribute for value in selection.values)]
    own += attributes_of(policy_used(selection))
    for file in filter(
        Path.is_file, (folder / selection.request_copy, Path(selection.request.path))
    ):
        # The first release took, and copied, requests in Windows-1252.
        request = read_request_file(file, own, read_text(file)).request
        if request.reference == selection.reference:
            return request
    raise InputError(
        f"{folder}: the request {selection.reference} is gone; "
        f"put it back as {selection.request_copy}"
    )


def policy_used(selection: Selection) -> Policy:
    """Or the law's preset, if the policy has moved since."""
    with suppress(InputError):
        return load_policy(selection.policy_source)
    return load_policy(selection.law)


def attributes_of(policy: Policy) -> list[str]:
    """Those that the policy adds to the built-in ones."""
    return [name for name in policy.attributes if name not in ATTRIBUTES]
