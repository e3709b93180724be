"""A person's age, in digits or in words."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.number_words import NUMBER_WORDS, small_numbers
from pri_engine.detect.recognizers.people import is_person, name_tokens, person_before, person_near
from pri_engine.detect.slots import answer_start, slots

_OLDEST = 120
_UNIT = re.compile(
    r"[ -]?(?:(?:years?|yrs?)[ -](?:old|of age)|y/?o\b|y\.o\.|jahre? alt|j[aä]hrig[a-z]*|周?[岁歲]"
    r"|(?P<infant>(?:months?|weeks?|days?)[ -]old|(?:monate|wochen) alt|个月大))"
)
_BIRTHDAY = re.compile(r"(?:st|nd|rd|th) birthday")
_TURNS = frozenset(("turn", "turns", "turned", "turning"))
_COPULAS = _TURNS | {"am", "m", "im", "is", "s", "was", "bin", "ist", "be", "wird", "werde"}
_BETWEEN = words("copula", "adverb") | _COPULAS | {"will", "ll", "who"}
_AFTER_AGE = words("after_age")
_LIMITS = words("age_limit")
_NOT_HUMAN = words("not_human")
_POSSESSIVES = frozenset(("my", "our", "his", "her", "their"))


class AgeRecognizer(Recognizer):
    fewest_digits = 1

    def is_triggered(self, passage: Passage) -> bool:
        return not NUMBER_WORDS.keys().isdisjoint(passage.words)

    def find(self, passage: Passage) -> Iterator[Hit]:
        labelled = set(_labelled(passage))
        for number, value in small_numbers(passage, _OLDEST):
            start, end = passage.span(number.start, number.stop)
            unit = _UNIT.match(passage.lower, end)
            if number.start in labelled:
                is_age = True
            elif unit:
                is_age = _describes_person(passage, number, passage.tokens_in(*unit.span()).stop)
            else:
                is_age = _is_bare_age(passage, number, value)
            if is_age:
                years = 0 if unit and unit["infant"] else value
                yield Hit("age", start, end, LABELLED, child_qualifiers(years))


def child_qualifiers(age: int) -> tuple[str, ...]:
    return tuple(f"under_{limit}" for limit in (14, 16) if age < limit)


def _labelled(passage: Passage) -> Iterator[int]:
    """The tokens at which an age stands if a label or a question is to be believed."""
    for slot in slots(passage, "age"):
        label = slot.label
        sentence = passage.sentence(label.first)
        asked = range(max(sentence.start, label.first - 8), min(sentence.stop, label.stop + 8))
        if passage.gaps[label.first] in (" ", "_") and _is_limit(passage, label.first, 1):
            continue
        if slot.kind != "key" and not _NOT_HUMAN.isdisjoint(map(passage.word, asked)):
            continue
        is_form = slot.kind == "key" or len(sentence) <= 2
        if is_form or any(is_person(passage, index, loosely=True) for index in asked):
            yield passage.tokens_in(slot.start, slot.end).start
            if slot.kind == "answer" and (opening := answer_start(passage, sentence)):
                yield from (
                    i for i in range(opening, opening + 6) if passage.word(i - 1) in _BETWEEN
                )


def _is_limit(passage: Passage, first: int, reach: int) -> bool:
    """ "over 18", "the minimum age"."""
    return not _LIMITS.isdisjoint(passage.words[max(first - reach, 0) : first])


def _subject(passage: Passage, first: int) -> int:
    """The token before any "is", "just" or "a" that lead up to this one."""
    index = first - 1
    while index > first - 6 and passage.word(index) in _BETWEEN:
        index -= 1
    return index


def _describes_person(passage: Passage, number: range, after: int) -> bool:
    """For a number with "years old" after it, which ends before the token `after`."""
    first = number.start
    is_range = "".join(passage.words[after : after + 2]) in (
        "以上",
        "以下",
        "orolder",
        "andover",
        "orover",
    )
    if is_range or _is_limit(passage, first, 3) or passage.next_word(after) in _NOT_HUMAN:
        return False
    if _noun_is_person(passage, after):
        return True
    subject = _subject(passage, first)
    if passage.word(subject) in _POSSESSIVES:  # "my 5-year-old has ..."
        return passage.next_word(after) in _BETWEEN | {"", "has", "and", "loves", "keeps", "can"}
    if is_person(passage, subject, loosely=subject < first - 1):
        return True
    opens_clause = (
        subject < passage.sentence(first).start
        or passage.words[subject] in ("and", "und")
        or passage.gaps[subject + 1].strip() in (",", ":", "(")
    )
    if not _NOT_HUMAN.isdisjoint(passage.words[max(subject - 6, 0) : subject + 1]):
        return False
    if opens_clause:
        return len(passage.words) <= 6 or person_near(passage, first, 12)
    return passage.words[after - 1] == "岁" and person_before(passage, first, 12) is not None


def _noun_is_person(passage: Passage, after: int) -> bool:
    for index in range(after, min(after + 4, len(passage.words))):
        if passage.words[index] in _NOT_HUMAN or passage.gaps[index] not in (" ", "", "-"):
            return False
        if "person" in passage.tags_at(index) or (index == after and index in name_tokens(passage)):
            return True
    return False


def _is_bare_age(passage: Passage, number: range, value: int) -> bool:
    """ "aged 34", "I'm 34", "she turned 34", "Maya Okafor, 34,", "(34F)"."""
    first, stop = number.start, number.stop
    before, opening, gap = passage.word(first - 1), passage.gaps[first], passage.gaps[stop]
    if before in ("aged", "age") or passage.word(first - 2) + before in ("ageof", "altervon"):
        return _is_someones_age(passage, number)
    if before in _POSSESSIVES - {"our", "their"} and _BIRTHDAY.match(
        passage.lower, passage.ends[stop - 1]
    ):
        return True
    if gap == "" and stop < len(passage.words):
        is_tag = opening.endswith(("(", "[")) or before in ("pt", "patient", "m", "am", "a")
        return (
            is_tag
            and value > 12
            and passage.words[stop] in ("m", "f")
            and (before != "a" or passage.capitalised(stop))
        )
    if before == "at" and first - 1 == passage.sentence(first).start and gap == ", ":
        return value > 24 and is_person(passage, stop)  # not a time of day
    is_described = opening == ", " and "person" in passage.tags_before(first)
    if is_described or (opening in (", ", " (", ",") and first - 1 in name_tokens(passage)):
        return value > 9 and opening.strip() + gap.strip()[:1] in (",,", "()")
    if opening != " " or _COPULAS.isdisjoint(passage.words[max(first - 3, 0) : first]):
        return False
    subject = _subject(passage, first)
    if before == "bin" or (before == "im" and passage.word(stop) != "und"):
        return _ends_clause(passage, stop)
    is_date = before == "am" and passage.word(subject) != "i"
    if is_date or passage.words[first] in ("one", "ein") or not _ends_clause(passage, stop):
        return False
    return is_person(passage, subject) and passage.words[subject] not in _POSSESSIVES | {"me"}


def _is_someones_age(passage: Passage, number: range) -> bool:
    first, stop = number.start, number.stop
    if (
        _is_limit(passage, first, 4)
        or passage.word(stop) in ("to", "or")
        or "+" in passage.gaps[stop]
    ):
        return False
    return first <= 1 or is_person(passage, stop) or person_before(passage, first, 10) is not None


def _ends_clause(passage: Passage, stop: int) -> bool:
    """Whether no unit follows the number, as one does in "I'm 5 minutes away"."""
    gap = passage.gaps[stop]
    if gap != " ":
        return gap != "-" and not gap.startswith(("%", "+", "'", "°"))
    if passage.word(stop) in ("years", "yrs", "jahre"):
        return passage.next_word(stop + 1) in _AFTER_AGE - {"in", "on"} | {""}
    return passage.word(stop) in _AFTER_AGE
