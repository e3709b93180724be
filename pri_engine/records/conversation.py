"""The one model of a conversation, whichever vendor's format it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pri_engine.records.speakers import Speaker

PartKind = Literal["text", "reasoning", "call", "label"]
"""A tool's result is the text of a tool. A label is the name of a speaker or a tool."""


class Part(NamedTuple):
    """Who wrote one of a record's fields, and where it stands in the conversation."""

    field: str
    speaker: Speaker
    kind: PartKind = "text"
    turn: int = 0
    path: tuple[str, ...] = ("content",)
    """The keys that lead to it in its turn's message. Several fields may make up one content."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One message. Its role is `user`, `assistant`, `system` or `tool`, or as the row gave it."""

    role: str
    content: str
    extras: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The message's other entries, such as `tool_calls` and `reasoning_content`."""
    written: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """The message as the row spells it, if a chat template could take that."""

    def message(self, *, verbatim: bool = False) -> Mapping[str, Any]:
        if verbatim and self.written is not None:
            return self.written
        return {"role": self.role, "content": self.content, **self.extras}


@dataclass(frozen=True, slots=True)
class Conversation:
    """What a model was taught. A question and its answer are two turns, and plain text is one."""

    turns: tuple[Turn, ...] = ()
    parts: tuple[Part, ...] = ()
    """In reading order. The preferred answer of preference data is not among them."""

    def messages(self, *, verbatim: bool = False) -> list[Mapping[str, Any]]:
        """For a chat template, in OpenAI's form. `verbatim` leaves those that are in it alone."""
        return [turn.message(verbatim=verbatim) for turn in self.turns]
