"""A person's age, in digits or in words."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.people import is_person, name_tokens, person_before, person_near
from pri_engine.detect.slots import answer_start, slots


def _number_words() -> dict[str, int]:
    english = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    german = "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn"
    english += " fifteen sixteen seventeen eighteen nineteen"
    german += " fünfzehn sechzehn siebzehn achtzehn neunzehn"
    english_tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    german_tens = "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"
    numbers = {word: n for row in (english, german) for n, word in enumerate(row.split(), 1)}
    for row in (english_tens, german_tens):
        numbers |= {word: 10 * n for n, word in enumerate(row.split(), 2)}
    for tens in german_tens.split():
        numbers |= {
            f"{unit}und{tens}": numbers[tens] + numbers[unit] for unit in german.split()[:9]
        }
    return numbers | {word: n for n, word in enumerate("一二三四五六七八九十", 1)} | {"两": 2}


_NUMBERS = _number_words()
_OLDEST = 120
_UNIT = re.compile(
    r"[ -]?(?:(?P<years>(?:years?|yrs?)[ -](?:old|of age)|y/?o\b|y\.o\.|jahre? alt|j[aä]hrig[a-z]*|周?岁)"
    r"|(?P<infant>(?:months?|weeks?|days?)[ -]old|(?:monate|wochen) alt|个月大))"
)
_YEARS = re.compile(r" (?:years?|yrs|jahren?)\b")
_BETWEEN = words("copula", "adverb") | {"will", "ll", "turns", "turned", "turning", "wird", "who"}
_TURNS = frozenset(("turn", "turns", "turned", "turning"))
_COPULAS = frozenset(("am", "m", "im", "is", "s", "was", "bin", "ist", "be"))
_AFTER_AGE = frozenset(
    (
        "and",
        "but",
        "now",
        "so",
        "next",
        "this",
        "last",
        "today",
        "tomorrow",
        "on",
        "in",
        "when",
        "with",
        "und",
        "yesterday",
        "btw",
        "male",
        "female",
    )
)
_LIMITS = frozenset(
    (
        "over",
        "under",
        "least",
        "above",
        "below",
        "than",
        "must",
        "minimum",
        "maximum",
        "average",
        "median",
        "retirement",
        "legal",
        "between",
        "ab",
        "mindestens",
        "unter",
        "über",
    )
)
_PETS = words("not_human")


class AgeRecognizer(Recognizer):
    attributes = ("age",)

    def is_triggered(self, passage: Passage) -> bool:
        return any(_numbers(passage))

    def find(self, passage: Passage) -> Iterator[Hit]:
        labelled = set(_labelled(passage))
        for number, value in _numbers(passage):
            start, end = passage.span(number.start, number.stop)
            unit = _UNIT.match(passage.lower, end)
            if unit:
                is_age = number.start in labelled or _describes_person(
                    passage, number, passage.tokens_in(*unit.span()).stop
                )
            else:
                is_age = number.start in labelled or _is_bare_age(passage, number, value)
            if is_age:
                years = 0 if unit and unit["infant"] else value
                yield Hit("age", start, end, LABELLED, child_qualifiers(years))


def child_qualifiers(age: int) -> tuple[str, ...]:
    return tuple(f"under_{limit}" for limit in (14, 16) if age < limit)


def _numbers(passage: Passage) -> Iterator[tuple[range, int]]:
    """Every whole number that could be an age."""
    stop = 0
    for first, word in enumerate(passage.words):
        if word.isdigit():
            in_longer = (
                passage.gaps[first] in ".,:/-"
                and passage.word(first - 1).isdigit()
                and passage.gaps[first] != ","
            ) or (
                passage.gaps[first + 1] in (".", ":", "/", "-")
                and passage.word(first + 1).isdigit()
            )
            if len(word) <= 3 and word.isascii() and int(word) <= _OLDEST and not in_longer:
                yield range(first, first + 1), int(word)
        elif word in _NUMBERS and first >= stop:
            value, stop = _NUMBERS[word], first + 1
            if passage.next_word(stop) == "十":
                value, stop = value * 10, stop + 1
            if value % 10 == 0 and _NUMBERS.get(passage.next_word(stop), 10) < 10:
                value, stop = value + _NUMBERS[passage.words[stop]], stop + 1
            yield range(first, stop), value


def _labelled(passage: Passage) -> Iterator[int]:
    for slot in slots(passage, "age"):
        label = slot.label
        if not _LIMITS.isdisjoint(passage.words[max(label.first - 2, 0) : label.first]):
            continue
        sentence = passage.sentence(label.first)
        asked = range(max(sentence.start, label.first - 8), min(sentence.stop, label.stop + 8))
        if (
            slot.kind == "key"
            or len(sentence) <= 2
            or any(is_person(passage, i, loosely=True) for i in asked)
        ):
            first = passage.tokens_in(slot.start, slot.end).start
            yield first
            if slot.kind == "answer" and (opening := answer_start(passage, sentence)) is not None:
                yield from (
                    i for i in range(opening, opening + 6) if passage.word(i - 1) in _BETWEEN
                )


def _subject(passage: Passage, first: int) -> int:
    """The token before any "is", "just" or "a" that lead up to this one."""
    index = first - 1
    while index > first - 6 and passage.word(index) in _BETWEEN and not is_person(passage, index):
        index -= 1
    return index


def _describes_person(passage: Passage, number: range, after: int) -> bool:
    if not _LIMITS.isdisjoint(passage.words[max(number.start - 3, 0) : number.start]):
        return False
    if "".join(passage.words[after : after + 2]) in (
        "以上",
        "以下",
        "orolder",
        "andover",
        "orover",
    ):
        return False
    described = range(after, min(after + 4, passage.sentence(number.start).stop))
    for index in described:
        if passage.words[index] in _PETS or passage.gaps[index] not in (" ", "", "-"):
            break
        if "person" in passage.tags_at(index) or (index == after and index in name_tokens(passage)):
            return True
    if passage.word(after) in _PETS:
        return False
    subject = _subject(passage, number.start)
    if passage.word(subject) in ("my", "our", "his", "her", "their"):
        return passage.next_word(after) in _BETWEEN | {
            "",
            "has",
            "and",
            "loves",
            "keeps",
            "can",
            "won",
        }
    if subject >= 0 and is_person(passage, subject, loosely=subject < number.start - 1):
        return True
    if (
        passage.word(subject) in ("and", "und")
        or subject < passage.sentence(number.start).start
        or passage.gaps[subject + 1].strip() in (",", ":", "(")
    ):
        is_thing = not _PETS.isdisjoint(passage.words[max(subject - 6, 0) : subject + 1])
        return not is_thing and (person_near(passage, number.start, 12) or len(passage.words) <= 6)
    return passage.words[after - 1] == "岁" and person_before(passage, number.start, 12) is not None


def _is_bare_age(passage: Passage, number: range, value: int) -> bool:
    """ "aged 34", "I'm 34", "she turned 34", "Maya Okafor, 34,", "(34F)"."""
    first, stop = number.start, number.stop
    before, gap = passage.word(first - 1), passage.gaps[stop]
    if (
        passage.gaps[first].endswith(("$", "€", "£", "#"))
        or gap.startswith(("%", "+", "'", '"'))
        and gap[:2] not in ('",', '"}', '"')
    ):
        return False
    if before in ("aged", "age") or (
        before in ("of", "von") and passage.word(first - 2) in ("age", "alter")
    ):
        is_limit = not _LIMITS.isdisjoint(passage.words[max(first - 4, 0) : first]) or passage.word(
            stop
        ) in ("to", "or")
        return not is_limit and (
            person_before(passage, first, 10) is not None
            or first <= 1
            or is_person(passage, stop)
            or "person" in passage.tags_before(first - 1)
        )
    if gap == "" and stop < len(passage.words):
        in_brackets = passage.gaps[first].endswith(("(", "[")) or before in ("pt", "patient")
        return in_brackets and value > 9 and passage.words[stop] in ("m", "f")
    ends_clause = (
        gap != " "
        or passage.word(stop) in _AFTER_AGE
        or bool(
            _YEARS.match(passage.lower, passage.ends[stop - 1])
            and passage.next_word(stop + 1) in _AFTER_AGE - {"in", "on"} | {""}
        )
    )
    is_date = gap == ". " and before == "am" and passage.word(first - 2) != "i"
    if not ends_clause or is_date or gap == "-" or passage.words[first] in ("one", "ein", "一"):
        return False
    if first - 1 in name_tokens(passage):
        marks = passage.gaps[first].strip() + gap.strip()[:1]
        return marks in (",,", "()") and value > 9
    recent = passage.words[max(first - 3, 0) : first]
    if passage.gaps[first] != " " or (_TURNS | _COPULAS).isdisjoint(recent):
        return False
    subject = _subject(passage, first - (before in _TURNS))
    return (
        subject >= 0
        and is_person(passage, subject)
        and passage.words[subject] not in ("my", "his", "her", "me")
    )
