"""A policy's own identifiers, such as an employee number."""

from collections.abc import Iterator, Sequence

import regex

from pri_engine.detect.base import CERTAIN, Hit
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.normalize import normalized
from pri_engine.errors import InputError, ScanError

TIMEOUT_SECONDS = 2.0
_CHARACTERS_PER_EXTRA_SECOND = 100_000


class PolicyRecognizer:
    """Matches patterns as written. A timeout fails the record."""

    def __init__(self, attribute: str, patterns: Sequence[str]) -> None:
        self._attribute = attribute
        try:
            self._patterns = [regex.compile(pattern) for pattern in patterns]
        except regex.error as error:
            raise InputError(f"a pattern for {attribute} is not valid: {error}") from None

    def hits(self, text: str) -> list[Hit]:
        spans = list(self._spans(text))
        plain = normalized(text)
        if plain.text != text:
            spans += [plain.original_span(*span) for span in self._spans(plain.text)]
        return resolve_overlaps(
            Hit(self._attribute, *span, CERTAIN, (), "policy") for span in spans
        )

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        timeout = TIMEOUT_SECONDS + len(text) / _CHARACTERS_PER_EXTRA_SECOND
        try:
            for pattern in self._patterns:
                matches = pattern.finditer(text, timeout=timeout)
                yield from (match.span() for match in matches if match.group())
        except TimeoutError:
            raise ScanError(
                f"a pattern for {self._attribute} took too long; simplify it in the policy"
            ) from None
