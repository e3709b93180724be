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
_NAME_CHARACTERS = words("name_character")
_PLACE_ENDINGS = words("chinese_place_ending")
_AFTER_SUBJECT = frozenset("的说患住今是在于因,、(")
_BEFORE_OBJECT = frozenset("和与给找请跟让问")
_INTRODUCES = frozenset(
    ("chinese_introduction", "chinese_title", "person", "label:name", "label:person")
)


def chinese_names(passage: Passage) -> Iterator[Hit]:
    if passage.text.isascii():
        return
    yield from _labelled(passage)
    for index, word in enumerate(passage.words):
        if word in _FIRST_CHARACTERS and (hit := _name_at(passage, index)):
            yield hit


def _labelled(passage: Passage) -> Iterator[Hit]:
    for slot in [*slots(passage, "name"), *slots(passage, "person")]:
        value = passage.text[slot.start : slot.end].split(",")[0].split(" ")[0]
        characters = value.replace("·", "")  # the dot parts the words of a transcribed name
        if not 0 < len(characters) <= (12 if "·" in value else 4) or not all(
            map(is_han, characters)
        ):
            continue
        is_key = slot.kind == "key" and "label:name" in slot.label.tags
        has_surname = value[0] in _FIRST_CHARACTERS and _GRAMMAR.isdisjoint(value[1:])
        is_word = value in derived("chinese_words")
        if (is_key and (has_surname or not is_word)) or (has_surname and not is_word):
            yield Hit("name", slot.start, slot.start + len(value), LABELLED)


def _name_at(passage: Passage, index: int) -> Hit | None:
    text, start = passage.text, passage.starts[index]
    surname = text[start : start + 2] if text[start : start + 2] in _SURNAMES else text[start]
    is_called = passage.word(index - 1) in ("叫", "姓")
    introduced = is_called or not _INTRODUCES.isdisjoint(passage.tags_before(index))
    if surname not in _SURNAMES or (not introduced and _word_crosses(text, start)):
        return None
    given = index + len(surname)
    if "chinese_title" in passage.tags_at(given) and passage.gaps[given] == "":
        is_surname = surname in _COMMON or surname not in _GRAMMAR
        return Hit("name", start, start + len(surname), LIKELY) if is_surname else None
    for stop in (given + 2, given + 1):
        name = range(index, stop)
        if _could_be_name(passage, name, given):
            judge = (
                _announced
                if introduced or "chinese_title" in passage.tags_at(stop)
                else _unannounced
            )
            if confidence := judge(passage, name, surname):
                return Hit("name", *passage.span(index, stop), confidence)
    return None


def _could_be_name(passage: Passage, name: range, given: int) -> bool:
    if name.stop > len(passage.words) or any(passage.gaps[name.start + 1 : name.stop]):
        return False
    characters = passage.words[given : name.stop]
    if not all(map(is_han, characters)) or not _GRAMMAR.isdisjoint(characters):
        return False
    whole, after = "".join(passage.words[name.start : name.stop]), _after(passage, name)
    is_cut = _word_crosses(passage.text, passage.ends[name.stop - 1]) and not _ends_cleanly(
        passage, name
    )
    opens_with_word = given == name.start + 1 and whole[:2] in derived("chinese_words")
    return not (
        is_cut
        or opens_with_word
        or whole in derived("chinese_words")
        or whole in derived("chinese_places")
        or not _PLACE_ENDINGS.isdisjoint((after, whole[-1]))
        or any(passage.tags_at(i) & {"chinese_title", "person"} for i in range(given, name.stop))
    )


def _is_usual(given: str) -> bool:
    return derived("chinese_name_characters").issuperset(set(given) - _NAME_CHARACTERS)


def _announced(passage: Passage, name: range, surname: str) -> float:
    """After "我叫" or "患者", or before a title."""
    given = "".join(passage.words[name.start + len(surname) : name.stop])
    is_usual = _is_usual(given)
    if surname in _COMMON:
        return LABELLED if is_usual or _ends_cleanly(passage, name) else 0.0
    is_word = given in derived("chinese_words") and passage.word(name.start - 1) != "叫"
    is_doubled = len(given) == 2 and given[0] == given[1]
    is_bounded = _ends_cleanly(passage, name) or "".join(
        passage.words[name.stop : name.stop + 2]
    ) in derived("chinese_words")
    return LIKELY if is_usual and is_bounded and (is_doubled or not is_word) else 0.0


def _unannounced(passage: Passage, name: range, surname: str) -> float:
    given = "".join(passage.words[name.start + len(surname) : name.stop])
    if not _is_usual(given):
        return 0.0
    before = passage.text[passage.starts[name.start] - 1] if name.start else ""
    starts_cleanly = (
        not is_han(before) or before in _GRAMMAR or bool(passage.tags_before(name.start))
    )
    is_subject = starts_cleanly and (
        _after(passage, name) in _AFTER_SUBJECT or bool(passage.tags_at(name.stop))
    )
    is_distinctive = len(given) == 2 and given not in derived("chinese_words")
    if surname not in _COMMON:
        is_name = is_distinctive and is_subject and not is_han(before)
    elif is_distinctive:
        is_name = starts_cleanly or _ends_cleanly(passage, name)
    elif surname + given in derived("chinese_words_or_names"):
        is_name = starts_cleanly and _is_subject_of_personal_fact(passage, name)
    else:
        is_alone = not is_han(before) and not is_han(_after(passage, name))
        is_name = is_subject or is_alone or before in _BEFORE_OBJECT
    return POSSIBLE if is_name else 0.0


def _is_subject_of_personal_fact(passage: Passage, name: range) -> bool:
    following = passage.terms_in(name.stop, name.stop + 3)
    is_fact = any(term.tags.isdisjoint(("label:other", "label:date")) for term in following)
    return is_fact or passage.word(name.stop) in ("说", "今")


def _after(passage: Passage, name: range) -> str:
    end = passage.ends[name.stop - 1]
    return passage.text[end : end + 1]


def _ends_cleanly(passage: Passage, name: range) -> bool:
    after = _after(passage, name)
    return not is_han(after) or after in _GRAMMAR or bool(passage.tags_at(name.stop))


def _word_crosses(text: str, cut: int) -> bool:
    """Whether an everyday word has characters on both sides of this offset."""
    everyday = derived("chinese_words")
    return any(
        text[start:end] in everyday
        for start in range(max(cut - 3, 0), cut)
        for end in range(cut + 1, min(start + 4, len(text)) + 1)
    )
