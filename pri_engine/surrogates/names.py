"""Names, and the addresses and user names that are made of them.

Each word is replaced on its own, so "Okafor, Maya", "Maya" and maya.okafor@ stay one person.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

import regex

from pri_engine import lang
from pri_engine.surrogates import languages
from pri_engine.surrogates.codes import scrambled
from pri_engine.surrogates.draws import Speller, draws, fits, in_case_of, pick
from pri_engine.values import canonical, fold, squash
from pri_engine.values.escapes import readings
from pri_engine.values.inflection import stem
from pri_engine.values.names import Name, is_unspaced, read_name

_WORD = regex.compile(r"[\p{L}\p{M}\p{Cf}]+(?:['’](?!s\b)[\p{L}\p{M}]+)*")
_DIGITS = re.compile(r"\d+")
_DOMAINS = ("example.com", "example.org", "example.net")  # reserved, so they are nobody's
_ADDRESSED_AS = re.compile(f"{lang.pattern('values', 'title_after')}$")
_COMMON_SURNAMES = 100  # Faker lists the Chinese ones by frequency

_fold = lru_cache(maxsize=4096)(fold)


def name(value: str, key: bytes) -> Speller | None:
    if is_unspaced(value) and languages.by_script(value) != "th_TH":
        return _unspaced(value, key)
    words = _new_words(value, read_name(value), key)
    for word, new in [*words.items()] if not value.isascii() else ():
        for written in _WORD.findall(value):  # Müller may be typed as Mueller
            if _fold(written) == word:
                words |= {_fold(reading.text): new for reading in readings(written)}
    return partial(_spell, words, key) if words else None


def _new_words(text: str, name: Name, key: bytes) -> dict[str, str]:
    """For each folded word. An initial has none."""
    given, parts = name.given.partition("-")[0], name.parts
    family = [one for word in name.family for one in word.split("-")]
    if not given and languages.is_given_name(family[0]):
        given, family = family[0], family[1:]
    locale = languages.locale_of_name(text, given, "".join(family[-1:]))
    lists, female = languages.name_lists(locale), languages.is_female(given, locale)
    first_names = lists.female if female else lists.male
    last_names = lists.female_family if female else lists.family
    return {
        word: pick(
            key,
            word,
            last_names if word in family else first_names,
            lambda new: any(part in _fold(new) for part in parts) or not fits(new, text),
        )
        for word in "-".join(name.words).split("-")
        if squash(word) in parts
    }


def _spell(words: Mapping[str, str], key: bytes, spelling: str) -> str:
    def respell(match: regex.Match[str]) -> str:
        old, folded = match[0], _fold(match[0])
        if folded in words:
            return in_case_of(old, words[folded])
        if len(folded) == 1:
            if spelling[: match.start()].endswith(("'", "’")):
                return old
            initials = (new[0] for word, new in words.items() if word[0] == folded)
            return in_case_of(old, next(initials, None) or scrambled(old, key, str(words)))
        if is_title(old):
            return old
        # It is inflected, or it is a user name such as mokafor.
        inside = sorted((folded.find(stem(word)), new) for word, new in words.items())
        found = dict.fromkeys(new for at, new in inside if at >= 0)
        return in_case_of(old, "".join(found) or [*words.values()][-1])

    return _DIGITS.sub(lambda number: scrambled(number[0], key), _WORD.sub(respell, spelling))


def is_title(word: str) -> bool:
    """Or a particle such as "van", or a "Jr"."""
    return squash(word) not in read_name(f"a b {word} c").parts


def _unspaced(value: str, key: bytes) -> Speller | None:
    locale, whole = languages.by_script(value) or "zh_CN", squash(_ADDRESSED_AS.sub("", value))
    japanese = languages.name_lists("ja_JP").family
    cut = next((len(one) for one in japanese if len(one) > 1 and whole.startswith(squash(one))), 0)
    if cut or (len(whole) > 3 and locale == "zh_CN"):
        locale = "ja_JP" if cut or " " in value else locale
    cut = cut or (2 if locale == "ja_JP" or len(whole) > 3 else 1)
    lists, family, given = languages.name_lists(locale), whole[:cut], whole[cut:]
    first_names = lists.female if given in lists.female else lists.male

    def like(old: str, choices: Sequence[str]) -> str:
        as_long = [one for one in choices if len(one) == len(old)] or choices
        return pick(key, old, as_long, lambda new: not set(squash(new)).isdisjoint(whole))

    new_family, new_given = (
        like(family, lists.family[:_COMMON_SURNAMES]),
        given and like(given, first_names),
    )

    def spell(spelling: str) -> str:
        bare = _ADDRESSED_AS.sub("", spelling)
        letters, gap = squash(bare), " " * (" " in bare)
        new = {family: new_family, given: new_given}.get(letters)
        return (new or f"{new_family}{gap}{new_given}") + spelling[len(bare) :]

    return spell if whole else None


def _user_name(old: str, key: bytes) -> str:
    """`old` is folded. The result has its signs and as many digits, and is ASCII."""
    words = _WORD.findall(old)
    if len(words) > 1 and (new_words := _new_words(old, read_name(" ".join(words)), key)):
        new = _fold(_spell(new_words, key, old))
        if new.isascii():
            return new
    lists = languages.name_lists(languages.ENGLISH)
    given, family = draws(key, old, 2)
    first_names = lists.female + lists.male
    new = first_names[given % len(first_names)] + lists.family[family % len(lists.family)]
    return new.lower() * bool(words) + scrambled("".join(_DIGITS.findall(old)), key, old)


def email(value: str, key: bytes) -> Speller | None:
    address = canonical("email", value)
    mailbox, _, domain = address.partition("@")
    if not (squash(mailbox) and domain):
        return None
    new = f"{_user_name(mailbox, key)}@{pick(key, domain, _DOMAINS, domain.__eq__)}"
    return lambda spelling: new.upper() if spelling.isupper() else new


def handle(value: str, key: bytes) -> Speller | None:
    """A link keeps its site."""
    old = value.partition("?")[0].rstrip("/").rpartition("/")[2].lstrip("@")
    if not squash(old):
        return None
    new = _user_name(fold(old), key)

    def spell(spelling: str) -> str:
        at = spelling.lower().rfind(old.lower())
        return spelling[:at] + new if at >= 0 else new

    return spell
