"""Whether the words of one passage can only be about the person.

Other people cannot be listed: a lodger, flat 4 and "that holder" are all someone. So the test
is the other way round. Each word must be the person's own value, a word from lang/*/access.txt,
or the one or two that complete "I am ..." or "my order is ...".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pri_engine.request.phrases import Phrase

TOPICS = ("ownership", "access")

# The tags that stand for what is no listed word.
NAME = "their_name"
GIVEN = "given_value"
VALUE = "value"
NUMBER = "number"
FOREIGN = "foreign"
HALF_WORD = "half_word"

_OTHERS = frozenset(
    "relative person another someone relation third on_behalf other_party pass_on quoting "
    f"relative_field {FOREIGN}".split()
)
_FILLERS = frozenset("filler greeting thanks sign_off title no_pronoun".split())
_THINGS = frozenset("thing contact name_word label name_field email_field contact_field".split())
_JOINTS = frozenset(
    "plain state a the that and conjunction clause with at of to from genitive introduction "
    "introduction_after i my you your we".split()
)
_MOST_FREE_WORDS = 2

Doubt = Literal["", "other", "unknown"]
Phase = Literal["", "named", "subject", "owned", "open", "article", "complete"]


class Voice(NamedTuple):
    """The tags of the words that mean the person here, and of those that mean someone else."""

    subject: tuple[str, ...] = ()
    owner: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    is_wary: bool = False
    """Someone else may have been mentioned, so a word for both "your" and "her" means her."""


@dataclass
class Gist:
    doubt: Doubt = ""
    is_anchored: bool = False
    """It has a word for the person."""
    opens_with_them: bool = False
    names_a_belonging: bool = False
    is_filler: bool = True
    stated: list[Phrase] = field(default_factory=list)
    """The values that the wording gives to the person."""
    loose: list[Phrase] = field(default_factory=list)


def read(words: Sequence[Phrase], voice: Voice, *, is_answer: bool = False) -> Gist:
    """`is_answer` if it follows a question such as "What is your address?"."""
    gist, free = Gist(), 0.0
    phase: Phase = "open" if is_answer else ""
    for at, word in enumerate(words):
        if _is_anchor(word, voice):
            phase = _anchor(word, voice, phase, gist)
        elif means_another(word, voice, words[at + 1 : at + 2]):
            return Gist("other")
        elif word.has(NUMBER) and phase == "" and at and _is_numbered(words[at - 1]):
            gist.is_filler = False
        elif word.has(GIVEN, VALUE, NUMBER):
            is_stated = phase in ("named", "owned", "open", "article") or word.has(GIVEN)
            (gist.stated if is_stated else gist.loose).append(word)
            gist.is_filler &= word.has(GIVEN)
            phase = "article" if phase == "open" else phase
        elif word.has(*_FILLERS) and not word.has("state", "introduction"):
            continue
        elif word.has(*_THINGS, *_JOINTS):
            if phase == "complete" or (word.has("holding") and phase != "owned"):
                gist.doubt = "unknown"
            gist.is_filler, phase = False, _after(word, phase)
        else:
            free += 0.5 if word.has(HALF_WORD) else 1
            if phase not in ("open", "complete") or free > _MOST_FREE_WORDS:
                gist.doubt = "unknown"
            gist.is_filler, phase = False, "complete"
    return gist


def means_another(word: Phrase, voice: Voice, following: Sequence[Phrase] = ()) -> bool:
    is_title = word.has("title") and any(one.has(NAME, "filler") for one in following)
    is_listed = word.has("plain", "filler", "state") or is_title
    return word.has(*voice.others) or (word.has(*_OTHERS) and not is_listed)


def is_plain_label(words: Sequence[Phrase]) -> bool:
    """Of a key or a field, such as `customer_email`."""
    return all(
        word.has("customer", NUMBER)
        or (word.has(*_THINGS, *_JOINTS, "customer_field") and not means_another(word, Voice()))
        for word in words
    )


def names_the_holder(label: Sequence[Phrase]) -> bool:
    """So `email` and `customer.name` do, and `sent_to` does not."""
    return is_plain_label(label) and all(
        word.has(*_THINGS, "customer", "customer_field", NUMBER) for word in label
    )


def _is_numbered(word: Phrase) -> bool:
    """The number of an order is nobody's identifier, as that of an account is."""
    return word.has("thing") and not word.has("holding", "contact", "label")


def _is_anchor(word: Phrase, voice: Voice) -> bool:
    is_either = word.has("third") and word.has("your")
    return word.has(NAME, *voice.subject, *voice.owner) and not (is_either and voice.is_wary)


def _anchor(word: Phrase, voice: Voice, phase: Phase, gist: Gist) -> Phase:
    gist.opens_with_them |= gist.is_filler
    gist.is_anchored = True
    if word.has(NAME):
        (gist.stated if phase == "open" else gist.loose).append(word)
        gist.names_a_belonging = True
        return "named"
    gist.is_filler = False
    if word.has("state", "i_am", "reach_me"):
        return "open"
    gist.names_a_belonging |= word.has(*voice.owner)
    return "owned" if word.has(*voice.owner) else "subject"


def _after(word: Phrase, phase: Phase) -> Phase:
    if word.has("state", "introduction") and phase in ("named", "subject", "owned", "open"):
        return "open"
    if word.has("genitive") and phase == "named":
        return "owned"
    if word.has("a", "the", "and") and phase in ("open", "article"):
        return "article"
    return "owned" if phase == "owned" and word.has(*_THINGS) else ""
