"""Changes a request file in place. Its comments, order and spelling stay."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from pri_engine.request.load import load_request
from pri_engine.request.model import BaseRequest
from pri_engine.request.register.files import (
    draft_beside,
    locked,
    placed_in,
    remembered,
    text_of,
    write_text,
)
from pri_engine.yamlfile import FileProblems, Problem

_FIRST_ITEM = re.compile(r"^( *)- ", re.MULTILINE)
_ONE_DECISION = re.compile(r"( *)- \{record: [^#\n]*\}\n")
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_last_checked: dict[tuple[str, tuple[str, ...]], BaseRequest] = {}


class _AllText(VersionedResolver):
    """Read as numbers, +4930123456 and 007 would be written back without their first letters."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


class RequestEdit:
    """A request as it is on disk, and the changes to its text."""

    def __init__(self, request: BaseRequest, text: str) -> None:
        self.request, self.text = request, text

    @contextmanager
    def document(self) -> Iterator[Any]:
        """The YAML, to change in place."""
        before = self.text
        document = _yaml(before).load(before)
        yield document
        after = dumped(document, like=before)
        # The comments that follow an entry are stored with it, and would go when it does.
        lost = Counter(_comments(before)) - Counter(_comments(after))
        self.text = after + "".join(f"{comment}\n" for comment in lost.elements())

    @staticmethod
    def put(document: Any, key: str, value: object) -> None:
        """Sets a key of the document, above `people`. An empty value removes it."""
        if not value:
            document.pop(key, None)
        elif key in document:
            document[key] = as_text(value)
        else:
            document.insert(list(document).index("people"), key, as_text(value))

    def append(self, key: str, entry: object) -> None:
        # A long review would slow down if each decision rewrote all those before it.
        if key == "decisions" and (last := self._last_decision()):
            self.text += last[1] + dumped([entry]).lstrip()
            return
        with self.document() as document:
            if not document.get(key) or isinstance(document[key], str):  # a key with no value
                document[key] = []
            document[key].append(entry)

    def remove(self, key: str, place: int) -> None:
        is_last = key == "decisions" and 0 < place == len(self.request.decisions) - 1
        if is_last and (last := self._last_decision()):
            self.text = self.text[: last.start()]
            return
        with self.document() as document:
            del document[key][place]
            if not document[key]:
                del document[key]

    def _last_decision(self) -> re.Match[str] | None:
        """The file's last line, if that is one decision and nothing else."""
        return _ONE_DECISION.fullmatch(self.text, self.text.rfind("\n", 0, -1) + 1)


def read_request(path: Path, own_attributes: tuple[str, ...]) -> BaseRequest:
    return remembered(_load, path, own_attributes)


@contextmanager
def editing(path: Path, own_attributes: tuple[str, ...]) -> Iterator[RequestEdit]:
    """Nobody else changes the file meanwhile, and only a valid result is saved."""
    with locked(path):
        edit = RequestEdit(read_request(path, own_attributes), text_of(path))
        yield edit
        if problems := request_problems(path, edit.text, own_attributes):
            raise FileProblems(problems)
        write_text(path, edit.text)


def request_problems(path: Path, text: str, own_attributes: tuple[str, ...]) -> list[Problem]:
    """What would be wrong with the file if it held this text."""
    with draft_beside(path, text) as draft:
        try:
            request = load_request(draft, own_attributes)
        except FileProblems as error:
            return [placed_in(path, draft, problem) for problem in error.problems]
    _last_checked.clear()
    _last_checked[text, own_attributes] = request
    return []


def _load(path: Path, own_attributes: tuple[str, ...]) -> BaseRequest:
    """A text that was checked just before it was saved is not parsed again."""
    return _last_checked.get((text_of(path), own_attributes)) or load_request(path, own_attributes)


def dumped(document: Any, like: str = "") -> str:
    stream = io.StringIO()
    _yaml(like).dump(document, stream)
    return stream.getvalue()


def as_text(value: object) -> str:
    """On one line, and in quotes if a reader would take it for no value."""
    text = " ".join(str(value).split())
    return SingleQuotedScalarString(text) if text.lower() in ("null", "~") else text


def one_line(values: Mapping[str, object]) -> CommentedMap:
    """An entry of a list, without its empty values."""
    entry = CommentedMap((key, as_text(value)) for key, value in values.items() if value)
    entry.fa.set_flow_style()
    return entry


def _yaml(like: str) -> YAML:
    editor = YAML()
    editor.Resolver = _AllText
    editor.preserve_quotes, editor.width = True, 100_000
    dash = len(first[1]) if (first := _FIRST_ITEM.search(like)) else 2
    editor.indent(mapping=2, sequence=dash + 2, offset=dash)
    return editor


def _comments(text: str) -> Iterator[str]:
    end = 0
    for token in yaml.scan(text, _FAST_LOADER) if "#" in text else ():
        yield from (one.strip() for one in re.findall("#.*", text[end : token.start_mark.index]))
        end = max(end, token.end_mark.index)
