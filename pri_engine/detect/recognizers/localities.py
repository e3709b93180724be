"""Reads a town, a state and a postal code from where they usually stand together."""

import re

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import cues, derived, words, words_anywhere
from pri_engine.detect.passage import Passage
from pri_engine.detect.wordkinds import ENGLISH, FREQUENT, NEVER, place_key, word_kinds

POSTAL_CODE = (
    r"\d{5}-\d{3,4}|\d{4}-\d{3}|\d\d-\d{3}|[1-9]\d{3} ?[A-Z]{2}\b|\d{3} \d\d(?= [A-Z])|\d{4,6}"
    r"|(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"
)
_POSTAL_CODE = re.compile(rf"(?:[A-Z]{{1,2}}-)?({POSTAL_CODE})(?![0-9A-Za-z]|[-./:]\d)")
POSTAL_CODE_AHEAD = re.compile(rf"[^\n.]{{0,16}}?[ ,](?:{POSTAL_CODE}) [^\W\d]")
_BETWEEN_PARTS = re.compile(r",? {0,4}(?:\n[ >,]{0,12})?| - ")
_ALSO_PROSE = cues("also_prose")
_STATES = words("us_state")
_TOO_WIDE = words_anywhere("wider_than_region")
_CITIES_TOO = cues("country_and_region")
_LONGEST_PLACE = 4  # tokens
_MOST_PARTS = 5


def listed_place(passage: Passage, first: int, name: str = "places") -> int:
    """Where the longest listed place that starts at this token stops, or 0."""
    found = 0
    for index in range(first, min(first + _LONGEST_PLACE, len(passage.words))):
        if index > first and passage.gaps[index] not in (" ", "-", "'", ". "):
            break
        if place_key(passage, first, index + 1) in derived(name):
            found = index + 1
    return found


def place_at(passage: Passage, first: int) -> int:
    """Where the place name that starts at this token stops, or 0 if none could start here."""
    if first >= len(passage.words) or not passage.words[first].isalpha():
        return 0
    kinds = word_kinds(passage)
    listed = listed_place(passage, first)
    if not passage.capitalised(first):
        is_everyday = kinds[first] & ENGLISH and listed == first + 1
        is_major = not kinds[first] & FREQUENT and listed_place(passage, first, "major_places")
        return listed if is_major or not is_everyday else 0
    if _is_grammar(passage, first) and listed <= first + 1:
        return 0
    stop = first + 1
    while stop < min(first + _LONGEST_PLACE, len(passage.words)):
        if passage.gaps[stop] not in (" ", "-", "'") or _is_key(passage, stop):
            break
        if _continues_place(passage, stop):
            stop += 1
        elif passage.words[stop] in passage.listed("place_part") - _ALSO_PROSE and (
            passage.next_word(stop + 1) and _continues_place(passage, stop + 1) and not listed
        ):
            stop += 2
        else:
            break
    return max(stop, listed)


def _is_grammar(passage: Passage, index: int) -> bool:
    is_never_a_name = passage.words[index] in passage.listed("never_name")
    return is_never_a_name or bool(word_kinds(passage)[index] & NEVER)


def _continues_place(passage: Passage, index: int) -> bool:
    is_word = passage.capitalised(index) and not _is_grammar(passage, index)
    return is_word and not _POSTAL_CODE.match(passage.text, passage.starts[index])


def _is_key(passage: Passage, index: int) -> bool:
    return passage.gaps[index + 1].startswith((":", "@")) or any(
        tag.startswith("label:") and tag != "label:region" for tag in passage.tags_at(index)
    )


def is_country(passage: Passage, first: int, stop: int) -> bool:
    key = place_key(passage, first, stop)
    return (key in derived("countries") and key not in _CITIES_TOO) or key in _TOO_WIDE


def is_state_code(passage: Passage, index: int) -> bool:
    if passage.word(index) not in _STATES:
        return False
    following = passage.next_word(index + 1)
    return passage.cased(index).isupper() or (len(following) == 5 and following.isdigit())


def read_locality(passage: Passage, first: int, *, is_place: bool = False) -> list[Hit]:
    """ "Dayton, OH 45419" or "79114 Freiburg". `is_place` says that a place must start here."""
    hits: list[Hit] = []
    index = first
    for _ in range(_MOST_PARTS):
        if index >= len(passage.words):
            break
        if index > first and not _BETWEEN_PARTS.fullmatch(passage.gaps[index]):
            break
        has_code = any(hit.attribute == "postal_code" for hit in hits)
        code = None if has_code else _POSTAL_CODE.match(passage.text, passage.starts[index])
        if code:
            stop = passage.tokens_in(*code.span()).stop
            if not _could_be_postal_code(passage, code.group(1), stop, after_place=index > first):
                break
            hits.append(Hit("postal_code", *code.span(1), LABELLED))
        else:
            expected = (is_place and index == first) or (has_code and len(hits) == 1)
            stop = _place_part(passage, index, expected and passage.gaps[index] != "\n")
            if not stop:
                break
            if not is_country(passage, index, stop):
                hits.append(Hit("region", *passage.span(index, stop), LABELLED))
        index = stop
    return hits


def _could_be_postal_code(passage: Passage, code: str, stop: int, *, after_place: bool) -> bool:
    if passage.next_word(stop).isdigit():
        return False
    return after_place or len(code) > 4 or bool(place_at(passage, stop))


def _place_part(passage: Passage, index: int, expected: bool) -> int:
    if is_state_code(passage, index):
        return index + 1
    stop = place_at(passage, index)
    if not stop or (not expected and _is_key(passage, index)):
        return 0
    if expected or listed_place(passage, index) >= stop or is_country(passage, index, stop):
        return stop
    goes_on = stop < len(passage.words) and _BETWEEN_PARTS.fullmatch(passage.gaps[stop])
    if goes_on and (
        is_state_code(passage, stop) or _POSTAL_CODE.match(passage.text, passage.starts[stop])
    ):
        return stop
    if stop > index + 1 and is_country(passage, stop - 1, stop):  # "Nungatta Australia"
        return stop - 1
    ends_part = passage.gaps[stop] != " " and "'" not in passage.gaps[stop]
    return stop if ends_part and not word_kinds(passage)[index] & FREQUENT else 0
