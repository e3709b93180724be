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
_CHINESE_NUMBER = "[〇零一二三四五六七八九十]"
_DATE = re.compile(
    r"(?<![0-9a-z])(?:"
    rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d(?:[-/]|\.? ?)(?<!\d)[0-3]?\d(?:[-/]|\.? ?)(?<!\d)(?:{_YEAR}|\d\d)"
    rf"|(?:{_DAY}|{_SPELLED_DAY})(?: of |[ /-]?){_MONTH}(?:,?[ /-]?{_YEAR}|[ /-]'?\d\d(?![:\d]))?"
    rf"|{_MONTH} (?:the )?(?:{_DAY}(?!\d)|{_SPELLED_DAY})(?:,? (?:of )?{_YEAR}|, '?\d\d)?|{_MONTH},? (?:of )?{_YEAR}"
    rf"|(?:\d{{2,4}}|{_CHINESE_NUMBER}{{4}}) ?年(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,2}}) ?月"
    rf"(?: ?(?:\d\d?|{_CHINESE_NUMBER}{{1,3}}) ?[日号])?)?|\d\d?月\d\d?[日号]"
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|(?P<partial>{_YEAR}|[0-3]?\d/[0-3]?\d)"
    r")(?![0-9]|[-/.]\d)"
)


class BirthDateRecognizer(Recognizer):
    attributes = ("date_of_birth",)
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
    cues = date_cues(passage, *passage.span(tokens.start, tokens.stop))
    born_after = passage.word(tokens.stop) in ("生", "出", "geboren") and passage.gaps[
        tokens.stop
    ] in ("", " ")
    if "date_of_birth" not in cues.direct and not born_after and not _born_later(passage, tokens):
        return False
    recent = passage.words[max(tokens.start - 3, 0) : tokens.start]
    if not {"before", "after", "between", "vor", "nach"}.isdisjoint(recent):
        return False
    if (
        is_partial
        and passage.gaps[tokens.stop] == " "
        and passage.word(tokens.stop) in passage.words[tokens.stop : tokens.stop + 1]
        and passage.capitalised(tokens.stop)
        if tokens.stop < len(passage.words)
        else False
    ):
        return False
    earlier = passage.words[max(tokens.start - 8, 0) : tokens.start]
    if "born" in earlier and passage.sentence(tokens.start).start != tokens.start - len(
        earlier
    ) + earlier.index("born"):
        return (
            person_near(passage, tokens.start, 14)
            or "you" in earlier
            or not is_partial
            and "was" not in earlier
        )
    return True


def _born_later(passage: Passage, tokens: range) -> bool:
    """German puts the verb last: "wurde am 3. Mai 1980 in Ulm geboren"."""
    stop = min(tokens.stop + 5, passage.sentence(tokens.start).stop)
    return passage.word(tokens.stop) == "in" and "geboren" in passage.words[tokens.stop : stop]


def _lowest_age(written: str) -> int | None:
    """The age today. Where the day or the order of day and month is unclear, the lowest one."""
    today = date.today()
    numbers = re.findall(r"\d+", written)
    if len(numbers) == 1 and len(numbers[0]) == 8:
        digits = numbers[0]
        year_first = re.match(rf"{_YEAR}[01]", digits)
        numbers = (
            [digits[:4], digits[4:6], digits[6:]]
            if year_first
            else [digits[:2], digits[2:4], digits[4:]]
        )
    named = next((i for i, month in enumerate(_MONTHS, 1) if re.search(month, written)), None)
    years = [number for number in numbers if len(number) == 4]
    if not years and len(numbers) + bool(named) < 3:
        return None
    written_year = years[0] if years else numbers[-1]
    year_first = numbers.index(written_year) == 0 and bool(years)
    rest = [int(n) for n in (numbers[1:] if year_first else numbers[:-1])]
    year = int(written_year)
    if not years:
        year += 2000 if year <= today.year % 100 else 1900
    rest = [named, *rest] if named else rest
    month, day = [*rest, 31][:2] if rest else (12, 31)
    readings = [(month, day)] if named or year_first else [(month, day), (day, month)]
    birthday = max((reading for reading in readings if reading[0] <= 12), default=(12, 31))
    return today.year - year - (birthday > (today.month, today.day))
