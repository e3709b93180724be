"""The default detector: Presidio recognizers, run directly or through an AnalyzerEngine."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from pri_engine.detect.base import LABELLED, Hit, failure
from pri_engine.detect.dispatch import Dispatch
from pri_engine.detect.document import Document
from pri_engine.detect.merge import Coverage, resolve_overlaps
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers import built_in_recognizers
from pri_engine.detect.recognizers.base import to_hit
from pri_engine.detect.recognizers.policy import PolicyRecognizer
from pri_engine.errors import ScanError
from pri_engine.scores import Finding

_GROUP_SIZE = 20_000  # characters


class PresidioDetector:
    """The fast path: one tokenisation per record, and only the recognizers that it triggers."""

    name = "presidio"

    def __init__(self, patterns: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        self._dispatch = Dispatch(built_in_recognizers())
        self._policy = [PolicyRecognizer(name, own) for name, own in patterns.items() if own]

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        return [outcome for group in _groups(batch) for outcome in self._detect_group(group)]

    def _detect_group(self, group: list[Document]) -> list[list[Finding] | ScanError]:
        try:
            recognized = self._recognize([document.text for document in group])
        except Exception as error:
            if len(group) == 1:
                return [failure(self.name, error)]
            return [outcome for document in group for outcome in self._detect_group([document])]
        return list(map(self._findings, group, recognized))

    def _recognize(self, texts: Sequence[str]) -> list[list[Hit]]:
        return self._dispatch.hits([Passage(text) for text in texts])

    def _findings(self, document: Document, recognized: list[Hit]) -> list[Finding] | ScanError:
        try:
            hits = resolve_overlaps(recognized)
            if self._policy:
                hits = self._with_policy_hits(hits, document)
            return document.findings(hits, self.name)
        except Exception as error:
            return failure(self.name, error)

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


class PlainPresidioDetector(PresidioDetector):
    """The plain path, which the fast one must match: every recognizer, run by Presidio."""

    def __init__(self, patterns: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        super().__init__(patterns)
        self._analyzer = analyzer_engine()

    def _recognize(self, texts: Sequence[str]) -> list[list[Hit]]:
        return [list(map(to_hit, self._analyzer.analyze(text, language="en"))) for text in texts]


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


def analyzer_engine() -> Any:
    """A stock AnalyzerEngine that holds the built-in recognizers and needs no language model."""
    import spacy
    from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    tokenizer = spacy.blank("en")
    nlp_engine = SpacyNlpEngine()
    nlp_engine.nlp = {"en": tokenizer}  # being loaded, it never downloads a model
    registry = RecognizerRegistry(recognizers=built_in_recognizers())
    return AnalyzerEngine(registry=registry, nlp_engine=nlp_engine)
