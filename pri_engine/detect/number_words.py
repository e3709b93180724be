"""Numbers in English, German or Chinese words: ages, and digits that are read aloud."""

import re
from collections.abc import Sequence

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


_DIGIT_WORDS = {
    **{word: value for word, value in NUMBER_WORDS.items() if word.isascii() or word > "\u3400"},
    **dict.fromkeys(("zero", "oh", "o", "nought", "null", "零", "〇"), 0),
    **{"eins": 1, "zwo": 2, "fünf": 5, "zwölf": 12, "幺": 1},
}
_REPEATS = {"double": 2, "triple": 3}
_ZEROS = {"hundred": "00", "thousand": "000"}
_SPOKEN = "|".join(sorted((w for w in (*_DIGIT_WORDS, *_REPEATS) if w < "\u3000"), key=len)[::-1])
SPOKEN_NUMBER = re.compile(
    rf"\b(?:plus )?(?!oh?,)(?:{_SPOKEN})(?:(?:,? |-| - |,? (?:dash|uh|um),? |\.\.\. )"
    rf"(?:{_SPOKEN}|hundred|thousand)\b){{3,40}}|[零〇幺一二三四五六七八九]{{7,20}}",
    re.IGNORECASE,
)
"""Four or more number words in a row, as a caller reads out a phone or card number."""


def spoken_digits(spoken: str) -> str:
    """ "five five five, oh one double three" gives "555-0133"."""
    digits, repeat, is_tens = "", 1, False
    for word in re.findall(r"[〇\u3400-\u9fff]|[^\W\d]+|,|\.{3}", spoken.lower()):
        value = _DIGIT_WORDS.get(word)
        if value is not None:
            digits = digits[:-1] if is_tens and 0 < value < 10 else digits
            digits += str(value) * repeat
        elif word in (",", "...", "dash"):
            digits = digits.rstrip("-") + "-"
        else:
            digits += "+" if word == "plus" else _ZEROS.get(word, "")
        repeat, is_tens = _REPEATS.get(word, 1), (value or 0) >= 20
    # A comma after every digit marks no group.
    return digits.replace("-", "") if re.fullmatch(r"(?:\d-)+\d", digits) else digits or spoken


def number_at(words: Sequence[str]) -> tuple[int, int | None]:
    """How many of these tokens make up the number that they open with, and its value."""
    first, *rest = words
    if first.isdecimal():
        return 1, int(first[:9])
    value, count = NUMBER_WORDS.get(first), 1
    if value is not None and rest[:1] == ["十"]:
        value, count = value * 10, 2
    if value and value % 10 == 0 and NUMBER_WORDS.get("".join(words[count : count + 1]), 10) < 10:
        value, count = value + NUMBER_WORDS[words[count]], count + 1
    return count, value
