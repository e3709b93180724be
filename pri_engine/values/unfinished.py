"""What the end of a text may be the beginning of, when more of it is still to come."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import regex

from pri_engine.values.date_words import may_open_a_date, may_stand_in_a_date
from pri_engine.values.dates import LONGEST_DATE
from pri_engine.values.folding import UNSPACED
from pri_engine.values.search import Text

# No escape or broken encoding reaches across the start of a token. Korean letters may come apart.
_LETTER = rf"[[{UNSPACED}]--[\p{{M}}\u1100-\u11ff]]"
# The limit lets a long link or a run of Base64 through as it comes.
_TOKEN = regex.compile(rf'(?r){_LETTER}?[^ \t\r\n"{_LETTER}]{{0,128}}', regex.V1)
_DIGIT = re.compile(r"\d")
_OPENING_SIGN = regex.compile(r"[+(]|(?<!\S)[^\w\s]+(?!\S)")


class Beginnings:
    """Holds every string that one of these spellings begins with."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self._sorted = sorted(spellings)
        self.longest = max(map(len, self._sorted), default=0)

    def __contains__(self, letters: str) -> bool:
        at = bisect_left(self._sorted, letters)
        return at < len(self._sorted) and self._sorted[at].startswith(letters)


def token_start(text: str, end: int) -> int:
    """The start of what stands unbroken before `end`: a word with its signs, or a Han letter."""
    token = _TOKEN.match(text, 0, end)
    return token.start() if token else end


def first_begun(text: Text, at_a_word: Beginnings, anywhere: Beginnings) -> int | None:
    """The first place from which the rest of the text begins a spelling."""
    size = len(text.squashed)
    for at in range(max(0, size - at_a_word.longest), size):
        opens = at in text.edges or text.squashed[at - 1].isdigit()  # as in 84mayaokafor
        if text.squashed[at:] in (at_a_word if opens else anywhere):
            return text.unsquash(at, at + 1)[0]
    return None


def lead_in(text: Text, at: int, dates: bool) -> Iterator[int]:
    """The starts of what may open a value at `at`: a country's code, or the first of a date."""
    after, earliest = at, at - LONGEST_DATE
    for start, end in reversed([(0, 0), *(span for span in text.word_spans() if span[0] < at)]):
        if sign := _OPENING_SIGN.search(text.folded, max(end, earliest, 0), after):
            yield sign.start()
        word, after = text.folded[start:end], start
        if end < earliest:
            return
        if _DIGIT.search(word) or (dates and may_open_a_date(word)):
            yield start
        elif not (dates and may_stand_in_a_date(word)):
            return
