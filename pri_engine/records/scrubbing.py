"""The texts of a data set that lie outside its rows: titles, a README, metadata, file names."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pri_engine.encoding import encoding_of
from pri_engine.records.names import is_field_name

Scrub = Callable[[str], str]
"""Gives the text to write in such a text's place."""

# What Hugging Face and pandas need to load the data. To a scrub, `List` may look like a surname.
_STRUCTURE = ("_type", "dtype", "numpy_type", "pandas_type", "_data_files", "_fingerprint")


def unchanged(text: str) -> str:
    return text


def scrubbed_name(name: str, scrub: Scrub) -> str:
    """A column's name or a key, which is left alone if it is a usual one."""
    return name if is_field_name(name) else scrub(name)


def scrubbed_bytes(data: bytes, scrub: Scrub) -> bytes:
    """A whole small file, or an entry of metadata. JSON stays valid."""
    encoding = encoding_of(data)
    text = data.decode(encoding, "surrogateescape")
    if "\0" in text:  # no text, but a checksum or the like
        return data
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict | list):
            new = _scrubbed_json(value, scrub)
            return data if new == value else json.dumps(new).encode()
    return data if (new := scrub(text)) == text else new.encode("utf-8", "surrogateescape")


def _scrubbed_json(value: Any, scrub: Scrub) -> Any:
    if isinstance(value, list):
        return [_scrubbed_json(item, scrub) for item in value]
    if not isinstance(value, dict):
        return scrub(value) if isinstance(value, str) else value
    new = {
        scrubbed_name(key, scrub): item if key in _STRUCTURE else _scrubbed_json(item, scrub)
        for key, item in value.items()
    }
    if value.get("_type") == "ClassLabel" and isinstance(value.get("names"), list):
        # Rows refer to a label by its position, and no two may have the same name.
        pairs = enumerate(zip(value["names"], new["names"], strict=True))
        new["names"] = [old if old == name else f"{name} {at}" for at, (old, name) in pairs]
    return new
