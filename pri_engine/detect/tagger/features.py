"""What the tagger is told about each token. Training and scanning both read it from here."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pri_engine.detect.lexicon import classes_of, derived, is_han
from pri_engine.detect.passage import Passage
from pri_engine.detect.slots import slots
from pri_engine.detect.wordkinds import EVERYDAY, word_kind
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
CHINESE_WORD_LENGTHS = (2, 3, 4)

_SLOT_KINDS = {f"label:{kind}": kind for kind in (*LABELS[1:], "person")}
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
    if passage.text.isascii():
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


def features(column: str, value: str) -> list[str]:
    """The names of the embeddings that a column's value adds to its token."""
    if column == "word":
        named = _word_features(value[:_LONGEST_WORD])
    elif column.startswith("gap"):
        named = _gap_features(value)
    elif column in VECTOR_COLUMNS:
        named = iter([f"length={len(value)}"])
    else:
        named = _tag_features(value)
    return [f"{column}/{name}" for name in named]


def _word_features(cased: str) -> Iterator[str]:
    word = vector_key(cased)
    if word.isdigit():
        yield from (f"digits={min(len(word), 7)}", f"leading={word[0]}:{min(len(word), 5)}")
        return
    yield f"is={word}"
    yield from (f"class={name}" for name in classes_of(word))
    if is_han(word):
        yield "chinese"
        return
    case = "lower" if cased.islower() else "upper" if cased.isupper() else "title"
    yield from (case, f"{case}:{min(len(word), 5)}", f"ascii={word.isascii()}")
    kind = word_kind(word)
    yield from (f"list={bit}" for bit in range(kind.bit_length()) if kind >> bit & 1)
    yield f"lists={kind}:{case}"
    plain = fold(word)
    yield from (name for name in ("places", "major_places", "countries") if plain in derived(name))
    if len(word) > 3:
        yield from (f"starts={word[:3]}", *(f"ends={word[-size:]}" for size in (1, 2, 3, 4)))
    if not kind & EVERYDAY:  # the spelling is all that tells a rare name from a typing error
        yield from {f"has={plain[at : at + 3]}": None for at in range(1, len(plain) - 3)}


def _gap_features(gap: str) -> Iterator[str]:
    yield f"is={gap[:4]}"
    yield from (f"has={symbol}" for symbol in sorted(set(gap[:8] + gap[-8:])))


def _tag_features(tags: str) -> Iterator[str]:
    for tag in tags.split():
        yield tag
        role, _, attribute = tag.partition(":")
        if attribute in TRAITS:  # what is learned of one trait carries over to the others
            yield from (f"{role}:trait", f"about:{attribute}")
