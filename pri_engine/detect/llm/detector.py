"""The paper's first step: ask a model which personal data a record holds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pri_engine.detect.llm.cache import OffsetCache, cache_key
from pri_engine.detect.llm.chunks import SMALLEST_CHUNK, ChunkPart, chunks, halves, length
from pri_engine.detect.llm.client import ChatClient, CutShort, OverContext
from pri_engine.detect.llm.prompt import RESPONSE_FORMAT, messages, parse_reply
from pri_engine.detect.llm.quotes import Located, locate
from pri_engine.detect.llm.settings import LLMSettings
from pri_engine.errors import ScanError
from pri_engine.records.scores import Finding

# A model's own certainty is not asked for, as it is not calibrated.
_CONFIDENCE = 0.7

_Answer = list[Located] | ScanError


class LLMDetector:
    name = "llm"

    def __init__(self, settings: LLMSettings) -> None:
        self._settings = settings
        self._client = ChatClient(settings)
        self._cache = OffsetCache(settings.cache) if settings.cache else None
        self._too_long = math.inf
        """The shortest chunk that did not fit the server's context."""

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        records = [
            [
                (cache_key(self._request(chunk)), chunk)
                for chunk in chunks(fields, self._settings.chunk_chars)
            ]
            for fields in batch
        ]
        distinct = {key: chunk for record in records for key, chunk in record}
        pool = ThreadPoolExecutor(self._settings.concurrency)
        try:
            answers = dict(zip(distinct, pool.map(self._ask, distinct.items()), strict=True))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the queue
        return [self._findings(record, answers) for record in records]

    def _request(self, chunk: Sequence[ChunkPart]) -> dict[str, Any]:
        return {
            "model": self._settings.model,
            "messages": messages(chunk),
            "response_format": RESPONSE_FORMAT,
            "temperature": 0,
            # Room to quote a chunk of nothing but values; it also ends a model that loops.
            "max_tokens": min(4096, 256 + 2 * length(chunk)),
        }

    def _ask(self, entry: tuple[str, list[ChunkPart]]) -> _Answer:
        key, chunk = entry
        if self._cache and (known := self._cache.get(key)) is not None:
            return known
        try:
            found = self._read(chunk)
        except ScanError as error:
            return ScanError(f"LLM at {self._settings.host}: {error}")
        if self._cache:
            self._cache.put(key, found)
        return found

    def _read(self, chunk: Sequence[ChunkPart]) -> list[Located]:
        """What the server cannot take or answer whole is read in halves."""
        size = length(chunk)
        if size < self._too_long:
            try:
                return locate(parse_reply(self._client.complete(self._request(chunk))), chunk)
            except CutShort as error:
                if size <= SMALLEST_CHUNK:
                    raise
                if isinstance(error, OverContext):
                    self._too_long = min(self._too_long, size)
        found: set[Located] = set()
        for half in halves(chunk):
            for attribute, index, start, end in self._read(half):
                field, offset, _ = half[index]
                whole = [piece.field for piece in chunk].index(field)
                shift = offset - chunk[whole].offset
                found.add(Located(attribute, whole, start + shift, end + shift))
        return sorted(found)

    def _findings(
        self, record: Sequence[tuple[str, list[ChunkPart]]], answers: Mapping[str, _Answer]
    ) -> list[Finding] | ScanError:
        spans: set[tuple[str, str, int, int]] = set()
        for key, chunk in record:
            if isinstance(answer := answers[key], ScanError):
                return answer
            for attribute, index, start, end in answer:
                field, offset, _ = chunk[index]
                spans.add((field, attribute, offset + start, offset + end))
        return [
            Finding(
                attribute=attribute,
                field=field,
                start=start,
                end=end,
                confidence=_CONFIDENCE,
                detector=self.name,
            )
            for field, attribute, start, end in _outermost(spans)
        ]


def _outermost(spans: set[tuple[str, str, int, int]]) -> Iterator[tuple[str, str, int, int]]:
    """Leave out the halves of a value that a cut between chunks exposed."""
    kind, reach = ("", ""), 0
    for field, attribute, start, end in sorted(spans, key=lambda span: (*span[:3], -span[3])):
        if (field, attribute) != kind or end > reach:
            kind, reach = (field, attribute), end
            yield field, attribute, start, end
