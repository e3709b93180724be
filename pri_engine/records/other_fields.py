"""The texts of a row that lie outside its record's shape, such as an agent's notes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch

from pri_engine.errors import InputError
from pri_engine.records.limits import MAX_DEPTH, TOO_DEEP
from pri_engine.records.model import Record
from pri_engine.records.names import printable
from pri_engine.records.values import as_text, holds_text, is_file

# One word in these labels the record, a message or a tool. A model called Claude is nobody.
_LABEL_FIELD = re.compile(
    r"^(?:messages|conversations?|contents|input|tools|prompt|completion|chosen|rejected"
    r"|\w*preferred_output)\..*\.(?:from|name)$"
    r"|(?:^|[._])(?:role|type|model|source|dataset|split|task|topic|category|domain|lang(?:uage)?)$",
    re.IGNORECASE,
)
_ONE_WORD = re.compile(r"[A-Za-z][A-Za-z_/-]*(?:\d{1,2}(?!\d)[A-Za-z_./-]*){0,3}")


def with_other_fields(
    record: Record, exclude: Sequence[str] = (), *, handles: bool = False
) -> Record:
    """The record with all of its row's text among its fields, and its hash unchanged.

    `exclude` holds fields' names, or patterns like `meta.*`. Left `unscanned` are those of them
    that hid some text, and the fields that are not text.
    `handles` keeps labels of several words: most are like find_order, but some like maya_okafor.
    """
    scanned, others, unread = {"", *record.fields.values()}, {}, []
    for name, value in _leaves("", record.row, 0):
        if exclude and (pattern := exclusion_of(name, exclude)):
            unread += [pattern] if holds_text(value) and value not in scanned else []
        elif is_file(value):
            unread.append(re.sub(r"\.\d+\b", ".*", name))
        elif (text := as_text(value)) not in scanned and not _is_label(name, text, handles):
            others[f"{name}.whole" if name in record.fields else name] = text
    return replace(
        record, fields={**record.fields, **others}, unscanned=tuple(dict.fromkeys(unread))
    )


def exclusion_of(field: str, exclude: Sequence[str]) -> str | None:
    """The name or pattern that leaves out this field, or one that it lies in."""
    return next((one for one in exclude if fnmatch(f"{field}.".lower(), f"{one}.*".lower())), None)


def _is_label(name: str, text: str, handles: bool) -> bool:
    is_label = _LABEL_FIELD.search(name) and _ONE_WORD.fullmatch(text)
    return bool(is_label) and not (handles and re.search("[a-z][A-Z_.-]", text))


def _leaves(name: str, value: object, depth: int) -> Iterator[tuple[str, object]]:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, Mapping):
        for index, (key, item) in enumerate(value.items(), 1):
            shown = printable(key, index, nested=depth > 0)
            path = f"{name}.{shown}" if depth else shown
            if shown != str(key):
                yield f"{path}.key", key
            yield from _leaves(path, item, depth + 1)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            if not isinstance(item, float) or item.is_integer():  # an embedding is no text
                yield from _leaves(f"{name}.{index}", item, depth + 1)
    elif not isinstance(value, bool):
        yield name, value
