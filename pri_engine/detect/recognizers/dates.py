"""Dates of birth: any written date whose label, question or verb says that it is one."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from pri_engine.detect.base import CERTAIN, LIKELY, Hit, child_qualifiers
from pri_engine.detect.labels import date_cues
from pri_engine.detect.lexicon import cue_pattern, cues
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers.people import person_near
from pri_engine.detect.slots import slots
from pri_engine.values import fold
from pri_engine.values.dates import UNSTATED, Date, longest_dates

_LABELS = frozenset(("label:date_of_birth", "hint:date_of_birth"))
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_NUMBER = re.compile(
    r"(?<![0-9a-z])(?:([1-5]\d{4}|[1-9]\d{3})|\d{6}|-?\d{8,14})(?:\.0)?(?![-/.]?\d)"
)
_UNREAD = Date(UNSTATED, UNSTATED, UNSTATED)
_RANGES = cues("date_range")
_BORN, _BORN_LAST = cues("born"), cues("born_last")
_WAS, _YOU, _IN = cues("was"), cues("you"), cues("before_town")
_JOINED_LABEL = re.compile(rf"{cue_pattern('glued_before_date')}(?=\d)")
_BARE = re.compile(r"\d{4}|\d+/\d+")


def find_birth_dates(passage: Passage) -> Iterator[Hit]:
    if _LABELS.isdisjoint(passage.tagged):
        return
    for start, end, dates in _dates(passage):
        is_partial = UNSTATED in dates[0] and bool(_BARE.fullmatch(passage.lower, start, end))
        if _is_birth_date(passage, passage.tokens_in(start, end), is_partial=is_partial):
            age = _lowest_age(dates)
            qualifiers = child_qualifiers(age) if age is not None else ()
            yield Hit("date_of_birth", start, end, LIKELY if is_partial else CERTAIN, qualifiers)


def _dates(passage: Passage) -> Iterator[tuple[int, int, list[Date]]]:
    """Each with its readings.

    Under its key a bare number is a date too: a spreadsheet's count of days, or else a timestamp or
    six digits, which cannot be read for sure.
    """
    text = _JOINED_LABEL.sub(lambda label: " " * len(label[0]), _folded(passage.lower))
    taken = set()
    for readings in longest_dates(text, partial=True):
        taken.add(readings[0].start)
        yield readings[0].start, readings[0].end, [one.date for one in readings]
    for number in _NUMBER.finditer(text):
        if number.start() not in taken and number.start() in _keyed_values(passage):
            day = _SPREADSHEET_EPOCH + timedelta(int(number[1] or 0))
            yield *number.span(), [Date(day.year, day.month, day.day) if number[1] else _UNREAD]


def _folded(text: str) -> str:
    """Without accents, letter for letter."""
    if text.isascii():
        return text
    return text.translate({ord(c): plain for c in set(text) if len(plain := fold(c)) == 1})


@shared
def _keyed_values(passage: Passage) -> set[int]:
    return {slot.start for slot in slots(passage, "date_of_birth") if slot.kind == "key"}


def _is_birth_date(passage: Passage, tokens: range, *, is_partial: bool) -> bool:
    first, stop = tokens.start, tokens.stop
    labels = date_cues(passage, *passage.span(first, stop))
    if "date_of_birth" not in labels.direct and not _born_follows(passage, stop):
        return False
    earlier = passage.words[max(first - 8, passage.sentence(first).start) : first]
    if not _RANGES.isdisjoint(earlier[-3:]):
        return False
    if is_partial and passage.next_word(stop) and passage.capitalised(stop):
        return False  # a house number
    if not _BORN.isdisjoint(earlier[1:]):  # "the company was born in 1998"
        is_caption = not is_partial and _WAS.isdisjoint(earlier)
        return is_caption or not _YOU.isdisjoint(earlier) or person_near(passage, first, 14)
    return True


def _born_follows(passage: Passage, stop: int) -> bool:
    """Some languages put the verb last: "wurde am 3. Mai 1980 in Ulm geboren"."""
    following = passage.words[stop : min(stop + 5, passage.sentence(stop - 1).stop)]
    return passage.next_word(stop) in _BORN_LAST or (
        passage.next_word(stop) in _IN and not _BORN_LAST.isdisjoint(following)
    )


def _lowest_age(readings: list[Date]) -> int | None:
    """The age today. Where the day, or the order of day and month, is unclear: the lowest one."""
    today, year = date.today(), readings[0].year
    if year == UNSTATED:
        return None
    if year < 100:
        year += 2000 if year <= today.year % 100 else 1900
    latest = max(
        (12 if month == UNSTATED else month, 31 if day == UNSTATED else day)
        for _, month, day in readings
    )
    return today.year - year - (latest > (today.month, today.day))
