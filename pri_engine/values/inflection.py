"""Names with case endings, as in Polish, Russian or Finnish."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, permutations, product

import regex

from pri_engine.values.folding import squash
from pri_engine.values.names import read_name
from pri_engine.values.search import Sighting, Text
from pri_engine.values.wording import gathered

LONGEST_ENDING = 6
_SHORTEST_STEM = 2
_CHANGING_END = re.compile(f"(?:{'|'.join(gathered('inflection', 'changing_end'))})$")
CASE_ENDING = re.compile("|".join(gathered("inflection", "case_ending")))
_SURE_ENDINGS = tuple(chain(*gathered("inflection", "sure_endings")))
_SOFTENED = [pair for table in gathered("inflection", "softened") for pair in table.items()]
_CAPITALISED = regex.compile(r"\p{Lu}(?<![\p{L}\p{M}-].)[\p{L}\p{M}-]{1,30}+(?!\p{L})")
_CAPITALISED_PAIR = regex.compile(rf"({_CAPITALISED.pattern}) (?=({_CAPITALISED.pattern}))")


def stem(word: str) -> str:
    rest = _CHANGING_END.sub("", word)
    return rest if len(rest) >= _SHORTEST_STEM else word[:_SHORTEST_STEM]


class InflectedNames:
    """Finds two capitalised words that are a whole name, inflected.

    Where only the given name differs it may be another's, as with Mario and Maria Rossi, unless
    its ending is sure to be a case's.
    """

    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._families: dict[str, dict[str, list[tuple[int, str, str]]]] = defaultdict(dict)
        for number, value in names:
            name = read_name(value)
            if given := squash(name.given):
                family = squash(name.family[-1])
                owners = self._families[stem(given)].setdefault(stem(family), [])
                owners.append((number, given, family))
        self._first_words = {*self._families, *(s for own in self._families.values() for s in own)}

    def find(self, text: Text) -> Iterator[tuple[int, Sighting]]:
        for pair in _CAPITALISED_PAIR.finditer(text.reading) if self._families else ():
            for given, family in permutations(pair.groups()):
                for first, second in product(_stems(given), _stems(family)):
                    for number, *plain in self._families.get(first, {}).get(second, ()):
                        if squash(family) != plain[1] or _is_inflected(given, plain[0]):
                            start, end = map(text.folded_offset, (pair.start(), pair.end(2)))
                            yield number, Sighting(start, end, False, likely=True)

    def unfinished(self, text: Text, at: int) -> Iterator[int]:
        """Where a name starts whose other half may still come at `at`."""
        for word in _CAPITALISED.finditer(text.reading):
            is_last = text.folded_offset(word.end()) + 1 >= at
            if is_last and not self._first_words.isdisjoint(_stems(word[0])):
                yield text.folded_offset(word.start())


def _is_inflected(written: str, plain: str) -> bool:
    is_regular = plain == stem(plain) + "a" != squash(written)
    return is_regular and written.lower().endswith(_SURE_ENDINGS)


@lru_cache(maxsize=1024)
def _stems(written: str) -> list[str]:
    """What is left of a word without each case ending that it may have."""
    word = squash(written)
    cuts = range(max(_SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word))
    hard = (word.removesuffix(soft) + own for soft, own in _SOFTENED if word.endswith(soft))
    return [word, *(word[:cut] for cut in cuts if CASE_ENDING.fullmatch(word, cut)), *hard]
