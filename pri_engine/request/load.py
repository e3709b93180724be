"""Reads a request file, and checks what its schema cannot express."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pri_engine.attributes import ATTRIBUTES
from pri_engine.request.model import (
    BaseRequest,
    Decision,
    DecisionFile,
    as_list,
    request_model,
    standing,
)
from pri_engine.request.typed_values import DESCRIPTIVE, Unreadable, Value, read_values
from pri_engine.values import ValueIndex, squash
from pri_engine.values.distinctive import SHORTEST_DISTINCTIVE
from pri_engine.yamlfile import (
    FileProblems,
    KeyPath,
    Place,
    Problem,
    load_yaml_model,
    read_document,
)
from pri_engine.yamlfile.syntax import read_text


class PlacedValue(NamedTuple):
    person: int
    """Counted from 1."""
    line: int
    value: Value


class RequestFile(NamedTuple):
    request: BaseRequest
    values: list[PlacedValue]


def is_yaml(name: str) -> bool:
    """Notepad adds .txt to a name, and Windows hides that."""
    return name.lower().removesuffix(".txt").endswith((".yaml", ".yml"))


def load_request(path: str | PathLike[str], own_attributes: Sequence[str] = ()) -> BaseRequest:
    """`own_attributes` are a policy's own identifiers. No error repeats a value from the file."""
    return read_request_file(path, own_attributes).request


def load_decisions(path: str | PathLike[str]) -> dict[int, Decision]:
    return standing(load_yaml_model(path, DecisionFile, private=True).decisions)


def read_request_file(
    path: str | PathLike[str], own_attributes: Sequence[str] = (), text: str | None = None
) -> RequestFile:
    text = read_text(Path(path), only_unicode=True) if text is None else text
    document = read_document(path, request_model(own_attributes), private=True, text=text)
    problems = list(document.problems)
    values: list[PlacedValue] = []
    if document.model is None:
        raise FileProblems(problems)

    def place(where: KeyPath) -> Place:
        return document.places.get(where) or document.places.get(where[:3], Place(str(path)))

    for index, person in enumerate(document.model.people):
        for attribute, lines in person.typed.items():
            for item, typed in enumerate(lines):
                at = place(("people", index, attribute, item))
                try:
                    understood = read_values(attribute, typed)
                    values += (PlacedValue(index + 1, at.line, value) for value in understood)
                except Unreadable as error:
                    problems.append(Problem(at, error.cause, error.fix))
    faults = _faults(document.model, values, [*ATTRIBUTES, *own_attributes])
    problems += (Problem(place(where), cause, fix) for where, cause, fix in faults)
    if problems:
        raise FileProblems(problems)
    return RequestFile(document.model, sorted(values, key=lambda one: (one.person, one.line)))


def _faults(
    request: BaseRequest, values: Sequence[PlacedValue], attributes: Sequence[str]
) -> Iterator[tuple[KeyPath, str, str]]:
    reported: dict[KeyPath, str] = {("reference",): request.reference}
    for index, hold in enumerate(request.holds):
        reported["holds", index, "exemption"] = hold.exemption
        if not set(as_list(hold.attributes or [])) <= set(attributes):
            fix = f"choose from {', '.join(attributes)}"
            yield ("holds", index, "attributes"), "one of these is not an attribute", fix
    for index, decision in enumerate(request.decisions):
        if decision.exemption:
            reported["decisions", index, "exemption"] = decision.exemption
    telling = [
        (person, attribute, text)
        for person, _, (attribute, text, _) in values
        if attribute not in DESCRIPTIVE
        and (attribute == "name" or len(squash(text)) >= SHORTEST_DISTINCTIVE)
    ]
    people = ValueIndex(telling, doubtful=False)
    for where, text in reported.items():
        if people.find(text):
            cause = f"this {where[-1]} goes into the report, and it names a person"
            yield where, cause, "give only a case number, or the provision"
