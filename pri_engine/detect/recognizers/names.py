"""People's names without a model: word lists propose, and the words around them decide."""

from pri_engine.detect.base import LABELLED, LIKELY, POSSIBLE, Hit
from pri_engine.detect.lexicon import derived, words
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.passage import Passage, shared
from pri_engine.detect.recognizers import name_context as context
from pri_engine.detect.recognizers.addresses import address_coverage
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.chinese_names import chinese_names
from pri_engine.detect.recognizers.localities import is_country
from pri_engine.detect.recognizers.name_runs import (
    PARTICLES,
    could_be_rare_first_name,
    is_in_code,
    names_a_thing,
    runs,
    without_leading_words,
    without_trailing_words,
)
from pri_engine.detect.recognizers.name_slots import labelled_names
from pri_engine.detect.recognizers.streets import STREET_WORDS
from pri_engine.detect.recognizers.wordkinds import (
    ENGLISH,
    EVERYDAY,
    FAMILY,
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
    is_given,
    place_key,
    word_kinds,
)

_BRANDS = words("brand")
_AMBIGUOUS = words("also_not_name")
_ONLY_IN_NAMES = frozenset(
    ("van", "von", "ten", "ter", "bin", "binti", "ibn")
)  # as good as an initial
_BEFORE_SOMEONE = frozenset(
    ("did", "does", "has", "is", "was", "with", "to", "for", "that", "if", "and")
)
_OTHER_MEANINGS = ("term:", "weak:", "label:", "nationality")


class NameRecognizer(Recognizer):
    def find(self, passage: Passage) -> list[Hit]:
        return names(passage)


@shared
def names(passage: Passage) -> list[Hit]:
    hits = [*labelled_names(passage), *chinese_names(passage)]
    addresses = address_coverage(passage)
    undecided = []
    for run in runs(passage):
        if addresses.holds(*passage.span(run.start, run.stop)):
            continue
        name, confidence = _judge(passage, run)
        if confidence:
            hits.append(Hit("name", *passage.span(name.start, name.stop), confidence))
        elif len(name) == 1 and not word_kinds(passage)[name.start] & FREQUENT:
            undecided.append(name.start)
    if not hits:
        return hits
    hits = [hit for hit in hits if not addresses.touches(hit.start, hit.end)]
    if undecided:  # "Okonjo" alone is a name once "Thaddeus Okonjo" is
        known = {passage.cased(i) for hit in hits for i in passage.tokens_in(hit.start, hit.end)}
        spans = (passage.span(i, i + 1) for i in undecided if passage.cased(i) in known)
        hits += [Hit("name", *span, POSSIBLE) for span in spans if not addresses.touches(*span)]
    return resolve_overlaps(hits)


def could_be_a_name(passage: Passage, name: range) -> bool:
    """False where a model's "person" is by our definitions something else."""
    kinds = word_kinds(passage)[name.start : name.stop]
    is_fragment = "-" in (passage.gaps[name.start], passage.gaps[name.stop]) and len(name) == 1
    if is_fragment or all(
        kind & NEVER or (kind & FREQUENT and not kind & POPULAR) for kind in kinds
    ):
        return False
    return not (
        is_in_code(passage, name)
        or names_a_thing(passage, name)
        or _means_something_else(passage, name)
        or context.is_spoken_of_as_business(passage, name)
        or context.is_named_like_a_firm(passage, name)
        or (len(name) == 1 and passage.words[name.start] in _BRANDS)
    )


def _judge(passage: Passage, run: range) -> tuple[range, float]:
    """The part of a run that could be a name, and how sure it is one; 0 if it is not."""
    nothing = range(0), 0.0
    if is_in_code(passage, run):
        return nothing
    if context.is_titled(passage, run.start) and _could_follow_title(passage, run.start):
        return without_trailing_words(passage, run), LABELLED
    whole = without_leading_words(passage, run)
    if not whole or names_a_thing(passage, whole):
        return nothing
    name = without_trailing_words(passage, whole)
    spelled_out = [index for index in name if len(passage.words[index]) > 1]
    parts = [i for i in spelled_out if passage.words[i] not in PARTICLES] or spelled_out[-1:]
    if not parts or _means_something_else(passage, name):
        return nothing
    if len(name) > 1:
        return name, _several(passage, name, parts)
    is_head_of_title = name != whole and is_cased(passage, name.start)  # "Victoria Line"
    if is_head_of_title and not is_german(passage, name.start):
        return nothing
    return name, _single(passage, name.start)


def _could_follow_title(passage: Passage, first: int) -> bool:
    kind = word_kinds(passage)[first]
    if "company" in passage.tags_at(first - 1):
        return False
    if passage.capitalised(first):
        return bool(kind & NAME) or not kind & FREQUENT or len(passage.words[first]) == 1
    return bool(kind & NAME) or not kind & EVERYDAY


def _means_something_else(passage: Passage, name: range) -> bool:
    """A religion, a language, a drug: capitalised, but no name."""
    term = passage.term_before.get(name.stop) or passage.term_at.get(name.start)
    if not term or term.stop < name.stop:
        return False
    kind = word_kinds(passage)[name.start]
    if term.first > name.start:  # "Mi DNI"
        return passage.cased(term.first).isupper() and not passage.cased(name.start).isupper()
    if not any(tag.startswith(_OTHER_MEANINGS) for tag in term.tags):
        return False
    return not (kind & GIVEN and context.is_greeted(passage, name.start))


def _single(passage: Passage, index: int) -> float:
    word, kind = passage.words[index], word_kinds(passage)[index]
    name = range(index, index + 1)
    if word in _BRANDS or is_country(passage, index, index + 1):
        return 0.0
    german = is_german(passage, index)
    is_word = bool(kind & (EVERYDAY if german or not kind & NAME else ENGLISH))
    is_first_name = kind & POPULAR_GIVEN or (kind & GIVEN and not is_word)
    if is_cased(passage, index):
        could_be = is_first_name or (not is_word and (kind & NAME or not german))
        could_be = could_be or (kind & POPULAR_FAMILY and not kind & FREQUENT)
        could_be = could_be or (not is_word and "relative" in passage.tags_before(index))
    else:
        could_be = (is_first_name or (kind & NAME and not is_word)) and not kind & FREQUENT
        could_be = could_be and len(word) > 2
        could_be = could_be or (not kind & EVERYDAY and context.is_booked_under(passage, index))
    if not could_be:
        return 0.0
    if context.is_introduced(passage, index):
        return LIKELY
    if len(word) < 2 or context.is_spoken_of_as_thing(passage, name):
        return 0.0
    if context.is_spoken_of_as_person(passage, name):
        return LIKELY
    is_place = word in derived("major_places" if kind & POPULAR else "places")
    if word in _AMBIGUOUS or len(word) < 3 or (is_place and not _is_surname_too(passage, index)):
        return 0.0
    return _single_without_context(passage, index, is_word=is_word, german=german)


def _is_surname_too(passage: Passage, index: int) -> bool:
    is_listed = word_kinds(passage)[index] & NAME and passage.words[index] not in derived(
        "major_places"
    )
    return bool(is_listed) and context.is_where_people_stand(passage, index)


def _single_without_context(passage: Passage, index: int, *, is_word: bool, german: bool) -> float:
    kind = word_kinds(passage)[index]
    if not is_cased(passage, index):
        is_plain = kind & POPULAR_GIVEN and not kind & EVERYDAY
        is_rare = (
            kind & (GIVEN | EVERYDAY) == GIVEN
            and _stands_in_prose(passage, index, index)
            and not context.is_named_like_a_firm(passage, range(index, index + 1))
        )
        length = len(passage.words[index])
        return POSSIBLE if (is_plain and length > 3) or (is_rare and length > 4) else 0.0
    if is_word:
        is_capital_free = index != passage.sentence(index).start or not kind & FREQUENT
        is_family_name = kind & POPULAR_FAMILY and context.is_where_people_stand(passage, index)
        is_name = (kind & POPULAR_GIVEN or is_family_name) and not german and is_capital_free
        return POSSIBLE if is_name else 0.0
    if context.is_named_like_a_firm(passage, range(index, index + 1)):
        return 0.0
    if kind & GIVEN:
        return LIKELY
    is_surname = kind & FAMILY or context.is_where_people_stand(passage, index)
    return POSSIBLE if is_surname and not german else 0.0


def _stands_in_prose(passage: Passage, first: int, last: int) -> bool:
    """Whether English words on both sides leave room for a person: "did ... ever call"."""
    after = passage.next_word(last + 1)
    goes_on = not after or word_kinds(passage)[last + 1] & (FREQUENT | FAMILY)
    return passage.previous_word(first) in _BEFORE_SOMEONE and bool(goes_on)


def _several(passage: Passage, name: range, parts: list[int]) -> float:
    kinds = word_kinds(passage)
    first, last = kinds[parts[0]], kinds[parts[-1]]
    as_person = context.is_introduced(passage, name.start) or context.is_spoken_of_as_person(
        passage, name
    )
    if _is_place_or_brand(passage, name, as_person=as_person):
        return 0.0
    if len(parts) == 1:
        return _with_initials(passage, name, parts[0])
    if not as_person and context.is_named_like_a_firm(passage, name):
        return 0.0
    inner = passage.words[name.start : name.stop]
    has_initial = any(len(word) == 1 or word in _ONLY_IN_NAMES for word in inner)
    is_listed = first & GIVEN and not first & POPULAR_FAMILY and last & FAMILY
    is_evident = is_given(first) or ((has_initial or is_listed) and not last & EVERYDAY)
    if is_evident and not as_person and context.is_spoken_of_as_business(passage, name):
        return 0.0
    if not (is_evident or as_person) and context.is_spoken_of_as_thing(passage, name, full=True):
        return 0.0
    if any(is_cased(passage, index) for index in parts):
        return _capitalised(passage, parts, supported=as_person or has_initial)
    return _caseless(passage, parts, supported=as_person or has_initial)


def _is_place_or_brand(passage: Passage, name: range, *, as_person: bool) -> bool:
    word, kind = passage.words[name.start], word_kinds(passage)[name.start]
    if (word in _BRANDS and not kind & GIVEN) or is_country(passage, name.start, name.stop):
        return True
    if as_person:
        return False
    if (
        passage.previous_word(name.start) in ("in", "near")
        and passage.words[name.stop - 1] in STREET_WORDS
    ):
        return True  # "in Shelly Park"
    if word in derived("major_places") and not kind & POPULAR_GIVEN:  # "Berlin Wall"
        return bool(word_kinds(passage)[name.stop - 1] & FREQUENT)
    return place_key(passage, name.start, name.stop) in derived("places")


def _capitalised(passage: Passage, parts: list[int], *, supported: bool) -> float:
    kinds = [word_kinds(passage)[index] for index in parts]
    first, last = kinds[0], kinds[-1]
    unusual = [not kind & EVERYDAY for kind in kinds]
    if is_given(first) and (is_family(last) or not first & last & ENGLISH):
        return LIKELY
    if is_german(passage, parts[0]):
        return POSSIBLE if unusual[0] and (is_family(last) or (supported and all(unusual))) else 0.0
    if not supported and any(
        passage.cased(i).isupper() and len(passage.words[i]) < 5 for i in parts
    ):
        return 0.0  # an acronym
    is_plausible = (
        (supported and (any(unusual) or first & NAME))
        or (first & GIVEN and unusual[-1])
        or (first & POPULAR_GIVEN and not first & FREQUENT)
        or (could_be_rare_first_name(passage, parts[0]) and (unusual[-1] or is_family(last)))
        or (unusual[0] and (is_family(last) or unusual[-1]))
        or (is_family(first) and not first & ENGLISH and last & NAME)
    )
    return POSSIBLE if is_plausible else 0.0


def _caseless(passage: Passage, parts: list[int], *, supported: bool) -> float:
    """In lower case or all capitals, only the lists and the wording are left to go by."""
    kinds = [word_kinds(passage)[index] for index in parts]
    first, last = kinds[0], kinds[-1]
    if is_given(first) and is_family(last):
        is_two_words = first & last & ENGLISH or (first & FREQUENT and not last & POPULAR_FAMILY)
        return LIKELY if supported or not is_two_words else 0.0
    unusual = [not kind & EVERYDAY for kind in kinds]
    is_listed = is_given(first) or is_family(last)
    is_long = all(len(passage.words[index]) > 3 for index in parts)
    if all(unusual):
        if first & NAME and _stands_in_prose(passage, parts[0], parts[-1]):
            is_listed = True
        is_full_name = is_long and is_listed and (len(parts) == 2 or is_given(first))
        return POSSIBLE if supported or is_full_name else 0.0
    return POSSIBLE if supported and is_listed and any(unusual) else 0.0


def _with_initials(passage: Passage, name: range, part: int) -> float:
    """ "J. Smith", "Maya O.", "van Gogh", "O'Brien"."""
    kind = word_kinds(passage)[part]
    if part == name.start:
        return _single(passage, part)
    if not is_cased(passage, part) or context.is_spoken_of_as_thing(passage, name):
        return 0.0
    is_surname = kind & POPULAR_FAMILY or not kind & EVERYDAY
    is_introduced = kind & NAME and context.is_introduced(passage, name.start)
    return POSSIBLE if is_surname or is_introduced else 0.0
