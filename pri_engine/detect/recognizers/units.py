"""What an address has beside its street and number: a house letter, a floor, a flat."""

import re
from functools import cache
from typing import NamedTuple

from pri_engine.detect.lexicon import cue_pattern, words_anywhere, words_in
from pri_engine.detect.passage import Passage
from pri_engine.lang import any_of

_LEADING_REACH = 24  # characters


class _Patterns(NamedTuple):
    house_letter: re.Pattern[str]
    trailing: re.Pattern[str]
    leading: re.Pattern[str]


@cache
def _patterns(languages: tuple[str, ...]) -> _Patterns:
    names = any_of(words_in(languages, "unit", "unit_maybe"))
    unit = rf"(?:{names}(?:\.? #?|\.?#?(?=\d))|#)(?:\d{{1,5}}[a-z]?|[a-z]\d{{0,4}})\b"
    ordinal = rf"\d{{1,2}}(?:\.?(?:{cue_pattern('ordinal', 'floor_ordinal')}|°)|\.)"
    floors = [rf"{ordinal} ?{any_of(words_anywhere('floor'))}\b"]
    if doors := words_in(languages, "door"):  # "4.º B", "3.º andar, Esq.", "bajo A"
        door = rf"(?:{any_of(doors)}\b(?: (?-i:[A-H])\b)?|(?-i:[A-H])\b)"
        floor = r"\d{1,2}\.?[oa°]"
        floors += [rf"{floor}[ .-]{{0,2}}{door}", rf"{floor}(?!\w)", rf"\d{{1,2}} ?{door}"]
        floors.append(rf"{any_of(doors)}\b(?: (?-i:[A-H])\b)?(?=[.,\n]|$)")
    suffix = any_of(words_anywhere("house_suffix"))
    return _Patterns(
        re.compile(
            rf"(?:-{suffix}\b| {suffix}\b(?=[,.\n]|$| \d)|[a-z]\b| [a-h](?=,)"
            r"|[-/](?:\d{1,4}[a-z]?|[a-z]\d?)\b){1,3}",
            re.IGNORECASE,
        ),
        re.compile(
            rf"(?:\.?(?:,?[ \n]{{1,6}}| - )(?:> ?)?(?:{'|'.join([unit, *floors])})){{1,4}}",
            re.IGNORECASE,
        ),
        re.compile(rf"\b{unit},? \Z", re.IGNORECASE),
    )


def with_units(passage: Passage, street: range) -> tuple[int, int]:
    """The street's characters, with the house letter and the flat or floor on either side."""
    patterns, text = _patterns(passage.languages), passage.text
    start, end = passage.span(street.start, street.stop)
    if passage.words[street[-1]].isdigit() and (letter := patterns.house_letter.match(text, end)):
        end = letter.end()
    if units := patterns.trailing.match(text, end):
        end = units.end()
    if not passage.listed("unit").isdisjoint(
        passage.words[max(street.start - 3, 0) : street.start]
    ):
        for edge in passage.starts[street.start : street.start + 2]:
            if unit := patterns.leading.search(text, max(edge - _LEADING_REACH, 0), edge):
                return unit.start(), end
    return start, end
