"""Spellings that are too far from a value to erase by, and too near to retain unread."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

import regex
from anyascii import anyascii
from rapidfuzz.distance import LCSseq

from pri_engine.request.matching.doubts import is_popular_name
from pri_engine.request.wording import NO_CASES
from pri_engine.values import squash
from pri_engine.values.names import Name, is_unspaced
from pri_engine.values.numbers import read_phone

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gbk", "shift_jis", "euc_kr")
_SHORTEST_DAMAGED = 5
_WORD = regex.compile(r"[\p{L}\p{M}]{2,30}+(?!\p{L})")
_OTHER_ALPHABET = regex.compile(r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}]")
_ONE_SOUND = str.maketrans({"j": "i", "y": "i", "w": "v", "x": "ks", "c": "k", "h": "", "'": ""})
_NO_CONSONANT = re.compile(r"[aeiou]|(.)(?=\1)")
_LONGEST_ENDING, _FIRM_CONSONANTS = 5, 2
# The share of a name's letters that two words must hold, in order.
_INFLECTED, _RESPELLED = 0.6, 0.8


def damaged_spellings(attribute: str, value: str) -> set[str]:
    """A name after a wrong decoding that cannot be undone, or a phone without its area code."""
    if attribute == "phone":
        country, national = read_phone(value)
        return {national[3:]} if country in ("", "1") and len(national) == 10 else set()
    if attribute != "name" or value.isascii():
        return set()
    spellings = {value.encode("ascii", "replace").decode()}
    spellings.add(b64encode(value.encode(errors="replace")).decode())  # as in an email's header
    for code_page in _CODE_PAGES:
        with suppress(UnicodeEncodeError):
            raw = value.encode(code_page)
            spellings |= {raw.decode("latin-1"), quote(raw)}
    return {one for one in spellings - {value} if len(squash(one)) >= _SHORTEST_DAMAGED}


class _Sound(NamedTuple):
    letters: str
    consonants: str
    is_latin: bool


@lru_cache(maxsize=1 << 16)
def _sound(word: str) -> _Sound:
    letters = anyascii(word).lower().translate(_ONE_SOUND)
    return _Sound(letters, _NO_CONSONANT.sub("", letters), not _OTHER_ALPHABET.match(word))


def sounds_the_same(one: str, other: str) -> bool:
    """Sara and Sarah, or Meyer and Meier."""
    first, second = (re.sub(r"(.)\1", r"\1", _sound(word).letters) for word in (one, other))
    return first == second


class SimilarNames:
    """Finds a name in another alphabet, or inflected within its stem: Kozioł, Kozła.

    Both change vowels and endings, and leave the first consonants alone.
    """

    def __init__(self, names: Iterable[tuple[int, Name]]) -> None:
        self._by_initials: dict[str, list[tuple[int, _Sound, _Sound]]] = defaultdict(list)
        self._all_latin = True
        for number, name in names:
            if name.given and not is_unspaced(name.given):
                given, family = _sound(squash(name.given)), _sound(squash(name.family[-1]))
                self._all_latin &= family.is_latin
                for first, second in ((given, family), (family, given)):
                    self._by_initials[_initials(first, second)].append((number, first, second))

    def find(self, text: str) -> Iterator[int]:
        if not self._by_initials:
            return
        inflects = not NO_CASES.search(text)
        if not inflects and self._all_latin and not _OTHER_ALPHABET.search(text):
            return
        for one, other in pairwise(_WORD.finditer(text)):
            if not text[one.end() : other.start()].isspace():
                continue
            first, second = _sound(one[0]), _sound(other[0])
            capitals = one[0][0].isupper() and other[0][0].isupper()
            for number, own_first, own_second in self._by_initials.get(
                _initials(first, second), ()
            ):
                if not (inflects or first.is_latin != own_first.is_latin):
                    continue
                is_as_written = all(is_popular_name(squash(word[0])) for word in (one, other))
                if is_as_written and own_first.is_latin:  # Jose Harris is not Joseph Harris
                    continue
                shares = _share(own_first, first), _share(own_second, second)
                needed = _INFLECTED if inflects and capitals else _RESPELLED
                is_long = len(own_first.letters + own_second.letters) > 8
                if (capitals or is_long) and min(shares) >= 0.5 and sum(shares) >= 2 * needed:
                    yield number


def _initials(first: _Sound, second: _Sound) -> str:
    return f"{first.consonants[:1]} {second.consonants[:1]}"


def _share(own: _Sound, word: _Sound) -> float:
    fits = 0 < len(own.letters) >= len(word.letters) - _LONGEST_ENDING
    if own.is_latin == word.is_latin and own.letters[:1] != word.letters[:1]:
        return 0
    if not (fits and word.consonants.startswith(own.consonants[:-1][:_FIRM_CONSONANTS])):
        return 0
    return LCSseq.similarity(own.letters, word.letters) / len(own.letters)
