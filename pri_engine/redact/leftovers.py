"""Reads the output again, and looks in every record for the values that were replaced in any."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pri_engine.errors import InputError
from pri_engine.records.json_rows import parse_json
from pri_engine.records.reader import PlacedRow
from pri_engine.records.values import as_text, is_binary
from pri_engine.values.escapes import readings
from pri_engine.values.search import Needles, Text

MOST_VALUES = 250_000
"""Bounds memory. Later values are replaced throughout their own record all the same."""
_PLACES_KEPT = 5


@dataclass
class Leftovers:
    sought: int = 0
    is_complete: bool = True
    """Whether every value that singles someone out was sought."""
    records: int = 0
    attributes: Counter[str] = field(default_factory=Counter)
    first_places: list[str] = field(default_factory=list)


class ReplacedValues:
    """Squashed, and only ever in memory."""

    def __init__(self) -> None:
        self._attributes: dict[str, str] = {}
        self._surrogates: set[str] = set()
        self._is_complete = True

    def add(self, values: Sequence[tuple[str, str]], surrogates: Sequence[str]) -> None:
        if len(self._attributes) < MOST_VALUES:
            self._attributes.update(values)
        elif self._is_complete:
            self._is_complete = all(letters in self._attributes for letters, _ in values)
        if len(self._surrogates) < MOST_VALUES:
            self._surrogates.update(surrogates)

    def left_in(self, rows: Iterable[PlacedRow]) -> Leftovers:
        # An invented name may be another record's real one. It is no leftover there.
        for letters in self._surrogates:
            self._attributes.pop(letters, None)
        needles = Needles(self._attributes)
        left = Leftovers(len(self._attributes), self._is_complete)
        for _, file, row in rows if self._attributes else ():
            if row.fault:
                raise InputError(f"{file}:{row.line}: cannot be read back: {row.fault}")
            content = parse_json(row.content) if isinstance(row.content, str) else row.content
            found = {
                attribute
                for text in map(Text, readings("\n".join([row.title, *_texts(content)])))
                for attribute, start, end in needles.find(text)
                if start in text.edges and end in text.edges
            }
            if found:
                left.records += 1
                left.attributes.update(found)
                left.first_places = [*left.first_places, f"{file}:{row.line}"][:_PLACES_KEPT]
        return left


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield as_text(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield as_text(key)
            yield from _texts(item)
    elif not is_binary(value):
        yield as_text(value)
