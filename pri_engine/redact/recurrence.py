"""The other places in a record where a detected value stands, in any spelling or in part."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.detect.lexicon import is_ordinary_word
from pri_engine.records import Record, speaker_of
from pri_engine.redact.leaves import Leaf, LeafSpan, Value, spliced
from pri_engine.values import Occurrence, ValueIndex, fold, squash, words
from pri_engine.values.dates import LONGEST_DATE, UNSTATED, find_dates
from pri_engine.values.distinctive import is_distinctive
from pri_engine.values.escapes import readings
from pri_engine.values.names import is_unspaced
from pri_engine.values.number_words import with_spoken_digits

_BREAK = "\n|\n"
_CLUE = 4
_WORTH_AN_INDEX = 200
_LABEL_KEYS = frozenset({"role", "from", "type"})
_TOOL_NAME = ("function", "name")
_VERB_OR_MONTH = re.compile(
    rf"{lang.pattern('redaction', 'verb_or_month')} "
    rf"(?:{lang.pattern('redaction', 'after_a_verb')}|\d+)\b"
)
_BEFORE_A_YEAR = re.compile(rf"\b{fold(lang.pattern('redaction', 'before_a_year'))} $")
_YEAR = re.compile(r"(?:19|20)\d\d")
_IN_A_NUMBER = re.compile(r"(?<=\d[-./:,])\d|\d++[-./:,]\d")
_IN_A_HANDLE = re.compile(r"(?<=[/@_\d])|(?<=\w\.)|[^\W\d_]++(?:[@_\d]|\.[a-z])")


def add_recurrences(leaves: Sequence[Leaf], values: Sequence[Value], record: Record) -> None:
    """Give the leaves a mention for each. `values` are attributes with their values."""
    text = _BREAK.join(map(_undetected, leaves))
    # An index costs more than scanning a short record, so most records must do without one.
    sought = [value for value in values if _clues(*value)]
    if len(sought) < _WORTH_AN_INDEX:
        read = {one.text for plain in readings(text) for one in (plain, with_spoken_digits(plain))}
        letters = " ".join(map(squash, read))
        sought = [value for value in sought if any(map(letters.__contains__, _clues(*value)))]
    if not sought:
        return
    starts = list(accumulate((len(leaf.text) + len(_BREAK) for leaf in leaves), initial=0))
    mentions: dict[Leaf, list[LeafSpan]] = defaultdict(list)
    for found in ValueIndex((value, attribute, value) for attribute, value in sought).find(text):
        for first, last in found.pieces if _is_the_value(text, found) else ():
            at = bisect_right(starts, first) - 1
            leaf, start, end = leaves[at], first - starts[at], last - starts[at]
            if end > len(leaf.text) or (_is_short(found) and _is_own_column(leaf, found, record)):
                continue
            if not _is_label(leaf) or _is_unmistakable(text, found):
                mentions[leaf].append(LeafSpan(start, end, found.attribute, found.key))
    for leaf, own in mentions.items():
        # A name may be a part of an address.
        own.sort(key=lambda one: (one.attribute == "name", one.start - one.end))
        leaf.mention(own, around=leaf.kept)


def _undetected(leaf: Leaf) -> str:
    if not leaf.mentions:
        return leaf.text
    return spliced(leaf.text, [(a, b, "|" * (b - a)) for a, b, _, _ in leaf.mentions])


@lru_cache(maxsize=1024)
def _clues(attribute: str, value: str) -> list[str]:
    """Each spelling of the value holds one of these, when it is squashed."""
    clues: list[str] = []
    unspaced, kind = is_unspaced(value), about(attribute).compare
    for reading in readings(value):
        own = words(reading.text)
        whole = "".join(own)
        shortest = 2 if kind == "name" or unspaced else 3
        if kind == "age" or len(whole) < shortest:  # a 42 or an F elsewhere is something else
            return []
        if unspaced:
            clues += own
        if kind == "date":  # the last of its year
            clues += [whole, whole[2:4], *(word[-2:] for word in own if word.isdigit())]
        elif kind in ("name", "street"):
            clues += (word[: _CLUE - (len(word) <= _CLUE)] for word in own if len(word) > 1)
        else:
            clues += own[:1] if kind == "email" else ()
            middle = max(0, (len(whole) - _CLUE) // 2)
            clues += [whole[:_CLUE], whole[middle : middle + _CLUE], whole[-_CLUE:]]
    return clues


def _is_the_value(text: str, found: Occurrence[str]) -> bool:
    spelling = text[found.start : found.end]
    if about(found.attribute).compare not in ("name", "region"):
        if _is_short(found) and _is_a_date_or_a_figure(text, found):
            return False
        return found.certain or is_distinctive(found.attribute, found.key)
    if _VERB_OR_MONTH.match(text, found.start) and spelling.isalpha():
        return False
    is_inflected = not set(words(spelling)) <= set(words(found.key))
    is_word = (spelling.islower() and spelling not in found.key) or is_inflected
    if is_word and spelling.isalpha() and is_ordinary_word(spelling):  # "a rose" is not Rose Adler
        return bool(_IN_A_HANDLE.match(text, found.start))
    return True


def _is_short(found: Occurrence[str]) -> bool:
    """A PIN or a postal code, which other numbers equal by chance."""
    return squash(found.key).isdigit() and not is_distinctive(found.attribute, found.key)


def _is_a_date_or_a_figure(text: str, found: Occurrence[str]) -> bool:
    """A PIN of 2023 is not in 2023-05-14, in 14 May 2023, or in "since 2023"."""
    before = fold(text[max(0, found.start - LONGEST_DATE) : found.start])
    dates = find_dates(before + fold(text[found.start : found.end + LONGEST_DATE]), partial=True)
    is_year = _YEAR.fullmatch(text, found.start, found.end) and _BEFORE_A_YEAR.search(before)
    return bool(is_year or _IN_A_NUMBER.match(text, found.start)) or any(
        one.start <= len(before) < one.end and one.date.month != UNSTATED for one in dates
    )


def _is_own_column(leaf: Leaf, found: Occurrence[str], record: Record) -> bool:
    """Such as `year` or `amount`. Had its name said PIN, it would have been detected."""
    is_alone = len(leaf.path) <= 2 and len(leaf.text) == found.end - found.start
    return is_alone and speaker_of(record, ".".join(map(str, leaf.path))) == "metadata"


def _is_label(leaf: Leaf) -> bool:
    """A key, a role or a tool's name, which a program will look for."""
    return leaf.kind == "key" or leaf.path[-1] in _LABEL_KEYS or leaf.path[-2:] == _TOOL_NAME


def _is_unmistakable(text: str, found: Occurrence[str]) -> bool:
    """Not a password that is "password", nor a diagnosis in the name of a field."""
    spelling = text[found.start : found.end]
    if about(found.attribute).is_trait:
        return False
    return not (spelling.isalpha() and spelling.islower() and is_ordinary_word(spelling))
