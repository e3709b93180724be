"""Finds the prompt and the answer in a row, by its keys or by the fields that the user named."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records.assembly import assemble, parts_of
from pri_engine.records.blocks import entries_of
from pri_engine.records.chat import RowReading, Said, is_conversation, read_messages
from pri_engine.records.json_rows import parse_json
from pri_engine.records.limits import MAX_RECORD_CHARS, TOO_LARGE
from pri_engine.records.model import Record
from pri_engine.records.names import fold, listed_keys, printable
from pri_engine.records.values import as_text, holds_text, is_nested, keyed_leaves, leaves

ALL_FIELDS = "*"
UNNAMED_COLUMN = "column_"
# Under the bare name `id`, detectors would take any number for a serial number.
ID_FIELD = "id.value"


class _Shape(NamedTuple):
    keys: tuple[str, ...]
    """In reading order. The last holds the answer."""
    required: frozenset[str]


_SHAPES = (
    _Shape(("system", "prompt", "rejected"), frozenset({"rejected"})),
    _Shape(("system", "prompt", "completion"), frozenset({"prompt", "completion"})),
    _Shape(("system", "messages"), frozenset({"messages"})),
    _Shape(("system", "history", "question", "answer"), frozenset({"question", "answer"})),
    _Shape(
        ("system", "history", "instruction", "input", "output"),
        frozenset({"instruction", "output"}),
    ),
    _Shape(("text",), frozenset({"text"})),
    _Shape(("system", "contents"), frozenset({"contents"})),  # Gemini
    _Shape(("input", "non_preferred_output"), frozenset({"non_preferred_output"})),  # OpenAI
)
# Tried only where no other shape fits: a row that was read as another keeps its hash.
_INPUT_OUTPUT = _Shape(("system", "history", "input", "output"), frozenset({"input", "output"}))
_PREFERRED = ("chosen", "preferred_output")
_MESSAGE_LISTS = ("messages", "contents", "preferred_output", "non_preferred_output")
_KNOWN_KEYS = frozenset(_PREFERRED).union(*(shape.keys for shape in _SHAPES))
# An id that may be an email address, a name, a card or a formatted number.
TELLING_ID = re.compile(r"[@ ]|^[+(]|^\d{2,4}(?:[-.]\d{1,4}){2,3}$|^[3-6]\d{14,15}$")
_BLOCK_LABEL = re.compile(r"\.(?:type|role)$")
_SYNONYMS = {
    **dict.fromkeys(("conversations", "conversation"), "messages"),
    **dict.fromkeys(("systeminstruction", "system_instruction"), "system"),
}


def names_a_shape(columns: Iterable[str], fields: Sequence[str]) -> bool:
    """Whether a table with these columns could be read."""
    keys = {fold(column) for column in columns}
    if fields:
        return ALL_FIELDS not in fields and any(fold(name) in keys for name in fields)
    keys = {_SYNONYMS.get(key, key) for key in keys}
    return any(shape.required <= keys for shape in (*_SHAPES, _INPUT_OUTPUT))


def known_columns(columns: Iterable[str]) -> int:
    return sum(fold(column) in ("id", *_KNOWN_KEYS, *_SYNONYMS) for column in columns)


def record_id(row: Any, position: int) -> str:
    if not isinstance(row, Mapping):
        return str(position)
    value = row.get("id")
    if value is None:
        value = next((item for key, item in row.items() if fold(key) == "id"), None)
    return (not is_nested(value) and as_text(value).strip()) or str(position)


def to_record(
    row: str | Mapping[str, Any], position: int = 1, fields: Sequence[str] = (), location: str = ""
) -> Record:
    """Raises InputError if the row has no known shape and `fields` names none of its keys."""
    if isinstance(row, str):
        row = {"text": row}
    if not isinstance(row, Mapping):
        raise InputError('a record must be an object such as {"text": "..."}')
    if not fields and row and all(str(key).startswith(UNNAMED_COLUMN) for key in row):
        fields = [ALL_FIELDS]  # a table without a header
    reading = RowReading()
    others: list[Said] = []
    if fields:
        is_chat = _read_named(row, fields, reading)
    else:
        is_chat, others = _read_shape(row, reading)
    id, texts = record_id(row, position), _texts(reading.said + others)
    if TELLING_ID.search(id):
        texts[ID_FIELD] = id
    if sum(map(len, texts.values())) > MAX_RECORD_CHARS:
        raise InputError(TOO_LARGE)
    conversation, prompt, answer, trailing = assemble(reading.said, is_chat)
    beside = [part for one in others for part in parts_of(one, bool(is_chat or prompt), 0)]
    chosen = [one.turn.content for one in others if one.field.startswith(_PREFERRED)]
    return Record(
        id=id,
        fields=texts,
        prompt=prompt,
        answer_field=answer,
        is_chat=is_chat,
        chosen=chosen[-1] if chosen and chosen[-1] else None,
        trailing=trailing,
        unscanned=tuple(dict.fromkeys(reading.unscanned)),
        row=row,
        location=location,
        conversation=conversation,
        parts={part.field: part for part in (*conversation.parts, *beside)},
    )


def _texts(said: Sequence[Said]) -> dict[str, str]:
    """In reading order, with speakers' names last, where they part no question from its answer."""
    texts: dict[str, str] = {}
    labels: dict[str, str] = {}
    for one in said:
        texts[one.field] = one.turn.content
        for aside in one.asides:
            (texts if aside.is_hashed else labels)[aside.field] = aside.text
    return {field: text for field, text in (texts | labels).items() if text}


def _read_shape(row: Mapping[str, Any], reading: RowReading) -> tuple[bool, list[Said]]:
    """Returns whether it is a chat, and the texts of known keys outside the chosen shape."""
    known: dict[str, Any] = {}
    for index, (key, value) in enumerate(row.items(), 1):
        name = fold(key)
        name = _SYNONYMS.get(name, name)
        is_known = name in _KNOWN_KEYS
        if name in ("history", "contents"):  # one that is no list is a column like any other
            is_known = isinstance(value := _parsed_cell(value), list | tuple)
        if is_known and not (name in known and _is_filled(known[name])):
            known[name] = value
        elif (name != "id" or is_nested(value)) and holds_text(value):
            reading.unscanned.append(printable(key, index))
    shape = _shape_of(known, reading.unscanned)
    if shape is None:
        raise InputError(
            f"no known shape has text in the fields {listed_keys(row)}. Name those to scan with "
            "--field NAME, or scan them all with --field '*'"
        )
    is_chat = False
    for key in shape.keys:
        role = "assistant" if key == shape.keys[-1] else "system" if key == "system" else "user"
        if key in known or role == "assistant":
            is_chat |= _read_value(key, known.pop(key, None), role, reading)
    others = RowReading([], reading.unscanned)
    for key in sorted(known):
        _read_value(key, known[key], "assistant", others)
    has_system = any(one.turn.role == "system" and one.turn.content for one in reading.said)
    return is_chat or has_system, others.said


def _parsed_cell(value: Any) -> Any:
    """A table's cell holds a list as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(InputError):
            return parse_json(value)
    return value


def _is_filled(value: Any) -> bool:
    return bool(value if is_nested(value) else as_text(value))


def _shape_of(known: Mapping[str, Any], unscanned: Collection[str]) -> _Shape | None:
    filled = frozenset([key for key, value in known.items() if _is_filled(value)])
    null = frozenset([key for key, value in known.items() if value is None])
    return _best_shape(frozenset(known), filled, null, bool(unscanned))


@lru_cache(maxsize=256)
def _best_shape(
    keys: frozenset[str], filled: frozenset[str], null: frozenset[str], unscanned: bool
) -> _Shape | None:
    complete = [shape for shape in _SHAPES if shape.required <= keys]
    # Exports of mixed data carry every shape's columns, with nulls in those that do not apply.
    for shape in complete:
        if shape.keys[-1] in filled:
            return shape
    for shape in complete if unscanned else (*complete, *_SHAPES):
        if filled.intersection(shape.keys):
            return shape
    # A null where the text should be, beside other text, most likely means a renamed column.
    if complete and not (unscanned and complete[0].keys[-1] in null):
        return complete[0]
    return _INPUT_OUTPUT if _INPUT_OUTPUT.required <= keys - null else None


def _read_value(name: str, value: Any, role: str, reading: RowReading) -> bool:
    """Add the texts of one field, and return whether it was a conversation."""
    if name == "messages" and isinstance(value, str) and value.lstrip().startswith("["):
        value = parse_json(value)  # a table's cell
    if isinstance(value, str):
        reading.add(name, role, as_text(value))
        return False
    if is_conversation(value) or (name in _MESSAGE_LISTS and isinstance(value, list | tuple)):
        read_messages(name, value, reading)
        return True
    if name == "history" and isinstance(value, list | tuple):
        return _read_history(value, reading)
    if name == "input" and is_conversation((entries := entries_of(value)).get("messages")):
        read_messages("input.messages", entries.pop("messages"), reading)
        reading.unscanned += _passed_over(entries, (), set(), "input.")
        return True
    for path, text in list(leaves(name, value)) or [(name, "")]:
        if not (name == "system" and _BLOCK_LABEL.search(path)):
            reading.add(path, role, text)
    return False


def _read_history(exchanges: Sequence[Any], reading: RowReading) -> bool:
    """Alpaca's earlier exchanges: pairs of what the user said and what the assistant replied."""
    before = len(reading.said)
    for number, exchange in enumerate(exchanges):
        for at, (path, text) in enumerate(leaves(f"history.{number}", exchange)):
            is_pair = isinstance(exchange, list | tuple)
            is_reply = (
                path.endswith(".1") if is_pair else (at if is_nested(exchange) else number) % 2
            )
            reading.add(path, "assistant" if is_reply else "user", text)
    return len(reading.said) > before


def _read_named(row: Mapping[str, Any], fields: Sequence[str], reading: RowReading) -> bool:
    if ALL_FIELDS in fields:
        for index, (key, value) in enumerate(row.items(), 1):
            if fold(key) != "id":
                for field, text in keyed_leaves("", key, index, value):
                    reading.add(field, "user", text)
        return False
    is_chat, found = False, set[tuple[Any, ...]]()
    for name in dict.fromkeys(fields):
        if (path := find_field(row, name)) is not None:
            found.add(path)
            role = "assistant" if name == fields[-1] else "user"
            is_chat |= _read_value(name, value_at(row, path), role, reading)
        else:
            reading.unscanned.append(f"--field {name} (no such field)")
    if not found:
        raise InputError(f"has none of the fields {', '.join(fields)}; it has {listed_keys(row)}")
    reading.unscanned += _passed_over(row, (), found, "")
    return is_chat


def find_field(value: Any, name: str) -> tuple[Any, ...] | None:
    """The keys that lead to a dotted name, in any letter case. A key may itself hold dots."""
    if isinstance(value, Mapping) and name in value:
        return (name,)
    name = fold(name)
    for key, item in _entries(value):
        if name == fold(key):
            return (key,)
        if name.startswith(f"{fold(key)}.") and (
            rest := find_field(item, name[len(fold(key)) + 1 :])
        ):
            return (key, *rest)
    return None


def _entries(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        return value.items()
    return enumerate(value) if is_nested(value) else ()


def value_at(value: Any, path: tuple[Any, ...]) -> Any:
    for key in path:
        value = value[key]
    return value


def _passed_over(
    value: Any, path: tuple[Any, ...], read: set[tuple[Any, ...]], prefix: str
) -> Iterable[str]:
    for index, (key, item) in enumerate(_entries(value), 1):
        here, name = (*path, key), prefix + printable(key, index)
        if here in read or fold(name) == "id":
            continue
        if any(other[: len(here)] == here for other in read):
            yield from _passed_over(item, here, read, f"{name}.")
        elif holds_text(item):
            yield name
