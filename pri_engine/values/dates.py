"""Dates in any order and several languages. A text's dates are read, and then looked up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pri_engine.values.folding import fold, squash

MONTH_NAMES = [
    names.split()
    for names in (
        "january february march april may june july august september october november december",
        "januar februar märz april mai juni juli august september oktober november dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
        "dicembre",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        "januari februari maart april mei juni juli augustus september oktober november december",
        "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października "
        "listopada grudnia",
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    )
]
"""In English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian."""
_OTHER_SPELLINGS = (
    *("jan janv jänner ene", "feb févr", "mar maerz mrz", "apr avr abr", "", "jun"),
    *("jul juil", "aug", "sep sept", "oct okt", "nov", "dec dez dic"),
)
MONTHS = {
    name: number
    for number, spellings in enumerate(zip(*MONTH_NAMES, _OTHER_SPELLINGS, strict=True), 1)
    for name in fold(" ".join(spellings)).split()
}
"""The number of each month, by its folded name or abbreviation."""

_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|o)?"
_NAME = r"(?P<name>[a-zа-я]{3,12})"
_GAP = r"[\s,./-]{0,3}(?:(?:of|del?|the) )?"
_YEAR = r"'?(?P<year>(?:1[89]|20)?\d\d)"
_FULL_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_SIGN = r"(?: ?[-/.] ?| )"
_LAYOUTS = [
    re.compile(rf"(?<![a-z\d])(?<!\d[-/.])(?=({layout})(?!\d|[/.:]\d))")
    for layout in (
        rf"{_FULL_YEAR}(?:{_SIGN}| ?[年년] ?)(?P<month>[01]?\d)"
        rf"(?:{_SIGN}| ?[月월] ?){_DAY}[日号일]?",
        rf"{_FULL_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?P<first>[0-3]?\d)(?P<sign>{_SIGN})(?P<second>[0-3]?\d)(?P=sign){_YEAR}(?!-\d)",
        rf"(?P<first>[0-3]\d)(?P<sign>)(?P<second>[0-3]\d){_FULL_YEAR}",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}(?!\d){_GAP}{_YEAR}",
        rf"{_FULL_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    )
]
# Every date has a number with a year's worth of digits, and is no longer than this around it.
_TWO_DIGITS = re.compile(r"\d\d")
_REACH = 32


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


def find_dates(folded: str) -> Iterator[tuple[Date, int, int]]:
    """03/04/1990 gives both of its readings, the likelier first."""
    for start, end in _near_numbers(folded):
        for layout in _LAYOUTS:
            for match in layout.finditer(folded, start, end):
                yield from ((date, *match.span(1)) for date in _readings(match.groupdict()))


def _near_numbers(folded: str) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for number in _TWO_DIGITS.finditer(folded):
        start = max(0, number.start() - _REACH)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, number.end() + _REACH))
    return stretches


def _readings(parts: dict[str, str]) -> list[Date]:
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        orders = [(first, second), (second, first)][:: -1 if "." in parts["sign"] else 1]
    else:
        month = MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
        orders = [(month, int(parts["day"]))]
    return [Date(int(parts["year"]), m, d) for m, d in orders if 1 <= m <= 12 and 1 <= d <= 31]


def read_dates(value: str) -> list[Date]:
    """What a value may mean as a date. Empty if it is none."""
    found = list(find_dates(fold(value)))
    longest = max((end - start for _, start, end in found), default=0)
    return list(dict.fromkeys(date for date, start, end in found if end - start == longest))


def canonical_date(value: str) -> str:
    dates = read_dates(value)
    return "{:04}-{:02}-{:02}".format(*dates[0]) if dates else squash(value)
