"""What a letter says of its request. The desk proposes, and counsel has the last word."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from pri_engine.attributes import about
from pri_engine.detect.languages import language_of
from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.records import Span, to_record
from pri_engine.records.display import Mark, Piece, pieces
from pri_engine.request.intake.people import identify, requesting_mail
from pri_engine.request.intake.rights import law_named, right_asked
from pri_engine.request.intake.wording import Mail, mails_in
from pri_engine.request.law import Law, Right
from pri_engine.request.register.engines import engine_for
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.wording import reply_language
from pri_engine.values import canonical

_LONGEST_LETTER = 50_000
_BROKEN_NUMBER = re.compile(r"(?m)^(.{25,}[\d)])\n(?=(\(?\d\S*))")


class Proposed(NamedTuple):
    attribute: str
    value: str
    is_theirs: bool = True


@dataclass(frozen=True)
class Proposal:
    """What the letter leaves open is None, and has one of the `questions`."""

    type: Right | None
    law: Law | None
    language: str
    writer: str
    values: list[Proposed]
    questions: dict[str, str]
    """By what they are about: `person`, `type` or `law`."""
    letter: list[Piece]


def propose(workspace: Workspace, letter: str) -> Proposal:
    if len(letter) > _LONGEST_LETTER:
        raise InputError(f"the letter is too long: the limit is {_LONGEST_LETTER:,} characters")
    text = to_record(letter).answer
    unwrapped = _unwrapped(text)
    score = engine_for(load_policy(workspace.policy or "unpii")).score(to_record(unwrapped))
    # A diagnosis finds no record, so it has no place in the request.
    found = [
        Span(one.attribute, "", one.start, one.end)
        for one in score.findings
        if not about(one.attribute).is_trait
    ]
    mail = requesting_mail(mails_in(text))
    people, law = identify(mail, found), law_named(text)
    mail = mail or Mail(text, 0, len(text))
    asked = right_asked(mail)
    values: dict[tuple[str, str], Proposed] = {}
    for one, is_theirs in people.values.items():
        lines = (line.strip(" ,>\r") for line in unwrapped[one.start : one.end].split("\n"))
        value = " ".join((" " if one.attribute == "name" else ", ").join(lines).split())
        key = one.attribute, canonical(one.attribute, value)
        if key not in values or (is_theirs and not values[key].is_theirs):
            values[key] = Proposed(one.attribute, value, is_theirs)
    is_anyone = any(one.is_theirs for one in values.values())
    questions = {
        "person": people.question or ("" if is_anyone else "Who is the person?"),
        "type": asked.question,
        "law": "" if law else "Which law applies? The letter names none, or several.",
    }
    return Proposal(
        asked.right,
        law,
        reply_language(language_of(text[mail.start : mail.end]) or mail.language),
        people.writer,
        sorted(values.values(), key=lambda one: (not one.is_theirs, one.attribute != "name")),
        {topic: question for topic, question in questions.items() if question},
        pieces(text, [_mark(one, is_theirs) for one, is_theirs in people.values.items()]),
    )


def _unwrapped(text: str) -> str:
    """A mail program breaks a full line at any space, even within a number. Offsets stay."""
    width = max(map(len, text.split("\n")))

    def joined(line: re.Match[str]) -> str:
        return f"{line[1]} " if len(f"{line[1]} {line[2]}") > width else line[0]

    return _BROKEN_NUMBER.sub(joined, text)


def _mark(value: Span, is_theirs: bool) -> Mark:
    return Mark(value.start, value.end, "match" if is_theirs else "other", value.attribute)
