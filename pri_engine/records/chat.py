"""Reads a list of chat messages into turns. `blocks` knows what each vendor puts in them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records.blocks import Block, entries_of, read_block
from pri_engine.records.conversation import PartKind, Turn
from pri_engine.records.limits import TOO_DEEP
from pri_engine.records.names import fold, printable
from pri_engine.records.values import as_text, holds_text, is_nested

_PROGRAM_NAME = re.compile(r"[a-z][A-Za-z]*(?:[_.-]+[a-zA-Z]+\d?)*|(?:[A-Z][a-z]+){2,}")

_ROLE_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "text", "parts")
ROLE_ALIASES = {"human": "user", "gpt": "assistant", "bot": "assistant", "model": "assistant"}
_USUAL_ROLES = ("user", "assistant", "system", "developer", "tool", "function", "agent", "customer")
_CALL_KEYS = ("tool_calls", "function_call")
_ASIDES: dict[str, PartKind] = {
    **dict.fromkeys(("reasoning_content", "reasoning", "thinking"), "reasoning"),
    "refusal": "text",
}
_BOOKKEEPING_KEYS = ("id", "tool_call_id", "tool_use_id", "type", "name")
_TEXT_KEYS = ("text", "input", "arguments", "content", "output", "thinking")


class Utterance(NamedTuple):
    """One scanned text of a turn."""

    field: str
    text: str
    kind: PartKind = "text"
    path: tuple[str, ...] = ("content",)
    is_hashed: bool = True


class Said(NamedTuple):
    """A turn as it was read."""

    turn: Turn
    field: str
    """The one that holds the turn's content."""
    asides: Sequence[Utterance] = ()
    is_message: bool = False
    """If not, it is a column such as `instruction`, which may share a turn with the next."""


@dataclass
class RowReading:
    """The turns of one record so far, and the names of the fields that were passed over."""

    said: list[Said] = field(default_factory=list)
    unscanned: list[str] = field(default_factory=list)

    def add(self, field: str, role: str, text: str) -> None:
        self.said.append(Said(Turn(role, text), field))


def is_conversation(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(
        isinstance(item, Mapping) and any(fold(key) in _ROLE_KEYS for key in item) for item in value
    )


def read_messages(name: str, messages: Any, reading: RowReading) -> None:
    for index, message in enumerate(messages):
        if isinstance(message, Mapping):
            reading.said += _Message(name, f"{name}.{index}", message, reading).turns()
        elif message is not None:
            turn = Turn("user", _flat(message))
            reading.said.append(Said(turn, f"{name}.{index}.content", is_message=True))


class _Message:
    """One message, which is several turns if it carries tools' results."""

    def __init__(
        self, name: str, where: str, given: Mapping[Any, Any], reading: RowReading
    ) -> None:
        self._name, self._where, self._given, self._reading = name, where, given, reading
        self._content: list[str] = []
        self._asides: list[Utterance] = []
        self._results: list[Said] = []
        self._from_blocks: dict[str, Any] = {}

    def turns(self) -> list[Said]:
        entries = [(fold(key), value) for key, value in self._given.items() if value is not None]
        role = next((fold(value) for key, value in entries if key in _ROLE_KEYS), None)
        if role is None and (block := read_block(dict(entries))):  # a block in a message's place
            self._take(self._where, block)
            role, entries = "assistant", []
        role = "user" if role is None else ROLE_ALIASES.get(role, role)
        for place, (key, value) in enumerate(entries, 1):
            self._read_entry(key, value, role, place)
        if self._results and not (any(self._content) or self._asides):
            return self._results
        extras = {key: value for key, value in entries if key not in _ROLE_KEYS + _CONTENT_KEYS}
        is_standard = "role" in self._given and not (self._results or self._from_blocks)
        written = self._given if is_standard else None
        turn = Turn(role, _joined(self._content), extras | self._from_blocks, written)
        return [*self._results, Said(turn, f"{self._where}.content", self._asides, True)]

    def _read_entry(self, key: str, value: Any, role: str, place: int) -> None:
        path = f"{self._where}.{key}"
        if key in _CONTENT_KEYS:
            self._content += self._texts(value, path)
        elif key in _CALL_KEYS:
            self._asides += _tool_arguments(self._where, key, value)
        elif key in _ASIDES:
            self._asides.append(Utterance(path, _flat(value), _ASIDES[key], (key,)))
        elif key == "name" and role == "user":
            self._asides.append(Utterance(path, _flat(value), "label", (key,)))
        elif key in (*_ROLE_KEYS, "name"):
            if not _is_programs_word(label := _flat(value)):
                self._asides.append(Utterance(path, label, "label", (key,), is_hashed=False))
        elif key not in _BOOKKEEPING_KEYS and holds_text(value):
            self._pass_over(key, place)

    def _texts(self, content: Any, path: str | None) -> Iterator[str]:
        """Blocks of other kinds are taken out, but for those within a result (no `path`)."""
        for index, part in enumerate(content if isinstance(content, list | tuple) else [content]):
            entries = entries_of(part)
            if path and (block := read_block(entries)):
                self._take(f"{path}.{index}", block)
            elif entries.keys() == {"json"}:
                yield _flat(entries["json"])
            elif entries.keys() & {"inlinedata", "inline_data"}:
                self._pass_over("inline_data", 1, "content.")
            elif "type" not in entries and "text" not in entries:  # text, or a result as an object
                yield _flat(part)
            else:
                for place, (key, item) in enumerate(entries.items(), 1):
                    if key in _TEXT_KEYS:
                        yield _flat(item)
                    elif key not in (*_BOOKKEEPING_KEYS, "cache_control") and holds_text(item):
                        self._pass_over(key, place, "content.")

    def _take(self, where: str, block: Block) -> None:
        """Put the block where OpenAI's form has it."""
        field, extras = f"{where}.{block.path}", self._from_blocks
        if block.kind == "result":
            are_blocks = block.path.endswith("content") and isinstance(block.value, list | tuple)
            texts = list(self._texts(block.value, None)) if are_blocks else [_flat(block.value)]
            known = {"tool_call_id": block.call_id, "name": block.tool}
            turn = Turn("tool", _joined(texts), {k: v for k, v in known.items() if v is not None})
            self._results.append(Said(turn, field, is_message=True))
        elif block.kind == "call":
            calls = extras.setdefault("tool_calls", [])
            path = ("tool_calls", str(len(calls)), "function", "arguments")
            function = {"name": block.tool, "arguments": block.value or {}}
            calls.append({"id": block.call_id, "type": "function", "function": function})
            self._asides.append(Utterance(field, _flat(block.value), "call", path))
        else:
            key, text = "reasoning_content", _flat(block.value)
            extras[key] = _joined([extras.get(key, ""), text])
            self._asides.append(Utterance(field, text, "reasoning", (key,)))

    def _pass_over(self, key: str, place: int, within: str = "") -> None:
        shown = printable(key, place, nested=True)
        self._reading.unscanned.append(f"{self._name}.*.{within}{shown}")


def _is_programs_word(label: str) -> bool:
    """Such as `human` or `find_order`."""
    return fold(label) in (*ROLE_ALIASES, *_USUAL_ROLES) or bool(_PROGRAM_NAME.fullmatch(label))


def _joined(parts: list[str]) -> str:
    """Parts in order, with a line break only where two words would otherwise run together."""
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and not pieces[-1][-1].isspace() and not part[0].isspace():
            pieces.append("\n")
        pieces.append(part)
    return "".join(pieces)


def _tool_arguments(where: str, key: str, calls: Any) -> Iterator[Utterance]:
    many = isinstance(calls, list | tuple)
    for index, value in enumerate(calls if many else [calls]):
        path = [key, str(index)] if many else [key]
        for inner in ("function", "arguments"):
            if isinstance(value, Mapping) and value.get(inner) is not None:
                path.append(inner)
                value = value[inner]
        yield Utterance(".".join([where, *path]), _flat(value), "call", tuple(path))


def _flat(value: Any) -> str:
    """An object as JSON text, the form in which a model reads or writes it."""
    if not is_nested(value):
        return as_text(value)
    try:
        return as_text(json.dumps(value, ensure_ascii=False, default=as_text))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
