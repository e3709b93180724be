"""Looks for many spellings at once, in text without its spaces and punctuation."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick, Implementation

from pri_engine.values.escapes import Rewritten
from pri_engine.values.folding import fold_letters, word_pattern

T = TypeVar("T")

_CONTEXT = 24


class Sighting(NamedTuple):
    """A span of the folded text, and whether it is surely the value."""

    start: int
    end: int
    certain: bool
    likely: bool = False
    """Not certain, but all of the value is there and nothing points to someone else."""


class Text:
    """One reading of a text. Offsets count in `folded`, unless they are said to be squashed."""

    def __init__(self, reading: Rewritten) -> None:
        self._reading = reading
        self.folded = fold_letters(reading.text)
        self._gaps_and_words: list[str] = word_pattern(self.folded).split(self.folded)
        self.words = self._gaps_and_words[1::2]
        self.squashed = "".join(self.words)

    @cached_property
    def _squashed_starts(self) -> list[int]:
        return list(accumulate(map(len, self.words), initial=0))

    @cached_property
    def edges(self) -> frozenset[int]:
        """The squashed offsets at which a word starts or ends."""
        return frozenset(self._squashed_starts)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._gaps_and_words)))[:-1:2]

    def unsquash(self, start: int, end: int) -> tuple[int, int]:
        squashed, starts = self._squashed_starts, self._starts
        first, last = bisect_right(squashed, start) - 1, bisect_right(squashed, end - 1) - 1
        return starts[first] + start - squashed[first], starts[last] + end - squashed[last]

    def word_spans(self) -> list[tuple[int, int]]:
        return [(at, at + len(word)) for at, word in zip(self._starts, self.words, strict=True)]

    def before(self, start: int) -> str:
        return self.folded[max(0, start - _CONTEXT) : start]

    def after(self, end: int) -> str:
        return self.folded[end : end + _CONTEXT]

    def cased(self, start: int, end: int) -> str:
        """A span with its capitals, which tell the name Rose from the flower."""
        start, end = max(start, 0), min(end, len(self.folded))
        return self._reading.text[slice(*self._unfold(start, end))] if start < end else ""

    @property
    def reading(self) -> str:
        """The text before it was folded."""
        return self._reading.text

    def folded_offset(self, in_reading: int) -> int:
        return in_reading if self._folded_starts is None else self._folded_starts[in_reading]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._reading.original_span(*self._unfold(start, end))

    @cached_property
    def _folded_starts(self) -> list[int] | None:
        """Where each character went. None if folding moved none."""
        text = self._reading.text
        if text.isascii():
            return None
        sizes = {letter: len(fold_letters(letter)) for letter in set(text)}
        if set(sizes.values()) == {1}:
            return None
        return list(accumulate(map(sizes.__getitem__, text), initial=0))

    def _unfold(self, start: int, end: int) -> tuple[int, int]:
        if (starts := self._folded_starts) is None:
            return start, end
        # Accents that follow the last letter belong to it.
        last = max(bisect_right(starts, end) - 1, bisect_right(starts, end - 1))
        return bisect_right(starts, start) - 1, last


class Needles(Generic[T]):
    """Squashed spellings, each with what it stands for."""

    def __init__(self, meanings: dict[str, T]) -> None:
        spellings = sorted(meanings)  # what is searched together then lies together in memory
        self.meanings, self._in_order = meanings, [meanings[one] for one in spellings]
        self._automaton = AhoCorasick(spellings, implementation=Implementation.ContiguousNFA)

    def find(self, text: Text, at_a_word: bool = False) -> list[tuple[T, int, int]]:
        """With squashed offsets, by their ends. They may start in a word, unless `at_a_word`."""
        if not (meanings := self._in_order):
            return []
        matches = self._automaton.find_matches_as_indexes(text.squashed, True)
        if not at_a_word:
            return [(meanings[at], start, end) for at, start, end in matches]
        edges = text.edges
        return [(meanings[at], start, end) for at, start, end in matches if start in edges]
