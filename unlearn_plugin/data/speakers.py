"""Who says a part of a record."""

from enum import StrEnum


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
