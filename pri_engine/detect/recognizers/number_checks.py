"""Whether a string of the right shape could really be a number of some kind."""

import importlib
import re
from collections.abc import Callable
from operator import mul

from pri_engine import lang

Check = Callable[[str], bool]

EXTENSION = rf"(?: ?{lang.pattern('values', 'extension')}\.? ?\d{{1,6}})"
_AMOUNT = re.compile(r"\d{1,3}(?:\.\d{3})+|[1-9]\d?(?: \d{3}){3}|.*[ .0]000")
_DATE = re.compile(r"(?:19|20)\d\d([-/.])\d\d?\1\d\d?\b|\d\d?([-/.])\d\d?\2(?:19|20)\d\d\b")


def digits_of(value: str) -> str:
    return "".join(filter(str.isdigit, value))


def stdnum(module: str) -> Check:
    """A check of python-stdnum's, imported when it is first needed."""
    return lambda value: importlib.import_module(f"stdnum.{module}").is_valid(value)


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


def passes_luhn(value: str) -> bool:
    return stdnum("luhn")(digits_of(value))


def has_an_issuer(value: str) -> bool:
    """One in ten timestamps and serial numbers passes the check digit too."""
    return bool(
        re.fullmatch(
            r"4\d{12,}|(?:5[0-8]|2[2-7]|3[04-9]|6\d)\d{12,}|(?:1800|2131)\d+", digits_of(value)
        )
    )


def is_card_that_presidio_lacks(value: str) -> bool:
    """Mastercard's 2-series, Maestro, Mir, and numbers of up to 19 digits."""
    is_lacking = value.startswith(("2", "56", "57", "58")) or len(digits_of(value)) > 17
    return is_lacking and has_an_issuer(value) and passes_luhn(value)


def is_phone(value: str) -> bool:
    return sized(7, 15)(re.sub(f"{EXTENSION}$", "", value))


def is_national_phone(value: str) -> bool:
    """Without a prefix to mark it, a round or dotted number is more often an amount."""
    return sized(9, 11)(value) and not _AMOUNT.fullmatch(value)


def has_731_check_digit(value: str) -> bool:
    total = sum(int(symbol, 36) * (7, 3, 1)[i % 3] for i, symbol in enumerate(value[:-1]))
    return total % 10 == int(value[-1])


def has_vin_check_digit(value: str) -> bool:
    """As North America and China require. Elsewhere a VIN needs some word of a vehicle."""
    weights = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
    worth = ("0123456789.ABCDEFGH..JKLMN.P.R..STUVWXYZ".index(symbol) % 10 for symbol in value)
    total = sum(map(mul, weights, worth))
    return value[8] == "0123456789X"[total % 11] and not value.isdigit()


def is_plate(value: str) -> bool:
    """Or a VIN. A year or a price beside the word "plate" is neither."""
    size, digits = sum(map(str.isalnum, value)), len(digits_of(value))
    return (4 <= size <= 10 and 0 < digits < size) or size == 17


def is_one_device(value: str) -> bool:
    """Not all zeros, the broadcast address or a manual's example."""
    symbols = "".join(filter(str.isalnum, value.lower()))
    return len(set(symbols)) > 2 and symbols not in ("001122334455", "0123456789ab")
