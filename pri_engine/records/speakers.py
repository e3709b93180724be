"""Who wrote each field of a record."""

from typing import Literal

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


def speaker_of(record: Record, field: str) -> Speaker:
    """A question counts as the user's, and its answer as the assistant's."""
    if field in record.roles:
        is_exchange = record.is_chat or record.prompt
        return BY_ROLE.get(record.roles[field], "user") if is_exchange else "document"
    if field.endswith(("arguments", "function_call")):
        return "tool"
    is_aside = field.endswith((".reasoning_content", ".reasoning", ".thinking", ".refusal"))
    return "assistant" if is_aside else "metadata"
