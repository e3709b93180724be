"""What a person may see of their records: their own data, and nobody else's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pri_engine.ownership import Owner, Ownership
from pri_engine.records import Record, with_other_fields
from pri_engine.records.display import HIDDEN, Mark, Message, conversation
from pri_engine.records.scores import Finding, Score
from pri_engine.request.model import BasePerson, Law
from pri_engine.request.typed_values import DESCRIPTIVE
from pri_engine.scoring.engine import Engine
from pri_engine.values import ValueIndex, canonical

# 11 CCR 7024(d): a copy says that these are held, and never shows them.
NAMED_ONLY: dict[Law, frozenset[str]] = {
    "ccpa": frozenset(
        "us_ssn passport driver_license national_id tax_id credit_card bank_account credential "
        "biometric insurance_id medical_record_number".split()
    )
}
_MASKED = "masked"
_SPACE = re.compile("[ ,]+")


@dataclass
class Disclosure:
    records: list[list[Message]] = field(default_factory=list)
    values: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By attribute, each of their values as it was first written, under its canonical form."""
    named_only: Counter[str] = field(default_factory=Counter)
    unscanned: int = 0
    """Records that are left out, as nothing can be masked in them."""
    has_attachments: bool = False


def disclose(
    records: Sequence[Record], person: BasePerson, law: Law, mask: Sequence[str], engine: Engine
) -> Disclosure:
    """`mask` are more words to hide, wherever they stand."""
    known = [(kind, value) for kind, values in person.identifiers.items() for value in values]
    whole = [with_other_fields(record, ["id"]) for record in records]
    result = Disclosure(has_attachments=any(record.unscanned for record in whole))
    read = []
    for record, score in zip(whole, engine.score_many(whole), strict=True):
        if score.error:
            result.unscanned += 1
        else:
            read.append(_Masking(record, _findings(score), known, NAMED_ONLY.get(law, frozenset())))
    # A detector that finds a name in one place may miss it in the next.
    hidden = {
        (0, kind, text) for one in read for kind, text in one.hidden if kind not in DESCRIPTIVE
    }
    elsewhere = ValueIndex([*hidden, *((1, "words", words) for words in mask)])
    for one in read:
        marks = {name: list(one.marks(name, elsewhere)) for name in one.record.fields}
        result.records.append(conversation(one.record, marks))
        one.count(result, marks)
    return result


def _findings(score: Score) -> list[Finding]:
    """A doubtful finding is masked too. An allowed one is the company's own value."""
    return [*score.findings, *(one for one in score.ignored if one.reason != "allowed")]


class _Masking:
    def __init__(
        self,
        record: Record,
        findings: Sequence[Finding],
        known: Sequence[tuple[str, str]],
        named_only: frozenset[str],
    ) -> None:
        self.record, self._named_only = record, named_only
        self._ownership = Ownership(record, findings, known)
        owned = list(zip(findings, self._ownership.owners(), strict=True))
        self._own = [one for one, owner in owned if owner is Owner.REQUESTER]
        self._others = [one for one, owner in owned if owner is not Owner.REQUESTER]
        self._known = ValueIndex(
            ((0, kind, value) for kind, value in known if kind not in DESCRIPTIVE), doubtful=False
        )
        self.hidden = {
            (one.attribute, self._text(one))
            for one in (*self._others, *(f for f in self._own if f.attribute in named_only))
        }
        self._here = ValueIndex(
            (0, kind, text) for kind, text in self.hidden if kind in DESCRIPTIVE
        )

    def marks(self, name: str, elsewhere: ValueIndex[int]) -> Iterator[Mark]:
        text = self.record.fields[name]
        own = [one for one in self._own if one.field == name]
        given = self._known.find(text)
        repeats = [*elsewhere.find(text), *self._here.find(text)]
        # For each character, the label that hides it. Later steps outrank earlier ones.
        labels: list[str | None] = [None] * len(text)

        def paint(spans: Iterable[tuple[int, int]], label: str | None) -> None:
            for start, end in spans:
                labels[start:end] = [label] * (end - start)

        paint(((one.start, one.end) for one in repeats), _MASKED)
        paint(((one.start, one.end) for one in own), None)
        paint((_trimmed(text, *span) for span in self._ownership.about_others(name)), _MASKED)
        paint(((one.start, one.end) for one in self._others if one.field == name), _MASKED)
        paint(((one.start, one.end) for one in given), None)
        secret = [(one.start, one.end) for one in own if one.attribute in self._named_only]
        secret += ((one.start, one.end) for one in given if one.attribute in self._named_only)
        paint((span for span in secret if labels[span[0]] is None), "held, not shown")
        paint(((one.start, one.end) for one in repeats if one.key), _MASKED)
        for gap in _SPACE.finditer(text, 1, len(text) - 1):  # two masks in a row read as one
            if labels[gap.start() - 1] == labels[gap.end()] == _MASKED:
                paint([gap.span()], _MASKED)
        yield from _runs(labels)
        for one in own:
            if not any(labels[one.start : one.end]):
                yield Mark(one.start, one.end, "own", one.attribute)

    def count(self, result: Disclosure, marks: Mapping[str, Sequence[Mark]]) -> None:
        """Only what a record shows is listed above the records."""
        for name, here in marks.items():
            for mark in (mark for mark in here if not mark.hides):
                text = self.record.fields[name][mark.start : mark.end]
                result.values[mark.label].setdefault(canonical(mark.label, text), text)
        result.named_only.update({one.attribute for one in self._own} & self._named_only)

    def _text(self, finding: Finding) -> str:
        return self.record.fields[finding.field][finding.start : finding.end]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A passage's last stop and space stay, so that the sentences around it can be read."""
    return start, start + len(text[start:end].rstrip(" \n.,;!?。，"))


def _runs(labels: Sequence[str | None]) -> Iterator[Mark]:
    start = 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        if label:
            yield Mark(start, end, HIDDEN, label)
        start = end
