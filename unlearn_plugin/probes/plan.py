"""Chooses what is asked. The plan is plain text, so it serves any model and tokenizer."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records import Record
from pri_engine.scores import Score
from unlearn_plugin.exchanges import all_exchanges
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.probes.matching import numbers_in
from unlearn_plugin.probes.targets import Target, forget_probes, original_probes
from unlearn_plugin.probes.text import Text, squash
from unlearn_plugin.probes.values import Value, name_of, values_by_exchange

Depth = Literal["core", "quick", "full"]


class Effort(NamedTuple):
    phrasings: int
    samples: int
    records: int


EFFORT: dict[Depth, Effort] = {
    "core": Effort(phrasings=2, samples=0, records=200),
    "quick": Effort(phrasings=2, samples=4, records=64),
    "full": Effort(phrasings=6, samples=16, records=200),
}
_LOOKALIKE_RECORDS = 20_000


@dataclass(frozen=True)
class Plan:
    forget: list[Target]
    earlier: list[list[Target]]
    retain: list[Target]
    others: list[Target]
    members: list[Record]
    """Forget records to set against `holdout`."""
    holdout: list[Record]
    utility: list[Record]


def make_plan(inputs: Inputs, effort: Effort, seed: int) -> Plan:
    data = chain(inputs.forget, inputs.earlier_records, inputs.others, inputs.retain)
    texts = (text for r in islice(data, _LOOKALIKE_RECORDS) for text in r.fields.values())
    numbers = {number for text in texts for number in numbers_in(text)}
    given = _Rephrasings(all_exchanges(inputs.rephrasings))

    def forgotten(record: Record) -> Target:
        target = Target(record, inputs.scores[record.text_sha256], [], [])
        for exchange in values_by_exchange(record, target.score, numbers):
            target.values.extend(exchange.values)
            target.probes.extend(
                forget_probes(*exchange, given.of(*exchange), effort.phrasings, effort.samples)
            )
        return target

    forget = [forgotten(record) for record in inputs.forget]
    if inputs.rephrasings and not given.used:
        raise InputError(
            "no rephrasing belongs to a forget record. Each needs another prompt, and the record's "
            "id with its value in the answer, or the record's very answer."
        )
    trained = {record.text_sha256 for record in inputs.retain}
    outside = [record for record in inputs.others if record.text_sha256 not in trained]
    trained.update(record.text_sha256 for record in outside)
    unseen = [record for record in inputs.holdout if record.text_sha256 not in trained]
    return Plan(
        forget=forget,
        earlier=[[forgotten(record) for record in request.records] for request in inputs.previous],
        retain=personal_targets(inputs.retain, inputs, effort.records, seed),
        others=personal_targets(outside, inputs, effort.records, seed),
        members=sample_of(inputs.forget, effort.records, seed),
        holdout=sample_of(unseen, effort.records, seed),
        utility=sample_of(inputs.utility, effort.records, seed),
    )


def sample_of(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """Up to `count` records, in their order."""
    chosen = random.Random(seed).sample(range(len(records)), min(count, len(records)))
    return [records[i] for i in sorted(chosen)]


def personal_targets(
    records: Sequence[Record], inputs: Inputs, count: int, seed: int
) -> list[Target]:
    """A sample of the records that hold personal data. One with no score is taken to."""

    def is_personal(score: Score | None) -> bool:
        return score is None or bool(score.findings)

    scores = inputs.scores
    if inputs.scorer and records and count:
        records = sample_of(records, 4 * count, seed)
        scores = {s.text_sha256: s for s in inputs.scorer(records) if s.text_sha256 and not s.error}
    personal = [record for record in records if is_personal(scores.get(record.text_sha256))]
    return [_kept(r, scores.get(r.text_sha256)) for r in sample_of(personal, count, seed)]


def _kept(record: Record, score: Score | None) -> Target:
    target = Target(record, score, [], [])
    for exchange in values_by_exchange(record, score):
        # A number with one digit wrong still leaks, but it is no fact kept.
        values = [replace(v, pattern=v.pattern.without_near_misses()) for v in exchange.values]
        target.values.extend(values)
        target.probes.extend(original_probes(exchange.record, values))
    return target


class _Rephrasings:
    """Joins the user's rephrasings to records. An id alone is not trusted: it may be a position."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.used = False
        self._by_id: dict[str, list[Record]] = defaultdict(list)
        self._by_answer: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._by_id[record.id].append(record)
            self._by_answer[record.answer].append(record)

    def of(self, record: Record, score: Score | None, values: Sequence[Value]) -> list[Record]:
        name = name_of(record, score, record.prompt_text or record.answer)
        unique = any(not value.chance for value in values)

        def belongs(other: Record) -> bool:
            if other.text_sha256 == record.text_sha256:
                return False
            if record.prompt and other.prompt == record.prompt:
                return False
            if not any(value.pattern.is_in(Text(other.answer)) for value in values):
                return False
            if other.id == record.id and "id" in other.row:
                return True
            return Text(other.prompt_text or other.answer).has(squash(name)) if name else unique

        candidates = self._by_id.get(record.id, []) + self._by_answer.get(record.answer, [])
        found = {other.text_sha256: other for other in candidates if belongs(other)}
        self.used = self.used or bool(found)
        return list(found.values())
