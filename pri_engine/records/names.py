"""Field names: how they compare, and which are safe to print.

A key can itself be personal data, as in a map from email address to notes, or the first row
of a table that has no header.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_DATA = re.compile(r"\d{5}|\d\D\d+\D\d|@|^.{49}|(?:\S+\s+){5}", re.DOTALL)
_FULL_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+(?:,? [^\W\d_a-z][^\W\d_A-Z]+)+")
_HEADER_WORD = re.compile(
    r"\b(?:name|text|date|number|address|code|id|notes?|body|message|phone|email|birth|card|type"
    r"|question|answer|comments?|description|status|title|account|user|customer|content)\b",
    re.IGNORECASE,
)
# Looser than _FULL_NAME: O'Brien, van der Sluys and, where keys may be data, any letter case.
_PART = r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?"
_WORDS = re.compile(rf"{_PART}(?:,? {_PART}){{1,3}}")
_CHINESE_NAME = re.compile(
    "[王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蔡蒋杜叶邵]"
    "[\u4e00-\u9fff]{1,2}|[김이박최정강조윤장임][가-힣]{2}"
)
_FIELD_WORDS = frozenset(
    "account address age agent answer article author bank birth blood body born card category "
    "channel chosen city code column comment completion condition content context conversation "
    "country created criminal customer data date description diagnosis dialogue dob document "
    "email ethnic field first gender group health history home id immigration input instruction "
    "insurance ip label language last licence license location medical member message meta "
    "metadata mobile name no note number of order orientation origin output party passport "
    "password patient phone plate policy political postal postcode prompt query question record "
    "rejected religion religious reply request response review score security sentence sex source "
    "ssn status street subject summary system tag target task tax tel text ticket time title tool "
    "topic town transcript type union url user utterance value zip".split()
)


def fold(name: object) -> str:
    return str(name).strip("\ufeff \t\xa0").lower()


def looks_like_data(name: str) -> bool:
    return bool(_DATA.search(name))


@lru_cache(maxsize=256)  # the same few keys come with every record
def is_plain_key(name: str) -> bool:
    """Any other key is read as one of the record's texts, so its hash depends on this rule."""
    if looks_like_data(name) or not name.isprintable():
        return False
    return not _FULL_NAME.fullmatch(name) or bool(_HEADER_WORD.search(name))


def _field_words(name: str) -> list[bool]:
    """For each word of a name, whether it is usual in the names of fields."""
    words = re.findall(r"[^\W\d_A-Z]+|[A-Z]+[a-z]*", name)
    return [not _FIELD_WORDS.isdisjoint({w.lower(), w.lower().removesuffix("s")}) for w in words]


@lru_cache(maxsize=256)
def is_printable(name: str, nested: bool = False) -> bool:
    if not is_plain_key(name) or (nested and _CHINESE_NAME.fullmatch(name)):
        return False
    capitalised = all(word[:1].isupper() for word in (name, name.rpartition(" ")[2]))
    if _WORDS.fullmatch(name) and (nested or (capitalised and not name.isupper())):
        return any(_field_words(name))
    return True


def printable(name: object, index: int, nested: bool = False) -> str:
    """The name, or its place among its siblings (`#3`) if it may be someone's data."""
    return str(name) if is_printable(str(name), nested) else f"#{index}"


def listed(names: Iterable[object], most: int = 20) -> str:
    shown = [printable(name, index) for index, name in enumerate(names, 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "") or "none"


def listed_keys(keys: Iterable[object]) -> str:
    """For the error in a score. Without a header, a table's keys are its first row's values."""
    return listed(key if _is_usual(str(key)) else f"#{at}" for at, key in enumerate(keys, 1))


def _is_usual(name: str) -> bool:
    usual = _field_words(name)
    return any(usual) and (all(usual) or " " not in name)
