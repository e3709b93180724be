"""What the word lists know about one Latin, Greek or Cyrillic word."""

import re
from functools import cache, lru_cache

from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.normalize import unaccented
from pri_engine.detect.passage import Passage, shared

GIVEN, FAMILY, POPULAR_GIVEN, POPULAR_FAMILY = 1, 2, 4, 8
ENGLISH, FREQUENT, FOREIGN = 16, 32, 64
NEVER = 128  # grammar, a month, a number: no part of a name
NAME = GIVEN | FAMILY
POPULAR = POPULAR_GIVEN | POPULAR_FAMILY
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
_FAMILY_ENDING = re.compile(
    r"^(?:mc|fitz)...|...(?:sson|sen|dottir|ov|ova|ev|eva|ski|sky|ska|wicz|czyk|vic|vich|enko|chuk"
    r"|escu|nen|poulos|akis|oglu|shvili|dze|yan|mann|meier|meyer|stein|quist|qvist|strom|etti|elli"
    r"|ucci)$"
)
_NEVER = words("never_name")
_MORE_GIVEN = words("given_name")
_GERMAN_GRAMMAR = words("german")
_LONGEST_WORD = 40


@cache
def _lists() -> list[tuple[int, frozenset[str]]]:
    return [(flag, derived(name)) for flag, name in _LISTS]


@lru_cache(maxsize=50_000)
def _kind(word: str) -> int:
    if word in _NEVER or not word.isalpha() or is_han(word):
        return NEVER | ENGLISH | FREQUENT
    plain = unaccented(word)
    kind = sum(flag for flag, listed in _lists() if plain in listed)
    if word in _MORE_GIVEN:
        kind |= GIVEN
    if plain != word and kind & NAME:  # "Rosé" is not "rose"
        kind &= ~(ENGLISH | FREQUENT)
    if not kind & EVERYDAY and _FAMILY_ENDING.search(plain):
        kind |= FAMILY
    return kind


@shared
def word_kinds(passage: Passage) -> list[int]:
    """The flags above, for each token."""
    if max(map(len, passage.words), default=0) <= _LONGEST_WORD:
        return list(map(_kind, passage.words))
    return [_kind(word if len(word) <= _LONGEST_WORD else "") for word in passage.words]


def is_given(kind: int) -> bool:
    """A given name that is not more often a word."""
    return bool(kind & POPULAR_GIVEN or (kind & GIVEN and not kind & ENGLISH))


def is_family(kind: int) -> bool:
    return bool(kind & POPULAR_FAMILY or (kind & NAME and not kind & ENGLISH))


def is_cased(passage: Passage, index: int) -> bool:
    """Whether the token has a capital that means something: not in lower case or all capitals."""
    return passage.capitalised(index) and not passage.cased(index).isupper()


def is_german(passage: Passage, index: int) -> bool:
    """Whether German surrounds this token, so that a capital letter says little."""
    nearby = passage.words[max(index - 8, 0) : index + 8]
    return len(_GERMAN_GRAMMAR.intersection(nearby)) >= (2 if len(nearby) > 6 else 1)


def place_key(passage: Passage, first: int, stop: int) -> str:
    return unaccented(" ".join(passage.words[first:stop]))
