"""Reads the corpus of an audit. Only the records that are drawn stay in memory."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pri_engine import Engine, InputError, Score, load_policy, read_scores
from pri_engine.console import warn
from pri_engine.policy import Policy
from pri_engine.records import BrokenRecord, Record, read_records
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.inputs import policy_with
from unlearn_plugin.data.joining import no_score, scores_for
from unlearn_plugin.data.record_sets import DEFAULT_POLICY
from unlearn_plugin.evaluation.sampling import draw_by_risk

_PEERS = 2000
_FIELDS_NAMED = 10


class Entry(NamedTuple):
    """What is kept of every record."""

    id: str
    pri: float | None
    holds_values: bool
    error: str | None = None
    is_unread: bool = False
    """Some of it is in a language that detection does not read."""


@dataclass(frozen=True)
class AuditSample:
    entries: Sequence[Entry]
    """Of the whole corpus. The keys below are positions in it."""
    inclusion: Mapping[int, float]
    records: Mapping[int, Record]
    peers: Sequence[Record]
    """Distinct records with values, drawn or not. They show what is stock and what is format."""
    scores: Mapping[str, Score]
    """By `text_sha256`."""
    policy: Policy | None
    """None where a scores file came from a policy that is not at hand."""
    unscanned: Sequence[str]


class AuditedCorpus:
    def __init__(
        self, data: Path, scores: Path | None, policy: str | None, fields: Sequence[str] = ()
    ) -> None:
        if scores and policy:
            raise InputError("give --scores or --policy, not both")
        self._data, self._scores, self.fields = data, scores, tuple(fields)
        self.policy = None if scores else load_policy(policy or DEFAULT_POLICY)
        self.files: list[Source] = [source("corpus", data)]
        if scores:
            self.files.append(source("scores", scores))
        if policy and Path(policy).is_file():
            self.files.append(source("policy", Path(policy)))

    def draw(self, budget: int, seed: int) -> AuditSample:
        entries = list(self._scanned(Engine(self.policy)) if self.policy else self._joined())
        if not entries:
            raise InputError(f"{self._data}: is empty, with no records to read")
        if all(entry.error for entry in entries):
            raise InputError(entries[0].error)
        risks = {i: entry.pri or 0.0 for i, entry in enumerate(entries) if entry.holds_values}
        inclusion = draw_by_risk(risks, budget, seed)
        wanted = {*inclusion, *random.Random(seed).sample(list(risks), min(len(risks), _PEERS))}
        records = {}
        unscanned: dict[str, None] = {}
        for position, record in enumerate(read_records(self._data, self.fields)):
            if isinstance(record, Record):
                unscanned |= dict.fromkeys(record.unscanned)
                if position in wanted:
                    records[position] = record
        peers = list({record.text_sha256: record for record in records.values()}.values())
        scores = scores_for(self._scores_of(peers), peers)
        if source("corpus", self._data) != self.files[0]:
            raise InputError(f"{self._data}: changed while it was being read; run this again")
        drawn = {position: records[position] for position in inclusion}
        stamps = {score.policy for score in scores.values()}
        policy = self.policy or (policy_with(stamps.pop()) if len(stamps) == 1 else None)
        return AuditSample(
            entries, inclusion, drawn, peers, scores, policy, [*unscanned][:_FIELDS_NAMED]
        )

    def _scanned(self, engine: Engine) -> Iterator[Entry]:
        for score in engine.score_many(read_records(self._data, self.fields, warn)):
            yield _entry(score)

    def _joined(self) -> Iterator[Entry]:
        known: dict[str | None, Entry] = {}
        for score in read_scores(str(self._scores)):
            if score.pri is not None:
                own = _entry(score)._replace(id="")  # so that the higher score is the greater
                known[score.text_sha256] = max(own, known.get(score.text_sha256, own))
        for record in read_records(self._data, self.fields, warn):
            if isinstance(record, BrokenRecord):
                yield Entry(record.id, None, False, record.message)
            elif record.text_sha256 in known:
                yield known[record.text_sha256]._replace(id=record.id)
            else:
                yield Entry(record.id, None, False, str(no_score([record])))

    def _scores_of(self, records: Sequence[Record]) -> Iterator[Score]:
        if self.policy:
            return Engine(self.policy).score_many(records)
        return read_scores(str(self._scores))


def _entry(score: Score) -> Entry:
    is_unread = bool(score.unread_languages)
    return Entry(score.id, score.pri, bool(score.findings), score.error, is_unread)
