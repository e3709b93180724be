"""What a person may see of their records: what is positively theirs, and what counsel releases."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from pri_engine.attributes import about
from pri_engine.ownership.text import Extent
from pri_engine.records import Record, Span, with_other_fields
from pri_engine.records.display import HIDDEN, Mark
from pri_engine.records.scores import Finding, Score
from pri_engine.request.access.cutting import CopyPassage, passages_of
from pri_engine.request.access.judging import Judge, Why
from pri_engine.request.access.knowledge import ModelKnowledge
from pri_engine.request.access.words import RecordWords
from pri_engine.request.model import BaseRequest
from pri_engine.scoring.engine import Engine
from pri_engine.values import Occurrence, ValueIndex, canonical

WITHHELD = "withheld"
NAMED_ONLY = "named_only"
"""The labels of what is hidden. Under 11 CCR 7024(d), some values are named and never shown."""

_IDS = ("id", "original_id")
_LIST = re.compile(r"[,;，；、\n]")


class JudgedRecord(NamedTuple):
    words: RecordWords
    findings: list[Finding]
    verdicts: dict[CopyPassage, Why]


class Clearance(NamedTuple):
    """Of one passage, or one answer of the model."""

    id: str
    why: Why
    """Why it is withheld until counsel decides. Empty if it is theirs."""
    decided: str | None

    @property
    def is_shown(self) -> bool:
        return self.decided == "release" if self.decided else not self.why


@dataclass
class DisclosedRecord:
    record: Record
    passages: dict[CopyPassage, Clearance]
    marks: dict[str, list[Mark]]
    """By field: what is hidden, and the person's values that are shown."""

    @property
    def clearances(self) -> dict[str, Clearance]:
        return {one.id: one for one in self.passages.values()}


class DisclosedAnswer(NamedTuple):
    attribute: str
    value: str
    clearance: Clearance
    is_named_only: bool


@dataclass
class Disclosure:
    records: list[DisclosedRecord] = field(default_factory=list)
    answers: list[DisclosedAnswer] = field(default_factory=list)
    values: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By attribute, each of their values as it was first written, under its canonical form."""
    named_only: Counter[str] = field(default_factory=Counter)
    unscanned: int = 0
    """Records that are left out, as the scan failed on them."""
    has_attachments: bool = False

    @property
    def clearances(self) -> list[Clearance]:
        passages = (one for record in self.records for one in record.passages.values())
        return [*passages, *(answer.clearance for answer in self.answers)]

    @property
    def withheld(self) -> int:
        return sum(not one.is_shown for one in self.clearances)


def mask_words(lines: Sequence[str]) -> list[str]:
    """A line may list several, with commas."""
    return [one.strip() for line in lines for one in _LIST.split(line) if one.strip()]


def judge_records(
    records: Sequence[Record], known: Sequence[tuple[str, str]], engine: Engine
) -> list[JudgedRecord | None]:
    """The slow part, which no decision changes. None stands for a record whose scan failed."""
    whole = [with_other_fields(record, _IDS) for record in records]
    judged: list[JudgedRecord | None] = []
    for record, score in zip(whole, engine.score_many(whole), strict=True):
        if score.error:
            judged.append(None)
            continue
        words = RecordWords(record, findings := _findings(score), known)
        judged.append(JudgedRecord(words, findings, Judge(words, passages_of(record)).verdicts()))
    return judged


def disclose(
    judged: Sequence[JudgedRecord | None],
    request: BaseRequest,
    person: int,
    knowledge: ModelKnowledge | None = None,
) -> Disclosure:
    read = [one for one in judged if one]
    masking = _Masking(request, person, read)
    masking.result.unscanned = len(judged) - len(read)
    for one in read:
        masking.add(one)
    for known in (one for one in knowledge.people if one.person == person) if knowledge else ():
        for answer in known.answers:
            masking.add_answer(answer.attribute, answer.value, answer.confirmed)
    return masking.result


def _findings(score: Score) -> list[Finding]:
    """A doubtful finding counts too. An allowed one is the company's own value."""
    return [*score.findings, *(one for one in score.ignored if one.reason != "allowed")]


class _Masking:
    def __init__(self, request: BaseRequest, person: int, read: Sequence[JudgedRecord]) -> None:
        self.result, self._law = Disclosure(), request.law
        own = (one for one in request.passages if (one.person or 1) == person)
        self._decided = {id: one.decision for one in own for id in one.passage.split()}
        self._mask = ValueIndex((0, "words", words) for words in mask_words(request.mask))
        # A detector that finds a number in one place may miss it in the next.
        values = list(request.people[person - 1].pairs)
        self._given = ValueIndex(((0, *pair) for pair in values), doubtful=False)
        for words, findings, _ in read:
            values += (
                (f.attribute, words.record.fields[f.field][f.start : f.end]) for f in findings
            )
        self._secrets = ValueIndex((0, *pair) for pair in values if self._is_named_only(pair[0]))

    def add(self, judged: JudgedRecord) -> None:
        words, findings, verdicts = judged
        record = words.record
        self.result.has_attachments |= bool(set(record.unscanned) - set(_IDS))
        passages = {
            passage: Clearance(passage.id, why, self._decided.get(passage.id))
            for passage, why in verdicts.items()
        }
        secret = [one for one in findings if self._is_named_only(one.attribute)]
        marks = {}
        for name, text in record.fields.items():
            # For each character, the label that hides it. Later steps outrank earlier ones.
            labels: list[str | None] = [None] * len(text)
            here = {passage: one for passage, one in passages.items() if passage.field == name}
            _paint(labels, (p for p, one in here.items() if not one.is_shown), WITHHELD)
            _paint(labels, (one for one in words.given if one.field == name), None)
            _paint(labels, (p for p, one in here.items() if one.decided == "withhold"), WITHHELD)
            numbers: list[Occurrence[int] | Finding] = [*self._secrets.find(text)]
            numbers += (one for one in secret if one.field == name)
            named = [one for one in numbers if labels[one.start] is None]
            _paint(labels, named, NAMED_ONLY)
            _paint(labels, self._mask.find(text), WITHHELD)
            # A released passage may be about someone else, so its values are not listed as theirs.
            doubted = [p for p, one in here.items() if one.why]
            theirs = [
                one
                for one in words.theirs(name)
                if not any(labels[one.start : one.end])
                and (one in words.given or not any(p.start <= one.start < p.end for p in doubted))
            ]
            marks[name] = [*_hidden(text, labels), *self._listed(text, theirs)]
            self.result.named_only.update({one.attribute for one in named})
        self.result.records.append(DisclosedRecord(record, passages, marks))

    def add_answer(self, attribute: str, value: str, is_confirmed: bool) -> None:
        """A model often gives another's value, so the request or a record must bear it out."""
        id = hashlib.sha256(f"{attribute} {value}".encode(errors="replace")).hexdigest()[:12]
        # The request may have been corrected to another person since the audit confirmed it.
        is_theirs = is_confirmed and bool(self._given.find(value))
        is_theirs |= canonical(attribute, value) in self.result.values.get(attribute, ())
        decided = "withhold" if self._mask.find(value) else self._decided.get(id)
        clearance = Clearance(id, "" if is_theirs else "unknown", decided)
        is_named_only = bool(self._secrets.find(value)) or self._is_named_only(attribute)
        self.result.answers.append(DisclosedAnswer(attribute, value, clearance, is_named_only))

    def _listed(self, text: str, values: Iterable[Span]) -> Iterator[Mark]:
        for one in values:
            written = text[one.start : one.end]
            self.result.values[one.attribute].setdefault(canonical(one.attribute, written), written)
            yield Mark(one.start, one.end, "own", one.attribute)

    def _is_named_only(self, attribute: str) -> bool:
        return self._law == "ccpa" and about(attribute).is_confidential


def _paint(labels: list[str | None], spans: Iterable[Extent], label: str | None) -> None:
    for one in spans:
        labels[one.start : one.end] = [label] * (one.end - one.start)


def _hidden(text: str, labels: list[str | None]) -> Iterator[Mark]:
    """Withheld passages in a row read as one, so that the copy does not count them."""
    for gap in re.finditer(r"(?<=\S)\s+(?=\S)", text):
        if labels[gap.start() - 1] == labels[gap.end()] == WITHHELD:
            labels[gap.start() : gap.end()] = [WITHHELD] * len(gap[0])
    start = 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        if label:
            yield Mark(start, end, HIDDEN, label)
        start = end
