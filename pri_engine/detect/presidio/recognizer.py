"""The built-in detector in the form that a user's AnalyzerEngine takes."""

from collections.abc import Sequence
from functools import cache

from presidio_analyzer import AnalysisExplanation, EntityRecognizer, RecognizerResult

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.scanner import Scanner
from pri_engine.errors import ScanError

_scanner = cache(Scanner)


class UnpiiRecognizer(EntityRecognizer):  # type: ignore[misc]
    """One recognizer for all attributes, since they compete for the same stretch of text."""

    def __init__(self, language: str) -> None:
        super().__init__([name.upper() for name in ATTRIBUTES], supported_language=language)

    def load(self) -> None:
        """The detector loads on first use."""

    def analyze(
        self, text: str, entities: Sequence[str], nlp_artifacts: object = None
    ) -> list[RecognizerResult]:
        (findings,) = _scanner().scan([{"text": text}])
        if isinstance(findings, ScanError):
            raise findings
        return [
            RecognizerResult(
                finding.attribute.upper(),
                finding.start,
                finding.end,
                finding.confidence,
                AnalysisExplanation(self.name, finding.confidence),
                {
                    RecognizerResult.RECOGNIZER_NAME_KEY: self.name,
                    RecognizerResult.RECOGNIZER_IDENTIFIER_KEY: self.id,
                    "qualifiers": finding.qualifiers,
                },
            )
            for finding in findings
            if not entities or finding.attribute.upper() in entities
        ]
