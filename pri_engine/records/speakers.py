"""Who wrote each field of a record."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pri_engine.records.model import Record

Speaker = Literal["user", "assistant", "system", "tool", "document", "metadata"]

SPEAKER_TITLES: dict[Speaker, str] = {
    "user": "User",
    "assistant": "Assistant",
    "system": "System prompt",
    "tool": "Tool",
    "document": "Plain text",
    "metadata": "Other fields",
}
BY_ROLE: dict[str, Literal["assistant", "system", "tool"]] = {
    **dict.fromkeys(("assistant", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "function_call"), "tool"),
}


def speaker_in(role: str) -> Speaker:
    """Any other role, such as a person's name, is a user's."""
    return BY_ROLE.get(role, "user")


def speaker_of(record: "Record", field: str) -> Speaker:
    """A question counts as the user's, and its answer as the assistant's."""
    part = record.parts.get(field)
    return part.speaker if part else "metadata"
