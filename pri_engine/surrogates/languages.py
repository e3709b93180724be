"""Faker's lists of names and places, and the language that a word seems to be from."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

import regex

from pri_engine import lang
from pri_engine.values import fold
from pri_engine.values.wording import gathered

ENGLISH = "en_US"
_ALL_ENGLISH = (ENGLISH, "en_GB", "en_IE", "en_NZ")
# The first that lists a word has it. Surnames from everywhere are common in the United States,
# so its list speaks last, and Britain's first.
_LATIN = "de_DE es_ES fr_FR it_IT nl_NL pt_BR pt_PT sv_SE fi_FI cs_CZ tr_TR en_IN pl_PL".split()
_BY_SCRIPT = {
    "ja_JP": r"\p{Hiragana}\p{Katakana}",
    "zh_CN": r"\p{Han}",
    "ko_KR": r"\p{Hangul}",
    "ru_RU": r"\p{Cyrillic}",
    "el_GR": r"\p{Greek}",
    "ar_AA": r"\p{Arabic}",
    "he_IL": r"\p{Hebrew}",
    "hi_IN": r"\p{Devanagari}",
    "th_TH": r"\p{Thai}",
}
# A language that is added under `lang/` speaks after these.
_LATIN += sorted(
    {own["locale"] for own in lang.tables("surrogates").values()} - {ENGLISH, *_LATIN, *_BY_SCRIPT}
)
_LETTERS = regex.compile(r"[\p{L}\p{M}]{1,14}")


class Lists(NamedTuple):
    female: list[str]
    male: list[str]
    family: list[str]
    female_family: list[str]


def _listed(kind: str, locale: str, *names: str) -> list[str]:
    """The first of these lists that Faker has."""
    try:
        provider = import_module(f"faker.providers.{kind}.{locale}").Provider
    except ModuleNotFoundError:
        return []
    listed = next((getattr(provider, name) for name in names if hasattr(provider, name)), ())
    # Some are made from sets, whose order changes from run to run. Those with weights are not.
    return list(listed) if isinstance(listed, dict) else sorted(listed)


@cache
def name_lists(locale: str) -> Lists:
    def plain(*names: str) -> list[str]:
        return [one for one in _listed("person", locale, *names) if _LETTERS.fullmatch(one)]

    return Lists(
        plain("first_names_female"),
        plain("first_names_male"),
        plain("last_names_male", "male_last_names", "last_names"),
        plain("last_names_female", "unisex_last_names", "last_names"),
    )


@cache
def place_lists(locale: str) -> tuple[list[str], ...]:
    """Towns, then larger places."""
    kinds = [("cities", "city_names"), ("provinces", "states", "regions")]
    kinds += [("states_abbr",), ("countries",)] * (locale in (ENGLISH, "zh_CN", "de_DE"))
    towns, *larger = (
        [one for one in _listed("address", locale, *names) if isinstance(one, str)]
        for names in kinds
    )
    return towns or sorted(lang.words("surrogates", "town", code=locale[:2])), *larger


@cache
def street_names(locale: str) -> list[str]:
    listed = filter(_LETTERS.fullmatch, _listed("address", locale, "streets"))
    return list(listed) or name_lists(locale).family


@cache
def common_words(locale: str) -> list[str]:
    words = _listed("lorem", locale, "word_list") or _listed("lorem", ENGLISH, "word_list")
    return [word for word in words if len(word) > 3 or not word.isascii()]


@cache
def _family_names() -> dict[str, str]:
    homes = {name: one for one in reversed(_LATIN) for name in _surnames(one)}
    homes = dict.fromkeys(_surnames(ENGLISH), ENGLISH) | homes
    return homes | dict.fromkeys(_surnames("en_GB"), ENGLISH)


@cache
def _given_names(locale: str) -> dict[str, bool]:
    """Whether each is a woman's only."""
    lists = name_lists(locale)
    return {fold(one): True for one in lists.female} | {fold(one): False for one in lists.male}


@cache
def _places(locale: str) -> dict[str, list[str]]:
    return {fold(place): own for own in reversed(place_lists(locale)) for place in own}


def by_script(text: str) -> str | None:
    if text.isascii():
        return None
    return next((one for one, own in _BY_SCRIPT.items() if _pattern(f"[{own}]").search(text)), None)


def by_letters(text: str) -> str | None:
    lower = text.lower()
    tables = gathered("surrogates", "letters") + gathered("surrogates", "shared_letters")
    found = (one for table in tables for one, own in table.items() if _pattern(own).search(lower))
    return next(found, None)


_pattern = cache(regex.compile)


def locale_of_name(text: str, given: str, family: str) -> str:
    """`given` and `family` are folded. Tom Reyes is English, and Carlos Reyes is Spanish."""
    if locale := by_script(text):
        return locale
    is_english = any(given in _given_names(one) for one in _ALL_ENGLISH)
    locale = _family_names().get(family)
    if not is_english and given not in _given_names(locale or ENGLISH):
        locale = next((one for one in _LATIN if _has_both(one, given, family)), locale)
    if locale is None or (locale == ENGLISH and not text.isascii()):
        locale = by_letters(text) or locale
    if locale is None:
        return ENGLISH if is_english else _home_of(given) or ENGLISH
    is_foreign = given in _given_names(locale) or not is_english or not text.isascii()
    return locale if is_foreign else ENGLISH


def _has_both(locale: str, given: str, family: str) -> bool:
    return given in _given_names(locale) and family in _surnames(locale)


@cache
def _surnames(locale: str) -> frozenset[str]:
    return frozenset(map(fold, name_lists(locale).family))


def _home_of(given: str) -> str | None:
    return next((one for one in (*_ALL_ENGLISH, *_LATIN) if given in _given_names(one)), None)


def is_given_name(word: str) -> bool:
    return _home_of(word) is not None


def is_family_name(word: str) -> bool:
    return word in _family_names()


def is_female(given: str, locale: str) -> bool:
    home = locale if given in _given_names(locale) else _home_of(given)
    if home:
        return _given_names(home)[given]
    return any(given.endswith(tuple(own)) for own in gathered("surrogates", "female_endings"))


def places_like(place: str) -> list[str]:
    """Towns for a town and states for a state, of the same country. Empty if it is unknown."""
    locales, folded = [own] if (own := by_script(place)) else [ENGLISH, *_LATIN], fold(place)
    return next((_places(one)[folded] for one in locales if folded in _places(one)), [])
