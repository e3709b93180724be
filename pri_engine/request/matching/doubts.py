"""Reasons why a value that stands in a record may still be someone else's, or nobody's."""

import re

import regex

from pri_engine.detect.lexicon import derived, is_ordinary_word
from pri_engine.ownership.text import Extent, RecordText
from pri_engine.ownership.wording import GENITIVE, stands_before
from pri_engine.request import wording
from pri_engine.values import squash, words
from pri_engine.values.names import Name, is_unspaced, read_name
from pri_engine.values.numbers import read_phone

_LIST_GOES_ON = re.compile(r",? [^\W\d]")
_SENTENCE_END = re.compile(r"[.!?;] |[\n。]")
_NORTH_AMERICAN = re.compile(r"\(?[2-9]\d\d\W{1,2}\d{3}\W\d{4}")
_LAST_WORD = re.compile(r"([a-z]+)(?:[ =_-]|: | ?#)$")
# A longer number, such as a card's, is not shared with an order by chance.
_LONGEST_BY_CHANCE = 12


def is_popular_name(word: str) -> bool:
    return word in derived("popular_given_names") or word in derived("popular_family_names")


def is_doubtful_name(seen: RecordText, span: Extent, name: Name) -> bool:
    """For a name that stands whole."""
    text = seen.text_of(span)
    detected = seen.detected_at(span)
    if wording.NAMED_AFTER.match(seen.written_after(span)):
        return True
    if is_unspaced(text):
        return any(len(squash(seen.text_of(one))) > len(squash(text)) for one in detected)
    if not name.given or stands_before(wording.NAMED_BEFORE, seen.before(span)):
        return True
    if _has_a_second_surname(seen, span, name):
        return True
    if any(_is_longer_name(seen.text_of(one), text, name) for one in detected):
        return True
    if text[0].isupper() and (last := text.split()[-1]).islower() and is_ordinary_word(last):
        return True  # "April sales rose"
    if _may_be_a_thing(seen, text, name) and _reads_as_a_thing(seen, span):
        return True
    if stated := wording.GENERATION.match(seen.written_after(span)):
        return name.generation != ("jr" if stated["junior"] else "sr")
    return _may_be_swapped(seen, span, name)


def _has_a_second_surname(seen: RecordText, span: Extent, name: Name) -> bool:
    """José López García may not be José López, wherever a detector ends the name."""
    after, text = wording.SURNAME_AFTER.match(seen.written_after(span)), seen.text_of(span)
    if not after or (word := squash(after[1])) in name.parts:
        return False
    if after[1].istitle() and not text.isupper():
        is_a_word = is_ordinary_word(word) or word in derived("foreign_words")
        if not is_a_word:
            return word in derived("family_names")
    elif after[1].islower() != text.islower() or is_ordinary_word(word):
        return False
    return word in derived("popular_family_names") and len(word) > 3


def _reads_as_a_thing(seen: RecordText, span: Extent) -> bool:
    """As "the mark price" does."""
    text, before = seen.text_of(span), seen.before(span)
    capitals = not text.isupper() and all(word[0].isupper() for word in text.split())
    if stands_before(wording.ARTICLE, before) or not (capitals or seen.detected_at(span)):
        return True
    if text.islower() and not seen.is_lower_case and not stands_before(wording.INTRODUCED, before):
        return True  # its writer uses capitals, but not here
    return stands_before(wording.LOCATIVE, before) and not GENITIVE.match(seen.after(span))


def _may_be_a_thing(seen: RecordText, text: str, name: Name) -> bool:
    surname = name.family[-1]
    stands_out = text.islower() and not seen.is_lower_case and is_ordinary_word(surname)
    return stands_out or is_ordinary_word(text) or bool(wording.NAMED_AFTER.match(f" {surname}"))


def _is_longer_name(detected: str, found: str, name: Name) -> bool:
    """Mary Ann Lee is not Ann Lee."""
    more = set(words(" ".join(read_name(detected).words))) - {*words(found), *name.parts}
    return any(len(word) > 1 for word in more)


def _may_be_swapped(seen: RecordText, span: Extent, name: Name) -> bool:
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


def is_detected_whole(seen: RecordText, span: Extent) -> bool:
    """A name of two Chinese letters has no edges, so the detectors say where it ends."""
    return any(one[1:] == (span.start, span.end) for one in seen.detected_at(span))


def is_doubtful_number(seen: RecordText, span: Extent, national: str) -> bool:
    """Whether the digits may be an order's. `national` is a phone number without its prefixes."""
    text = seen.text_of(span)
    digits, before = squash(text), seen.before(span)
    if not digits.isdigit() or len(digits) > _LONGEST_BY_CHANCE or text.startswith("+"):
        return False
    field = " ".join(words(seen.field_of(span)))
    if wording.OTHER_NUMBER.search(before or field) or wording.NAMED_NEXT.match(seen.after(span)):
        return True
    if not text.isdigit():
        return False
    # Bare digits are what the nearest label in their sentence says.
    clause = _SENTENCE_END.split(before)[-1]
    phone, other = (_last(labels, clause) for labels in (wording.PHONE_WORD, wording.OTHER_WORD))
    if max(phone, other) >= 0:
        return other > phone and bool(national)
    if digits != national:
        return False
    if seen.fills_its_field(span) and seen.speaker(span) == "metadata":
        return not wording.PHONE_WORD.search(field) and not _leads_to_a_value(field)
    if wording.CALLED_A_PHONE.match(seen.after(span)):
        return False
    question = seen.question_before(span)
    if _last(wording.OTHER_WORD, question) > _last(wording.PHONE_WORD, question):
        return True
    label = _LAST_WORD.search(wording.NUMBER_WORD.sub(" ", before))
    return before.endswith("#") or bool(label and label[1] not in wording.LEADS_TO_A_VALUE)


def _leads_to_a_value(field: str) -> bool:
    """As `home` and `work` do. The last word of `created_at` does not."""
    last = field.rpartition(" ")[2]
    return last in wording.LEADS_TO_A_VALUE and not stands_before(wording.LOCATIVE, f"{last} ")


def _last(pattern: regex.Pattern[str], text: str) -> int:
    return max((match.start() for match in pattern.finditer(text)), default=-1)


def is_in_another_country(found: str, typed: str) -> bool:
    """A number that is typed as (206) 555-0147 is most likely in +1."""
    return bool(_NORTH_AMERICAN.fullmatch(typed)) and read_phone(found).country not in ("", "1")


def follows_a_number(seen: RecordText, span: Extent) -> bool:
    return seen.before(span).rstrip(" )./-")[-1:].isdigit()


def is_detected_phone(seen: RecordText, span: Extent) -> bool:
    """The detectors know where a number ends, as in "415 555 0134 24 hours a day"."""
    digits = squash(seen.text_of(span))
    found = (seen.text_of(one) for one in seen.detected_at(span, "phone"))
    return any(squash(one) == digits and not one.startswith(("+", "00")) for one in found)
