"""What the words around a possible name say about it."""

from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    FAMILY,
    GIVEN,
    POPULAR,
    POPULAR_FAMILY,
    POPULAR_GIVEN,
    word_kinds,
)

_TITLES = words("title")
_TITLES_WITH_OTHER_SENSES = frozenset(("ms", "hr", "fr", "miss", "rev", "lt"))
_GREETINGS = words("greeting")
_BEFORE = words("before_name")
_AFTER = words("after_name")
_LOCATIVES = words("locative")
_DETERMINERS = words("determiner")
_BUSINESS = words("business_word")
_OF_FIRMS = _BUSINESS | words("of_firms")
_MERCHANDISE = words("merchandise")
_SHOPPING = words("shopping")
_PRODUCT = words("product_word")
_THINGS = words("organisation", "named_thing")
_SOMEONES = words("someones")
_PLACE_NOUNS = words("place_noun")
_TRAVEL = words("travel")
_SPEAKERS = words("speaker")
_HE_OR_SHE = frozenset(("he", "she", "his", "her", "him"))
_WORK = frozenset(("work", "works", "worked", "working", "employed", "job", "arbeite", "arbeitet"))
_NOT_PERSONAL_LABELS = frozenset(("label:other", "label:region", "label:date", "label:vague"))
_ONLY_PEOPLE_HAVE = frozenset(("relative",)) | {
    f"label:{kind}"
    for kind in (
        "gender",
        "date_of_birth",
        "us_ssn",
        "passport",
        "driver_license",
        "bank_account",
        "credit_card",
    )
}
_PREDICATE_VERBS = frozenset(("is", "was", "has", "had", "takes", "identifies", "ist", "hat"))
_BEFORE_PREDICATE = words("adverb", "intensifier", "modifier") | {
    "my",
    "his",
    "her",
    "our",
    "as",
    "been",
}
_PHRASE_ENDS = words("phrase_end")
_ALSO_SOFTWARE = frozenset(
    (
        "client",
        "driver",
        "agent",
        "manager",
        "assistant",
        "host",
        "member",
        "partner",
        "child",
        "parent",
    )
)
_BRANDS = words("brand")
_DONE_BY_THINGS = words("done_by_things")
_CLOSINGS = words("closing")
_ADVERBS = words("between_name_and_verb")
_DEGREES = _ADVERBS | {"so", "very", "too", "not", "quite"}
_SAID_OF_PEOPLE = words("said_of_people")


def is_titled(passage: Passage, first: int) -> bool:
    """ "Mrs Kettering", "Dr. med. Weber"."""
    index = first - 1 - (passage.word(first - 1) in ("med", "ing"))
    title, gap = passage.word(index), passage.gaps[index + 1]
    if title not in _TITLES or gap not in (" ", ". ", ".") or (gap != " " and len(title) > 4):
        return False
    if title in ("frau", "herr"):
        return passage.word(index - 1) not in ("eine", "die", "der", "ein")
    if title not in _TITLES_WITH_OTHER_SENSES:
        return True
    if passage.word(index - 1).isdigit() or passage.cased(index) in ("MS", "HR"):
        return passage.cased(first).isupper() and not word_kinds(passage)[first] & ENGLISH
    return passage.capitalised(index) or (title == "ms" and gap != " ")


def is_booked_under(passage: Passage, first: int) -> bool:
    """Wording after which even an unlisted word in lower case is a name."""
    return "always_name" in passage.tags_before(first) and passage.gaps[first] == " "


def is_greeted(passage: Passage, first: int) -> bool:
    before, gap = passage.word(first - 1), passage.gaps[first]
    is_greeting = before in _GREETINGS or (before in _CLOSINGS and gap != " ")
    return is_greeting and not gap.strip(",!-\n ")


def is_introduced(passage: Passage, first: int) -> bool:
    """ "Hi Freddy", "my son Lukas", "this is Dashiell", "Patient: Okafor"."""
    gap, before = passage.gaps[first], passage.word(first - 1)
    tags = passage.tags_before(first)
    if "person" in tags or "label:person" in tags:
        is_speaker = ":" in gap and before in _SPEAKERS
        return gap in (" ", ", ", ": ", " (") and not is_speaker
    if before in ("called", "named"):
        nearby = passage.terms_in(max(first - 5, 0), first)
        return bool(word_kinds(passage)[first] & GIVEN) or any("person" in t.tags for t in nearby)
    is_chat = before == "im" and not passage.capitalised(first)  # else German for "in the"
    if gap == " " and (before in _BEFORE or "introduction" in tags or is_chat):
        return True
    is_owner = before == "of" and not _ONLY_PEOPLE_HAVE.isdisjoint(passage.tags_before(first - 1))
    return is_owner or is_greeted(passage, first)


def is_spoken_of_as_person(passage: Passage, name: range) -> bool:
    """ "Okafor said", "Okafor's daughter", a speaker's tag, or a "he" or "she" soon after."""
    stop = name.stop
    gap, after = passage.gaps[stop], passage.word(stop)
    if _possesses(passage, name):
        owned = (tag for term in passage.terms_in(stop + 1, stop + 3) for tag in term.tags)
        return any(
            tag == "person" or (tag.startswith("label:") and tag not in _NOT_PERSONAL_LABELS)
            for tag in owned
        )
    if gap in (" ", ", ") and passage.word(stop + (after in _ADVERBS)) in _AFTER:
        return True
    sentence = passage.sentence(name.start)
    if gap != " ":
        return name.start == sentence.start and gap.replace(" ", "").startswith(':"')
    if _is_described_as_person(passage, name) or _has_personal_predicate(passage, stop):
        return True
    if after in _SOMEONES and passage.previous_word(name.start) in ("the", "a"):
        return True
    if name.start != sentence.start:  # "... so that he can"
        return not {"he", "she"}.isdisjoint(passage.words[stop + 1 : min(stop + 3, sentence.stop)])
    return not after.isdigit() and not _HE_OR_SHE.isdisjoint(passage.words[stop : stop + 12])


def _is_described_as_person(passage: Passage, name: range) -> bool:
    """ "X was promoted", "Is X still upset?"."""
    is_inverted = passage.previous_word(name.start) in ("is", "was")
    if not is_inverted and passage.word(name.stop) not in ("is", "was"):
        return False
    index = name.stop + (not is_inverted)
    is_of_degree = is_inverted and passage.word(index) == "so"
    return (
        is_of_degree or passage.word(index + (passage.word(index) in _DEGREES)) in _SAID_OF_PEOPLE
    )


def is_where_people_stand(passage: Passage, index: int) -> bool:
    """Weaker signs, enough for a capitalised word that no dictionary has: "by X", "X's coat"."""
    before, name = passage.previous_word(index), range(index, index + 1)
    if _possesses(passage, name):
        return before not in _LOCATIVES and passage.word(index + 2) not in _PRODUCT
    if before == "by":
        return passage.word(index - 2) not in _DONE_BY_THINGS
    kinds = word_kinds(passage)
    partners = (i for i in (index - 2, index + 2) if passage.word((i + index) // 2) == "and")
    return any(
        0 <= other < len(kinds) and passage.capitalised(other) and kinds[other] & POPULAR
        for other in partners
        if passage.word(other) not in _BRANDS and passage.word(other) not in derived("major_places")
    )


def _has_personal_predicate(passage: Passage, verb: int) -> bool:
    """ "... is a nurse", "... has asthma", but not "... is a diabetes drug"."""
    if passage.word(verb) not in _PREDICATE_VERBS:
        return False
    index = verb + 1
    while index < verb + 4 and passage.word(index) in _BEFORE_PREDICATE:
        index += 1
    if passage.word(index).isdigit():
        is_bare = len(passage.words[index]) == 2 and passage.gaps[index + 1] in (".", ". ")
        return is_bare or (
            passage.word(index + 2) in ("old", "alt") and passage.word(index + 1) != "days"
        )
    term = passage.term_at.get(index)
    if not term or not any(
        tag == "person" or tag.startswith(("term:", "fact:", "lead:")) for tag in term.tags
    ):
        return False
    following = passage.next_word(term.stop)
    is_last = (
        not following or following in _PHRASE_ENDS or any(t.startswith("lead:") for t in term.tags)
    )
    return is_last and passage.words[index] not in _ALSO_SOFTWARE


def _possesses(passage: Passage, name: range) -> bool:
    return passage.gaps[name.stop] == "'" and passage.word(name.stop) == "s"


def is_spoken_of_as_business(passage: Passage, name: range) -> bool:
    """ "Shares of X", "X stores", "works at X": wording that fits no person."""
    before, earlier = passage.previous_word(name.start), passage.word(name.start - 2)
    possesses = _possesses(passage, name)
    if passage.next_word(name.stop + possesses) in _BUSINESS or before in _BUSINESS:
        return True
    if before in ("of", "in", "von") and earlier in _BUSINESS:
        return True
    if _is_traded(passage, name, before) or (not possesses and _acts_as_firm(passage, name)):
        return True
    if possesses:
        return passage.next_word(name.stop + 1) in ("disease", "syndrome", "gene", "disorder")
    is_home = before == "in" and "home" in passage.tags_before(
        name.start - 1
    ) | passage.tags_before(name.start)
    return is_home or (before in ("at", "bei") and earlier in _WORK)


def _is_traded(passage: Passage, name: range, before: str) -> bool:
    """ "the Vera Bradley bag", "on sale at Harvey Norman"."""
    if passage.next_word(name.stop) in _MERCHANDISE:
        opens = name.start == passage.sentence(name.start).start and len(name) > 1
        return opens or before in _DETERMINERS or before in ("my", "his", "her", "new", "of")
    if before not in ("at", "bei") or _possesses(passage, name):
        return False
    return not _SHOPPING.isdisjoint(passage.words[max(name.start - 5, 0) : name.start])


def _acts_as_firm(passage: Passage, name: range) -> bool:
    """ "X raised its dividend", "X and Walt Disney", "X & Y"."""
    for index in (name.stop + 1, name.stop + 2):
        if passage.word(index) == "its" and passage.word(index + 1) in _OF_FIRMS:
            return name.start == passage.sentence(name.start).start
    if passage.word(name.stop) == "and" and "company" in passage.tags_at(name.stop + 1):
        return name.start == passage.sentence(name.start).start
    if len(name) > 1 or "&" not in passage.gaps[name.start] + passage.gaps[name.stop]:
        return False
    joints = [joint for joint in (name.start, name.stop) if passage.gaps[joint] == " & "]
    return any(
        passage.word(joint)
        and not any(kind & GIVEN for kind in word_kinds(passage)[joint - 1 : joint + 1])
        for joint in joints
    )


def is_spoken_of_as_thing(passage: Passage, name: range, *, full: bool = False) -> bool:
    """As a place, a company or a product. A `full` name may well follow "a" or "the"."""
    if is_spoken_of_as_business(passage, name):
        return True
    if _possesses(passage, name):
        return False
    before, after = passage.previous_word(name.start), passage.next_word(name.stop)
    if after in _SOMEONES and before in ("the", "a"):
        return False
    if after in _THINGS or after in _PRODUCT or after.isdigit():
        return True
    if before in ("to", "from", "of", "for", "von"):
        recent = passage.words[max(name.start - 4, 0) : name.start - 1]
        is_place = not _TRAVEL.isdisjoint(recent) or passage.word(name.start - 2) in _PLACE_NOUNS
        return is_place or (before == "for" and not _WORK.isdisjoint(recent))
    is_ours = before in _DETERMINERS and not (full and before == "a")
    return before in _LOCATIVES or is_ours


def is_named_like_a_firm(passage: Passage, name: range) -> bool:
    """Surnames alone, joined as in a partnership: "Mayo-Walters", "Owens, Duran and Lee"."""
    kinds = word_kinds(passage)

    def is_surname(index: int) -> bool:
        if not 0 <= index < len(kinds) or not kinds[index] & FAMILY:
            return False
        return bool(kinds[index] & POPULAR_FAMILY) or not kinds[index] & POPULAR_GIVEN

    if len(name) == 2:
        is_double_first_name = kinds[name.start] & GIVEN and not kinds[name.start] & POPULAR_FAMILY
        is_joined = passage.gaps[name.start + 1] == "-" and not is_double_first_name
        return is_joined and all(map(is_surname, name))
    return len(name) == 1 and any(
        passage.word(first + 2) == "and"
        and passage.gaps[first + 1] == ", "
        and all(map(is_surname, (first, first + 1, first + 3)))
        for first in (name.start, name.start - 1, name.start - 3)
        if first >= 0
    )
