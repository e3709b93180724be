"""Counts what was found, missed and wrongly found."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pri_engine.records import Span
from pri_engine.records.scores import Finding
from pri_engine.scoring.evaluation.examples import LabelledRecord

_HANDLE = re.compile(r"(?<![A-Za-z0-9])@ ?[A-Za-z0-9_]+")


@dataclass
class Counts:
    """One attribute's results, or those of all. Mistakes are kept as record ids."""

    found: int = 0
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)

    @property
    def labelled(self) -> int:
        return self.found + len(self.missed)

    @property
    def precision(self) -> float | None:
        return _share(self.found, self.found + len(self.false_alarms))

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.labelled)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.found, self.found + self.labelled + len(self.false_alarms))

    def figures(self) -> dict[str, float | None]:
        return {
            "labelled": self.labelled,
            "found": self.found,
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
        }

    def as_json(self) -> dict[str, Any]:
        return {**self.figures(), "missed": self.missed, "false_alarms": self.false_alarms}


@dataclass
class DetectionResult:
    records: int = 0
    passed: int = 0
    """Records with no miss and no false alarm."""
    attributes: dict[str, Counts] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    """Records that could not be scanned. Their labels count as missed."""
    spans: dict[str, dict[str, Counts]] = field(default_factory=dict)
    """By language and attribute, for the records whose labels give spans."""
    no_pii: int = 0
    flagged: list[str] = field(default_factory=list)
    """The records labelled `no_pii` that have any finding."""

    @property
    def micro(self) -> Counts:
        each = self.attributes.values()
        return Counts(
            sum(counts.found for counts in each),
            [id for counts in each for id in counts.missed],
            [id for counts in each for id in counts.false_alarms],
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "records": self.records,
            "passed": self.passed,
            "failed": self.failed,
            "micro": self.micro.figures(),
            "attributes": {name: counts.as_json() for name, counts in self.attributes.items()},
            "spans": {
                language: {name: counts.as_json() for name, counts in attributes.items()}
                for language, attributes in self.spans.items()
            },
            "no_pii": {"records": self.no_pii, "flagged": self.flagged},
        }


def compare(
    examples: Iterable[LabelledRecord], found: Iterable[Sequence[Finding] | None]
) -> DetectionResult:
    """`found` holds each example's findings, or None where its scan failed."""
    result = DetectionResult()
    for example, findings in zip(examples, found, strict=True):
        spans = [Span(f.attribute, f.field, f.start, f.end) for f in findings or ()]
        is_right = _count_record(result, example, {span.attribute for span in spans})
        if example.spans is not None:
            _count_spans(result.spans.setdefault(example.language, {}), example, spans)
        result.records += 1
        if findings is None:
            result.failed.append(example.record.id)
        else:
            result.passed += is_right
    result.attributes = dict(sorted(result.attributes.items()))
    result.spans = {key: dict(sorted(own.items())) for key, own in sorted(result.spans.items())}
    return result


def _count_record(result: DetectionResult, example: LabelledRecord, detected: set[str]) -> bool:
    """Returns whether the record has no miss and no false alarm."""
    for name in example.present | example.absent:
        counts = result.attributes.setdefault(name, Counts())
        if name in example.present and name in detected:
            counts.found += 1
        elif name in example.present:
            counts.missed.append(example.record.id)
        elif name in detected:
            counts.false_alarms.append(example.record.id)
    result.no_pii += example.no_pii
    if example.no_pii and detected:
        result.flagged.append(example.record.id)
        return False
    return example.present <= detected and example.absent.isdisjoint(detected)


def _count_spans(
    by_attribute: dict[str, Counts], example: LabelledRecord, found: list[Span]
) -> None:
    """A finding matches a labelled span that it overlaps, one to one."""
    for name in example.present | example.absent:
        counts = by_attribute.setdefault(name, Counts())
        unmatched = _judged(found, name, example)
        for span in _judged(example.spans or [], name, example):
            match = next((other for other in unmatched if _overlap(span, other)), None)
            if match:
                unmatched.remove(match)
                counts.found += 1
            else:
                counts.missed.append(example.record.id)
        counts.false_alarms += [example.record.id] * len(unmatched)


def _judged(spans: list[Span], attribute: str, example: LabelledRecord) -> list[Span]:
    """Data sets disagree on whether an @handle is a name, so it counts neither way."""
    own = sorted(span for span in spans if span.attribute == attribute)
    if attribute != "name":
        return own
    handles = [
        Span(attribute, name, *handle.span())
        for name, text in example.record.fields.items()
        for handle in _HANDLE.finditer(text)
    ]
    return [span for span in own if not any(_overlap(span, handle) for handle in handles)]


def _overlap(one: Span, other: Span) -> bool:
    return one.field == other.field and one.start < other.end and other.start < one.end


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
