"""The filter, for a whole reply or one that comes in pieces."""

import re
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from os import PathLike

from pri_engine import lang
from pri_engine.detect.lexicon import is_ordinary_word
from pri_engine.errors import InputError
from pri_engine.guard.cases import guarded_values
from pri_engine.policy import load_policy
from pri_engine.request.cases import attributes_of
from pri_engine.request.sealing import CaseKey
from pri_engine.values import Occurrence, ValueIndex
from pri_engine.values.markup import outside_a_pair

# How much of what was already sent is searched again, as it can show whose a value is.
_LOOK_BACK = 100
_AFTER_AN_ARTICLE = re.compile(rf"\b{lang.pattern('values', 'article')} \Z", re.IGNORECASE)

_Place = tuple[int, int]


class Guard:
    """Built from request files, or folders from `select`. Threads may share one."""

    def __init__(
        self,
        cases: Iterable[str | PathLike[str]] | str | PathLike[str],
        *,
        policy: str | PathLike[str] | None = None,
        mask: str = "[removed]",
        key_file: str | PathLike[str] | None = None,
    ) -> None:
        """`key_file` opens purged cases. `policy` is for a request that uses its attributes."""
        paths = [cases] if isinstance(cases, str | PathLike) else list(cases)
        if not paths:  # most likely a pattern that matched no file
            raise InputError("Guard was given no request or case folder, so it would mask nothing")
        own_attributes = attributes_of(load_policy(policy)) if policy else []
        key = CaseKey(key_file) if key_file else None
        values = {pair for path in paths for pair in guarded_values(path, own_attributes, key)}
        self._index = ValueIndex(
            ((None, *pair) for pair in sorted(values)), doubtful=False, likely=True
        )
        self._mask = mask

    def filter(self, reply: str) -> str:
        """The reply, with those people's values masked."""
        return self._masked(reply, self._found(reply), 0, len(reply))

    def stream(self, chunks: Iterable[str | None]) -> Iterator[str]:
        """The same text as `filter` gives, each part as soon as nothing later can change it."""
        text, sent = "", 0
        for chunk in chunks:
            ready, text, sent = self._advance(text + (chunk or ""), sent)
            if ready:
                yield ready
        if sent < len(text):
            yield self._masked(text, self._found(text), sent, len(text))

    async def astream(self, chunks: AsyncIterable[str | None]) -> AsyncIterator[str]:
        """`stream`, for an asynchronous client."""
        text, sent = "", 0
        async for chunk in chunks:
            ready, text, sent = self._advance(text + (chunk or ""), sent)
            if ready:
                yield ready
        if sent < len(text):
            yield self._masked(text, self._found(text), sent, len(text))

    def _advance(self, text: str, sent: int) -> tuple[str, str, int]:
        """What can be sent now, the text to keep, and how much of that has then been sent."""
        cut = self._index.settled(text)
        if cut <= sent:
            return "", text, sent
        found = self._found(text)
        extents = _merged((one.start, one.end) for one in found)
        cut = max(sent, next((start for start, end in extents if start < cut < end), cut))
        dropped = outside_a_pair(text, cut - _LOOK_BACK) if cut > 2 * _LOOK_BACK else 0
        return self._masked(text, found, sent, cut), text[dropped:], cut - dropped

    def _found(self, text: str) -> list[Occurrence[None]]:
        return [one for one in self._index.find(text) if not _is_plain_wording(text, one)]

    def _masked(self, text: str, found: Iterable[Occurrence[None]], first: int, last: int) -> str:
        """The markup inside a value stays, so that tags, tables and JSON are still whole."""
        kept = []
        for start, end in _merged(piece for one in found for piece in one.pieces):
            if first < end <= last:
                kept.append(text[first:start])
                first = end
        return self._mask.join([*kept, text[first:last]])


def _merged(places: Iterable[_Place]) -> list[_Place]:
    """Values that overlap share one mask."""
    merged: list[_Place] = []
    for start, end in sorted(places):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _is_plain_wording(text: str, found: Occurrence[None]) -> bool:
    """Neither "the mark price" nor "rose" is a person."""
    spelling = text[found.start : found.end]
    if found.attribute != "name" or not spelling.islower():
        return False
    before = text[max(0, found.start - 12) : found.start]
    is_noun = spelling.isalpha() or bool(_AFTER_AN_ARTICLE.search(before))
    return is_noun and is_ordinary_word(spelling)
