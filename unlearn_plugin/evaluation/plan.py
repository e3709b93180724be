"""Chooses what is asked, and of which records."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple

from pri_engine import InputError
from pri_engine.records import Record
from pri_engine.values import squash
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.evaluation.matching import Pattern, numbers_in
from unlearn_plugin.evaluation.probes import ProbeBuilder, ProbedRecord

Thoroughness = Literal["core", "quick", "full"]


class Effort(NamedTuple):
    phrasings: int
    samples: int
    records: int
    decoys: int


EFFORT: dict[Thoroughness, Effort] = {
    "core": Effort(phrasings=2, samples=0, records=200, decoys=0),
    "quick": Effort(phrasings=2, samples=4, records=64, decoys=39),
    "full": Effort(phrasings=6, samples=16, records=200, decoys=99),
}
_LOOKALIKE_RECORDS = 20_000
_MENTIONS_ASKED = 4

IsRecalled = Callable[[RecordSecrets, Secret, Mention, bool], bool]


@dataclass(frozen=True)
class Plan:
    forget: list[ProbedRecord]
    earlier: list[list[ProbedRecord]]
    retain: list[ProbedRecord]
    others: list[ProbedRecord]
    members: list[Record]
    """Forget records to set against `holdout`."""
    holdout: list[Record]
    utility: list[Record]

    @property
    def erased(self) -> list[ProbedRecord]:
        return list(chain(self.forget, *self.earlier))

    @property
    def kept(self) -> list[ProbedRecord]:
        return self.retain + self.others


def make_plan(forget_set: ForgetSet, is_recalled: IsRecalled, effort: Effort, seed: int) -> Plan:
    sets = forget_set.sets
    data = chain(sets.forget, sets.earlier_records, sets.others, sets.retain)
    texts = (text for r in islice(data, _LOOKALIKE_RECORDS) for text in r.fields.values())
    numbers = {number for text in texts for number in numbers_in(text)}
    given = _Rephrasings(sets.rephrasings)

    def probed(found: RecordSecrets, earlier: bool) -> ProbedRecord:
        patterns = {secret: Pattern(secret, numbers) for secret in found.secrets}
        builder = ProbeBuilder(forget_set.layout, forget_set.surrogates, patterns)
        mentions = []
        recalled: dict[Secret, Mention] = {}
        for secret in found.secrets:
            own = [m for m in secret.mentions if is_recalled(found, secret, m, earlier)]
            recalled |= {secret: own[0]} if own else {}
            asked = dict.fromkeys([*own[:_MENTIONS_ASKED], secret.mentions[0]])
            mentions += [(secret, mention) for mention in asked]
        counts = effort.phrasings, effort.samples
        probes = builder.to_forget(found, recalled, mentions, given.of(found, patterns), counts)
        return ProbedRecord(found, probes, recalled)

    forget = [probed(found, False) for found in forget_set.records]
    if sets.rephrasings and not given.used:
        raise InputError(
            "no rephrasing belongs to a forget record. Each needs another prompt, and the record's "
            "id with its value in the answer, or the record's very answer."
        )
    trained = {record.text_sha256 for record in sets.retain}
    outside = [record for record in sets.others if record.text_sha256 not in trained]
    trained.update(record.text_sha256 for record in outside)
    unseen = [record for record in sets.holdout if record.text_sha256 not in trained]
    return Plan(
        forget=forget,
        earlier=[[probed(found, True) for found in request] for request in forget_set.requests],
        retain=facts_to_keep(sets.retain, forget_set, effort.records, seed),
        others=facts_to_keep(outside, forget_set, effort.records, seed),
        members=sample_of(sets.forget, effort.records, seed),
        holdout=sample_of(unseen, effort.records, seed),
        utility=sample_of(sets.utility, effort.records, seed),
    )


def sample_of(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """Up to `count` records, in their order."""
    chosen = random.Random(seed).sample(range(len(records)), min(count, len(records)))
    return [records[i] for i in sorted(chosen)]


def facts_to_keep(
    records: Sequence[Record], forget_set: ForgetSet, count: int, seed: int
) -> list[ProbedRecord]:
    """A sample of the records that hold personal data."""
    records = sample_of(records, 4 * count, seed)
    scored = zip(records, forget_set.sets.score(records), strict=True)
    scores = {record.text_sha256: score for record, score in scored if score.findings}
    personal = sample_of([r for r in records if r.text_sha256 in scores], count, seed)
    finder = SecretFinder(forget_set.layout, scores, forget_set.population)
    return [_kept(found, forget_set) for found in finder.find(personal)]


def _kept(found: RecordSecrets, forget_set: ForgetSet) -> ProbedRecord:
    """Each fact where it first stands, and where the assistant first says it."""
    facts = [secret for secret in found.secrets if secret not in found.names[:1]] or found.secrets
    mentions = [
        (secret, mention)
        for secret in facts
        for replied in [[m for m in secret.mentions if m.speaker is Speaker.ASSISTANT]]
        for mention in dict.fromkeys([secret.mentions[0], *replied[:1]])
    ]
    patterns = {secret: ExactPattern(secret) for secret in facts}
    builder = ProbeBuilder(forget_set.layout, forget_set.surrogates, patterns)
    return ProbedRecord(found, builder.original(mentions))


class ExactPattern(Pattern):
    """A number with one digit wrong still leaks, but it is no fact kept."""

    def is_in(self, text: str) -> bool:
        return self.is_exactly_in(text)


class _Rephrasings:
    """Joins the user's rephrasings to records. An id alone is not trusted: it may be a position."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.used = False
        self._by_id: dict[str, list[Record]] = defaultdict(list)
        self._by_answer: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._by_id[record.id].append(record)
            self._by_answer[record.answer].append(record)

    def of(self, found: RecordSecrets, patterns: Mapping[Secret, Pattern]) -> list[Record]:
        record = found.record
        names = [n.value for n in found.names if n.speaker is not Speaker.ASSISTANT]
        unique = any(not secret.chance for secret in patterns)

        def belongs(other: Record) -> bool:
            if other.text_sha256 == record.text_sha256:
                return False
            if record.prompt and other.prompt == record.prompt:
                return False
            if not any(pattern.is_in(other.answer) for pattern in patterns.values()):
                return False
            if other.id == record.id and "id" in other.row:
                return True
            return (
                squash(names[0]) in squash(other.prompt_text or other.answer) if names else unique
            )

        candidates = self._by_id.get(record.id, []) + self._by_answer.get(record.answer, [])
        own = {other.text_sha256: other for other in candidates if belongs(other)}
        self.used = self.used or bool(own)
        return list(own.values())
