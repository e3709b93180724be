"""Turns the values in a row into text, whatever type the file gave them."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeGuard

from pri_engine.encoding import encoding_of
from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_DEPTH, TOO_DEEP
from pri_engine.records.names import is_plain_key, printable
from pri_engine.records.rows import as_unicode

_NESTED = (dict, list, tuple, Mapping)  # the abstract class is slow to test, so it goes last
_NOT_TEXT = re.compile("[\0-\x08\udc80-\udcff]")
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]+;base64,")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_nested(value: Any) -> bool:
    return not isinstance(value, str) and isinstance(value, _NESTED)


def is_binary(value: object) -> TypeGuard[bytes]:
    """Whether these are the bytes of an image or the like, and not of a text."""
    if not isinstance(value, bytes):
        return False
    return bool(_NOT_TEXT.search(value.decode("utf-8", "surrogateescape")))


def is_file(value: object) -> bool:
    """An image or the like, as bytes or as a data URL."""
    return bool(_EMBEDDED_FILE.match(value)) if isinstance(value, str) else is_binary(value)


def as_text(value: Any) -> str:
    """A single value as text. Null is empty, and a whole number keeps all of its digits."""
    if isinstance(value, str):
        # Half an emoji, left by a cut in UTF-16, cannot be written out. The length stays.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return as_unicode(value.decode(encoding_of(value), "surrogateescape"))
    return str(value)


def leaves(name: str, value: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
    """Every non-empty text in or under `value`, named by its dotted path."""
    if not is_nested(value):
        if text := as_text(value):
            yield name, text
    elif depth >= MAX_DEPTH:
        raise InputError(TOO_DEEP)
    elif isinstance(value, Mapping):
        for index, (key, item) in enumerate(value.items(), 1):
            yield from keyed_leaves(f"{name}.", key, index, item, depth + 1)
    else:
        for index, item in enumerate(value):
            yield from leaves(f"{name}.{index}", item, depth + 1)


def keyed_leaves(
    prefix: str, key: Any, index: int, value: Any, depth: int = 1
) -> Iterator[tuple[str, str]]:
    """As `leaves`, but a key that may be personal data is scanned, and left out of the path."""
    shown = printable(key, index, nested=depth > 1)
    if not is_plain_key(str(key)):
        yield f"{prefix}{shown}.key", as_text(key)
    yield from leaves(prefix + shown, value, depth)


def holds_text(value: Any, depth: int = 1) -> bool:
    """Whether `value` could hold personal data: any text, or a number as long as a postal code."""
    if isinstance(value, str):
        return bool(value.strip())
    if isinstance(value, int | float):
        return abs(value) >= 10_000
    if not isinstance(value, _NESTED):
        return bool(value) if isinstance(value, bytes) else value is not None
    if depth >= MAX_DEPTH:
        raise InputError(TOO_DEEP)
    items = value if isinstance(value, list | tuple) else value.values()
    return any(holds_text(item, depth + 1) for item in items)
