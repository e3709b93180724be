"""Whose record it is: the person's own, or that of someone who mentions them."""

import re
from collections.abc import Sequence

from pri_engine.request.evidence import Detected, Evidence, Span
from pri_engine.values import Occurrence

_TITLE = r"(?:(?:mrs?|ms|dr|herr|frau)\.? )?"
_INTRODUCTION = re.compile(
    r"(?:\b(?:i'?m|i am|my name(?: is|'s)|this is|it'?s|ich bin|ich heisse|mein name ist|hier ist"
    rf"|je suis|je m'appelle|soy|me llamo)[ :]+{_TITLE}|我是|我叫)$"
)
_HERE = re.compile(r" (?:here|speaking|writing|calling)\b")
_SIGN_OFF = re.compile(r"\b(?:regards|sincerely|cheers|best|thanks|thank you|grusse)[,.!]?\s+$")
_GREETING = re.compile(
    rf"\b(?:hi|hello|hey|dear|thanks|thank you|sorry|welcome|morning|hallo|danke),? {_TITLE}$"
)
_MINE = re.compile(
    r"\b(?:my|mein\w*) (?:(?:new|old|own|work|home) )?(?:e-?mail|phone|mobile|cell|number|card|ssn"
    r"|account|passport)[^.?!']{0,20}$|\b(?:me|i'?m|i am) (?:at|on) $|\bme, $"
    r"|\bi (?:sent|wrote|am writing)[^.?!]* from $"
)
_RELATION = re.compile(
    r"(?:\b(?:my|y?our|her|his|their|meine?[mnr]?) (?:[\w-]+ )?"
    r"(?:neighbou?r|friend|colleague|co-?worker"
    r"|boss|manager|landlord|landlady|tenant|(?:room|flat|house)mate|partner|wife|husband"
    r"|ex|(?:girl|boy)friend|sister|brother|mother|father|m[ou]m|dad|daughter|son|aunt|uncle"
    r"|cousin|niece|nephew|grand\w+|doctor|accountant|lawyer|assistant"
    r"|nachbar\w*|kolleg\w+|freund\w*|schwester|bruder)\b"
    r"|\b(?:on behalf of|referred by|recommended by|(?:gift|present) (?:for|to))\b"
    r"|我的?(?:邻居|朋友|同事))[^.?!\n]{0,24}$"
)
_APPOSITION_BEFORE = re.compile(r"\b(?:my|our) [\w-]+(?: [\w-]+)?, $")
_APPOSITION_AFTER = re.compile(r", (?:my|our) [\w-]+(?: [\w-]+)?[,.]|(?P<verb>, [a-z]+ [a-z])")
_OTHER_PARTY = re.compile(
    r"\b(?:(?:calls?|texts?|messages?|e?mails?|spam)(?: \w+)? from|cc:?|invite"
    r"|(?:forward|transfer|refer)\w*(?: \S+){0,4} to) $"
)
_FIRST_PERSON = re.compile(
    r"\b(?:i|my|we|our|ich|meine?[mnr]?|je|j'|mon|ma|mes|mi|mijn|ik)\b|我", re.IGNORECASE
)
_LEADS_TO_OWN_NAME = re.compile(
    r"\b(?:names?|namen|nom|nombre)\b[^.?!\n]*$"
    r"|\b(?:as|is|me|under|am called|holder|(?:account|booking|reservation)(?: for| of)?|card says)"
    rf" {_TITLE}$"
)
_IN_A_SENTENCE = re.compile(r"[^\W\d] ?$")
_SENTENCE_GOES_ON = re.compile(r"'s | ?[^\W\d]+ [^\W\d]")
_THIRD_PERSON = re.compile(r"\b(?:her|his|their) [^.?!\n]{0,24}$")
_OWNER_FIELD = re.compile(
    r"(?:^|\.)(?:(?:customer|user|client|sender|requester|author|from)[._ ]?(?:name|e-?mail)?"
    r"|e-?mail|\d+\.name)$",
    re.IGNORECASE,
)
_CUSTOMER = re.compile(r"\b(?:customer|user|client|speaking (?:with|to))\b[^.\n]{0,16}$")


def only_mentions(
    seen: Evidence, whole: Sequence[Occurrence[int]], parts: Sequence[Occurrence[int]]
) -> bool:
    """`whole` are the places where the person surely stands, and `parts` where they may."""
    if any(_claims(seen, span) for span in whole):
        return False
    if any(_is_anothers(seen, span) for span in whole):
        return True  # though the speaker may share a given name or a surname with them
    own = [*whole, *(one for one in parts if not _has_another_surname(seen, one))]
    if any(_speaks(seen, span) for span in own):
        return False
    others: set[Detected] = set()
    for attribute in ("name", "email"):
        theirs = {one for span in own for one in seen.detected_at(span, attribute)}
        others |= set(seen.detected_as(attribute)) - theirs
    if any(_is_greeted(seen, span) for span in own):
        return any(_speaks(seen, one) and " " in seen.text_of(one) for one in others)
    # A question about them whose answer gives their data is theirs, whoever asks.
    may_mention = seen.record.is_chat or (seen.record.prompt and not _answers_with_data(seen))
    if may_mention and any(one.attribute == "name" and _is_spoken_of(seen, one) for one in whole):
        return True
    first = min(span.start for span in whole)
    return any(_is_the_customer(seen, other, first) for other in others)


def _answers_with_data(seen: Evidence) -> bool:
    return any(seen.speaker(one) == "assistant" for one in seen.detected)


def _claims(seen: Evidence, span: Span) -> bool:
    if seen.speaker(span) == "metadata":
        return _is_owner_field(seen, span)
    mine = _MINE.search(seen.before(span)) and not seen.after(span).startswith("'s")
    return seen.speaker(span) == "user" and (_speaks(seen, span) or bool(mine))


def _speaks(seen: Evidence, name: Span) -> bool:
    before, after = seen.before(name), seen.after(name)
    signs = _SIGN_OFF.search(before) and (after.startswith("\n") or not after.strip(" ."))
    introduced = _INTRODUCTION.search(before) and not after.startswith("'s")
    return seen.speaker(name) == "user" and bool(signs or introduced or _HERE.match(after))


def _is_owner_field(seen: Evidence, span: Span) -> bool:
    return bool(_OWNER_FIELD.search(seen.field_of(span))) and seen.fills_its_field(span)


def _is_greeted(seen: Evidence, span: Span) -> bool:
    return seen.speaker(span) == "assistant" and bool(_GREETING.search(seen.before(span)))


def _has_another_surname(seen: Evidence, part: Span) -> bool:
    return any(one.end > part.end + 3 for one in seen.detected_at(part))  # more than an initial


def _is_anothers(seen: Evidence, span: Span) -> bool:
    """The speaker says so: "my neighbour", "her email"."""
    before = seen.before(span)
    in_chat = seen.record.is_chat and (_THIRD_PERSON.search(before) or _OTHER_PARTY.search(before))
    if seen.speaker(span) == "assistant":
        return (relation := _RELATION.search(before)) is not None and relation[0].startswith("your")
    return seen.speaker(span) == "user" and bool(in_chat or _RELATION.search(before))


def _is_spoken_of(seen: Evidence, one: Span) -> bool:
    before, after = seen.before(one), seen.after(one)
    if seen.speaker(one) != "user" or _LEADS_TO_OWN_NAME.search(before):
        return False
    if apposition := _APPOSITION_AFTER.match(after):  # "my plumber, Maya Okafor, said"
        return not apposition["verb"] or bool(_APPOSITION_BEFORE.search(before))
    # Someone who says "I" does not put their own name in the middle of a sentence.
    in_a_sentence = _IN_A_SENTENCE.search(before) or _SENTENCE_GOES_ON.match(after)
    return bool(in_a_sentence and _FIRST_PERSON.search(seen.around(one)))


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
        # "Thanks, Sam" is said to the agent.
        return " " in seen.text_of(other) or not _GREETING.search(before)
    comes_first = seen.record.is_chat and other.start < first
    return comes_first and not (_GREETING.search(before) or _RELATION.search(before))
