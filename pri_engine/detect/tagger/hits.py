"""Turns the network's tags into hits, around what the format rules have already claimed."""

import re
from collections.abc import Iterator, Sequence

from pri_engine import lang
from pri_engine.detect.base import CERTAIN, LABELLED, Hit, child_qualifiers
from pri_engine.detect.merge import Coverage
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.localities import is_country, read_locality
from pri_engine.detect.tagger.features import TRAITS
from pri_engine.detect.tagger.spans import Tag, TaggedTokens, spans
from pri_engine.detect.wordkinds import ENGLISH, FAMILY, GIVEN, NEVER, word_kind
from pri_engine.values.number_words import number_at

_RECOGNIZER = "tagger"
# An attribute needs one span this likely. Its doubtful spans then cannot flag a clean record.
_SURE = 0.7
_SURE_OF_A_NAME = 0.75  # span F1 is the same as at 0.7, and fewer clean records are flagged
_LEAST_CONFIDENCE = 0.5
_EXAMPLE = re.compile(rf"\b{lang.pattern('tagger', 'example')}[\w ,'\"]*\Z")
_EXAMPLE_REACH = 30  # characters
_OLDEST = 120
_NO_TRAIT = lang.words("tagger", "no_trait")
_INFANT_UNITS = lang.words("tagger", "infant_unit")


def tagged_hits(passage: Passage, tags: Sequence[Tag], claimed: Sequence[Hit]) -> Iterator[Hit]:
    if claimed:
        taken = Coverage((hit.start, hit.end) for hit in claimed)
        tags = [tag for tag in tags if not taken.touches(*passage.span(tag.token, tag.token + 1))]
    tags = [tag for tag in tags if tag.attribute != "name" or not _is_next_key(passage, tag.token)]
    found = list(_with_whole_names(passage, list(spans(passage, tags))))
    sure = {span.attribute for span in found if _is_sure(passage, span)}
    for span in found:
        if span.attribute not in sure:
            continue
        confidence = min(max(round(span.probability, 2), _LEAST_CONFIDENCE), CERTAIN)
        start, end = passage.span(span.tokens.start, span.tokens.stop)
        hit = Hit(span.attribute, start, end, confidence, recognizer=_RECOGNIZER)
        if span.attribute == "age":
            yield from _age(passage, span, hit)
        elif span.attribute != "region":
            yield hit
        elif _is_a_home(passage, span.tokens):
            yield hit
            codes = _postal_codes(passage, span.tokens)
            yield from (code._replace(recognizer=_RECOGNIZER) for code in codes)


def _is_next_key(passage: Passage, token: int) -> bool:
    """The "Phone" of "Okafor, Maya Phone: none"."""
    term = passage.term_at.get(token)
    return bool(
        term
        and passage.gaps[token] == " "
        and passage.gaps[term.stop].startswith(":")
        and any(tag.startswith("label:") for tag in term.tags)
    )


def _is_a_home(passage: Passage, place: range) -> bool:
    """Not a country, nor an example such as a tool's "e.g. San Francisco, CA"."""
    start = passage.starts[place.start]
    is_example = _EXAMPLE.search(passage.lower, max(start - _EXAMPLE_REACH, 0), start)
    return not is_example and not is_country(passage, place.start, place.stop)


def _is_sure(passage: Passage, span: TaggedTokens) -> bool:
    """Whoever writes capitals and full stops would not spell the name Wolf as "wolf"."""
    first = span.tokens.start
    if span.attribute in TRAITS and _NO_TRAIT.issuperset(passage.words[i] for i in span.tokens):
        return False
    if span.attribute == "name" and len(span.tokens) == 1 and not passage.capitalised(first):
        sentence = passage.sentence(first)
        ending = passage.gaps[sentence.stop].rstrip()
        is_careful = passage.capitalised(sentence.start) and ending in (".", "?")
        if is_careful and word_kind(passage.words[first]) & (ENGLISH | NEVER) == ENGLISH:
            return False
    return span.probability >= (_SURE_OF_A_NAME if span.attribute == "name" else _SURE)


def _with_whole_names(passage: Passage, found: list[TaggedTokens]) -> Iterator[TaggedTokens]:
    """ "Tory Halpen" and "Bernhard Linke" are names, and say nothing of a party."""
    index = 0
    while index < len(found):
        pair = found[index : index + 2]
        tokens = range(pair[0].tokens.start, pair[-1].tokens.stop)
        if (
            len(pair) == len(tokens) == 2
            and [span.attribute for span in pair].count("name") == 1
            and any(span.attribute in TRAITS for span in pair)
            and passage.gaps[tokens[1]] == " "
            and all(map(passage.capitalised, tokens))
            and all(
                word_kind(passage.words[span.tokens.start]) & listed or span.attribute == "name"
                for span, listed in zip(pair, (GIVEN, FAMILY), strict=True)
            )
        ):
            yield TaggedTokens("name", tokens, max(span.probability for span in pair))
            index += 2
        else:
            yield pair[0]
            index += 1


def _age(passage: Passage, span: TaggedTokens, hit: Hit) -> Iterator[Hit]:
    first = span.tokens.start
    count, number = number_at(passage.words[first : first + 3])
    stop = first + count
    if number is not None and number <= _OLDEST:
        years = 0 if passage.next_word(stop) in _INFANT_UNITS else number
        yield hit._replace(end=passage.ends[stop - 1], qualifiers=child_qualifiers(years))


def _postal_codes(passage: Passage, place: range) -> Iterator[Hit]:
    """ "80331 München", "Dayton, OH 45419"."""
    before = passage.previous_word(place.start)
    if before.isdigit() and len(before) == 5:
        yield Hit("postal_code", *passage.span(place.start - 1, place.start), LABELLED)
    for hit in read_locality(passage, place.start, is_place=True):
        is_year = hit.end - hit.start == 4 and passage.text.startswith(("19", "20"), hit.start)
        if hit.attribute == "postal_code" and not is_year:
            yield hit
