"""Which conversation a row belongs to, in exports that give each turn or exchange a row."""

import re
from collections.abc import Mapping
from typing import Any

from pri_engine.records.names import fold
from pri_engine.records.shapes import find_field, value_at
from pri_engine.records.values import as_text, is_nested

# The narrowest first: a session may hold several conversations.
_USUAL = (
    "conversationid convid convoid conversationuuid chatid dialogueid dialogid threadid "
    "messagetreeid ticketid sessionid"
).split()
_CONTAINERS = ("metadata", "meta", "extra", "info")
_NO_VALUE = frozenset({"", "none", "null", "nan", "n/a", "na", "-", "unknown"})


def conversation_id(row: Mapping[str, Any], name: str | None = None) -> str | None:
    """The value of the field `name`, or else of one with a usual name. None if there is none."""
    if name is not None:
        path = find_field(row, name)
        return None if path is None else _as_id(value_at(row, path))
    inner = [v for key, v in row.items() if fold(key) in _CONTAINERS and isinstance(v, Mapping)]
    given = {
        re.sub(r"[\W_]", "", fold(key)): id
        for level in (*inner, row)
        for key, value in level.items()
        if fold(key).endswith("id") and (id := _as_id(value))
    }
    return next((given[key] for key in _USUAL if key in given), None)


def _as_id(value: Any) -> str | None:
    text = "" if is_nested(value) else as_text(value).strip()
    return None if text.lower() in _NO_VALUE else text
