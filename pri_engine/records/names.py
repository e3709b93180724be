"""Field names: how they compare, and which are safe to print.

A key can itself be personal data, as in a map from email address to notes, or the first row
of a table that has no header.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from pri_engine import lang

_DATA = re.compile(r"\d{5}|\d\D\d+\D\d|@|^.{49}|(?:\S+\s+){5}", re.DOTALL)
_FULL_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+(?:,? [^\W\d_a-z][^\W\d_A-Z]+)+")
# Looser than _FULL_NAME: O'Brien, van der Sluys and, where keys may be data, any letter case.
_PART = r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?"
_WORDS = re.compile(rf"{_PART}(?:,? {_PART}){{1,3}}")
_HAN_NAME = re.compile("[\u4e00-\u9fff]{2,3}")
_HANGUL_NAME = re.compile("[\uac00-\ud7a3]{3}")


def fold(name: object) -> str:
    return str(name).strip("\ufeff \t\xa0").lower()


def looks_like_data(name: str) -> bool:
    return bool(_DATA.search(name))


@lru_cache(maxsize=256)  # the same few keys come with every record
def is_plain_key(name: str) -> bool:
    """Any other key is read as one of the record's texts, so its hash depends on this rule."""
    if looks_like_data(name) or not name.isprintable():
        return False
    words = re.findall(r"\w+", name.lower())
    return not _FULL_NAME.fullmatch(name) or not lang.words("columns", "plain").isdisjoint(words)


def _field_words(name: str) -> list[bool]:
    """For each word of a name, whether it is usual in the names of fields."""
    words = re.findall(r"[^\W\d_A-Z]+|[A-Z]+[a-z]*", name)
    usual = lang.words("columns", "field")
    return [not usual.isdisjoint({w.lower(), w.lower().removesuffix("s")}) for w in words]


@lru_cache(maxsize=256)
def is_printable(name: str, nested: bool = False) -> bool:
    if not is_plain_key(name) or (nested and _is_east_asian_name(name)):
        return False
    capitalised = all(word[:1].isupper() for word in (name, name.rpartition(" ")[2]))
    if _WORDS.fullmatch(name) and (nested or (capitalised and not name.isupper())):
        return any(_field_words(name))
    return True


def _is_east_asian_name(name: str) -> bool:
    if _HAN_NAME.fullmatch(name):
        return name[0] in lang.words("columns", "surname")
    return bool(_HANGUL_NAME.fullmatch(name))


def printable(name: object, index: int, nested: bool = False) -> str:
    """The name, or its place among its siblings (`#3`) if it may be someone's data."""
    return str(name) if is_printable(str(name), nested) else f"#{index}"


def listed(names: Iterable[object], most: int = 20) -> str:
    shown = [printable(name, index) for index, name in enumerate(names, 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "") or "none"


def listed_keys(keys: Iterable[object]) -> str:
    """For the error in a score. Without a header, a table's keys are its first row's values."""
    return listed(key if is_field_name(str(key)) else f"#{at}" for at, key in enumerate(keys, 1))


def is_field_name(name: str) -> bool:
    """Whether it is made of the words that fields are usually named with."""
    usual = _field_words(name) if not looks_like_data(name) else []
    return any(usual) and (all(usual) or " " not in name)
