"""Writes a request file from what counsel has confirmed, and corrects one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.request.register.files import locked, write_text
from pri_engine.request.register.listing import Register
from pri_engine.request.register.matter import LETTER, Matter
from pri_engine.request.register.request_file import as_text, dumped, request_problems
from pri_engine.request.register.steps import remove_case
from pri_engine.request.register.workspace import key_of
from pri_engine.request.reply.wording import check_language
from pri_engine.yamlfile import FileProblems, Problem


@dataclass(frozen=True)
class Details:
    type: str
    law: str
    received: date
    values: Sequence[tuple[str, str]]
    """The person's, each with its attribute."""
    language: str = ""
    writer: str = ""

    def entries(self) -> dict[str, str]:
        if self.received > date.today():
            raise InputError("the request cannot have been received in the future; check the date")
        if self.language:
            check_language(self.language)
        keys = ("type", "law", "received", "language", "writer")
        return {key: as_text(getattr(self, key)) for key in keys}

    def person(self) -> dict[str, str | list[str]]:
        person: dict[str, list[str]] = {}
        for attribute, value in dict.fromkeys(self.values):
            if value.strip():
                person.setdefault(attribute, []).append(as_text(value))
        if not person:
            raise InputError("give the person's name, email address or another identifier")
        return {key: values[0] if len(values) == 1 else values for key, values in person.items()}


def next_reference(register: Register) -> str:
    """The newest request's, counted on."""
    requests = [matter.request for matter in register.matters]
    newest = max(requests, key=lambda one: (one.received, one.reference), default=None)
    parts = re.fullmatch(r"(.*?)(\d+)", newest.reference) if newest else None
    prefix, digits = parts.groups() if parts else ("DSR-", "0000")
    number = int(digits) + 1
    while register.has_used(reference := f"{prefix}{number:0{len(digits)}}"):
        number += 1
    return reference


def write_request(register: Register, reference: str, details: Details, letter: str = "") -> Path:
    """Writes the request, and the letter beside it. An existing file is never replaced."""
    if not key_of(reference):
        raise InputError("give the request a reference, such as DSR-0001")
    entries = {key: value for key, value in details.entries().items() if value}
    heading = {"version": "1", "reference": as_text(reference)}
    text = dumped(heading | entries | {"people": [details.person()]})
    workspace = register.workspace
    path = workspace.root / "requests" / f"{key_of(reference)}.yaml"
    workspace.prepare()
    path.parent.mkdir(exist_ok=True)
    if problems := request_problems(path, text, workspace.own_attributes):
        raise _in_plain_words(problems, text)
    with locked(path):
        if register.has_used(reference) or path.exists():
            raise InputError(f"the reference {reference} has been used already; choose another")
        if letter.strip():
            write_text(path.with_name(f"{path.stem}.{LETTER}"), letter)
        write_text(path, text)
    return path


def values_of(matter: Matter, person: int = 1) -> list[tuple[str, str]]:
    """As they were typed, each with its attribute."""
    if not 0 < person <= len(matter.request.people):
        raise InputError(f"{matter.request.reference} has no person {person}")
    typed = matter.request.people[person - 1].typed
    return [(attribute, value) for attribute in typed for value in typed[attribute]]


def correct_request(matter: Matter, details: Details, person: int = 1) -> None:
    """What was decided for a value or a right that the request no longer has is dropped."""
    matter.require_open()
    lost = set(values_of(matter, person)) - set(details.values)
    is_another = bool(lost) or details.type != matter.request.type
    if is_another and matter.is_carried_out:
        raise InputError(
            f"{matter.request.reference} has been carried out for these details. "
            "You can add to them; for another person or right, enter a new request."
        )
    if details.type != matter.request.type and len(matter.batch.matters) > 1:
        raise InputError("This request is in a batch. Gather the others without it first.")
    try:
        with matter.editing() as edit, edit.document() as file:
            for key, value in details.entries().items():
                edit.put(file, key, value)
            file["people"][person - 1] = details.person()
            for key in ("decisions", "passages") if is_another else ():
                file.pop(key, None)
            if details.type != "access":
                file.pop("mask", None)
    except FileProblems as error:
        raise _in_plain_words(error.problems, edit.text) from None
    if is_another and matter.selection and len(matter.batch.matters) == 1:
        source = matter.workspace.source
        remove_case(matter.folder, source.paths if source else ())  # it is the wrong person's


def _in_plain_words(problems: Sequence[Problem], text: str) -> InputError:
    """A form has no lines, so each problem names its key."""
    lines = text.split("\n")
    causes = (f"{_key_at(lines, p.place.line)}: {p.message}; {p.fix}" for p in problems)
    return InputError("\n".join(causes))


def _key_at(lines: Sequence[str], line: int) -> str:
    keys = (re.match(r"(?:  - |    )?(\w+):", text) for text in reversed(lines[:line]))
    return next((key[1] for key in keys if key), "request")
