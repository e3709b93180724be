"""Chinese street addresses, with the province, city and district before them."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import CERTAIN, LABELLED, Hit
from pri_engine.detect.lexicon import HAN, cue_pattern, cues, derived, is_han, words
from pri_engine.detect.passage import Passage

_NUMERAL = cue_pattern("address_numeral")
_NUMBER = rf"(?:[A-Za-z]?\d{{1,5}}(?:-\d{{1,4}})?|{_NUMERAL}{{1,5}}|[A-Z])"
_PART = cue_pattern("building_part")
_ESTATE = cue_pattern("estate")
_SIDE = cue_pattern("street_side")
_HOUSE = re.compile(
    rf"{cue_pattern('road', 'lane', 'estate')}{_SIDE}?"
    rf"(?:(?:{_NUMERAL}|\d){cue_pattern('section')})?{cue_pattern('house_prefix')}?"
    rf" ?{_NUMBER} ?{_PART}"
    rf"(?: ?(?:[{HAN}]{{1,6}}{_ESTATE})?{_NUMBER}{_PART}){{0,6}}(?:\d{{3,4}}(?!\d))?"
)
_DIVISION = re.compile(rf"[{HAN}]{{1,7}}?{cue_pattern('division')}")
_ROAD = re.compile(cue_pattern("road"))
_STREET_WORD = re.compile(f"{_SIDE}?{_ROAD.pattern}")
_RANK = re.compile(cue_pattern("rank"))
_NOT_IN_PLACE = cues("not_in_place")
_IN_PLACE_ANYWAY = tuple(cues("in_place_anyway"))
_NO_DIVISION = tuple(cues("no_division"))
_TRANSIT_LINE = tuple(cues("transit_line"))
_PROVINCES = words("chinese_province")
_LONGEST_PREFIX = 30


def find_chinese_addresses(passage: Passage) -> Iterator[Hit]:
    text = passage.text
    for house in () if text.isascii() else _HOUSE.finditer(text):
        start = _address_start(text, house.start())
        street = min(_region_end(text, start), max(house.start() - 2, start))
        if house.start() > start and not text.startswith(_TRANSIT_LINE, house.end()):
            yield Hit("street_address", street, house.end(), CERTAIN)
            if street > start:
                yield Hit("region", start, street, LABELLED)


def _address_start(text: str, street_word: int) -> int:
    start = street_word
    while start > max(street_word - _LONGEST_PREFIX, 0):
        character = text[start - 1]
        in_name = text.startswith(_IN_PLACE_ANYWAY, start - 1)
        if not is_han(character) or (character in _NOT_IN_PLACE and not in_name):
            break
        start -= 1
    listed = (i for i in range(start, street_word - 3) if _listed_end(text, i) > i)
    return next(listed, start)


def _listed_end(text: str, start: int) -> int:
    for end in range(min(start + 4, len(text)), start + 1, -1):
        if text[start:end] in _PROVINCES or text[start:end] in derived("chinese_places"):
            suffix = _RANK.match(text, end)
            return suffix.end() if suffix else end
    return start


def _region_end(text: str, start: int) -> int:
    """Where the province, city and district end; `start` if there is none."""
    end = start
    for _ in range(5):
        listed = _listed_end(text, end)
        division = _DIVISION.match(text, end)
        if listed > end and not _STREET_WORD.match(text, listed):
            end = listed
        elif division and _is_a_name(division.group()):
            end = division.end()
        else:
            break
    return end


def _is_a_name(division: str) -> bool:
    return (
        len(division) > 2
        and _NOT_IN_PLACE.isdisjoint(division)
        and not division.endswith(_NO_DIVISION)
        and not _ROAD.search(division)
    )
