"""A street address is given away by its street and number, however those are abbreviated."""

import re
from collections.abc import Iterator
from itertools import islice, product

import regex

from pri_engine.lang import any_of
from pri_engine.values.folding import fold, squash, words
from pri_engine.values.forms import Form, phrase
from pri_engine.values.wording import gathered, listed, spellings

_TOPIC = "street_words"


def _words(*tags: str) -> frozenset[str]:
    return frozenset(" ".join(listed(*tags, topic=_TOPIC)).split())


_SPELLINGS = spellings("street_type", "leading_street_type", "street_word", topic=_TOPIC)
_JOINED = spellings("joined_street_type", topic=_TOPIC)
_TRAILING = _words("street_type", "street_after")
_LEADING = _words("leading_street_type", "street_before")
_NUMBER_SIGNS = sorted(_words("number_sign", "house_number"), key=lambda sign: (len(sign), sign))
_AFTER_A_NUMBER = _words("house_suffix")
_UNITS = _words("unit") - _words("also_in_names")
_FILLERS = _words("street_filler", "street_particle")
_ENDINGS = [pair for table in gathered("inflection", "street_endings") for pair in table.items()]
STREET_WORDS = _UNITS.union(_FILLERS, _SPELLINGS, _JOINED, _NUMBER_SIGNS, _AFTER_A_NUMBER)
"""Words such as "road", "north" and "apt", which are no part of a street's own name."""

# In "Via della Scala 5" and "Calle Puerta de Hierro 4", the word names the street.
_IN_A_NAME = rf"(?:^|,)\s*(?:\d+,? )?{any_of(_LEADING)}\.? (?:{any_of(_FILLERS)}[ '])*"
_UNIT = regex.compile(
    rf"(?:\b{any_of(_UNITS)}\b(?<!{_IN_A_NAME}\w+)\.?|#)\s*#?(?:\w?\d\w{{0,4}}|\w{{1,2}})\b"
)
_NUMBER_SIGN = re.compile(rf"(?<=[a-z,.] ){any_of(_NUMBER_SIGNS)}[.°o]{{0,2}} ?(?=\d+\w?\b)")
_HOUSE_NUMBER = re.compile(rf"\s*\d+ ?(?:{any_of(_AFTER_A_NUMBER)}|\w)?\s*")
_JOINED_TYPE = re.compile(rf"{any_of(_JOINED)}$")
_UNSPACED_LINE = re.compile(
    rf"[^{''.join(_words('area_mark'))}\s,]+{any_of(_words('street_mark'))}"
    rf"\s*\d+\s*{any_of(_words('house_mark'))}"
)
_MOST_SPELLINGS = 128


def street_line(value: str) -> list[str]:
    """The words of the street and its number, without the flat or the town."""
    folded = fold(value)
    if unspaced := _UNSPACED_LINE.search(folded):
        return words(unspaced[0])
    plain = _NUMBER_SIGN.sub("", _UNIT.sub(",", folded))
    parts = [part for part in re.split(r"[,\n]", plain) if squash(part)]
    at = next((at for at, part in enumerate(parts) if re.search(r"\d", part)), 0)
    line = words(" ".join(parts[at : at + 1]))
    if at and words(parts[at - 1])[0] in _LEADING and line[0][0].isdigit():  # "Calle Mayor, 12"
        return [*words(parts[at - 1]), line[0]]
    if parts and _HOUSE_NUMBER.fullmatch(parts[at]):  # "12, rue Cler"
        return words(" ".join(parts[max(0, at - 1) :][:2]))
    ends = _ends_after_a_number(line) if line and line[0][0].isdigit() else _numbers_last(line)
    return line[: ends[0] + 1] if ends else line


def _ends_after_a_number(line: list[str]) -> list[int]:
    """At its type, or before a postal code."""
    first = 3 if line[1:2] and line[1] in _AFTER_A_NUMBER else 2
    types = [at for at in range(first, len(line)) if line[at] in _TRAILING]
    codes = [at - 1 for at in range(3, len(line)) if len(line[at]) > 3 and line[at].isdigit()]
    return [at for at in types if at + 1 not in types] or codes


def _numbers_last(line: list[str]) -> list[int]:
    """At a number that a town or a flat's number follows."""
    numbers = [at for at, word in enumerate(line) if word[0].isdigit()]
    return [at for at in numbers if at < len(line) - 2 or at + 1 in numbers]


def canonical_street(value: str) -> str:
    return "".join(_spellings(word)[0] for word in street_line(value)) or squash(value)


def street_forms(value: str) -> Iterator[Form]:
    yield phrase(value)
    line = street_line(value)
    if len(line) < 2:
        return
    has_number = any(word[0].isdigit() for word in line)
    choices = [_spellings(word) for word in line]
    if line[-1][0].isdigit() and line[0].isascii():
        choices = [*(_inflected(own) for own in choices[:-1]), choices[-1]]
        if line[0] in _LEADING:
            choices[-1] = [line[-1], *(f"{sign} {line[-1]}" for sign in _NUMBER_SIGNS)]
    plainest_first = product(*reversed(choices))
    for spelling in islice(plainest_first, _MOST_SPELLINGS):
        # The spare word lets "Hauptstraße" be written "Haupt Straße".
        yield phrase(" ".join(reversed(spelling)), certain=has_number, spare_words=1)
    if len(line) > 2 and line[0][0].isdigit() and line[-1] in _TRAILING:
        yield phrase(" ".join(line[:-1]), certain=False)
    if len(line) > 2 and line[-1][0].isdigit() and line[0] in _LEADING:
        for spelling in islice(product(*choices[1:-1]), _MOST_SPELLINGS):
            yield phrase(" ".join([*spelling, line[-1]]), certain=False)


def _spellings(word: str) -> list[str]:
    if joined := _JOINED_TYPE.search(word):
        return [word[: joined.start()] + end for end in _JOINED[joined[0]]]
    return _SPELLINGS.get(word, [word])


def _inflected(own: list[str]) -> list[str]:
    if own[0] in STREET_WORDS or len(own) > 1:
        return own
    cases = (end for plain, ends in _ENDINGS if own[0].endswith(plain) for end in ends)
    return [*own, *(own[0][:-1] + end for end in cases)]
