"""Proposes stretches of words that could be a name, and trims what is not part of one."""

import re
from collections.abc import Iterator

from pri_engine.detect.lexicon import derived, is_han, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    EVERYDAY,
    FAMILY,
    FOREIGN,
    FREQUENT,
    GIVEN,
    NAME,
    NEVER,
    POPULAR,
    POPULAR_FAMILY,
    POPULAR_GIVEN,
    is_cased,
    is_family,
    is_german,
    place_key,
    word_kinds,
)

TITLES = words("title")
PARTICLES = words("particle")
LONGEST_NAME = 7  # tokens

_PREFIXED_NAME = re.compile(r"(?:Ma?c|Fitz|Van|[DLJTKS][aeiou]|Sha)[A-Z][a-z]+")
_JOINERS = PARTICLES | words("name_suffix")
_ONLY_AFTER_PARTICLE = frozenset(("der", "den", "das", "do", "zu"))
_THINGS = words("organisation", "named_thing")
_LANDSCAPE = frozenset(("plaza", "bridge", "tower", "river", "valley", "bay", "beach", "mountain"))
_THINGS_THOUGH_SURNAMES = frozenset(("street", "church", "temple"))
_TITLES_THOUGH_SURNAMES = frozenset(("lord", "pastor", "dame"))
_NOT_FIRST_NAMES = words("business_word", "named_thing", "organisation")
_LEGAL_FORMS = frozenset(("inc", "llc", "ltd", "co", "sons", "company", "associates", "partners"))


def runs(passage: Passage) -> Iterator[range]:
    text, starts = passage.text, passage.starts
    kinds = word_kinds(passage)
    stop = 0
    for first, kind in enumerate(kinds):
        if kind & NEVER or first < stop:
            continue
        is_capitalised = text[starts[first]].isupper()
        if kind & ENGLISH and not kind & POPULAR and not is_capitalised:
            continue
        if not _could_be_part(passage, first, first):
            continue
        stop = _run_stop(passage, first)
        if is_capitalised:
            is_plain_word = bool(kind & ENGLISH) and not kind & (GIVEN | POPULAR)
        else:
            is_plain_word = bool(kind & FREQUENT) or not kind & NAME
        is_announced = passage.word(first - 1) in TITLES or first in passage.term_before
        if stop > first + 1 or not is_plain_word or is_announced:
            yield range(first, stop)


def _could_be_part(passage: Passage, index: int, first: int) -> bool:
    word, kind = passage.words[index], word_kinds(passage)[index]
    if len(word) == 1 and word.isalpha() and not is_han(word):
        return _is_initial(passage, index, first)
    if kind & NEVER or (word in TITLES and (index == first or word not in _TITLES_THOUGH_SURNAMES)):
        return False
    if index > first and passage.gaps[index + 1].startswith(":") and passage.tags_at(index):
        return False  # the next key of a form
    if passage.capitalised(index):
        return passage.capitalised(first)
    if passage.capitalised(first):  # only "Sung-min"
        is_syllable = len(word) <= 2 or (len(word) <= 4 and not kind & FREQUENT)
        return passage.gaps[index] == "-" and is_syllable
    if not kind & EVERYDAY or kind & POPULAR_GIVEN:
        return True
    return bool(kind & POPULAR_FAMILY) and (index > first or not kind & FREQUENT)


def _is_initial(passage: Passage, index: int, first: int) -> bool:
    gap = passage.gaps[index + 1]
    if passage.gaps[index] == "'" or gap not in (" ", ". ", ".", "'"):
        return False
    if passage.words[index] in ("a", "i") and gap != ". ":
        is_between = first < index < len(passage.words) - 1 and gap == " "
        return (
            is_between
            and passage.capitalised(index)
            and is_cased(passage, index + 1)
            and not word_kinds(passage)[index + 1] & FREQUENT
        )
    return passage.capitalised(index) == passage.capitalised(first)


def _run_stop(passage: Passage, first: int) -> int:
    stop = first + 1
    for index in range(first + 1, min(first + LONGEST_NAME, len(passage.words))):
        gap, word = passage.gaps[index], passage.words[index]
        follows_initial = len(passage.words[index - 1]) == 1 and gap in (". ", ".", "'")
        is_ticket = gap == "/" and _is_shouted_name(passage, index - 1, index)
        if gap not in (" ", "-", "") and not (follows_initial or is_ticket):
            break
        if _could_be_part(passage, index, first):
            stop = index + 1
        elif word not in PARTICLES or (word in _ONLY_AFTER_PARTICLE and stop == index):
            break
    return stop


def _is_shouted_name(passage: Passage, *parts: int) -> bool:
    """ "OKAFOR/MAYA", but not "HTTP/HTTPS"."""
    kinds = [word_kinds(passage)[index] for index in parts]
    return (
        all(passage.cased(index).isupper() and len(passage.words[index]) > 2 for index in parts)
        and any(kind & NAME for kind in kinds)
        and not any(kind & FREQUENT and not kind & POPULAR for kind in kinds)
    )


def without_leading_words(passage: Passage, run: range) -> range:
    """Drops the first word of "Producer James Sparks" or "Will Maya Okafor come?"."""
    while run and _is_leading_word(passage, run):
        if len(run) > 1 and place_key(passage, run.start, run.stop) in derived("places"):
            return range(0)
        run = run[1:]
    return run


def _is_leading_word(passage: Passage, run: range) -> bool:
    kinds = word_kinds(passage)
    word, kind = passage.words[run.start], kinds[run.start]
    if "person" in passage.tags_at(run.start) and not kind & POPULAR_GIVEN:
        return True
    if len(word) == 1 or not kind & EVERYDAY or (word in PARTICLES and len(run) > 1):
        return False
    if word in ("will", "may"):
        sentence = passage.sentence(run.start)
        if run.start == sentence.start and "?" in passage.gaps[sentence.stop]:
            return True
    if kind & POPULAR_GIVEN or (kind & FAMILY and (len(run) == 1 or not kind & ENGLISH)):
        return False
    if len(run) > 1 and passage.gaps[run.start + 1] == "-" and kind & NAME:
        return False
    if len(run) == 2 and could_be_rare_first_name(passage, run.start):
        return bool(kinds[run.start + 1] & ENGLISH) and not is_family(kinds[run.start + 1])
    before_full_name = len(run) > 2 and kinds[run.start + 1] & GIVEN
    if not kind & GIVEN or not kind & FREQUENT:
        return not kind & GIVEN
    return bool(before_full_name) or run.start == passage.sentence(run.start).start


def could_be_rare_first_name(passage: Passage, index: int) -> bool:
    """Parents take first names from rare nouns: Wren, Temperance, Juniper."""
    kind = word_kinds(passage)[index]
    is_inflected = passage.words[index].endswith(("ing", "ed", "ly", "s", "er", "ize", "ise", "al"))
    is_rare_word = kind & ENGLISH and not kind & FREQUENT and not is_inflected
    has_other_sense = passage.tags_at(index) or passage.words[index] in _NOT_FIRST_NAMES
    return bool(is_rare_word) and is_cased(passage, index) and not has_other_sense


def without_trailing_words(passage: Passage, run: range) -> range:
    stop = next((i for i in run[1:] if _is_trailing_word(passage, run, i)), run.stop)
    while stop > run.start + 1 and passage.cased(stop - 1) in PARTICLES:
        stop -= 1
    return range(run.start, stop)


def _is_trailing_word(passage: Passage, run: range, index: int) -> bool:
    word, kind = passage.words[index], word_kinds(passage)[index]
    if len(word) == 1 or word in _JOINERS or is_family(kind) or kind & POPULAR_GIVEN:
        return False
    if not is_cased(passage, index):
        is_acronym = len(word) < 5 and passage.capitalised(index) and is_cased(passage, run.start)
        return is_acronym or (bool(kind & EVERYDAY) and passage.gaps[index] != "-")
    before = passage.words[index - 1]
    is_second = index == run.start + 1 or len(before) == 1 or before in PARTICLES
    if is_second or "-" in (passage.gaps[index], passage.gaps[index - 1]):
        is_whole_line = passage.sentence(index) == run
        is_joined = before in PARTICLES or is_whole_line or _follows_plain_first_name(passage, run)
        return bool(kind & (FREQUENT | FOREIGN)) and not kind & NAME and not is_joined
    return bool(kind & EVERYDAY) and (bool(kind & FREQUENT) or not kind & NAME)


def _follows_plain_first_name(passage: Passage, run: range) -> bool:
    """Any word can be a surname: "Tony Warmer". But "Victoria Line" is named after a place."""
    kind = word_kinds(passage)[run.start]
    is_plain = kind & POPULAR_GIVEN and not kind & (FREQUENT | FOREIGN)
    has_other_sense = passage.words[run.start] in derived("major_places") or passage.tags_at(
        run.start + 1
    )
    return (
        len(run) == 2
        and bool(is_plain)
        and not has_other_sense
        and not is_german(passage, run.start)
    )


def is_in_code(passage: Passage, run: range) -> bool:
    """Part of an identifier, a path, a handle or a call."""
    before, after = passage.gaps[run.start], passage.gaps[run.stop]
    if before == "/" or after == "/":  # but a ticket writes "OKAFOR/MAYA"
        return not passage.cased(run.start).isupper()
    previous, following = passage.word(run.start - 1), passage.word(run.stop)
    return (
        (before in ("", ".") and bool(previous) and not is_han(previous))
        or (after in ("", ".", "_", "@", "=", "://") and bool(following) and not is_han(following))
        or (after == "-" and following.isdigit())
        or before.endswith(("@", "#", "$", "<", "</", "_", "\\", "//", "`"))
        or (after.startswith("(") and not following.isdigit() and not is_han(following))
        or any(_is_written_like_code(passage, index) for index in run)
    )


def _is_written_like_code(passage: Passage, index: int) -> bool:
    """ "DatasetDict", "PostgreSQL"; but not "McGugan" or "DeShawn"."""
    written = passage.cased(index)
    if passage.gaps[index] == "" and index > 0 and not is_han(passage.words[index - 1]):
        return True
    if written.islower() or written.istitle() or written.isupper():
        return False
    return not _PREFIXED_NAME.fullmatch(written)


def names_a_thing(passage: Passage, name: range) -> bool:
    """A listed company, or a name that ends in "Inc", "Hospital" or "Award"."""
    if "company" in passage.tagged and any(
        "company" in term.tags and term.stop > name.start
        for term in passage.terms_in(name.start - 2, name.stop)
    ):
        return True
    opening = passage.words[name.start]
    if opening in _THINGS and not word_kinds(passage)[name.start] & NAME and len(opening) > 6:
        return True  # "Finanzamt München"
    for index in name[1:]:
        word = passage.words[index]
        is_only_given = word_kinds(passage)[name.start] & (NAME | EVERYDAY) == GIVEN
        surnames = FAMILY if is_only_given and word in _LANDSCAPE else POPULAR_FAMILY
        is_surname = len(name) == 2 and word_kinds(passage)[index] & surnames
        if word in _THINGS and (not is_surname or word in _THINGS_THOUGH_SURNAMES):
            return True
    after = name.stop + (passage.word(name.stop) == "and")
    if passage.gaps[name.stop] == ". " and passage.word(name.stop - 1) in ("jr", "sr"):
        return passage.word(name.stop) in _THINGS and passage.capitalised(name.stop)
    is_joined = after > name.stop or passage.gaps[name.stop] in (", ", " & ")
    return is_joined and passage.word(after) in _LEGAL_FORMS and passage.capitalised(after)
