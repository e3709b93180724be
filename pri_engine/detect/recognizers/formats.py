"""The written forms of phone, card, account, government, vehicle and device numbers.

Where Presidio knows a format, the pattern here only cuts out what to hand to its recognizers.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from pri_engine import lang
from pri_engine.detect.base import CERTAIN, LABELLED, LIKELY, POSSIBLE
from pri_engine.detect.lexicon import cue_pattern, cues, in_any_text
from pri_engine.detect.presidio.stock import ANY_COUNTRY, is_for_phones, phones, recognized_by
from pri_engine.detect.recognizers.localities import POSTAL_CODE
from pri_engine.detect.recognizers.number_checks import (
    EXTENSION,
    Check,
    has_731_check_digit,
    has_an_issuer,
    has_vin_check_digit,
    is_card_that_presidio_lacks,
    is_national_phone,
    is_one_device,
    is_phone,
    is_plate,
    passes_luhn,
    sized,
    stdnum,
)

# What follows a value once a PDF or a form has lost the space: a word, or the next field's label.
_GLUED_WORD = (
    rf"(?:[A-Za-z][a-z]{{2,20}}|[A-Z]{{3,12}}|{cue_pattern('short_word')})(?![0-9A-Za-z@]|\.\w)"
    rf"|{cue_pattern('glued_label')}"
)
# A slash joins the parts of a date or a code, but it parts two long numbers.
_SLASH_AND_NUMBER = r"/(?:\d{9}|\d{3}[ .-]\d{3}[ .-]\d{3})"
_EXPIRY = r"(?:(?<=\d{13})|(?<=\d{4}[ -]\d{4}[ -]\d{4}))/[01]\d/?(?:20)?\d\d\b"
_AFTER_NUMBER_AND_SLASH = r"(?<=\d{9}/)|(?<=\d{3}[ .-]\d{3}/)|(?<=\d{3}[ .-]\d{4}/)"
_SEPARATORS = str.maketrans("", "", " .-\n")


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
    presidio: tuple[str, ...] = ()
    """Presidio's recognizers, of which one must take the value."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?<![0-9])(?:(?<![0-9][-./])|{_AFTER_NUMBER_AND_SLASH})(?:{self.pattern})"
            r"(?:(?![0-9A-Za-z@%]|[-./][0-9])"
            rf"|(?<=[0-9])(?={_GLUED_WORD}|{_SLASH_AND_NUMBER}|{_EXPIRY}))"
        )

    def recognizer_of(self, value: str) -> str:
        """Who takes this value for the format. Empty if it is none."""
        if not self.check(value):
            return ""
        if self.presidio and is_for_phones(self.presidio[0]):
            return recognized_by(self.presidio, re.sub(r"^00", "+", value))
        if self.presidio:
            return recognized_by(self.presidio, *spellings(value))
        return "labelled_number" if self.generic else "number_format"


def spellings(value: str) -> tuple[str, str]:
    """Presidio knows many numbers only in capitals and in one piece."""
    return value, value.translate(_SEPARATORS).upper()


def _phones_of(codes: tuple[str, ...]) -> tuple[str, ...]:
    regions = (r for code in codes for r in lang.tables("language")[code]["phone_regions"])
    return phones(*dict.fromkeys(regions))


def _labelled(fewest: int, most: int, digits: int, presidio: str = "") -> list[Format]:
    """Under its label any plausible code counts, so that a typing error hides nothing."""
    check = sized(fewest, most, digits)
    known = [Format(_CODE, 0, check, generic=True, presidio=tuple(presidio.split()))]
    return [*known * bool(presidio), Format(_CODE, 0, check, generic=True)]


_VIN = r"(?<![A-Za-z])[A-HJ-NPR-Z\d]{13}\d{4}"
_HEX_GROUPS = (
    r"(?i:(?<![a-z])(?<!\b[\da-f]{2}[:-])(?:[\da-f]{2}(?:[:-][\da-f]{2}){5}"
    r"|(?=[\d.]*[a-f])[\da-f.]{14})(?![:-][\da-f]{2}\b))"
)
_GROUPS = r"\d{1,20}(?:[ .-]\d{1,12}){0,11}"
_CODE = (
    r"(?<![A-Za-z])(?:[A-Z]{1,3}[ -])?[A-Za-z]{0,9}\d[A-Za-z0-9]{0,20}"
    r"(?:(?:[-./][A-Za-z]{0,4}| [A-Z]{0,2})\d[A-Za-z0-9]{0,12}){0,7}"
    r"(?:-[A-Z]\b| [A-HJ-Za-hj-z](?![ ']?\w))?"
)
# Where a check digit vouches for a number, its groups may stand as a PDF or a mail left them.
_GAP = r"(?:[ -]|  | ?\n|\.(?=\d))"
_CARD = (
    rf"\d{{12,19}}|\d{{4}}(?:{_GAP}\d{{4}}){{2}}{_GAP}\d{{1,4}}(?:[ -]\d{{3}})?"
    rf"|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}"
)
# One in ten rows or columns of a table passes a card's check, so there a card needs its label.
_BARE_CARD = _CARD.replace(_GAP, "[ -]")
_AFTER_COUNTRY = rf"\d\d(?:{_GAP}?[A-Za-z0-9]{{4}}){{2,7}}(?:{_GAP}?[A-Za-z0-9]{{1,3}})?"
_PLATE = r"(?<![A-Za-z])[A-ZÄÖÜ\d]{1,4}(?:[ -]?[A-Z\d]{1,4}){1,3}"
_NORTH_AMERICAN = (
    rf"(?:\+?1[ .-]?|001-)?(?:\(\d{{3}}\) ?|[2-9]\d\d[ .-])\d{{3}}[ .-]\d{{4}}{EXTENSION}?"
)
_CHINESE_MOBILE = r"(?:\+?86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})"
_AFTER_ON_OR_AT = "|".join(f"(?<= {word} )" for word in sorted(cues("before_phone")))

# The first format that takes a stretch of text settles it.
_FORMATS: dict[str, list[Format]] = {
    "phone": [
        Format(
            rf"(?:\(?\+|00(?=[1-9]\d{{0,2}}[ -]))\d{{1,15}}\)?(?:[ ./-]?\(\d{{1,4}}\) ?\d{{1,9}})?"
            rf"(?:[ ./-]\d{{1,9}}){{0,6}}{EXTENSION}?",
            8,
            alone=LIKELY,
            presidio=phones(ANY_COUNTRY),
        ),
        Format(_NORTH_AMERICAN, 10, is_phone, LIKELY, presidio=phones("US")),
        Format(_CHINESE_MOBILE, 11, is_phone, POSSIBLE, presidio=phones("CN")),
        Format(  # with a trunk prefix
            r"(?:\(0\d{1,4}\) ?|0[1-9]\d{0,3}(?:[ ./-]| [/-] ))\d{2,8}(?:[ .-]\d{2,5}){0,3}",
            9,
            is_phone,
            POSSIBLE,
            presidio=_phones_of(in_any_text()),
        ),
        # Presidio takes only numbers that are allotted. These shapes are phones all the same.
        Format(_NORTH_AMERICAN, 10, is_phone, LIKELY),
        Format(r"(?<=wa\.me/)\d{8,15}", 8, is_phone, LIKELY),  # a WhatsApp link
        Format(_CHINESE_MOBILE, 11, is_phone, POSSIBLE),
        Format(r"\(\d{2,5}\) ?\d{3,5}(?:[ -]\d{2,4}){1,2}", 8, is_phone, POSSIBLE),
        Format(  # "on 781 1704", but not "at 1 250 000" or "at 224 4966 Bond Street"
            rf"(?:{_AFTER_ON_OR_AT})(?!\d{{1,3}}(?: \d{{3}})+\b(?! \d))"
            r"\d{2,4}(?:[ -]\d{2,4}){1,4}(?! [^\W\da-z])",
            7,
            is_phone,
            POSSIBLE,
        ),
        Format(
            rf"\+?(?:\d{{1,3}} ?)?(?:\(\d{{1,5}}\)[ -]?|0\d{{1,4}} ?[/-] ?)?{_GROUPS}{EXTENSION}?",
            7,
            is_phone,
            generic=True,
        ),
    ],
    "postal_code": [
        Format(
            r"(?<![A-Za-z])(?:\d{4} ?[a-z]{2}(?! ?\w)"
            rf"|{POSTAL_CODE}|\d{{3}}(?:[ -]\d{{2,4}})?)",
            0,
            generic=True,
        ),
    ],
    "us_ssn": [
        Format(r"[0-8]\d\d-\d\d-\d{4}", 9, alone=LIKELY, presidio=("UsSsn",)),
        Format(r"[0-8]\d\d[ .]\d\d[ .]\d{4}", 9, presidio=("UsSsn",)),
        # Presidio passes over numbers that were misused in public, which still belong to someone.
        Format("123-45-6789|078-05-1120", 9, alone=LIKELY),
        Format(r"\d(?:[ -]\d){8}", 9, generic=True),
        Format(r"\d{3}(?:[ .-]| - |-\n)?\d\d(?:[ .-]| - |-\n)?\d{4}", 9, sized(9, 9), generic=True),
    ],
    "passport": [
        Format(r"(?:[EG]\d{8}|E[A-Z]\d{7})", 7),  # China's
        *_labelled(6, 12, 2, "UsPassport UkPassport DePassport EsPassport InPassport KrPassport"),
    ],
    "driver_license": [
        Format(r"[A-Z][A-Z\d]{15}", 6, alone=LIKELY, presidio=("UkDrivingLicence",)),
        *_labelled(5, 20, 2, "DeFuehrerschein ItDriverLicense KrDriverLicense UsLicense"),
    ],
    "national_id": [
        Format(  # China's
            r"[1-8]\d{5} ?(?:19|20)\d\d[01]\d[0-3]\d ?\d{3}[\dXx]",
            17,
            lambda value: stdnum("iso7064.mod_11_2")(value.replace(" ", "").upper()),
            CERTAIN,
        ),
        Format(r"[A-Z]{2}[\d ]{6,10}[A-Z]", 6, alone=POSSIBLE, presidio=("UkNino",)),
        Format(r"[A-Z][A-Z\d]{8}", 2, sized(9, 9, 2), presidio=("DeIdCard",)),
        Format(  # the same serial with its check digit, which Presidio leaves no room for
            r"[LMNPRTV-Y][\dCFGHJ-NPRTV-Z]{8}\d", 4, has_731_check_digit
        ),
        Format(r"\d[\d ]{7,9}[A-Z] ?\d{3}", 11, presidio=("DeSocialSecurity",)),
        *_labelled(6, 20, 2, "ItIdentityCard PhUmid"),
    ],
    "tax_id": [
        Format(r"9\d\d-\d\d-\d{4}", 9, alone=LIKELY, presidio=("UsItin",)),
        Format(r"\d\d(?: ?\d{3}){3}", 11, presidio=("DeTaxId",)),
        *_labelled(8, 20, 4, "UsItin DeTaxNumber DeVatId ItVatCode"),
    ],
    "credit_card": [
        Format(_BARE_CARD, 13, has_an_issuer, LIKELY, presidio=("CreditCard",)),
        Format(_BARE_CARD, 13, is_card_that_presidio_lacks, LIKELY),
        Format(_CARD, 12, passes_luhn),
        Format(r"\d{4}(?:(?:[ .-]| - |\n)?\d{2,6}){2,4}", 12, sized(12, 19), generic=True),
    ],
    "bank_account": [
        Format(rf"[A-Za-z]{{2}}{_AFTER_COUNTRY}", 8, alone=CERTAIN, presidio=("Iban",)),
        Format(  # the countries that Presidio lacks
            rf"(?:BI|DJ|FK|HN|MN|NI|OM|RU|SD|SO|ST|SV|YE){_AFTER_COUNTRY}",
            8,
            stdnum("iban"),
            CERTAIN,
        ),
        Format(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3})?", 8),
        Format(  # Poland writes its IBANs without the country
            r"\d\d(?: ?\d{4}){6}", 26, lambda value: stdnum("iban")(f"PL{value}"), LIKELY
        ),
        *_labelled(6, 34, 6, "AbaRouting UsBank"),
    ],
    "medical_record_number": [
        Format(r"(?<=MRN)\d{5,12}|(?<=MRN-)\d{5,12}", 5, alone=LIKELY),
        *_labelled(4, 20, 3),
    ],
    "insurance_id": [
        Format(r"\d[A-Z][A-Z\d-]{9,11}", 2, presidio=("UsMbi",)),
        Format(r"[A-Z]\d{9}", 9, presidio=("DeHealthInsurance",)),
        *_labelled(5, 24, 3, "AuMedicare UsHealthInsuranceMemberId"),
    ],
    "vehicle_id": [
        Format(_VIN, 3, has_vin_check_digit, LIKELY),
        Format(_VIN, 3, lambda value: not value.isdigit()),
        Format(rf"{cue_pattern('plate_province')}[A-Z][ ·]?[A-Z\d]{{4,5}}\d", 1, alone=LIKELY),
        Format(
            r"(?<![A-Za-z])(?:[A-Z]{2}\d\d ?[A-Z]{3}|[A-ZÄÖÜ]{1,3}-[A-Z]{1,2}[ -]?\d{1,4}[EH]?"
            r"|[A-Z]{2} ?\d\d ?[A-Z]{1,2} ?\d{4})",
            1,
            presidio=("UkVehicleRegistration", "DeKfz", "InVehicleRegistration"),
        ),
        Format(  # California; France and Italy; Spain; the Netherlands and Portugal; Brazil
            r"(?<![A-Za-z])(?:[1-9][A-Z]{3}\d{3}|[A-Z]{2}[ -]?\d{3}[ -]?[A-Z]{2}"
            r"|\d{4}[ -]?[BCDF-HJ-NP-TV-Z]{3}|[A-Z\d]{1,3}-[A-Z\d]{2,3}-[A-Z\d]{1,2}"
            r"|[A-Z]{3}\d[A-Z]\d\d|[A-ZÄÖÜ]{1,3}-[A-Z]{1,2}\d{1,4}[EH]?)",
            1,
            is_plate,
        ),
        Format(_PLATE, 1, is_plate, generic=True),
        Format(_CODE, 1, is_plate, generic=True),
    ],
    "device_id": [
        Format(_HEX_GROUPS, 1, is_one_device, LABELLED, presidio=("MacAddress",)),
        Format(r"(?:35|86)[ -]?\d{6}[ -]?\d{6}[ -]?\d", 15, passes_luhn, LIKELY),  # an IMEI
        Format(
            r"(?<![A-Za-z])(?i:[\da-f]{8,40}(?:-[\da-f]{4,16}){0,4})",
            1,
            is_one_device,
            generic=True,
        ),
        *_labelled(8, 40, 2),
    ],
}


@cache
def formats(languages: tuple[str, ...] = ()) -> list[tuple[str, Format]]:
    """Each with its attribute. A text's further languages say whose bare phones to expect."""
    known = [(attribute, form) for attribute, own in _FORMATS.items() for form in own]
    if languages:
        shape = r"(?:\(\d{2,3}\) ?)?\d{2,11}(?:[ ./-]\d{2,8}){0,4}"
        national = Format(shape, 9, is_national_phone, POSSIBLE, presidio=_phones_of(languages))
        known.insert(1, ("phone", national))  # after those with a country code
    return known
