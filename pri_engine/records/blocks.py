"""The blocks of a message's content: one reader for each vendor's spelling of them.

A reader takes a block's entries, with the keys in lower case, and gives None for another's.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from pri_engine.records.names import fold

Entries = Mapping[str, Any]


class Block(NamedTuple):
    kind: Literal["reasoning", "call", "result"]
    path: str
    """Of `value`, within the block."""
    value: Any
    tool: Any = None
    call_id: Any = None


def entries_of(value: Any) -> dict[str, Any]:
    """Tables give every block each key that any block has, so nulls are left out."""
    items = value.items() if isinstance(value, Mapping) else ()
    return {fold(key): item for key, item in items if item is not None}


def _anthropic(block: Entries) -> Block | None:
    kind = str(block.get("type"))
    if kind.endswith("tool_use"):
        return Block("call", "input", block.get("input"), block.get("name"), block.get("id"))
    if kind.endswith("tool_result"):
        return Block("result", "content", block.get("content"), None, block.get("tool_use_id"))
    return Block("reasoning", "thinking", block.get("thinking")) if kind == "thinking" else None


def _bedrock(block: Entries) -> Block | None:
    if use := entries_of(block.get("tooluse")):
        given = use.get("input")
        return Block("call", "toolUse.input", given, use.get("name"), use.get("tooluseid"))
    if result := entries_of(block.get("toolresult")):
        given = result.get("content")
        return Block("result", "toolResult.content", given, None, result.get("tooluseid"))
    if thought := entries_of(entries_of(block.get("reasoningcontent")).get("reasoningtext")):
        return Block("reasoning", "reasoningContent.reasoningText.text", thought.get("text"))
    return None


def _gemini(block: Entries) -> Block | None:
    for key in ("functionCall", "function_call"):
        if "args" in (call := entries_of(block.get(key.lower()))) or call.keys() == {"name"}:
            return Block("call", f"{key}.args", call.get("args"), call.get("name"), call.get("id"))
    for key in ("functionResponse", "function_response"):
        if result := entries_of(block.get(key.lower())):
            given = result.get("response")
            return Block("result", f"{key}.response", given, result.get("name"), result.get("id"))
    return Block("reasoning", "text", block.get("text")) if block.get("thought") is True else None


def _openai(block: Entries) -> Block | None:
    """The Responses API's items. Chat Completions keeps tool calls beside the content."""
    kind, call_id = block.get("type"), block.get("call_id")
    if kind == "function_call":
        return Block("call", "arguments", block.get("arguments"), block.get("name"), call_id)
    if kind == "function_call_output":
        return Block("result", "output", block.get("output"), None, call_id)
    return None


_READERS: tuple[Callable[[Entries], Block | None], ...] = (_anthropic, _bedrock, _gemini, _openai)


def read_block(entries: Entries) -> Block | None:
    """None for text, an image and the like."""
    return next(filter(None, (reader(entries) for reader in _READERS)), None)
