"""What the tagger is told about each token. Training and scanning both read it from here."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pri_engine.detect.lexicon import HAN, classes_of, derived, is_han
from pri_engine.detect.passage import Passage
from pri_engine.detect.slots import slots
from pri_engine.detect.tagger.pieces import Pieces
from pri_engine.detect.wordkinds import word_kind
from pri_engine.values import fold

TRAITS = (
    "gender",
    "health",
    "religion",
    "ethnicity",
    "political_opinion",
    "sexual_orientation",
    "union_membership",
    "criminal_record",
    "immigration_status",
    "biometric",
    "genetic",
)
LABELS = ("", "name", "region", "age", *TRAITS)
"""What a token can be. The first is "nothing"."""
COLUMNS = ("word", "gap_before", "gap_after", "phrase", "slot", "word_from_here", "word_to_here")
VECTOR_COLUMNS = ("word", "word_from_here", "word_to_here")
MOSTLY_EMPTY_COLUMNS = COLUMNS[3:]
"""In these, "" adds nothing to its token."""
CHINESE_WORD_LENGTHS = (2, 3, 4)
NO_PIECES = (-1,) * 6
"""A word's first, second and last piece: in lower case, and then with a capital."""

_SLOT_KINDS = {f"label:{kind}": kind for kind in (*LABELS[1:], "person")}
_HAN = re.compile(f"[{HAN}]")
_SLOT_TOKENS = 10
_LONGEST_SENTENCE = 64  # tokens
_LONGEST_WORD = 40  # characters

KnownWords = Callable[[Sequence[str]], Sequence[bool]]


class Tokens(NamedTuple):
    """A run of tokens, as the network reads it."""

    columns: list[list[str]]
    """For each of COLUMNS, each token's value."""
    opens_sentence: list[bool]

    def part(self, first: int, stop: int) -> "Tokens":
        columns = [column[first:stop] for column in self.columns]
        return Tokens(columns, [True, *self.opens_sentence[first + 1 : stop]])


class Description(NamedTuple):
    """What one value of a column adds to its token."""

    features: list[str]
    pieces: Sequence[int] = NO_PIECES


def read_tokens(passage: Passage, are_words: KnownWords) -> Tokens:
    text = passage.text
    cased = [text[start:end] for start, end in zip(passage.starts, passage.ends, strict=True)]
    columns = [cased, passage.gaps[:-1], passage.gaps[1:], _phrases(passage), _slots(passage)]
    opens_sentence = [False] * len(cased)
    for sentence in passage.sentences():
        for index in sentence[::_LONGEST_SENTENCE]:
            opens_sentence[index] = True
    return Tokens([*columns, *_chinese_words(passage, are_words)], opens_sentence)


def _phrases(passage: Passage) -> list[str]:
    column = [""] * len(passage.words)
    for first, stop, tags in passage.terms:
        column[first] = named = _named(tags)
        if stop > first + 1:
            column[first + 1 : stop] = [f"{named} inside"] * (stop - first - 1)
    return column


@cache
def _named(tags: frozenset[str]) -> str:
    return " ".join(sorted(tags))


def _slots(passage: Passage) -> list[str]:
    """The label whose value a token is: its key, its column's header, or the question asked."""
    column = [""] * len(passage.words)
    for tag in sorted(_SLOT_KINDS.keys() & passage.tagged.keys()):
        for slot in slots(passage, _SLOT_KINDS[tag]):
            vague = "vague_" * ("vague" in slot.label.tags)
            for index in passage.tokens_in(slot.start, slot.end)[:_SLOT_TOKENS]:
                column[index] = f"{vague}{slot.kind}:{_SLOT_KINDS[tag]}"
    return column


def _chinese_words(passage: Passage, are_words: KnownWords) -> list[list[str]]:
    """The longest dictionary word that starts at each character, and that ends at it."""
    starting, ending = [""] * len(passage.words), [""] * len(passage.words)
    if passage.text.isascii() or not _HAN.search(passage.text):
        return [starting, ending]
    spans, candidates = [], []
    run = ""
    for index, word in enumerate(passage.words):
        if not is_han(word):
            run = ""
            continue
        run = ("" if passage.gaps[index] else run[-3:]) + vector_key(word)
        for length in CHINESE_WORD_LENGTHS[: len(run) - 1]:
            spans.append((index + 1 - length, index))
            candidates.append(run[-length:])
    for (first, last), word, is_word in zip(spans, candidates, are_words(candidates), strict=True):
        if is_word:
            starting[first] = ending[last] = word
    return [starting, ending]


@lru_cache(maxsize=20_000)
def vector_key(word: str) -> str:
    """The word as the table of vectors spells it: in lower case, or in simplified Chinese."""
    return fold(word) if is_han(word) else word[:_LONGEST_WORD].lower()


def describe(column: str, value: str, pieces: Pieces) -> Description:
    if column == "word":
        return _describe_word(value[:_LONGEST_WORD], pieces)
    if column.startswith("gap"):
        symbols = sorted(set(value[:8] + value[-8:]))
        return Description([f"is={value[:4]}", *(f"has={symbol}" for symbol in symbols)])
    if column in VECTOR_COLUMNS:
        return Description([f"length={len(value)}"] if value else [])
    return Description(_tag_features(value))


def _describe_word(cased: str, pieces: Pieces) -> Description:
    word = vector_key(cased)
    if word.isdigit():
        return Description(
            [f"digits={min(len(word), 7)}", f"leading={word[0]}:{min(len(word), 5)}"]
        )
    features = [f"is={word}"]
    features += map("class=".__add__, classes_of(word))
    if is_han(word):
        return Description([*features, "chinese"], _three(pieces.split(word)) + _three([]))
    # Both spellings are read, whichever was typed. An encoder has one piece for "Kowalski" and
    # several for "kowalski", and the reverse for an everyday word of any language.
    lower, capitalised = pieces.split(word), pieces.split(word.capitalize())
    case = "lower" if cased.islower() else "upper" if cased.isupper() else "title"
    features += _shape_features(case, len(word), word.isascii(), len(lower), len(capitalised))
    features += _list_features(word_kind(word), case)
    plain = word if word.isascii() else fold(word)
    for name, places in _place_lists():
        if plain in places:
            features.append(name)
    if len(word) > 3:
        features += (f"starts={word[:3]}", f"ends={word[-1]}", f"ends={word[-2:]}")
        features += (f"ends={word[-3:]}", f"ends={word[-4:]}")
    return Description(features, _three(lower) + _three(capitalised))


@cache
def _place_lists() -> list[tuple[str, frozenset[str]]]:
    return [(name, derived(name)) for name in ("places", "major_places", "countries")]


def _three(pieces: list[int]) -> tuple[int, ...]:
    if len(pieces) > 2:
        return pieces[0], pieces[1], pieces[-1]
    return (*pieces, -1, -1, -1)[:3]


@cache
def _shape_features(
    case: str, length: int, is_ascii: bool, lower_pieces: int, capitalised_pieces: int
) -> list[str]:
    split = f"pieces={min(lower_pieces, 4)}:{min(capitalised_pieces, 4)}"
    return [case, f"{case}:{min(length, 5)}", f"ascii={is_ascii}", split, f"{split}:{case}"]


@cache
def _list_features(kind: int, case: str) -> list[str]:
    each = [f"list={bit}" for bit in range(kind.bit_length()) if kind >> bit & 1]
    return [*each, f"lists={kind}:{case}"]


def _tag_features(tags: str) -> list[str]:
    features = tags.split()
    for role, _, attribute in (tag.partition(":") for tag in tags.split()):
        if attribute in TRAITS:  # what is learned of one trait carries over to the others
            features += (f"{role}:trait", f"about:{attribute}")
    return features
