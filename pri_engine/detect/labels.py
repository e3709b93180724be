"""Which label, question or column says what a number or a date is."""

import re
from typing import NamedTuple

from pri_engine.attributes import attributes_where
from pri_engine.detect.lexicon import cue_pattern
from pri_engine.detect.passage import Passage
from pri_engine.detect.slots import column_at, is_prompt, opens_a_code

OTHER = "other"

_NUMBERS = attributes_where(lambda row: row.form in ("number", "date")) | {"state_id", OTHER}
_DATES = frozenset(("date_of_birth", "date"))
_LOOK_BACK = 24  # tokens
_CLOSE = 7
_QUESTION_REACH = 60
_FIELD_NAME = re.compile(r"[a-z]\w{0,40}(?: [a-z]\w{0,40}){0,4}: ")
_REPLY_FIELD = re.compile(rf"{cue_pattern('in_reply_field')}|\b{cue_pattern('reply_field')}\b")
_LINKS = ("copula", "possessive", "label_tail", "link")


class Cues(NamedTuple):
    """The kinds of value that the text around a value speaks of."""

    direct: frozenset[str] = frozenset()
    """What the value's own label says, or the question that it answers."""
    around: frozenset[str] = frozenset()
    """Everything named nearby, `direct` included."""
    adjacent: bool = False
    """Whether the label stands right beside the value."""


def number_cues(passage: Passage, start: int, end: int) -> Cues:
    return _cues(passage, passage.tokens_in(start, end), _NUMBERS)


def date_cues(passage: Passage, start: int, end: int) -> Cues:
    return _cues(passage, passage.tokens_in(start, end), _DATES)


def _kinds(tags: frozenset[str], wanted: frozenset[str]) -> frozenset[str]:
    named = (tag.partition(":")[2] for tag in tags if tag.startswith(("label:", "hint:")))
    return wanted.intersection(named)


def _cues(passage: Passage, value: range, wanted: frozenset[str]) -> Cues:
    if (column := column_at(passage, passage.starts[value.start])) is not None:
        kinds = _kinds(column, wanted) or frozenset((OTHER,))
        return Cues(kinds, kinds, adjacent=True)
    before = _before(passage, value.start, wanted)
    if before.direct:
        return before
    asked = _asked(passage, value.start, wanted)
    if direct := _after(passage, value.stop, wanted) or asked:
        return Cues(direct, direct | asked | before.around)
    if wanted is _NUMBERS and "label:vague" in passage.tags_before(value.start):
        return Cues(frozenset((OTHER,)), before.around, adjacent=True)
    return before


def _before(passage: Passage, first: int, wanted: frozenset[str]) -> Cues:
    """The nearest label in the sentence, unless another number has used it up."""
    floor = max(passage.sentence(first).start, first - _LOOK_BACK)
    links, connectors = passage.listed(*_LINKS), passage.listed("connector")
    stated = passage.word(first - 1) in links or ":" in passage.gaps[first]
    direct: frozenset[str] = frozenset()
    around: frozenset[str] = frozenset()
    adjacent = only_links = True
    spent = False
    for stop in range(first, floor, -1):
        tags = passage.tags_before(stop)
        if tags and (kinds := _kinds(tags, wanted)):
            reach = 2 * _CLOSE if _is_unspaced(passage, stop - 1) else _CLOSE
            if not around and not spent and (stated or first - stop <= reach):
                direct, adjacent = kinds, only_links
            around |= kinds
        word = passage.words[stop - 1]
        if word.isdigit():
            spent = spent or (len(word) > 2 and not only_links)
        elif word not in links and word not in connectors:
            only_links = False
    return Cues(direct, around, adjacent and bool(direct))


def _is_unspaced(passage: Passage, index: int) -> bool:
    """In such a script each character is a token."""
    return passage.words[index] > "\u3000"


def _after(passage: Passage, stop: int, wanted: frozenset[str]) -> frozenset[str]:
    """A label that follows its value: "... is my passport number", "... (mobile)"."""
    for index in range(stop, min(stop + 5, passage.sentence(stop - 1).stop)):
        if passage.gaps[index] not in ("", " ", "-", " (", " - ", "'"):
            break
        if term := passage.term_at.get(index):
            labels_the_next = ":" in passage.gaps[term.stop] or (
                passage.next_word(term.stop).isdigit()
            )
            if not labels_the_next and (kinds := _kinds(term.tags, wanted) - {OTHER}):
                return kinds
        if passage.words[index] not in passage.listed(*_LINKS) and not _is_unspaced(passage, index):
            break
    return frozenset()


def _opens_other_field(passage: Passage, first: int) -> bool:
    """A field named created_at answers no question in the field before it. A reply does."""
    name = "\f" in passage.gaps[first] and _FIELD_NAME.match(passage.text, passage.starts[first])
    return bool(name and not _REPLY_FIELD.search(name[0].lower()))


def _asked(passage: Passage, first: int, wanted: frozenset[str]) -> frozenset[str]:
    """What the latest question asks for, or what the sentence before just named."""
    sentence = passage.sentence(first)
    if _opens_other_field(passage, sentence.start):
        return frozenset()
    bare = first - sentence.start <= _CLOSE and all(
        word in passage.listed(*_LINKS) for word in passage.words[sentence.start : first]
    )
    for _ in range(3):
        if sentence.start == 0 or first - sentence.start > _QUESTION_REACH:
            break
        sentence = passage.sentence(sentence.start - 1)
        tail = range(max(sentence.start, sentence.stop - _QUESTION_REACH), sentence.stop)
        terms = passage.terms_in(tail.start, tail.stop)
        kinds = frozenset().union(
            *(_kinds(term.tags, wanted) for term in terms if not opens_a_code(passage, term))
        )
        has_number = any(len(word) > 2 and word.isdigit() for word in map(passage.word, tail))
        if kinds and (is_prompt(passage, sentence) or (bare and not has_number)):
            return kinds if kinds == {OTHER} else kinds - {OTHER}
        if has_number:
            break
        bare = False
    return frozenset()
