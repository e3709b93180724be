"""The record that streams through every step, whatever file or shape it came from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pri_engine.records.conversation import Conversation, Part, Turn


class Span(NamedTuple):
    """Where a value stands in a record. Offsets count characters of the field."""

    attribute: str
    field: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Record:
    """Text to scan, and the same text seen as a prompt and an answer to forget."""

    id: str
    fields: Mapping[str, str] = field(repr=False)
    """Every scanned text, by field name, in reading order."""
    prompt: tuple[Turn, ...] = field(repr=False)
    """Empty for plain text. One user turn, unless `is_chat`."""
    answer_field: str
    is_chat: bool = False
    chosen: str | None = field(default=None, repr=False)
    """The preferred answer, in preference data."""
    trailing: tuple[str, ...] = field(default=(), repr=False)
    """Chat text that is neither prompt nor answer: tool calls, and turns after the answer."""
    unscanned: tuple[str, ...] = ()
    """Names of the other fields that hold text."""
    row: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The record as it was read."""
    location: str = ""
    """`file:line`, for messages."""
    conversation: Conversation = field(default_factory=Conversation, repr=False)
    parts: Mapping[str, Part] = field(default_factory=dict, repr=False)
    """By field: the conversation's parts, and those of the preferred answer."""

    @property
    def answer(self) -> str:
        return self.fields.get(self.answer_field, "")

    @property
    def prompt_text(self) -> str:
        return "\n\n".join(turn.content for turn in self.prompt if turn.content)

    @property
    def text_sha256(self) -> str:
        """Joins a score to its example. Leaves out ids, field names, roles and `chosen`."""
        text = json.dumps([self.prompt_text, self.answer, *self.trailing])
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class BrokenRecord:
    """A line or row that could not be read. It keeps its place in the stream."""

    id: str
    location: str
    cause: str
    raw: str | Mapping[str, Any] = field(default="", repr=False)

    @property
    def message(self) -> str:
        return f"{self.location}: {self.cause}" if self.location else self.cause
