"""Cuts a text into the words and phrases that a language's lists know, and the words between.

Letter case, accents and the signs between words make no difference. In a list, `delet*` stands
for every word that starts so, and `*nummer` for every word that ends so.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import regex

from pri_engine import lang
from pri_engine.values import UNSPACED, fold, words

_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_SHORTEST_STEM, _LONGEST_STEM = 3, 20


class Phrase(NamedTuple):
    start: int
    end: int
    tags: frozenset[str]
    """Empty for a word that no list has."""

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)


@dataclass
class _Node:
    tags: set[str] = field(default_factory=set)
    following: dict[str, "_Node"] = field(default_factory=lambda: defaultdict(_Node))

    def after(self, word: str) -> list["_Node"]:
        sizes = range(_SHORTEST_STEM, min(len(word), _LONGEST_STEM) + 1)
        keys = (word, *(f"{word[:n]}*" for n in sizes), *(f"*{word[-n:]}" for n in sizes))
        return [self.following[key] for key in keys if key in self.following]


def read_phrases(
    text: str, topics: tuple[str, ...], code: str | None, start: int = 0, end: int | None = None
) -> list[Phrase]:
    """The longest phrase wins. Without a language's `code`, the lists of all languages count."""
    found = list(_WORD.finditer(text, start, len(text) if end is None else end))
    folded = [fold(word[0]) for word in found]
    phrases, at = [], 0
    while at < len(found):
        size, tags = max(_listed(_tree(topics, code), folded, at), default=(1, frozenset[str]()))
        phrases.append(Phrase(found[at].start(), found[at + size - 1].end(), tags))
        at += size
    return phrases


def best_language(text: str, topics: tuple[str, ...], likeliest: str = "") -> str:
    """The language whose lists know the most of the text. Of equals, the `likeliest`."""

    def known(code: str) -> int:
        return sum(one.end - one.start for one in read_phrases(text, topics, code) if one.tags)

    return max(lang.codes(), key=lambda code: (known(code), code == likeliest))


def _listed(root: _Node, folded: Sequence[str], first: int) -> Iterator[tuple[int, frozenset[str]]]:
    nodes = [root]
    for at in range(first, len(folded)):
        if not (nodes := [child for node in nodes for child in node.after(folded[at])]):
            return
        if tags := frozenset(tag for node in nodes for tag in node.tags):
            yield at - first + 1, tags


@cache
def _tree(topics: tuple[str, ...], code: str | None) -> _Node:
    root = _Node()
    for tags, entry in (one for topic in topics for one in lang.entries(topic, code)):
        node = root
        for part in entry.split():
            keys = words(part)
            if part.startswith("*"):
                keys[0] = f"*{keys[0]}"
            if part.endswith("*"):
                keys[-1] += "*"
            for key in keys:
                node = node.following[key]
        node.tags.update(tags)
    return root
