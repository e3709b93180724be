"""What a chat template is given for a record's conversation: messages, tools and options."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from pri_engine.records import Part, Record

Entries = Mapping[str, object]


@dataclass(frozen=True)
class TemplateInput:
    messages: Sequence[Entries]
    parts: Sequence[Part]
    options: Entries
    """The chat template's other arguments, such as `tools`."""

    @classmethod
    def of(cls, record: Record, *, verbatim: bool = False) -> Self:
        """`verbatim` leaves messages as they are spelled, as TRL does."""
        conversation = record.conversation
        messages = conversation.messages(verbatim=verbatim)
        return cls(messages, conversation.parts, _options(record.row))

    def part(self, field: str) -> Part | None:
        return next((part for part in self.parts if part.field == field), None)

    def through(self, turn: int) -> Self:
        parts = [part for part in self.parts if part.turn <= turn]
        return replace(self, messages=self.messages[: turn + 1], parts=parts)

    def with_text(self, part: Part, text: str) -> Self:
        messages = list(self.messages)
        messages[part.turn] = _replaced(messages[part.turn], part.path, text)  # type: ignore[call-overload]
        return replace(self, messages=messages)

    def with_parsed_arguments(self) -> Self:
        """OpenAI's format has a tool's arguments as JSON text. Some templates need an object."""
        text = json.dumps(self.messages, default=str)
        return replace(self, messages=json.loads(text, object_hook=_parse_arguments))


def _options(row: Entries) -> dict[str, object]:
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
