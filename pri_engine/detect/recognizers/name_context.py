"""What the words around a possible name say about it."""

from pri_engine.detect.lexicon import words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.wordkinds import ENGLISH, GIVEN, word_kinds

_TITLES = words("title")
_GREETINGS = words("greeting")
_BEFORE = words("before_name")
_AFTER = words("after_name")
_LOCATIVES = words("locative")
_DETERMINERS = words("determiner")
_BUSINESS = words("business_word")
_THINGS = words("organisation", "named_thing")
_HE_OR_SHE = frozenset(("he", "she", "his", "her", "him"))
_WORKS = words("someones")
_TRAVEL = words("travel")
_WORK = frozenset(("work", "works", "worked", "working", "employed", "job", "arbeite", "arbeitet"))


def is_titled(passage: Passage, first: int) -> bool:
    """ "Mrs Kettering", "Dr. med. Weber"."""
    index = first - 1 - (passage.word(first - 1) in ("med", "ing"))
    title, gap = passage.word(index), passage.gaps[index + 1]
    if title not in _TITLES or gap not in (" ", ". ", "."):
        return False
    if gap != " " and len(title) > 4:
        return False
    if title in ("frau", "herr") and passage.word(index - 1) in ("eine", "die", "der", "ein"):
        return False
    is_unit_or_verb = title in ("ms", "hr", "fr", "miss", "rev", "lt")
    if is_unit_or_verb and (
        passage.word(index - 1).isdigit() or passage.cased(index) in ("MS", "HR")
    ):
        return passage.cased(first).isupper() and not word_kinds(passage)[first] & ENGLISH
    return not is_unit_or_verb or passage.capitalised(index) or (gap != " " and title == "ms")


def is_introduced(passage: Passage, first: int) -> bool:
    """ "Hi Freddy", "my son Lukas", "this is Dashiell", "Patient: Okafor"."""
    gap, before = passage.gaps[first], passage.word(first - 1)
    if before in _GREETINGS:
        return gap.strip(",!-\n ") == ""
    tags = passage.tags_before(first)
    if "person" in tags or "label:person" in tags:
        is_speaker = ":" in gap and before in (
            "customer",
            "user",
            "agent",
            "assistant",
            "caller",
            "subject",
        )
        return gap in (" ", ", ", ": ", " (") and not is_speaker
    if "introduction" in tags:
        return gap == " "
    if before in ("called", "named"):
        nearby = passage.terms_in(max(first - 5, 0), first)
        return bool(word_kinds(passage)[first] & GIVEN) or any("person" in t.tags for t in nearby)
    return gap == " " and before in _BEFORE


def is_spoken_of_as_person(passage: Passage, name: range) -> bool:
    """ "Okafor said", "Okafor's daughter", a speaker's tag, or a "he" or "she" soon after."""
    stop = name.stop
    gap, after = passage.gaps[stop], passage.word(stop)
    if gap in (" ", ", ") and after in _AFTER:
        return True
    if gap == "'" and after == "s":
        owned = frozenset().union(*(term.tags for term in passage.terms_in(stop + 1, stop + 3)))
        return "person" in owned or any(
            tag.startswith("label:") and tag not in ("label:other", "label:region", "label:date")
            for tag in owned
        )
    if (
        gap == " "
        and after in ("was", "is")
        and passage.word(stop + 1) in ("born", "diagnosed", "married")
    ):
        return True
    if name.start != passage.sentence(name.start).start:
        return False
    if gap.replace(" ", "").startswith(':"'):
        return True
    is_subject = gap == " " and not passage.word(stop).isdigit()
    return is_subject and not _HE_OR_SHE.isdisjoint(passage.words[stop : stop + 12])


def is_spoken_of_as_thing(passage: Passage, name: range, *, surely: bool = False) -> bool:
    """As a place, a company or a product. With `surely`, by wording that fits no person."""
    before, earlier = passage.previous_word(name.start), passage.word(name.start - 2)
    owns = passage.gaps[name.stop] == "'" and passage.word(name.stop) == "s"
    after = passage.next_word(name.stop + owns)
    if after in _BUSINESS and not (owns and after in ("account", "version", "website", "shirt")):
        if not surely or after not in ("version", "account"):
            return True
    if before in _BUSINESS or (
        before in ("of", "in", "von") and earlier in _BUSINESS - {"version", "account"}
    ):
        return True
    if before in ("at", "for", "bei") and earlier in _WORK and not owns:
        return not surely or before != "for"
    if surely:
        return before == "in" and not owns and "home" in passage.tags_before(name.start - 1)
    if after in _THINGS or after.isdigit():
        return True
    if owns:
        return False
    if before in ("to", "from", "of", "for", "von"):
        recent = passage.words[max(name.start - 4, 0) : name.start - 1]
        return not _TRAVEL.isdisjoint(recent)
    is_attribute = before == "the" and after in _WORKS
    return before in _LOCATIVES or (before in _DETERMINERS and not is_attribute)
