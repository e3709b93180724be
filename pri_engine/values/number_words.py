"""Numbers in words: an age, a day of the month, and digits that are read aloud.

We keep tables in place of text2num and cn2an. Those have no Polish, and a streamed reply needs the
words themselves, to tell whether a number may still go on.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import regex

from pri_engine import lang
from pri_engine.values.escapes import Edit, Rewritten
from pri_engine.values.folding import fold, squash

_FEWEST_SPOKEN = 4
"""So many number words in a row are a phone or a card number, and not a count."""
_MOST_SPOKEN = 60
_LONGEST_NUMBER = 6
"""In words, as deux cent quatre-vingt-dix-sept."""
_WORD = re.compile(r"[^\W\d_]+")
_GAP = re.compile(r",? |-| - |\.\.\. ")
_LAST_WORD = regex.compile(rf"(?r)({_WORD.pattern})(?:{_GAP.pattern})")
_SIGNS_TO_SPACES = bytes(code if chr(code).isalpha() else 32 for code in range(256))


class _Language(NamedTuple):
    numbers: dict[str, int]
    """By their squashed words."""
    repeats: dict[str, int]
    signs: dict[str, str]
    joiners: frozenset[str]

    def may_open_with(self, word: str) -> bool:
        return word in self.numbers or word in self.repeats or self.signs.get(word) == "+"


def _counted(row: str, first: int, step: int) -> dict[str, int]:
    return {
        squash(word): first + step * at
        for at, entry in enumerate(row.split())
        for word in entry.split("|")
    }


def _language(table: Mapping[str, Any]) -> _Language:
    ones, tens = _counted(table["ones"], 0, 1), _counted(table["tens"], 20, 10)
    small = {
        compound.format(ten=ten, stem=ten[:-1], one=one): high + low
        for compound in table["compounds"]
        for ten, high in tens.items()
        for one, low in ones.items()
        if 0 < low < (20 if high in table.get("scores", ()) else 10)
    }
    small |= tens | ones
    hundreds, joiners = _counted(table.get("hundreds", ""), 100, 100), table.get("joiners", [])
    large = {
        hundred + joiner + rest: high + low
        for hundred, high in hundreds.items()
        for joiner in ("", *joiners)
        for rest, low in small.items()
        if low
    }
    signs = {fold(word): sign for word, sign in table.get("signs", {}).items()}
    return _Language(large | hundreds | small, table.get("repeats", {}), signs, frozenset(joiners))


@cache
def _languages() -> list[_Language]:
    return [_language(table) for table in lang.tables("numbers").values()]


@cache
def numbers() -> dict[str, int]:
    """Each number under 1,000 in any language, by its squashed words."""
    return {word: number for one in _languages() for word, number in one.numbers.items()}


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(word for language in _languages() for own in language for word in own)


@cache
def unspaced_numerals(below: int) -> str:
    """The letters that are a number on their own, for a class in a regular expression."""
    return "".join(w for w, n in numbers().items() if len(w) == 1 and not w.isascii() and n < below)


def number_at(words: Sequence[str]) -> tuple[int, int | None]:
    """How many of these tokens make up the number that they open with, and its value."""
    if words[0].isdecimal():
        return 1, int(words[0][:9])
    for count in range(len(words), 0, -1):
        if words[count - 1].isalnum() and (number := numbers().get(squash("".join(words[:count])))):
            return count, number
    return 1, None


def with_spoken_digits(reading: Rewritten) -> Rewritten:
    """Gives "555-0133" for "five five five, oh one double three"."""
    text = reading.text
    if not text.isascii():
        run = re.compile(f"[{unspaced_numerals(10)}]{{7,20}}")
        reading = reading.replace(run, lambda said: "".join(str(numbers()[one]) for one in said))
    plain = text if text.isascii() else fold(text)
    said = plain.encode("ascii", "replace").translate(_SIGNS_TO_SPACES).decode().lower().split()
    if b"\1" * _FEWEST_SPOKEN not in bytes(map(_vocabulary().__contains__, said)):
        return reading
    return reading.edited(edit for run in _runs(reading.text) for edit in _spoken(run))


def spoken_start(text: str) -> int:
    """Where the number words start that end this text, and that more may follow."""
    start = len(text if text.isascii() else text.rstrip(unspaced_numerals(10)))
    while (word := _LAST_WORD.match(text, 0, start)) and fold(word[1]) in _vocabulary():
        start = word.start()
    return start


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        if fold(word[0]) not in _vocabulary():
            continue
        goes_on = run and _GAP.fullmatch(text, run[-1].end(), word.start())
        if not goes_on or len(run) == _MOST_SPOKEN:
            yield run
            run = []
        run.append(word)
    yield run


def _spoken(run: Sequence[re.Match[str]]) -> Iterator[Edit]:
    """A number is said in one language, so that the small words of several do not add up."""
    while len(run) >= _FEWEST_SPOKEN:
        first = fold(run[0][0])
        own = (one for one in _languages() if one.may_open_with(first))
        count, digits = max((_read(run, one) for one in own), default=(0, ""))
        if count:
            # A comma after every digit marks no group.
            digits = digits.replace("-", "") if re.fullmatch(r"(?:\d-)+\d", digits) else digits
            yield run[0].start(), run[count - 1].end(), digits
        run = run[count or 1 :]


def _read(run: Sequence[re.Match[str]], language: _Language) -> tuple[int, str]:
    """How many words open the run as one number in this language, and its digits."""
    said = [fold(word[0]) for word in run]
    pauses = [n > 0 and run[n].string[run[n - 1].end()] in ",." for n in range(len(run))]
    digits, repeat, at, counted, best = "", 1, 0, 0, (0, "")
    if language.numbers.get(said[0]) == 0 and len(said[0]) <= 2 and pauses[1]:  # "Oh, five five"
        return best
    while at < len(said):
        word, (size, number) = said[at], _longest(said[at:], pauses[at:], language)
        sign = language.signs.get(word)
        if digits and (pauses[at] or sign == "-"):
            digits = digits.rstrip("-") + "-"
        if number is not None:
            digits, repeat = digits + str(number) * repeat, 1
        elif word in language.repeats:
            repeat = language.repeats[word]
        elif sign is None or (sign == "+" and at):
            break
        else:
            digits += sign.strip("-")
        at += size
        adds_digits = number is not None or (sign or "").isdigit()
        counted += size * (adds_digits or word in language.repeats)
        if adds_digits and min(counted, len(digits)) >= _FEWEST_SPOKEN:
            best = at, digits
    return best


def _longest(
    said: Sequence[str], pauses: Sequence[bool], language: _Language
) -> tuple[int, int | None]:
    for size in range(min(len(said), _LONGEST_NUMBER), 0, -1):
        if not any(pauses[1:size]) and (word := "".join(said[:size])) in language.numbers:
            return size, language.numbers[word]
    return 1, None
