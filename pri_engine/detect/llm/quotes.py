"""Finds the model's quotes in the text. A quote that is not there is a hallucination."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pri_engine.detect.llm.chunks import Piece
from pri_engine.detect.llm.prompt import Quote

_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai, and later the CJK scripts, put no space between words
_FILLER = "[\u00ad\u200b-\u200f\u2060\ufeff]*"
_LOOKALIKES = ("-\u2010\u2011\u2012\u2013\u2014\u2212", "'\u2018\u2019")


class Located(NamedTuple):
    """Offsets within one piece of a chunk. This is all that the cache keeps."""

    attribute: str
    piece: int
    start: int
    end: int


def locate(quotes: Sequence[Quote], chunk: Sequence[Piece]) -> list[Located]:
    """Every place where a quote stands as whole words, whatever its case and spacing."""
    found: set[Located] = set()
    longest = max(len(piece.text) for piece in chunk)
    for attribute, text in set(quotes):
        if not any(map(str.isalnum, text)) or len(text) > 2 * longest:
            continue
        pattern = _pattern(text)
        for index, piece in enumerate(chunk):
            found.update(Located(attribute, index, *span) for span in _spans(pattern, piece.text))
    return sorted(found)


def _pattern(quote: str) -> re.Pattern[str]:
    words = unicodedata.normalize("NFKC", quote).split()
    loose = r"\s+".join(_FILLER.join(map(_spellings, word)) for word in words)
    return re.compile(f"{re.escape(quote.strip())}|{loose}", re.IGNORECASE)


def _spellings(char: str) -> str:
    """Models tidy what they copy: they compose accents, and use ASCII dashes and digits."""
    forms = {char, unicodedata.normalize("NFD", char)}
    forms.update(*(group for group in _LOOKALIKES if char in group))
    if "!" <= char <= "~":
        forms.add(chr(ord(char) + 0xFEE0))  # full width
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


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
