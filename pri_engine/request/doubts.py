"""Reasons why a value that stands in a record may still be someone else's, or nobody's."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from pri_engine.detect.lexicon import derived
from pri_engine.request.evidence import Evidence, Span
from pri_engine.values import squash, words
from pri_engine.values.names import Name, is_unspaced, read_name
from pri_engine.values.numbers import read_phone

_ARTICLE = re.compile(r"\b(?:the|an?|its|each|every) $")
_NAMED_AFTER = re.compile(
    r" (?:ltd|llc|inc|gmbh|& (?:co|sons)|street|st\.|road|avenue|boulevard|drive|hospital|school"
    r"|university|foundation|library|park|hall|cent(?:er|re)|airport|award|prize|bridge|square"
    r"|museum|memorial|stadium|college|building|tower|hotel|lane|plc|llp|corp)(?!\w)"
)
_INTRODUCED = re.compile(r"(?:\b(?:i'?m|am|is|it'?s)|:) $|^$")
_LOCATIVE = re.compile(r"\b(?:in|at|on|near|into) $")
_GENERATION = re.compile(r" (?:(Junior|Jnr)|Senior|Snr)\b(?! [A-Z])")
_PATRONYMIC = re.compile(r"(?:[ое]вич|[ое]вна|ична|[oe]vich|[oe]vna)$")
_LIST_GOES_ON = re.compile(r",? [^\W\d]")
_PHONE_WORD = re.compile(
    r"phone|\btel|mobil|cell|call|dial|fax|\bring|\btext|sms|whatsapp|wa\.me|reach|contact|msisdn"
    r"|handy|ruf|voicemail|\brang\b|\bmy (?:new )?number|\bme (?:at|on)\b|电话|手机"
)
_OTHER_LABEL = (
    r"(?:(?<![a-z])(?:(?:order|invoice|tracking|parcel|shipment|ticket|case|ref|reference|sku"
    r"|serial|item|part|product|booking|transaction|receipt|batch|isbn|total|amount|timestamp"
    r"|confirmation|policy|claim|voucher|po|commande|pedido)s?(?=id|no|number|[^a-z]|$)"
    r"|(?:bestell|rechnung|auftrag|sendung)[a-z]*)|订单号?|单号)"
)
_OTHER_WORD = re.compile(_OTHER_LABEL)
_OTHER_NUMBER = re.compile(
    rf"{_OTHER_LABEL}(?:[\W_]*(?:id|no|nr|number|code|is|was|是|为))*[\W_]*$|[$€£¥] ?$"
)
_SENTENCE_END = re.compile(r"[.!?;] |[\n。]")
_NAMED_NEXT = re.compile(rf"\)? (?:is|was) (?:\w+ ){{1,2}}{_OTHER_LABEL}")
_CALLED_A_PHONE = re.compile(rf" (?:is \w+ |\()(?:{_PHONE_WORD.pattern})")
_NORTH_AMERICAN = re.compile(r"\(?[2-9]\d\d\W{1,2}\d{3}\W\d{4}")
_LAST_WORD = re.compile(r"([a-z]+)(?:[ =_-]|: | ?#)$")
_NUMBER_WORD = re.compile(r" (?:number|no\.?|id|code)(?::| is)? $")
_LEADS_TO_A_VALUE = frozenset(
    "on is was to from or and via use try number numbers no home work office best new my his her "
    "your their the this s".split()
)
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
    if text[0].isupper() and (last := text.split()[-1]).islower() and is_ordinary_word(last):
        return True  # "April sales rose"
    if _may_be_a_thing(seen, text, name):  # "the mark price"
        capitals = not text.isupper() and all(word[0].isupper() for word in text.split())
        before = seen.before(span)
        if _ARTICLE.search(before) or not (capitals or detected):
            return True
        if text.islower() and not seen.is_lower_case and not _INTRODUCED.search(before):
            return True  # its writer uses capitals, but not here
        if _LOCATIVE.search(before) and not seen.after(span).startswith("'s"):
            return True
    if stated := _GENERATION.match(seen.text, span.end):
        return name.generation != ("jr" if stated[1] else "sr")
    return _may_be_swapped(seen, span, name)


def _may_be_a_thing(seen: Evidence, text: str, name: Name) -> bool:
    surname = name.family[-1]
    stands_out = text.islower() and not seen.is_lower_case and is_ordinary_word(surname)
    return stands_out or is_ordinary_word(text) or bool(_NAMED_AFTER.match(f" {surname}"))


def _is_longer_name(detected: str, found: str, name: Name) -> bool:
    """Mary Ann Lee is not Ann Lee."""
    more = set(words(" ".join(read_name(detected).words))) - {*words(found), *name.parts}
    return any(len(word) > 1 for word in more)


def _may_be_swapped(seen: Evidence, span: Span, name: Name) -> bool:
    """Taylor James may not be James Taylor. "Taylor, James" on a form is."""
    text, family = seen.text_of(span), squash("".join(name.family))
    if any(f" {seen.before(span)}".endswith(f" {middle} ") for middle in name.middle):
        return True  # Maria Anna Rossi, for Anna Maria Rossi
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
    if text.islower() and text.isalpha() and not seen.is_lower_case and is_ordinary_word(text):
        return bool(seen.detected_at(span))
    part = squash(text)
    if not any(part in map(squash, (name.given, *name.middle)) for name in names):
        return True
    own = {part for name in names for part in name.parts}
    for one in seen.detected_at(span):
        if one.end > span.end:
            surname = words(seen.text_of(one))[-1]
            if _PATRONYMIC.search(surname):
                return True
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
    if _OTHER_NUMBER.search(before or field) or _NAMED_NEXT.match(seen.after(span)):
        return True
    if not text.isdigit():
        return False
    # Bare digits are what the nearest label in their sentence says.
    clause = _SENTENCE_END.split(before)[-1]
    phone, other = (_last(labels, clause) for labels in (_PHONE_WORD, _OTHER_WORD))
    if max(phone, other) >= 0:
        return other > phone and bool(national)
    if digits != national:
        return False
    if seen.fills_its_field(span) and seen.speaker(span) == "metadata":
        return not _PHONE_WORD.search(field) and _LEADS_TO_A_VALUE.isdisjoint(field.split()[-1:])
    if _CALLED_A_PHONE.match(seen.after(span)):
        return False
    question = seen.question_before(span)
    if _last(_OTHER_WORD, question) > _last(_PHONE_WORD, question):
        return True
    label = _LAST_WORD.search(_NUMBER_WORD.sub(" ", before))
    return before.endswith("#") or (
        label is not None and label[1] not in ("at", *_LEADS_TO_A_VALUE)
    )


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((match.start() for match in pattern.finditer(text)), default=-1)


def is_in_another_country(found: str, typed: str) -> bool:
    """A number that is typed as (206) 555-0147 is most likely in +1."""
    return bool(_NORTH_AMERICAN.fullmatch(typed)) and read_phone(found).country not in ("", "1")


def follows_a_number(seen: Evidence, span: Span) -> bool:
    return seen.before(span).rstrip(" )./-")[-1:].isdigit()


def is_detected_phone(seen: Evidence, span: Span) -> bool:
    """The detectors know where a number ends, as in "415 555 0134 24 hours a day"."""
    digits = squash(seen.text_of(span))
    found = (seen.text_of(one) for one in seen.detected_at(span, "phone"))
    return any(squash(one) == digits and not one.startswith(("+", "00")) for one in found)
