"""Walks YAML nodes beside a model's types, keeping each value's place and every problem."""

import inspect
from collections import abc
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel

from pri_engine.yamlfile.problems import (
    MAX_PROBLEMS,
    FileProblems,
    KeyPath,
    Place,
    Problem,
    at_most,
    did_you_mean,
    quoted,
)
from pri_engine.yamlfile.scalars import READERS, Slip, typed_text

_PLAIN_TAG = "tag:yaml.org,2002:"
_PLAIN_KINDS = {"str", "int", "float", "bool", "null", "timestamp", "seq", "map", "value", "yaml"}
_SHAPES = {
    yaml.ScalarNode: "a single value",
    yaml.SequenceNode: "a list",
    yaml.MappingNode: "'key: value' lines",
}
_SHAPE_FIXES = {
    yaml.ScalarNode: "give one value; if it holds ': ' or starts with [ or {, put it in quotes",
    yaml.SequenceNode: "start each item with '- ', or write [first, second]",
    yaml.MappingNode: "write each as 'key: value', with a space after the colon and no dash",
}


@dataclass
class Item:
    """A converted value. In a list or mapping, the members are Items too."""

    value: Any
    place: Place
    key_place: Place
    label: str
    rejected: set[str] = field(default_factory=set)
    """Keys that were given, or probably meant, but could not be used."""
    incomplete: bool = False


class Converter:
    def __init__(self, file: str, private: bool) -> None:
        self.file, self.private = file, private
        self.problems: list[Problem] = []

    def place(self, node: yaml.Node) -> Place:
        return Place(self.file, node.start_mark.line + 1, node.start_mark.column + 1)

    def convert(self, node: yaml.Node, annotation: Any, label: str) -> Item | None:
        """The node as that type, or None after noting why not."""
        item = Item(None, self.place(node), self.place(node), label)
        try:
            self._fill(item, node, _alternatives(annotation))
        except Slip as slip:
            self._note(node, label, slip)
            return None
        return item

    def _fill(self, item: Item, node: yaml.Node, options: list[Any]) -> None:
        if node.tag.removeprefix(_PLAIN_TAG) not in _PLAIN_KINDS | {"merge"}:
            raise Slip("has a YAML tag (!), and this file is plain data", "remove or quote it")
        if _is_null(node) and node.value and NoneType in options:
            return
        options = [option for option in options if option is not NoneType]
        fitting = [option for option in options if _shape(option) in (type(node), None)]
        wanted = _shape(options[0]) or yaml.ScalarNode
        if _is_null(node):
            if wanted is yaml.ScalarNode:
                raise Slip("has no value", "give one, or remove the line; quote a leading #")
            item.value = [] if wanted is yaml.SequenceNode else {}
        elif not fitting and wanted is yaml.SequenceNode and isinstance(node, yaml.ScalarNode):
            self._fill_list(item, [node], options[0])
        elif not fitting:
            raise Slip(
                f"must be {_SHAPES[wanted]}, not {_SHAPES[type(node)]}", _SHAPE_FIXES[wanted]
            )
        elif isinstance(node, yaml.ScalarNode):
            item.value = _scalar(typed_text(node), fitting)
        elif isinstance(node, yaml.SequenceNode):
            self._fill_list(item, node.value, fitting[0])
        else:
            self._fill_mapping(item, node, fitting[0])

    def _fill_list(self, item: Item, nodes: list[yaml.Node], annotation: Any) -> None:
        member = (get_args(annotation) or (Any,))[0]
        label = f"an item of {item.label}"
        members = [self.convert(node, member, label) for node in nodes]
        item.value = [member for member in members if member]
        item.incomplete = len(item.value) < len(members)

    def _fill_mapping(self, item: Item, node: yaml.Node, annotation: Any) -> None:
        known, others = _key_types(annotation)
        item.value = {}
        for key, (key_node, value_node) in self._entries(node, item).items():
            shown = key in known or not self.private
            label = quoted(key) if shown else "this key"
            if key not in known and others is None:
                fix = did_you_mean(key, known)
                self._note(key_node, label, Slip("is not a key that belongs here", fix))
                item.rejected.update(name for name in known if f"'{name}'" in fix)
            elif member := self.convert(value_node, known.get(key, others), label):
                member.key_place = self.place(key_node)
                item.value[key] = member
            else:
                item.rejected.add(key)

    def _entries(self, node: yaml.Node, item: Item) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's keys, with those merged in by `<<`, and without slips."""
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key_node, value_node in node.value:
            if key_node.tag == _PLAIN_TAG + "merge":
                for source in self._merge_sources(value_node):
                    merged = self._entries(source, item) | merged
            elif own and _is_null(value_node) and key_node.end_mark.index == _start(value_node):
                cut = next(reversed(own))
                self._note(own[cut][1], "this value", _cut_at_comma(own[cut][1], key_node))
                item.rejected.add(cut)
            else:
                try:
                    own[_new_key(key_node, own)] = key_node, value_node
                except Slip as slip:
                    named = isinstance(key_node.value, str) and not self.private
                    self._note(key_node, quoted(key_node.value) if named else "this key", slip)
        return {key: pair for key, pair in (merged | own).items() if key not in item.rejected}

    def _merge_sources(self, node: yaml.Node) -> list[yaml.Node]:
        sources = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if all(isinstance(source, yaml.MappingNode) for source in sources):
            return list(sources)
        self._note(node, "'<<'", Slip("must name an anchor on 'key: value' lines", "remove it"))
        return []

    def _note(self, node: yaml.Node, label: str, slip: Slip) -> None:
        fix = slip.fix if self.private else slip.tailored_fix or slip.fix
        self.problems.append(Problem(self.place(node), f"{label} {slip.message}", fix))
        if len(self.problems) > MAX_PROBLEMS:
            raise FileProblems(at_most(self.problems))


def flatten(item: Item, path: KeyPath, items: dict[KeyPath, Item]) -> Any:
    """Plain data. Fills `items` with every Item by its path."""
    items[path] = item
    if isinstance(item.value, dict):
        return {key: flatten(member, (*path, key), items) for key, member in item.value.items()}
    if isinstance(item.value, list):
        return [flatten(member, (*path, i), items) for i, member in enumerate(item.value)]
    return item.value


def _start(node: yaml.Node) -> int:
    """Where a value starts. One that has no colon before it starts where its key ends."""
    index = node.start_mark.index
    while index and (node.start_mark.buffer or "")[index - 1] in " \n":
        index -= 1
    return int(index)


def _new_key(node: yaml.Node, seen: dict[str, tuple[yaml.Node, yaml.Node]]) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise Slip("must be a plain word", "remove the brackets, or quote the value")
    key = typed_text(node)
    if key in seen:
        first = seen[key][0].start_mark.line + 1
        raise Slip(f"is given twice, first on line {first}", "keep one, or join the two")
    return key


def _cut_at_comma(before: yaml.Node, after: yaml.Node) -> Slip:
    if str(before.value).isdigit() and str(after.value).isdigit():
        fix = "use a decimal point"
        return Slip("has a decimal comma", fix, f"write {before.value}.{after.value}"[:60])
    return Slip(
        "ends at the comma, and what follows is not 'key: value'",
        "put a text with commas in quotes, and a space after each colon",
    )


def _scalar(text: str, options: list[Any]) -> object:
    if any(option not in READERS and get_origin(option) is not Literal for option in options):
        return text
    slips = []
    for option in options:
        try:
            return READERS[option](text) if option in READERS else _choice(text, get_args(option))
        except Slip as slip:
            slips.append(slip)
    raise slips[0]


def _choice(text: str, choices: tuple[Any, ...]) -> object:
    by_text = {str(choice).lower(): choice for choice in choices}
    if text.lower() not in by_text:
        raise Slip("is not one of the choices", did_you_mean(text, map(str, choices)))
    return by_text[text.lower()]


def _is_null(node: yaml.Node) -> bool:
    """`Null` is a surname, so only the usual spellings count."""
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [option for part in get_args(annotation) for option in _alternatives(part)]
    return [annotation]


def _shape(annotation: Any) -> type[yaml.Node] | None:
    """The kind of node that a type is read from; None if any will do."""
    kind = get_origin(annotation) or annotation
    if kind is Any:
        return None
    if isinstance(kind, type) and issubclass(kind, BaseModel | abc.Mapping):
        return yaml.MappingNode
    if kind in (list, tuple, set, frozenset, abc.Sequence):
        return yaml.SequenceNode
    return yaml.ScalarNode


def _key_types(annotation: Any) -> tuple[dict[str, Any], Any]:
    """The type of each known key, and of any other key: None if others are refused."""
    if get_origin(annotation) is None and annotation not in (Any, dict):
        fields = annotation.model_fields
        known = {info.alias or name: info.annotation for name, info in fields.items()}
        if annotation.model_config.get("extra") != "allow":
            return known, None
        return known, _extra_type(annotation)
    keys, values = get_args(annotation) or (str, Any)
    if get_origin(keys) is Literal:
        return dict.fromkeys(get_args(keys), values), None
    return {}, values


def _extra_type(model: type[BaseModel]) -> Any:
    declared = inspect.get_annotations(model).get("__pydantic_extra__")
    return (get_args(declared) or (str, Any))[1]
