"""Whether the text is speaking of a person, which most attributes need in order to count."""

from pri_engine.detect.lexicon import is_han, words
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers.names import names
from pri_engine.detect.recognizers.wordkinds import NAME, is_german, word_kinds
from pri_engine.detect.slots import is_prompt

_PRONOUNS = words("pronoun")
_LOOSE_PRONOUNS = words("loose_pronoun")
_DEFINITE = words("possessive") | {"the", "this", "s", "der", "die", "das", "dem", "den"}
_PERSONAL_LABELS = frozenset(("lead:health", "label:health", "label:gender", "label:date_of_birth"))
_GERMAN_POSSESSIVES = frozenset(("sein", "ihr", "ihre", "ihren", "ihrer", "ihrem"))
_THEY = frozenset(("they", "their"))
_ANTECEDENT_REACH = 20  # tokens
_SPEAKERS = words("speaker")
_PLURALS = frozenset(("children", "kids", "parents", "kinder", "eltern", "儿童", "老人"))


@shared
def name_tokens(passage: Passage) -> frozenset[int]:
    return frozenset(i for hit in names(passage) for i in passage.tokens_in(hit.start, hit.end))


def is_part_of_full_name(passage: Passage, index: int) -> bool:
    """ "Meghana Jain" and "Jude McEvilly" say nothing of religion."""
    if not passage.capitalised(index) or not word_kinds(passage)[index] & NAME:
        return False
    named = name_tokens(passage)
    return index in named and (index - 1 in named or index + 1 in named)


def is_person(passage: Passage, index: int, *, loosely: bool = False) -> bool:
    """Whether this token stands for one particular person. `loosely` admits "you" and "we"."""
    word = passage.word(index)
    if word == "im":  # "I'm", or German for "in the"
        is_before_noun = passage.next_word(index + 1) and passage.capitalised(index + 1)
        return not (is_before_noun and is_german(passage, index))
    if word in _PRONOUNS:
        return passage.word(index + 1) != "们" and passage.word(index - 1) != "其"
    if (
        word in _GERMAN_POSSESSIVES
        and passage.next_word(index + 1)
        and passage.capitalised(index + 1)
    ):
        return True  # before a noun; otherwise "sein" is "to be" and "ihr" is "you"
    if word in _LOOSE_PRONOUNS:
        earlier = range(max(index - _ANTECEDENT_REACH, 0), index)
        return loosely or (word in _THEY and any(_implies_person(passage, i) for i in earlier))
    return _is_named(passage, index)


def _implies_person(passage: Passage, index: int) -> bool:
    """A person, or a question after what only a person has: "the diagnosis of ..."."""
    tags = passage.tags_at(index)
    is_personal = not _PERSONAL_LABELS.isdisjoint(tags) and "vague" not in tags
    return (is_personal and passage.word(index - 1) == "the") or _is_named(passage, index)


def _is_named(passage: Passage, index: int) -> bool:
    term = passage.term_before.get(index + 1)
    if term and "person" in term.tags and _is_particular(passage, term.first, term.stop):
        return True
    return index in name_tokens(passage)


def _is_particular(passage: Passage, first: int, stop: int) -> bool:
    """ "My son" and "Patient reports", but not "a patient" or "patient care"."""
    noun = "".join(passage.words[first:stop])
    earlier = passage.words[max(first - 2, 0) : first]
    if is_han(noun):
        return noun not in _PLURALS and not passage.tags_before(first) - {"person", "relative"}
    if noun in _PLURALS or noun in ("someone", "somebody", "person", "individual"):
        return "my" in earlier or "this" in earlier
    if "old" in earlier or "yo" in earlier or passage.word(first - 1).startswith("jährig"):
        return True
    if passage.word(first - 1) in ("a", "an", "any", "each", "every", "ein", "eine", "jeder"):
        return False
    is_numbered = any(map(str.isdigit, passage.words[stop : stop + 2]))  # "client 4417"
    opens = first == passage.sentence(first).start or (
        ":" in passage.gaps[first] and passage.word(stop) in ("is", "has", "was")
    )
    return is_numbered or opens or not _DEFINITE.isdisjoint(earlier)


def person_before(passage: Passage, index: int, reach: int, *, loosely: bool = False) -> int | None:
    """The nearest token before this one, in its sentence, that stands for a person."""
    floor = max(passage.sentence(index).start, index - reach)
    for candidate in range(index - 1, floor - 1, -1):
        is_speaker = ":" in passage.gaps[candidate + 1] and passage.words[candidate] in _SPEAKERS
        if not is_speaker and is_person(passage, candidate, loosely=loosely):
            return candidate
    return None


def person_near(passage: Passage, index: int, reach: int = 30) -> bool:
    """Whether a person is named nearby, in any sentence."""
    nearby = range(max(index - reach, 0), min(index + reach, len(passage.words)))
    return any(is_person(passage, other) for other in nearby) or any(
        "label:name" in term.tags for term in passage.terms_in(nearby.start, nearby.stop)
    )


def was_asked_of_person(passage: Passage, index: int) -> bool:
    """Whether the sentence before this token's is a question about a person."""
    start = passage.sentence(index).start
    if start == 0 or not is_prompt(passage, question := passage.sentence(start - 1)):
        return False
    return any(
        is_person(passage, i, loosely=True) and passage.words[i] not in ("me", "i", "you")
        for i in question[-_ANTECEDENT_REACH:]
    )
