"""The default detector: Presidio recognizers, run directly or through an AnalyzerEngine."""

from collections.abc import Iterable, Mapping, Sequence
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


class PresidioDetector:
    """The fast path: one tokenisation per record, and only the recognizers that it triggers."""

    name = "presidio"

    def __init__(self, patterns: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        self._dispatch = Dispatch(built_in_recognizers())
        self._policy = [PolicyRecognizer(name, own) for name, own in patterns.items() if own]

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        return [self._detect_one(fields) for fields in batch]

    def _detect_one(self, fields: Mapping[str, str]) -> list[Finding] | ScanError:
        try:
            document = Document(fields)
            hits = resolve_overlaps(self._recognize(document.text))
            if self._policy:
                hits = self._with_policy_hits(hits, document)
            return document.findings(hits, self.name)
        except Exception as error:
            return failure(self.name, error)

    def _recognize(self, text: str) -> Iterable[Hit]:
        passage = Passage(text)
        return [hit for each in self._dispatch.triggered_by(passage) for hit in each.hits(passage)]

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

    def _recognize(self, text: str) -> Iterable[Hit]:
        return map(to_hit, self._analyzer.analyze(text, language="en"))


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
