"""Chat messages in OpenAI's and ShareGPT's forms, with content parts and tool calls."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records.limits import TOO_DEEP
from pri_engine.records.names import fold, printable
from pri_engine.records.values import as_text, holds_text, is_nested

_PROGRAM_NAME = re.compile(r"[a-z][A-Za-z]*(?:[_.-]+[a-zA-Z]+\d?)*|(?:[A-Z][a-z]+){2,}")

_ROLE_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "text", "parts")
ROLE_ALIASES = {"human": "user", "gpt": "assistant", "bot": "assistant", "model": "assistant"}
_USUAL_ROLES = ("user", "assistant", "system", "developer", "tool", "function", "agent", "customer")
_CALL_KEYS = ("tool_calls", "function_call")
_ASIDE_KEYS = ("reasoning_content", "reasoning", "thinking", "refusal")
_BOOKKEEPING_KEYS = ("id", "tool_call_id", "type", "name")
_TOOL_PART_KEYS = ("input", "arguments", "content", "output", "thinking")


class Passage(NamedTuple):
    """One scanned text. Without a role it is no turn: a tool call, or a speaker's name."""

    field: str
    role: str | None
    text: str


@dataclass
class Reading:
    """The texts of one record so far, and the names of the fields that were passed over."""

    passages: list[Passage] = field(default_factory=list)
    unscanned: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """Texts that are scanned, but are no part of the hash: the name of a speaker or a tool."""


def is_conversation(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(
        isinstance(item, Mapping) and any(fold(key) in _ROLE_KEYS for key in item) for item in value
    )


def read_messages(name: str, messages: Any, reading: Reading) -> None:
    for index, message in enumerate(messages):
        if isinstance(message, Mapping):
            _read_message(name, index, message, reading)
        elif message is not None:
            reading.passages.append(Passage(f"{name}.{index}.content", "user", _flat(message)))


def _read_message(name: str, index: int, message: Mapping[Any, Any], reading: Reading) -> None:
    entries = [(fold(key), value) for key, value in message.items() if value is not None]
    role = next((fold(value) for key, value in entries if key in _ROLE_KEYS), "user")
    role = ROLE_ALIASES.get(role, role)
    where = f"{name}.{index}"
    content: list[str] = []
    asides: list[tuple[str, str]] = []
    for key, value in entries:
        is_label = key in _ROLE_KEYS or (key == "name" and role != "user")
        if is_label and not _is_programs_word(label := _flat(value)):
            reading.labels[f"{where}.{key}"] = label
    for place, (key, value) in enumerate(entries, 1):
        if key in _CONTENT_KEYS:
            content += _content(value, f"{name}.*.content", reading)
        elif key in _CALL_KEYS:
            asides += _tool_arguments(f"{where}.{key}", value)
        elif key in _ASIDE_KEYS or (key == "name" and role == "user"):
            asides.append((f"{where}.{key}", _flat(value)))
        elif key not in _ROLE_KEYS + _BOOKKEEPING_KEYS and holds_text(value):
            reading.unscanned.append(f"{name}.*.{printable(key, place, nested=True)}")
    reading.passages.append(Passage(f"{where}.content", role, _joined(content)))
    reading.passages += (Passage(path, None, text) for path, text in asides)


def _is_programs_word(label: str) -> bool:
    """Such as `human` or `find_order`."""
    return fold(label) in (*ROLE_ALIASES, *_USUAL_ROLES) or bool(_PROGRAM_NAME.fullmatch(label))


def _content(value: Any, name: str, reading: Reading) -> Iterator[str]:
    for part in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(part, Mapping):
            yield _flat(part)
            continue
        entries = {fold(key): item for key, item in part.items() if item is not None}
        if "type" not in entries and "text" not in entries:  # a tool's result, as an object
            yield _flat(part)
            continue
        for place, (key, item) in enumerate(entries.items(), 1):
            if key == "text" or key in _TOOL_PART_KEYS:
                yield _flat(item)
            elif key not in (*_BOOKKEEPING_KEYS, "tool_use_id") and holds_text(item):
                reading.unscanned.append(f"{name}.{printable(key, place, nested=True)}")


def _joined(parts: list[str]) -> str:
    """Parts in order, with a line break only where two words would otherwise run together."""
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and not pieces[-1][-1].isspace() and not part[0].isspace():
            pieces.append("\n")
        pieces.append(part)
    return "".join(pieces)


def _tool_arguments(name: str, calls: Any) -> Iterator[tuple[str, str]]:
    many = isinstance(calls, list | tuple)
    for index, call in enumerate(calls if many else [calls]):
        path, value = f"{name}.{index}" if many else name, call
        for key in ("function", "arguments"):
            if isinstance(value, Mapping) and value.get(key) is not None:
                path, value = f"{path}.{key}", value[key]
        yield path, _flat(value)


def _flat(value: Any) -> str:
    """An object as JSON text, the form in which a model reads or writes it."""
    if not is_nested(value):
        return as_text(value)
    try:
        return as_text(json.dumps(value, ensure_ascii=False, default=as_text))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
