"""A birth date or an age that is near the real one, so that the text around it still fits."""

import random
import re
from datetime import date, timedelta
from functools import partial
from itertools import chain

from pri_engine import lang
from pri_engine.surrogates.codes import scrambled
from pri_engine.surrogates.draws import Ring, Speller, draws, in_case_of
from pri_engine.surrogates.languages import ENGLISH
from pri_engine.values import fold, squash
from pri_engine.values.date_words import MonthNames, month_names, month_of
from pri_engine.values.dates import UNSTATED, Date, longest_dates, read_dates
from pri_engine.values.escapes import Rewritten
from pri_engine.values.search import Text
from pri_engine.values.wording import gathered

_NUMBER = re.compile(r"\d+")
_SHIFTS = [days for days in range(-730, 731) if 35 < abs(days) % 365 < 330]
_USUAL_YEARS = range(1945, 2005)
# Numbers of one digit, of two that may be a month, and of two that can only be a day.
_ALIKE = (range(1, 10), range(10, 13), range(13, 29))


def birth_date(value: str, key: bytes) -> Speller | None:
    if not (readings := read_dates(value)):
        return None
    # 03/04/1990 may be either of two days, so the two get one surrogate, with its parts swapped.
    year, month, day = readings[0]
    low, high = sorted((month, day))
    shift, first, second = draws(key, f"{year % 100}-{low}-{high}", 3)
    if high <= 12:
        others = [number for number in range(1, 13) if number not in (low, high)]
        new = {low: others[first % len(others)], high: others[second % len(others)]}
        return partial(_spell, (-2, -1, 1, 2)[shift % 4], new)
    moved = date(2000, month, min(day, 28)) + timedelta(_SHIFTS[shift % len(_SHIFTS)])
    new = {month: moved.month, day: 13 + first % 16}
    return partial(_spell, moved.year - 2000, new)


def any_birth_date(value: str, rng: random.Random, years: Ring) -> Speller | None:
    """As likely as the real one, and as long in any layout. `years` are other people's."""
    if not (readings := read_dates(value)):
        return None
    year, month, day = readings[0]
    new = {
        old: rng.choice(next((own for own in _ALIKE if old in own), _ALIKE[-1]))
        for old in (month, day)
    }
    usual = _USUAL_YEARS if year in _USUAL_YEARS or year < 100 else range(year - 9, year + 1)
    return partial(_spell, (int(years.draw(rng)) if years else rng.choice(usual)) - year, new)


def _spell(years: int, new: dict[int, int], spelling: str) -> str:
    """`new` has the numbers that take the place of the day and the month."""
    text = Text(Rewritten(spelling))
    if not (dates := longest_dates(text.folded, partial=True)):
        return scrambled(spelling, str(new).encode())
    old, _, _, places = dates[0][0]
    numbers = _NUMBER.findall(text.folded)
    is_padded = not any(len(number) == 1 for number in numbers) and (
        any(number[0] == "0" or len(number) == 8 for number in numbers)
        or (spelling[:4].isdigit() and "-" in spelling)
    )
    edits = []
    for part, number, place in zip(Date._fields, old, places, strict=True):
        if number == UNSTATED:
            continue
        start, end = text.original_span(*place)
        written = spelling[start:end]
        if part == "year":
            respelled = f"{number + years:04}"[-len(written) :]
        elif month_of(fold(written)):
            respelled = _month_name(written, new.get(number, 1), old, spelling)
        else:
            respelled = f"{new.get(number, 1):0{1 + is_padded}}"
            respelled += ordinal_ending(written, new.get(number, 1))
        edits.append((start, end, respelled))
    return Rewritten(spelling).edited(sorted(edits)).text


def ordinal_endings() -> set[str]:
    return {*map(squash, chain(*(own.values() for own in gathered("dates", "day_endings"))))} - {""}


def ordinal_ending(old: str, number: int) -> str:
    """For a number that takes the place of `old`, such as 3rd or 1er."""
    ending = _NUMBER.sub("", old) if _NUMBER.match(old) else ""
    for code, table in lang.tables("dates").items() if ending else ():
        endings: dict[str, str] = table.get("day_endings", {})
        if len(endings) > 1 and ending.lower() in endings.values():
            from babel import Locale

            return in_case_of(ending, endings[Locale(code).ordinal_form(number)])
    return ending


def _month_name(word: str, month: int, old: Date, spelling: str) -> str:
    """April is English, German and Dutch. The layout and the capital may tell which."""
    from babel.dates import format_date

    def fit(own: MonthNames) -> tuple[bool, ...]:
        name = own.names[old.month - 1]
        if fold(name) != fold(word):
            return ()
        usual = format_date(date(2000, old.month, 10), "long", own.locale)
        return _NUMBER.sub("0", fold(usual)) == _NUMBER.sub("0", fold(spelling)), name == word

    best = max(sorted(month_names(), key=lambda own: own.locale not in ENGLISH), key=fit)
    new = best.names[month - 1]
    return in_case_of(word, new if fit(best) else new[:3])


def age(value: str, key: bytes) -> Speller | None:
    if not (number := _NUMBER.search(value)) or len(number[0]) > 3:
        return None
    old = int(number[0])
    low, high = (max(1, old - 2), min(17, old + 2)) if old < 18 else (max(18, old - 5), old + 5)
    near = [one for one in range(low, high + 1) if one != old]
    new = str(near[draws(key, f"age {old}", 1)[0] % len(near)])
    return lambda spelling: _NUMBER.sub(new, spelling)
