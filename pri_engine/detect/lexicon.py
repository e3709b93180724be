"""Reads the word lists. wordlists/README.md describes their format and sources."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

HAN = "\u3400-\u9fff"
UNSPACED = HAN + "\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"  # with kana and Hangul
# These scripts do not set words apart, so each character is a token, and words are phrases.
TOKEN = re.compile(rf"([^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}])")
TAGS = ""  # the key, in a node of the phrase tree, of the tags of the phrase that ends there

_FOLDER = Path(__file__).parent / "wordlists"
_LABEL_TAGS = "label:"

Tree = dict[str, Any]


def is_han(text: str) -> bool:
    """Whether this starts with a Chinese character."""
    return "\u3400" <= text < "\ua000"


def _sections(path: Path) -> Iterator[tuple[list[str], str]]:
    tags: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tags = line.strip("[] ").split()
        elif line and not line.startswith("#"):
            for entry in line.split(","):
                if "|" in entry:
                    for words in product(*(word.split("|") for word in entry.split())):
                        yield tags, " ".join(words).strip()
                elif entry.strip():
                    yield tags, entry.strip()


@cache
def phrase_tree() -> Tree:
    """Every tagged phrase, as nested dictionaries of tokens."""
    tree: Tree = {}
    for path in sorted((_FOLDER / "phrases").glob("*.txt")):
        for tags, phrase in _sections(path):
            tokens = TOKEN.findall(phrase)
            _plant(tree, tokens, tags)
            if tags[0].startswith(_LABEL_TAGS) and len(tokens) > 1 and phrase.isascii():
                _plant(tree, TOKEN.findall("".join(tokens)), tags)  # keys such as "dateofbirth"
    return tree


def listed_phrases(tag: str) -> Iterator[str]:
    for path in sorted((_FOLDER / "phrases").glob("*.txt")):
        yield from (phrase for tags, phrase in _sections(path) if tag in tags)


def _plant(node: Tree, tokens: list[str], tags: list[str]) -> None:
    for token in tokens:
        node = node.setdefault(token, {})
    node[TAGS] = node.get(TAGS, frozenset()).union(tags)


@cache
def _word_classes() -> dict[str, frozenset[str]]:
    classes = defaultdict(set)
    for path in sorted((_FOLDER / "words").glob("*.txt")):
        for tags, word in _sections(path):
            for tag in tags:
                classes[tag].add(word)
    return {tag: frozenset(members) for tag, members in classes.items()}


@cache
def _classes_by_word() -> dict[str, list[str]]:
    classes = defaultdict(list)
    for tag, members in _word_classes().items():
        for word in members:
            classes[word].append(tag)
    return classes


def classes_of(word: str) -> list[str]:
    return _classes_by_word().get(word, [])


def words(*tags: str) -> frozenset[str]:
    """The single words of these classes."""
    return frozenset().union(*(_word_classes()[tag] for tag in tags))


@cache
def derived(name: str) -> frozenset[str]:
    """One of the large lists that tools/build_wordlists.py derives from public sources."""
    packed = (_FOLDER / "derived" / f"{name}.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split("\n"))
