"""The town, district or state where a person lives."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import Hit
from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.passage import Passage, Term
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.localities import (
    is_state_code,
    listed_place,
    place_at,
    read_locality,
)
from pri_engine.detect.recognizers.names import names
from pri_engine.detect.recognizers.people import name_tokens, person_before, person_near
from pri_engine.detect.recognizers.wordkinds import ENGLISH, GERMAN, is_german, word_kinds
from pri_engine.detect.slots import Slot, answer_start, is_prompt, slots

_PREPOSITIONS = frozenset(("in", "near", "to", "from", "of", "outside", "nach", "aus", "bei", "im"))
_BEFORE_PLACE = frozenset(
    (
        "the",
        "of",
        "city",
        "town",
        "state",
        "downtown",
        "central",
        "rural",
        "suburban",
        "small",
        "village",
        "a",
    )
)
_LEAD_INS = words("lead_in") | {"near", "aus"}
_BRANDS = words("brand")
_SPECIFIC = frozenset(
    ("city", "town", "hometown", "village", "suburb", "wohnort", "stadt", "residence")
)
_STATE_AND_ZIP = re.compile(r", [A-Z]{2} \d{5}\b")
_REACH = 6  # tokens from the verb to its preposition


class RegionRecognizer(Recognizer):
    attributes = ("region", "postal_code")

    def is_triggered(self, passage: Passage) -> bool:
        return (
            not {"home", "label:region", "label:street_address"}.isdisjoint(passage.tagged)
            or not {"from", "of", "aus"}.isdisjoint(passage.words)
            or bool(_STATE_AND_ZIP.search(passage.text))
        )

    def find(self, passage: Passage) -> Iterator[Hit]:
        for first in {
            *_after_verbs(passage),
            *_in_slots(passage),
            *_after_names(passage),
            *_before_zips(passage),
        }:
            if first < len(passage.words):
                yield from read_locality(passage, first, is_place=True)


def _could_be_place(passage: Passage, first: int) -> bool:
    stop = place_at(passage, first)
    if not stop:
        return passage.word(first).isdigit() and bool(listed_place(passage, first + 1))
    if passage.gaps[stop] == "'" and passage.word(stop) == "s":
        return False
    if listed_place(passage, first):
        return True
    everyday = ENGLISH | GERMAN if is_german(passage, first) else ENGLISH
    is_everyday = stop == first + 1 and word_kinds(passage)[first] & everyday
    return not is_everyday and passage.words[first] not in _BRANDS


def _after_verbs(passage: Passage) -> Iterator[int]:
    for verb in passage.having("home"):
        if not passage.words[verb.first].isascii() and passage.words[verb.first] >= "\u3400":
            continue
        if not _has_subject(passage, verb):
            continue
        sentence = passage.sentence(verb.first)
        for index in range(verb.stop - 1, min(verb.stop + _REACH, sentence.stop)):
            word = passage.words[index]
            if word in _PREPOSITIONS and (
                word not in ("to", "from", "of") or index <= verb.stop + 1
            ):
                first = index + 1
                while (
                    passage.word(first) in _BEFORE_PLACE
                    and first < index + 5
                    and not listed_place(passage, first) > first + 1
                ):
                    first += 1
                if _could_be_place(passage, first):
                    yield first
        if passage.words[verb.first] in (
            "resident",
            "native",
            "based",
            "gezogen",
            "umgezogen",
            "aufgewachsen",
        ):
            yield from (
                i
                for i in range(max(verb.first - 3, 0), verb.first)
                if listed_place(passage, i) == verb.first and passage.capitalised(i)
            )
        if is_prompt(passage, sentence) and (first := answer_start(passage, sentence)) is not None:
            limit = first + 8
            while passage.word(first) in _LEAD_INS and first < limit:
                first += 1
            is_short = first < len(passage.words) and passage.sentence(first).stop - first <= 6
            if (
                is_short
                and _could_be_place(passage, first)
                and (
                    listed_place(passage, first)
                    or first not in name_tokens(passage)
                    or place_at(passage, first) == passage.sentence(first).stop
                )
            ):
                yield first


def _has_subject(passage: Passage, verb: Term) -> bool:
    sentence = passage.sentence(verb.first)
    if (
        person_before(
            passage,
            verb.first + 1 if verb.first + 1 < sentence.stop else verb.first,
            12,
            loosely=True,
        )
        is not None
    ):
        return True
    is_clipped = verb.first == sentence.start and passage.words[verb.first] not in (
        "home",
        "house",
        "move",
        "rent",
        "based",
    )
    return (
        is_clipped
        or passage.word(verb.stop) in ("ich", "er", "sie", "wir", "du")
        or verb.stop in name_tokens(passage)
        or passage.words[verb.first] == "wohnhaft"
    )


def _in_slots(passage: Passage) -> Iterator[int]:
    for slot in [*slots(passage, "region"), *slots(passage, "street_address")]:
        first = passage.tokens_in(slot.start, slot.end).start
        first += passage.words[first] == "in"
        if first < len(passage.words) and _fills(passage, slot, first):
            yield first


def _fills(passage: Passage, slot: Slot, first: int) -> bool:
    label = slot.label
    if slot.kind != "key" and person_before(passage, label.first, 6, loosely=True) is None:
        asks_of_home = any(
            "home" in term.tags for term in passage.terms_in(label.stop, label.stop + 8)
        )
        if not asks_of_home and not any(
            i in name_tokens(passage) for i in range(label.stop, label.stop + 3)
        ):
            return False
    if (
        passage.words[label.first] in ("ort", "region")
        and not person_near(passage, first)
        and len(passage.words) > 6
    ):
        return False
    if listed_place(passage, first) and (
        place_at(passage, first) or passage.words[label.stop - 1] in _SPECIFIC
    ):
        return True
    if "label:region" not in label.tags:
        return False
    if is_state_code(passage, first):
        return passage.words[first] not in ("ok", "on") or person_near(passage, first)
    is_unknown = not word_kinds(passage)[first] & ENGLISH and passage.words[first].isalpha()
    is_specific = passage.words[label.stop - 1] in _SPECIFIC
    return (
        _could_be_place(passage, first)
        and (is_specific or is_unknown)
        and (
            slot.kind == "key"
            or first not in name_tokens(passage)
            or place_at(passage, first) == passage.sentence(first).stop
        )
    )


def _after_names(passage: Passage) -> Iterator[int]:
    """ "Maya Okafor, 34, of Dayton"."""
    for name in names(passage):
        index = passage.tokens_in(name.start, name.end).stop
        index += passage.word(index).isdigit()
        if passage.word(index) in ("from", "of", "aus") and passage.gaps[index] in (
            " ",
            ", ",
            ") ",
        ):
            stop = listed_place(passage, index + 1)
            if (
                stop
                and stop == place_at(passage, index + 1)
                and (
                    not word_kinds(passage)[index + 1] & ENGLISH
                    or stop > index + 2
                    or passage.words[index + 1] in derived("major_places")
                )
            ):
                yield index + 1


def _before_zips(passage: Passage) -> Iterator[int]:
    for match in _STATE_AND_ZIP.finditer(passage.text):
        state = passage.tokens_in(*match.span()).start
        if is_state_code(passage, state) and person_near(passage, state):
            towns = (
                i for i in range(max(state - 3, 0), state) if listed_place(passage, i) == state
            )
            yield next(towns, max(state - 1, 0))
