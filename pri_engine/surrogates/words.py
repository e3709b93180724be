"""Other words for the words of a value, which a model knows as well as the true ones.

A word that other people's values have too gives way to another of theirs. A word that they lack
gives way to one that they lack. Otherwise a model that never saw the value could still tell it
from its decoys, by how familiar each is.
"""

import random
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse

from pri_engine.attributes import about
from pri_engine.surrogates import languages
from pri_engine.surrogates.dates import ordinal_endings
from pri_engine.surrogates.digits import FEWEST_PEERS
from pri_engine.surrogates.draws import Ring, in_case_of
from pri_engine.surrogates.makers import surrogate
from pri_engine.surrogates.names import is_title
from pri_engine.surrogates.pieces import PROSE, cut
from pri_engine.surrogates.places import is_street_word
from pri_engine.values import fold, words
from pri_engine.values.names import is_unspaced, read_name

_FEWEST_WORDS = 8
_SHARED_BY = 0.3
"""A word in this share of an attribute's values is their format."""
_ATTEMPTS = 8
_SHORTEST_GLUED_NAME = 4
_MOST_TEXTS = 2000
_HEX = re.compile(r"[\da-f:-]{12,}")


class _Pool:
    """Words, each as often as it was seen."""

    def __init__(self, written: Iterable[str]) -> None:
        self._written = list(written)
        self.counts = Counter(map(fold, self._written))

    @cached_property
    def _ring(self) -> Ring:
        return Ring(self._written)

    def like(self, word: str, rng: random.Random) -> str | None:
        if word not in self.counts or len(self.counts) < _FEWEST_WORDS:
            return None
        while fold(new := self._ring.draw(rng)) == word:
            pass
        return new


class Vocabulary:
    def __init__(
        self, others: Mapping[str, Sequence[str]], names: Iterable[str], texts: Sequence[str]
    ) -> None:
        """`names` are all that are known, which an email or a user name may be made of."""
        self._others, self._all_names, self._texts = others, names, texts
        self._pools: dict[str, _Pool] = {}

    def is_format(self, attribute: str, value: str, word: str) -> bool:
        if attribute == PROSE:
            return set(words(value)).isdisjoint(words(word))
        maker = about(attribute).surrogate
        if maker in ("phone", "age") or (maker == "street" and _is_in_any_street(word)):
            return True
        if maker == "name":
            is_own = len(word) == 1 or is_unspaced(word) or fold(word) in read_name(value).parts
            return word == "s" or (not is_own and is_title(word))
        values = len(self._others.get(attribute, ()))
        return self._pool(attribute).counts[fold(word)] >= max(FEWEST_PEERS, _SHARED_BY * values)

    def is_from_a_name(self, attribute: str, word: str) -> bool:
        """Whether anyone who knows the name could guess this word of an email or a user name."""
        is_made = about(attribute).surrogate in ("email", "handle")
        return is_made and any(part in self._names for part in self._glued(fold(word)))

    def draw(self, attribute: str, value: str, word: str, seed: str) -> str:
        """One seed gives a word one stand-in, so an email still fits its owner's name."""
        if self.is_from_a_name(attribute, word):
            parts = self._glued(fold(word))
            new = (self._draw("name", self._names.get(one, one), one, seed) for one in parts)
            return in_case_of(word, "".join(words("".join(new))))
        return self._draw(attribute, value, word, seed)

    def _draw(self, attribute: str, value: str, word: str, seed: str) -> str:
        folded = fold(word)
        rng = random.Random(f"{seed} {folded}")
        if is_unspaced(word):
            return _invented(attribute, value, word, random.Random(f"{seed} {value}"))
        pool = self._pool(_role(value, folded) if attribute == "name" else attribute)
        if len(word) > 1 and (seen := pool.like(folded, rng)):
            return in_case_of(word, seen)
        if len(word) == 1 and attribute == "name":  # an initial follows the name that it cuts
            whole = next((one for one in words(value) if one[0] == folded != one), None)
            if whole:
                return in_case_of(word, self._draw(attribute, value, whole, seed)[0])
        for _ in range(_ATTEMPTS):
            if fold(new := _invented(attribute, value, word, rng)) not in pool.counts:
                break
        return new

    def _glued(self, word: str) -> list[str]:
        """mayaokafor and mokafor, in their two parts."""
        for at in range(1, len(word) - _SHORTEST_GLUED_NAME + 1) if word not in self._names else ():
            if word[at:] in self._names and (at == 1 or word[:at] in self._names):
                return [word[:at], word[at:]]
        return [word]

    @cached_property
    def _names(self) -> dict[str, str]:
        """For each word of a name, a name that has it."""
        return {part: name for name in self._all_names for part in read_name(name).parts}

    def _pool(self, name: str) -> _Pool:
        if name not in self._pools:
            self._pools[name] = _Pool(self._written(name))
        return self._pools[name]

    def _written(self, pool: str) -> Iterator[str]:
        if pool in _ROLES:
            for name in dict.fromkeys(self._others.get("name", ())):
                own = (word for word in _words_of(name) if not is_title(word))
                yield from (word for word in own if _role(name, fold(word)) == pool)
        elif pool == PROSE:
            said = {word for text in self._texts[:_MOST_TEXTS] for word in _words_of(text)}
            yield from sorted(word for word in said if len(word) > 3)
        else:
            for value in dict.fromkeys(self._others.get(pool, ())):
                yield from filterfalse(is_street_word, _words_of(value.partition("@")[0] or value))


_ROLES = ("family name", "woman's name", "man's name")


def _role(name: str, word: str) -> str:
    """A man's name would not fit the "she" that follows."""
    read = read_name(name)
    if word in words(" ".join(read.family)) and (read.given or not languages.is_given_name(word)):
        return _ROLES[0]
    return _ROLES[1 if languages.is_female(word, languages.ENGLISH) else 2]


def _words_of(text: str) -> list[str]:
    return [piece for piece in cut(text) if piece[0].isalpha() and not is_unspaced(piece)]


def _is_in_any_street(word: str) -> bool:
    return is_street_word(word) or fold(word) in ordinal_endings()


def _invented(attribute: str, value: str, word: str, rng: random.Random) -> str:
    maker, folded, key = about(attribute).surrogate, fold(word), rng.randbytes(16)
    if len(word) > 1 and maker in ("name", "street") and (own := surrogate(attribute, value, key)):
        return own(word)
    is_mailbox = maker in ("email", "handle") and len(word) > 2
    is_name = is_mailbox and (languages.is_given_name(folded) or languages.is_family_name(folded))
    if is_name and (own := surrogate("name", word, key)):
        return fold(own(word))
    common = languages.common_words(languages.by_script(word) or languages.ENGLISH)
    if is_unspaced(word):
        return "".join(rng.choices(common, k=len(word)))[: len(word)]
    if is_mailbox or attribute == PROSE or (maker == "secret" and folded in common):
        return in_case_of(word, rng.choice(common))
    letters = "abcdef" if _HEX.fullmatch(value.lower()) else string.ascii_lowercase
    return "".join(rng.choice(letters.upper() if old.isupper() else letters) for old in word)
