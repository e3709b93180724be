"""Gender and the special categories: listed words that count once they are tied to a person.

Each attribute has up to five kinds of phrase in wordlists/phrases/:

    term:    means the attribute wherever it is said of someone ("asthma", "Muslim")
    weak:    means it only right after "is" or a link ("black", "stroke", "conservative")
    link:    ties a term or a weak term to a person ("voted", "converted to")
    lead:    whatever follows is the value, listed or not ("diagnosed with")
    label:   a key or a question whose value is one ("Blood type: ...")
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pri_engine.detect.base import LABELLED, LIKELY, Hit
from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage, Term
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.ownership import (
    Tie,
    is_asked_of_person,
    is_owned_label,
    tie_to_person,
)
from pri_engine.detect.recognizers.wordkinds import NEVER, word_kinds
from pri_engine.detect.slots import Slot, slots


@dataclass(frozen=True)
class Trait:
    is_identity: bool
    """An identity is said with "is" or a link. Anything else may merely be had or mentioned."""
    takes_any_value: bool = True
    """Whether a label's value counts even if no list has it."""


TRAITS = {
    "gender": Trait(is_identity=True, takes_any_value=False),
    "health": Trait(is_identity=False),
    "religion": Trait(is_identity=True),
    "ethnicity": Trait(is_identity=True),
    "political_opinion": Trait(is_identity=True),
    "sexual_orientation": Trait(is_identity=True),
    "union_membership": Trait(is_identity=True),
    "criminal_record": Trait(is_identity=False),
    "immigration_status": Trait(is_identity=False),
    "biometric": Trait(is_identity=False),
    "genetic": Trait(is_identity=False),
}

_MODIFIERS = words("modifier")
_HEADS = words("head")
_SKIPPED = words("determiner") | {"of", "with", "having", "了", "有", "过"}
_PHRASE_ENDS = words("phrase_end")
_LONGEST_VALUE = 6  # tokens
_LONG_ANSWER = 5


class TraitRecognizer(Recognizer):
    def __init__(self, attribute: str) -> None:
        self.attributes = (attribute,)
        self._attribute = attribute
        self._trait = TRAITS[attribute]
        self._term, self._weak = f"term:{attribute}", f"weak:{attribute}"
        self.triggers = frozenset(
            f"{kind}:{attribute}" for kind in ("term", "weak", "lead", "label", "fact")
        )
        super().__init__(name=f"TraitRecognizer[{attribute}]")

    def find(self, passage: Passage) -> Iterator[Hit]:
        for slot in slots(passage, self._attribute):
            yield from (
                Hit(self._attribute, *span, LABELLED) for span in self._in_slot(passage, slot)
            )
        for span in [*self._after_leads(passage), *self._listed(passage)]:
            yield Hit(self._attribute, *span, LIKELY + 0.05)

    def _is_listed(self, term: Term) -> bool:
        return self._term in term.tags or self._weak in term.tags

    def _listed(self, passage: Passage) -> Iterator[tuple[int, int]]:
        counted = -9
        fact = f"fact:{self._attribute}"
        for term in passage.terms:
            if not self._is_listed(term) and fact not in term.tags:
                continue
            first, stop = _with_modifiers(passage, term)
            tie = tie_to_person(passage, first, stop, self._attribute)
            if fact in term.tags or (self._term in term.tags and not self._trait.is_identity):
                needed = Tie.MENTIONED
            else:
                needed = Tie.SAID if self._term in term.tags else Tie.SAID_OUTRIGHT
            if self._weak in term.tags and not self._trait.is_identity and fact not in term.tags:
                needed = Tie.LINKED
            continues_list = (
                first - counted <= 1
                and passage.sentence(first).start < counted
                and tie > Tie.TOPIC
                and (self._term in term.tags or passage.gaps[stop] != " ")
            )
            if (
                tie >= needed
                or continues_list
                or is_asked_of_person(
                    passage,
                    first,
                    stop,
                    self._attribute,
                    listed=self._term in term.tags or fact in term.tags,
                )
            ):
                counted = stop
                yield passage.span(first, stop)

    def _after_leads(self, passage: Passage) -> Iterator[tuple[int, int]]:
        for lead in passage.having(f"lead:{self._attribute}"):
            if (
                tie_to_person(passage, lead.first, lead.stop, self._attribute, is_verb=True)
                < Tie.MENTIONED
            ):
                continue
            if value := _noun_phrase(passage, lead.stop):
                yield passage.span(value.start, value.stop)

    def _in_slot(self, passage: Passage, slot: Slot) -> Iterator[tuple[int, int]]:
        if not is_owned_label(passage, slot):
            return
        value = passage.tokens_in(slot.start, slot.end)
        listed = [
            term
            for term in passage.terms_in(value.start, value.stop)
            if self._is_listed(term) or f"value:{self._attribute}" in term.tags and len(value) <= 2
        ]
        is_short = len(value) <= (_LONG_ANSWER if passage.words[value.start].isascii() else 12)
        if is_short and self._trait.takes_any_value and (slot.kind == "key" or not listed):
            is_vague = "vague" in slot.label.tags
            is_remark = slot.kind != "key" and (
                passage.words[value.start] in _PHRASE_ENDS
                or (
                    self._trait.is_identity
                    and word_kinds(passage)[value.start] & (NEVER | 32)
                    and not passage.capitalised(value.start)
                )
            )
            if listed or not (is_vague or is_remark):
                yield slot.start, slot.end
        elif listed:
            for term in listed:
                yield passage.span(*_with_modifiers(passage, term))
        elif slot.kind == "key" and self._trait.takes_any_value and "vague" not in slot.label.tags:
            yield slot.start, slot.end


def _with_modifiers(passage: Passage, term: Term) -> tuple[int, int]:
    """ "stage 2 breast cancer" and "bipolar disorder", not just "cancer" and "bipolar"."""
    first, stop = term.first, term.stop
    while first > term.first - 5 and (
        passage.previous_word(first) in _MODIFIERS
        or (
            passage.word(first - 2) in ("type", "stage", "grade", "typ")
            and len(passage.previous_word(first)) in (1, 2, 3)
        )
    ):
        first -= 1
    while stop < term.stop + 2 and passage.next_word(stop) in _HEADS:
        stop += 1
    return first, stop


def _noun_phrase(passage: Passage, first: int) -> range:
    while passage.next_word(first) in _SKIPPED:
        first += 1
    stop = first
    limit = min(
        first + _LONGEST_VALUE + (2 if passage.word(first) >= "\u3400" else 0), len(passage.words)
    )
    while stop < limit and passage.words[stop] not in _PHRASE_ENDS:
        if passage.gaps[stop] not in (" ", "-", "'", "", "/") and not (
            stop == first and passage.gaps[stop].strip() in (":", '"')
        ):
            break
        stop += 1
    return range(first, stop)
