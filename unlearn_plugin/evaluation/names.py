"""Invented names that a model has no other reason to treat differently from a real one.

It treats a name differently for its length in tokens, and for having met its words in other
people's names. A fair stranger's name matches the real one in both, word by word.
"""

import random
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import regex
from transformers import PreTrainedTokenizerBase

from pri_engine.surrogates import Surrogates
from pri_engine.values import canonical, fold

_DRAWS = 200
_MOST_NAMES = 99
_ENOUGH_WORDS, _FEWEST_WORDS = 6, 3
_REPEATING = 0.8
"""With fewer distinct words than this for each name, a word that is new to us is hardly rarer."""


class InventedNames:
    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        surrogates: Surrogates,
        staying: Collection[str],
        erased: Collection[str],
        seed: int,
    ) -> None:
        self._surrogates, self._seed = surrogates, seed
        self._staying = [name.split() for name in sorted(staying)]
        self._taken = {canonical("name", name) for name in (*staying, *erased)}
        self._tokens = cache(lambda word: len(tokenizer.tokenize(f" {word}")))
        self._names: dict[str, list[str]] = {}

    def like(self, name: str) -> list[str]:
        """Nobody's that the run knows of. None under a tokenizer that splinters every new name."""
        if name not in self._names:
            self._names[name] = self._invent(name)
        return self._names[name]

    def _invent(self, name: str) -> list[str]:
        words = name.split()
        drawn = [self._surrogates.text("name", name, name, n).split() for n in range(_DRAWS)]
        staying = self._staying if len(words) > 1 else []

        def column(names: Iterable[list[str]], place: int) -> list[str]:
            return [one[place] for one in names if len(one) == len(words)]

        pools = [
            self._words_like(word, column(drawn, place), column(staying, place))
            for place, word in enumerate(words)
        ]
        if not all(pools):
            return []
        rng = random.Random(f"{self._seed} {name}")
        names = (" ".join(map(rng.choice, pools)) for _ in range(4 * _MOST_NAMES))
        new = (one for one in dict.fromkeys(names) if canonical("name", one) not in self._taken)
        return list(new)[:_MOST_NAMES]

    def _words_like(self, word: str, drawn: Sequence[str], staying: Sequence[str]) -> list[str]:
        if set(drawn) == {word}:  # a title or a particle
            return [word]
        seen = set(map(fold, staying))
        is_seen, length = fold(word) in seen, self._tokens(word)
        usable = is_seen or len(seen) < _REPEATING * len(staying)
        distances = {
            other: (abs(self._tokens(other) - length), (fold(other) in seen) != is_seen)
            for other in (*staying, *drawn)
            if fold(other) != fold(word) and (usable or fold(other) not in seen)
        }
        fair = sorted(
            (w for w in distances if distances[w][0] <= length // 3), key=distances.__getitem__
        )
        if len(fair) < _FEWEST_WORDS:
            return []
        furthest = distances[fair[:_ENOUGH_WORDS][-1]]
        return [other for other in fair if distances[other] <= furthest]


def respelled(spelling: str, name: str, other: str) -> str:
    """`other` in the way that `spelling` writes `name`, as by its surname alone."""
    words = dict(zip(name.casefold().split(), other.split(), strict=False))

    def swap(old: regex.Match[str]) -> str:
        new = words.get(old[0].casefold(), old[0])
        return new.upper() if old[0].isupper() else new.lower() if old[0].islower() else new

    text = regex.sub(r"\L<words>", swap, spelling, flags=regex.IGNORECASE, words=list(words))
    return other if text == spelling else text
