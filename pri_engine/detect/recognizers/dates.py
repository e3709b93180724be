"""Dates of birth: any written date whose label, question or verb says that it is one."""

import re
from collections.abc import Iterator
from datetime import date

from pri_engine.detect.base import CERTAIN, LIKELY, Hit
from pri_engine.detect.labels import date_cues
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.ages import child_qualifiers
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.people import person_near

_MONTHS = (
    "jan(?:uary?)?|jänner", "feb(?:ruary?)?", "mar(?:ch)?|märz|maerz|mrz", "apr(?:il)?", "may|mai",
    "jun[ei]?", "jul[yi]?", "aug(?:ust)?", "sep(?:t(?:ember)?)?", "o[ck]t(?:ober)?",
    "nov(?:ember)?", "de[cz](?:ember)?",
)  # fmt: skip
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?![a-zäöü])\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|\.)?"
_SPELLED_DAY = r"(?:twenty|thirty)?[ -]?(?:first|second|third|[a-z]{3,9}th)"
_YEAR = r"(?:1[89]|20)\d\d"
_RANGES = frozenset(("before", "after", "between", "vor", "nach"))
_CHINESE_NUMBER = "[〇零一二三四五六七八九十]"
_DATE = re.compile(
    r"(?<![0-9a-z])(?:"
    rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d"
    rf"|[0-3]?\d(?:[-/ ]|\. ?)[0-3]?\d(?:[-/ ]|\. ?)(?:{_YEAR}|\d\d)"
    rf"|(?:{_DAY}|{_SPELLED_DAY})(?: of |[ /-]?){_MONTH}(?:,?[ /-]?{_YEAR}|[ /-]'?\d\d(?![:\d]))?"
    rf"|{_MONTH} (?:the )?(?:{_DAY}(?!\d)|{_SPELLED_DAY})(?:,? (?:of )?{_YEAR}|, '?\d\d)?"
    rf"|{_MONTH},? (?:of )?{_YEAR}"
    rf"|(?:\d{{2,4}}|{_CHINESE_NUMBER}{{4}}) ?年(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,2}}) ?月"
    rf"(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,3}}) ?[日号])?)?|\d\d?月\d\d?[日号]"
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|(?P<partial>{_YEAR}|[0-3]?\d/[0-3]?\d)"
    r")(?![0-9]|[-/.]\d)"
)


class BirthDateRecognizer(Recognizer):
    triggers = frozenset(("label:date_of_birth", "hint:date_of_birth"))

    def find(self, passage: Passage) -> Iterator[Hit]:
        if self.triggers.isdisjoint(passage.tagged):
            return
        for match in _DATE.finditer(passage.lower):
            start, end = match.start(), match.end() - match.group().endswith(".")
            start += match.group().startswith((" ", "-"))
            tokens = passage.tokens_in(start, end)
            if not _is_birth_date(passage, tokens, is_partial=bool(match["partial"])):
                continue
            age = _lowest_age(match.group())
            confidence = LIKELY if match["partial"] else CERTAIN
            qualifiers = child_qualifiers(age) if age is not None else ()
            yield Hit("date_of_birth", start, end, confidence, qualifiers)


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
    month = [i for i, name in enumerate(_MONTHS, 1) if re.search(name, written)][:1]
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
