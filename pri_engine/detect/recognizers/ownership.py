"""How firmly a phrase is said of a person: "Maya has asthma", not "asthma is common"."""

from enum import IntEnum

from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.people import is_person, name_tokens, person_before, person_near
from pri_engine.detect.slots import Slot, answer_start, is_prompt

_COPULAS = words("copula") | {"im", "as", "als", "shes", "hes"}
_ADVERBS = words("adverb", "intensifier")
_POSSESSIVES = words("possessive")
_TOPIC_VERBS = words("topic_verb")
_TOPIC_NOUNS = words("topic_noun")
_GENERALISERS = words("generaliser")
_PHRASE_ENDS = words("phrase_end")
_HYPOTHETICAL = frozenset(("if", "whether", "wenn", "falls", "ob", "果"))
_YES = frozenset(("yes", "yeah", "yep", "y", "true", "correct", "ja", "是", "对", "有", "positive"))
_PETS = words("not_human")
_REACH = 16  # tokens


class Tie(IntEnum):
    TOPIC = 0  # the wording shows a general subject
    NONE = 1
    MENTIONED = 2  # a person comes earlier in the sentence
    SAID = 3  # "is a Muslim teacher"
    SAID_OUTRIGHT = 4  # "is black."
    LINKED = 5  # "voted Labour", "had a stroke"


def tie_to_person(
    passage: Passage, first: int, stop: int, attribute: str, *, is_verb: bool = False
) -> Tie:
    """How the tokens from `first` to `stop` relate to a person in their sentence."""
    if not is_verb and _is_topic_noun(passage, stop):
        return Tie.TOPIC
    person = person_before(passage, first, _REACH if passage.words[first].isascii() else 2 * _REACH)
    if person is None:
        return _tie_without_subject(passage, first, stop, attribute, is_verb)
    between = passage.words[person + 1 : first]
    lead = _lead_in(passage, first, attribute)
    is_linked = _is_linked(passage, lead, first, attribute)
    if _is_about_something_else(passage, person, between, is_linked or is_verb):
        return Tie.TOPIC
    if is_linked:
        return Tie.LINKED
    if _is_said_of(passage, person, lead, first):
        return Tie.SAID_OUTRIGHT if _stands_alone(passage, stop) else Tie.SAID
    is_subject_of_its_own = passage.next_word(stop) in (
        "is",
        "are",
        "can",
        "affects",
        "causes",
        "ist",
        "sind",
    )
    if is_subject_of_its_own and passage.words[lead] not in _POSSESSIVES | {"s"} and not is_verb:
        return Tie.TOPIC
    return Tie.MENTIONED


def _is_topic_noun(passage: Passage, stop: int) -> bool:
    after = passage.next_word(stop)
    return after in _TOPIC_NOUNS or (
        bool(after) and after + passage.next_word(stop + 1) in _TOPIC_NOUNS
    )


def _lead_in(passage: Passage, first: int, attribute: str) -> int:
    """The last token before any articles, adverbs and other traits that lead up to `first`."""
    index = first - 1
    floor = max(first - 8, passage.sentence(first).start)
    while index > floor and f"link:{attribute}" not in passage.tags_before(index + 1):
        word = passage.words[index]
        term = passage.term_before.get(index + 1)
        if word in _ADVERBS or word.isdigit() or word in ("year", "years", "old", "yo"):
            index -= 1
        elif term and any(tag.startswith(("term:", "weak:")) for tag in term.tags):
            index = term.first - 1
        else:
            break
    return max(index, 0)


def _is_linked(passage: Passage, lead: int, first: int, attribute: str) -> bool:
    link = f"link:{attribute}"
    if lead < first and link in passage.tags_before(lead + 1):
        return True
    term = passage.term_at.get(first)
    stop = term.stop if term else first + 1
    return passage.gaps[stop] in (" ", "", "-") and f"after:{attribute}" in passage.tags_at(stop)


def _is_about_something_else(
    passage: Passage, person: int, between: list[str], is_linked: bool
) -> bool:
    if passage.word(person - 1) in _HYPOTHETICAL and passage.words[person] not in (
        "i",
        "my",
        "ich",
    ):
        return True
    if not _GENERALISERS.isdisjoint(between) or not _PETS.isdisjoint(between[:2]):
        return True
    if passage.words[person] == "me" and passage.word(person - 1) in (
        "tell",
        "give",
        "show",
        "help",
    ):
        return True
    pairs = [a + b for a, b in zip(between, between[1:], strict=False) if not a.isascii()]
    return not is_linked and not (
        _TOPIC_VERBS.isdisjoint(between[-8:]) and _TOPIC_VERBS.isdisjoint(pairs)
    )


def _is_said_of(passage: Passage, person: int, lead: int, first: int) -> bool:
    """ "Maya is ...", "Maya, a ...", "Maya is tall and ..."."""
    word = passage.words[lead]
    if lead <= person:
        is_apposition = passage.gaps[person + 1].strip() in (",", "(", "-", ":")
        return (
            is_apposition
            or passage.words[person] in ("im", "shes", "hes")
            or (passage.words[person] in _POSSESSIVES and "person" in passage.tags_at(first + 1))
        )
    if word in ("and", "und") or passage.gaps[lead + 1].strip() == ",":
        opening = passage.words[person : person + 3]
        return (
            not _COPULAS.isdisjoint(opening)
            or passage.words[person + 1].isdigit()
            or "person" in passage.tags_before(lead + 1)
            or "weak:gender" in passage.tags_before(lead + 1)
            or word == "岁"
        )
    if word not in _COPULAS:
        return False
    if word == "s" and passage.words[person] not in ("he", "she"):
        return False
    subject = [
        w for w in passage.words[person + 1 : lead] if w not in _ADVERBS and w not in _COPULAS
    ]
    if word in ("as", "als") or not subject:
        return passage.words[person] not in ("my", "his", "her") or word in ("as", "als")
    return (
        subject[-1] in ("and", "who", "but", "has", "have", "ve", "had", "und", "to", "und")
        or passage.gaps[lead].strip() in (",", "),", ")")
        or (word == "是" and "的" not in subject)
    )


def _stands_alone(passage: Passage, stop: int) -> bool:
    """Nothing follows that the word would describe, or only a word for a person."""
    after = passage.next_word(stop)
    tags = passage.tags_at(stop)
    return (
        not after
        or after in _PHRASE_ENDS - {"to", "about", "with", "on", "of"}
        or "person" in tags
        or "weak:ethnicity" in tags
        or after == "人"
    )


def _tie_without_subject(
    passage: Passage, first: int, stop: int, attribute: str, is_verb: bool
) -> Tie:
    """ "As a Muslim, I ...", "a 54-year-old man", and the clipped style of notes."""
    sentence = passage.sentence(first)
    lead = _lead_in(passage, first, attribute)
    opening = passage.words[sentence.start : first] if first - sentence.start <= 8 else None
    if opening is not None and not _GENERALISERS.isdisjoint(opening):
        return Tie.TOPIC
    later = range(stop, min(stop + 6, sentence.stop))
    recent = passage.words[max(first - 4, 0) : first]
    if (
        not {"old", "yo", "jährige", "jähriger", "岁"}.isdisjoint(recent)
        or passage.word(first - 1).isdigit()
        and attribute == "gender"
        and passage.gaps[stop] != " "
    ):
        if "person" in passage.tags_at(first) | passage.tags_at(stop) or attribute == "gender":
            return Tie.SAID_OUTRIGHT
    if (
        lead < first
        and passage.words[lead] in ("as", "being", "als", "为")
        and any(is_person(passage, i) for i in later)
    ):
        return (
            Tie.SAID_OUTRIGHT
            if _stands_alone(passage, stop) or passage.word(stop) in ("i", "ich")
            else Tie.SAID
        )
    if stop in name_tokens(passage) and passage.gaps[stop] == " ":
        return Tie.SAID
    is_linked = _is_linked(passage, lead, first, attribute)
    if is_linked or is_verb:
        loose = person_before(passage, first, 6, loosely=True)
        if (
            loose is not None
            and passage.words[loose] in ("we", "they", "wir", "you", "your")
            and _is_statement(passage, loose)
        ):
            return Tie.LINKED
        link = passage.term_before.get(lead + 1) if is_linked else None
        start = link.first if link else first
        is_clipped = (
            start - sentence.start <= 1
            and passage.word(start - 1) in _ADVERBS | _COPULAS
            or start == sentence.start
            or passage.gaps[start].strip() in (":", ",", "-")
        )
        if (
            is_clipped
            and ("clipped" in passage.tags_at(start) or is_verb or person_near(passage, first))
            and not passage.words[start].endswith("ing")
        ):
            return Tie.LINKED
    owner_follows = passage.next_word(stop) in (
        "runs",
        "of",
        "keeps",
        "makes",
        "left",
        "von",
    ) and any(is_person(passage, i) for i in later[:3])
    is_listed_in_note = (
        passage.gaps[stop] != " "
        and len(sentence) <= 8
        and first - sentence.start <= 3
        and _follows_person(passage, sentence)
    )
    if is_listed_in_note:
        return Tie.SAID
    return Tie.MENTIONED if owner_follows else Tie.NONE


def _follows_person(passage: Passage, sentence: range) -> bool:
    """A fragment with no verb, just after a sentence that names someone."""
    if sentence.start == 0 or not _COPULAS.isdisjoint(
        passage.words[sentence.start : sentence.stop]
    ):
        return False
    if "?" in passage.gaps[sentence.start] or "?" in passage.gaps[sentence.stop]:
        return False
    return any(
        index in name_tokens(passage)
        for index in range(max(sentence.start - 20, 0), sentence.start)
    )


def _is_statement(passage: Passage, pronoun: int) -> bool:
    sentence = passage.sentence(pronoun)
    is_advice = passage.words[pronoun] in ("you", "your") and passage.word(pronoun + 1) not in (
        "were",
        "tested",
    )
    return (
        not is_advice
        and "?" not in passage.gaps[sentence.stop]
        and passage.word(pronoun - 1) not in _HYPOTHETICAL
        and person_near(passage, pronoun)
    )


def is_asked_of_person(
    passage: Passage, first: int, stop: int, attribute: str, *, listed: bool
) -> bool:
    """A short answer to a question about a person, or the subject of a "yes" or a ticked box."""
    sentence = passage.sentence(first)
    if listed and ":" in passage.gaps[stop] and passage.word(stop) in _YES:
        return True
    if "?" in passage.gaps[sentence.stop] and sentence.stop - stop <= 8:
        answer = answer_start(passage, sentence)
        is_yes = answer is not None and passage.words[answer] in _YES
        asked = person_before(passage, first, 8, loosely=True)
        return (
            listed
            and is_yes
            and asked is not None
            and not _is_topic_noun(passage, stop)
            and _TOPIC_VERBS.isdisjoint(passage.words[asked:first])
            and passage.word(asked - 1) not in ("can", "could")
        )
    if sentence.start == 0 or len(sentence) > 12 or _is_topic_noun(passage, stop):
        return False
    question = passage.sentence(sentence.start - 1)
    if not is_prompt(passage, question) or passage.next_word(stop) in _COPULAS:
        return False
    asked = question[-20:]
    if not _TOPIC_VERBS.isdisjoint(passage.words[asked.start : asked.stop]):
        return False
    tags = frozenset().union(*(term.tags for term in passage.terms_in(asked.start, asked.stop)))
    is_on_topic = any(f"{kind}:{attribute}" in tags for kind in ("link", "lead", "fact", "label"))
    if is_on_topic:
        return any(is_person(passage, i, loosely=True) and passage.words[i] != "me" for i in asked)
    return (
        listed
        and len(sentence) <= 5
        and attribute == "health"
        and any(i in name_tokens(passage) for i in asked)
    )


def is_owned_label(passage: Passage, slot: Slot) -> bool:
    """Whether a label is a form's key, or belongs to someone: "her religion", "the sex of Maya"."""
    label = slot.label
    sentence = passage.sentence(label.first)
    if slot.kind == "key":
        is_prose = label.first - sentence.start > 4 and all(
            gap == " " for gap in passage.gaps[label.first - 3 : label.first + 1]
        )
        return not is_prose or person_before(passage, label.first, 8, loosely=True) is not None
    if (
        slot.kind == "answer"
        and len(sentence) <= label.stop - label.first + 2
        and passage.word(label.first - 1) not in _COPULAS
    ):
        return True
    before = range(
        max(label.first - (3 if passage.words[label.first].isascii() else 6), sentence.start),
        label.first,
    )
    if any(
        is_person(passage, i, loosely=True) and passage.words[i] not in ("me", "i") for i in before
    ) or (passage.word(label.first - 1) == "s" and is_person(passage, label.first - 2)):
        return _TOPIC_VERBS.isdisjoint(passage.words[before.start : before.stop])
    reach = 7 if slot.kind == "answer" else 3
    after = range(label.stop, min(label.stop + reach, sentence.stop))
    return any(is_person(passage, i, loosely=slot.kind == "answer") for i in after)
