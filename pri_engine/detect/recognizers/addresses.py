"""Street addresses, found from their house number, with the town and postal code that follow."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import CERTAIN, Hit
from pri_engine.detect.lexicon import words
from pri_engine.detect.merge import Coverage
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.localities import listed_place, read_locality
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    EVERYDAY,
    FREQUENT,
    FOREIGN,
    NAME,
    NEVER,
    word_kinds,
)
from pri_engine.detect.slots import slots

Span = tuple[int, int]  # of tokens

_AFTER = words("street_after")
_AFTER_MAYBE = words("street_after_maybe")
_STREET_WORDS = _AFTER | _AFTER_MAYBE
_BEFORE = words("street_before")
_ENDING_WORDS = words("street_ending")
_ENDINGS = tuple(ending for ending in _ENDING_WORDS if len(ending) > 2)
_UNITS = words("unit")
_DIRECTIONS = words("direction")
_PARTICLES = words("particle", "place_part") | {"des", "delle", "dei", "degli", "l"}
_GERMAN_OPENERS = frozenset(("am", "an", "im", "in", "auf", "zum", "zur", "unter", "hinter"))
_ORDINALS = frozenset(("st", "nd", "rd", "th"))
_NOT_STREETS = words("not_street")
_MEASURES = words("measure")
_WITHIN = frozenset((" ", "-", "'", ". ", ".", "  "))
_UNIT_NAMES = "|".join(sorted(_UNITS, key=len, reverse=True))
_UNIT = rf"(?:(?:{_UNIT_NAMES})\.? ?#?|#)(?:\d{{1,5}}[a-z]?|[a-z]\d{{0,4}})\b"
_TRAILING = re.compile(
    rf"(?:\.?,?\s{{1,6}}(?:> ?)?(?:{_UNIT}|\d{{1,2}}(?:st|nd|rd|th|\.) (?:floor|og|stock|etage)\b))*+"
)
_LEADING_UNIT = re.compile(rf"\b{_UNIT},? \Z")
_HOUSE_LETTER = re.compile(r"[a-z]\b| [a-h](?=,)|[-/]\d{1,4}[a-z]?\b|")
_BOX_NUMBER = re.compile(r"\.? ?#?\d{1,6}(?: \d{2,3}\b){0,2}")
_MILITARY = re.compile(
    r"\b(?:(?:psc|unit|cmr) \d{1,5},? box \d{1,5}|us(?:s|ns|nv|cgc) [^\W\d]{2,20})[\s,>]{1,5}\Z"
)
_AFTER_STREET = re.compile(r"\.?,? {0,4}(?:\n[ >,]{0,12})?")
_WITHOUT_NUMBER = frozenset(("corner", "label:street_address", "lead:home_address"))
_NAME_LENGTH = 5  # tokens


class AddressRecognizer(Recognizer):
    attributes = ("street_address", "postal_code", "region")

    def is_triggered(self, passage: Passage) -> bool:
        return bool(numbers(passage)) or not _WITHOUT_NUMBER.isdisjoint(passage.tagged)

    def find(self, passage: Passage) -> list[Hit]:
        return addresses(passage)


@shared
def numbers(passage: Passage) -> list[int]:
    return [i for i, word in enumerate(passage.words) if word.isdigit() and len(word) <= 6]


@shared
def addresses(passage: Passage) -> list[Hit]:
    """Each street address, and the regions and the postal code after it."""
    hits: list[Hit] = []
    for start, end in _joined(passage, sorted(_streets(passage))):
        hits.append(Hit("street_address", start, end, CERTAIN))
        after = passage.tokens_in(start, end).stop
        if passage.next_word(after) == "in":
            hits += read_locality(passage, after + 1, is_place=True)
        elif _AFTER_STREET.fullmatch(passage.gaps[after]) and passage.gaps[after] != ". ":
            hits += read_locality(passage, after)
    return hits


def _streets(passage: Passage) -> Iterator[tuple[int, int]]:
    """Character spans."""
    announced = _announced(passage)
    for number in numbers(passage):
        if _is_quantity(passage, number):
            continue
        span = (
            _number_first(passage, number, number in announced)
            or _number_last(passage, number)
            or _unlisted(passage, number, announced)
        )
        if span:
            yield _widened(passage, *span)
    yield from _boxes(passage)
    yield from _crossings(passage)
    yield from _streets_alone(passage)


def _joined(passage: Passage, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start <= joined[-1][1] + 1 and passage.text[start - 1] not in "\n\f,\t;|":
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _announced(passage: Passage) -> set[int]:
    """The tokens at which the wording says that an address starts."""
    firsts = {term.stop for term in passage.having("lead:address")}
    firsts.update(term.stop for term in passage.having("corner"))
    for label in passage.having("label:street_address"):
        reach = range(label.stop, min(label.stop + 10, len(passage.words)))
        firsts.update(i for i in reach if passage.words[i - 1] == "to" or ":" in passage.gaps[i])
    firsts.update(
        passage.tokens_in(slot.start, slot.end).start for slot in slots(passage, "street_address")
    )
    return firsts


def _is_quantity(passage: Passage, number: int) -> bool:
    before, after = passage.gaps[number], passage.gaps[number + 1]
    in_longer_number = (before in (".", ":") and passage.word(number - 1).isdigit()) or (
        after in (".", ":") and passage.word(number + 1).isdigit()
    )
    in_code = before == "" and number > 0
    return (
        in_longer_number
        or in_code
        or before.endswith(("$", "€", "£"))
        or after.startswith("%")
        or passage.next_word(number + 1) in _MEASURES
    )


def _is_name_part(passage: Passage, index: int) -> bool:
    """Capitalised, or else no everyday word."""
    kind = word_kinds(passage)[index]
    if kind & NEVER:
        return len(passage.words[index]) == 1 and passage.capitalised(index)
    return passage.capitalised(index) or not kind & EVERYDAY


def _is_unusual(passage: Passage, index: int) -> bool:
    return not word_kinds(passage)[index] & EVERYDAY and len(passage.words[index]) > 2


def _number_first(passage: Passage, number: int, announced: bool) -> Span | None:
    """ "4821 Larkmoor Drive", "12 rue de la Paix"."""
    first = number + 1
    if passage.gaps[first] == "" and len(passage.word(first)) == 1:
        first += 1
    if first >= len(passage.words) or passage.gaps[first] not in (" ", ", ", "  "):
        return None
    if passage.words[first] in _BEFORE and (stop := _name_after(passage, first + 1)):
        if passage.words[first] not in _AFTER_MAYBE or passage.words[first + 1] in _PARTICLES:
            return number, stop
    if passage.gaps[first] == ", ":
        return None
    stop = _english_street(passage, first, announced)
    if stop and passage.next_word(stop) in _DIRECTIONS and passage.capitalised(stop):
        stop += 1
    return (number, stop) if stop else None


def _english_street(passage: Passage, first: int, announced: bool) -> int:
    found = 0
    is_proper = True
    for index in range(first, min(first + _NAME_LENGTH + 1, len(passage.words))):
        word, gap = passage.words[index], passage.gaps[index]
        if word in _ORDINALS and gap == "":
            continue
        ends_sentence = gap == ". " and len(passage.words[index - 1]) > 2
        if index > first and (gap not in _WITHIN or ends_sentence or (found and gap != " ")):
            break
        if word == "broadway" or (index > first and word in _AFTER):
            is_title = word == "dr" and _name_after(passage, index + 1) and not announced
            if not is_title or is_proper:
                if is_proper or announced or word not in ("drive", "lane", "dr", "ct"):
                    found = index + 1
        elif index > first and word in _AFTER_MAYBE:
            if found and not passage.capitalised(index):
                break
            is_year = len(passage.words[first - 1]) == 4 and passage.word(first - 2) == "the"
            if not is_year and (is_proper or announced) and _cases_agree(passage, first, index):
                found = index + 1
        elif word.isdigit():
            if passage.word(index + 1) not in _ORDINALS:
                break
            continue
        elif word_kinds(passage)[index] & NEVER and len(word) > 1:
            break
        is_proper = is_proper and _is_name_part(passage, index)
    return found


def _cases_agree(passage: Passage, first: int, last: int) -> bool:
    """ "3 Amazon keys" is no street, nor is "5 usb ports" unless the lists know the name."""
    if passage.capitalised(last):
        return True
    is_known = word_kinds(passage)[last - 1] & NAME or len(passage.words[last - 1]) > 6
    return not passage.capitalised(first) and bool(is_known)


def _name_after(passage: Passage, first: int) -> int:
    """Where the proper name that starts here stops, or 0."""
    stop = 0
    for index in range(first, min(first + _NAME_LENGTH + 1, len(passage.words))):
        gap, word = passage.gaps[index], passage.words[index]
        if gap not in _WITHIN or word in _UNITS:
            break
        if gap == ". " and index > first and len(passage.words[index - 1]) > 2:
            break
        if word in _PARTICLES and not passage.capitalised(index):
            continue
        if not (_is_name_part(passage, index) or passage.words[index - 1] in _PARTICLES):
            break
        stop = index + 1
    return stop


def _name_before(passage: Passage, stop: int) -> int:
    """Where the proper name that ends before this token starts."""
    first = stop
    while first > max(stop - 3, 0) and passage.gaps[first] in _WITHIN:
        if not _is_name_part(passage, first - 1):
            break
        is_joined = passage.gaps[first] == "-" or first == stop
        if passage.gaps[first] == ". " and len(passage.words[first - 1]) > 3:
            break
        if not is_joined and word_kinds(passage)[first - 1] & (FREQUENT | FOREIGN):
            break
        first -= 1
    return first


def _number_last(passage: Passage, number: int) -> Span | None:
    """ "Amselgrundweg 17", "Villacher Strasse 89", "Via Roma 5"."""
    last = number - 1
    if (
        last < 0
        or passage.gaps[number] not in (" ", ". ", ".", ", ")
        or len(passage.words[number]) > 4
    ):
        return None
    word = passage.words[last]
    if passage.gaps[number] != ", ":
        is_english = word_kinds(passage)[last] & ENGLISH and word not in ("u", "út", "tér")
        if word in _ENDING_WORDS and (first := _name_before(passage, last)) < last:
            if not is_english or _is_unusual(passage, last - 1):
                return first, number + 1
        elif word.endswith(_ENDINGS) and not is_english and _is_compound_street(passage, number):
            joined = passage.gaps[last] == "-" or passage.previous_word(last).endswith("er")
            return (_name_before(passage, last) if joined else last), number + 1
    for opener in range(last - 1, max(last - _NAME_LENGTH - 1, -1), -1):
        if passage.words[opener] in _BEFORE and _name_after(passage, opener + 1) == number:
            is_english = word_kinds(passage)[opener] & ENGLISH
            if (
                not is_english
                or (passage.capitalised(opener) and _is_unusual(passage, last))
                or (passage.previous_word(opener).isdigit())
            ):
                return opener, number + 1
    return None


def _is_compound_street(passage: Passage, number: int) -> bool:
    word = passage.words[number - 1]
    if word.endswith(("straße", "strasse", "gasse", "allee", "str")):
        return len(word) > 5
    is_year = len(passage.words[number]) == 4
    is_known = word_kinds(passage)[number - 1] & (NAME | FOREIGN) and not word.endswith("weg")
    return len(word) > 5 and not is_year and not is_known and word not in _NOT_STREETS


def _unlisted(passage: Passage, number: int, announced: set[int]) -> Span | None:
    """A name and a number with no street word, where what surrounds them shows an address."""
    if stop := _name_after(passage, number + 1) if passage.gaps[number + 1] == " " else 0:
        name = range(number + 1, stop)
        is_unusual = any(_is_unusual(passage, index) for index in name)
        has_second_number = passage.next_word(stop).isdigit() and not _is_quantity(passage, stop)
        stop += has_second_number
        if _has_unit_after(passage, stop) or _has_unit_before(passage, number):
            return number, stop
        is_led = number in announced or (number - 1 in announced and passage.gaps[number] == " ")
        if is_led and (is_unusual or has_second_number or _has_locality(passage, stop)):
            return number, stop
        if is_unusual and has_second_number and _has_locality(passage, stop):
            return number, stop
    if passage.gaps[number] != " " or (first := _name_before(passage, number)) == number:
        return None
    for opener in (first - 1, first - 2):
        if passage.word(opener) in _GERMAN_OPENERS and passage.capitalised(opener):
            first = opener
    is_led = any(index in announced for index in range(first - 2, first + 1))
    is_unusual = _is_unusual(passage, number - 1) or passage.words[first] in _GERMAN_OPENERS
    if is_unusual and (
        _has_unit_after(passage, number + 1)
        or (is_led and len(passage.words[number]) < 4 and passage.capitalised(first))
    ):
        return first, number + 1
    if len(passage.words[number]) < 4 and _has_locality(passage, number + 1, with_code=True):
        return first, number + 1
    return None


def _has_unit_after(passage: Passage, stop: int) -> bool:
    return passage.word(stop) in ("apt", "suite", "apartment") and passage.word(stop + 1).isdigit()


def _has_unit_before(passage: Passage, number: int) -> bool:
    return passage.word(number - 1).isdigit() and _has_unit_after(passage, number - 2)


def _has_locality(passage: Passage, first: int, *, with_code: bool = False) -> bool:
    if first >= len(passage.words) or not passage.gaps[first].startswith((",", "\n")):
        return False
    if with_code:
        is_code = passage.words[first].isdigit() and len(passage.words[first]) in (4, 5)
        parts = read_locality(passage, first) if is_code else []
        return len(parts) > 1 and (
            len(passage.words[first]) == 5 or bool(listed_place(passage, first + 1))
        )
    return bool(read_locality(passage, first))


def _widened(passage: Passage, first: int, stop: int) -> tuple[int, int]:
    """Takes in a building's number, a house letter, and flat or suite numbers on either side."""
    for _ in range(2):
        before = passage.word(first - 1)
        if before.isdigit() and len(before) <= 5 and passage.gaps[first] in (" ", "-", "/"):
            if passage.gaps[first - 1] not in ("-", ".", "/", ":"):
                first -= 1
    start, end = passage.span(first, stop)
    if passage.words[stop - 1].isdigit() and (letter := _HOUSE_LETTER.match(passage.lower, end)):
        end = letter.end()
    trailing = _TRAILING.match(passage.lower, end, end + 80)
    if trailing and "\f" not in trailing.group():
        end = trailing.end()
    for edge in (start, passage.starts[min(first + 1, stop - 1)]):
        if unit := _LEADING_UNIT.search(passage.lower, max(edge - 20, 0), edge):
            return unit.start(), end
    return start, end


def _boxes(passage: Passage) -> Iterator[tuple[int, int]]:
    for term in passage.having("post_box"):
        if number := _BOX_NUMBER.match(passage.text, passage.ends[term.stop - 1]):
            yield _widened(passage, term.first, passage.tokens_in(*number.span()).stop)
    for term in passage.having("military_post"):
        start, end = passage.span(term.first, term.stop)
        if passage.next_word(term.stop).isdigit():
            unit = _MILITARY.search(passage.lower, max(start - 40, 0), start)
            yield (unit.start() if unit else start), end


def _crossings(passage: Passage) -> Iterator[tuple[int, int]]:
    """ "the corner of Elm Street and Fifth Avenue"."""
    for term in passage.having("corner"):
        reach = range(term.stop + 1, min(term.stop + 9, len(passage.words) - 1))
        link = next((index for index in reach if passage.words[index] == "and"), 0)
        if not link or not (stop := _name_after(passage, link + 1)):
            continue
        named = passage.words[term.stop : stop + 1]
        if any(word.isdigit() or word in _STREET_WORDS for word in named) or (
            passage.capitalised(term.stop) and passage.capitalised(link + 1)
        ):
            yield passage.span(term.stop, stop + (passage.next_word(stop) in _STREET_WORDS))


def _streets_alone(passage: Passage) -> Iterator[tuple[int, int]]:
    """A street with no number, if it is given as an address or as someone's home."""
    firsts = [passage.tokens_in(s.start, s.end).start for s in slots(passage, "street_address")]
    firsts += [lead.stop for lead in passage.having("lead:home_address")]
    for first in firsts:
        if first >= len(passage.words) or not passage.capitalised(first):
            continue
        is_compound = passage.words[first].endswith(("straße", "strasse", "weg", "gasse", "allee"))
        if stop := _english_street(passage, first, announced=False) or is_compound * (first + 1):
            yield _widened(passage, first, stop)


@shared
def address_coverage(passage: Passage) -> Coverage:
    return Coverage((hit.start, hit.end) for hit in addresses(passage))
