"""What the word lists know about one Latin, Greek or Cyrillic word."""

from functools import cache, lru_cache

from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.passage import Passage, shared
from pri_engine.values import fold

GIVEN, FAMILY, POPULAR_GIVEN, POPULAR_FAMILY = 1, 2, 4, 8
ENGLISH, FREQUENT, FOREIGN = 16, 32, 64
NEVER = 128  # grammar, a month, a number: no part of a name
NAME = GIVEN | FAMILY
EVERYDAY = ENGLISH | FOREIGN

_LISTS = (
    (GIVEN, "given_names"),
    (FAMILY, "family_names"),
    (POPULAR_GIVEN, "popular_given_names"),
    (POPULAR_FAMILY, "popular_family_names"),
    (ENGLISH, "english_words"),
    (FREQUENT, "english_frequent"),
    (FOREIGN, "foreign_words"),
)
_NEVER = words("never_name")
_MORE_GIVEN = words("given_name")
_LONGEST_WORD = 40


@cache
def _lists() -> list[tuple[int, frozenset[str]]]:
    return [(flag, derived(name)) for flag, name in _LISTS]


@lru_cache(maxsize=50_000)
def word_kind(word: str) -> int:
    if word in _NEVER or not word.isalpha() or is_han(word):
        return NEVER | ENGLISH | FREQUENT
    plain = fold(word)
    kind = sum(flag for flag, listed in _lists() if plain in listed)
    if word in _MORE_GIVEN:
        kind |= GIVEN
    if plain != word and kind & NAME:  # "Rosé" is not "rose"
        kind &= ~(ENGLISH | FREQUENT)
    return kind


@shared
def word_kinds(passage: Passage) -> list[int]:
    """The flags above, for each token."""
    if max(map(len, passage.words), default=0) <= _LONGEST_WORD:
        return list(map(word_kind, passage.words))
    return [word_kind(word if len(word) <= _LONGEST_WORD else "") for word in passage.words]


def is_given(kind: int) -> bool:
    """A given name that is not more often a word."""
    return bool(kind & POPULAR_GIVEN or (kind & GIVEN and not kind & ENGLISH))


def place_key(passage: Passage, first: int, stop: int) -> str:
    return fold(" ".join(passage.words[first:stop]))
