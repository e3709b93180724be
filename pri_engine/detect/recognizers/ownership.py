"""How firmly a phrase is said of a person: "Maya has asthma", not "asthma is common"."""

from enum import IntEnum
from itertools import pairwise

from pri_engine.detect.lexicon import is_han, words
from pri_engine.detect.passage import Passage, Term
from pri_engine.detect.recognizers.people import is_person, name_tokens, person_before, person_near

_COPULAS = words("copula") | {"im", "as", "als", "shes", "hes", "myself"}
_ADVERBS = words("adverb", "intensifier")
_POSSESSIVES = words("possessive") | {"s"}
_TOPIC_VERBS = words("topic_verb")
_TOPIC_NOUNS = words("topic_noun")
_GENERALISERS = words("generaliser")
_ENDS_PREDICATE = (
    words("phrase_end") - {"to", "about", "with", "on", "of"} | {"人", "的"} | words("when")
)
_OPENS_PREDICATE = frozenset(("is", "are", "can", "affects", "causes", "means", "ist", "sind"))
_JOINS_PREDICATE = frozenset(("and", "who", "but", "has", "have", "ve", "had", "und", "to"))
_DEFINES = frozenset(
    ("a", "an", "the", "common", "rare", "often", "usually", "one", "ein", "eine", "种")
)
_FIRST_PERSON = frozenset(
    ("i", "im", "ive", "me", "my", "ich", "mir", "mich", "mein", "meine", "sie", "我")
)
_SPEAKERS = words("speaker")
_AGE_WORDS = frozenset(("old", "yo", "o", "jährige", "jähriger", "岁"))
_IF = frozenset(("if", "whether", "wenn", "falls", "ob", "果"))
_ENCOUNTERS = words("encounter")
_RESULTS = words("result")
_PETS = words("not_human")
_DESCRIBABLE = frozenset(("person", "weak:ethnicity", "nationality"))
_REACH = 16  # tokens


class Tie(IntEnum):
    TOPIC = 0  # the wording shows a general subject
    NONE = 1
    MENTIONED = 2  # a person comes earlier in the sentence
    ON_ITS_OWN = 3  # and the phrase describes no other thing
    SAID = 4  # "is a Muslim teacher"
    SAID_OUTRIGHT = 5  # "is black."
    LINKED = 6  # "voted Labour", "had a stroke"


def tie_to_person(
    passage: Passage, phrase: range, attribute: str, *, is_plain: bool = True, is_verb: bool = False
) -> Tie:
    """How a phrase relates to a person in its sentence. `is_plain` says it has no other sense."""
    first = phrase.start
    if not is_verb and describes_a_thing(passage, phrase.stop):
        return Tie.TOPIC
    lead = _lead_in(passage, first, attribute)
    link = _link(passage, phrase, lead, attribute)
    if link and not is_plain and not _is_firm_link(passage, phrase, link, attribute):
        link = None
    person = person_before(passage, first, _REACH * (1 if passage.words[first].isascii() else 2))
    if person is None:
        if passage.words[first] in _POSSESSIVES:
            return Tie.MENTIONED  # "my cholesterol"
        return _tie_without_subject(passage, phrase, lead, link, is_verb)
    if _is_about_something_else(passage, person, first, is_linked=bool(link) or is_verb):
        return Tie.TOPIC
    if link or _is_sex_after_age(passage, phrase, person):
        return Tie.LINKED
    if _is_said_of(passage, person, lead, phrase):
        is_noun = "person" in passage.tags_before(phrase.stop) and passage.gaps[phrase.stop] == " "
        return Tie.SAID_OUTRIGHT if is_noun or _stands_alone(passage, phrase.stop) else Tie.SAID
    has_its_own_verb = passage.next_word(phrase.stop) in _OPENS_PREDICATE and not is_verb
    is_owned = not _POSSESSIVES.isdisjoint(passage.words[max(first - 3, 0) : first + 1])
    if has_its_own_verb and not is_owned:
        return Tie.TOPIC
    is_opinion = not _ENCOUNTERS.isdisjoint(passage.words[person:first])
    return (
        Tie.ON_ITS_OWN if _stands_alone(passage, phrase.stop) and not is_opinion else Tie.MENTIONED
    )


def _is_sex_after_age(passage: Passage, phrase: range, person: int) -> bool:
    """ "I'm 23 f", "Pt 58M", "Maya (34F)"."""
    age = passage.word(phrase.start - 1)
    return (
        passage.words[phrase.start] in ("m", "f")
        and (len(age) == 2 and age.isdigit() and passage.gaps[phrase.start] in ("", " ", "/"))
        and phrase.start - person <= 4
        and (phrase.start - person == 2 or passage.words[person + 1] in _COPULAS)
    )


def describes_a_thing(passage: Passage, stop: int) -> bool:
    """ "diabetes research", "a Catholic school"."""
    after = passage.next_word(stop)
    if after == "患":  # "我是糖尿病患者" is about the speaker
        return "是" not in passage.words[max(stop - 10, 0) : stop]
    return bool(after) and not _TOPIC_NOUNS.isdisjoint((after, after + passage.next_word(stop + 1)))


def is_topic_of(tokens: list[str]) -> bool:
    """Whether these words speak of studying, reading or writing about what comes next."""
    pairs = (a + b for a, b in pairwise(tokens) if not a.isascii())
    return not (_TOPIC_VERBS.isdisjoint(tokens) and _TOPIC_VERBS.isdisjoint(pairs))


def _lead_in(passage: Passage, first: int, attribute: str) -> int:
    """The last token before any articles, adverbs and other traits that lead up to `first`."""
    index = first - 1
    floor = max(first - 8, passage.sentence(first).start)
    while index > floor and f"link:{attribute}" not in passage.tags_before(index + 1):
        word = passage.words[index]
        term = passage.term_before.get(index + 1)
        if (
            word in _ADVERBS
            or word.isdigit()
            or word in ("year", "years", "old", "yo", "y", "o", "jahren")
        ):
            index -= 1
        elif term and any(tag.startswith(("term:", "weak:", "nationality")) for tag in term.tags):
            index = term.first - 1
        elif word == "s" and passage.word(index - 2) == "the":  # "the Huntington's gene"
            index -= 2
        else:
            break
    return index


def _link(passage: Passage, phrase: range, lead: int, attribute: str) -> Term | None:
    before = passage.term_before.get(lead + 1)
    if (
        before
        and f"link:{attribute}" in before.tags
        and lead >= passage.sentence(phrase.start).start
    ):
        return before
    is_one_of_two = passage.word(phrase.stop) == "and" and "nationality" in passage.tags_at(
        phrase.stop + 1
    )
    after = passage.term_at.get(phrase.stop + 2 * is_one_of_two)
    is_joined = passage.gaps[phrase.stop] in (" ", "", "-")
    return after if after and is_joined and f"after:{attribute}" in after.tags else None


def _is_firm_link(passage: Passage, phrase: range, link: Term, attribute: str) -> bool:
    """Rules out "had a stroke of luck" and "supports green energy"."""
    if link.first >= phrase.stop:
        return True
    is_proper = passage.capitalised(phrase.start) or is_han(passage.words[phrase.start])
    if f"loose:{attribute}" in link.tags and not is_proper:
        return False
    after = passage.next_word(phrase.stop)
    is_acronym = passage.cased(phrase.start).isupper()  # "MS Teams"
    if is_proper and not (is_acronym and "weak:health" in passage.tags_at(phrase.start)):
        return after not in ("card", "debit", "credit")
    return _stands_alone(passage, phrase.stop) or after in ("on", "with")


def _is_about_something_else(passage: Passage, person: int, first: int, *, is_linked: bool) -> bool:
    between = passage.words[person + 1 : first]
    word, before = passage.words[person], passage.word(person - 1)
    if before in _IF and word not in ("i", "my", "ich", "我"):
        return True
    if not _GENERALISERS.isdisjoint(between[-4:]) or not _PETS.isdisjoint(between[:2]):
        return True
    if word == "me" and before in ("tell", "give", "show", "help"):
        return True
    return not is_linked and is_topic_of(between[-8:])


def _is_said_of(passage: Passage, person: int, lead: int, phrase: range) -> bool:
    """ "Maya is ...", "Maya, a ...", "Maya is tall and ...", "her Muslim husband"."""
    word, subject = passage.word(lead), passage.words[person]
    if lead <= person:
        is_apposition = passage.gaps[person + 1].strip() in (",", "(", "-", ":", "/", "|")
        describes_relative = subject in _POSSESSIVES and "person" in passage.tags_at(phrase.stop)
        return is_apposition or describes_relative or subject in _COPULAS
    if word in ("and", "und") or passage.gaps[lead + 1].strip() == ",":
        is_in_description = word == "岁" or "person" in passage.tags_before(lead + 1)
        opening = passage.words[person + 1 : person + 3]
        is_description = not _COPULAS.isdisjoint(opening) or opening[0].isdigit()
        return is_in_description or is_description or passage.gaps[person + 1].strip() == ","
    if word not in _COPULAS or (word == "s" and subject not in ("he", "she")):
        return False
    if word in ("as", "als", "being"):
        return True
    rest = [w for w in passage.words[person + 1 : lead] if w not in _ADVERBS and w not in _COPULAS]
    if not rest:
        return subject not in _POSSESSIVES
    is_resumed = passage.gaps[lead].strip() in (",", "),", ")")
    return rest[-1] in _JOINS_PREDICATE or is_resumed or (word == "是" and "的" not in rest)


def _stands_alone(passage: Passage, stop: int) -> bool:
    """Nothing follows that the word would describe, or only a word for a person."""
    after = passage.next_word(stop)
    is_person_word = passage.word(stop + 1) != "of" and not _DESCRIBABLE.isdisjoint(
        passage.tags_at(stop)
    )  # but not "a liberal user of garlic"
    is_qualified = after == "on" and passage.word(stop + 1) in ("most", "many", "social", "some")
    return (
        is_qualified or not after or after in _ENDS_PREDICATE or after.isdigit() or is_person_word
    )


def _tie_without_subject(
    passage: Passage, phrase: range, lead: int, link: Term | None, is_verb: bool
) -> Tie:
    """ "As a Muslim, I ...", "a 54-year-old man", and the clipped style of notes."""
    first, stop = phrase.start, phrase.stop
    sentence = passage.sentence(first)
    recent = passage.words[max(first - 8, sentence.start) : first]
    if not _GENERALISERS.isdisjoint(recent):
        return Tie.TOPIC
    later = [i for i in range(stop, min(stop + 10, sentence.stop)) if is_person(passage, i)]
    if described := _describes_someone(passage, phrase, lead, later):
        return described
    if link or is_verb:
        verb = min(link.first, first) if link else first
        is_inverted = later and passage.words[later[0]] not in ("me", "my", "i")
        if is_inverted or _is_clipped_note(passage, verb, is_verb) or _is_reported(passage, verb):
            return Tie.LINKED
    if _is_fragment_about_person(passage, phrase):
        return Tie.SAID
    if is_topic_of(recent) or _is_general_statement(passage, stop):
        return Tie.TOPIC
    is_owned_later = later and not is_topic_of(passage.words[stop : later[0] + 4])
    if is_owned_later or _is_reported(passage, first) or _follows_person(passage, sentence):
        return Tie.MENTIONED
    return Tie.NONE


def _describes_someone(passage: Passage, phrase: range, lead: int, later: list[int]) -> Tie | None:
    first, stop = phrase.start, phrase.stop
    nearby = [*passage.words[max(first - 4, 0) : first], *passage.words[stop : stop + 3]]
    has_age = not _AGE_WORDS.isdisjoint(nearby) and _PETS.isdisjoint(nearby)
    if has_age and "person" in passage.tags_at(first) | passage.tags_at(stop):
        return Tie.SAID_OUTRIGHT
    is_we = passage.word(lead) in _COPULAS and passage.word(lead - 1) in ("we", "wir")
    if is_we or (later and passage.word(lead) in ("as", "being", "als", "为", "bin", "ist")):
        return Tie.SAID_OUTRIGHT if _stands_alone(passage, stop) or stop in later else Tie.SAID
    if stop in name_tokens(passage) and passage.gaps[stop] in (" ", ", "):
        return Tie.SAID
    return None


def _is_general_statement(passage: Passage, stop: int) -> bool:
    """ "Asthma is common", "diabetes is a disease", "flu can be serious"."""
    after = passage.words[stop : stop + 4]
    if not after or passage.gaps[stop] not in (" ", ""):
        return False
    is_definition = after[0] in _COPULAS and not _DEFINES.isdisjoint(after[1:])
    return is_definition or after[0] in _OPENS_PREDICATE - _COPULAS


def _follows_person(passage: Passage, sentence: range) -> bool:
    """Whether the sentences just before speak of a named person or of "he", "she" or a patient."""
    earlier = range(max(sentence.start - _REACH, 0), sentence.start)
    if is_topic_of(passage.words[earlier.start : earlier.stop]):
        return False
    if not _GENERALISERS.isdisjoint(passage.words[sentence.start : sentence.start + _REACH]):
        return False
    return any(
        is_person(passage, index)
        and passage.words[index] not in _FIRST_PERSON
        and passage.words[index] not in _SPEAKERS
        for index in earlier
    )


def _is_clipped_note(passage: Passage, verb: int, is_lead: bool) -> bool:
    """ "Diagnosed with asthma in 2019.", "Presents with chest pain."."""
    opening = verb - passage.sentence(verb).start
    starts_clause = (
        opening == 0
        or (opening == 1 and passage.words[verb - 1] in _ADVERBS | _COPULAS)
        or passage.gaps[verb].strip() in (":", ",", "-")
    )
    if not starts_clause or passage.words[verb].endswith("ing"):
        return False
    return is_lead or "clipped" in passage.tags_at(verb) or person_near(passage, verb)


def _is_reported(passage: Passage, first: int) -> bool:
    """ "We both have ...", "your HIV test came back": statements, not advice or questions."""
    pronoun = person_before(passage, first, 4, loosely=True)
    sentence = passage.sentence(first)
    if pronoun is None or passage.word(pronoun - 1) in _IF or "?" in passage.gaps[sentence.stop]:
        return False
    word = passage.words[pronoun]
    if word in ("we", "wir"):
        return passage.word(pronoun + 1) in ("both", "all", "beide", "voted", "converted", "were")
    rest = passage.words[pronoun : min(first + 6, sentence.stop)]
    return not _RESULTS.isdisjoint(rest) or (
        word in ("they", "their") and person_near(passage, first)
    )


def _is_fragment_about_person(passage: Passage, phrase: range) -> bool:
    """A few words with no verb, just after a sentence that names someone."""
    sentence = passage.sentence(phrase.start)
    if sentence.start == 0 or len(sentence) > 8 or phrase.start - sentence.start > 3:
        return False
    if not _COPULAS.isdisjoint(passage.words[sentence.start : sentence.stop]):
        return False
    if "?" in passage.gaps[sentence.start] + passage.gaps[sentence.stop]:
        return False
    earlier = range(max(sentence.start - 20, 0), sentence.start)
    return _stands_alone(passage, phrase.stop) and not name_tokens(passage).isdisjoint(earlier)
