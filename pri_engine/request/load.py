"""Reads a request file, and checks what its schema cannot express."""

from collections.abc import Iterator, Sequence
from os import PathLike

from pri_engine.attributes import ATTRIBUTES
from pri_engine.request.matching import Evidence, PersonMatcher
from pri_engine.request.model import BaseRequest, as_list, request_model
from pri_engine.request.spelling import plain
from pri_engine.yamlfile import FileProblems, KeyPath, Place, Problem, read_document


def load_request(path: str | PathLike[str], own_attributes: Sequence[str] = ()) -> BaseRequest:
    """`own_attributes` are a policy's own identifiers. No error repeats a value from the file."""
    document = read_document(path, request_model(own_attributes), private=True)
    problems = list(document.problems)
    if document.model is not None:
        problems += (
            Problem(document.places.get(where, Place(str(path))), cause, fix)
            for where, cause, fix in _faults(document.model, [*ATTRIBUTES, *own_attributes])
        )
    if problems or document.model is None:
        raise FileProblems(problems)
    return document.model


def _faults(request: BaseRequest, attributes: Sequence[str]) -> Iterator[tuple[KeyPath, str, str]]:
    reported: dict[KeyPath, str] = {("reference",): request.reference}
    for index, hold in enumerate(request.holds):
        reported["holds", index, "exemption"] = hold.exemption
        if not set(as_list(hold.attributes or [])) <= set(attributes):
            fix = f"choose from {', '.join(attributes)}"
            yield ("holds", index, "attributes"), "one of these is not an attribute", fix
    matchers = [PersonMatcher(person.identifiers) for person in request.people]
    for where, text in reported.items():
        matches = (matcher.match(Evidence(plain(text), {})) for matcher in matchers)
        if any(match and match.verdict == "forget" for match in matches):
            cause = "this goes into the report, and it names a person"
            yield where, cause, "give only a case number, or the provision"
