"""Names that a label announces: "Name:", "first_name", "My name is", "Signed by:"."""

from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.name_runs import (
    LONGEST_NAME,
    PARTICLES,
    TITLES,
    names_a_thing,
)
from pri_engine.detect.recognizers.wordkinds import (
    EVERYDAY,
    FREQUENT,
    NAME,
    NEVER,
    POPULAR_GIVEN,
    is_cased,
    is_family,
    is_given,
    place_key,
    word_kinds,
)
from pri_engine.detect.slots import Slot, slots

_BRANDS = words("brand")
_PERSONAL_DETAILS = frozenset(
    f"label:{kind}" for kind in ("phone", "us_ssn", "date_of_birth", "gender", "age")
)
_OWNERS = frozenset(("my", "his", "her", "your", "mein", "ihr", "sein", "dein"))


def labelled_names(passage: Passage) -> Iterator[Hit]:
    if "label:name" not in passage.tagged and "label:person" not in passage.tagged:
        return
    roles = [slot for slot in slots(passage, "person") if slot.kind == "key"]
    for slot in [*slots(passage, "name"), *roles]:
        name = _value(passage, slot)
        if name and _could_fill(passage, name) and _is_name_like(passage, slot, name):
            yield Hit("name", *passage.span(name.start, name.stop), LABELLED)


def _value(passage: Passage, slot: Slot) -> range:
    tokens = passage.tokens_in(slot.start, slot.end)
    while len(tokens) > 1 and passage.words[tokens.start] in TITLES:
        tokens = tokens[1:]
    first = stop = tokens.start
    for index in tokens[:LONGEST_NAME]:
        word = passage.words[index]
        if index > first and not _is_joined(passage, index, tokens, slot):
            break
        is_initial = len(word) == 1 and word.isalpha()
        if is_initial and passage.gaps[index + 1] in (". ", ".", "'"):
            continue
        is_particle = word in PARTICLES and not (passage.capitalised(index) and index == tokens[-1])
        if index > first and (is_particle or (is_initial and word != "i")):
            continue
        if word_kinds(passage)[index] & NEVER or (
            index > first and _ends_name(passage, index, first)
        ):
            break
        stop = index + 1
    return range(first, stop)


def _is_joined(passage: Passage, index: int, value: range, slot: Slot) -> bool:
    gap = passage.gaps[index]
    if gap in (", ", "/"):  # "Okafor, Maya"
        return slot.kind == "key" and index == value.start + 1 and len(value) <= 3
    is_after_prefix = len(passage.words[index - 1]) == 1 and gap in (". ", ".", "'")
    return gap in (" ", "-") or is_after_prefix


def _ends_name(passage: Passage, index: int, first: int) -> bool:
    if passage.gaps[index] == "-":
        return False
    if passage.capitalised(first) and not passage.capitalised(index):
        return True
    kind = word_kinds(passage)[index]
    return not is_cased(passage, index) and bool(kind & EVERYDAY) and not kind & NAME


def _could_fill(passage: Passage, name: range) -> bool:
    is_identifier = passage.gaps[name.stop] in ("_", ".", "@", "", "/") and passage.word(name.stop)
    is_brand = len(name) == 1 and passage.words[name.start] in _BRANDS
    return not (is_identifier or is_brand or names_a_thing(passage, name))


def _is_name_like(passage: Passage, slot: Slot, name: range) -> bool:
    """The more the label could name a thing, the more its value must look like a person's name."""
    kinds = [word_kinds(passage)[index] for index in name if len(passage.words[index]) > 1]
    if not kinds:
        return False
    label = slot.label
    is_known = any(is_given(kind) or is_family(kind) for kind in kinds)
    opens_well = bool(kinds[0] & POPULAR_GIVEN) or not kinds[0] & FREQUENT
    is_unusual = not any(kind & EVERYDAY for kind in kinds)
    is_bare = passage.words[label.first : label.stop] in (["name"], ["names"])
    if passage.word(label.first - 1) in _OWNERS or (not is_bare and "label:name" in label.tags):
        fills_key = slot.kind == "key" and passage.ends[name.stop - 1] >= slot.end
        is_proper = is_cased(passage, name.start) and (slot.kind != "answer" or kinds[0] & NAME)
        return is_unusual or fills_key or bool(is_proper) or (is_known and opens_well)
    is_place = place_key(passage, name.start, name.stop) in derived("places")
    if slot.kind != "key" and (passage.word(label.stop) == "of" or is_place):
        return False
    if is_known and all(kind & NAME or not kind & EVERYDAY for kind in kinds):
        return len(kinds) > 1 or opens_well
    is_beside_details = not _PERSONAL_DETAILS.isdisjoint(passage.tagged) and slot.kind == "key"
    is_proper = passage.capitalised(name.start) and (len(kinds) > 1 or slot.kind == "key")
    return is_unusual and (is_proper or is_beside_details)
