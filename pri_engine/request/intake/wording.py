"""A letter as sentences of known phrases. lang/en/intake.txt explains the tags."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import regex

from pri_engine.ownership.wording import SENTENCE_END
from pri_engine.request.phrases import Phrase, best_language, read_phrases
from pri_engine.request.reply.wording import DEFAULT_LANGUAGE

Header = Literal["sender", "recipient", "other"]

TOPICS = ("ownership", "intake")
_HEADERS: tuple[Header, ...] = ("sender", "recipient", "other")
_LINE = regex.compile(r"[^\n]*\S[^\n]*")
_LABEL = regex.compile(r"[>\s*]*([\p{L} -]{1,12}?)[ *\u00a0]*[:：]")
_MARKER = regex.compile(r"^[>\s]*[-_=—]{2}|[:：]\s*$")
_WORDS_BETWEEN = 3


@dataclass(frozen=True)
class Mail:
    """One message. A letter holds several if it forwards or quotes others."""

    text: str
    """The whole letter, of which `start` and `end` count the characters."""
    start: int
    end: int

    @cached_property
    def language(self) -> str:
        return best_language(self.text[self.start : self.end], TOPICS, DEFAULT_LANGUAGE)

    @cached_property
    def lines(self) -> list[tuple[int, int]]:
        return [line.span() for line in _LINE.finditer(self.text, self.start, self.end)]

    @cached_property
    def headers(self) -> dict[tuple[int, int], Header]:
        kinds = {line: _header_of(self.text[slice(*line)]) for line in self.lines}
        return {line: kind for line, kind in kinds.items() if kind}

    @cached_property
    def sentences(self) -> list[list[Phrase]]:
        stops = {stop.end() for stop in SENTENCE_END.finditer(self.text, self.start, self.end)}
        # "Art. 17" and "geb. Weber" end no sentence.
        stops -= {at for one in self.phrases for at in range(one.start + 1, one.end)}
        stops -= {one.end + 2 for one in self.phrases if one.has("former")}
        stops |= {at for line in self.headers for at in line}
        edges = pairwise(sorted({self.start, *stops, self.end}))
        return [sentence for edge in edges if (sentence := self.between(*edge))]

    def between(self, start: int, end: int) -> list[Phrase]:
        """The phrases that start there."""
        first, after = (bisect_left(self.phrases, at, key=lambda p: p.start) for at in (start, end))
        return self.phrases[first:after]

    def sentence_at(self, position: int) -> list[Phrase]:
        at = bisect_right(self.sentences, position, key=lambda sentence: sentence[0].start)
        return self.sentences[at - 1] if at else []

    @cached_property
    def phrases(self) -> list[Phrase]:
        """The tag `kin` marks a relative who is someone's: "my son", "the mother of"."""
        read = read_phrases(self.text, TOPICS, self.language, self.start, self.end)
        return [
            one._replace(tags=one.tags | {"kin"}) if _is_kin(read, at) else one
            for at, one in enumerate(read)
        ]

    def header_at(self, position: int) -> Header | None:
        return next((kind for (a, b), kind in self.headers.items() if a <= position < b), None)


def mails_in(letter: str) -> list[Mail]:
    starts, has_body, was_quoted = [0], False, False
    for line in _LINE.finditer(letter):
        header, is_quoted = _header_of(line[0]), line[0].lstrip().startswith(">")
        is_marker = _MARKER.search(line[0]) and any(
            one.has("passed_on") for one in read_phrases(line[0], TOPICS, None)
        )
        if has_body and (is_marker or header == "sender" or is_quoted != was_quoted):
            starts.append(line.start())
            has_body = False
        has_body |= not (header or is_marker)
        was_quoted = is_quoted
    return [Mail(letter, start, end) for start, end in pairwise([*starts, len(letter)])]


def names_a_right(sentence: list[Phrase]) -> bool:
    return any(tag.startswith("right:") for one in sentence for tag in one.tags)


def speaks_of_data(sentence: list[Phrase], owner: Literal["my", "third"]) -> bool:
    """As in "my personal data", but not in "my son's data" or "the data of my son"."""
    for at, one in enumerate(sentence):
        if owner == "my" and one.has("about_me"):
            return True
        for following in sentence[at + 1 : at + 2 + _WORDS_BETWEEN] if one.has(owner) else ():
            if following.has("data"):
                return True
            if following.has("kin", "represents", "my", "your", "third"):
                break
    return False


def _is_kin(phrases: list[Phrase], at: int) -> bool:
    before, after = phrases[max(0, at - 2) : at], phrases[at + 1 : at + 2]
    if not phrases[at].has("relative") or any(one.has("your", "greeting") for one in before):
        return False
    is_someones = any(one.has("whose", "genitive", "i_am") for one in before)
    return is_someones or any(one.has("of") for one in after)


def _header_of(line: str) -> Header | None:
    label = _LABEL.match(line)
    phrases = read_phrases(label[1], TOPICS, None) if label else []
    kinds = (kind for kind in _HEADERS if len(phrases) == 1 and phrases[0].has(f"header:{kind}"))
    return next(kinds, None)
