"""Whose record it is: the person's own, or that of someone who mentions them."""

import re
from collections.abc import Sequence

from pri_engine.request.evidence import Detected, Evidence, Span

_TITLE = r"(?:(?:mrs?|ms|dr|herr|frau)\.? )?"
_INTRODUCTION = re.compile(
    r"(?:\b(?:i'?m|i am|my name(?: is|'s)|this is|it's|ich bin|ich heisse|mein name ist|hier ist"
    rf"|je suis|je m'appelle|soy|me llamo)[ :]+{_TITLE}|我是|我叫)$"
)
_HERE = re.compile(r" (?:here|speaking)\b")
_SIGN_OFF = re.compile(r"\b(?:regards|sincerely|cheers|best|thanks|thank you|grusse)[,.!]?\s+$")
_GREETING = re.compile(
    rf"\b(?:hi|hello|hey|dear|thanks|thank you|sorry|welcome|morning|hallo|danke),? {_TITLE}$"
)
_MINE = re.compile(
    r"\b(?:my|mein\w*) (?:(?:new|old|own|work|home) )?(?:e-?mail|phone|mobile|cell|number|card|ssn"
    r"|account|passport)[^.?!']{0,20}$|\bme (?:at|on) $"
)
_RELATION = re.compile(
    r"(?:\b(?:my|our|meine?[mnr]?) (?:[\w-]+ )?(?:neighbou?r|friend|colleague|co-?worker"
    r"|boss|manager|landlord|landlady|tenant|(?:room|flat|house)mate|partner|wife|husband"
    r"|ex|(?:girl|boy)friend|sister|brother|mother|father|m[ou]m|dad|daughter|son|aunt|uncle"
    r"|cousin|niece|nephew|grand\w+|doctor|accountant|lawyer|assistant"
    r"|nachbar\w*|kolleg\w+|freund\w*|schwester|bruder)\b"
    r"|\b(?:on behalf of|referred by|recommended by|(?:gift|present) (?:for|to))\b"
    r"|我的?(?:邻居|朋友|同事))[^.?!\n]{0,24}$"
)
_THIRD_PERSON = re.compile(r"\b(?:her|his|their) [^.?!\n]{0,24}$")
_OWNER_FIELD = re.compile(
    r"(?:^|\.)(?:(?:customer|user|client|sender|requester|author|from)[._ ]?(?:name|e-?mail)?"
    r"|e-?mail|\d+\.name)$",
    re.IGNORECASE,
)
_CUSTOMER = re.compile(r"\b(?:customer|user|client|speaking (?:with|to))\b[^.\n]{0,16}$")


def only_mentions(seen: Evidence, whole: Sequence[Span], parts: Sequence[Span]) -> bool:
    """`whole` are the places where the person surely stands, and `parts` where they may."""
    if any(_claims(seen, span) for span in whole) or any(_speaks(seen, span) for span in parts):
        return False
    if any(_is_spoken_of(seen, span) for span in whole):
        return True
    first = min(span.start for span in whole)
    others: set[Detected] = set()
    for attribute in ("name", "email"):
        theirs = {one for span in (*whole, *parts) for one in seen.detected_at(span, attribute)}
        others |= set(seen.detected_as(attribute)) - theirs
    return any(_is_the_customer(seen, other, first) for other in others)


def _claims(seen: Evidence, span: Span) -> bool:
    if seen.speaker(span) == "metadata":
        return _is_owner_field(seen, span)
    return seen.speaker(span) == "user" and (
        _speaks(seen, span) or bool(_MINE.search(seen.before(span)))
    )


def _speaks(seen: Evidence, name: Span) -> bool:
    before, after = seen.before(name), seen.after(name)
    signs = _SIGN_OFF.search(before) and (after.startswith("\n") or not after.strip(" ."))
    introduced = _INTRODUCTION.search(before) and not after.startswith("'s")
    return seen.speaker(name) == "user" and bool(signs or introduced or _HERE.match(after))


def _is_owner_field(seen: Evidence, span: Span) -> bool:
    return bool(_OWNER_FIELD.search(seen.field_of(span))) and seen.fills_its_field(span)


def _is_spoken_of(seen: Evidence, span: Span) -> bool:
    before = seen.before(span)
    third_person = seen.record.is_chat and _THIRD_PERSON.search(before)
    return seen.speaker(span) == "user" and bool(third_person or _RELATION.search(before))


def _is_the_customer(seen: Evidence, other: Detected, first: int) -> bool:
    """`first` is where the person first stands. In a chat, the customer tends to come before."""
    speaker, before, is_name = seen.speaker(other), seen.before(other), other.attribute == "name"
    if speaker == "metadata":
        return seen.record.is_chat and _is_owner_field(seen, other)
    if speaker == "assistant":
        return is_name and bool(_GREETING.search(before))
    if speaker == "system":
        return bool(_CUSTOMER.search(before))
    if is_name and _speaks(seen, other):
        return not _GREETING.search(before)  # "Thanks, Sam" is said to the agent
    comes_first = seen.record.is_chat and other.start < first
    return comes_first and not (_GREETING.search(before) or _RELATION.search(before))
