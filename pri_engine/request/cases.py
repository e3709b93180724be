"""An earlier case: its request and, from its folder, what it erased and what it held."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal

from pri_engine.attributes import ATTRIBUTES
from pri_engine.errors import InputError
from pri_engine.policy import Policy, load_policy
from pri_engine.records import BrokenRecord, Record, read_records, with_other_fields
from pri_engine.records.reader import PlacedRow, parse_row
from pri_engine.records.rows import Row
from pri_engine.records.scores import Score, read_scores
from pri_engine.records.shapes import ID_FIELD
from pri_engine.request.load import load_request
from pri_engine.request.model import BaseRequest, request_model
from pri_engine.request.sealing import CaseKey
from pri_engine.request.selection import (
    SEALED_FILE,
    SELECTION_FILE,
    BatchFile,
    Selection,
    read_batch,
    read_purge,
    read_selection,
)

PILES_SEALED = ("forget", "review")
SEALED_REQUESTS = "requests.json"


class OpenCase:
    """A case folder. What a purge has sealed is opened in memory, and never written."""

    def __init__(self, folder: Path, key: CaseKey | None = None) -> None:
        self.folder, self.purge = folder, read_purge(folder)
        self._sealed: dict[str, bytes] = {}
        if self.purge and key:
            key.require(self.purge.key_check, folder)
            if self.purge.sealed and (folder / SEALED_FILE).is_file():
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
        if self.purge and pile == "retain":
            aside = {one.text_sha256 for one in (*self.records("review"), *self.records("held"))}
            found = (one for one in self.records("corpus") if one.text_sha256 not in aside)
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


def open_case(folder: str | PathLike[str], key_file: str | PathLike[str] | None = None) -> OpenCase:
    """A wrong key raises InputError. Without one, a purged case is not `is_readable`."""
    return OpenCase(Path(folder), CaseKey(key_file) if key_file else None)


@dataclass(frozen=True)
class Case:
    request: BaseRequest = field(repr=False)
    previous: Sequence[str] = ()
    """The references of the cases that it was selected after."""
    erased: Mapping[str, set[str]] = field(default_factory=dict)
    """By the hash of a record's text, the digests of the whole rows."""
    held: Mapping[str, str] | None = None
    """By the hash of a record's text, the exemption. None without a folder."""


def load_case(path: str | PathLike[str], own_attributes: Sequence[str] = ()) -> Case:
    """From a request file, or from a folder that `select` wrote."""
    if not Path(path).is_dir():
        return Case(load_request(path, own_attributes))
    folder = Path(path)
    selection = read_selection(folder)
    erased: dict[str, set[str]] = {}
    for record in _records(folder / "forget.jsonl", selection):
        erased.setdefault(record.text_sha256, set()).add(row_digest(record))
    held = {
        record.text_sha256: str(record.row.get("hold_exemption"))
        for record in _records(folder / "held.jsonl", selection)
    }
    return Case(request_of(folder, selection, own_attributes), selection.previous, erased, held)


def request_of(folder: Path, selection: Selection, own_attributes: Sequence[str]) -> BaseRequest:
    own = [*own_attributes, *(value.attribute for value in selection.values)]
    with suppress(InputError):  # the policy may have moved since
        own += attributes_of(load_policy(selection.policy_source))
    for file in (folder / selection.request_copy, Path(selection.request.path)):
        if file.is_file() and (request := load_request(file, own)).reference == selection.reference:
            return request
    raise InputError(f"{folder}: the request {selection.reference} is gone; name its file instead")


def attributes_of(policy: Policy) -> list[str]:
    """Those that the policy adds to the built-in ones."""
    return [name for name in policy.attributes if name not in ATTRIBUTES]


def row_digest(record: Record) -> str:
    """Tells two people's records apart when their text is the same. Ids may change."""
    texts = with_other_fields(record, ["id", "original_id"]).fields
    kept = sorted(text for name, text in texts.items() if name != ID_FIELD)
    return hashlib.sha256(json.dumps(kept).encode()).hexdigest()


def _records(path: Path, selection: Selection) -> list[Record]:
    """The files with personal data may rightly have been deleted when the case was closed."""
    found = read_records(path, selection.fields) if path.is_file() else ()
    return [record for record in found if isinstance(record, Record)]
