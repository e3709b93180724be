"""A score's findings under the record's own field names, which may have changed since scoring."""

from collections.abc import Collection

import regex

from pri_engine import Finding, Score
from pri_engine.records import Record
from pri_engine.records.scores import IgnoredFinding
from pri_engine.values import ValueIndex

OTHER_NUMBER = "other_number"

_LONG_NUMBER = regex.compile(r"(?<![\d.,]|\\u\w{0,3})\d(?:[ -]?\d){5,}")


def findings_in(record: Record, score: Score) -> tuple[list[Finding], list[Finding]]:
    """Those whose field is known, with any long number that no detector found; and the rest."""
    placed = _placed(record, score, score.findings)
    allowed = allowed_in(record, score)
    numbers = [
        _undetected(OTHER_NUMBER, name, start, end)
        for name, text in record.fields.items()
        for start, end in (number.span() for number in _LONG_NUMBER.finditer(text))
        if not any(f.field == name and f.start < end and start < f.end for f in placed + allowed)
    ]
    return placed + numbers, [f for f in score.findings if not _placed(record, score, [f])]


def allowed_in(record: Record, score: Score) -> list[Finding]:
    """What the policy lets stand, or an earlier run left alone."""
    return _placed(record, score, [f for f in score.ignored if f.reason == "allowed"])


def with_undetected(record: Record, score: Score, values: ValueIndex[int]) -> Score:
    """The score with a finding wherever one of these values stands outside those that it has."""
    placed, renamed = (
        _placed(record, score, score.findings),
        {record.answer_field: score.answer_field},
    )
    added = [
        _undetected(one.attribute, renamed.get(name) or name, one.start, one.end)
        for name, text in record.fields.items()
        for one in values.find(text)
        if one.certain
        if not any(f.field == name and f.start <= one.start and one.end <= f.end for f in placed)
    ]
    return score.model_copy(update={"findings": [*score.findings, *added]}) if added else score


def without_findings(record: Record, score: Score, gone: Collection[Finding]) -> Score:
    """The score without these of `findings_in`."""
    kept = [f for f in score.findings if not any(p in gone for p in _placed(record, score, [f]))]
    return score.model_copy(update={"findings": kept})


def sparing(record: Record, score: Score, spared: Collection[Finding]) -> Score:
    """The score with these of `findings_in` marked as allowed."""
    allowed = (IgnoredFinding(**dict(finding), reason="allowed") for finding in spared)
    kept = without_findings(record, score, spared)
    return kept.model_copy(update={"ignored": [*score.ignored, *allowed]})


def text_of(record: Record, finding: Finding) -> str:
    return record.fields[finding.field][finding.start : finding.end]


def values_in(record: Record, score: Score) -> list[tuple[str, str]]:
    """Each finding's attribute and text."""
    return [(f.attribute, text_of(record, f)) for f in findings_in(record, score)[0]]


def _undetected(attribute: str, field: str, start: int, end: int) -> Finding:
    return Finding(
        attribute=attribute, field=field, start=start, end=end, confidence=0, detector=""
    )


def _placed(record: Record, score: Score, findings: list[Finding]) -> list[Finding]:
    named = ((finding, _field_of(record, score, finding)) for finding in findings)
    return [
        finding.model_copy(update={"field": name})
        for finding, name in named
        if name and finding.end <= len(record.fields.get(name, ""))
    ]


def _field_of(record: Record, score: Score, finding: Finding) -> str | None:
    if finding.field == (score.answer_field or record.answer_field):
        return record.answer_field
    names = [name for name in record.fields if name != record.answer_field]
    if finding.field in names:
        return finding.field
    if finding.field.startswith("chosen"):
        return None
    # A message keeps its number: `messages.1.content` becomes `prompt.1.content`.
    names = [name for name in names if not name.startswith("chosen")]
    place = finding.field.partition(".")[2]
    same = [name for name in names if place and name.partition(".")[2] == place] or names
    return same[0] if len(same) == 1 else None
