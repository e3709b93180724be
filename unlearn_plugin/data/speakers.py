"""The places in a record that a report tells apart, by who says them."""

from enum import StrEnum

from pri_engine.records import Record
from pri_engine.records.speakers import speaker_in


class Speaker(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    REASONING = "reasoning"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    PROMPT = "prompt"
    """The prompt of a record that is no chat."""
    TEXT = "text"
    """Plain text, or a field beside the conversation."""

    @classmethod
    def of(cls, record: Record, field: str) -> "Speaker":
        part = record.parts.get(field)
        if part is None or part.speaker == "document" or part not in record.conversation.parts:
            return cls.TEXT
        if part.kind in ("reasoning", "call"):
            return cls.REASONING if part.kind == "reasoning" else cls.TOOL_CALL
        speaker = speaker_in(record.conversation.turns[part.turn].role)
        if speaker == "user" and not record.is_chat:
            return cls.PROMPT
        return cls.TOOL_RESULT if speaker == "tool" else cls(speaker)

    @property
    def place(self) -> str:
        return _PLACES[self]


_PLACES = {
    Speaker.SYSTEM: "the system prompt",
    Speaker.USER: "a user's turn",
    Speaker.ASSISTANT: "an assistant's reply",
    Speaker.REASONING: "the assistant's reasoning",
    Speaker.TOOL_CALL: "a tool call",
    Speaker.TOOL_RESULT: "a tool result",
    Speaker.PROMPT: "a prompt",
    Speaker.TEXT: "plain text",
}
