"""Ties a phrase to a person through a question or a form's label."""

from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage, Term
from pri_engine.detect.recognizers.ownership import describes_a_thing, is_topic_of
from pri_engine.detect.recognizers.people import (
    is_person,
    name_tokens,
    person_before,
    was_asked_of_person,
)
from pri_engine.detect.slots import Slot, answer_start, is_prompt

_COPULAS = words("copula")
_YES = frozenset(("yes", "yeah", "yep", "y", "true", "correct", "positive", "ja", "是", "对", "有"))
_LONGEST_ANSWER = 12  # tokens
_LONGEST_QUESTION = 20


def is_confirmed(passage: Passage, phrase: range) -> bool:
    """ "Are you pregnant?" "Yes.", or "Diabetic: yes"."""
    if ":" in passage.gaps[phrase.stop] and passage.word(phrase.stop) in _YES:
        return True
    sentence = passage.sentence(phrase.start)
    if "?" not in passage.gaps[sentence.stop] or sentence.stop - phrase.stop > 8:
        return False
    answer = answer_start(passage, sentence)
    if (
        answer is None
        or passage.words[answer] not in _YES
        or describes_a_thing(passage, phrase.stop)
    ):
        return False
    asked = person_before(passage, phrase.start, 8, loosely=True)
    if asked is None:
        return len(sentence) == len(phrase)
    is_hypothetical = passage.word(asked - 1) in ("can", "could", "if")
    return not is_hypothetical and not is_topic_of(passage.words[asked : phrase.start])


def is_answer(passage: Passage, phrase: range, attribute: str, *, is_plain: bool) -> bool:
    """ "Labour." after "How do you vote?"."""
    sentence = passage.sentence(phrase.start)
    if sentence.start == 0 or len(sentence) > _LONGEST_ANSWER:
        return False
    if describes_a_thing(passage, phrase.stop) or passage.next_word(phrase.stop) in _COPULAS:
        return False
    question = passage.sentence(sentence.start - 1)
    asked = question[-_LONGEST_QUESTION:]
    if not is_prompt(passage, question) or is_topic_of(passage.words[asked.start : asked.stop]):
        return False
    if not is_plain and passage.next_word(phrase.stop) and len(sentence) > 3:
        return False
    is_short = len(sentence) - len(phrase) <= 3
    if is_plain and is_short and not name_tokens(passage).isdisjoint(asked):
        return True
    on_topic = {f"{kind}:{attribute}" for kind in ("link", "lead", "fact", "label")}
    if all(on_topic.isdisjoint(term.tags) for term in passage.terms_in(asked.start, asked.stop)):
        return False
    people = [i for i in asked if is_person(passage, i, loosely=True) and passage.words[i] != "me"]
    return (
        bool(people)
        and (is_plain or is_short)
        and passage.word(people[0] - 1) not in ("can", "could", "should")
    )


def is_owned_label(passage: Passage, slot: Slot) -> bool:
    """Whether a label is a form's key, or belongs to someone: "her religion", "the sex of Maya"."""
    label = slot.label
    sentence = passage.sentence(label.first)
    if slot.kind == "key":
        gaps = passage.gaps[label.first - 3 : label.first + 1]
        is_prose = label.first - sentence.start > 4 and set(gaps) == {" "}
        return not is_prose or person_before(passage, label.first, 8, loosely=True) is not None
    if slot.kind == "answer" and _is_bare_question(passage, label):
        return True
    if slot.kind == "stated" and was_asked_of_person(passage, label.first):
        return True
    reach = 3 if passage.words[label.first].isascii() else 6
    before = range(max(label.first - reach, sentence.start), label.first)
    if any(
        is_person(passage, i, loosely=True) and passage.words[i] not in ("me", "i") for i in before
    ):
        return not is_topic_of(passage.words[before.start : before.stop])
    after = range(label.stop, min(label.stop + (7 if slot.kind == "answer" else 3), sentence.stop))
    return any(is_person(passage, i, loosely=slot.kind == "answer") for i in after)


def _is_bare_question(passage: Passage, label: Term) -> bool:
    """ "Religion?", "Doctor: Any allergies?": put to the one who answers."""
    sentence = passage.sentence(label.first)
    opening = [
        passage.words[index]
        for index in range(max(sentence.start, label.first - 3), label.first)
        if ":" not in passage.gaps[index + 1]
    ]
    return label.stop == sentence.stop and set(opening) <= {"any", "and", "known", "other"}
