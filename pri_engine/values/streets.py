"""A street address is given away by its street and number, however those are abbreviated."""

import re
from collections.abc import Iterator
from itertools import islice, product

from pri_engine.values.folding import fold, squash, words
from pri_engine.values.forms import Form, phrase

_STREET_TYPES = (
    "street st",
    "avenue ave av",
    "road rd",
    "drive dr",
    "lane ln",
    "boulevard blvd bd",
    "court ct",
    "place pl",
    "circle cir",
    "terrace ter",
    "parkway pkwy",
    "highway hwy",
    "square sq",
    "crescent cres",
    "trail trl",
    "way wy",
)
_OTHER_WORDS = (
    *("north n", "south s", "east e", "west w"),
    *("northeast ne", "northwest nw", "southeast se", "southwest sw"),
    *("apartment apt", "suite ste", "ulica ul", "улица ул"),
)
_SPELLINGS = {word: row.split() for row in _STREET_TYPES + _OTHER_WORDS for word in row.split()}
STREET_WORDS = frozenset(_SPELLINGS)
"""Words such as "road", "north" and "apt", which are no part of a street's own name."""
_TYPE_WORDS = frozenset(" ".join(_STREET_TYPES).split())
_UNIT = re.compile(r"(?:\b(?:apartment|apt|flat|floor|room|suite|ste|unit)\b\.?|#)\s*#?\w{1,5}\b")
_HOUSE_NUMBER = re.compile(r"\s*\d+\w?\s*")
_CHINESE_LINE = re.compile(r"[^省市区县镇\s,]+[路街道巷弄]\s*\d+\s*号")
_STRASSE = re.compile(r"str(?:asse)?$")
_MOST_SPELLINGS = 24


def street_line(value: str) -> list[str]:
    """The words of the street and its number, without the flat or the town."""
    folded = fold(value)
    if chinese := _CHINESE_LINE.search(folded):
        return words(chinese[0])
    parts = [part for part in re.split(r"[,\n]", _UNIT.sub(",", folded)) if squash(part)]
    at = next((at for at, part in enumerate(parts) if re.search(r"\d", part)), 0)
    if parts and _HOUSE_NUMBER.fullmatch(parts[at]):  # "12, rue Cler" or "Calle Mayor, 12"
        return words(" ".join(parts[max(0, at - 1) :][:2]))
    line = words(" ".join(parts[at : at + 1]))
    if line and line[0][0].isdigit():
        ends = [at for at, word in enumerate(line) if at > 1 and word in _TYPE_WORDS]
        ends = [at for at in ends if at + 1 not in ends]
    else:
        ends = [at for at, word in enumerate(line[:-2]) if word[0].isdigit()]
    return line[: ends[0] + 1] if ends else line


def canonical_street(value: str) -> str:
    return "".join(_spellings(word)[0] for word in street_line(value)) or squash(value)


def street_forms(value: str) -> Iterator[Form]:
    yield phrase(value)
    line = street_line(value)
    if len(line) < 2:
        return
    has_number = any(word[0].isdigit() for word in line)
    for spelling in islice(product(*map(_spellings, line)), _MOST_SPELLINGS):
        # The spare word lets "Hauptstraße" be written "Haupt Straße".
        yield phrase(" ".join(spelling), certain=has_number, spare_words=1)
    if len(line) > 2 and line[0][0].isdigit() and line[-1] in _TYPE_WORDS:
        yield phrase(" ".join(line[:-1]), certain=False)


def _spellings(word: str) -> list[str]:
    if _STRASSE.search(word):
        return [_STRASSE.sub(end, word) for end in ("strasse", "str")]
    return _SPELLINGS.get(word, [word])
