"""An earlier case: its request and, from its folder, what it erased and what it held."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from pri_engine.attributes import ATTRIBUTES
from pri_engine.errors import InputError
from pri_engine.policy import Policy, load_policy
from pri_engine.records import Record, read_records, with_other_fields
from pri_engine.records.shapes import ID_FIELD
from pri_engine.request.load import load_request
from pri_engine.request.model import BaseRequest
from pri_engine.request.selection import REQUEST_COPY, Selection, read_selection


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
    for file in (folder / REQUEST_COPY, Path(selection.request.path)):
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
