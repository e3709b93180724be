"""Undoes the disguises of ordinary text, and keeps the way back to the original offsets."""

import re
import unicodedata
from array import array
from functools import lru_cache

_INVISIBLE = "\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_ACCENTS = "\u0300-\u036f"
_REWRITES = re.compile(
    rf"[{_INVISIBLE}]+|[^\W\d_][{_ACCENTS}]{{1,8}}|[\ufb00-\ufb06]|\r\n"
    r"|\\r\\n|\\u(?!001[bB]\[)[0-9a-fA-F]{4}|\\[nrt\"/]|&(?:nbsp|#160|#64|#39|quot);"
    r"|(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;?]{0,20}[A-Za-z]"  # a terminal's colours
)
_NEEDS_REWRITE = re.compile(rf"[{_INVISIBLE}{_ACCENTS}\ufb00-\ufb06\r\\&\x1b]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_ESCAPES = {
    **dict.fromkeys(("\r\n", r"\r\n", r"\n", r"\r"), "\n"),
    **{r"\t": "\t", r"\"": '"', r"\/": "/", "&quot;": '"', "&#39;": "'", "&#64;": "@"},
    **dict.fromkeys(("&nbsp;", "&#160;"), " "),
}
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss", "þ": "th"}
)


class _PlainForms(dict[int, str]):
    """A translation table, one character for one, that fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            plain = str(unicodedata.digit(character))
        elif _CONTROL.match(character):
            plain = " "
        elif category in ("Zs", "Pd"):
            plain = " " if category == "Zs" else "-"
        else:
            folded = unicodedata.normalize("NFKC", character)
            plain = folded if len(folded) == 1 and category != "No" else character
        self[code] = plain
        return plain


# İ is the one letter whose lower case is longer than itself.
_PLAIN = _PlainForms(
    str.maketrans("‘’ʼ´“”„«»−İ\u2028\u2029\x85", '\'\'\'\'"""""-I\n\n\n').items()  # type: ignore[arg-type]
)


class Normalized:
    """`text` with plain spaces, dashes, digits and accents, and no escapes or invisible marks."""

    __slots__ = ("_ends", "_starts", "text")

    def __init__(self, original: str) -> None:
        self._starts = array("q")
        self._ends = array("q")
        text = self._rewrite(original) if _NEEDS_REWRITE.search(original) else original
        self.text = text if text.isascii() and not _CONTROL.search(text) else text.translate(_PLAIN)

    @property
    def keeps_offsets(self) -> bool:
        return not self._starts

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._starts:
            return start, end
        return self._starts[start], self._ends[end - 1]

    def _rewrite(self, original: str) -> str:
        pieces = []
        done = 0
        for match in _REWRITES.finditer(original):
            start, end = match.span()
            replacement = _replacement(match.group())
            pieces += [original[done:start], replacement]
            self._keep(done, start)
            self._starts.extend([start] * len(replacement))
            self._ends.extend([end] * len(replacement))
            done = end
        self._keep(done, len(original))
        return "".join([*pieces, original[done:]])

    def _keep(self, start: int, end: int) -> None:
        self._starts.extend(range(start, end))
        self._ends.extend(range(start + 1, end + 1))


def _replacement(piece: str) -> str:
    if piece in _ESCAPES:
        return _ESCAPES[piece]
    if "[" in piece:
        return ""
    if piece.startswith("\\u"):
        piece = chr(int(piece[2:], 16))
    composed = unicodedata.normalize("NFKC", piece)
    return "".join(c for c in composed if unicodedata.category(c) not in ("Cf", "Mn", "Cn"))


@lru_cache(maxsize=4096)
def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.translate(_UNACCENTED))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def unaccented(word: str) -> str:
    """A lower-case word as the name and place lists spell it."""
    return word if word.isascii() else _unaccented(word)
