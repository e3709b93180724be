"""Which labels each token may have. A set that labels only names says little about the rest."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pri_engine.detect.document import Document
from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.features import LABELS, TRAITS
from pri_engine.detect.wordkinds import EVERYDAY, FREQUENT, POPULAR_GIVEN, word_kinds
from pri_engine.values.number_words import number_at
from tools.tagger.examples import WORDS, Case, Mark

_INDEX = {label: index for index, label in enumerate(LABELS)}
_NEAR_AGE = re.compile(WORDS["near_age"])
_HANDLE = re.compile(r"@ ?\w+")
_TWEETS = ("en-btc", "en-wnut")
UNKNOWN = -1


class Targets(NamedTuple):
    allowed: NDArray[np.bool_]
    """Tokens by labels."""
    opens_span: NDArray[np.int8]
    """1 or 0 within a span, else UNKNOWN."""


def targets(case: Case, document: Document, passage: Passage) -> Targets:
    allowed = np.zeros((len(passage.words), len(LABELS)), bool)
    allowed[:, 0] = True
    opens = np.full(len(passage.words), UNKNOWN, np.int8)
    if case.labelled is not None:
        for tokens, attribute in _unlabelled(case, passage):
            allowed[tokens.start : tokens.stop, _INDEX[attribute]] = True
        for tokens, attribute in _reviewed_traits(case, passage):
            allowed[tokens.start : tokens.stop] = np.arange(len(LABELS)) == _INDEX[attribute]
    offsets = dict(zip(case.fields, (start for start, _ in document.values()), strict=True))
    origins = passage.starts
    if not passage.source.keeps_offsets:
        origins = [passage.source.original_span(start, start + 1)[0] for start in origins]
    for mark in case.marks:
        if mark.attribute not in _INDEX:
            continue
        span = range(offsets[mark.field] + mark.start, offsets[mark.field] + mark.end)
        inside = list(range(bisect_left(origins, span.start), bisect_left(origins, span.stop)))
        if not span:  # it may stand anywhere
            inside = list(range(len(origins)))
        allowed[inside, _INDEX[mark.attribute]] = True
        is_deity = case.labelled and mark.attribute == "name" and _is_deity(passage, inside)
        if is_deity:
            allowed[inside] = np.arange(len(LABELS)) == 0
        elif mark.mode != "?" and (core := _core(case, mark, passage, inside)):
            allowed[core] = np.arange(len(LABELS)) == _INDEX[mark.attribute]
            if core == inside:
                opens[core] = [1] + [0] * (len(core) - 1)
            else:
                opens[[token for token in core if token - 1 in core]] = 0
        if mark.attribute == "age" and span:  # ours is the number alone
            allowed[[i for i in inside if not _is_number(passage.words[i])], 0] |= bool(
                case.labelled
            )
    return Targets(allowed, opens)


@cache
def _reviewed(section: str) -> frozenset[str]:
    text = Path(__file__).with_name("personal_traits.txt").read_text(encoding="utf-8")
    lines = text.partition(f"[{section}]\n")[2].partition("\n\n")[0].splitlines()
    listed = (line.split(": ") for line in lines)
    return frozenset(f"{name}-{number}" for name, numbers in listed for number in numbers.split())


def _reviewed_traits(case: Case, passage: Passage) -> Iterator[tuple[range, str]]:
    for first, stop, tags in passage.terms if case.id in _reviewed("sure") else ():
        for role, _, trait in (tag.partition(":") for tag in sorted(tags)):
            if trait in TRAITS and role in ("term", "fact"):
                yield range(first, stop), trait


def _core(case: Case, mark: Mark, passage: Passage, tokens: list[int]) -> list[int]:
    """The case reports' spans take in verbs and articles, which need not be tagged."""
    if case.labelled is None or mark.attribute == "name":
        return tokens
    if mark.attribute == "age":
        return [token for token in tokens if _is_number(passage.words[token])]
    kinds = word_kinds(passage)
    rare = [i for i in tokens if not kinds[i] & FREQUENT or "term:health" in passage.tags_at(i)]
    return rare or tokens


def _is_deity(passage: Passage, tokens: list[int]) -> bool:
    return len(tokens) == 1 and passage.words[tokens[0]] in WORDS["deities"]


@cache
def _is_number(word: str) -> bool:
    return word.isdigit() or number_at([word])[1] is not None


def _unlabelled(case: Case, passage: Passage) -> Iterator[tuple[range, str]]:
    """Tokens that could be a value which this set does not label. All others are none."""
    assert case.labelled is not None
    yield from ((tokens, "name") for tokens in _possible_names(case, passage))
    if "medical_record_number" in case.labelled:  # clinical cases, with only identifiers labelled
        yield from (
            (range(len(passage.words)), one) for one in ("health", "age", "gender", "region")
        )
    is_report = "health" in case.labelled
    if not case.marks and (is_report or passage.listed("pronoun").isdisjoint(passage.words)):
        return
    if case.corpus not in _TWEETS or case.id in _reviewed("sure") | _reviewed("unsure"):
        yield from _possible_traits(passage)
    for term in passage.having("home"):
        yield range(term.stop, term.stop + 5), "region"
    for index in compress(count(), map(_is_number, passage.words)):
        nearby = " ".join(passage.words[max(index - 2, 0) : index + 4])
        if _NEAR_AGE.search(nearby) or "(" in passage.gaps[index]:
            yield range(index, index + 1), "age"


def _possible_names(case: Case, passage: Passage) -> Iterator[range]:
    for handle in _HANDLE.finditer(passage.text):
        yield passage.tokens_in(*handle.span())
    if case.corpus in _TWEETS:  # whose labellers often passed over a first name
        for index, kind in enumerate(word_kinds(passage)):
            if kind & POPULAR_GIVEN and (passage.capitalised(index) or not kind & EVERYDAY):
                yield range(index, index + 1)
    if "street_address" in (case.labelled or ()):  # dialogues, with artists and doctors in them
        kinds = word_kinds(passage)
        for index in range(1, len(kinds)):
            if passage.capitalised(index) or not kinds[index] & EVERYDAY:
                yield range(index, index + 1)


def _possible_traits(passage: Passage) -> Iterator[tuple[range, str]]:
    for first, stop, tags in passage.terms:
        for role, _, trait in (tag.partition(":") for tag in tags):
            if trait not in TRAITS:
                continue
            is_said = not passage.listed("copula").isdisjoint(
                passage.words[max(first - 3, 0) : first]
            )
            is_said |= f"link:{trait}" in passage.tags_before(first)
            if role in ("term", "fact") or (role == "weak" and is_said):
                yield range(first, stop), trait
            elif role == "lead":
                yield range(stop, stop + 4), trait
