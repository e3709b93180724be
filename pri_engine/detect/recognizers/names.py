"""People's names without a model: word lists propose, and the words around them decide."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, LIKELY, POSSIBLE, Hit
from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers.addresses import address_coverage
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.chinese_names import chinese_names
from pri_engine.detect.recognizers.localities import is_country
from pri_engine.detect.recognizers.name_context import (
    is_introduced,
    is_spoken_of_as_person,
    is_spoken_of_as_thing,
    is_titled,
)
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    FAMILY,
    FREQUENT,
    GERMAN,
    GIVEN,
    NAME,
    NEVER,
    POPULAR_FAMILY,
    POPULAR_GIVEN,
    is_german,
    place_key,
    word_kinds,
)
from pri_engine.detect.slots import Slot, slots

_TITLES = words("title")
_PARTICLES = words("particle")
_SUFFIXES = words("name_suffix")
_THINGS = words("organisation", "named_thing")
_BRANDS = words("brand")
_AMBIGUOUS = words("also_not_name")
_EVERYDAY = ENGLISH | GERMAN
_POPULAR = POPULAR_GIVEN | POPULAR_FAMILY
_IN_CODE_BEFORE = re.compile(r"[@/\\_#$=.<]\Z")
_IN_CODE_AFTER = re.compile(r"[@_\\(=]|[./]\Z")
_LONGEST = 7  # tokens


class NameRecognizer(Recognizer):
    attributes = ("name",)

    def find(self, passage: Passage) -> list[Hit]:
        return names(passage)


@shared
def names(passage: Passage) -> list[Hit]:
    hits = [*_in_slots(passage), *chinese_names(passage)]
    undecided = []
    for run in _runs(passage):
        name, confidence = _judge(passage, run)
        if confidence:
            hits.append(Hit("name", *passage.span(name.start, name.stop), confidence))
        elif name:
            undecided.append(name)
    if hits and undecided:  # "Okonjo" alone is a name once "Thaddeus Okonjo" is
        known = {passage.cased(i) for hit in hits for i in passage.tokens_in(hit.start, hit.end)}
        hits += [
            Hit("name", *passage.span(name.start, name.stop), POSSIBLE)
            for name in undecided
            if len(name) == 1 and passage.cased(name.start) in known
            if not word_kinds(passage)[name.start] & FREQUENT
        ]
    addresses = address_coverage(passage)
    return resolve_overlaps(hit for hit in hits if not addresses.touches(hit.start, hit.end))


def _runs(passage: Passage) -> Iterator[range]:
    """Stretches of words that could be parts of one name."""
    kinds = word_kinds(passage)
    text, starts = passage.text, passage.starts
    stop = 0
    for first, kind in enumerate(kinds):
        if kind & NEVER or first < stop:
            continue
        if kind & ENGLISH and not kind & _POPULAR and not text[starts[first]].isupper():
            continue
        if _could_be_part(passage, first, first):
            stop = _run_stop(passage, first)
            yield range(first, stop)


def _could_be_part(passage: Passage, index: int, first: int) -> bool:
    word, kind = passage.words[index], word_kinds(passage)[index]
    if len(word) == 1 and word.isalpha() and word < "\u2e80":
        return _is_initial(passage, index, first)
    if kind & NEVER or word in _TITLES:
        return False
    if passage.gaps[index + 1].startswith(":") and passage.tags_at(index) and index > first:
        return False
    if passage.capitalised(index):
        return passage.capitalised(first)
    if index > first and passage.capitalised(first) and first != passage.sentence(first).start:
        return False
    if index > first and passage.capitalised(first):
        return False
    return not kind & _EVERYDAY or bool(
        kind & _POPULAR and (index > first or not kind & FREQUENT or kind & POPULAR_GIVEN)
    )


def _is_initial(passage: Passage, index: int, first: int) -> bool:
    gap = passage.gaps[index + 1]
    if passage.gaps[index] == "'" or gap not in (" ", ". ", ".", "'"):
        return False
    if passage.words[index] in ("a", "i") and gap != ". ":
        is_between = index > first and index + 1 < len(passage.words) and gap == " "
        return is_between and _is_rare_name(passage, index + 1) and passage.capitalised(index)
    return passage.capitalised(index) == passage.capitalised(first)


def _is_rare_name(passage: Passage, index: int) -> bool:
    return not word_kinds(passage)[index] & FREQUENT and passage.capitalised(index)


def _run_stop(passage: Passage, first: int) -> int:
    stop = index = first + 1
    while index < min(first + _LONGEST, len(passage.words)):
        gap, word = passage.gaps[index], passage.words[index]
        after_initial = len(passage.words[index - 1]) == 1
        if gap not in (" ", "-", "") and not (after_initial and gap in (". ", ".", "'")):
            break
        if _could_be_part(passage, index, first):
            stop = index + 1
        elif word not in _PARTICLES or (
            word in ("der", "den", "das", "do", "zu") and stop == index
        ):
            break
        index += 1
    return stop


def _judge(passage: Passage, run: range) -> tuple[range, float]:
    """The part of a run that is a name, and how sure that is; 0 if it is none."""
    nothing = range(0), 0.0
    if _is_in_code(passage, run):
        return nothing
    if is_titled(passage, run.start) and "company" not in passage.tags_at(run.start - 1):
        name = _without_trailing_words(passage, run, keep=1)
        is_word = (
            word_kinds(passage)[run.start] & _EVERYDAY and not word_kinds(passage)[run.start] & NAME
        )
        if not is_word or (
            passage.capitalised(run.start) and not word_kinds(passage)[run.start] & FREQUENT
        ):
            return name, LABELLED
    name = _without_leading_words(passage, run)
    if not name or _names_a_thing(passage, name):
        return nothing
    name = _without_trailing_words(passage, name, keep=1)
    parts = [i for i in name if len(passage.words[i]) > 1 and passage.words[i] not in _PARTICLES]
    parts = parts or [i for i in name if len(passage.words[i]) > 1]
    if not parts or any(_is_listed_otherwise(passage, index, name) for index in parts[:1]):
        return nothing
    if len(parts) == 1 and len(name) == 1:
        if (
            name.stop < run.stop
            and not is_german(passage, name.start)
            and passage.capitalised(name.start)
            and not passage.cased(name.start).isupper()
        ):
            return nothing
        return name, _single(passage, name.start)
    return name, _several(passage, name, parts)


def _is_in_code(passage: Passage, run: range) -> bool:
    before, after = passage.gaps[run.start], passage.gaps[run.stop]
    glued_before = run.start > 0 and (
        before in ("", ".", "/") or before.endswith(("_", "\\", "//"))
    )
    glued_after = run.stop < len(passage.words) and after in ("", ".", "/", "_", "@", "=", "://")
    if before == "/" or after == "/":  # "OKAFOR/MAYA" on a ticket, or a path
        return not passage.cased(run.start).isupper()
    is_han = (before == "" and not passage.word(run.start - 1).isascii()) or (
        after == "" and not passage.word(run.stop).isascii()
    )
    return (
        ((glued_before or glued_after) and not is_han)
        or before.endswith(("@", "#", "$", "<", "</"))
        or after.startswith("(")
    )


def _without_leading_words(passage: Passage, run: range) -> range:
    """ "Producer James Sparks", "Yesterday Maya", "Will Maya Okafor come?"."""
    kinds = word_kinds(passage)
    first = run.start
    while first < run.stop:
        kind, word = kinds[first], passage.words[first]
        opens_sentence = first == passage.sentence(first).start
        is_role = "person" in passage.tags_at(first) and not kind & POPULAR_GIVEN
        if len(word) == 1 or not (is_role or kind & _EVERYDAY):
            break
        if (
            word in ("will", "may")
            and opens_sentence
            and "?" in passage.gaps[passage.sentence(first).stop]
        ):
            first += 1
            continue
        is_verb = (
            kind & FREQUENT
            and first + 1 < run.stop
            and kinds[first + 1] & GIVEN
            and run.stop - first > 2
        )
        if not is_role and (
            kind & POPULAR_GIVEN
            or (kind & GIVEN and not is_verb and not (opens_sentence and kind & FREQUENT))
        ):
            break
        if not is_role and kind & FAMILY and (len(run) == 1 or not kind & ENGLISH):
            break
        if not is_role and place_key(passage, first, run.stop) in derived("places"):
            return range(0)
        first += 1
    return range(first, run.stop)


def _without_trailing_words(passage: Passage, run: range, keep: int) -> range:
    kinds = word_kinds(passage)
    for index in range(run.start + keep, run.stop):
        kind, word = kinds[index], passage.words[index]
        is_second = index == run.start + 1 or len(passage.words[index - 1]) == 1
        is_cased = passage.capitalised(index) and not passage.cased(index).isupper()
        everyday = FREQUENT | GERMAN if is_second and is_cased else _EVERYDAY
        is_named = kind & (_POPULAR if not is_cased or not is_second else NAME) or (
            kind & NAME and not kind & ENGLISH
        )
        if (
            kind & everyday
            and not is_named
            and len(word) > 1
            and word not in _PARTICLES | _SUFFIXES
        ):
            run = range(run.start, index)
            break
    while (
        len(run) > 1
        and passage.words[run.stop - 1] in _PARTICLES
        and not passage.capitalised(run.stop - 1)
    ):
        run = run[:-1]
    return run


def _names_a_thing(passage: Passage, name: range) -> bool:
    if any(
        "company" in passage.tags_at(index)
        for index in range(name.start - 1, name.stop)
        if passage.term_at.get(index) and passage.term_at[index].stop > name.start
    ):
        return True
    last = name.stop - 1
    if any(
        passage.words[i] in _THINGS
        and not (
            i == last
            and word_kinds(passage)[i] & POPULAR_FAMILY
            and len(name) == 2
            and passage.words[i] not in ("street", "church", "temple")
        )
        for i in name[1:]
    ):
        return True
    return passage.gaps[name.stop] in (", ", " & ") and passage.word(name.stop) in (
        "inc",
        "llc",
        "ltd",
        "co",
        "sons",
    )


def _is_listed_otherwise(passage: Passage, index: int, name: range) -> bool:
    """A religion, a language, a drug: capitalised, but no name."""
    term = passage.term_at.get(index)
    if not term or term.stop < name.stop:
        return False
    is_other = any(tag.startswith(("term:", "weak:", "label:", "nationality")) for tag in term.tags)
    return is_other and not (
        word_kinds(passage)[index] & POPULAR_GIVEN
        and len(name) == 1
        and is_introduced(passage, index)
    )


def _is_cased(passage: Passage, index: int) -> bool:
    """Whether the capital letter means something."""
    return passage.capitalised(index) and not passage.cased(index).isupper()


def _single(passage: Passage, index: int) -> float:
    word, kind = passage.words[index], word_kinds(passage)[index]
    name = range(index, index + 1)
    german = is_german(passage, index)
    everyday = kind & (_EVERYDAY if german or not kind & NAME else ENGLISH)
    cased = _is_cased(passage, index)
    if word in _BRANDS or is_country(passage, index, index + 1):
        return 0.0
    is_given = kind & POPULAR_GIVEN or (kind & GIVEN and not everyday)
    if is_introduced(passage, index) and (is_given or (cased and not everyday and not german)):
        return LIKELY if is_given or word not in derived("places") else 0.0
    if is_spoken_of_as_thing(passage, name):
        return 0.0
    if is_spoken_of_as_person(passage, name):
        if cased and (is_given or not everyday or (kind & POPULAR_FAMILY and not kind & FREQUENT)):
            return LIKELY if kind & NAME or not german else 0.0
        if kind & NAME and not everyday and len(word) > 2:
            return POSSIBLE
    if (
        word in _AMBIGUOUS
        or len(word) < 3
        or word in derived("major_places" if kind & POPULAR_GIVEN else "places")
    ):
        return 0.0
    if not cased:
        return POSSIBLE if kind & POPULAR_GIVEN and not kind & _EVERYDAY and len(word) > 3 else 0.0
    if everyday:
        mid_sentence = index != passage.sentence(index).start
        return (
            POSSIBLE
            if kind & POPULAR_GIVEN and not german and (mid_sentence or not kind & FREQUENT)
            else 0.0
        )
    if kind & GIVEN:
        return LIKELY
    return POSSIBLE if kind & FAMILY and not german else 0.0


def _several(passage: Passage, name: range, parts: list[int]) -> float:
    kinds = word_kinds(passage)
    first, last = kinds[parts[0]], kinds[parts[-1]]
    cased = any(_is_cased(passage, index) for index in parts)
    has_initial = any(len(passage.words[index]) == 1 for index in name)
    as_person = is_introduced(passage, name.start) or is_spoken_of_as_person(passage, name)
    if not as_person and place_key(passage, name.start, name.stop) in derived("places"):
        return 0.0
    if is_country(passage, name.start, name.stop) or (
        passage.words[parts[0]] in _BRANDS and not first & GIVEN
    ):
        return 0.0
    if len(parts) == 1:
        return _with_initials(passage, name, parts[0])
    is_given = first & POPULAR_GIVEN or (first & GIVEN and not first & ENGLISH)
    is_family = last & POPULAR_FAMILY or (last & NAME and not last & ENGLISH)
    both_everyday = first & ENGLISH and last & ENGLISH
    if is_given and is_family and (cased or not both_everyday or as_person):
        if not cased and first & FREQUENT and not last & POPULAR_FAMILY and not as_person:
            return 0.0
        return 0.0 if is_spoken_of_as_thing(passage, name, surely=True) else LIKELY
    if is_spoken_of_as_thing(passage, name, surely=bool(is_given)) and not as_person:
        return 0.0
    unusual = [not kinds[index] & _EVERYDAY for index in parts]
    if not cased:
        is_long = all(len(passage.words[index]) > 3 for index in parts)
        if all(unusual) and ((is_long and (is_given or is_family)) or as_person or has_initial):
            return POSSIBLE
        return POSSIBLE if as_person and any(unusual) and (is_given or is_family) else 0.0
    if is_given and not (first & ENGLISH and last & ENGLISH) or (has_initial and any(unusual)):
        return LIKELY
    if is_german(passage, name.start):
        return POSSIBLE if unusual[0] and (is_family or (as_person and all(unusual))) else 0.0
    if as_person or (first & GIVEN and unusual[-1]) or (unusual[0] and (is_family or unusual[-1])):
        return POSSIBLE
    return POSSIBLE if first & FAMILY and not first & ENGLISH and last & NAME else 0.0


def _with_initials(passage: Passage, name: range, part: int) -> float:
    """ "J. Smith", "Maya O.", "van Gogh", "O'Brien"."""
    kind = word_kinds(passage)[part]
    if not _is_cased(passage, part):
        return 0.0
    if part == name.start:
        return _single(passage, part)
    is_family = kind & POPULAR_FAMILY or not kind & _EVERYDAY
    return POSSIBLE if is_family and not is_spoken_of_as_thing(passage, name) else 0.0


def _in_slots(passage: Passage) -> Iterator[Hit]:
    """Values of "Name:", "first_name" and "My name is"."""
    keyed_roles = [slot for slot in slots(passage, "person") if slot.kind == "key"]
    for slot in [*slots(passage, "name"), *keyed_roles]:
        name = _slot_value(passage, slot)
        if name and _fills_slot(passage, slot, name):
            yield Hit("name", *passage.span(name.start, name.stop), LABELLED)


def _slot_value(passage: Passage, slot: Slot) -> range:
    tokens = passage.tokens_in(slot.start, slot.end)
    kinds = word_kinds(passage)
    first = tokens.start
    while first < tokens.stop - 1 and passage.words[first] in _TITLES:
        first += 1
    stop = first
    for index in range(first, min(tokens.stop, first + _LONGEST)):
        word, gap = passage.words[index], passage.gaps[index]
        is_inverted = (
            gap == ", " and slot.kind == "key" and index == first + 1 and tokens.stop - index <= 2
        )
        after_initial = gap in (". ", ".", "'") and len(passage.word(index - 1)) == 1
        if index > first and gap not in (" ", "-") and not (is_inverted or after_initial):
            break
        if index > first and (
            word in _PARTICLES or (len(word) == 1 and word.isalpha() and word != "i")
        ):
            continue
        if kinds[index] & NEVER and not (
            len(word) == 1 and passage.gaps[index + 1] in (". ", ".", "'")
        ):
            break
        if index > first and passage.capitalised(first) and not passage.capitalised(index):
            break
        if (
            index > first
            and not _is_cased(passage, index)
            and kinds[index] & _EVERYDAY
            and not kinds[index] & NAME
        ):
            break
        stop = index + 1
    return range(first, stop)


def _fills_slot(passage: Passage, slot: Slot, name: range) -> bool:
    kinds = [word_kinds(passage)[index] for index in name if len(passage.words[index]) > 1]
    if (
        not kinds
        or _is_in_code(passage, range(name.stop - 1, name.stop))
        and passage.gaps[name.stop] in ("_", ".", "@", "", "/")
        and name.stop < len(passage.words)
    ):
        return False
    if _names_a_thing(passage, name) or passage.words[name.start] in _BRANDS and len(name) == 1:
        return False
    label = slot.label
    is_bare = passage.words[label.first] in ("name", "names") and label.stop - label.first == 1
    is_owned = passage.word(label.first - 1) in ("my", "his", "her", "your", "mein", "ihr", "sein")
    is_known = any(kind & _POPULAR or (kind & NAME and not kind & ENGLISH) for kind in kinds)
    is_unusual = all(not kind & _EVERYDAY for kind in kinds)
    if is_owned or (not is_bare and "label:name" in label.tags):
        is_whole_key = slot.kind == "key" and passage.ends[name.stop - 1] >= slot.end
        is_proper = _is_cased(passage, name.start) and (
            slot.kind != "answer" or bool(kinds[0] & NAME)
        )
        return (
            is_unusual
            or is_whole_key
            or is_proper
            or bool(kinds[0] & POPULAR_GIVEN or (is_known and not kinds[0] & FREQUENT))
        )
    if slot.kind != "key" and (
        passage.word(label.stop) == "of"
        or place_key(passage, name.start, name.stop) in derived("places")
    ):
        return False
    if all(kind & NAME or not kind & _EVERYDAY for kind in kinds) and is_known:
        return len(kinds) > 1 or not kinds[0] & FREQUENT or bool(kinds[0] & POPULAR_GIVEN)
    return is_unusual and passage.capitalised(name.start) and (len(kinds) > 1 or slot.kind == "key")
