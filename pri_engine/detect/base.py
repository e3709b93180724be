"""What every detector offers, and the span that the built-in ones pass around."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from pri_engine.errors import ScanError
from pri_engine.records.scores import Finding

BUILT_IN = "builtin"

# The confidences of the format rules. They rank the evidence; they are not probabilities.
CERTAIN = 0.95  # a label and a valid format, or a format that nothing else has
LABELLED = 0.85  # a label or the wording says what the value is
LIKELY = 0.7  # the format says so, and nothing speaks against it
POSSIBLE = 0.55  # a weak format
IMPERSONAL = 0.5  # a valid contact that is more often an organisation's
UNCOUNTED = 0.3  # below the presets' threshold, so it counts only if a policy asks


class DetectorWarning(UserWarning):
    """A detector is set up so that some of what it finds cannot be scored."""


@runtime_checkable
class Detector(Protocol):
    """Anything that finds attributes in records. To run in workers it must survive pickling."""

    @property
    def name(self) -> str:
        """Stands in each score's `detectors`."""
        ...

    def detect(self, batch: Sequence[Mapping[str, str]]) -> Sequence[list[Finding] | ScanError]:
        """For each record's fields, its findings, or the error that kept it from being read."""
        ...


class Hit(NamedTuple):
    """A finding in one text, before it is tied to a field."""

    attribute: str
    start: int
    end: int
    confidence: float
    qualifiers: tuple[str, ...] = ()
    recognizer: str = ""


def child_qualifiers(age: int) -> tuple[str, ...]:
    return tuple(f"under_{limit}" for limit in (14, 16) if age < limit)
