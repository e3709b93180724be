"""The default detector: Presidio's recognizers, ours, the tagger, and a policy's patterns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType

from pri_engine.detect.base import BUILT_IN, LABELLED, Hit
from pri_engine.detect.document import Document
from pri_engine.detect.merge import Coverage, resolve_overlaps
from pri_engine.detect.passage import Passage
from pri_engine.detect.presidio.without_models import import_presidio
from pri_engine.detect.recognizers import RECOGNIZERS
from pri_engine.detect.recognizers.policy import PolicyRecognizer
from pri_engine.detect.tagger.hits import tagged_hits
from pri_engine.detect.tagger.spans import Tag, network, tag
from pri_engine.errors import ScanError
from pri_engine.records.scores import Finding

_GROUP_SIZE = 20_000  # characters


class BuiltInDetector:
    name = BUILT_IN

    def __init__(
        self,
        patterns: Mapping[str, Sequence[str]] = MappingProxyType({}),
        redefined: Collection[str] = (),
    ) -> None:
        """An attribute in `redefined` is found by its `patterns` alone."""
        self._redefined = redefined
        # Before any fork, so that workers share them.
        network()
        import_presidio()
        self._policy = [PolicyRecognizer(name, own) for name, own in patterns.items() if own]

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        return [
            self._findings(document, hits)
            for group in _groups(batch)
            for document, hits in zip(group, _recognize(group), strict=True)
        ]

    def _findings(self, document: Document, recognized: list[Hit]) -> list[Finding] | ScanError:
        hits = [hit for hit in recognized if hit.attribute not in self._redefined]
        try:
            hits = self._with_policy_hits(hits, document) if self._policy else hits
        except ScanError as too_slow:  # if it were raised, the scanner would try the record again
            return too_slow
        return document.findings(hits, self.name)

    def _with_policy_hits(self, hits: list[Hit], document: Document) -> list[Hit]:
        """A policy's identifier replaces a guess at the same text, but never a labelled value."""
        own = [
            hit._replace(start=hit.start + offset, end=hit.end + offset)
            for offset, value in document.values()
            for recognizer in self._policy
            for hit in recognizer.hits(value)
        ]
        claimed = Coverage((hit.start, hit.end) for hit in own)
        same = {hit[:3] for hit in own}
        kept = [
            hit
            for hit in hits
            if hit[:3] not in same
            and (hit.confidence >= LABELLED or not claimed.holds(hit.start, hit.end))
        ]
        return sorted([*own, *kept], key=lambda hit: hit.start)


def _recognize(group: Sequence[Document]) -> Iterator[list[Hit]]:
    passages = [Passage(document.text) for document in group]
    tags = tag(passages)
    for passage, own in zip(passages, tags, strict=True):
        passage.name_tokens = {one.token for one in own if one.attribute == "name"}
    by_format: list[list[Hit]] = [[] for _ in passages]
    for find, name in RECOGNIZERS.items():  # one at a time keeps its code in the CPU's cache
        for hits, found in zip(by_format, map(find, passages), strict=True):
            for hit in found:
                hits.append(hit if hit.recognizer else hit._replace(recognizer=name))
    return map(_joined, passages, tags, by_format)


def _joined(passage: Passage, tags: list[Tag], by_format: list[Hit]) -> list[Hit]:
    """Hits in the original text. Where both claim a stretch of it, a format beats the tagger."""
    hits = resolve_overlaps(by_format)
    if tags:
        hits = resolve_overlaps([*hits, *tagged_hits(passage, tags, hits)])
    if not hits or passage.source.keeps_offsets:
        return hits
    restore = passage.source.original_span
    places = ((hit, *restore(hit.start, hit.end)) for hit in hits)
    return resolve_overlaps(hit._replace(start=start, end=end) for hit, start, end in places)


def _groups(batch: Sequence[Mapping[str, str]]) -> Iterator[list[Document]]:
    """Short records are read side by side; a long one on its own, to bound the memory."""
    group: list[Document] = []
    size = 0
    for document in map(Document, batch):
        if group and size + len(document.text) > _GROUP_SIZE:
            yield group
            group, size = [], 0
        group.append(document)
        size += len(document.text)
    if group:
        yield group
