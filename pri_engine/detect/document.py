"""A record's fields as one text, so that a question or a field's name is context for a value."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from pri_engine.detect.base import Hit
from pri_engine.records.scores import Finding

FIELD_BREAK = "\f"

_ALTERNATIVES = ("chosen", "rejected")
_PROMPT_REPEATED = 300  # characters
_SAYS_NOTHING = re.compile(
    r"text|question|answer|prompt|completion|chosen|rejected|instruction|input|output"
    r"|(?:.*\.)?(?:content|text)(?:\.\d+)?"
)


@lru_cache(maxsize=1024)
def _label(field: str) -> str:
    if _SAYS_NOTHING.fullmatch(field):
        return ""
    return " ".join(part for part in re.split(r"[.\s:]+", field) if not part.isdigit()) + ": "


class Document:
    """The fields, one after another, each behind its name if the name could say something."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        self._names = list(fields)
        self._starts: list[int] = []
        self._ends: list[int] = []
        parts = []
        position = 0
        prompt = previous = ""
        for name, value in fields.items():
            label = _label(name)
            if name in _ALTERNATIVES:  # each answers the prompt, not the other
                label = prompt[-_PROMPT_REPEATED:] + FIELD_BREAK if prompt else ""
                prompt = previous
            previous = value
            parts.append(label + value)
            position += len(label)
            self._starts.append(position)
            position += len(value)
            self._ends.append(position)
            position += len(FIELD_BREAK)
        self.text = FIELD_BREAK.join(parts)

    def values(self) -> Iterator[tuple[int, str]]:
        """Each field's offset in `text`, and its value."""
        for start, end in zip(self._starts, self._ends, strict=True):
            yield start, self.text[start:end]

    def findings(self, hits: Iterable[Hit], detector: str) -> list[Finding]:
        """Tie hits to their fields. A hit inside a field's name is not in the record."""
        found = []
        for hit in hits:
            index = bisect_right(self._ends, hit.start)
            if index == len(self._ends) or hit.end <= self._starts[index]:
                continue
            offset = self._starts[index]
            found.append(
                Finding(
                    attribute=hit.attribute,
                    field=self._names[index],
                    start=max(hit.start, offset) - offset,
                    end=min(hit.end, self._ends[index]) - offset,
                    confidence=hit.confidence,
                    detector=detector,
                    recognizer=hit.recognizer or None,
                    qualifiers=list(hit.qualifiers),
                )
            )
        return found
