"""Finds the model's quotes in the text. A quote that is not there is a hallucination."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pri_engine.detect.llm.chunks import ChunkPart, length
from pri_engine.detect.llm.prompt import Quote
from pri_engine.values.escapes import Rewritten
from pri_engine.values.folding import fold_letters
from pri_engine.values.search import Text

_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai, and later the CJK scripts, put no space between words


class Located(NamedTuple):
    """Offsets within one piece of a chunk. This is all that the cache keeps."""

    attribute: str
    piece: int
    start: int
    end: int


def locate(quotes: Sequence[Quote], chunk: Sequence[ChunkPart]) -> list[Located]:
    """Every place where a quote stands as whole words. Models tidy what they copy, so case,
    accents and spacing do not matter."""
    found: set[Located] = set()
    texts = [Text(Rewritten(piece.text)) for piece in chunk]
    for attribute, quote in set(quotes):
        words = fold_letters(quote).split()
        if not any(map(str.isalnum, "".join(words))) or len(quote) > 2 * length(chunk):
            continue
        pattern = re.compile(r"\s+".join(map(re.escape, words)))
        for index, text in enumerate(texts):
            spans = _spans(pattern, text.folded)
            found.update(Located(attribute, index, *text.original_span(*span)) for span in spans)
    return sorted(found)


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text):
        if not _splits_a_word(text, match.start()) and not _splits_a_word(text, match.end()):
            yield match.span()


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else ""
    if len(pair) < 2 or max(pair) >= _FIRST_UNSPACED_SCRIPT:
        return False
    after_escape = text[max(0, at - 2) : at] in ("\\n", "\\t", "\\r")
    return (pair.isalpha() and not after_escape) or pair.isdigit()
