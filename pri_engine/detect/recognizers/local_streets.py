"""Streets in the text's own language, by the words that open or end their names.

Knowing the language, we can take everyday words and lower case for a name: "calle mayor 5".
"""

from functools import cache

from pri_engine import lang
from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.localities import POSTAL_CODE_AHEAD
from pri_engine.values import fold
from pri_engine.values.date_words import month_of

_LONGEST_NAME = 7  # tokens
_LONGEST_NUMBER = 4  # digits; a longer one is the postal code
_WITHIN_NAME = frozenset((" ", "-", "'", "  "))
_AFTER_OPENER = _WITHIN_NAME | {".", ". ", "/", "/ ", "./ "}
_BEFORE_NUMBER = frozenset((" ", ", ", ",", " #", " # ", ", #"))
_AFTER_NUMBER_SIGN = frozenset(("", " ", ".", ". ", "°", "° ", ".° "))


@cache
def _own(languages: tuple[str, ...], *classes: str) -> frozenset[str]:
    return frozenset().union(*(words(*classes, code=code) for code in languages))


@cache
def _has_number_first(languages: tuple[str, ...]) -> bool:
    return any(lang.tables("language")[code].get("house_number_first") for code in languages)


def local_street(passage: Passage, number: int, announced: set[int]) -> range | None:
    """The tokens of the address that has this house number, before or after the street."""
    if not passage.languages or len(passage.words[number]) > _LONGEST_NUMBER:
        return None
    return (
        _after_number(passage, number, announced)
        or _before_number(passage, number, announced)
        or _with_ending(passage, number)
    )


def unnumbered_street(passage: Passage, opener: int) -> range | None:
    """ "rue Victor Hugo", where the wording gives it as an address."""
    if not _is_opener(passage, opener):
        return None
    stop = _name_stop(passage, opener, any_case=False)
    return range(opener, stop) if stop else None


def _street_word(passage: Passage, index: int) -> str:
    """In one piece, where a full stop stands for its middle: "V.le", "P.zza"."""
    is_contracted = 0 < index < len(passage.words) and passage.gaps[index] == "."
    head = passage.word(index - 1) if is_contracted else ""
    return (head if len(head) == 1 else "") + passage.word(index)


def _is_opener(passage: Passage, index: int) -> bool:
    openers = _own(passage.languages, "street_before", "street_before_maybe")
    return _street_word(passage, index) in openers


def _is_sure(passage: Passage, opener: int) -> bool:
    """The word has no other sense."""
    return _street_word(passage, opener) in _own(passage.languages, "street_before")


def _is_joined(passage: Passage, opener: int, index: int) -> bool:
    if index >= len(passage.words):
        return False
    is_abbreviated = len(passage.words[index - 1]) <= 4
    gaps = _AFTER_OPENER if is_abbreviated else _WITHIN_NAME
    if passage.gaps[index] == ". " and index > opener + 1:  # "av. Dr. Silva", or a new sentence
        return len(passage.words[index - 1]) == 1 or (
            passage.words[index - 1] in passage.listed("abbreviation")
        )
    return passage.gaps[index] in gaps


def _opens_a_date(passage: Passage, index: int) -> bool:
    """Streets are named for days: "8 Mai", "25 de Abril", "3 Maja"."""
    after = index + 1 + (passage.word(index + 1) in _own(passage.languages, "street_particle"))
    is_day = passage.words[index].isdigit() and len(passage.words[index]) <= 2
    return is_day and passage.next_word(index + 1).isalpha() and _is_month(passage.word(after))


def _is_month(word: str) -> bool:
    return len(word) > 2 and bool(month_of(fold(word)))


def _name_stop(passage: Passage, opener: int, *, any_case: bool) -> int:
    """Where the name after this street word stops, or 0."""
    particles = _own(passage.languages, "street_particle")
    grammar = _own(passage.languages, "common", "never_name", "copula", "unit", "house_number")
    stop = 0
    for index in range(opener + 1, opener + 1 + _LONGEST_NAME):
        if not _is_joined(passage, opener, index):
            break
        word = passage.words[index]
        if word in particles or (not stop and _opens_a_date(passage, index)):
            continue
        is_proper = passage.capitalised(index) and not (stop and word in grammar)
        is_year = len(word) == 4 and word.isdigit() and _is_month(passage.words[index - 1])
        is_plain = word.isalpha() and (_is_month(word) or (any_case and word not in grammar))
        if not (is_proper or is_plain or (is_year and passage.words[index - 2].isdigit())):
            break
        any_case = any_case and not is_proper
        stop = index + 1
    return stop


def _is_address(passage: Passage, street: range, opener: int, announced: set[int]) -> bool:
    """A word with other senses needs a capital, or wording or a postal code to vouch for it."""
    is_vouched_for = not announced.isdisjoint(range(street.start - 2, street.start + 1)) or bool(
        POSTAL_CODE_AHEAD.match(passage.text, passage.ends[street.stop - 1])
    )
    has_capital = any(passage.capitalised(index) for index in range(opener + 1, street.stop))
    return is_vouched_for or _is_sure(passage, opener) or has_capital


def _after_number(passage: Passage, number: int, announced: set[int]) -> range | None:
    """ "17 bis, impasse des Glycines"."""
    if not _has_number_first(passage.languages):
        return None
    opener = number + 1
    word = passage.word(opener)
    opener += word in _own(passage.languages, "house_suffix") or (
        len(word) == 1 and not passage.gaps[opener]
    )
    if not _is_opener(passage, opener) or passage.gaps[opener] not in _BEFORE_NUMBER:
        return None
    street = range(number, _name_stop(passage, opener, any_case=True))
    return street if street and _is_address(passage, street, opener, announced) else None


def _before_number(passage: Passage, number: int, announced: set[int]) -> range | None:
    """ "Rua das Flores, n.º 12"."""
    stop = number
    signs = _own(passage.languages, "house_number")
    if passage.gaps[number] in _AFTER_NUMBER_SIGN:
        stop -= 2 if passage.word(stop - 2) + passage.word(stop - 1) in signs else 0
        stop -= stop == number and passage.word(stop - 1) in signs
    if stop < 1 or passage.gaps[stop] not in _BEFORE_NUMBER or _opens_a_date(passage, number):
        return None
    if "#" in passage.gaps[number + 1] and passage.word(number + 1).isdigit():  # "Carrera 7 # 45"
        return range(stop - 1, number + 2) if _is_opener(passage, stop - 1) else None
    is_year = len(passage.words[number]) == 4 and passage.words[number].startswith(("19", "20"))
    for opener in range(max(stop - 1 - _LONGEST_NAME, 0), stop - 1):
        if _is_opener(passage, opener) and _name_stop(passage, opener, any_case=True) == stop:
            is_contracted = _street_word(passage, opener) != passage.words[opener]
            street = range(opener - is_contracted, number + 1)
            is_in_doubt = is_year and not _is_sure(passage, opener)
            has_its_number = passage.word(opener - 1).isdigit() and len(passage.words[number]) > 3
            if not (is_in_doubt or has_its_number) and _is_address(
                passage, street, opener, announced
            ):
                return street
    return None


def _with_ending(passage: Passage, number: int) -> range | None:
    """ "Prins Hendrikkade 104". Outside German, the capitals before it belong to the name."""
    first = number - 1
    word, endings = passage.word(first), tuple(_own(passage.languages, "street_ending"))
    if passage.gaps[number] != " " or not word.endswith(endings):
        return None
    if word in passage.listed("not_street"):
        return None
    particles = _own(passage.languages, "street_particle")
    floor = max(passage.sentence(number).start + 1, number - _LONGEST_NAME)
    for index in range(first - 1, floor - 1, -1):
        is_proper = passage.capitalised(index)
        if passage.gaps[index + 1] not in _WITHIN_NAME or not (
            is_proper or passage.words[index] in particles
        ):
            break
        first = index if is_proper else first
    has_a_name = first < number - 1 or word not in endings
    return range(first, number + 1) if has_a_name else None
