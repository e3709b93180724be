"""One spelling for text that reads the same."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""For a `regex` class: scripts that put no space between words, or glue particles to them."""

_WORD = regex.compile(
    rf"([[{UNSPACED}ー]&&[\p{{L}}\p{{N}}]]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}ー]]+)",
    regex.V1,
)
_ASCII_WORD = re.compile(r"([a-z0-9]+)")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
# The vowel signs of Indic scripts and Thai, and the voicing marks of kana, are not accents.
_DROPPED = regex.compile(
    r"[[\p{Cf}[\p{M}&&[\p{Inherited}\p{Cyrillic}\p{Hebrew}\p{Arabic}]]]--[\u3099\u309a]]", regex.V1
)
_HAN = regex.compile(r"\p{Han}")
_UNDECOMPOSED = str.maketrans(
    dict(zip("øłđðıħ’‘ʼ´−", "olddih''''-", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


class _Letters(dict[int, str]):
    """A translation table that fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        category = unicodedata.category(letter)
        if category == "Nd":
            letter = str(unicodedata.digit(letter))
        elif category == "Pd":
            letter = "-"
        elif category != "So" or unicodedata.decomposition(letter).startswith("<circle>"):
            # Not for symbols, as ™ would lengthen the word before it.
            letter = unicodedata.normalize("NFKD", letter.translate(_UNDECOMPOSED))
            letter = _DROPPED.sub("", letter.casefold()).translate(_UNDECOMPOSED)
            letter = unicodedata.normalize("NFC", letter)
        self[code] = _simplifier()(letter) if _HAN.match(letter) else letter
        return self[code]


_LETTERS = _Letters()


def fold_letters(text: str) -> str:
    """`fold`, one character at a time, so that offsets can be traced back."""
    return text.lower() if text.isascii() else text.translate(_LETTERS)


def fold(text: str) -> str:
    """Without case, accents, invisible marks, foreign digits or traditional Chinese forms."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", fold_letters(text))


def word_pattern(folded: str) -> re.Pattern[str] | regex.Pattern[str]:
    return _ASCII_WORD if folded.isascii() else _WORD


def words(text: str) -> list[str]:
    """The folded words. Each letter of an unspaced script is a word."""
    folded = fold(text)
    return word_pattern(folded).findall(folded)


def squash(text: str) -> str:
    """The folded words, joined."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return "".join(words(text))
