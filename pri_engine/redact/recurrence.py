"""The other places in a record where a detected value stands, in any spelling or in part."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from pri_engine.attributes import about
from pri_engine.redact.leaves import Leaf, Mention, Value, spliced
from pri_engine.request.doubts import is_ordinary_word
from pri_engine.values import Occurrence, ValueIndex, squash, words
from pri_engine.values.distinctive import is_distinctive
from pri_engine.values.escapes import readings
from pri_engine.values.names import is_unspaced

_BREAK = "\n|\n"
_CLUE = 4
_WORTH_AN_INDEX = 200
_LABEL_KEYS = frozenset({"role", "from", "type"})
_TOOL_NAME = ("function", "name")
_VERB_OR_MONTH = re.compile(r"(?:Will|May) (?:I|you|s?he|it|we|they|the|this|that|my|\d+)\b")
_IN_A_HANDLE = re.compile(r"(?<=[/@_\d])|(?<=\w\.)|[^\W\d_]++(?:[@_\d]|\.[a-z])")


def add_recurrences(leaves: Sequence[Leaf], values: Sequence[Value]) -> None:
    """Give the leaves a mention for each. `values` are attributes with their values."""
    text = _BREAK.join(map(_undetected, leaves))
    # An index costs more than scanning a short record, so most records must do without one.
    sought = [value for value in values if _clues(*value)]
    if len(sought) < _WORTH_AN_INDEX:
        letters = " ".join(squash(reading.text) for reading in readings(text))
        sought = [value for value in sought if any(map(letters.__contains__, _clues(*value)))]
    if not sought:
        return
    starts = list(accumulate((len(leaf.text) + len(_BREAK) for leaf in leaves), initial=0))
    mentions: dict[Leaf, list[Mention]] = defaultdict(list)
    for found in ValueIndex((value, attribute, value) for attribute, value in sought).find(text):
        at = bisect_right(starts, found.start) - 1
        leaf, start, end = leaves[at], found.start - starts[at], found.end - starts[at]
        if end > len(leaf.text) or not _is_the_value(text, found):
            continue
        if not _is_label(leaf) or _is_unmistakable(text, found):
            mentions[leaf].append(Mention(start, end, found.attribute, found.key))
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
    unspaced = is_unspaced(value)
    for reading in readings(value):
        own = words(reading.text)
        whole = "".join(own)
        shortest = 2 if attribute == "name" or unspaced else 3
        if attribute == "age" or len(whole) < shortest:  # a 42 or an F elsewhere is something else
            return []
        if unspaced:
            clues += own
        if attribute == "date_of_birth":  # the last of its year
            clues += [whole, whole[2:4], *(word[-2:] for word in own if word.isdigit())]
        elif attribute in ("name", "street_address"):
            clues += (word[: _CLUE - (len(word) <= _CLUE)] for word in own if len(word) > 1)
        else:
            clues += own[:1] if attribute == "email" else ()
            middle = max(0, (len(whole) - _CLUE) // 2)
            clues += [whole[:_CLUE], whole[middle : middle + _CLUE], whole[-_CLUE:]]
    return clues


def _is_the_value(text: str, found: Occurrence[str]) -> bool:
    spelling = text[found.start : found.end]
    if found.attribute not in ("name", "region"):
        return found.certain or is_distinctive(found.attribute, found.key)
    if _VERB_OR_MONTH.match(text, found.start) and spelling.isalpha():
        return False
    is_inflected = not set(words(spelling)) <= set(words(found.key))
    is_word = (spelling.islower() and spelling not in found.key) or is_inflected
    if is_word and spelling.isalpha() and is_ordinary_word(spelling):  # "a rose" is not Rose Adler
        return bool(_IN_A_HANDLE.match(text, found.start))
    return True


def _is_label(leaf: Leaf) -> bool:
    """A key, a role or a tool's name, which a program will look for."""
    return leaf.kind == "key" or leaf.path[-1] in _LABEL_KEYS or leaf.path[-2:] == _TOOL_NAME


def _is_unmistakable(text: str, found: Occurrence[str]) -> bool:
    """Not a password that is "password", nor a diagnosis in the name of a field."""
    spelling = text[found.start : found.end]
    if about(found.attribute).is_trait:
        return False
    return not (spelling.isalpha() and spelling.islower() and is_ordinary_word(spelling))
