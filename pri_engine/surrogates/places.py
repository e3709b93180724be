"""Streets, towns and coordinates."""

import re
from functools import cache, partial

import regex

from pri_engine import lang
from pri_engine.lang import any_of
from pri_engine.surrogates import languages
from pri_engine.surrogates.codes import scrambled
from pri_engine.surrogates.dates import ordinal_ending, ordinal_endings
from pri_engine.surrogates.draws import Speller, draws, fits, in_case_of, pick
from pri_engine.values import canonical, fold, squash, words
from pri_engine.values.names import is_unspaced
from pri_engine.values.streets import STREET_WORDS
from pri_engine.values.wording import listed

_JOINED = " ".join(lang.words("street_words", "joined_street_type"))
_JOINED_TYPE = re.compile(rf"(?<=\w{{3}}){any_of(f'{_JOINED} {fold(_JOINED)}'.split())}$", re.I)
_ORDINAL = any_of(ending for ending in ordinal_endings() if len(ending) > 1)
_PART = regex.compile(rf"(\d+)({_ORDINAL}\b)?|[\p{{L}}\p{{M}}]+")
_HOUSE_SUFFIXES = listed("house_suffix", topic="street_words")
_MARK = lang.pattern("street_words", "area_mark", "street_mark", "house_mark", "address_mark")
_UNSPACED_PART = regex.compile(rf"\d+|(?:(?!{_MARK})\p{{L}})+")


@cache
def _types(tag: str) -> dict[str, str]:
    """For each type of street, the locale of the first language that has it."""
    return {
        word: table["locale"]
        for code, table in reversed(lang.tables("surrogates").items())
        for word in words(" ".join(lang.words("street_words", tag, code=code)))
    }


def _locale_of_street(value: str) -> str:
    own = [word for word in words(value) if word.isalpha()]
    opening = next((word for word in own if word not in _HOUSE_SUFFIXES), "")
    endings = (end for word in own for end in (word, *_JOINED_TYPE.findall(word)))
    found = [
        languages.by_script(value),
        _types("leading_street_type").get(opening) if len(opening) > 1 or "/" in value else None,
        *map(_types("street_type").get, own),
        *map(_types("joined_street_type").get, endings),
    ]
    return next(filter(None, found), languages.ENGLISH)


def is_street_word(word: str) -> bool:
    """Such as "road" or "flat": no part of a street's own name."""
    return fold(word) in STREET_WORDS


def street(value: str, key: bytes) -> Speller:
    about = canonical("street_address", value)
    locale = _locale_of_street(value)
    names = languages.street_names(locale)

    def name_for(old: str) -> str:
        new = pick(key, about + fold(old), names, lambda n: fold(n) in about or not fits(n, value))
        return in_case_of(old, new)

    def respell(part: regex.Match[str]) -> str:
        if part[1]:
            number = _house_number(part[1], key, about)
            return number + ordinal_ending(part[0], int(number[-2:]))
        if len(part[0]) <= 2 or is_street_word(part[0]):
            return part[0]
        kind = _JOINED_TYPE.search(part[0]) if locale != languages.ENGLISH else None
        return name_for(part[0][: kind.start()]) + kind[0] if kind else name_for(part[0])

    def respell_unspaced(part: regex.Match[str]) -> str:
        if part[0].isdigit():
            return _house_number(part[0], key, about)
        return "".join(map(name_for, part[0][:3]))

    if is_unspaced(value):
        return partial(_UNSPACED_PART.sub, respell_unspaced)
    return partial(_PART.sub, respell)


def _house_number(old: str, key: bytes, about: str) -> str:
    return scrambled(old, key, about).replace("0", "1", len(old) == 1)


def region(value: str, key: bytes) -> Speller:
    return partial(re.compile(r"[^,，\s][^,，\n]*").sub, lambda part: _place(part[0], key))


def _place(old: str, key: bytes) -> str:
    folded = squash(old)
    locale = languages.by_script(old) or languages.by_letters(old) or languages.ENGLISH
    like = languages.places_like(old) or languages.place_lists(locale)[0]
    if like:
        new = pick(key, folded, like, lambda new: squash(new) in folded or not fits(new, old))
        return in_case_of(old, new)
    names = languages.name_lists(locale).family
    new = pick(key, folded, names, lambda new: fold(new) in folded or not fits(new, old))
    tables = (own for own in lang.tables("surrogates").values() if own["locale"] == locale)
    endings = next(tables, {}).get("town_endings", [""])
    return in_case_of(old, new + endings[draws(key, folded, 1)[0] % len(endings)])


def coordinates(value: str, key: bytes) -> Speller | None:
    def respell(number: re.Match[str]) -> str:
        """Whole numbers stay within what degrees and minutes can be."""
        whole, fraction = number[1], number[2] or ""
        low, count = {1: (0, 10), 2: (10, 50)}.get(len(whole), (100, 80))
        new = low + draws(key, number[0], 1)[0] % count
        return f"{new}{scrambled(fraction, key, whole)}"

    numbers = re.compile(r"(\d+)([.,]\d+)?")
    return partial(numbers.sub, respell) if numbers.search(value) else None
