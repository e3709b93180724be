"""Streets, towns and coordinates."""

import re
from functools import partial

import regex

from pri_engine.surrogates import languages
from pri_engine.surrogates.codes import scrambled
from pri_engine.surrogates.draws import Speller, draws, fits, in_case_of, pick
from pri_engine.values import canonical, fold, squash
from pri_engine.values.names import is_unspaced
from pri_engine.values.streets import STREET_WORDS

# The words that say what kind of street it is, and so in which language.
_KINDS = {
    word: locale
    for locale, words in {
        "de_DE": "strasse str weg platz allee gasse ring damm ufer",
        "fr_FR": "rue chemin impasse quai",
        "es_ES": "calle avenida plaza paseo camino",
        "it_IT": "via viale piazza corso",
        "pt_BR": "rua travessa",
        "pl_PL": "ulica ul aleja",
        "nl_NL": "straat laan gracht plein",
        "sv_SE": "gatan vagen",
        "ru_RU": "улица ул проспект переулок",
    }.items()
    for word in words.split()
}
_KEPT = frozenset(
    "close po box unit flat floor room no nr of the de del des du la le am an der im "
    "д дом кв".split()
).union(_KINDS, STREET_WORDS)
_GLUED_KIND = re.compile(
    r"(?<=\w{3})(?:stra(?:ss|ß)e|str|weg|platz|allee|gasse|damm|ufer|straat|laan|gracht|plein"
    r"|gatan|vägen)$",
    re.IGNORECASE,
)
_PART = regex.compile(r"(\d+)(st|nd|rd|th)?|[\p{L}\p{M}]+")
_UNSPACED_PART = regex.compile(
    r"\d+|(?:(?![省市区县镇村路街道巷弄号栋楼层室丁目番都府県町区시구동로길])\p{L})+"
)
_TOWN_ENDINGS = ("ton", "ville", "field", "wood", "port", "bury")


def is_street_word(word: str) -> bool:
    """Such as "road" or "flat": no part of a street's own name."""
    return fold(word) in _KEPT


def street(value: str, key: bytes) -> Speller:
    about = canonical("street_address", value)
    words = re.findall(r"\w+", value)
    kinds = [*words, *(kind for word in words for kind in _GLUED_KIND.findall(word))]
    locale = languages.by_script(value) or next(
        (_KINDS[word] for word in map(fold, kinds) if word in _KINDS), languages.ENGLISH
    )
    names = languages.name_lists(locale).family

    def name_for(old: str) -> str:
        new = pick(key, about + fold(old), names, lambda n: fold(n) in about or not fits(n, value))
        return in_case_of(old, new)

    def respell(part: regex.Match[str]) -> str:
        if part[1]:
            return _house_number(part[1], key, about, bool(part[2]))
        if len(part[0]) == 1 or is_street_word(part[0]):
            return part[0]
        kind = _GLUED_KIND.search(part[0])
        return name_for(part[0][: kind.start()]) + kind[0] if kind else name_for(part[0])

    def respell_unspaced(part: regex.Match[str]) -> str:
        if part[0].isdigit():
            return _house_number(part[0], key, about, False)
        return "".join(map(name_for, part[0][:3]))

    if is_unspaced(value):
        return partial(_UNSPACED_PART.sub, respell_unspaced)
    return partial(_PART.sub, respell)


def _house_number(old: str, key: bytes, about: str, is_ordinal: bool) -> str:
    if is_ordinal:  # these all end in "th"
        return f"{4 + draws(key, about + old, 1)[0] % 17}th"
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
    ending = _TOWN_ENDINGS[draws(key, folded, 1)[0] % len(_TOWN_ENDINGS)]
    return in_case_of(old, new + ending * (locale == languages.ENGLISH))


def coordinates(value: str, key: bytes) -> Speller | None:
    def respell(number: re.Match[str]) -> str:
        """Whole numbers stay within what degrees and minutes can be."""
        whole, fraction = number[1], number[2] or ""
        low, count = {1: (0, 10), 2: (10, 50)}.get(len(whole), (100, 80))
        new = low + draws(key, number[0], 1)[0] % count
        return f"{new}{scrambled(fraction, key, whole)}"

    numbers = re.compile(r"(\d+)([.,]\d+)?")
    return partial(numbers.sub, respell) if numbers.search(value) else None
