"""Changes a request file in place. Its comments, order and spelling stay."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.request.load import read_request_file
from pri_engine.request.model import BaseRequest
from pri_engine.request.register.files import remembered
from pri_engine.yamlfile.editing import Value, with_item, with_value
from pri_engine.yamlfile.syntax import MAX_BYTES, read_text


@dataclass
class RequestEdit:
    text: str

    def set(self, **values: object) -> None:
        """An empty value removes its key."""
        for key, value in values.items():
            self.text = with_value(self.text, [key], on_one_line(value) if value else None)

    def set_item(self, key: str, at: int, entry: Mapping[str, object] | None) -> None:
        """One past the list's last adds it, and None removes it."""
        self.text = with_item(self.text, key, at, on_one_line(entry) if entry else None)


def on_one_line(value: object) -> Value:
    """Without line breaks in a text, or empty values in a mapping."""
    if isinstance(value, Mapping):
        return {key: on_one_line(item) for key, item in value.items() if item}
    if isinstance(value, list):
        return list(map(on_one_line, value))
    return value if isinstance(value, int) else " ".join(str(value).split())


def read_request(path: Path, own_attributes: tuple[str, ...]) -> BaseRequest:
    return remembered(_load, path, own_attributes)


@lru_cache(maxsize=1)  # a text that is checked just before it is saved is not parsed again
def request_in(path: Path, text: str, own_attributes: tuple[str, ...]) -> BaseRequest:
    """What the file would say if it held this text. Raises FileProblems if that is not valid."""
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f"{path}: would be too large: the limit is {MAX_BYTES:,} bytes")
    return read_request_file(path, own_attributes, text).request


def _load(path: Path, own_attributes: tuple[str, ...]) -> BaseRequest:
    return request_in(path, read_text(path, only_unicode=True), own_attributes)
