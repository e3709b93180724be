"""Field names: how they compare, and which are safe to print.

A key can itself be personal data, as in a map from email address to notes, or the first row
of a table that has no header.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_DATA = re.compile(r"\d{5}|\d\D\d+\D\d|@|^.{49}|(?:\S+\s+){5}", re.DOTALL)
_FULL_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+(?:,? [^\W\d_a-z][^\W\d_A-Z]+)+")
_HEADER_WORD = re.compile(
    r"\b(?:name|text|date|number|address|code|id|notes?|body|message|phone|email|birth|card|type"
    r"|question|answer|comments?|description|status|title|account|user|customer|content)\b",
    re.IGNORECASE,
)


def fold(name: object) -> str:
    return str(name).strip("\ufeff \t\xa0").lower()


def looks_like_data(name: str) -> bool:
    return bool(_DATA.search(name))


@lru_cache(maxsize=256)  # the same few keys come with every record
def is_printable(name: str) -> bool:
    if looks_like_data(name) or not name.isprintable():
        return False
    return not _FULL_NAME.fullmatch(name) or bool(_HEADER_WORD.search(name))


def printable(name: object, index: int) -> str:
    """The name, or its place among its siblings (`#3`) if it may be someone's data."""
    return str(name) if is_printable(str(name)) else f"#{index}"


def listed(names: Iterable[object], most: int = 20) -> str:
    shown = [printable(name, index) for index, name in enumerate(names, 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "") or "none"
