"""The word lists under lang/, in the form that a scan looks them up. lang/README.md has more."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any

from pri_engine import lang, values
from pri_engine.values import fold

HAN = "\u3400-\u9fff"
UNSPACED = HAN + "\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"  # with kana and Hangul
# These scripts do not set words apart, so each character is a token, and words are phrases.
TOKEN = re.compile(rf"([^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}])")
TAGS = ""  # the key, in a node of the phrase tree, of the tags of the phrase that ends there

PHRASE_TOPICS = ("labels", "people", "places", "health", "identity", "legal")
WORD_TOPICS = ("grammar", "name_words", "street_words", "technical", "trait_words")
SHORTEST_STEM = 5  # letters; with fewer, unrelated words fall together
_SHORTEST_UNACCENTED = 3  # letters; in a shorter word the accent is what tells two words apart
_SPELLING_TAGS = {"street_type", "leading_street_type", "joined_street_type", "street_word"}
_LABEL_TAGS = "label:"

Tree = dict[str, Any]


def is_han(text: str) -> bool:
    """Whether this starts with a Chinese character."""
    return "\u3400" <= text < "\ua000"


@cache
def in_any_text() -> tuple[str, ...]:
    """The languages whose lists always apply. The others' apply where a text shows them."""
    return tuple(code for code, own in lang.tables("language").items() if own.get("in_any_text"))


def _entries(topics: tuple[str, ...], code: str | None) -> Iterator[lang.Entry]:
    for one in (code,) if code else in_any_text():
        for topic in topics:
            yield from lang.entries(topic, one)
        for tags, word in lang.entries("ownership", one) if "people" in topics else ():
            if "relative" in tags and "only_if_whose" not in tags:
                yield ("person", "relative"), word


def unaccented(word: str) -> str:
    return fold(word) if len(word) >= _SHORTEST_UNACCENTED else word


@lru_cache(maxsize=50_000)
def stem(code: str, word: str) -> str:
    """What the inflected forms of a word share, with or without their accents."""
    plain, endings = unaccented(word), _endings(code)
    for cut in range(max(SHORTEST_STEM, len(plain) - 4), len(plain)):
        if plain[cut:] in endings:
            # An ending may double the last letter, or follow an s that looks like a plural.
            last = plain[cut - 1]
            is_spare = last == plain[cut - 2] or (last == "s" and last in endings)
            return plain[: cut - (is_spare and cut > SHORTEST_STEM)]
    return plain


@cache
def _endings(code: str) -> frozenset[str]:
    return frozenset(lang.tables("language")[code].get("endings", ()))


@cache
def phrase_tree(code: str | None = None) -> Tree:
    """A language's tagged phrases, as nested dictionaries of stems.

    With no code: those that apply in any text, by their exact tokens.
    """
    tree: Tree = {}
    for tags, phrase in _entries(PHRASE_TOPICS, code):
        spellings = [tokens := TOKEN.findall(phrase)]
        if tags[0].startswith(_LABEL_TAGS) and len(tokens) > 1 and phrase.isascii():
            spellings.append(TOKEN.findall("".join(tokens)))  # keys such as "dateofbirth"
        for spelling in spellings:
            node = tree
            for token in spelling:
                node = node.setdefault(stem(code, token) if code else token, {})
            node[TAGS] = node.get(TAGS, frozenset()).union(tags)
    return tree


def listed_phrases(tag: str, code: str | None = None) -> Iterator[str]:
    """In one language, or in those that apply in any text."""
    return (phrase for tags, phrase in _entries(PHRASE_TOPICS, code) if tag in tags)


@cache
def listed_tokens(code: str | None = None) -> frozenset[str]:
    """Every token that a language's lists hold."""
    entries = _entries(PHRASE_TOPICS + WORD_TOPICS, code)
    return frozenset(TOKEN.findall(" ".join(phrase for _, phrase in entries)))


@cache
def _word_classes(code: str | None) -> dict[str, set[str]]:
    classes: dict[str, set[str]] = defaultdict(set)
    for tags, entry in _entries(WORD_TOPICS, code):
        spellings = [entry] if _SPELLING_TAGS.isdisjoint(tags) else entry.split()
        for tag, word in product(tags, spellings):
            classes[tag] |= {word, unaccented(word)} if code else {word}
    return dict(classes)


@cache
def words(*tags: str, code: str | None = None) -> frozenset[str]:
    """The single words of these classes, in one language or in those that apply in any text."""
    for tag in set(tags).difference(*map(_word_classes, (None, *further_languages()))):
        raise LookupError(f"No language lists the word class [{tag}].")
    return frozenset().union(*(_word_classes(code).get(tag, ()) for tag in tags))


@cache
def words_in(codes: tuple[str, ...], *tags: str) -> frozenset[str]:
    """The same, for a text in which these further languages stand."""
    return words(*tags).union(*(words(*tags, code=code) for code in codes))


def words_anywhere(*tags: str) -> frozenset[str]:
    """In every language. An English text may well give a French address."""
    return words_in(further_languages(), *tags)


@cache
def further_languages() -> tuple[str, ...]:
    return tuple(code for code in lang.codes() if code not in in_any_text())


@cache
def _classes_by_word() -> dict[str, list[str]]:
    classes = defaultdict(set)
    for code in (None, *further_languages()):
        english = derived("english_frequent") if code else frozenset()
        for tag, members in _word_classes(code).items():
            for word in members - english:  # an English "son" is no French possessive
                classes[word].add(tag)
    return {word: sorted(tags) for word, tags in classes.items()}


def classes_of(word: str) -> list[str]:
    """In any language."""
    return _classes_by_word().get(word, [])


def cues(*tags: str) -> frozenset[str]:
    """Words that a rule looks for in a set place. There they mean the same in any text."""
    return lang.words("cues", *tags)


def cue_pattern(*tags: str) -> str:
    return lang.pattern("cues", *tags)


@cache
def derived(name: str) -> frozenset[str]:
    """One of the large lists that tools/build_wordlists.py derives from public sources."""
    packed = (lang.FOLDER / "derived" / f"{name}.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split("\n"))


@lru_cache(maxsize=4096)
def is_ordinary_word(text: str) -> bool:
    return all(word in derived("english_words") for word in values.words(text))
