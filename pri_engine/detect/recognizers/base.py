"""The base of the built-in recognizers, and the way between hits and Presidio's results."""

from collections.abc import Iterable, Sequence
from typing import Any

from pri_engine.detect.base import Hit
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.passage import Passage
from pri_engine.detect.presidio_api import AnalysisExplanation, EntityRecognizer, RecognizerResult


class Recognizer(EntityRecognizer):  # type: ignore[misc]
    """A Presidio recognizer that reads a Passage. Its entities are attributes in upper case."""

    attributes: tuple[str, ...] = ()

    # The fast path skips a recognizer unless one of these two holds or `is_triggered` is true, so
    # `find` must then be sure to find nothing. A recognizer that sets none of them always runs.
    triggers: frozenset[str] = frozenset()
    """The text has a phrase with one of these tags."""
    fewest_digits: int | None = None
    """It has this many digits close together."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__([attribute.upper() for attribute in self.attributes], name=name)

    def load(self) -> None:
        """Word lists are read on first use."""

    def is_triggered(self, passage: Passage) -> bool:
        """A test that is much cheaper than `find`."""
        return False

    def find(self, passage: Passage) -> Iterable[Hit]:
        """Hits in the passage's normalised text. They may overlap."""
        raise NotImplementedError

    def hits(self, passage: Passage) -> list[Hit]:
        """Hits in the original text, without overlaps."""
        found = resolve_overlaps(self.find(passage))
        if not found or passage.source.keeps_offsets:
            return found
        restore = passage.source.original_span
        return [
            Hit(attribute, *restore(start, end), confidence, qualifiers)
            for attribute, start, end, confidence, qualifiers in found
        ]

    def analyze(self, text: str, entities: Sequence[str], nlp_artifacts: Any = None) -> list[Any]:
        return to_results(self, self.hits(Passage(text)), entities)


def to_results(recognizer: Any, hits: Iterable[Hit], entities: Sequence[str]) -> list[Any]:
    return [
        RecognizerResult(
            hit.attribute.upper(),
            hit.start,
            hit.end,
            hit.confidence,
            AnalysisExplanation(recognizer.name, hit.confidence),
            {
                RecognizerResult.RECOGNIZER_NAME_KEY: recognizer.name,
                RecognizerResult.RECOGNIZER_IDENTIFIER_KEY: recognizer.id,
                "qualifiers": hit.qualifiers,
            },
        )
        for hit in hits
        if not entities or hit.attribute.upper() in entities
    ]


def to_hit(result: Any) -> Hit:
    qualifiers = result.recognition_metadata.get("qualifiers", ())
    return Hit(result.entity_type.lower(), result.start, result.end, result.score, qualifiers)
