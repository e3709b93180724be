"""Whole numbers up to about a hundred, in digits or in English, German or Chinese words."""

from collections.abc import Iterator

from pri_engine.detect.passage import Passage, numbers

_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
    "sechzehn siebzehn achtzehn neunzehn",
    "一 二 三 四 五 六 七 八 九 十",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
)
NUMBER_WORDS = {
    "两": 2,
    **{word: value for row in _ONES for value, word in enumerate(row.split(), 1)},
    **{word: 10 * value for row in _TENS for value, word in enumerate(row.split(), 2)},
    **{
        f"{one}und{ten}": 10 * tens + ones
        for tens, ten in enumerate(_TENS[1].split(), 2)
        for ones, one in enumerate(_ONES[1].split()[:9], 1)
    },
}


def small_numbers(passage: Passage, largest: int) -> Iterator[tuple[range, int]]:
    """The tokens and the value of each number that is not part of a longer one."""
    stop = 0
    is_spelled = not NUMBER_WORDS.keys().isdisjoint(passage.words)
    for first in range(len(passage.words)) if is_spelled else numbers(passage):
        word = passage.words[first]
        if word in NUMBER_WORDS:
            if first >= stop:
                stop, value = _spelled(passage, first)
                yield range(first, stop), value
        elif (
            len(word) <= 3
            and word.isdecimal()
            and int(word) <= largest
            and _is_whole(passage, first)
        ):
            yield range(first, first + 1), int(word)


def _spelled(passage: Passage, first: int) -> tuple[int, int]:
    value, stop = NUMBER_WORDS[passage.words[first]], first + 1
    if passage.next_word(stop) == "十":
        value, stop = value * 10, stop + 1
    if value % 10 == 0 and NUMBER_WORDS.get(passage.next_word(stop), 10) < 10:
        value, stop = value + NUMBER_WORDS[passage.words[stop]], stop + 1
    return stop, value


def _is_whole(passage: Passage, index: int) -> bool:
    joiners = (".", ":", "/", "-")
    return not (
        (passage.gaps[index] in joiners and passage.word(index - 1).isdigit())
        or (passage.gaps[index + 1] in joiners and passage.word(index + 1).isdigit())
        or (
            passage.gaps[index + 1] == ","
            and len(passage.word(index + 1)) == 3
            and passage.words[index + 1].isdigit()
        )
    )
