"""A way to spell a value, and the plainest kinds of value: phrases and email addresses."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pri_engine.lang import any_of
from pri_engine.values.folding import fold, squash, words
from pri_engine.values.search import Sighting, Text
from pri_engine.values.wording import listed

Judge = Callable[[Text, int, int], Sighting | None]

_CLAUSE_BREAK = re.compile(r"[;!?|。]|\n\s*\n")
_SAID_SIGNS = [pair.split() for pair in sorted(listed("email_signs"))]
_SIGNS = {word: sign for pair in _SAID_SIGNS for word, sign in zip(pair, "@.", strict=True)}
_SPELLED_SIGN = re.compile(
    rf"\s*[\[({{<]\s*({any_of(_SIGNS)})\s*[\])}}>]\s*|\s({any_of(_SIGNS)})\s"
)
_TAG = re.compile(r"(?<=.)\+[^@]*(?=@)")
_MAILBOX_BEFORE = re.compile(r"[a-z0-9][._-]$")
_DOMAIN_AFTER = re.compile(r"[.-][a-z0-9]")


class Form(NamedTuple):
    """Squashed letters to look for, and what decides whether a span with them is the value."""

    letters: str
    judge: Judge
    whole_words: bool = True
    certain: bool = True


def phrase(value: str, certain: bool = True, spare_words: int = 0) -> Form:
    own = words(value)
    judge = partial(_judge_phrase, len(own) + spare_words, bool(_CLAUSE_BREAK.search(fold(value))))
    return Form("".join(own), judge, certain=certain)


def _judge_phrase(
    length: int, has_break: bool, text: Text, start: int, end: int
) -> Sighting | None:
    found = text.folded[start:end]
    if not has_break and _CLAUSE_BREAK.search(found):
        return None
    return Sighting(start, end, len(found.split()) <= length)  # "the rapist" is no therapist


def region_forms(value: str) -> Iterator[Form]:
    yield phrase(value)
    yield phrase(re.split(r"[,，\n]", value)[0])


def canonical_email(value: str) -> str:
    signs = _SPELLED_SIGN.sub(lambda sign: _SIGNS[sign[1] or sign[2]], fold(value))
    return _TAG.sub("", "".join(signs.split()).strip("<>.").removeprefix("mailto:"))


def email_forms(value: str) -> Iterator[Form]:
    address = canonical_email(value)
    mailbox, _, domain = address.partition("@")
    judge = partial(_judge_email, address)
    names, hosts = ([squash(part) for part in half.split(".")] for half in (mailbox, domain))
    spellings = {squash(address)}
    for at, dot in _SAID_SIGNS:
        dots = (("", ""), ("", dot), (dot, dot))
        spellings.update(one.join(names) + at + other.join(hosts) for one, other in dots)
    return (Form(letters, judge) for letters in spellings)


def _judge_email(address: str, text: Text, start: int, end: int) -> Sighting | None:
    found = canonical_email(text.folded[start:end])
    if "@" in address and "@" not in found:
        return None
    longer = _MAILBOX_BEFORE.search(text.before(start)) or (
        # "maya@example.org.Thanks" lacks a space, and no more.
        _DOMAIN_AFTER.match(text.after(end)) and not text.cased(end + 1, end + 3).istitle()
    )
    return Sighting(start, end, found == address.strip("_-") and not longer)
