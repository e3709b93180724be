"""Which values a request or a case folder gives the guard."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from pri_engine.attributes import about
from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.records import Record, read_records
from pri_engine.request.cases import OpenCase
from pri_engine.request.load import load_request
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.trail import customer_numbers
from pri_engine.request.model import BaseRequest
from pri_engine.request.sealing import CaseKey
from pri_engine.request.wording import OF_A_COMPANY
from pri_engine.scoring.engine import Engine
from pri_engine.values import ValueIndex
from pri_engine.values.distinctive import is_distinctive

Value = tuple[str, str]
"""An attribute, and a value of it."""


def guarded_values(
    path: str | PathLike[str], own_attributes: Sequence[str], key: CaseKey | None
) -> set[Value]:
    if not Path(path).is_dir():
        return _given([load_request(path, own_attributes)])
    case = OpenCase(Path(path), key)
    if case.purge and not key:
        raise InputError(f"{path}: was purged; give its key, as in Guard(case, key_file=KEY)")
    given = _given(case.requests(own_attributes))
    return given | _theirs_alone(set(_in_their_records(case)), case)


def _given(requests: Iterable[BaseRequest]) -> set[Value]:
    return {
        (attribute, value)
        for request in requests
        for person in request.people
        for attribute, values in person.identifiers.items()
        for value in values
        if not about(attribute).is_trait
    }


def _in_their_records(case: OpenCase) -> Iterator[Value]:
    forget, held = case.records("forget"), case.records("held")
    if not forget and any(one.count("forget") for one in case.selections):
        message = f"{case.folder}: its records are gone, so only its request's values count"
        warnings.warn(message, stacklevel=1)
    if not (records := forget + held):
        return
    scores = case.scores_of(records)
    engine = Engine(load_policy(case.selections[0].law))  # for the fields that were not scored
    for record in records:
        seen = Evidence(record, scores.get(record.text_sha256), engine)
        for found in (*seen.detected, *customer_numbers(seen)):
            value = seen.text_of(found)
            if is_distinctive(found.attribute, value) and not OF_A_COMPANY.match(value):
                yield found.attribute, value


def _theirs_alone(values: set[Value], case: OpenCase) -> set[Value]:
    """What other people's records hold too, such as an agent's name, is not theirs to erase."""
    if not values:
        return values
    index = ValueIndex(((pair, *pair) for pair in values), doubtful=False)
    file = case.folder / "retain.jsonl"  # streamed where it can be, as it may not fit in memory
    is_there = file.is_file() and file.stat().st_size
    retained = read_records(file, case.batch.fields) if is_there else case.records("retain")
    texts = (Evidence(record).text for record in retained if isinstance(record, Record))
    return values - {found.key for text in texts for found in index.find(text)}
