"""Writes a request file from what counsel has confirmed, and corrects one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from email import message_from_bytes, policy
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.request.register.files import locked, write_text
from pri_engine.request.register.listing import Register
from pri_engine.request.register.matter import LETTER, Matter
from pri_engine.request.register.request_file import on_one_line, request_in
from pri_engine.request.register.steps import remove_case
from pri_engine.request.register.workspace import key_of
from pri_engine.request.reply.wording import check_language
from pri_engine.request.typed_values import Unreadable, read_values
from pri_engine.yamlfile import FileProblems
from pri_engine.yamlfile.editing import spelled
from pri_engine.yamlfile.syntax import plain, read_text


@dataclass(frozen=True)
class Details:
    type: str
    law: str
    received: date
    values: Sequence[tuple[str, str]]
    """The person's, each with its attribute."""
    language: str = ""
    writer: str = ""

    def entries(self) -> dict[str, object]:
        if self.received > date.today():
            raise InputError("the request cannot have been received in the future; check the date")
        if self.language:
            check_language(self.language)
        keys = ("type", "law", "received", "language", "writer")
        return {key: getattr(self, key) for key in keys}

    def person(self) -> dict[str, str | list[str]]:
        person: dict[str, list[str]] = {}
        for attribute, value in dict.fromkeys(self.values):
            if value.strip():
                try:
                    read_values(attribute, " ".join(value.split()))
                except Unreadable as error:
                    raise InputError(f"{attribute}: {error.cause}; {error.fix}") from None
                person.setdefault(attribute, []).append(value)
        if not person:
            raise InputError("give the person's name, email address or another identifier")
        return {key: values[0] if len(values) == 1 else values for key, values in person.items()}


def read_letter(path: Path) -> str:
    """Plain text, or a saved email, whose encoded names would otherwise be misread."""
    if path.suffix.lower() != ".eml":
        return read_text(path, only_unicode=True)
    mail = message_from_bytes(path.read_bytes(), policy=policy.default)
    if (body := mail.get_body(["plain"])) is None:
        raise InputError(f"{path}: this email has no plain text; copy its words into a text file")
    headers = "".join(f"{name}: {mail[name]}\n" for name in ("From", "To", "Subject") if mail[name])
    return plain(f"{headers}\n{body.get_content()}")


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
    heading = _lines({"version": 1, "reference": reference} | details.entries())
    text = "\n".join([*heading, "people:", "  - " + "\n    ".join(_lines(details.person())), ""])
    workspace = register.workspace
    path = workspace.root / "requests" / f"{key_of(reference)}.yaml"
    workspace.prepare()
    path.parent.mkdir(exist_ok=True)
    with _without_places():
        request_in(path, text, workspace.own_attributes)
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
    with _without_places(), matter.editing() as edit:
        before = vars(matter.request)
        edit.set(**{key: new for key, new in details.entries().items() if new != before[key]})
        edit.set_item("people", person - 1, details.person())
        if is_another:
            edit.set(decisions=None, passages=None)
        if details.type != "access":
            edit.set(mask=None)
    if is_another and matter.selection and len(matter.batch.matters) == 1:
        source = matter.workspace.source
        remove_case(matter.folder, source.paths if source else ())  # it is the wrong person's


def _lines(values: Mapping[str, object]) -> list[str]:
    return [f"{key}: {spelled(on_one_line(value))}" for key, value in values.items() if value]


@contextmanager
def _without_places() -> Iterator[None]:
    """A form has no lines to point at."""
    try:
        yield
    except FileProblems as error:
        raise InputError("\n".join(f"{p.message}; {p.fix}" for p in error.problems)) from None
