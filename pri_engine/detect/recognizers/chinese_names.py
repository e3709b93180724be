"""Chinese names: a surname and one or two characters that form no word with their neighbours."""

from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, LIKELY, POSSIBLE, Hit
from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.slots import slots

_COMMON = words("common_surname")
_SURNAMES = _COMMON | words("rare_surname")
_FIRST_CHARACTERS = frozenset(surname[0] for surname in _SURNAMES)
_GRAMMAR = words("chinese_grammar")
_PLACE_ENDINGS = words("chinese_place_ending")
_INTRODUCES = frozenset(
    ("chinese_introduction", "person", "label:name", "label:person", "chinese_title")
)


def chinese_names(passage: Passage) -> Iterator[Hit]:
    if passage.text.isascii():
        return
    for slot in [*slots(passage, "name"), *slots(passage, "person")]:
        value = passage.text[slot.start : slot.end].split(",")[0].split(" ")[0]
        is_whole = 1 <= len(value.replace("·", "")) <= (12 if "·" in value else 4)
        if is_whole and all(map(is_han, value.replace("·", ""))) and _GRAMMAR.isdisjoint(value):
            is_key = slot.kind == "key" and "label:name" in slot.label.tags
            if value not in derived("chinese_words") and (is_key or value[0] in _FIRST_CHARACTERS):
                yield Hit("name", slot.start, slot.start + len(value), LABELLED)
    for index, word in enumerate(passage.words):
        if word in _FIRST_CHARACTERS and (hit := _name_at(passage, index)):
            yield hit


def _name_at(passage: Passage, index: int) -> Hit | None:
    text, start = passage.text, passage.starts[index]
    surname = text[start : start + 2] if text[start : start + 2] in _SURNAMES else text[start]
    if surname not in _SURNAMES:
        return None
    introduced = not _INTRODUCES.isdisjoint(passage.tags_before(index)) or passage.word(
        index - 1
    ) in ("叫", "姓")
    if not introduced and _word_crosses(text, start):
        return None
    given_start = start + len(surname)
    if "chinese_title" in passage.tags_at(index + len(surname)) and (
        surname in _COMMON or introduced or surname not in _GRAMMAR
    ):
        return Hit("name", start, given_start, LIKELY)
    for length in (2, 1):
        end = given_start + length
        given = text[given_start:end]
        if len(given) < length or not all(map(is_han, given)) or not _GRAMMAR.isdisjoint(given):
            continue
        if confidence := _confidence(
            passage, range(index, index + end - start), surname, introduced
        ):
            return Hit("name", start, end, confidence)
    return None


def _confidence(passage: Passage, name: range, surname: str, introduced: bool) -> float:
    text = passage.text
    start, end = passage.span(name.start, name.stop)
    whole, given, after = text[start:end], text[start + len(surname) : end], text[end : end + 1]
    everyday = derived("chinese_words")
    titled = "chinese_title" in passage.tags_at(name.stop)
    if (
        whole in everyday
        or whole in derived("chinese_places")
        or passage.tags_at(name.start + len(surname)) & {"chinese_title", "person"}
    ):
        return 0.0
    if (
        after in _PLACE_ENDINGS
        or given[-1] in _PLACE_ENDINGS
        or (_word_crosses(text, end) and after not in _GRAMMAR and not titled)
    ):
        return 0.0
    is_usual = derived("chinese_name_characters").issuperset(given)
    ends_cleanly = not is_han(after) or after in _GRAMMAR or bool(passage.tags_at(name.stop))
    opens_with_word = len(given) == 2 and whole[:2] in everyday and len(surname) == 1
    if introduced or titled:
        if surname in _COMMON and not opens_with_word:
            return LABELLED if is_usual or ends_cleanly else 0.0
        return (
            LIKELY
            if is_usual
            and (
                titled
                or (
                    ends_cleanly and (given not in everyday or passage.word(name.start - 1) == "叫")
                )
            )
            else 0.0
        )
    if not is_usual or opens_with_word:
        return 0.0
    before = text[start - 1 : start]
    starts_cleanly = (
        not is_han(before) or before in _GRAMMAR or bool(passage.tags_before(name.start))
    )
    if surname not in _COMMON:
        is_subject = not is_han(before) and after in ("的", "说", "患", "住", "今", "是", ",")
        return POSSIBLE if is_subject and len(given) == 2 and given not in everyday else 0.0
    if len(given) == 2 and given not in everyday:
        return POSSIBLE if starts_cleanly or ends_cleanly else 0.0
    return POSSIBLE if starts_cleanly and (ends_cleanly or text[end : end + 2] in everyday) else 0.0


def _word_crosses(text: str, cut: int) -> bool:
    """Whether an everyday word has characters on both sides of this offset."""
    everyday = derived("chinese_words")
    return any(
        text[start:end] in everyday
        for start in range(max(cut - 3, 0), cut)
        for end in range(cut + 1, min(start + 4, len(text)) + 1)
    )
