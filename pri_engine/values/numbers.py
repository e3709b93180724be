"""Numbers and codes: their grouping does not matter, and their neighbours do."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pri_engine.lang import any_of
from pri_engine.values.folding import fold, squash, words
from pri_engine.values.forms import Form
from pri_engine.values.search import Sighting, Text
from pri_engine.values.wording import listed

# From this length a number is seldom met by chance, and from the next not even inside another.
LONG_NUMBER = 7
_UNMISTAKABLE = 12
_ZIP_CODE = 5

_SPREADSHEET_FLOAT = re.compile(r"(?<=\d)\.0$")
_GROUPED = re.compile(r"\w+(?:(?:[\s./()_-]{1,3}|:)\w+)*")
_THOUSANDS = re.compile(r"\d{1,3}(?:[,']\d{3})+")
_JOINT = r"(?:[-./:,]| - )"
_JOINED_BEFORE = re.compile(rf"\d{_JOINT}$")
_JOINED_AFTER = re.compile(rf"{_JOINT}\d")
_FRACTION = re.compile(r"(?<![\d.])\d{1,3}\.$")
_RUNS_IN = re.compile(r"(?<![\d-])\d{1,6}[-.]$|\d$")
_RUNS_ON = re.compile(r"\d|(?!\.0+(?!\d))[-.]\d{1,6}(?![\d-])")
_LETTERS_BEFORE = re.compile(r"(?<![a-z])[a-z]{1,2}$")
_EXTENSION_WORD = any_of(listed("extension"))
_LETTERS_AFTER = re.compile(rf"(?!{_EXTENSION_WORD}\.? ?\d)[a-z]{{1,2}}(?![a-z])")
_GROUP_BEFORE = re.compile(r"\d[ )]{1,2}\(?$")
_GROUP_AFTER = re.compile(r" \d+\b(?![-./:]\d)")

_EXTENSION = re.compile(rf"(?<=\d)[\s,;]*(?:{_EXTENSION_WORD}|#)[.:=]?\s*\d{{1,6}}\W*$")
_DIALLED = re.compile(r"\W*?(?:\+|00|011\W)\W*(?=[1-9])")
_GAP = r"[\s./()-]{0,3}"
_TRUNK = re.compile(r"(?<![\d.])\(?0[ )-]{0,2}$")
_COUNTRY = re.compile(rf"(?:\+ ?|(?<!\d)(?:00|011) ?)([1-9]\d{{0,2}}){_GAP}(?:0{_GAP})?$")
_BARE_COUNTRY = re.compile(rf"(?<![\d.+])([1-9]\d{{0,2}}){_GAP}$")
_TRUNKS = {"7": "8"}  # the countries whose prefix for a call at home is not 0 or their own code


class Phone(NamedTuple):
    country: str
    """Empty where it was not given."""
    national: str


def canonical_number(value: str) -> str:
    return squash(_SPREADSHEET_FLOAT.sub("", value.strip()))


def number_forms(value: str) -> Iterator[Form]:
    letters = canonical_number(value)
    if len(letters) < LONG_NUMBER:
        yield Form(letters, partial(_judge_short, len(words(value))))
        return
    yield Form(letters, _judge_long, whole_words=False)
    # Spreadsheets drop leading zeros, and people drop the KD of KD-4471902.
    core = re.sub(r"^[a-z]*0*", "", letters)
    if core != letters and len(core) >= LONG_NUMBER - 1 and core.isdigit():
        yield Form(core, _judge_long, certain=False)


def canonical_age(value: str) -> str:
    number = re.search(r"\d+", fold(value))
    return number[0] if number else squash(value)


def exact_forms(value: str) -> Iterator[Form]:
    """For an IP address or a password, where punctuation tells one value from another."""
    yield Form(squash(value), partial(_judge_exact, fold(value).strip()))


def _judge_exact(value: str, text: Text, start: int, end: int) -> Sighting | None:
    if words(text.folded[start:end]) != words(value):
        return None
    # The signs that open or close a password are part of it.
    at = text.folded.find(value, max(0, end - len(value)), start + len(value))
    if at >= 0:
        start, end = at, at + len(value)
    longer = re.search(r"\d\.$", text.before(start)) or re.match(r"\.\d", text.after(end))
    return Sighting(start, end, not longer)


def _judge_short(groups: int, text: Text, start: int, end: int) -> Sighting | None:
    """42 is not in 4.2, 3.42 or 536-42-1487."""
    found = text.folded[start:end]
    parts = words(found)
    if not _GROUPED.fullmatch(found) and groups == 1:
        return None
    if found[0].isdigit() and "".join(parts).isdigit() and len(parts) > groups:
        return Sighting(start, end, False) if "".join(parts) == found.replace(" ", "") else None
    if _JOINED_BEFORE.search(text.before(start)) or _JOINED_AFTER.match(text.after(end)):
        return Sighting(start, end, False) if len(found) >= _ZIP_CODE else None
    return Sighting(start, end, True)


def _judge_long(text: Text, start: int, end: int) -> Sighting | None:
    found, before, after = text.folded[start:end], text.before(start), text.after(end)
    if _THOUSANDS.fullmatch(found):
        return Sighting(start, end, False)
    if not _GROUPED.fullmatch(found.lstrip("+( ")):
        return None
    runs_in, runs_on = _RUNS_IN.search(before), _RUNS_ON.match(after)
    if found.isalnum():
        if found.isdigit() and _FRACTION.search(before):
            return None
        runs_in = runs_in or _LETTERS_BEFORE.search(before)
        runs_on = runs_on or _LETTERS_AFTER.match(after)
    if runs_in and runs_on and len(squash(found)) < _UNMISTAKABLE:
        return None
    spaced = " " in found and "-" not in found and found[0] not in "+("
    one_more_group = spaced and (_GROUP_BEFORE.search(before) or _GROUP_AFTER.match(after))
    alone = not (runs_in or runs_on)
    return Sighting(start, end, alone and not one_more_group, likely=alone)


def read_phone(value: str) -> Phone:
    number = _EXTENSION.sub("", _SPREADSHEET_FLOAT.sub("", fold(value).strip()))
    number = number.removeprefix("tel:")
    dialled = _DIALLED.match(number)
    digits = re.sub(r"\D", "", number[dialled.end() if dialled else 0 :])
    if len(digits) == 11 and re.match(r"1\W|1[2-9]\d\d[2-9]", number.strip()) and not dialled:
        return Phone("1", digits[1:])
    if dialled:
        from phonenumbers import COUNTRY_CODE_TO_REGION_CODE as COUNTRIES

        for size in (1, 2, 3):
            if digits[size:] and int(digits[:size]) in COUNTRIES:
                return Phone(digits[:size], digits[size:].lstrip("0"))
    return Phone("", digits.lstrip("0"))


def canonical_phone(value: str) -> str:
    return read_phone(value).national or squash(value)


def phone_forms(value: str) -> Iterator[Form]:
    phone = read_phone(value)
    if len(phone.national) < LONG_NUMBER - 1:
        yield from number_forms(value)
        return
    readings = [phone]
    if len(phone.country + phone.national) > 10 and not fold(value).lstrip("( ").startswith(
        ("+", "0")
    ):
        # Its first digits may be a country's code without the plus, or Russia's 8.
        digits = phone.country + phone.national
        readings += [Phone("", digits), read_phone("+" + re.sub(r"^8(?=\d{10}$)", "7", digits))]
    for country, national in dict.fromkeys(readings):
        yield Form(national, partial(_judge_phone, country), whole_words=False)


def _judge_phone(country: str, text: Text, start: int, end: int) -> Sighting | None:
    """The national number was found. What stands before it may be a part of it, or deny it."""
    before, elsewhere = text.before(start), False
    if text.folded[start:end].isdigit() and _FRACTION.search(before) and "+" not in before:
        return None
    if prefix := _COUNTRY.search(before):
        elsewhere = country not in ("", prefix[1])
    elif (prefix := _BARE_COUNTRY.search(before)) and not _is_own(prefix[1], country):
        prefix = None
    prefix = prefix or _TRUNK.search(before)
    if prefix:
        start -= len(prefix[0])
    elif before.endswith("(") and ")" in text.folded[start:end]:
        start -= 1
    hit = _judge_long(text, start, end)
    return Sighting(hit.start, hit.end, False) if hit and elsewhere else hit


def _is_own(prefix: str, country: str) -> bool:
    return prefix in (country or "1", _TRUNKS.get(country))
