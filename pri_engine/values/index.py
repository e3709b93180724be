"""Finds known values in text, in any spelling, at a cost that does not grow with their number."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from pri_engine.values.dates import Date, find_dates, read_dates
from pri_engine.values.escapes import readings
from pri_engine.values.forms import Form
from pri_engine.values.inflection import InflectedNames
from pri_engine.values.kinds import kind_of
from pri_engine.values.name_search import NameSearch
from pri_engine.values.names import is_unspaced
from pri_engine.values.search import Hit, Needles, Text
from pri_engine.values.unfinished import Beginnings, first_begun, lead_in, token_start

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Occurrence(Generic[K]):
    """Where a known value stands in the text as it was given."""

    key: K
    attribute: str
    start: int
    end: int
    certain: bool
    """False for part of a name, an inflected name, digits inside a longer number, and the like."""


class ValueIndex(Generic[K]):
    """Built from (key, attribute, value). The key says whose value it is, or which."""

    def __init__(
        self, values: Iterable[tuple[K, str, str]], *, doubtful: bool = True, likely: bool = False
    ) -> None:
        """Without `doubtful`, only certain occurrences are found. Many people share a surname.

        `likely` then adds those that hold all of a value, such as an inflected name or a user name.
        """
        self._doubtful, self._likely = doubtful, likely
        owners: dict[tuple[K, str], int] = {}
        forms: dict[str, list[tuple[int, Form]]] = defaultdict(list)
        names: list[tuple[int, str]] = []
        self._dates: dict[Date, list[tuple[int, Date]]] = defaultdict(list)
        for key, attribute, value in values:
            number = owners.setdefault((key, attribute), len(owners))
            for spelling in dict.fromkeys(reading.text for reading in readings(value)):
                for form in kind_of(attribute).forms(spelling):
                    if form.letters and (form.certain or doubtful):
                        forms[form.letters].append((number, form))
                if attribute == "name" and not is_unspaced(spelling):
                    names.append((number, spelling))
                for date in read_dates(spelling) if attribute == "date_of_birth" else ():
                    self._dates[date.in_any_century].append((number, date))
        self._owners = list(owners)
        self._forms, self._names = Needles(forms), NameSearch(names, doubtful)
        self._inflected = InflectedNames(names if likely else ())

    def find(self, text: str) -> list[Occurrence[K]]:
        """In the order of the text. Those of one key and attribute never overlap."""
        hits: dict[int, list[Hit]] = defaultdict(list)
        for reading in map(Text, readings(text)):
            for number, (start, end, certain, likely) in self._hits(reading):
                if certain or self._doubtful or (likely and self._likely):
                    hits[number].append(Hit(*reading.original_span(start, end), certain))
        found = [
            Occurrence(*self._owners[number], hit.start, hit.end, hit.certain)
            for number, own in hits.items()
            for hit in _without_overlaps(own)
        ]
        return sorted(found, key=lambda one: (one.start, -one.end))

    def settled(self, text: str) -> int:
        """An offset before which no text that follows can make or unmake an occurrence.

        One that starts before it may still end after it. Doubtful occurrences are not covered.
        """
        whole = text[: token_start(text, len(text))]
        starts = (
            reading.original_span(start, start + 1)[0]
            for reading in map(Text, readings(whole))
            for start in self._unfinished(reading)
        )
        return min(
            (min(start, token_start(whole, start + 1)) for start in starts), default=len(whole)
        )

    def _unfinished(self, text: Text) -> Iterator[int]:
        """Where values start that may go on, or that the next word may show to be another's."""
        at = len(text.folded)
        if (begun := first_begun(text, *self._beginnings)) is not None:
            yield (at := begun)
        yield from self._names.unfinished(text, at)
        yield from self._inflected.unfinished(text, at)
        yield from lead_in(text, at, dates=bool(self._dates))

    @cached_property
    def _beginnings(self) -> tuple[Beginnings, Beginnings]:
        spellings = self._forms.meanings
        anywhere = (
            letters
            for letters, forms in spellings.items()
            if not letters.isalpha() and not all(form.whole_words for _, form in forms)
        )
        return Beginnings([*spellings, *self._names.spellings]), Beginnings(anywhere)

    def _hits(self, text: Text) -> Iterator[tuple[int, Hit]]:
        for forms, start, end in self._forms.find(text):
            whole_words = start in text.edges and end in text.edges
            for number, form in forms:
                fits = whole_words or not form.whole_words
                if fits and (hit := form.judge(text, *text.unsquash(start, end))):
                    yield number, hit if form.certain else Hit(hit.start, hit.end, False)
        yield from self._names.find(text)
        yield from self._inflected.find(text)
        for date, start, end in find_dates(text.folded) if self._dates else ():
            for number, known in self._dates.get(date.in_any_century, ()):
                if known.agrees_with(date):
                    yield number, Hit(start, end, True)


def _without_overlaps(hits: list[Hit]) -> list[Hit]:
    """A certain hit displaces a doubtful one. Two of a kind become one."""
    kept: list[Hit] = []
    for hit in sorted(hits):
        if not kept or hit.start >= kept[-1].end:
            kept.append(hit)
        elif hit.certain == kept[-1].certain:
            kept[-1] = kept[-1]._replace(end=max(hit.end, kept[-1].end))
        elif hit.certain:
            kept[-1] = hit
    return kept
