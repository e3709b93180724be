"""Where a score's findings stand in a record, whose columns may have been renamed since scoring."""

import regex

from pri_engine.records import Record
from pri_engine.scores import Finding, Score

OTHER_NUMBER = "other_number"

_LONG_NUMBER = regex.compile(r"(?<![\d.,])\d(?:[ -]?\d){5,}")


def field_of(record: Record, score: Score, finding: Finding) -> str | None:
    """The record's own name for the finding's field."""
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


def text_of(record: Record, score: Score, finding: Finding) -> str:
    """Empty if the finding's field cannot be told."""
    field = field_of(record, score, finding)
    return record.fields.get(field, "")[finding.start : finding.end] if field else ""


def answer_findings(record: Record, score: Score) -> list[Finding]:
    return [f for f in score.findings if field_of(record, score, f) == record.answer_field]


def missed_numbers(record: Record, score: Score) -> list[Finding]:
    """Long numbers in the answer that no detector found and no policy allows."""
    allowed = [finding for finding in score.ignored if finding.reason == "allowed"]
    known = [
        f for f in (*score.findings, *allowed) if field_of(record, score, f) == record.answer_field
    ]
    return [
        Finding(
            attribute=OTHER_NUMBER,
            field=score.answer_field or record.answer_field,
            start=number.start(),
            end=number.end(),
            confidence=0,
            detector="",
        )
        for number in _LONG_NUMBER.finditer(record.answer)
        if not any(f.start < number.end() and number.start() < f.end for f in known)
    ]
