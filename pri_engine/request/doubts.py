"""Reasons why a value that stands in a record may still be someone else's, or nobody's."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from pri_engine.detect.lexicon import derived
from pri_engine.request.evidence import Evidence, Span
from pri_engine.values import squash, words
from pri_engine.values.names import Name, is_unspaced, read_name

_ARTICLE = re.compile(r"\b(?:the|an?|its|each|every) $")
_NAMED_AFTER = re.compile(
    r" (?:ltd|llc|inc|gmbh|& (?:co|sons)|street|st\.|road|avenue|boulevard|drive|hospital|school"
    r"|university|foundation|library|park|hall|cent(?:er|re)|airport|award|prize)(?!\w)"
)
_LIST_GOES_ON = re.compile(r",? [^\W\d]")
_PHONE_WORD = re.compile(
    r"phone|\btel|mobil|cell|call|dial|fax|\bring|\btext|sms|whatsapp|wa\.me|reach|contact|msisdn"
    r"|handy|ruf|电话|手机"
)
_OTHER_NUMBER = re.compile(
    r"(?:(?<![a-z])(?:order|invoice|tracking|parcel|shipment|ticket|case|ref|reference|sku|serial"
    r"|item|part|product|booking|transaction|receipt|batch|isbn|total|amount|timestamp|bestell\w*"
    r"|rechnung\w*|commande|pedido)|订单号?|单号)"
    r"(?:[\W_]*(?:id|no|nr|number|code|is|was|是|为))*[\W_]*$|[$€£¥#] ?$"
)
_LAST_WORD = re.compile(r"([a-z]+) $")
_LEADS_TO_A_VALUE = frozenset("on at is was to from or and via use try number no".split())
# A longer number, such as a card's, is not shared with an order by chance.
_LONGEST_BY_CHANCE = 12


@lru_cache(maxsize=4096)
def is_ordinary_word(text: str) -> bool:
    return all(word in derived("english_words") for word in words(text))


def is_doubtful_name(seen: Evidence, span: Span, name: Name) -> bool:
    """For a name that stands whole."""
    text = seen.text_of(span)
    detected = seen.detected_at(span)
    if is_unspaced(text):
        return any(len(squash(seen.text_of(one))) > len(squash(text)) for one in detected)
    if not name.given or _NAMED_AFTER.match(seen.after(span)):
        return True
    if any(_is_longer_name(seen.text_of(one), text, name) for one in detected):
        return True
    if is_ordinary_word(text):  # "the mark price"
        capitals = not text.isupper() and all(word[0].isupper() for word in text.split())
        if _ARTICLE.search(seen.before(span)) or not (capitals or detected):
            return True
    return _may_be_swapped(seen, span, name)


def _is_longer_name(detected: str, found: str, name: Name) -> bool:
    """Mary Ann Lee is not Ann Lee."""
    more = set(words(" ".join(read_name(detected).words))) - {*words(found), *name.parts}
    return any(len(word) > 1 for word in more)


def _may_be_swapped(seen: Evidence, span: Span, name: Name) -> bool:
    """Taylor James may not be James Taylor. "Taylor, James" on a form is."""
    text, family = seen.text_of(span), squash("".join(name.family))
    if not squash(text).startswith(family) or family == name.given:
        return False
    marked_by_capitals = text.split()[0].isupper() and not text.isupper()
    if marked_by_capitals or family not in derived("given_names"):
        return False
    return "," not in text or bool(_LIST_GOES_ON.match(seen.after(span)))


def is_detected_whole(seen: Evidence, span: Span) -> bool:
    """A name of two Chinese letters has no edges, so the detectors say where it ends."""
    return any(one[1:] == (span.start, span.end) for one in seen.detected_at(span))


def may_be_their_name(seen: Evidence, span: Span, names: Sequence[Name]) -> bool:
    """For a part of a name: not if it is an ordinary word, or another person's given name.

    A surname is never given up: "Bob Okafor" may be Robert, or a relative who mentions him.
    """
    text = seen.text_of(span)
    if text.islower() and text.isalpha() and not seen.text.islower() and is_ordinary_word(text):
        return bool(seen.detected_at(span))
    part = squash(text)
    if not any(part in map(squash, (name.given, *name.middle)) for name in names):
        return True
    own = {part for name in names for part in name.parts}
    for one in seen.detected_at(span):
        if one.end > span.end:
            surname = words(seen.text_of(one))[-1]
            return len(surname) < 2 or any(_nearly(surname, part) for part in own)
    return True


@lru_cache(maxsize=4096)
def _nearly(one: str, other: str) -> bool:
    close = abs(len(one) - len(other)) <= 1 and len(set(one) ^ set(other)) <= 4
    return close and SequenceMatcher(None, one, other).ratio() >= 0.75


def is_doubtful_number(seen: Evidence, span: Span, national: str) -> bool:
    """Whether the digits may be an order's. `national` is a phone number without its prefixes."""
    text = seen.text_of(span)
    digits, before = squash(text), seen.before(span)
    if not digits.isdigit() or len(digits) > _LONGEST_BY_CHANCE or text.startswith("+"):
        return False
    field = " ".join(words(seen.field_of(span)))
    if _OTHER_NUMBER.search(before or field):
        return True
    if not text.isdigit() or digits != national or _PHONE_WORD.search(before):
        return False
    label = _LAST_WORD.search(before)
    return label is not None and label[1] not in _LEADS_TO_A_VALUE
