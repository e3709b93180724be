"""Street addresses, whole, with the town and the postal code that follow them."""

import re
from collections.abc import Iterable, Iterator

from pri_engine.detect.base import CERTAIN, Hit
from pri_engine.detect.lexicon import cue_pattern, cues
from pri_engine.detect.merge import Coverage
from pri_engine.detect.passage import Passage, numbers, shared
from pri_engine.detect.recognizers.local_streets import unnumbered_street
from pri_engine.detect.recognizers.localities import listed_place, read_locality
from pri_engine.detect.recognizers.streets import (
    STREET_WORDS,
    UNITS,
    english_street,
    name_after,
    name_before,
    street_at,
)
from pri_engine.detect.recognizers.units import with_units
from pri_engine.detect.slots import slots
from pri_engine.detect.wordkinds import ENGLISH, is_given, word_kinds

Stretch = tuple[int, int]  # of characters

_WITHOUT_NUMBER = frozenset(("corner", "label:street_address", "lead:home_address"))
_AND, _TO, _IS_OR_AT = cues("and"), cues("to"), cues("before_address")
_TOWN_LINKS = cues("before_town")
_CORNERS, _ROADS = cues("corner"), cues("sure_street")
_ONE_WORD_STREETS = tuple(cues("sure_street_ending", "street_ending_in_names"))
_REMARKS = cues("remark")
_BOX_NUMBER = re.compile(r"\.? ?#?\d{1,6}(?: \d{2,3}\b){0,2}")
_MILITARY_UNIT = re.compile(
    rf"\b(?:{cue_pattern('military_unit')} \d{{1,5}},? {cue_pattern('box')} \d{{1,5}}"
    rf"|{cue_pattern('ship')} [^\W\d]{{2,20}})[ \n,>]{{1,5}}\Z"
)
_BEFORE_TOWN = re.compile(r"\.?,? {0,4}(?:\n[ >,]{0,12})?|\.? - ")
_WRITTEN_ADDRESS = re.compile(
    r"(?:\d{1,5}[a-z]?,? )?[^\W\d_][\w'.-]{0,30}(?: [\w'.-]{1,30}){1,4}(?=,|$)"
)
_NOWHERE = Coverage(())
_LONGEST_NUMBER = 6  # digits


@shared
def find_addresses(passage: Passage) -> list[Hit]:
    """Each street address, and the regions and the postal code after it."""
    if not numbers(passage) and _WITHOUT_NUMBER.isdisjoint(passage.tagged):
        return []
    spans = [*_numbered(passage), *_boxes(passage), *_crossings(passage), *_unnumbered(passage)]
    if "label:street_address" in passage.tagged:
        spans += _filled_in(passage, Coverage(spans))
    hits: list[Hit] = []
    for start, end in _joined(passage, sorted(spans)):
        hits.append(Hit("street_address", start, end, CERTAIN))
        after = passage.tokens_in(start, end).stop
        if passage.next_word(after) in _TOWN_LINKS and passage.word(after + 1):
            hits += read_locality(passage, after + 1, is_place=True)
        elif _BEFORE_TOWN.fullmatch(passage.gaps[after]) and passage.gaps[after] != ". ":
            hits += read_locality(passage, after)
    return hits


@shared
def address_coverage(passage: Passage) -> Coverage:
    found = find_addresses(passage)
    return Coverage((hit.start, hit.end) for hit in found) if found else _NOWHERE


def _joined(passage: Passage, spans: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in spans:
        reach = joined[-1][1] if joined else -2
        if start <= reach or (start == reach + 1 and passage.text[reach] == " "):
            joined[-1] = joined[-1][0], max(end, reach)
        else:
            joined.append((start, end))
    return joined


def _numbered(passage: Passage) -> Iterator[Stretch]:
    announced = _announced(passage)
    for number in numbers(passage):
        if len(passage.words[number]) > _LONGEST_NUMBER:
            continue
        before, after = passage.word(number - 1), passage.word(number + 1)
        has_no_name = not after.isalpha() and not before.isalpha()
        if has_no_name or (before in UNITS and passage.gaps[number + 1] != " "):
            continue
        if street := street_at(passage, number, announced):
            yield _widened(passage, _with_cross_street(passage, street))


def _announced(passage: Passage) -> set[int]:
    """The tokens at which the wording says that an address starts."""
    firsts = {term.stop for tag in ("lead:address", "corner") for term in passage.having(tag)}
    for label in passage.having("label:street_address"):
        reach = range(label.stop, min(label.stop + 10, len(passage.words)))
        firsts.update(i for i in reach if passage.words[i - 1] in _TO or ":" in passage.gaps[i])
    return firsts.union(_labelled(passage))


def _labelled(passage: Passage) -> list[int]:
    return [passage.tokens_in(s.start, s.end).start for s in slots(passage, "street_address")]


def _with_cross_street(passage: Passage, street: range) -> range:
    """In "the address is Fulton and Hersnapvej 75", Fulton is a street too."""
    link = street.start - 1
    if passage.word(link) not in _AND or "label:street_address" not in passage.tagged:
        return street
    first = name_before(passage, link)
    is_announced = passage.word(first - 1) in _IS_OR_AT or passage.gaps[first].strip()
    return range(first, street.stop) if first < link and is_announced else street


def _widened(passage: Passage, street: range) -> Stretch:
    """Takes in a building's number, a house letter, and flat or suite numbers on either side."""
    first = street.start
    while first > street.start - 2 and _is_building_number(passage, first - 1):
        first -= 1
    return with_units(passage, range(first, street.stop))


def _is_building_number(passage: Passage, index: int) -> bool:
    word = passage.word(index)
    return (
        word.isdigit()
        and len(word) < _LONGEST_NUMBER
        and passage.gaps[index + 1] in (" ", "-", "/")
        and passage.gaps[index] not in ("-", ".", "/", ":")
    )


def _boxes(passage: Passage) -> Iterator[Stretch]:
    for term in passage.having("post_box"):
        if number := _BOX_NUMBER.match(passage.text, passage.ends[term.stop - 1]):
            yield _widened(passage, range(term.first, passage.tokens_in(*number.span()).stop))
    for term in passage.having("military_post"):
        start, end = passage.span(term.first, term.stop)
        if passage.next_word(term.stop).isdigit():
            unit = _MILITARY_UNIT.search(passage.lower, max(start - 40, 0), start)
            yield (unit.start() if unit else start), end


def _crossings(passage: Passage) -> Iterator[Stretch]:
    """ "the corner of Elm Street and Fifth Avenue"."""
    for term in passage.having("corner"):
        reach = range(term.stop + 1, min(term.stop + 9, len(passage.words) - 1))
        link = next((index for index in reach if passage.words[index] in _AND), 0)
        if not link or not (stop := name_after(passage, link + 1)):
            continue
        named = passage.words[term.stop : stop + 1]
        is_proper = passage.capitalised(term.stop) and passage.capitalised(link + 1)
        is_proper = is_proper and passage.words[term.first] in _CORNERS
        if is_proper or any(word.isdigit() or word in STREET_WORDS for word in named):
            yield passage.span(term.stop, stop + (passage.next_word(stop) in STREET_WORDS))


def _unnumbered(passage: Passage) -> Iterator[Stretch]:
    """A street with no number, if it is given as an address or as someone's home."""
    for first in [
        *_labelled(passage),
        *(lead.stop for lead in passage.having("lead:home_address")),
    ]:
        if street := unnumbered_street(passage, first):
            yield _widened(passage, street)
        if first >= len(passage.words) or not passage.capitalised(first):
            continue
        stop = english_street(passage, first, announced=False)
        if passage.word(first - 1) in _TOWN_LINKS and passage.word(stop - 1) not in _ROADS:
            stop = 0  # "lives in Chapel Hill"
        if passage.words[first].endswith(_ONE_WORD_STREETS):
            stop = first + 1
        if stop:
            yield _widened(passage, range(first, stop))


def _filled_in(passage: Passage, known: Coverage) -> list[Stretch]:
    """ "Home address: Rose Cottage, Little Snoring": a form's value, up to its first comma."""
    spans = []
    for slot in slots(passage, "street_address"):
        value = _WRITTEN_ADDRESS.match(passage.text, slot.start, slot.end)
        if slot.kind != "key" or not value or known.touches(slot.start, slot.end):
            continue
        tokens = passage.tokens_in(*value.span())
        is_town = listed_place(passage, tokens.start) == tokens.stop
        is_proper = all(passage.capitalised(i) or not passage.words[i].isalpha() for i in tokens)
        has_number = any(passage.words[i].isdigit() for i in tokens)
        is_addressee = not has_number and _is_addressee(passage, tokens)
        if (is_proper or has_number) and not (
            is_town or is_addressee or _is_remark(passage, tokens)
        ):
            spans.append(value.span())
    return spans


def _is_addressee(passage: Passage, tokens: range) -> bool:
    """The first of several lines, or a person's name."""
    kinds = word_kinds(passage)
    is_name = is_given(kinds[tokens.start]) and not kinds[tokens.stop - 1] & ENGLISH
    return is_name or ("\n" in passage.gaps[tokens.stop] and passage.word(tokens.stop).isdigit())


def _is_remark(passage: Passage, tokens: range) -> bool:
    """ "Same As Above", or a postal code and its town."""
    words = passage.words[tokens.start : tokens.stop]
    is_town = words[0].isdigit() and listed_place(passage, tokens.start + 1) == tokens.stop
    return is_town or not _REMARKS.isdisjoint(words)
