"""Gender and the special categories: listed words that count once they are tied to a person.

An attribute's phrases in wordlists/phrases/ are of these kinds:

    term:   means the attribute wherever it is said of someone ("asthma", "Muslim")
    weak:   has other senses, so it needs "is" or a link ("black", "stroke", "conservative")
    value:  counts only as a label's value or beside a link ("F", "Irish")
    fact:   says it all, given a person ("was arrested", "keeps kosher")
    link:   comes before one of those and ties it to a person ("voted", "converted to")
    after:  does the same from behind ("descent", "voter")
    loose:  marks a link that needs a capital on the word ("supports Labour", not "green energy")
    lead:   whatever follows is the value, listed or not ("diagnosed with")
    label:  a key or a question whose value is one ("Blood type: ...")
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.passage import Passage, Term
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.ownership import Tie, tie_to_person
from pri_engine.detect.recognizers.people import is_part_of_full_name, name_tokens
from pri_engine.detect.recognizers.questions import is_answer, is_confirmed, is_owned_label
from pri_engine.detect.recognizers.wordkinds import (
    EVERYDAY,
    FREQUENT,
    GIVEN,
    word_kinds,
)
from pri_engine.detect.slots import Slot, slots


class Trait(NamedTuple):
    """How firmly each kind of phrase must be tied to a person."""

    term: Tie
    weak: Tie
    takes_any_value: bool = True
    """Whether a label's value counts even if no list has it."""


_IDENTITY = Trait(term=Tie.ON_ITS_OWN, weak=Tie.SAID_OUTRIGHT)
_CIRCUMSTANCE = Trait(term=Tie.MENTIONED, weak=Tie.LINKED)
TRAITS = {
    "gender": Trait(term=Tie.SAID, weak=Tie.SAID_OUTRIGHT, takes_any_value=False),
    "religion": _IDENTITY,
    "ethnicity": _IDENTITY,
    "political_opinion": _IDENTITY,
    "sexual_orientation": _IDENTITY,
    "union_membership": Trait(term=Tie.MENTIONED, weak=Tie.LINKED),
    "health": _CIRCUMSTANCE,
    "criminal_record": _CIRCUMSTANCE,
    "immigration_status": _CIRCUMSTANCE,
    "biometric": _CIRCUMSTANCE,
    "genetic": _CIRCUMSTANCE,
}

# Between LIKELY and LABELLED: a listed word outranks a guessed name, but not a labelled one.
_TIED = 0.8
_MODIFIERS = words("modifier")
_HEADS = words("head")
_SKIPPED = words("determiner") | {"of", "with", "having", "了", "有", "过"}
_PHRASE_ENDS = words("phrase_end")
_LONGEST_VALUE = 6  # tokens
_LONG_ANSWER = 5
_MEDICAL = re.compile(
    r"...(?:itis|osis|emia|aemia|ämie|noma|toma|lioma|opathy|algia|ectomy|otomy|oplasty|oscopy|plegia"
    r"|trophy|plasia|phobia|cardia|pnea|uria|penia|krebs|entzündung|insuffizienz|syndrom|erkrankung"
    r"|allergie|infektion|fraktur|karzinom|mab|tinib|pril|sartan|olol|statin|prazole|azepam|oxetine"
    r"|cillin|axone|mycin|floxacin|gliptin|gliflozin|glutide|triptan|dipine|avir|ovir)$"
)
_NOT_MEDICAL = words("not_medical")
_CHINESE_ENDINGS = frozenset("炎症瘤病")
_DOSES = frozenset(("mg", "mcg"))
_MEDICAL_HEADS = frozenset(("disease", "syndrome", "disorder", "deficiency", "palsy"))


class TraitRecognizer(Recognizer):
    def __init__(self, attribute: str) -> None:
        self._attribute = attribute
        self._trait = TRAITS[attribute]
        self._term, self._weak, self._value, self._fact, self._lead, self._label = (
            f"{kind}:{attribute}" for kind in ("term", "weak", "value", "fact", "lead", "label")
        )
        self._listed = frozenset((self._term, self._weak, self._value, self._fact))
        self.triggers = self._listed | {self._lead, self._label}

    def find(self, passage: Passage) -> Iterator[Hit]:
        for slot in slots(passage, self._attribute):
            if is_owned_label(passage, slot):
                yield from (
                    Hit(self._attribute, *s, LABELLED) for s in self._in_slot(passage, slot)
                )
        for span in [*self._after_leads(passage), *_joined(passage, self._tied(passage))]:
            yield Hit(self._attribute, *span, _TIED)

    def terms(self, passage: Passage, tokens: range) -> list[Term]:
        """This attribute's phrases that start at one of these tokens."""
        found = passage.terms_in(tokens.start, tokens.stop)
        return [term for term in found if not self._listed.isdisjoint(term.tags)]

    def _needed(self, term: Term) -> Tie:
        if self._fact in term.tags:
            return Tie.MENTIONED
        if self._term in term.tags:
            return self._trait.term
        if self._weak in term.tags:
            return Tie.SAID_OUTRIGHT if "state" in term.tags else self._trait.weak
        return Tie.LINKED

    def _tied(self, passage: Passage) -> Iterator[tuple[int, int]]:
        counted = 0
        for term in self.terms(passage, range(len(passage.words))):
            if term.stop == term.first + 1 and is_part_of_full_name(passage, term.first):
                continue
            first, stop = _with_modifiers(passage, term)
            is_plain = self._term in term.tags or self._fact in term.tags
            tie = tie_to_person(passage, range(first, stop), self._attribute, is_plain=is_plain)
            in_list = 0 <= first - counted <= 1 and passage.sentence(first).start < counted
            if (
                tie >= self._needed(term)
                or self._follows_label(passage, first, stop)
                or (in_list and tie > Tie.TOPIC and (is_plain or passage.gaps[stop] != " "))
                or (is_plain and is_confirmed(passage, range(first, stop)))
                or is_answer(passage, range(first, stop), self._attribute, is_plain=is_plain)
            ):
                counted = stop
                yield passage.span(first, stop)

    def _follows_label(self, passage: Passage, first: int, stop: int) -> bool:
        """ "Gender female, born 1962": a form that has lost its colons."""
        label = passage.term_before.get(first)
        if not label or self._label not in label.tags or "vague" in label.tags:
            return False
        opens_part = label.first == 0 or passage.gaps[label.first] != " " or not passage.gaps[first]
        return opens_part and passage.gaps[first] in (" ", "") and passage.gaps[stop] != " "

    def _after_leads(self, passage: Passage) -> Iterator[tuple[int, int]]:
        for lead in passage.having(self._lead):
            if lead.stop == passage.sentence(lead.first).stop:
                continue
            verb = range(lead.first, lead.stop)
            value = _noun_phrase(passage, lead.stop)
            tie = tie_to_person(passage, verb, self._attribute, is_verb=True)
            is_someone = value.start in name_tokens(passage) and passage.word(lead.stop - 1) == "of"
            is_gene = "weak:genetic" in passage.tags_before(value.stop)
            if value and is_gene and self._attribute == "health":
                continue
            if value and not is_someone and (tie >= Tie.MENTIONED or is_confirmed(passage, verb)):
                yield passage.span(value.start, value.stop)

    def _in_slot(self, passage: Passage, slot: Slot) -> Iterator[tuple[int, int]]:
        value = passage.tokens_in(slot.start, slot.end)
        listed = [
            term
            for term in self.terms(passage, value)
            if self._value not in term.tags or len(value) <= 3
        ]
        is_short = len(value) <= (_LONG_ANSWER if passage.words[value.start].isascii() else 12)
        is_open = self._trait.takes_any_value and (listed or "vague" not in slot.label.tags)
        if is_open and slot.kind == "key" and (is_short or not listed):
            yield slot.start, slot.end
        elif listed:
            yield from (passage.span(*_with_modifiers(passage, term)) for term in listed)
        elif is_open and (is_short or slot.kind == "stated"):
            phrase = _noun_phrase(passage, value.start)
            is_whole_answer = slot.kind == "answer" and phrase == value and len(value) <= 2
            is_question = "?" in passage.gaps[phrase.stop]
            if (
                phrase
                and not is_question
                and (is_whole_answer or _names_something(passage, phrase))
            ):
                yield passage.span(phrase.start, phrase.stop)


class HealthRecognizer(TraitRecognizer):
    """Also knows a condition or a medicine that no list has, by the way its name is built."""

    def __init__(self) -> None:
        super().__init__("health")

    def is_triggered(self, passage: Passage) -> bool:
        return any(map(_looks_medical, passage.words))

    def terms(self, passage: Passage, tokens: range) -> list[Term]:
        tags = frozenset((self._term,))
        coined = [Term(first, stop, tags) for first, stop in _medical_words(passage, tokens)]
        return sorted([*super().terms(passage, tokens), *coined], key=lambda term: term.first)


@lru_cache(maxsize=50_000)
def _looks_medical(word: str) -> bool:
    if word in _MEDICAL_HEADS or word in _DOSES or word in _CHINESE_ENDINGS:
        return True
    return 6 < len(word) < 40 and word not in _NOT_MEDICAL and bool(_MEDICAL.search(word))


def _medical_words(passage: Passage, tokens: range) -> Iterator[tuple[int, int]]:
    """ "pancreatitis", "Kikuchi disease", "胰腺炎", "Entresto 50 mg"."""
    for index in tokens:
        word = passage.words[index]
        if word in _MEDICAL_HEADS:
            first = index - 1 - (passage.word(index - 1) == "s")
            if (
                first >= 0
                and passage.gaps[index] == " "
                and not word_kinds(passage)[first] & FREQUENT
            ):
                yield first, index + 1
        elif word in _DOSES:
            drug = index - 2 - (passage.gaps[index - 1] == ".")
            is_dosed = passage.word(index - 1).isdigit() and passage.previous_word(drug + 1)
            if is_dosed and not word_kinds(passage)[drug] & EVERYDAY:
                yield drug, drug + 1
        elif word in _CHINESE_ENDINGS:
            firsts = range(max(index - 3, 0), index - 1)
            known = derived("chinese_words")
            listed = (i for i in firsts if "".join(passage.words[i : index + 1]) in known)
            if (first := next(listed, index)) < index and not passage.tags_before(index + 1):
                yield first, index + 1
        elif _looks_medical(word) and not word_kinds(passage)[index] & GIVEN:
            yield index, index + 1


def _joined(passage: Passage, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """ "born-again Christian" is one value."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start - joined[-1][1] == 1 and passage.text[start - 1] == " ":
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _names_something(passage: Passage, phrase: range) -> bool:
    """ "Her religion is Cao Dai", but not "her religion is important"."""
    kinds = word_kinds(passage)
    first = phrase.start
    if is_han(passage.words[first]):
        return passage.gaps[phrase.stop] != "" or phrase.stop == len(passage.words)
    is_proper = passage.capitalised(first) and first != passage.sentence(first).start
    is_rare = any(not kinds[i] & EVERYDAY or passage.words[i].isdigit() for i in phrase)
    return is_proper or is_rare or len(passage.words[first]) <= 2


def _with_modifiers(passage: Passage, term: Term) -> tuple[int, int]:
    """ "stage 2 breast cancer" and "bipolar disorder", not just "cancer" and "bipolar"."""
    first, stop = term.first, term.stop
    while first > term.first - 6:
        before = passage.previous_word(first)
        is_graded = passage.word(first - 2) in ("type", "stage", "grade", "typ")
        is_chinese_type = before == "型" or (passage.words[first] == "型" and len(before) == 1)
        if not (before in _MODIFIERS or (is_graded and 0 < len(before) <= 3) or is_chinese_type):
            break
        first -= 1
    while stop < term.stop + 2 and passage.next_word(stop) in _HEADS:
        stop += 1
    if passage.next_word(stop) in ("type", "typ") and passage.next_word(stop + 1) in ("1", "2"):
        stop += 2
    return first, stop


def _noun_phrase(passage: Passage, first: int) -> range:
    while passage.word(first) in _SKIPPED and passage.next_word(first + 1):
        first += 1
    stop = first
    longest = _LONGEST_VALUE + (4 if is_han(passage.word(first)) else 0)
    while stop < min(first + longest, len(passage.words)):
        is_joined = stop == first or passage.gaps[stop] in (" ", "-", "'", "", "/")
        if not is_joined or passage.words[stop] in _PHRASE_ENDS:
            break
        stop += 1
    return range(first, stop)
