"""Reads one file into a model, listing every problem and keeping all that is sound."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Generic, Literal, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pri_engine.yamlfile.convert import Converter, Item, flatten
from pri_engine.yamlfile.problems import FileProblems, KeyPath, Place, Problem, at_most
from pri_engine.yamlfile.syntax import compose, plain, read_text

Model = TypeVar("Model", bound=BaseModel)

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class YamlFile(Generic[Model]):
    """A file's sound parts, so that later checks can add their problems to the same list."""

    model: Model | None
    """None if the parts that are sound do not make a whole model."""
    places: dict[KeyPath, Place]
    rejected: set[KeyPath]
    problems: list[Problem]


def load_yaml_model(
    path: str | PathLike[str], model: type[Model], *, private: bool = False
) -> Model:
    """Read a file, or raise FileProblems. If `private`, no message repeats the file's text.

    The message of a ValueError from the model's own validators is shown as it is. Whatever follows
    its first "; " is shown as the fix.
    """
    document = read_document(path, model, private=private)
    if document.problems or document.model is None:
        raise FileProblems(document.problems)
    return document.model


def read_document(
    path: str | PathLike[str], model: type[Model], *, private: bool = False, text: str | None = None
) -> YamlFile[Model]:
    """`text` is what the file would hold if an edit were saved."""
    file = str(path)
    converter = Converter(file, private)
    try:
        node, indent_problems = compose(
            read_text(Path(path)) if text is None else plain(text), file
        )
        if node is None:
            fix = "add its keys, each as 'key: value'"
            raise FileProblems([Problem(Place(file), "the file is empty", fix)])
        _check_version(node, model, file)
        root = converter.convert(node, model, "the file")
    except FileProblems as error:
        return YamlFile(None, {}, set(), at_most(error.problems))
    items: dict[KeyPath, Item] = {}
    result = _validate(root, model, items, converter.problems) if root else None
    # The depth of a badly indented line was guessed, so other complaints about it may be wrong.
    guessed = {problem.place.line for problem in indent_problems}
    return YamlFile(
        result,
        {path: item.key_place for path, item in items.items()},
        {(*path, key) for path, item in items.items() for key in item.rejected},
        at_most(indent_problems + [p for p in converter.problems if p.place.line not in guessed]),
    )


def _check_version(node: yaml.Node, model: type[BaseModel], file: str) -> None:
    """A newer file's other keys would only give misleading errors."""
    field = model.model_fields.get("version")
    if not field or get_origin(field.annotation) is not Literal:
        return
    newest = max(get_args(field.annotation))
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        text = str(value.value) if key.value == "version" else ""
        if text.isdecimal() and len(text) < 4 and int(text) > newest:
            place = Place(file, key.start_mark.line + 1, key.start_mark.column + 1)
            message = f"this file's format is version {text}; this release reads version {newest}"
            fix = f"upgrade UnPII. If you meant your own edition number, write version: {newest}"
            raise FileProblems([Problem(place, message, fix)])


def _validate(
    root: Item, model: type[Model], items: dict[KeyPath, Item], problems: list[Problem]
) -> Model | None:
    """Validate, dropping what is wrong until the rest is valid. Only the first pass reports."""
    report = True
    while True:
        items.clear()
        try:
            return model.model_validate(flatten(root, (), items))
        except ValidationError as error:
            details = error.errors(include_url=False, include_input=False)
        located = [(_existing(detail["loc"], items), detail) for detail in details]
        if report:
            problems.extend(filter(None, (_problem(items[at], d) for at, d in located)))
            if not problems:  # never drop a value without a word
                at, detail = located[0]
                problems.append(Problem(items[at].place, detail["msg"], "correct it"))
            report = False
        if any(not at for at, _ in located):
            return None
        faulty = {at for at, _ in located}
        for parent in {at[:-1] for at in faulty}:
            _drop(items[parent], parent, faulty)


def _existing(location: KeyPath, items: dict[KeyPath, Item]) -> KeyPath:
    """The part of pydantic's location that is in the file: it also names union members."""
    path: KeyPath = ()
    for step in location:
        if (*path, step) in items:
            path = (*path, step)
    return path


def _drop(parent: Item, at: KeyPath, faulty: set[KeyPath]) -> None:
    if isinstance(parent.value, dict):
        parent.rejected.update(key for key in parent.value if (*at, key) in faulty)
        parent.value = {k: member for k, member in parent.value.items() if (*at, k) not in faulty}
    else:
        parent.value = [member for i, member in enumerate(parent.value) if (*at, i) not in faulty]


def _problem(item: Item, detail: ErrorDetails) -> Problem | None:
    """Pydantic's complaint in plain words; None if it only follows from an earlier one."""
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "missing":
        key = detail["loc"][-1]
        if key in item.rejected:
            return None
        return Problem(item.key_place, f"{item.label} lacks '{key}'", f"add a '{key}:' line")
    if item.rejected or item.incomplete:
        return None
    if bound := next((name for name in _BOUNDS if name in context), None):
        limit = f"{_BOUNDS[bound]} {context[bound]}".removesuffix(".0")
        return Problem(item.place, f"{item.label} is out of range", f"make it {limit}")
    if kind in ("too_short", "string_too_short") and context["min_length"] == 1:
        return Problem(item.key_place, f"{item.label} is empty", "fill it in")
    if kind in ("value_error", "assertion_error"):
        message, _, fix = str(context["error"]).partition("; ")
        place = item.key_place if detail["loc"][-1:] == ("[key]",) else item.place
        return Problem(place, f"{item.label}: {message}", fix or "correct it")
    if kind in ("string_type", "list_type") and len(detail["loc"]) > 1:
        # The shapes were checked on the way in, so this is the other half of `str | list[str]`.
        return None
    return Problem(item.place, f"{item.label}: {detail['msg']}", "correct it")
