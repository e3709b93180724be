"""Finds known values in text, in any spelling, at a cost that does not grow with their number."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Generic, TypeVar

from pri_engine.attributes import about
from pri_engine.values.dates import Date, find_dates, read_dates
from pri_engine.values.escapes import Rewritten, readings
from pri_engine.values.forms import Form
from pri_engine.values.inflection import InflectedNames
from pri_engine.values.kinds import rules_of
from pri_engine.values.markup import unfinished_markup, with_names_joined, without_markup
from pri_engine.values.name_search import NameSearch
from pri_engine.values.names import is_unspaced
from pri_engine.values.number_words import spoken_start, unspaced_numerals, with_spoken_digits
from pri_engine.values.search import Needles, Sighting, Text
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
    gaps: tuple[tuple[int, int], ...] = ()
    """The markup between its words, or the other fields between the halves of a name."""

    @property
    def pieces(self) -> list[tuple[int, int]]:
        """What to replace, if the text around the value is to stay well formed."""
        edges = [self.start, *chain(*self.gaps), self.end]
        return [
            (start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end
        ]


def readings_to_search(text: str) -> dict[Rewritten, Rewritten | None]:
    """Every way to read a text, each with the step that took its markup out, if one did."""
    found: dict[Rewritten, Rewritten | None] = dict.fromkeys(readings(text))
    for plain in list(found):
        shown = without_markup(plain)
        for reading in (shown, *with_names_joined(plain)):
            found.setdefault(reading, reading)
        found.setdefault(with_spoken_digits(shown), found[shown])
    return found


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
            compare = about(attribute).compare
            for spelling in dict.fromkeys(reading.text for reading in readings(value)):
                for form in rules_of(attribute).forms(spelling):
                    if form.letters and (form.certain or doubtful):
                        forms[form.letters].append((number, form))
                if compare == "name" and not is_unspaced(spelling):
                    names.append((number, spelling))
                for date in read_dates(spelling) if compare == "date" else ():
                    self._dates[date.in_any_century].append((number, date))
        self._owners = list(owners)
        # Reading dates is slow, and a text without one of these has none of the known ones.
        years = {f"{date.year:02}" for date in self._dates}
        self._year_signs = [*years, *unspaced_numerals(10)] if years else []
        self._forms, self._names = Needles(forms), NameSearch(names, doubtful)
        self._inflected = InflectedNames(names if likely else ())

    def find(self, text: str) -> list[Occurrence[K]]:
        """In the order of the text. Those of one key and attribute never overlap."""
        found: dict[int, list[Occurrence[K]]] = defaultdict(list)
        for reading, step in readings_to_search(text).items():
            markup: list[tuple[int, int]] | None = None
            searched = Text(reading)
            for number, (start, end, certain, likely) in self._hits(searched):
                if certain or self._doubtful or (likely and self._likely):
                    start, end = searched.original_span(start, end)
                    if markup is None:
                        markup = list(step.replaced_spans()) if step else []
                    gaps = markup[bisect_left(markup, (start,)) : bisect_left(markup, (end,))]
                    one = Occurrence(*self._owners[number], start, end, certain, tuple(gaps))
                    found[number].append(one)
        kept = chain.from_iterable(map(_without_overlaps, found.values()))
        return sorted(kept, key=lambda one: (one.start, -one.end))

    def settled(self, text: str) -> int:
        """An offset before which no text that follows can make or unmake an occurrence.

        One that starts before it may still end after it. Doubtful occurrences are not covered.
        """
        whole = text[: token_start(text, len(text))]
        if (pending := min(unfinished_markup(whole), spoken_start(whole))) < len(whole):
            whole = whole[: token_start(whole, pending)]
        # A table may pad its cells further than the halves of a name can be apart.
        unpadded = whole[: len(whole.rstrip()) + 1]
        starts = (
            reading.original_span(start, start + 1)[0]
            for reading in map(Text, readings_to_search(unpadded))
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

    def _hits(self, text: Text) -> Iterator[tuple[int, Sighting]]:
        for forms, start, end in self._forms.find(text):
            whole_words = start in text.edges and end in text.edges
            for number, form in forms:
                fits = whole_words or not form.whole_words
                if fits and (hit := form.judge(text, *text.unsquash(start, end))):
                    yield number, hit if form.certain else Sighting(hit.start, hit.end, False)
        yield from self._names.find(text)
        yield from self._inflected.find(text)
        has_a_year = any(map(text.folded.__contains__, self._year_signs))
        for date, start, end, _ in find_dates(text.folded) if has_a_year else ():
            for number, known in self._dates.get(date.in_any_century, ()):
                if known.agrees_with(date):
                    yield number, Sighting(start, end, True)


def _without_overlaps(found: list[Occurrence[K]]) -> list[Occurrence[K]]:
    """A certain one displaces a doubtful one. Two of a kind become one."""
    kept: list[Occurrence[K]] = []
    for one in sorted(found, key=lambda one: (one.start, one.end, len(one.gaps))):
        last = kept[-1] if kept else None
        if last is None or one.start >= last.end:
            kept.append(one)
        elif one.certain != last.certain:
            kept[-1] = one if one.certain else last
        elif one.end > last.end:
            # A gap of one is no gap where the other has a word.
            gaps = {*last.gaps} & {*one.gaps}
            gaps |= {gap for gap in last.gaps if gap[1] <= one.start}
            gaps |= {gap for gap in one.gaps if gap[0] >= last.end}
            kept[-1] = replace(last, end=one.end, gaps=tuple(sorted(gaps)))
    return kept
