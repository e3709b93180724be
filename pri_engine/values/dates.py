"""The one grammar of written dates, in every language. It reads folded text."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from pri_engine.lang import any_of
from pri_engine.values import date_words
from pri_engine.values.folding import fold, squash
from pri_engine.values.number_words import numbers, unspaced_numerals
from pri_engine.values.wording import gathered

UNSTATED = -1
LONGEST_DATE = 48

_Place = tuple[int, int]
_NOWHERE = 0, 0


class Date(NamedTuple):
    year: int
    """Under 100 where the century was left out."""
    month: int
    day: int

    @property
    def in_any_century(self) -> "Date":
        return Date(self.year % 100, self.month, self.day)

    def agrees_with(self, other: "Date") -> bool:
        if min(self.year, other.year) < 100:
            return self.in_any_century == other.in_any_century
        return self == other


class WrittenDate(NamedTuple):
    """One reading of what stands in a text."""

    date: Date
    start: int
    end: int
    places: tuple[_Place, ...]
    """Of the year, the month and the day. Empty for a part that is `UNSTATED`."""


def _any(key: str) -> str:
    return any_of(map(fold, chain(*gathered("dates", key))))


_ENDING = any_of(fold(one) for own in gathered("dates", "day_endings") for one in own.values())
_DAY = rf"(?P<day>[0-3]?\d{_ENDING}?)"
_MONTH = r"(?P<month>[01]?\d)"
_FULL_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_YEAR = r"'?(?P<year>(?:1[89]|20)?\d\d)"
_SIGN = r"(?: ?[-/.] ?| )"
_GAP = rf"[\s,./-]{{0,3}}(?:{_any('joiners')} )?"
_OPENS = r"(?<![a-z\d])(?<!\d[-/.])"
_CLOSES = r"(?!\d|[/.:]\d)"
_EITHER_ORDER = r"(?P<month>[0-3]?\d)(?P<sign>{})(?P<day>[0-3]?\d)"

_NUMBER = re.compile(r"\d(?<![a-z\d]\d)(?<!\d[-/.]\d)")
_WHOLE = [
    re.compile(layout + _CLOSES)
    for layout in (
        rf"{_FULL_YEAR}{_SIGN}{_MONTH}{_SIGN}(?P<day>[0-3]?\d)",
        rf"{_FULL_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"{_EITHER_ORDER.format(_SIGN)}(?P=sign){_YEAR}(?!-\d)",
        rf"(?P<month>[0-3]\d)(?P<sign>)(?P<day>[0-3]\d){_FULL_YEAR}",
    )
]
_PARTIAL = [re.compile(rf"{one}(?![-/.]?\d)") for one in (_FULL_YEAR, _EITHER_ORDER.format("/"))]

_TWO_DIGITS = re.compile(r"\d\d")
_WORD = re.compile(r"[^\W\d_\u2e80-\uffff]{3,}")
_DAY_BEFORE = re.compile(rf"{_OPENS}{_DAY}{_GAP}\Z")
_YEAR_BEFORE = re.compile(rf"{_OPENS}{_FULL_YEAR}{_GAP}\Z")
_DAY_AFTER = re.compile(rf"{_GAP}{_DAY}{_CLOSES}")
_YEAR_AFTER = re.compile(rf"{_GAP}{_YEAR}{_CLOSES}")
_BETWEEN = re.compile(_GAP)
_LETTERS = re.compile(r"[a-z]+")
_LONGEST_DAY = 3
"""In words, as in vingt et un."""


def find_dates(folded: str, *, partial: bool = False) -> Iterator[WrittenDate]:
    """They may overlap. 03/04/1990 gives both of its readings, and the likelier comes first.

    With `partial`, a date may lack its day or its year, or be a year alone.
    """
    layouts = _WHOLE + _PARTIAL * partial
    for number in _NUMBER.finditer(folded):
        for layout in layouts:
            if match := layout.match(folded, number.start()):
                yield from _in_numbers(match)
    stretches = [(0, len(folded))] if partial else _near_years(folded)
    found = chain(
        *(_with_named_months(folded, *stretch) for stretch in stretches),
        () if folded.isascii() else _with_marks(folded),
    )
    yield from (one for one in found if partial or UNSTATED not in one.date)


def longest_dates(folded: str, *, partial: bool = False) -> list[list[WrittenDate]]:
    """The readings of each date, in the order of the text. None overlaps another."""
    found = find_dates(folded, partial=partial)
    taken = bytearray(len(folded))
    by_place: dict[_Place, list[WrittenDate]] = {}
    for one in sorted(found, key=lambda one: (one.date.count(UNSTATED), one.start - one.end)):
        if (place := (one.start, one.end)) in by_place:
            by_place[place].append(one)
        elif not any(taken[one.start : one.end]):
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
            by_place[place] = [one]
    return [by_place[place] for place in sorted(by_place)]


def read_dates(value: str) -> list[Date]:
    """What a value may mean as a whole date. Empty if it is none."""
    return list(_read_dates(value))


@lru_cache(maxsize=64)
def _read_dates(value: str) -> tuple[Date, ...]:
    found = list(find_dates(fold(value)))
    longest = max((one.end - one.start for one in found), default=0)
    return tuple(dict.fromkeys(one.date for one in found if one.end - one.start == longest))


def canonical_date(value: str) -> str:
    dates = read_dates(value)
    return "{:04}-{:02}-{:02}".format(*dates[0]) if dates else squash(value)


def _written(folded: str, *places: _Place) -> Iterator[WrittenDate]:
    """Nothing if there is no such month or day."""
    year, month, day = (folded[start:end] for start, end in places)
    date = Date(
        int("".join(str(numbers().get(one, one)) for one in year)) if year else UNSTATED,
        date_words.month_of(month) or _number(month),
        _number(day),
    )
    if 0 not in (date.month, date.day) and date.month <= 12 and date.day <= 31:
        starts, ends = zip(*(place for place in places if place[0] < place[1]), strict=True)
        yield WrittenDate(date, min(starts), max(ends), places)


def _number(written: str) -> int:
    if digits := re.match(r"\d+", written):
        return int(digits[0])
    return date_words.day_of(written) if written else UNSTATED


def _places(match: re.Match[str]) -> list[_Place]:
    parts = match.groupdict()
    return [match.span(one) if parts.get(one) else _NOWHERE for one in Date._fields]


def _in_numbers(match: re.Match[str]) -> Iterator[WrittenDate]:
    year, first, second = _places(match)
    orders = [(first, second)]
    if (sign := match.groupdict().get("sign")) is not None:
        # Only those who put the day first write points.
        orders = [(first, second), (second, first)][:: -1 if "." in sign else 1]
    for month, day in orders:
        yield from _written(match.string, year, month, day)


def _near_years(folded: str) -> list[_Place]:
    """Only these stretches can hold a whole date."""
    stretches: list[_Place] = []
    for number in _TWO_DIGITS.finditer(folded):
        start = max(0, number.start() - LONGEST_DATE)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, number.end() + LONGEST_DATE))
    return stretches


def _with_named_months(folded: str, start: int, end: int) -> Iterator[WrittenDate]:
    months = date_words.months()
    for word in _WORD.finditer(folded, start, end):
        if word[0] not in months:
            continue
        month, reach = word.span(), max(0, word.start() - LONGEST_DATE)
        before, after = _day_before(folded, reach, month[0]), _day_after(folded, month[1])
        year = _year_after(folded, month[1])
        layouts = [(year, before)] if before != _NOWHERE else []
        if after != _NOWHERE:
            earlier = _YEAR_BEFORE.search(folded, reach, month[0])
            layouts.append((_year_after(folded, after[1]), after))
            layouts += [(earlier.span("year"), after)] if earlier else []
        if year[1] - year[0] == 4:
            layouts.append((year, _NOWHERE))
        for year, day in layouts:
            if _NOWHERE not in (year, day) or not date_words.is_also_a_word(word[0]):
                yield from _written(folded, year, month, day)


def _year_after(folded: str, at: int) -> _Place:
    year = _YEAR_AFTER.match(folded, at)
    is_a_count = year and len(year["year"]) == 2 and _LETTERS.search(year[0])  # "12 out of 84"
    return year.span("year") if year and not is_a_count else _NOWHERE


def _day_before(folded: str, reach: int, at: int) -> _Place:
    if day := _DAY_BEFORE.search(folded, reach, at):
        return day.span("day")
    said = [word.span() for word in _LETTERS.finditer(folded, reach, at)][-_LONGEST_DAY - 1 :]
    ends = [end for _, end in said[-2:] if _BETWEEN.fullmatch(folded, end, at)]
    return _in_words(folded, [(start, end) for start, _ in said for end in ends if start < end])


def _day_after(folded: str, at: int) -> _Place:
    if day := _DAY_AFTER.match(folded, at):
        return day.span("day")
    said = [word.span() for word in _LETTERS.finditer(folded, at, at + LONGEST_DATE)]
    said = said[: _LONGEST_DAY + 1]
    starts = [start for start, _ in said[:2] if _BETWEEN.fullmatch(folded, at, start)]
    return _in_words(folded, [(start, end) for start in starts for _, end in said[::-1]])


def _in_words(folded: str, places: list[_Place]) -> _Place:
    days = (place for place in places if date_words.day_of(folded[place[0] : place[1]]))
    return next(days, _NOWHERE)


@cache
def _marked_layout() -> re.Pattern[str]:
    digit, numeral = rf"[\d{unspaced_numerals(10)}]", rf"[\d{unspaced_numerals(11)}]"
    return re.compile(
        rf"(?={numeral})(?<!\d)(?:(?P<year>{digit}{{4}}|\d\d) ?{_any('year_marks')} ?)?"
        rf"(?:(?P<month>{numeral}{{1,2}}) ?{_any('month_marks')}"
        rf"(?: ?(?P<day>{numeral}{{1,3}})(?: ?{_any('day_marks')})?)?)?"
    )


def _with_marks(folded: str) -> Iterator[WrittenDate]:
    """Each number is followed by a letter that says which part it is, as in Chinese."""
    for match in _marked_layout().finditer(folded):
        if match["year"] or match["day"]:
            end = match.start() + len(match[0].rstrip())
            yield from (one._replace(end=end) for one in _written(folded, *_places(match)))
