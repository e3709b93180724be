"""The names of months, from babel, and the other words of a date, from each dates.toml."""

import re
from functools import cache
from itertools import chain
from typing import NamedTuple

from pri_engine import lang
from pri_engine.values.folding import fold, squash
from pri_engine.values.number_words import numbers
from pri_engine.values.wording import gathered

_DAY_IN_WORDS = re.compile(r"\w+(?:[ -]\w+)*")


class MonthNames(NamedTuple):
    locale: str
    names: list[str]
    """As they are written, from January on."""


@cache
def month_names() -> list[MonthNames]:
    """Whole names before short ones. Polish has one list for dates and one for a month alone."""
    from babel.dates import get_month_names

    tables = lang.tables("dates")
    locales = [one for code, table in tables.items() for one in table.get("locales", [code])]
    return [
        MonthNames(locale, [names[month].rstrip(".") for month in range(1, 13)])
        for width in ("wide", "abbreviated")
        for locale in locales
        for context in ("format", "stand-alone")
        if (names := get_month_names(width, context, locale))
    ]


@cache
def months() -> dict[str, int]:
    """The number of each month, by its folded name or abbreviation."""
    known = {name: at for _, names in month_names() for at, name in enumerate(names, 1)}
    for more in gathered("dates", "more_months"):
        known |= more
    return {fold(name): month for name, month in known.items()}


def month_of(word: str) -> int:
    """0 for a word that names no month."""
    return months().get(word, 0) if word.isalpha() else 0


def is_also_a_word(month: str) -> bool:
    return month in chain(*gathered("dates", "not_months"))


@cache
def _days() -> dict[str, int]:
    days = {word: number for word, number in numbers().items() if number <= 31}
    for table in lang.tables("dates").values():
        for day, word in enumerate(table.get("days", "").split(), 1):
            days |= {squash(word + end): day for end in ("", *table.get("days_end_in", ()))}
    return days


def day_of(words: str) -> int:
    """0 for words that are no day of a month."""
    return _days().get(squash(words), 0) if _DAY_IN_WORDS.fullmatch(words) else 0


@cache
def _small_words() -> frozenset[str]:
    keys = ("joiners", "year_marks", "month_marks", "day_marks")
    listed = chain(*(own for key in keys for own in gathered("dates", key)))
    endings = (one for own in gathered("dates", "day_endings") for one in own.values())
    return frozenset(map(squash, chain(listed, endings, *gathered("numbers", "joiners"))))


def may_open_a_date(word: str) -> bool:
    return word in months() or word in _days()


def may_stand_in_a_date(word: str) -> bool:
    return word in _small_words()
