"""A record as the messages that a chat template takes, with tools, tool calls and reasoning."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from pri_engine.records import Record
from pri_engine.records.chat import ROLE_ALIASES
from unlearn_plugin.data.speakers import Speaker

Message = Mapping[str, object]

_ROLE_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "text", "parts")
_COLUMNS = {"conversation": "messages", "conversations": "messages"}
_BY_ROLE = {
    "assistant": Speaker.ASSISTANT,
    "function_call": Speaker.TOOL_CALL,
    **dict.fromkeys(("system", "developer"), Speaker.SYSTEM),
    **dict.fromkeys(("tool", "function", "observation", "ipython"), Speaker.TOOL_RESULT),
}
_BY_KEY = {
    **dict.fromkeys(("tool_calls", "function_call"), Speaker.TOOL_CALL),
    **dict.fromkeys(("reasoning_content", "reasoning", "thinking"), Speaker.REASONING),
}


class Part(NamedTuple):
    """Where one of the record's fields stands among the messages."""

    field: str
    speaker: Speaker
    message: int
    path: tuple[str, ...] = ("content",)


@dataclass(frozen=True)
class Conversation:
    messages: Sequence[Message]
    parts: Sequence[Part]
    options: Mapping[str, object]
    """The chat template's other arguments, such as `tools`."""

    def part(self, field: str) -> Part | None:
        return next((part for part in self.parts if part.field == field), None)

    def through(self, message: int) -> "Conversation":
        parts = [part for part in self.parts if part.message <= message]
        return replace(self, messages=self.messages[: message + 1], parts=parts)

    def with_text(self, part: Part, text: str) -> "Conversation":
        messages = list(self.messages)
        messages[part.message] = _replaced(messages[part.message], part.path, text)  # type: ignore[call-overload]
        return replace(self, messages=messages)

    def with_parsed_arguments(self) -> "Conversation":
        """OpenAI's format has a tool's arguments as JSON text. Some templates need an object."""
        text = json.dumps(self.messages, default=str)
        return replace(self, messages=json.loads(text, object_hook=_parse_arguments))


def conversation_of(record: Record, *, verbatim: bool = False) -> Conversation:
    """`verbatim` leaves messages as they are spelled, as TRL does."""
    columns = dict(_chat_columns(record.row)) if record.is_chat else {}
    messages: list[Message] = []
    parts: list[Part] = []
    said = {turn.content: turn.role for turn in record.prompt}
    for name, text in record.fields.items():
        column = next((column for column in columns if name.startswith(f"{column}.")), None)
        role = "assistant" if name == record.answer_field else said.get(text)
        if name.startswith("chosen") or not columns or any(p.field == name for p in parts):
            continue
        # A completion may be a tool call alone, and then has no text with a role.
        if column and (role or record.answer_field.startswith(f"{column}.")):
            _add_column(record, column, columns[column], messages, parts, verbatim)
        elif role:
            parts.append(Part(name, _BY_ROLE.get(role, Speaker.USER), len(messages)))
            messages.append({"role": role, "content": text})
    if not messages:
        messages, parts = _prompt_and_answer(record)
    return Conversation(messages, parts, _options(record.row))


def _prompt_and_answer(record: Record) -> tuple[list[Message], list[Part]]:
    parts = [
        Part(name, _BY_ROLE.get(turn.role, Speaker.PROMPT), number)
        for number, turn in enumerate(record.prompt)
        for name, text in record.fields.items()
        if name != record.answer_field and not name.startswith("chosen") and text in turn.content
    ]
    speaker = Speaker.ASSISTANT if record.prompt else Speaker.TEXT
    parts.append(Part(record.answer_field, speaker, len(record.prompt)))
    answer = {"role": "assistant", "content": record.answer}
    return [*(turn._asdict() for turn in record.prompt), answer], parts


def _add_column(
    record: Record,
    column: str,
    given: Sequence[object],
    messages: list[Message],
    parts: list[Part],
    verbatim: bool,
) -> None:
    for index, item in enumerate(given):
        if item is None:
            continue
        prefix = f"{column}.{index}."
        message = _standard(item, record.fields.get(f"{prefix}content", ""))
        speaker = _BY_ROLE.get(str(message["role"]), Speaker.USER)
        for name in (name for name in record.fields if name.startswith(prefix)):
            path = tuple(name.removeprefix(prefix).split("."))
            parts.append(Part(name, _BY_KEY.get(path[0], speaker), len(messages), path))
        messages.append(
            item if verbatim and isinstance(item, Mapping) and "role" in item else message
        )


def _standard(item: object, content: str) -> Message:
    entries = item.items() if isinstance(item, Mapping) else ()
    given = {str(key).strip().casefold(): value for key, value in entries if value is not None}
    role = next((str(given[key]).strip().casefold() for key in _ROLE_KEYS if key in given), "user")
    rest = {key: value for key, value in given.items() if key not in _ROLE_KEYS + _CONTENT_KEYS}
    return {"role": ROLE_ALIASES.get(role, role), "content": content, **rest}


def _chat_columns(row: Message, prefix: str = "") -> Iterator[tuple[str, Sequence[object]]]:
    """Each list of messages, under every name that the record's fields may give it."""
    for key, value in row.items():
        folded = str(key).strip().casefold()
        folded = _COLUMNS.get(folded, folded)
        value = _parsed(value) if folded == "messages" else value
        if isinstance(value, Mapping):
            yield from _chat_columns(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple) and any(isinstance(m, Mapping) for m in value):
            yield from ((f"{prefix}{name}", value) for name in (key, folded))


def _options(row: Message) -> dict[str, object]:
    options = _parsed(row.get("chat_template_kwargs"))
    tools = _parsed(row.get("tools"))
    return {
        "tools": tools if tools and isinstance(tools, list) else None,
        **(options if isinstance(options, Mapping) else {}),
    }


def _parsed(value: object) -> object:
    """A table's cell holds a list or an object as JSON text."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _parse_arguments(entries: dict[str, object]) -> dict[str, object]:
    return {key: _parsed(value) if key == "arguments" else value for key, value in entries.items()}


def _replaced(value: object, path: Sequence[str], text: str) -> object:
    if not path:
        return {text: text} if isinstance(value, Mapping) else text
    key, *rest = path
    if isinstance(value, Mapping):
        return {**value, key: _replaced(value.get(key), rest, text)}
    items = value if isinstance(value, list | tuple) else []
    return [_replaced(item, rest, text) if str(i) == key else item for i, item in enumerate(items)]
