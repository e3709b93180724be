"""Runs the network over passages of any length, and reads spans from its probabilities."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.features import LABELS, Tokens, read_tokens
from pri_engine.detect.tagger.network import Floats, Network

_LEAST_PROBABILITY = 0.5  # of a token
_LEAST_FOR_A_REPEATED_NAME = 0.05
_WINDOW = 2048  # tokens; bounds the memory, and keeps the work in the CPU's cache
_MARGIN = 128

network = cache(Network)


class Tag(NamedTuple):
    """One token that the network takes for part of a value."""

    token: int
    attribute: str
    probability: float
    opens_span: bool


class TaggedTokens(NamedTuple):
    attribute: str
    tokens: range
    probability: float


class _Window(NamedTuple):
    passage: int
    tokens: Tokens
    first: int
    own: range
    """The tokens that it answers for. The rest are context."""


def tag(passages: Sequence[Passage], using: Network | None = None) -> list[list[Tag]]:
    using = using or network()
    tags: list[list[Tag]] = [[] for _ in passages]
    for windows in _batches(passages, using):
        logits = using.logits([window.tokens for window in windows])
        ends = np.cumsum([len(window.tokens.opens_sentence) for window in windows]).tolist()
        current = 0
        for candidate in _candidates(logits):
            while candidate.token >= ends[current]:
                current += 1
            window = windows[current]
            token = window.first + candidate.token - (ends[current - 1] if current else 0)
            if token in window.own:
                tags[window.passage].append(Tag(token, *candidate[1:]))
    return list(map(_accepted, passages, tags))


def _batches(passages: Sequence[Passage], using: Network) -> Iterator[list[_Window]]:
    batch: list[_Window] = []
    size = 0
    for index, passage in enumerate(passages):
        tokens, count = read_tokens(passage, using.are_words), len(passage.words)
        for start in range(0, count, _WINDOW):
            own, first = range(start, min(start + _WINDOW, count)), max(start - _MARGIN, 0)
            part = tokens if count <= _WINDOW else tokens.part(first, own.stop + _MARGIN)
            batch.append(_Window(index, part, first, own))
            size += len(own)
            if size >= _WINDOW:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _candidates(logits: Floats) -> Iterator[Tag]:
    odds = np.exp(logits[:, :-1] - logits[:, :-1].max(axis=1, keepdims=True))
    something = 1 - odds[:, 0] / odds.sum(axis=1)
    rows = np.flatnonzero(something >= _LEAST_FOR_A_REPEATED_NAME)
    attributes = [LABELS[label + 1] for label in odds[rows, 1:].argmax(axis=1).tolist()]
    opens = (logits[rows, -1] > 0).tolist()
    return map(Tag, rows.tolist(), attributes, something[rows].tolist(), opens)


def _accepted(passage: Passage, candidates: list[Tag]) -> list[Tag]:
    """The likely tags. "Okonjo" alone needs less once "Thaddeus Okonjo" is a name."""
    names = {
        word
        for token, attribute, probability, _ in candidates
        if attribute == "name" and probability >= _LEAST_PROBABILITY
        if len(word := passage.cased(token)) > 2
    }
    return [
        candidate
        for candidate in candidates
        if candidate.probability >= _LEAST_PROBABILITY
        or (candidate.attribute == "name" and passage.cased(candidate.token) in names)
    ]


def spans(passage: Passage, tags: Sequence[Tag]) -> Iterator[TaggedTokens]:
    """Joins neighbouring tags of one attribute, within one field and one sentence."""
    first = 0
    for stop, last in enumerate(tags, 1):
        following = tags[stop] if stop < len(tags) else None
        if (
            following
            and (following.token, following.attribute) == (last.token + 1, last.attribute)
            and not following.opens_span
            and not _is_break(passage, following.token)
        ):
            continue
        probability = fmean(one.probability for one in tags[first:stop])
        yield TaggedTokens(last.attribute, range(tags[first].token, last.token + 1), probability)
        first = stop


def _is_break(passage: Passage, token: int) -> bool:
    """A line break is none, since a value may be wrapped."""
    gap = passage.gaps[token]
    return "\f" in gap or ("." in gap and passage.sentence(token).start == token)
