"""Which right a letter asks for, and under which law."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pri_engine.request.intake.wording import TOPICS, Mail
from pri_engine.request.law import LAWS, RIGHTS, Law, Right
from pri_engine.request.phrases import Phrase, read_phrases

_CLAUSE_END = re.compile("[,;:，；：]")


class Asked(NamedTuple):
    right: Right | None
    question: str = ""


class _Mention(NamedTuple):
    right: Right
    is_hint: bool
    is_negated: bool


def right_asked(mail: Mail) -> Asked:
    """Only a right that the letter asks for alone, and nowhere negates, is proposed."""
    mentions = [one for sentence in mail.sentences for one in _mentions(mail.text, sentence)]
    wanted = [one for one in mentions if not one.is_negated]
    outright = [one for one in wanted if not one.is_hint]
    rights = list(dict.fromkeys(one.right for one in outright or wanted))
    negated = {one.right for one in mentions if one.is_negated and not one.is_hint}
    if len(rights) > 1:
        return Asked(
            None,
            f"The letter speaks of {' and '.join(rights)}. Which right is this request for? "
            "Enter one request for each right that it asks for.",
        )
    if rights and rights[0] not in negated:
        return Asked(rights[0])
    if "erasure" in negated:
        return Asked(None, "The letter may ask you not to erase the data. What does it ask for?")
    return Asked(None, "Which right does the letter ask for?")


def law_named(letter: str) -> Law | None:
    """None if the letter names none, or several."""
    phrases = read_phrases(letter, TOPICS, None)
    laws = [law for law in LAWS if any(p.has(f"law:{law}") for p in phrases)]
    return laws[0] if len(laws) == 1 else None


def _mentions(text: str, sentence: list[Phrase]) -> Iterator[_Mention]:
    names_data = any(one.has("data", "about_me") for one in sentence)
    is_negated = is_supposed = lists_rights = False
    for at, one in enumerate(sentence):
        is_new_clause = at and _CLAUSE_END.search(text, sentence[at - 1].end, one.start)
        is_supposed &= not is_new_clause
        if one.has("i") and (is_new_clause or (at and sentence[at - 1].has("conjunction"))):
            is_negated = False
        is_supposed |= one.has("condition")
        lists_rights |= one.has("about_rights")
        is_negated = one.has("negation") or (is_negated and not one.has("restart"))
        for right in (right for right in RIGHTS if one.has(f"right:{right}")):
            is_aside = (is_supposed and is_negated) or (lists_rights and right != "access")
            if not is_aside and (names_data or not one.has("hint")):
                late = _is_negated_later(text, sentence[at:])
                yield _Mention(right, one.has("hint"), is_negated or late)


def _is_negated_later(text: str, rest: list[Phrase]) -> bool:
    """As in "Löschen Sie meine Daten nicht"."""
    clause = _CLAUSE_END.search(text, rest[0].end, rest[-1].end)
    return any(one.has("late") for one in rest if not clause or one.end <= clause.start())
