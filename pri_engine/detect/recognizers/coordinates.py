"""A person's position, as coordinates."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import LABELLED, Hit
from pri_engine.detect.lexicon import cue_pattern, cues
from pri_engine.detect.passage import Passage, numbers
from pri_engine.detect.recognizers.people import is_person, person_near
from pri_engine.detect.slots import column_at

_LABEL = "label:precise_location"
_DEGREES = r"\d{1,3}° ?\d\d?(?:\.\d{1,6})?['′] ?(?:\d\d?(?:\.\d{1,4})?(?:\"|″|'') ?)?"
_DECIMAL = r"\.\d{3,15}"
_AFTER_LETTER = (
    rf"\d{{1,3}}(?:{_DECIMAL}°?|° ?\d\d?(?:\.\d{{1,6}})?(?:['′](?: ?[\d.]{{1,7}}(?:\"|″|''))?)?)"
)
_AXIS = rf"(?:\"?{cue_pattern('latitude', 'longitude')}\"?:?=? ?\"?)?"
_PAIR = re.compile(
    rf"(?<![\d.])(?:(?P<first>[-+]?\d{{1,3}}{_DECIMAL})°?(?: ?[ns]\b)?"
    rf"(?:\"|{cue_pattern('degree')})?"
    rf"(?:[,;/][ \n]{{0,9}}| | {cue_pattern('and')} ){_AXIS}"
    rf"(?P<second>[-+]?\d{{1,3}}{_DECIMAL})(?:°? ?[ew]\b|°)?(?!\d|\.\d|, ?-?\d+\.\d)"
    rf"|{_DEGREES}[ns],? ?{_DEGREES}[ewo]"
    rf"|\b[ns] ?{_AFTER_LETTER},? [ewo] ?{_AFTER_LETTER}"
    r"|-?\d\d?,\d{4,15}(?:; ?|,? )-?1?\d\d?,\d{4,15})"  # with decimal commas
)
_ONE_AXIS = re.compile(rf"[\"']? ?[:=]? ?[\"']?(-?\d{{1,3}}{_DECIMAL})")
_DEGREES_OR_DECIMALS = re.compile(r"°|\.\d{3}|,\d{4}")
_AXES = cues("latitude", "longitude", "degree")
_PLACING = cues("placing")
_LIES_AT = cues("lies_at")
_IT, _YOU = cues("it"), cues("you")


def find_coordinates(passage: Passage) -> Iterator[Hit]:
    if not numbers(passage) or not _DEGREES_OR_DECIMALS.search(passage.text):
        return
    for pair in _PAIR.finditer(passage.lower):
        if _is_on_earth(pair) and _places_a_person(passage, *pair.span()):
            yield Hit("precise_location", *pair.span(), LABELLED)
    for label in passage.having(_LABEL):
        if passage.words[label.stop - 1] in _AXES:
            value = _ONE_AXIS.match(passage.text, passage.ends[label.stop - 1])
            if value and _places_a_person(passage, *value.span(1)):
                yield Hit("precise_location", *value.span(1), LABELLED + 0.01)


def _is_on_earth(pair: re.Match[str]) -> bool:
    if not pair["first"]:
        return True
    smaller, larger = sorted(abs(float(pair[axis])) for axis in ("first", "second"))
    return smaller <= 90 and 1 < larger <= 180


def _places_a_person(passage: Passage, start: int, end: int) -> bool:
    if _LABEL in (column_at(passage, start) or ()):
        return True
    first = passage.tokens_in(start, end).start
    earlier = range(max(first - 14, 0), first)
    is_labelled = any(_LABEL in term.tags for term in passage.terms_in(earlier.start, first))
    words = passage.words[earlier.start : first]
    if not is_labelled and _PLACING.isdisjoint(words):
        return False
    sentence = range(max(passage.sentence(first).start, earlier.start), first)
    if any(is_person(passage, index, loosely=True) for index in sentence):
        return True
    is_about_a_thing = len(sentence) > 2 and not _LIES_AT.isdisjoint(words[-len(sentence) :])
    if is_about_a_thing and passage.words[sentence.start] not in _IT:
        return False
    return is_labelled or person_near(passage, first) or not _YOU.isdisjoint(words)
