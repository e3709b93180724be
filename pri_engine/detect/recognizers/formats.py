"""The written forms of phone, card, account, government, vehicle and device numbers."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from operator import mul

from pri_engine.detect.base import CERTAIN, LABELLED, LIKELY, POSSIBLE
from pri_engine.detect.recognizers.localities import POSTAL_CODE

Check = Callable[[str], bool]

_DATE = re.compile(r"(?:19|20)\d\d([-/.])\d\d?\1\d\d?\b|\d\d?([-/.])\d\d?\2(?:19|20)\d\d\b")
_CARD_ISSUER = re.compile(r"4|5[0-8]|2[2-7]|3[04-9]|6|1800|2131")
# What follows a value once a PDF or a form has lost the space: a word, or the next field's label.
_GLUED_WORD = (
    r"(?:[A-Za-z][a-z]{2,20}|[A-Z]{3,12}|or|if|to)(?![0-9A-Za-z@]|\.\w)"
    r"|DOB|SSN|MRN|ZIP|IBAN|Tel|Phone|Mobile|Fax|E-?[Mm]ail|Exp|CV[CV]"
)
_PHONE_REGIONS = ("DE", "GB", "FR", "CN", "AU", "NL", "CH", "IT")


@dataclass(frozen=True)
class Format:
    """One way to write an identifier."""

    pattern: str
    digits: int
    """At least this many of its digits stand close together."""
    check: Check = bool
    alone: float = 0.0
    """The confidence without any label. At 0 it needs one."""
    generic: bool = False
    """Almost any code fits, so the label must be the value's own."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?<![0-9])(?<![0-9][-./])(?:{self.pattern})"
            rf"(?:(?![0-9A-Za-z@%]|[-./][0-9])|(?<=[0-9])(?={_GLUED_WORD}))"
        )


def digits_of(value: str) -> str:
    return "".join(filter(str.isdigit, value))


@cache
def _validator(module: str) -> Check:
    check: Check = importlib.import_module(f"stdnum.{module}").is_valid
    return check


def stdnum(*modules: str) -> Check:
    return lambda value: any(_validator(module)(value) for module in modules)


def sized(fewest: int, most: int, digits: int = 0) -> Check:
    """Between so many letters and digits, and not a date, an amount or a row of one digit."""

    def check(value: str) -> bool:
        number = digits_of(value)
        return (
            fewest <= sum(map(str.isalnum, value)) <= most
            and len(number) >= (digits or fewest)
            and len(set(number)) > 1
            and not _DATE.match(value)
            and not re.fullmatch(r"\d+\.\d\d|\d{4,}\.\d{5,}|(?:19|20)\d\d ?- ?(?:19|20)\d\d", value)
        )

    return check


def _passes_luhn(value: str) -> bool:
    return _validator("luhn")(digits_of(value))


def _is_card(value: str) -> bool:
    number = digits_of(value)
    is_too_short = len(number) < (13 if number[0] == "4" else 14)  # as a time in milliseconds is
    return bool(_CARD_ISSUER.match(number)) and not is_too_short and _passes_luhn(number)


def _is_iban(value: str) -> bool:
    from stdnum import iban

    return bool(iban.is_valid(value, check_country=False))


def _is_ssn(value: str) -> bool:
    """In a range that is issued. Numbers that were misused in public still belong to someone."""
    number = digits_of(value)
    area, group, serial = number[:3], number[3:5], number[5:]
    return area not in ("000", "666") and area < "900" and group != "00" and serial != "0000"


def _is_phone(value: str) -> bool:
    return sized(7, 15)(re.sub(r" ?(?:x|ext\.? ?)\d+$", "", value))


def _is_dialable(value: str) -> bool:
    import phonenumbers

    international = re.sub(r"^00", "+", value)
    try:
        if international.startswith(("+", "(+")):
            return phonenumbers.is_possible_number(phonenumbers.parse(international))
        return _is_phone(value) and any(
            phonenumbers.is_valid_number(phonenumbers.parse(value, region))
            for region in _PHONE_REGIONS
        )
    except phonenumbers.NumberParseException:
        return False


def _is_german_card(value: str) -> bool:
    """The serial of an identity card or a passport, with its 7-3-1 check digit."""
    total = sum(int(symbol, 36) * (7, 3, 1)[i % 3] for i, symbol in enumerate(value[:-1]))
    return total % 10 == int(value[-1])


def _has_vin_check_digit(value: str) -> bool:
    """As North America and China require. Elsewhere a VIN needs some word of a vehicle."""
    weights = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
    worth = ("0123456789.ABCDEFGH..JKLMN.P.R..STUVWXYZ".index(symbol) % 10 for symbol in value)
    total = sum(map(mul, weights, worth))
    return value[8] == "0123456789X"[total % 11] and not value.isdigit()


def _is_plate(value: str) -> bool:
    """Or a VIN. A year or a price beside the word "plate" is neither."""
    size, digits = sum(map(str.isalnum, value)), len(digits_of(value))
    return (4 <= size <= 10 and 0 < digits < size) or size == 17


def _is_one_device(value: str) -> bool:
    """Not all zeros, the broadcast address or a manual's example."""
    symbols = "".join(filter(str.isalnum, value.lower()))
    return len(set(symbols)) > 2 and symbols not in ("001122334455", "0123456789ab")


_VIN = r"(?<![A-Za-z])[A-HJ-NPR-Z\d]{13}\d{4}"
_PROVINCE_SIGNS = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
_MAC = (
    r"(?i:(?<![a-z])(?<!\b[\da-f]{2}[:-])(?:[\da-f]{2}(?::[\da-f]{2}){5}|[\da-f]{2}(?:-[\da-f]{2}){5}"
    r"|(?=[\d.]*[a-f])[\da-f]{4}(?:\.[\da-f]{4}){2})(?![:-][\da-f]{2}\b))"
)
_EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
_GROUPS = r"\d{1,20}(?:[ .-]\d{1,12}){0,11}"
_CODE = (
    r"(?<![A-Za-z])(?:[A-Z]{1,3}[ -])?[A-Za-z]{0,9}\d[A-Za-z0-9]{0,20}"
    r"(?:(?:[-./][A-Za-z]{0,4}| [A-Z]{0,2})\d[A-Za-z0-9]{0,12}){0,7}(?:-[A-Z]\b| [A-DX]\b(?! \w))?"
)
_CARD = r"\d{12,19}|\d{4}(?:[ -]\d{4}){2}[ -]\d{1,4}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5}"


def _any_code(fewest: int, most: int, digits: int) -> Format:
    return Format(_CODE, 0, sized(fewest, most, digits), generic=True)


FORMATS: dict[str, tuple[Format, ...]] = {
    "phone": (
        Format(
            rf"(?:\(?\+|00(?=[1-9]\d{{0,2}}[ -]))\d{{1,15}}\)?(?:[ ./-]?\(\d{{1,4}}\) ?\d{{1,9}})?"
            rf"(?:[ ./-]\d{{1,9}}){{0,6}}{_EXTENSION}",
            8,
            _is_dialable,
            LIKELY,
        ),
        Format(
            r"(?:\+?1[ .-]?|001-)?(?:\(\d{3}\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}" + _EXTENSION,
            10,
            _is_phone,
            LIKELY,
        ),
        Format(r"(?:\+?86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})", 11, _is_phone, POSSIBLE),
        Format(
            r"(?:\(0\d{1,4}\) ?|0[1-9]\d{0,3}(?:[ ./-]| / ))\d{2,8}(?:[ .-]\d{2,5}){0,3}",
            9,
            _is_dialable,
            POSSIBLE,
        ),
        Format(r"\(\d{2,5}\) ?\d{3,5}(?:[ -]\d{2,4}){1,2}", 8, _is_phone, POSSIBLE),
        Format(  # "on 781 1704", but not "at 1 250 000" or "at 224 4966 Bond Street"
            r"(?<= on | at )(?!\d{1,3}(?: \d{3})+\b(?! \d))"
            r"\d{2,4}(?:[ -]\d{2,4}){1,4}(?! [^\W\da-z])",
            7,
            _is_phone,
            POSSIBLE,
        ),
        Format(
            rf"\+?(?:\d{{1,3}} ?)?(?:\(\d{{1,5}}\)[ -]?|0\d{{2,4}} ?/ ?)?{_GROUPS}{_EXTENSION}",
            7,
            _is_phone,
            generic=True,
        ),
    ),
    "postal_code": (
        Format(
            rf"(?<![A-Za-z])(?:{POSTAL_CODE}|\d{{3}}(?:[ -]\d{{2,4}})?|\d{{4}} ?[A-Z]{{2}})",
            0,
            generic=True,
        ),
    ),
    "us_ssn": (
        Format(r"\d{3}-\d\d-\d{4}", 9, _is_ssn, LIKELY),
        Format(r"\d{3}[ .]\d\d[ .]\d{4}", 9, _is_ssn),
        Format(r"\d(?:[ -]\d){8}", 9, generic=True),
        Format(r"\d{3}(?:[ .-]| - |-\n)?\d\d(?:[ .-]| - |-\n)?\d{4}", 9, sized(9, 9), generic=True),
    ),
    "passport": (
        Format(r"(?:[EG]\d{8}|E[A-Z]\d{7})", 7),
        _any_code(6, 12, 2),
    ),
    "driver_license": (
        Format(r"[A-Z9]{5}\d[0156]\d[0-3]\d\d[A-Z9]{2}\d[A-Z]{2}", 6, alone=LIKELY),
        _any_code(5, 20, 2),
    ),
    "national_id": (
        Format(
            r"[1-8]\d{5} ?(?:19|20)\d\d[01]\d[0-3]\d ?\d{3}[\dXx]",
            17,
            lambda value: _validator("iso7064.mod_11_2")(value.replace(" ", "").upper()),
            CERTAIN,
        ),
        Format(r"[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]", 6, alone=POSSIBLE),
        Format(r"[LMNPRTV-Y][\dCFGHJ-NPRTV-Z]{8}\d", 4, _is_german_card),
        Format(r"\d\d ?\d{6} ?[A-Z] ?\d{3}", 11),
        _any_code(6, 20, 3),
    ),
    "tax_id": (
        Format(r"9\d\d-\d\d-\d{4}", 9, stdnum("us.itin"), LIKELY),
        Format(r"\d\d ?\d{3} ?\d{3} ?\d{3}", 11, stdnum("de.idnr")),
        _any_code(8, 20, 4),
    ),
    "credit_card": (
        Format(_CARD, 13, _is_card, LIKELY),
        Format(_CARD, 12, _passes_luhn),
        Format(r"\d{4}(?:(?:[ .-]| - |\n)?\d{2,6}){2,4}", 12, sized(12, 19), generic=True),
    ),
    "bank_account": (
        Format(
            r"[A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]{4}){2,7}(?:[ -]?[A-Za-z0-9]{1,3})?",
            8,
            _is_iban,
            CERTAIN,
        ),
        Format(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3})?", 8),
        _any_code(6, 34, 6),
    ),
    "medical_record_number": (
        Format(r"(?<=MRN)\d{5,12}|(?<=MRN-)\d{5,12}", 5, alone=LIKELY),
        _any_code(4, 20, 3),
    ),
    "insurance_id": (
        Format(r"[1-9][AC-Y][\dAC-Y]\d-?[AC-Y][\dAC-Y]\d-?[AC-Y]{2}\d\d", 2),  # Medicare's
        _any_code(5, 24, 3),
    ),
    "vehicle_id": (
        Format(_VIN, 3, _has_vin_check_digit, LIKELY),
        Format(_VIN, 3, lambda value: not value.isdigit()),
        Format(rf"[{_PROVINCE_SIGNS}][A-Z][ ·]?[A-Z\d]{{4,5}}\d", 1, alone=LIKELY),
        Format(
            r"(?<![A-Za-z])(?:[A-Z]{2}\d\d ?[A-Z]{3}|[A-ZÄÖÜ]{1,3}-[A-Z]{1,2}[ -]?\d{1,4}[EH]?"
            r"|[1-9][A-Z]{3}\d{3}|[A-Z]{2}-\d{3}-[A-Z]{2}|[A-Z]{2} ?\d\d ?[A-Z]{1,2} ?\d{4})",
            1,
        ),
        Format(
            r"(?<![A-Za-z])[A-ZÄÖÜ\d]{1,4}(?:[ -]?[A-Z\d]{1,4}){1,3}", 1, _is_plate, generic=True
        ),
        Format(_CODE, 1, _is_plate, generic=True),
    ),
    "device_id": (
        Format(_MAC, 1, _is_one_device, LABELLED),
        Format(r"(?:35|86)[ -]?\d{6}[ -]?\d{6}[ -]?\d", 15, _passes_luhn, LIKELY),  # an IMEI
        Format(
            r"(?<![A-Za-z])(?i:[\da-f]{8,40}(?:-[\da-f]{4,16}){0,4})",
            1,
            _is_one_device,
            generic=True,
        ),
        _any_code(8, 40, 2),
    ),
}
