"""Runs the detectors over a batch of records and merges what they find."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from pri_engine.detect.base import Detector
from pri_engine.detect.merge import add_findings
from pri_engine.errors import InputError, ScanError
from pri_engine.records.scores import Finding

Batch = Sequence[Mapping[str, str]]
Outcome = list[Finding] | ScanError


class Scanner:
    """The built-in detector with a policy's `patterns`, a `ner` model, and `extra` detectors."""

    def __init__(
        self,
        patterns: Mapping[str, Sequence[str]] = MappingProxyType({}),
        ner: str | None = None,
        extra: Sequence[Detector] = (),
        redefined: Collection[str] = (),
    ) -> None:
        from pri_engine.detect.builtin import BuiltInDetector

        self._detectors: list[Detector] = [BuiltInDetector(patterns, redefined)]
        if ner is not None:
            from pri_engine.detect.ner import NerDetector

            self._detectors.append(NerDetector(ner))
        self._detectors += extra
        self.names = [detector.name for detector in self._detectors]

    @staticmethod
    def unread_languages(fields: Mapping[str, str]) -> list[str]:
        """The languages in a record that the built-in detector does not read."""
        from pri_engine.detect.languages import unread_languages

        return unread_languages(fields)

    def scan(self, batch: Batch) -> list[Outcome]:
        """Each record's findings in reading order, or an error if any detector failed on it."""
        first, *others = self._detectors
        outcomes = _run(first, batch)
        for detector in others:
            outcomes = [
                _combine(fields, earlier, _checked(detector, fields, later))
                for fields, earlier, later in zip(
                    batch, outcomes, _run(detector, batch), strict=True
                )
            ]
        return outcomes


def _run(detector: Detector, batch: Batch) -> list[Outcome]:
    try:
        outcomes = list(detector.detect(batch))
    except InputError:  # a wrong set-up stops the run; it is no fault of one record
        raise
    except Exception as error:
        if len(batch) <= 1:
            # Only its type is named, since its message may quote the text.
            failure = ScanError(f"the {detector.name} detector failed ({type(error).__name__})")
            return [error if isinstance(error, ScanError) else failure for _ in batch]
        return [outcome for fields in batch for outcome in _run(detector, [fields])]
    if len(outcomes) != len(batch):
        return [ScanError(f"the {detector.name} detector skipped a record") for _ in batch]
    return outcomes


def _checked(detector: Detector, fields: Mapping[str, str], outcome: object) -> Outcome:
    """An outside detector's answer is used only if it points into the record."""
    if isinstance(outcome, ScanError):
        return outcome
    if not isinstance(outcome, list | tuple) or not all(isinstance(f, Finding) for f in outcome):
        return ScanError(f"the {detector.name} detector gave something other than findings")
    if not all(f.start < f.end <= len(fields.get(f.field, "")) for f in outcome):
        return ScanError(f"the {detector.name} detector gave a span that is not in the record")
    return list(outcome)


def _combine(fields: Mapping[str, str], earlier: Outcome, later: Outcome) -> Outcome:
    if isinstance(earlier, ScanError):
        return earlier
    if isinstance(later, ScanError):
        return later
    return add_findings(earlier, later, fields)
