"""Dates of birth: any written date whose label, question or verb says that it is one."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from pri_engine.detect.base import CERTAIN, LIKELY, Hit, child_qualifiers
from pri_engine.detect.labels import date_cues
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.people import person_near
from pri_engine.detect.slots import slots
from pri_engine.values import MONTHS, fold

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?![a-z])\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|\.)?"
_SPELLED_DAY = r"(?:twenty|thirty)?[ -]?(?:first|second|third|[a-z]{3,9}th)"
_YEAR = r"(?:1[89]|20)\d\d"
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_RANGES = frozenset(("before", "after", "between", "vor", "nach"))
_CHINESE_NUMBER = "[〇零一二三四五六七八九十]"
_DATE = re.compile(
    r"(?:(?<![0-9a-z])|(?<=dob)|(?<=born)|(?<=birth))(?:"
    rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d"
    rf"|[0-3]?\d(?:[-/ ]|\. ?)[0-3]?\d(?:[-/ ]|\. ?)(?:{_YEAR}|\d\d)"
    rf"|(?:{_DAY}|{_SPELLED_DAY})(?: of | de |[ /-]?){_MONTH}"
    rf"(?:(?: de |,?[ /-]?){_YEAR}|[ /-]'?\d\d(?![:\d]))?"
    rf"|{_MONTH} (?:the )?(?:{_DAY}(?!\d)|{_SPELLED_DAY})(?:,? (?:of )?{_YEAR}|, '?\d\d)?"
    rf"|{_MONTH},? (?:of )?{_YEAR}"
    rf"|(?:\d{{2,4}}|{_CHINESE_NUMBER}{{4}}) ?年(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,2}}) ?月"
    rf"(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,3}}) ?[日号])?)?|\d\d?月\d\d?[日号]"
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|(?P<partial>{_YEAR}|[0-3]?\d/[0-3]?\d)"
    r"|(?P<serial>[1-5]\d{4}|[1-9]\d{3})(?:\.0)?"  # a spreadsheet's count of days
    r")(?![0-9]|[-/.]\d)"
)


class BirthDateRecognizer(Recognizer):
    triggers = frozenset(("label:date_of_birth", "hint:date_of_birth"))

    def find(self, passage: Passage) -> Iterator[Hit]:
        if self.triggers.isdisjoint(passage.tagged):
            return
        for match in _DATE.finditer(_folded(passage.lower)):
            start, end = match.start(), match.end() - match.group().endswith(".")
            start += match.group().startswith((" ", "-"))
            tokens = passage.tokens_in(start, end)
            if not _is_birth_date(passage, tokens, is_partial=bool(match["partial"])):
                continue
            written = match.group()
            if match["serial"]:
                if start not in _keyed_values(passage):
                    continue
                written = str(_SPREADSHEET_EPOCH + timedelta(int(match["serial"])))
            age = _lowest_age(written)
            confidence = LIKELY if match["partial"] else CERTAIN
            qualifiers = child_qualifiers(age) if age is not None else ()
            yield Hit("date_of_birth", start, end, confidence, qualifiers)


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
    cues = date_cues(passage, *passage.span(first, stop))
    if "date_of_birth" not in cues.direct and not _born_follows(passage, stop):
        return False
    earlier = passage.words[max(first - 8, passage.sentence(first).start) : first]
    if not _RANGES.isdisjoint(earlier[-3:]):
        return False
    if is_partial and passage.next_word(stop) and passage.capitalised(stop):
        return False  # a house number
    if "born" in earlier[1:]:  # "the company was born in 1998"
        is_caption = not is_partial and "was" not in earlier
        return is_caption or "you" in earlier or person_near(passage, first, 14)
    return True


def _born_follows(passage: Passage, stop: int) -> bool:
    """German and Chinese put the verb last: "wurde am 3. Mai 1980 in Ulm geboren"."""
    following = passage.words[stop : min(stop + 5, passage.sentence(stop - 1).stop)]
    return passage.next_word(stop) in ("生", "出", "geboren") or (
        passage.next_word(stop) == "in" and "geboren" in following
    )


def _lowest_age(written: str) -> int | None:
    """The age today. Where the day, or the order of day and month, is unclear: the lowest one."""
    today = date.today()
    numbers = _numbers(written)
    month = [MONTHS[word] for word in re.findall(r"[^\W\d]+", written) if word in MONTHS][:1]
    is_year_first = bool(numbers) and numbers[0] > 1000
    if is_year_first:
        year, *rest = numbers
    elif numbers and (numbers[-1] > 1000 or len(numbers) + len(month) == 3):
        *rest, year = numbers
    else:
        return None
    if year < 100:
        year += 2000 if year <= today.year % 100 else 1900
    parts = [*month, *rest] or [12]
    birthday = (parts[0], parts[1] if len(parts) > 1 else 31)
    readings = [birthday] if month or is_year_first else [birthday, (birthday[1], birthday[0])]
    latest = max((reading for reading in readings if reading[0] <= 12), default=(12, 31))
    return today.year - year - (latest > (today.month, today.day))


def _numbers(written: str) -> list[int]:
    packed = re.fullmatch(rf"({_YEAR})([01]\d)(\d\d)|(\d\d)(\d\d)({_YEAR})", written)
    if packed:
        return [int(number) for number in packed.groups() if number]
    if chinese_year := re.match(rf"{_CHINESE_NUMBER}{{4}}", written):
        written = chinese_year.group().translate(
            str.maketrans("〇零一二三四五六七八九", "00123456789")
        )
    return [int(number) for number in re.findall(r"\d+", written)]
