"""The words of a text that carry its meaning."""

from collections.abc import Collection

import regex

from pri_engine import lang
from pri_engine.values import UNSPACED, squash, words

WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
_FILLER = lang.words("grammar", "filler")


def terms_of(text: str) -> frozenset[str]:
    return frozenset(words(text)) - _FILLER


def new_terms(answer: str, prompt: str) -> frozenset[str]:
    """What an answer adds to its prompt."""
    return terms_of(answer) - terms_of(prompt)


def share_given(terms: Collection[str], reply: str) -> float:
    said, letters = terms_of(reply), squash(reply)
    return sum(term in said or (len(term) > 5 and term in letters) for term in terms) / len(terms)
