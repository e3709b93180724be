"""What other people's records have in common. That is the format or the firm's, and no secret."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pri_engine import Score
from pri_engine.records import Record
from pri_engine.values import ValueIndex, canonical, words
from unlearn_plugin.data.findings import values_in

Scorer = Callable[[Sequence[Record]], Iterable[Score]]

_SEARCHED = 20_000
_SCORED = 1024
PHRASE = 3
"""Words in a row that count as shared wording."""
_COMMON_IN = 3, 0.04
"""A common word stands in at least so many records, and in such a share of them."""
_USUAL = 0.3
"""Of the records that have a phrase's first words, the share that must go on with its last."""


class Population:
    """A seeded sample of the records that stay."""

    def __init__(self, records: Sequence[Record], scorer: Scorer) -> None:
        self.records = random.Random(0).sample(list(records), min(len(records), _SEARCHED))
        self._scorer = scorer

    @cached_property
    def texts(self) -> list[str]:
        return [whole_text(record) for record in self.records]

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """By attribute, with each value once for each record that holds it."""
        sample = self.records[:_SCORED]
        found = defaultdict(list)
        for record, score in zip(sample, self._scorer(sample) if sample else (), strict=True):
            distinct = {(a, canonical(a, text)): text for a, text in values_in(record, score)}
            for (attribute, _), text in distinct.items():
                found[attribute].append(text)
        return dict(found)

    @cached_property
    def _phrases(self) -> Counter[tuple[str, ...]]:
        return Counter(
            phrase
            for record in self.records
            for phrase in {p for text in record.fields.values() for p in phrases_of(words(text))}
        )

    @cached_property
    def _phrase_starts(self) -> Counter[tuple[str, ...]]:
        starts: Counter[tuple[str, ...]] = Counter()
        for phrase, count in self._phrases.items():
            starts[phrase[:-1]] += count
        return starts

    @cached_property
    def common_words(self) -> set[str]:
        counts = Counter(word for text in self.texts for word in set(words(text)))
        fewest = max(_COMMON_IN[0], _COMMON_IN[1] * len(self.records))
        return {word for word, count in counts.items() if count >= fewest}

    def count(self, phrase: Sequence[str]) -> int:
        """How many records hold this phrase, as `phrases_of` cuts them."""
        return self._phrases[tuple(phrase)]

    def shared_words(self, said: Sequence[str]) -> set[int]:
        """Positions in a field's words that lie in a phrase of another record."""
        starts = (i for i, phrase in enumerate(phrases_of(said)) if self.count(phrase))
        return {position for i in starts for position in range(i - PHRASE + 1, i + 1)}

    def usual_words(self, said: Sequence[str]) -> set[int]:
        """Positions of the words that other records would lead one to expect there."""
        return {
            position
            for position, phrase in enumerate(phrases_of(said))
            if phrase[-1] in self.common_words
            or self.count(phrase) > _USUAL * self._phrase_starts[phrase[:-1]]
        }

    def holders(self, values: Iterable[tuple[str, str]]) -> dict[tuple[str, str], dict[int, str]]:
        """For each (attribute, value): the records that hold it, each with the text before it."""
        index = ValueIndex(((pair, *pair) for pair in set(values)), doubtful=False)
        held: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        for number, text in enumerate(self.texts):
            for one in index.find(text):
                held[one.key].setdefault(number, text[: one.start].rpartition("\n")[2])
        return held


def whole_text(record: Record) -> str:
    return "\n".join(record.fields.values())


def phrases_of(said: Sequence[str]) -> list[tuple[str, ...]]:
    """The phrase that ends at each word. A field's start counts as a word, so "Bye." has one."""
    padded = [*[""] * (PHRASE - 1), *said]
    return [tuple(padded[i : i + PHRASE]) for i in range(len(said))]


def phrase_before(before: str) -> tuple[str, ...]:
    """The phrase that leads up to a value."""
    return phrases_of(words(before.rpartition("\n")[2][-200:]) or [""])[-1]
