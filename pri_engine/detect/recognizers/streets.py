"""The shapes of a street name beside a house number, in the languages that the lists cover."""

from pri_engine.detect.lexicon import cues, words, words_anywhere
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.local_streets import local_street
from pri_engine.detect.recognizers.localities import listed_place, place_at, read_locality
from pri_engine.detect.wordkinds import (
    ENGLISH,
    EVERYDAY,
    FOREIGN,
    FREQUENT,
    NAME,
    NEVER,
    word_kinds,
)

UNITS = words("unit")
STREET_WORDS = words("street_after", "street_after_maybe")

_AFTER = words("street_after")
_AFTER_MAYBE = words("street_after_maybe")
_AFTER_ONLY_A_NAME = cues("street_only_after_a_name")
_BEFORE = words_anywhere("street_before")
_ENDING_WORDS = words_anywhere("street_ending")
_ENDINGS = tuple(ending for ending in _ENDING_WORDS if len(ending) > 2)
_SURE_ENDINGS = tuple(cues("sure_street_ending"))
_ALSO_IN_NAMES = tuple(cues("street_ending_in_names"))
_ADJECTIVE_ENDINGS = tuple(cues("place_adjective_ending"))
_NOT_STREETS = words_anywhere("not_street")
_DIRECTIONS = words("direction")
_PARTICLES = words("particle", "place_part") | words_anywhere("street_particle")
_PREPOSITIONS = cues("street_preposition")
_ARTICLES = cues("street_article")
_ORDINALS = cues("ordinal")
_WHOLE_STREETS = cues("whole_street")
_NUMBERED_UNITS = cues("sure_unit")
_THE = cues("the")
_NOT_ENGLISH = cues("foreign_street_word")
_WITHIN = frozenset((" ", "-", "'", ". ", ".", "  "))
_LONGEST_NAME = 6  # tokens


def street_at(passage: Passage, number: int, announced: set[int]) -> range | None:
    """The tokens of the street address that has this house number, if it is one.

    `announced` holds the tokens at which the wording says that an address starts.
    """
    if _is_quantity(passage, number):
        return None
    return (
        local_street(passage, number, announced)
        or _number_first(passage, number, number in announced)
        or _number_last(passage, number)
        or _unlisted_after_number(passage, number, announced)
        or _unlisted_before_number(passage, number, announced)
    )


def _is_quantity(passage: Passage, number: int) -> bool:
    before, after = passage.gaps[number], passage.gaps[number + 1]
    following = passage.word(number + 1)
    return (
        (before in (".", ":") and passage.word(number - 1).isdigit())
        or (after in (".", ":") and following.isdigit())
        or (before == "" and number > 0)
        or before.endswith(("$", "€", "£"))
        or after.startswith("%")
        or (
            following in passage.listed("measure")
            and after in ("", " ", "-")
            and not _is_street_name(passage, number + 1)
        )
    )


def _is_street_name(passage: Passage, first: int) -> bool:
    """ "Miles Lane" and "New Road" measure nothing."""
    return passage.capitalised(first) and not STREET_WORDS.isdisjoint(
        passage.words[first + 1 : first + 3]
    )


def _is_name_part(passage: Passage, index: int) -> bool:
    """Capitalised, or else no everyday word."""
    kind = word_kinds(passage)[index]
    if kind & NEVER:
        return len(passage.words[index]) == 1 and passage.capitalised(index)
    # We list too few everyday words of the further languages to tell the others by.
    return passage.capitalised(index) or not (kind & EVERYDAY or passage.languages)


def _is_unusual(passage: Passage, index: int) -> bool:
    return not word_kinds(passage)[index] & EVERYDAY and len(passage.words[index]) > 2


def _is_inside_name(passage: Passage, index: int) -> bool:
    """Whether the gap before this token can lie within a name."""
    gap = passage.gaps[index]
    return gap in _WITHIN and (gap != ". " or len(passage.words[index - 1]) <= 3)


def name_after(passage: Passage, first: int) -> int:
    """Where the proper name that starts here stops, or 0."""
    stop = 0
    for index in range(first, min(first + _LONGEST_NAME, len(passage.words))):
        word = passage.words[index]
        follows_street_word = index == first and passage.gaps[index] == ". "
        if word in UNITS or not (follows_street_word or _is_inside_name(passage, index)):
            break
        if word in _PARTICLES and not passage.capitalised(index):
            continue
        after_particle = index > first and passage.words[index - 1] in _PARTICLES and word.isalpha()
        if not (after_particle or _is_name_part(passage, index)):
            break
        stop = index + 1
    return stop


def name_before(passage: Passage, stop: int) -> int:
    """Where the proper name that ends before this token starts."""
    first = stop
    while first > max(stop - 3, 0) and _is_inside_name(passage, first):
        is_joined = first == stop or passage.gaps[first] == "-"
        is_everyday = word_kinds(passage)[first - 1] & (FREQUENT | FOREIGN)
        if not _is_name_part(passage, first - 1) or (is_everyday and not is_joined):
            break
        first -= 1
    return first


def _is_opener(passage: Passage, index: int) -> bool:
    """Of a foreign address. Those in the text's own language are left to `local_street`."""
    word = passage.word(index)
    return word in _BEFORE and word not in passage.listed("street_before_maybe", "common")


def _number_first(passage: Passage, number: int, announced: bool) -> range | None:
    """ "4821 Larkmoor Drive", "12 rue de la Paix"."""
    first = number + 1
    first += passage.gaps[first] == "" and len(passage.word(first)) == 1
    word, gap = passage.word(first), passage.gaps[first]
    if not word or gap not in (" ", ", ", "  "):
        return None
    opens_name = _is_opener(passage, first) and (
        word not in _AFTER_MAYBE or passage.word(first + 1) in _PARTICLES
    )
    if opens_name and (stop := name_after(passage, first + 1)):
        return range(number, stop)
    stop = english_street(passage, first, announced) if gap != ", " else 0
    if stop and passage.next_word(stop) in _DIRECTIONS and passage.capitalised(stop):
        stop += 1
    return range(number, stop) if stop else None


def english_street(passage: Passage, first: int, announced: bool) -> int:
    """Where "Larkmoor Drive" or "W 5th Ave" stops, or 0."""
    if STREET_WORDS.isdisjoint(passage.words[first : first + _LONGEST_NAME]):
        return 0
    found = 0
    is_proper, is_doubtful = True, False
    for index in range(first, min(first + _LONGEST_NAME, len(passage.words))):
        word = passage.words[index]
        if _is_ordinal(passage, index) or _is_ordinal(passage, index - 1):
            continue
        if index > first and not _is_inside_name(passage, index):
            break
        if _ends_street(passage, range(first, index + 1), is_proper or announced, bool(found)):
            if not is_doubtful or announced or _has_locality(passage, index + 1):
                found = index + 1
        elif word.isdigit() or (word_kinds(passage)[index] & NEVER and len(word) > 1):
            if found or not passage.capitalised(index):
                break
            is_doubtful = True  # "14 May Street" or "9 Seven Oaks Drive", unless it is a date
            continue
        is_proper = is_proper and _is_name_part(passage, index)
    return found


def _is_ordinal(passage: Passage, index: int) -> bool:
    is_joined = passage.word(index + 1) in _ORDINALS and passage.gaps[index + 1] == ""
    return is_joined and passage.word(index).isdigit()


def _ends_street(passage: Passage, street: range, is_proper: bool, is_second: bool) -> bool:
    first, last = street[0], street[-1]
    word = passage.words[last]
    if last == first:
        return word in _WHOLE_STREETS
    if is_second and (
        passage.gaps[last] != " " or passage.capitalised(last - 1) != passage.capitalised(last)
    ):
        return False
    if word in _AFTER:
        return is_proper or word not in _AFTER_ONLY_A_NAME
    if word not in _AFTER_MAYBE or not is_proper:
        return False
    if len(passage.word(first - 1)) == 4 and passage.word(first - 2) in _THE:
        return False  # "the 2024 Lincoln Park festival"
    if passage.capitalised(last):  # but "10 Best Ways" is a headline
        return (
            not word.endswith("s")
            or not all(word_kinds(passage)[i] & FREQUENT for i in street)
            or _is_placed(passage, last + 1)
        )
    # "3 Amazon keys" is no street, nor is "5 usb ports".
    is_known = word_kinds(passage)[last - 1] & NAME or len(passage.words[last - 1]) > 6
    return (
        not passage.capitalised(first)
        and bool(is_known)
        and not word_kinds(passage)[last - 1] & FREQUENT
    )


def _is_placed(passage: Passage, stop: int) -> bool:
    return passage.gaps[stop] != " " or passage.word(stop) in UNITS


def _number_last(passage: Passage, number: int) -> range | None:
    """ "Amselgrundweg 17", "Villacher Strasse 89", "Via Roma 5"."""
    gap = passage.gaps[number]
    if number == 0 or gap not in (" ", ". ", ".", ", ") or len(passage.words[number]) > 4:
        return None
    first = _with_ending(passage, number) if gap != ", " else None
    if first is None:
        first = _with_opener(passage, number)
    return None if first is None else range(first, number + 1)


def _with_ending(passage: Passage, number: int) -> int | None:
    last = number - 1
    word = passage.words[last]
    is_english = word_kinds(passage)[last] & ENGLISH and word not in _NOT_ENGLISH
    if word in _ENDING_WORDS:
        first = name_before(passage, last)
        return (
            first if first < last and (not is_english or _is_unusual(passage, last - 1)) else None
        )
    if is_english or len(word) <= 5 or not word.endswith(_ENDINGS) or word in _NOT_STREETS:
        return None
    is_year = len(passage.words[number]) == 4
    is_other_word = word_kinds(passage)[last] & (NAME | FOREIGN) and not word.endswith(
        _ALSO_IN_NAMES
    )
    if (is_year or is_other_word) and not word.endswith(_SURE_ENDINGS):
        return None
    is_joined = passage.gaps[last] == "-" or passage.previous_word(last).endswith(
        _ADJECTIVE_ENDINGS
    )
    return name_before(passage, last) if is_joined else last


def _with_opener(passage: Passage, number: int) -> int | None:
    for opener in range(number - 2, max(number - 2 - _LONGEST_NAME, -1), -1):
        if _is_opener(passage, opener) and name_after(passage, opener + 1) == number:
            is_sure = (
                not word_kinds(passage)[opener] & ENGLISH
                or passage.previous_word(opener).isdigit()
                or (passage.capitalised(opener) and _is_unusual(passage, number - 1))
            )
            if is_sure:
                return opener
    return None


def _unlisted_after_number(passage: Passage, number: int, announced: set[int]) -> range | None:
    """A number and a name with no street word, where what surrounds them shows an address."""
    stop = name_after(passage, number + 1) if passage.gaps[number + 1] == " " else 0
    if not stop:
        return None
    is_unusual = any(_is_unusual(passage, index) for index in range(number + 1, stop))
    has_second_number = passage.next_word(stop).isdigit() and not _is_quantity(passage, stop)
    if (
        not has_second_number
        and len(passage.words[number]) > 3
        and listed_place(passage, number + 1) == stop
        and not _has_locality(passage, stop)
    ):
        return None  # "80331 München"
    stop += has_second_number
    is_led = number in announced or (number - 1 in announced and passage.gaps[number] == " ")
    signs = is_unusual + has_second_number + is_led
    is_address = (
        _is_unit(passage, stop)
        or _is_unit(passage, number - 2)
        or (is_led and signs >= 2)
        or (signs >= 2 and passage.gaps[stop] == ", " and bool(place_at(passage, stop)))
        or ((is_led or signs >= 2) and _has_locality(passage, stop))
    )
    return range(number, stop) if is_address else None


def _unlisted_before_number(passage: Passage, number: int, announced: set[int]) -> range | None:
    """ "Am Markt 5, 79114 Freiburg", "lives at Tawastintie 6"."""
    first = name_before(passage, number) if passage.gaps[number] == " " else number
    if first == number:
        return None
    first -= passage.word(first - 2) in _ARTICLES and passage.capitalised(first - 1)
    for opener in (first - 1, first - 2):
        if passage.word(opener) in _PREPOSITIONS and passage.capitalised(opener):
            first = opener
    is_short = len(passage.words[number]) < 4
    is_unusual = _is_unusual(passage, number - 1) or passage.words[first] in _PREPOSITIONS
    is_led = passage.capitalised(first) and not announced.isdisjoint(range(first - 2, first + 1))
    is_year = not is_short and passage.words[number].startswith(("19", "20"))
    is_town = len(passage.words[number]) > 3 and listed_place(passage, first)
    is_address = (
        (is_unusual and _is_unit(passage, number + 1))
        or (is_unusual and is_led and not is_year and not is_town)
        or (is_led and is_short and bool(passage.languages) and not listed_place(passage, first))
        or (is_short and _has_postal_code_and_town(passage, number + 1))
    )
    return range(first, number + 1) if is_address else None


def _is_unit(passage: Passage, index: int) -> bool:
    return passage.word(index) in _NUMBERED_UNITS and passage.word(index + 1).isdigit()


def _has_locality(passage: Passage, first: int) -> bool:
    is_parted = first < len(passage.words) and passage.gaps[first].startswith((",", "\n"))
    return is_parted and bool(read_locality(passage, first))


def _has_postal_code_and_town(passage: Passage, first: int) -> bool:
    code = passage.word(first)
    if not code.isdigit() or len(code) not in (4, 5) or not _has_locality(passage, first):
        return False
    is_town = len(code) == 5 or bool(listed_place(passage, first + 1))
    return is_town and len(read_locality(passage, first)) > 1
