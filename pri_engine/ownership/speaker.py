"""Who the customer of a record is: the requester, or someone else who mentions them."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from pri_engine.ownership import wording
from pri_engine.ownership.text import Detected, Extent, RecordText
from pri_engine.ownership.wording import stands_before
from pri_engine.values.names import is_unspaced

_IN_A_SENTENCE = re.compile(r"[^\W\d] ?$")
_SENTENCE_GOES_ON = re.compile(r" ?[^\W\d]+ [^\W\d]")


class Owner(StrEnum):
    REQUESTER = "requester"
    OTHER = "other"
    UNCLEAR = "unclear"


def only(owners: Iterable[Owner]) -> Owner:
    distinct = set(owners)
    return distinct.pop() if len(distinct) == 1 else Owner.UNCLEAR


class Standing(NamedTuple):
    """What the requester is to a record."""

    customer: Owner
    """Who says "I" in the user's turns or in plain text, and is "you" to the assistant."""
    is_mention: bool = False
    """The record seems to be someone else's."""


def standing(seen: RecordText, whole: Sequence[Detected], parts: Sequence[Extent]) -> Standing:
    """`whole` are the places where the requester surely stands, and `parts` where they may.

    The record was found as theirs, so they are its customer unless it says otherwise.
    """
    own = [*whole, *(one for one in parts if not _has_another_surname(seen, one))]
    others = _others(seen, own)
    rivals = [one for one in others if is_the_customer(seen, one)]
    if any(_claims(seen, one) for one in whole):
        return Standing(Owner.UNCLEAR if rivals else Owner.REQUESTER)
    if any(is_disowned(seen, one) for one in whole):
        # The speaker may well share a given name or a surname with them.
        return Standing(Owner.OTHER, is_mention=True)
    if any(_speaks(seen, one) for one in own):
        return Standing(Owner.UNCLEAR if rivals else Owner.REQUESTER)
    if any(_is_greeted(seen, one) for one in own):
        is_mention = any(_speaks(seen, one) and _is_full_name(seen, one) for one in rivals)
        return Standing(Owner.UNCLEAR if rivals else Owner.REQUESTER, is_mention)
    if rivals:  # another email address may be the requester's second
        is_named = any(one.attribute == "name" for one in rivals)
        return Standing(Owner.OTHER if is_named else Owner.UNCLEAR, is_mention=True)
    return _by_position(seen, whole, others)


def _by_position(
    seen: RecordText, whole: Sequence[Detected], others: Sequence[Detected]
) -> Standing:
    """Where nobody says who they are."""
    first = min((one.start for one in whole), default=0)
    if seen.record.is_chat and any(_opens(seen, one) for one in others if one.start < first):
        return Standing(Owner.UNCLEAR, is_mention=True)
    spoken_of = [one for one in whole if one.attribute == "name" and _is_spoken_of(seen, one)]
    if not spoken_of:
        return Standing(Owner.REQUESTER)
    # A question about them whose answer gives their data is theirs, whoever asks.
    answers = any(seen.speaker(one) == "assistant" for one in seen.detected)
    is_exchange = seen.record.is_chat or bool(seen.record.prompt and not answers)
    return Standing(Owner.UNCLEAR, is_exchange and any(_says_i(seen, one) for one in spoken_of))


def is_the_customer(seen: RecordText, one: Detected) -> bool:
    """Whether the record says that this name or address is its customer's."""
    match seen.speaker(one):
        case "metadata":
            return seen.record.is_chat and _is_owner_field(seen, one)
        case "assistant":
            return one.attribute == "name" and _is_greeted(seen, one)
        case "system":
            return stands_before(wording.NAMES_THE_CUSTOMER, seen.before(one))
    return one.attribute == "name" and (_speaks(seen, one) or _is_noted_as_customer(seen, one))


def is_staff(seen: RecordText, name: Extent) -> bool:
    match seen.speaker(name):
        case "metadata":
            return bool(wording.STAFF_FIELD.search(seen.field_of(name)))
        case "user":
            return stands_before(wording.GREETING, seen.before(name)) and not _speaks(seen, name)
        case "assistant":
            return seen.record.is_chat and _introduces(seen, name)
    return False


def is_disowned(seen: RecordText, span: Extent) -> bool:
    """The speaker says that it is someone else's: "my neighbour", "her email"."""
    before = seen.before(span)
    relations = [
        one
        for one in wording.RELATION.finditer(before)
        if (wording.UP_TO_THEIR_VALUE if one["someones"] else wording.UP_TO_THEIR_NAME).fullmatch(
            before, one.end()
        )
    ]
    if seen.speaker(span) == "assistant":
        return any(wording.YOUR.match(one[0]) for one in relations)
    if not seen.is_typed(span):
        return False
    if relations or stands_before(wording.ON_BEHALF, before):
        return True
    return seen.record.is_chat and (
        stands_before(wording.AFTER_A_THIRD_PARTY, before)
        or stands_before(wording.pronouns(seen.around(span)).after_their, before)
    )


def is_called_mine(seen: RecordText, span: Extent) -> bool:
    before = seen.before(span)
    mine = wording.MINE.match(before) if seen.is_typed(span) else None
    is_anothers = wording.GENITIVE.match(seen.after(span))
    return bool(mine and not is_anothers and not wording.RELATION.search(before, mine.start()))


def _others(seen: RecordText, own: Sequence[Extent]) -> list[Detected]:
    others: list[Detected] = []
    for attribute in ("name", "email"):
        theirs = {one for span in own for one in seen.detected_at(span, attribute)}
        others += (one for one in seen.detected_as(attribute) if one not in theirs)
    return others


def _claims(seen: RecordText, span: Extent) -> bool:
    if seen.speaker(span) == "metadata":
        return _is_owner_field(seen, span)
    return _speaks(seen, span) or is_called_mine(seen, span) or _is_noted_as_customer(seen, span)


def _is_noted_as_customer(seen: RecordText, name: Extent) -> bool:
    is_noted = stands_before(wording.CALLED_THE_CUSTOMER, seen.before(name))
    return is_noted and seen.speaker(name) == "document" and not is_disowned(seen, name)


def _introduces(seen: RecordText, name: Extent) -> bool:
    after = seen.after(name)
    is_said = stands_before(wording.INTRODUCTION, seen.before(name))
    return bool(wording.INTRODUCTION_AFTER.match(after)) or (
        is_said and not wording.GENITIVE.match(after)
    )


def _speaks(seen: RecordText, name: Extent) -> bool:
    if not seen.is_typed(name):
        return False
    # "Thanks, Sam" is said to the agent, and "Thanks, Maya Okafor" is a signature.
    is_last = not seen.after(name).partition("\n")[0].strip(" .")
    signs = is_last and _is_full_name(seen, name)
    return _introduces(seen, name) or (signs and stands_before(wording.THANKS, seen.before(name)))


def _is_full_name(seen: RecordText, name: Extent) -> bool:
    return " " in seen.text_of(name) or is_unspaced(seen.text_of(name))


def _is_owner_field(seen: RecordText, span: Extent) -> bool:
    field = seen.field_of(span)
    is_anothers = wording.STAFF_FIELD.search(field) or wording.RELATIVES_FIELD.search(field)
    part = seen.record.parts.get(field)
    if is_anothers or (part and seen.record.conversation.turns[part.turn].role != "user"):
        return False
    return bool(wording.CUSTOMER_FIELD.search(field)) and seen.fills_its_field(span)


def _is_greeted(seen: RecordText, span: Extent) -> bool:
    return seen.speaker(span) == "assistant" and stands_before(wording.GREETING, seen.before(span))


def _has_another_surname(seen: RecordText, part: Extent) -> bool:
    return any(one.end > part.end + 3 for one in seen.detected_at(part))  # more than an initial


def _opens(seen: RecordText, other: Extent) -> bool:
    """In a chat, the customer tends to be the first who is named."""
    is_an_aside = is_staff(seen, other) or is_disowned(seen, other)
    return seen.speaker(other) in ("user", "tool") and not is_an_aside


def _is_spoken_of(seen: RecordText, name: Extent) -> bool:
    """People do not put their own name in the middle of a sentence."""
    before, after = seen.before(name), seen.after(name)
    if not seen.is_typed(name) or stands_before(wording.LEADS_TO_OWN_NAME, before):
        return False
    if apposition := wording.APPOSITION_AFTER.match(after):  # "my plumber, Maya Okafor, said"
        return not apposition["verb"] or stands_before(wording.APPOSITION_BEFORE, before)
    goes_on = wording.IS_SUBJECT.match(after) or _SENTENCE_GOES_ON.match(after)
    return bool(_IN_A_SENTENCE.search(before) or goes_on)


def _says_i(seen: RecordText, span: Extent) -> bool:
    text = seen.around(span)
    return bool(wording.pronouns(text).speaking.search(text))
