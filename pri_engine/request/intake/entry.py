"""From a letter to a request file. The detector proposes, and counsel has the last word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pri_engine.errors import InputError
from pri_engine.ownership import Owner, owners_of, wording
from pri_engine.policy import load_policy
from pri_engine.records import to_record
from pri_engine.records.display import Mark, Piece, pieces
from pri_engine.records.scores import Finding
from pri_engine.request.model import Law
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.files import locked, write_text
from pri_engine.request.register.listing import Register
from pri_engine.request.register.request_file import as_text, dumped, request_problems
from pri_engine.request.register.workspace import key_of
from pri_engine.request.selection import RequestType
from pri_engine.request.typed_values import DESCRIPTIVE
from pri_engine.values import canonical, words

LETTER = "letter.txt"
_LONGEST_LETTER = 50_000
_LAWS: dict[Law, str] = {
    "gdpr": r"gdpr|dsgvo|rgpd|general data protection|2016/679",
    "ccpa": r"ccpa|cpra|california (?:consumer|privacy)|1798\.",
    "pipl": r"pipl|personal information protection law|个人信息保护法",
}
_TYPES: dict[RequestType, str] = {
    "erasure": r"eras[eu]|delet|remov|forgotten|lösch|art\w*\.? 17|1798\.105|删除",
    "access": r"access|cop(?:y|ies) of|right to know|auskunft|art\w*\.? 15|1798\.110|查阅|复制",
}
_REPRESENTED = re.compile(
    r"(?i)(?:\bbehalf of|\bclient|\bact for|\bmandant(?:in)?)[ ,]+(?:\w+\.? )?$"
)
_FORMER = re.compile(
    r"(?i)\b(?:n[ée]e|formerly|known as|(?:maiden|former) name|geb\.)[ \w,:]{0,9}$"
)
_RECIPIENTS = re.compile(r"(?im)^(?:to|cc|bcc|an):.*")
_SENDER = re.compile(r"(?im)^(?:from|von):.*")


class Proposed(NamedTuple):
    attribute: str
    value: str
    is_theirs: bool = True


@dataclass(frozen=True)
class Proposal:
    reference: str
    type: RequestType | None
    law: Law | None
    """None where the letter does not say, or says several."""
    values: list[Proposed]
    letter: list[Piece]


@dataclass(frozen=True)
class NewRequest:
    reference: str
    type: str
    law: str
    received: date
    values: Sequence[tuple[str, str]]
    letter: str = ""


def propose(register: Register, letter: str) -> Proposal:
    if len(letter) > _LONGEST_LETTER:
        raise InputError(f"the letter is too long: the limit is {_LONGEST_LETTER:,} characters")
    record = to_record(letter)
    score = engine_for(load_policy(register.workspace.policy or "unpii")).score(record)
    text = record.answer
    # A diagnosis finds no record, so it has no place in the request.
    found = [f for f in score.findings if f.attribute not in DESCRIPTIVE - {"date_of_birth"}]
    names = _their_names(text, [one for one in found if one.attribute == "name"])
    owners = owners_of(record, found, [("name", name) for name in names])
    values: dict[tuple[str, str], Proposed] = {}
    for one, owner in zip(found, owners, strict=True):
        value = " ".join(text[one.start : one.end].replace("\n", ", ").replace(",,", ",").split())
        is_theirs = value in names if one.attribute == "name" else _is_theirs(text, one, owner)
        if is_theirs or one.attribute != "name" or owner is not Owner.REQUESTER:
            key = one.attribute, canonical(one.attribute, value)
            if is_theirs or key not in values:
                values[key] = Proposed(one.attribute, value, is_theirs)
    types = [name for name, said in _TYPES.items() if re.search(said, text, re.IGNORECASE)]
    laws = [name for name, said in _LAWS.items() if re.search(said, text, re.IGNORECASE)]
    return Proposal(
        next_reference(register),
        types[0] if len(types) == 1 else None,
        laws[0] if len(laws) == 1 else None,
        sorted(values.values(), key=lambda one: (not one.is_theirs, one.attribute != "name")),
        pieces(text, [Mark(one.start, one.end, "match", one.attribute) for one in found]),
    )


def _their_names(text: str, names: Sequence[Finding]) -> list[str]:
    """The client of a lawyer who writes, or else the writer, and then their former names."""
    weights: Counter[str] = Counter()
    former = []
    for one in names:
        name, before = " ".join(text[one.start : one.end].split()), text[: one.start]
        if _FORMER.search(before[-40:]):
            former.append(name)
        elif not wording.stands_before(wording.GREETING, text, one.start):
            writes = wording.stands_before(wording.INTRODUCTION, text, one.start)
            weights[name] += 1 + 5 * (writes or _is_in(_SENDER, text, one))
            weights[name] += 50 * bool(_REPRESENTED.search(before[-40:]))
    if not weights:
        return former
    # A letter that is signed "Maya" gives the whole name elsewhere.
    best = set(words(weights.most_common(1)[0][0]))
    fuller = [name for name in weights if best <= set(words(name))]
    return [max(fuller, key=len), *former]


def _is_theirs(text: str, finding: Finding, owner: Owner) -> bool:
    return owner is not Owner.OTHER and not _is_in(_RECIPIENTS, text, finding)


def _is_in(header: re.Pattern[str], text: str, finding: Finding) -> bool:
    return any(line.start() <= finding.start < line.end() for line in header.finditer(text))


def next_reference(register: Register) -> str:
    """The newest request's, counted on."""
    requests = [matter.request for matter in register.matters]
    newest = max(requests, key=lambda one: (one.received, one.reference), default=None)
    parts = re.fullmatch(r"(.*?)(\d+)", newest.reference) if newest else None
    prefix, digits = parts.groups() if parts else ("DSR-", "0000")
    number = int(digits) + 1
    while (reference := f"{prefix}{number:0{len(digits)}}") in register:
        number += 1
    return reference


def write_request(register: Register, new: NewRequest) -> Path:
    """Writes the request, and the letter beside it. An existing file is never replaced."""
    person: dict[str, list[str]] = {}
    for attribute, value in dict.fromkeys(new.values):
        if value.strip():
            person.setdefault(attribute, []).append(as_text(value))
    if not key_of(new.reference):
        raise InputError("give the request a reference, such as DSR-0001")
    if not person:
        raise InputError("give the person's name, email address or another identifier")
    if new.received > date.today():
        raise InputError("the request cannot have been received in the future; check the date")
    text = dumped(
        {
            "version": "1",
            **{key: as_text(getattr(new, key)) for key in ("type", "reference", "law", "received")},
            "people": [{key: all[0] if len(all) == 1 else all for key, all in person.items()}],
        }
    )
    workspace = register.workspace
    path = workspace.root / "requests" / f"{key_of(new.reference)}.yaml"
    workspace.prepare()
    path.parent.mkdir(exist_ok=True)
    if problems := request_problems(path, text, workspace.own_attributes):
        lines = text.split("\n")
        causes = (f"{_key_at(lines, p.place.line)}: {p.message}; {p.fix}" for p in problems)
        raise InputError("\n".join(causes))
    with locked(path):
        if new.reference in register or path.exists():
            raise InputError(
                f"there is a request {new.reference} already; choose another reference"
            )
        if new.letter.strip():
            write_text(path.with_name(f"{path.stem}.{LETTER}"), new.letter)
        write_text(path, text)
    return path


def _key_at(lines: Sequence[str], line: int) -> str:
    keys = (re.match(r"(?:  - |    )?(\w+):", text) for text in reversed(lines[:line]))
    return next((key[1] for key in keys if key), "request")
