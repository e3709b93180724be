"""Which values a request or a case folder gives the guard."""

import warnings
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from pri_engine.attributes import about
from pri_engine.policy import load_policy
from pri_engine.records import Record, load_records, read_records
from pri_engine.records.scores import read_scores
from pri_engine.request import load_case
from pri_engine.request.evidence import Evidence
from pri_engine.request.selection import Selection, read_selection
from pri_engine.request.trail import OF_A_COMPANY, customer_numbers
from pri_engine.scoring.engine import Engine
from pri_engine.values import ValueIndex
from pri_engine.values.distinctive import is_distinctive

Value = tuple[str, str]
"""An attribute, and a value of it."""


def guarded_values(path: str | PathLike[str], own_attributes: Sequence[str]) -> Iterator[Value]:
    for person in load_case(path, own_attributes).request.people:
        for attribute, values in person.identifiers.items():
            if not about(attribute).is_trait:
                yield from ((attribute, value) for value in values)
    if (folder := Path(path)).is_dir():
        selection = read_selection(folder)
        yield from _theirs_alone(set(_in_their_records(folder, selection)), folder, selection)


def _in_their_records(folder: Path, selection: Selection) -> Iterator[Value]:
    piles = [
        folder / f"{pile}.jsonl"
        for pile in ("forget", "held")
        if any(getattr(person, pile) for person in selection.people)
    ]
    scores_file = folder / "scores.jsonl"
    if not piles:
        return
    if not all(file.is_file() for file in (*piles, scores_file)):
        message = f"{folder}: its records or scores are gone, so only its request's values count"
        warnings.warn(message, stacklevel=1)
        return
    records = load_records(piles, selection.fields)
    wanted = {(record.id, record.text_sha256) for record in records}
    scores = {
        (score.id, score.text_sha256): score
        for score in read_scores(scores_file)
        if (score.id, score.text_sha256) in wanted
    }
    engine = Engine(load_policy(selection.law))  # for the fields that were not scored
    for record in records:
        seen = Evidence(record, scores.get((record.id, record.text_sha256)), engine)
        for found in (*seen.detected, *customer_numbers(seen)):
            value = seen.text_of(found)
            if is_distinctive(found.attribute, value) and not OF_A_COMPANY.match(value):
                yield found.attribute, value


def _theirs_alone(values: set[Value], folder: Path, selection: Selection) -> set[Value]:
    """What other people's records hold too, such as an agent's name, is not theirs to erase."""
    retain = folder / "retain.jsonl"
    if not (values and retain.is_file() and retain.stat().st_size):
        return values
    index = ValueIndex(((pair, *pair) for pair in values), doubtful=False)
    return values - {
        found.key
        for record in read_records(retain, selection.fields)
        if isinstance(record, Record)
        for found in index.find(Evidence(record).text)
    }
