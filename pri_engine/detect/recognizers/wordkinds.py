"""What the word lists know about one Latin, Greek or Cyrillic word."""

import re
from functools import lru_cache

from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.normalize import unaccented
from pri_engine.detect.passage import Passage, shared

GIVEN, FAMILY, POPULAR_GIVEN, POPULAR_FAMILY = 1, 2, 4, 8
ENGLISH, FREQUENT, GERMAN, NEVER = 16, 32, 64, 128
NAME = GIVEN | FAMILY

_LISTS = (
    (GIVEN, "given_names"),
    (FAMILY, "family_names"),
    (POPULAR_GIVEN, "popular_given_names"),
    (POPULAR_FAMILY, "popular_family_names"),
    (ENGLISH, "english_words"),
    (FREQUENT, "english_frequent"),
    (GERMAN, "german_words"),
    (GERMAN, "romance_words"),
)
_FAMILY_ENDING = re.compile(
    r"^(?:mc|fitz)...|...(?:sson|ssen|sen|dottir|ov|ova|ev|eva|ski|sky|ska|wicz|czyk|vic|vich|enko|chuk|escu"
    r"|nen|poulos|akis|oglu|shvili|dze|yan|mann|meier|meyer|stein|quist|qvist|strom|etti|elli|ucci)$"
)
_NEVER = words("never_name")
_GERMAN_GRAMMAR = words("german")
_LONGEST_WORD = 30


@lru_cache(maxsize=50_000)
def _kind(word: str) -> int:
    if word in _NEVER or not word.isalpha() or word >= "\u2e80":
        return NEVER | ENGLISH | FREQUENT
    plain = unaccented(word)
    kind = sum({flag for flag, name in _LISTS if plain in derived(name)})
    if plain != word:
        kind &= ~(ENGLISH | FREQUENT) if kind & NAME else ~0
    if not kind & (ENGLISH | GERMAN) and _FAMILY_ENDING.search(plain):
        kind |= FAMILY
    return kind


@shared
def word_kinds(passage: Passage) -> list[int]:
    """The flags above, for each token."""
    never = _kind("the")
    return [_kind(word) if len(word) <= _LONGEST_WORD else never for word in passage.words]


def is_german(passage: Passage, index: int) -> bool:
    """Whether German surrounds this token, so that a capital letter says little."""
    nearby = passage.words[max(index - 8, 0) : index + 8]
    return len(_GERMAN_GRAMMAR.intersection(nearby)) >= (2 if len(nearby) > 6 else 1)


def place_key(passage: Passage, first: int, stop: int) -> str:
    return " ".join(map(unaccented, passage.words[first:stop]))
