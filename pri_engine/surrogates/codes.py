"""Numbers and codes. Each keeps its length and its signs, and a right check digit stays right."""

import re
import string
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from ipaddress import IPv6Address
from typing import Any

from pri_engine.surrogates.draws import Speller, draws
from pri_engine.values import fold, squash
from pri_engine.values.numbers import read_phone

_SYMBOL = re.compile(r"[^\W_]")
_HEX = re.compile(r"[\da-f]{12,}")
_AMERICAN = re.compile(r"[2-9]\d\d[2-9]\d{6}")
_PREFIX = re.compile(r"\D{0,6}(?=(?:\D*\d){4})")
_IBAN = re.compile(r"[a-z]{2}\d\d[a-z\d]{11,30}")
_CHINESE_ID = re.compile(r"\d{6}(?:19|20)\d{9}[\dx]")
# By their length, the modules of python-stdnum for numbers that end in their check digit.
_CHECKED = {
    9: ("es.dni", "es.nie", "ca.sin", "nl.bsn", "pt.nif"),
    10: ("gb.nhs", "pl.nip"),
    11: ("de.idnr", "pl.pesel"),
    12: ("in_.aadhaar", "jp.in_"),
    15: ("fr.nir",),
    16: ("it.codicefiscale",),
}
_SHORTEST_CARD = 13
_MOST_DRAWS = 200


def scrambled(text: str, key: bytes, about: str = "") -> str:
    """Other digits for its digits, and other letters for its letters."""
    letters = "abcdef" if _HEX.fullmatch(text) else string.ascii_lowercase
    new = []
    for at, (old, draw) in enumerate(zip(text, draws(key, about + text, len(text)), strict=True)):
        if old.isdigit():  # a number that opened with 0, or did not, still does
            opens = at == 0 and len(text) > 1
            new.append(str(draw % 10) if not opens else old if old == "0" else str(1 + draw % 9))
        else:
            new.append(letters[draw % len(letters)] if old.isalpha() else old)
    return "".join(new)


def _respelled(old: str, new: str, key: bytes, spelling: str) -> str:
    """Puts the symbols of `new` where those of `old` stand. Both are squashed."""
    symbols = squash(spelling)
    if old in symbols:
        new = symbols.replace(old, new)
    elif old.endswith(symbols):  # without its prefix, or its zeros
        new = new[-len(symbols) :]
    else:
        new = scrambled(symbols, key)
    if spelling.isdigit() or len(_SYMBOL.findall(spelling)) != len(new):
        return new
    rest = iter(new)
    return _SYMBOL.sub(lambda at: next(rest).upper() if at[0].isupper() else next(rest), spelling)


def _code(make: Callable[[str, bytes], str], value: str, key: bytes) -> Speller | None:
    """None for a number that is written in words."""
    old = squash(value)
    return partial(_respelled, old, make(old, key), key) if any(map(str.isdigit, old)) else None


def secret(value: str, key: bytes) -> Speller | None:
    old = squash(value)
    return partial(_respelled, old, scrambled(old, key), key) if old else None


def _card(old: str, key: bytes) -> str:
    """The first two digits name the network."""
    return with_check_digits(old, old[:2] + scrambled(old[2:], key))


def _ssn(old: str, key: bytes) -> str:
    if len(old) != 9:
        return scrambled(old, key)
    area, group, serial = draws(key, old, 3)
    return f"{100 + area % 566}{1 + group % 99:02}{1 + serial % 9999:04}"


def _identifier(old: str, key: bytes) -> str:
    if _IBAN.fullmatch(old):
        return with_check_digits(old, old[:4] + scrambled(old[4:], key))
    if _CHINESE_ID.fullmatch(old):  # a place, a date of birth, a serial number and a check digit
        year, month, day, serial = draws(key, old, 4)
        new = (
            f"{old[:2]}0101{1950 + year % 50}{1 + month % 12:02}{1 + day % 28:02}{serial % 1000:03}"
        )
        return with_check_digits(old, new + "0")
    if scheme := _scheme(old):  # its letters may come from a name, and its digits must be a date
        for attempt in range(_MOST_DRAWS):
            if scheme.is_valid(new := with_check_digits(old, scrambled(old, key, str(attempt)))):
                return new
    # Letters before a number say what kind it is, as in EMP-104233.
    prefix = match[0] if (match := _PREFIX.match(old)) and not _HEX.fullmatch(old) else ""
    return with_check_digits(old, prefix + scrambled(old[len(prefix) :], key))


card = partial(_code, _card)
ssn = partial(_code, _ssn)
identifier = partial(_code, _identifier)


@cache
def _stdnum(name: str) -> Any:
    return import_module(f"stdnum.{name}")


def with_check_digits(old: str, new: str) -> str:
    """`new`, made to pass the check that `old` is under. Both are squashed."""
    if _IBAN.fullmatch(old):
        return new[:2] + str(_stdnum("iban").calc_check_digits(new)) + new[4:]
    if _CHINESE_ID.fullmatch(old):
        return new[:-1] + str(_stdnum("cn.ric").calc_check_digit(new)).lower()
    if scheme := _scheme(old):
        if hasattr(scheme, "calc_check_digits") and new.isdecimal():
            return new[:-2] + str(scheme.calc_check_digits(new))
        last = string.digits if old[-1].isdigit() else string.ascii_lowercase
        return next(filter(scheme.is_valid, (new[:-1] + one for one in last)), new)
    if len(old) >= _SHORTEST_CARD and old.isdecimal():  # a card, or a phone's IMEI
        return new[:-1] + str(_stdnum("luhn").calc_check_digit(new[:-1]))
    return new


def _scheme(number: str) -> Any:
    schemes = map(_stdnum, _CHECKED.get(len(number), ()))
    return next((one for one in schemes if one.is_valid(number)), None)


def phone(value: str, key: bytes) -> Speller | None:
    """The last seven digits change, so that it is still a mobile or a landline of its country."""
    country, national = read_phone(value)
    old = national[-10:]  # a prefix is not always known for what it is
    if not old.isdigit():
        return None
    may_be_american = country == "1" or not (country or squash(value).startswith("0"))
    if may_be_american and _AMERICAN.fullmatch(old):  # 555 is given to almost no one
        new = f"{old[:3]}555{draws(key, old, 1)[0] % 10_000:04}"
    else:
        new = old[:-7] + scrambled(old[-7:], key, old)
    return partial(_respelled, old, new, key)


def ip(value: str, key: bytes) -> Speller:
    """From the ranges that are set aside for tests and for documentation."""
    parts = draws(key, fold(value), 6)
    if value.count(":") > 1:
        new = str(IPv6Address("2001:db8:" + ":".join(f"{part:x}" for part in parts)))
    else:
        new = f"198.{18 + parts[0] % 2}.{parts[1] % 256}.{1 + parts[2] % 254}"
    return lambda _: new
