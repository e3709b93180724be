"""The town, district or state where a person lives."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import Hit
from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.passage import Passage, Term, shared
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.localities import (
    is_state_code,
    listed_place,
    place_at,
    read_locality,
)
from pri_engine.detect.recognizers.names import names
from pri_engine.detect.recognizers.people import (
    is_person,
    name_tokens,
    person_before,
    person_near,
    was_asked_of_person,
)
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    EVERYDAY,
    FREQUENT,
    is_german,
    word_kinds,
)
from pri_engine.detect.slots import Slot, answer_start, column_at, is_prompt, slots

_PREPOSITIONS = frozenset(("in", "near", "outside", "nach", "aus", "bei", "im"))
_CLOSE_PREPOSITIONS = frozenset(("to", "from", "of"))
_AFTER_THE_PLACE = frozenset(("resident", "native", "gezogen", "umgezogen", "aufgewachsen"))
_ALSO_OF_THINGS = frozenset(("home", "house", "move", "rent", "based"))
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
_PERSONAL = frozenset(("person",)) | {
    f"label:{kind}"
    for kind in (
        "name",
        "login",
        "gender",
        "age",
        "date_of_birth",
        "phone",
        "email",
        "postal_code",
        "street_address",
    )
}
_ORIGINS = frozenset(("from", "of", "aus"))
_SEXES = frozenset(("term:gender", "weak:gender", "value:gender"))
_POSSESSIVES = words("possessive")
_BRANDS = words("brand")
_SPECIFIC = frozenset(
    ("city", "town", "hometown", "village", "suburb", "wohnort", "stadt", "residence")
)
_STATE = re.compile(r", [A-Z]{2}(?: \d{5}\b|(?= ?(?:[|\n\f]|$)))")
_REACH = 6  # tokens from the verb to its preposition


class RegionRecognizer(Recognizer):
    triggers = frozenset(("home", "label:region", "label:street_address"))

    def is_triggered(self, passage: Passage) -> bool:
        return any(_after_names(passage)) or bool(_STATE.search(passage.text))

    def find(self, passage: Passage) -> Iterator[Hit]:
        for first in {
            *_after_verbs(passage),
            *_in_slots(passage),
            *_after_names(passage),
            *_before_states(passage),
        }:
            if first < len(passage.words):
                hits = read_locality(passage, first, is_place=True)
                in_table = column_at(passage, passage.starts[first])
                yield from hits[:1] if in_table else hits


def _could_be_place(passage: Passage, first: int) -> bool:
    stop = place_at(passage, first)
    if not stop:
        return passage.word(first).isdigit() and bool(listed_place(passage, first + 1))
    if passage.gaps[stop] == "'" and passage.word(stop) == "s":
        return False
    if listed_place(passage, first):
        return True
    everyday = EVERYDAY if is_german(passage, first) else ENGLISH
    is_everyday = stop == first + 1 and word_kinds(passage)[first] & everyday
    return not is_everyday and passage.words[first] not in _BRANDS


def _after_verbs(passage: Passage) -> Iterator[int]:
    """ "lives in Dayton", "a Chicago native", "Where does she live?" "Spokane."."""
    for verb in passage.having("home"):
        if is_han(passage.words[verb.first]) or not _has_subject(passage, verb):
            continue
        sentence = passage.sentence(verb.first)
        for index in range(verb.stop - 1, min(verb.stop + _REACH, sentence.stop)):
            word = passage.words[index]
            if word in _PREPOSITIONS or (word in _CLOSE_PREPOSITIONS and index <= verb.stop + 1):
                yield from _place_after(passage, index + 1)
        if passage.words[verb.first] in _AFTER_THE_PLACE:
            for first in range(max(verb.first - 3, 0), verb.first):
                if passage.capitalised(first) and listed_place(passage, first) == verb.first:
                    yield first
        if is_prompt(passage, sentence):
            yield from _short_answer(passage, sentence)


def _place_after(passage: Passage, first: int) -> Iterator[int]:
    """Skips "the small town of", but not the "The" of "The Hague"."""
    for index in range(first, first + _REACH):
        if passage.word(index) not in _BEFORE_PLACE or listed_place(passage, index) > index + 1:
            if _could_be_place(passage, index):
                yield index
            return


def _short_answer(passage: Passage, question: range) -> Iterator[int]:
    opening = answer_start(passage, question)
    if opening is None:
        return
    reach = range(opening, min(opening + 8, len(passage.words)))
    first = next((index for index in reach if passage.words[index] not in _LEAD_INS), opening)
    is_short = passage.sentence(first).stop - first <= _REACH
    if is_short and _could_be_place(passage, first) and not _is_a_persons_name(passage, first):
        yield first


def _is_a_persons_name(passage: Passage, first: int) -> bool:
    """An answer may open with its subject's name; a place on its own ends the sentence."""
    stop = place_at(passage, first)
    goes_on = stop < passage.sentence(first).stop and passage.gaps[stop] != ", "
    return goes_on and first in name_tokens(passage)


def _has_subject(passage: Passage, verb: Term) -> bool:
    sentence, word = passage.sentence(verb.first), passage.words[verb.first]
    if (person := person_before(passage, verb.first, 12, loosely=True)) is not None:
        return word != "is" or passage.words[person] not in _POSSESSIVES  # "my order is from"
    is_clipped = verb.first == sentence.start or passage.word(verb.first - 2) == "born"
    if word == "wohnhaft" or (is_clipped and word not in _ALSO_OF_THINGS):
        return True
    following = range(verb.stop, min(verb.stop + 2, sentence.stop))  # German: "Wo wohnt sie?"
    return word.startswith(("wohn", "leb")) and any(
        is_person(passage, index, loosely=True) for index in following
    )


def _in_slots(passage: Passage) -> Iterator[int]:
    for slot in [*slots(passage, "region"), *slots(passage, "street_address")]:
        first = passage.tokens_in(slot.start, slot.end).start
        first += passage.words[first] == "in"
        if (
            first < len(passage.words)
            and _is_about_a_person(passage, slot)
            and _fills(passage, slot, first)
        ):
            yield first


@shared
def _is_personal_record(passage: Passage) -> bool:
    return bool(names(passage)) or not _PERSONAL.isdisjoint(passage.tagged) or "my" in passage.words


def _is_about_a_person(passage: Passage, slot: Slot) -> bool:
    label = slot.label
    if slot.kind == "key":
        is_only_key = (
            len(passage.words) - (label.stop - label.first) <= 4 and "\n" not in passage.text
        )
        is_personal = passage.words[label.first].startswith(("home", "wohn", "heimat", "resid"))
        return is_only_key or is_personal or _is_personal_record(passage)
    return (
        person_before(passage, label.first, 6, loosely=True) is not None
        or was_asked_of_person(passage, label.first)
        or any("home" in term.tags for term in passage.terms_in(label.stop, label.stop + 8))
        or not name_tokens(passage).isdisjoint(range(label.stop, label.stop + 3))
    )


def _fills(passage: Passage, slot: Slot, first: int) -> bool:
    is_specific = passage.words[slot.label.stop - 1] in _SPECIFIC
    if slot.kind != "key" and _is_a_persons_name(passage, first):
        return False
    stop = place_at(passage, first)
    is_word = (
        stop == first + 1 and word_kinds(passage)[first] & FREQUENT and passage.next_word(stop)
    )
    if listed_place(passage, first) and (is_specific or (stop and not is_word)):
        return True
    if "label:region" not in slot.label.tags:
        return False
    if is_state_code(passage, first):
        return passage.words[first] not in ("ok", "on") or person_near(passage, first)
    is_unknown = not word_kinds(passage)[first] & ENGLISH
    return _could_be_place(passage, first) and (is_specific or is_unknown)


def _after_names(passage: Passage) -> Iterator[int]:
    """ "Maya Okafor, 34, of Dayton"."""
    if _ORIGINS.isdisjoint(passage.words):
        return
    described = [term.stop for term in passage.terms if not _SEXES.isdisjoint(term.tags)]
    described += [index + 1 for index, word in enumerate(passage.words) if word == "old"]
    for link in [*described, *(passage.tokens_in(n.start, n.end).stop for n in names(passage))]:
        link += passage.word(link).isdigit()
        if passage.word(link) not in _ORIGINS or "\n" in passage.gaps[link]:
            continue
        first = link + 1
        stop = listed_place(passage, first)
        if stop and stop == place_at(passage, first):
            is_word = stop == first + 1 and word_kinds(passage)[first] & ENGLISH
            if not is_word or passage.words[first] in derived("major_places"):
                yield first


def _before_states(passage: Passage) -> Iterator[int]:
    """ "Dayton, OH 45419" near a person, or "Portland, OR" on a line of a letterhead."""
    for match in _STATE.finditer(passage.text):
        state = passage.tokens_in(*match.span()).start
        if state == 0 or not is_state_code(passage, state) or not person_near(passage, state):
            continue
        towns = [i for i in range(max(state - 3, 0), state) if listed_place(passage, i) == state]
        if passage.next_word(state + 1).isdigit():
            yield towns[0] if towns else state - 1
        elif towns and passage.gaps[towns[0]].strip(" ") in ("\n", "|"):
            yield towns[0]
