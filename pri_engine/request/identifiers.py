"""Whether a text holds a known number, address or date, however it is formatted."""

from collections.abc import Sequence

import phonenumbers
import regex

from pri_engine.request.names import Sighting
from pri_engine.request.spelling import END, START, compiled

_GAP = r"[\s\-./()]{0,3}"
_NOT_IN_A_NUMBER = (rf"{START}(?<!\d[-./])", rf"{END}(?![-./]\d)")
_GROUP_BEFORE = regex.compile(r"(?<=\d[ )]{1,2}\(?)")
_GROUP_AFTER = regex.compile(r" \d+\b(?![-./]\d)")
_STREET_WORDS = (
    "street st",
    "avenue ave av",
    "road rd",
    "drive dr",
    "lane ln",
    "boulevard blvd",
    "court ct",
    "place pl",
    "apartment apt",
    "suite ste",
    "north n",
    "south s",
    "east e",
    "west w",
)
_MONTHS = "jan feb mar|maer apr may|mai jun jul aug sep oct|okt nov dec|dez".split()


class Identifier:
    """One known value of one attribute. It and all texts are in their plain spelling."""

    def __init__(self, attribute: str, value: str) -> None:
        self._attribute = attribute
        body = _BODIES.get(attribute, _number)(value)
        before, after = _EDGES.get(attribute, _NOT_IN_A_NUMBER)
        self._bare, self._bounded = compiled(body), compiled(f"{before}(?:{body}){after}")

    def look(self, text: str, detected: Sequence[str]) -> Sighting:
        """`detected` holds the record's values of this attribute, as the detectors cut them."""
        if any(self._bare.fullmatch(value.strip(" (")) for value in detected):
            return Sighting.WHOLE
        matches = list(self._bounded.finditer(text))
        if not matches:
            return Sighting.NONE
        if self._attribute in _EDGES or not all(_runs_on(text, match) for match in matches):
            return Sighting.WHOLE
        return Sighting.PARTIAL


def same_date(known: str, detected: str) -> bool:
    """Compares day, month and year in any order, since 03/04 can be read both ways."""
    return _date_numbers(known) == _date_numbers(detected)


def _date_numbers(text: str) -> list[int]:
    numbers = regex.findall(r"\d+", regex.sub(r"\b(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", text))
    named = [
        n for n, month in enumerate(_MONTHS, 1) if regex.search(rf"\b(?:{month})", text.lower())
    ]
    return sorted([int(number[-2:]) for number in numbers] + named)


def _runs_on(text: str, match: regex.Match[str]) -> bool:
    """Whether a number written in spaced groups has one more group beside it."""
    beside = _GROUP_BEFORE.match(text, match.start()) or _GROUP_AFTER.match(text, match.end())
    return " " in match[0] and "-" not in match[0] and bool(beside)


def _number(value: str) -> str:
    return _GAP.join(regex.escape(char) for char in value if char.isalnum())


def _phone(value: str) -> str:
    """The national number, with or without its country's code and the leading zero."""
    value = regex.sub(r"(?i)\s*(?:x|ext\.?)\s*\d+$", "", value.strip())
    zero = r"(?:0[ )-]{0,2})?"
    try:
        number = phonenumbers.parse(regex.sub(r"^(?:00|(?=1[\s.(-]))", "+", value))
    except phonenumbers.NumberParseException:  # no country was given
        country = rf"(?:(?:\+|00)\d{{1,3}}{_GAP}|1[\s.(-]{{1,2}})?"
        return country + zero + (_number(value.lstrip("0( ")) or _number(value))
    country = rf"(?:(?:\+ ?|00 ?|011 ?)?{number.country_code}{_GAP})?"
    return country + zero + _number(str(number.national_number))


def _email(value: str) -> str:
    box, at, domain = map(regex.escape, value.strip().partition("@"))
    return rf"{box}(?:\+[\w.-]+)?{at}{domain}"


def _street(value: str) -> str:
    """The street and number, without what follows the first comma or line break."""
    line = regex.match(r"[\d\s,]*[^,\n]*(?:,\s*\d+\w?(?=,|$))?", value)
    words = regex.findall(r"\p{L}+|\d+", (line[0] if line else value).lower())
    return r"[\s.,#-]*".join(map(_street_word, words)) or _verbatim(value)


def _street_word(word: str) -> str:
    forms = next((group.split() for group in _STREET_WORDS if word in group.split()), None)
    if forms:
        return f"(?:{'|'.join(forms)})"
    return regex.sub(r"str(?:asse)?$", r"\\s?str(?:asse)?", regex.escape(word))


def _verbatim(value: str) -> str:
    return r"\s*".join(map(regex.escape, value.split()))


_BODIES = {
    "phone": _phone,
    "email": _email,
    "street_address": _street,
    "ip_address": _verbatim,
    "precise_location": _verbatim,
    "credential": _verbatim,
}
_EDGES = {
    "email": (rf"{START}(?<![_+]|\w[.-])", rf"{END}(?![.-][a-z0-9])"),
    "street_address": (START, END),
}
