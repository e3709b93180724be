"""Changes one value in a YAML text. Every comment stays, and so does every other line.

A round trip through a YAML library would lay the whole file out again, and drop the comments
that follow a removed key. So the text is cut at the positions that the parser reports.
"""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import yaml

from pri_engine.errors import InputError
from pri_engine.yamlfile.problems import FileProblems
from pri_engine.yamlfile.syntax import compose

Value = str | float | Sequence["Value"] | Mapping[str, "Value"]

_PLAIN = re.compile(r"(?!null$)[^\W\d](?:[\w .()§/-]*[\w.)])?")
_STEP = "  "


def with_value(text: str, path: Sequence[str], value: Value | None) -> str:
    """None removes the key, and with it each key above that would be left empty."""
    root, problems = compose(text, "the text")
    if problems:
        raise FileProblems(problems)
    text = text if text.endswith("\n") or not text else f"{text}\n"
    try:
        expected = _changed(_data(text), path, value)
        edited = _edited(text, root, path, value)
        if _data(edited) == expected:
            return edited
    except (yaml.YAMLError, AttributeError, ValueError):
        pass
    raise InputError("this entry uses an alias (*) or an unusual layout; change it in the text")


def value_at(text: str, path: Sequence[str]) -> Any:
    """What the text itself gives for that key, with every scalar as text. None if nothing."""
    compose(text, "the text")
    value = _data(text)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def spelled(value: Value) -> str:
    """On one line."""
    if isinstance(value, str):
        return value if _PLAIN.fullmatch(value) else "'" + value.replace("'", "''") + "'"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {spelled(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(spelled, value))}]" if isinstance(value, Sequence) else f"{value:g}"


def _data(text: str) -> Any:
    """Through JSON, so that what an alias repeats is a copy."""
    return json.loads(json.dumps(yaml.load(text, yaml.BaseLoader))) or {}


def _changed(data: Any, path: Sequence[str], value: Value | None) -> dict[str, Any]:
    key, *rest = path
    changed = dict(data or {})
    if rest:
        changed[key] = _changed(changed.get(key), rest, value) or None
    else:
        changed[key] = None if value is None else _data(f"key: {spelled(value)}")["key"]
    return {name: item for name, item in changed.items() if item is not None}


def _edited(text: str, mapping: Any, path: Sequence[str], value: Value | None) -> str:
    key, *rest = path
    entries = mapping.value if mapping else []
    at = next((at for at, (name, _) in enumerate(entries) if name.value == key), None)
    if at is None:
        return text if value is None else _added(text, mapping, key, _nested(rest, value))
    name, node = entries[at]
    is_above = rest and isinstance(node, yaml.MappingNode) and node.value
    if is_above and (value is not None or not _holds_only(node, rest)):
        return _edited(text, node, rest, value)
    if value is None:
        return _removed(text, mapping, at)
    new = _entry(key, _nested(rest, value), mapping)
    return _replaced(text, name.start_mark.index, _end(text, node), new)


def _holds_only(node: yaml.Node, path: Sequence[str]) -> bool:
    if not path or not node.value:
        return True
    name, inner = node.value[0]
    return len(node.value) == 1 and name.value == path[0] and _holds_only(inner, path[1:])


def _nested(path: Sequence[str], value: Value) -> Value:
    return {path[0]: _nested(path[1:], value)} if path else value


def _entry(key: str, value: Value, mapping: Any) -> str:
    if mapping and mapping.flow_style:
        return f"{key}: {spelled(value)}"
    return _block(key, value, _indent(mapping))


def _block(key: str, value: Value, indent: str) -> str:
    if not isinstance(value, Mapping):
        return f"{key}: {spelled(value)}"
    inner = indent + _STEP
    return f"{key}:" + "".join(f"\n{inner}{_block(*entry, inner)}" for entry in value.items())


def _indent(mapping: Any) -> str:
    return " " * mapping.value[0][0].start_mark.column if mapping and mapping.value else ""


def _added(text: str, mapping: Any, key: str, value: Value) -> str:
    entry = _entry(key, value, mapping)
    if not mapping:
        return f"{text}{entry}\n"
    end = _end(text, mapping.value[-1][1]) if mapping.value else mapping.start_mark.index + 1
    if mapping.flow_style:
        return text[:end] + ", " * bool(mapping.value) + entry + text[end:]
    end = text.index("\n", end)
    return f"{text[:end]}\n{_indent(mapping)}{entry}{text[end:]}"


def _removed(text: str, mapping: Any, at: int) -> str:
    entries = mapping.value
    start, end = entries[at][0].start_mark.index, _end(text, entries[at][1])
    if mapping.flow_style and entries[at + 1 :]:
        end = entries[at + 1][0].start_mark.index
    elif mapping.flow_style and at:
        start = _end(text, entries[at - 1][1])
    elif not mapping.flow_style and not text[end : text.index("\n", end)].strip():
        start, end = _line_start(text, start), text.index("\n", end) + 1
    return _replaced(text, start, end, "")


def _replaced(text: str, start: int, end: int, new: str) -> str:
    """The comments within what is replaced move above it."""
    marks = ((token.start_mark.index, token.end_mark.index) for token in yaml.scan(text))
    gaps = (text[max(a, start) : min(b, end)] for (_, a), (b, _) in pairwise(marks))
    line = _line_start(text, start)
    indent = " " * (len(text[line:]) - len(text[line:].lstrip(" ")))
    comments = "".join(f"{indent}{one}\n" for gap in gaps for one in re.findall("#.*", gap))
    return text[:line] + comments + text[line:start] + new + text[end:]


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _end(text: str, node: Any) -> int:
    """The parser lets a block run on over the comments and empty lines below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def with_item(text: str, key: str, at: int, value: Value | None) -> str:
    """Replaces one item of a valid file's list. One past the last adds it, and None removes it."""
    text = text if text.endswith("\n") else f"{text}\n"
    # A long review adds an item with each key that is pressed, so this takes the quick parser.
    root: Any = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    node: Any = next((node for name, node in root.value if name.value == key), None)
    items = node.value if isinstance(node, yaml.SequenceNode) else []
    if value is None and not items[1:]:
        return with_value(text, [key], None)
    new = "" if value is None else spelled(value)
    if value is not None and not items:
        if root.flow_style:
            return with_value(text, [key], [value])
        rest, indent = with_value(text, [key], None) if node else text, _indent(root)
        return f"{rest}{indent}{key}:\n{indent}{_STEP}- {new}\n"
    if at == len(items):
        end, dash = _end(text, items[-1]), " " * node.start_mark.column + "- "
        end = end if node.flow_style else text.index("\n", end)
        return text[:end] + (", " if node.flow_style else f"\n{dash}") + new + text[end:]
    start, end = items[at].start_mark.index, _end(text, items[at])
    if value is None and not node.flow_style:
        start, end = _line_start(text, text.rfind("-", 0, start)), text.index("\n", end) + 1
    elif value is None and at:
        start = _end(text, items[at - 1])
    elif value is None:
        end = items[1].start_mark.index
    return _replaced(text, start, end, new)
