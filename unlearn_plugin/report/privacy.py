"""Spots personal values in the few texts that users name: paths, references and settings."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import regex
import yaml

from pri_engine.attributes import ATTRIBUTES
from pri_engine.records import Record
from pri_engine.records.files import open_text
from unlearn_plugin.findings import text_of
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.probes.plan import Plan
from unlearn_plugin.probes.text import Text, squash

HIDDEN = "[hidden]"
_CAPITALISED = regex.compile(r"(?<=[\p{L},] )\p{Lu}\p{Ll}{3,}")


class Censor:
    def __init__(self, inputs: Inputs, plan: Plan) -> None:
        erased = [*inputs.forget, *inputs.undecided, *inputs.earlier_records]
        known = [*erased, *(target.record for target in plan.retain + plan.others)]
        pairs = chain(*(_findings(inputs, record) for record in known), _requested(inputs))
        self._values = {piece for attribute, text in pairs for piece in _pieces(attribute, text)}
        # Hiding a path costs nothing, so there a name that no detector found is hidden too.
        texts = [text for record in erased for text in record.fields.values()]
        self._suspects = {squash(word) for text in texts for word in _CAPITALISED.findall(text)}
        self._suspects |= {squash(record.id) for record in known if len(record.id) > 4}
        self._suspects.discard("")

    def text(self, text: str) -> str:
        return HIDDEN if _holds(text, self._values) else text

    def is_personal_path(self, part: str) -> bool:
        return _holds(part, self._values) or _holds(part, self._suspects)


def _holds(text: str, pieces: set[str]) -> bool:
    """A short piece counts only as a word of its own; a longer one also inside `mokafor2`."""
    read = Text(regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", text))
    return "@" in text or any(
        read.has(piece) if len(piece) < 5 and piece.isascii() else piece in read.squashed
        for piece in pieces
    )


def _pieces(attribute: str, value: str) -> list[str]:
    pieces = [squash(value)]
    if attribute == "name":
        pieces += [word for word in Text(value).words if word in Text(value).terms]
    elif attribute == "email":
        pieces.append(squash(value.partition("@")[0]))
    return [piece for piece in pieces if len(piece) >= (5 if piece.isdigit() else 2)]


def _findings(inputs: Inputs, record: Record) -> list[tuple[str, str]]:
    score = inputs.scores.get(record.text_sha256)
    return [(f.attribute, text_of(record, score, f)) for f in score.findings] if score else []


def _requested(inputs: Inputs) -> Iterator[tuple[str, str]]:
    """What the request says of its people, some of whom may be in no record."""
    for file in inputs.files:
        if file.role == "request" and file.path.is_file():
            try:
                with open_text(file.path) as stream:
                    request = yaml.load(stream.read(), yaml.BaseLoader)
            except yaml.YAMLError:  # edited since `select`; `check` reports that
                continue
            yield from _leaves("", request.get("people") if isinstance(request, dict) else None)


def _leaves(key: str, node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield key, node
    elif isinstance(node, list):
        for item in node:
            yield from _leaves(key, item)
    elif isinstance(node, dict):
        yield from chain(*(_leaves(k, v) for k, v in node.items() if k in ATTRIBUTES))
