"""A birth date or an age that is near the real one, so that the text around it still fits."""

import random
import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache, partial

from pri_engine.surrogates.draws import Speller, draws, in_case_of
from pri_engine.values import MONTHS, fold
from pri_engine.values.dates import MONTH_NAMES, Date, read_dates

_PART = re.compile(r"(?P<number>\d+)(?P<ordinal>st|nd|rd|th|er)?|[^\W\d_]{3,}", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_SHIFTS = [days for days in range(-730, 731) if 35 < abs(days) % 365 < 330]
_USUAL_YEARS = range(1945, 2005)
# Numbers of one digit, of two that may be a month, and of two that can only be a day.
_ALIKE = (range(1, 10), range(10, 13), range(13, 32))

_read_dates = lru_cache(maxsize=16)(read_dates)  # a value is mostly its only spelling


def birth_date(value: str, key: bytes) -> Speller | None:
    if not (readings := _read_dates(value)):
        return None
    # 03/04/1990 may be either of two days, so the two get one surrogate, with its parts swapped.
    year, month, day = readings[0]
    low, high = sorted((month, day))
    shift, first, second = draws(key, f"{year % 100}-{low}-{high}", 3)
    if high <= 12:
        others = [number for number in range(1, 13) if number not in (low, high)]
        new = {low: others[first % len(others)], high: others[second % len(others)]}
        return partial(_spell, readings, (-2, -1, 1, 2)[shift % 4], new)
    moved = date(2000, month, min(day, 28)) + timedelta(_SHIFTS[shift % len(_SHIFTS)])
    new = {month: moved.month, day: 13 + first % 16}
    return partial(_spell, readings, moved.year - 2000, new)


def any_birth_date(value: str, rng: random.Random, years: Sequence[int]) -> Speller | None:
    """As likely as the real one, and as long in any layout. `years` are other people's."""
    if not (readings := _read_dates(value)):
        return None
    year, month, day = readings[0]
    if not years:
        years = _USUAL_YEARS if year in _USUAL_YEARS or year < 100 else range(year - 9, year + 1)
    new = {old: rng.choice(next(one for one in _ALIKE if old <= one[-1])) for old in (month, day)}
    if new[day] > 28:
        new[day] = rng.choice(_ALIKE[-1][:-3])
    return partial(_spell, readings, rng.choice(years) - year, new)


def _spell(readings: list[Date], years: int, new: dict[int, int], spelling: str) -> str:
    """`new` has the numbers that take the place of the day and the month."""
    year, month, day = next(iter(_read_dates(spelling)), readings[0])
    numbers = _NUMBER.findall(spelling)
    if numbers and len(numbers[0]) == 8:
        parts = (year + years, new.get(month, 1), new.get(day, 1))
        if int(numbers[0][:4]) == year:
            return "{:04}{:02}{:02}".format(*parts)
        order = parts[1:] if int(numbers[0][:2]) == month else parts[:0:-1]
        return "{:02}{:02}{:04}".format(*order, parts[0])
    last = max((match.start() for match in _NUMBER.finditer(spelling)), default=0)
    is_padded = not any(len(number) == 1 for number in numbers) and (
        any(number[0] == "0" for number in numbers) or (spelling[:4].isdigit() and "-" in spelling)
    )

    def respell(part: re.Match[str]) -> str:
        if not part["number"]:
            return _month_name(part[0], new)
        number = int(part["number"])
        if len(part["number"]) == 4:
            return f"{number + years:04}"
        if year < 100 and part.start() == last:
            return f"{(number + years) % 100:02}"
        number = new.get(number, number)
        ordinal = in_case_of(part["ordinal"], _ordinal(number)) if part["ordinal"] else ""
        return f"{number:0{1 + is_padded}}{ordinal * (part['ordinal'] != 'er')}"

    return _PART.sub(respell, spelling)


def _ordinal(day: int) -> str:
    return "th" if 10 < day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")


def _month_name(word: str, new: dict[int, int]) -> str:
    old = fold(word)
    if old not in MONTHS:
        return word
    at, to = MONTHS[old] - 1, new.get(MONTHS[old], 1) - 1
    if whole := next((names for names in MONTH_NAMES if fold(names[at]) == old), None):
        return in_case_of(word, whole[to])
    return in_case_of(word, MONTH_NAMES[0][to][:3])


def age(value: str, key: bytes) -> Speller | None:
    if not (number := _NUMBER.search(value)) or len(number[0]) > 3:
        return None
    old = int(number[0])
    low, high = (max(1, old - 2), min(17, old + 2)) if old < 18 else (max(18, old - 5), old + 5)
    near = [one for one in range(low, high + 1) if one != old]
    new = str(near[draws(key, f"age {old}", 1)[0] % len(near)])
    return lambda spelling: _NUMBER.sub(new, spelling)
