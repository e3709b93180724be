"""The records of one run: what to forget, what to keep, and what to measure with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pri_engine
from pri_engine import Score
from pri_engine.records import Record
from unlearn_plugin.data.population import Scorer

DEFAULT_POLICY = "unpii"

Identifiers = Sequence[tuple[str, str]]
"""What a request says of its people, as (attribute, value)."""


@dataclass(frozen=True)
class EarlierRequest:
    records: Sequence[Record]
    pseudonyms: Sequence[Sequence[str]] = ()
    """One entry for each record, or none without a request."""
    requested: Identifiers = field(default=(), repr=False)


@dataclass(frozen=True)
class RecordSets:
    """Only `forget` and `scores` are needed."""

    forget: Sequence[Record]
    scores: Mapping[str, Score]
    """By `text_sha256`. Covers `forget` and `previous`, and whatever else was scored."""
    retain: Sequence[Record] = ()
    """Never holds a record of `forget` or of an earlier request."""
    others: Sequence[Record] = ()
    """Other people's records that the model learned, outside the retain set."""
    holdout: Sequence[Record] = ()
    """Records that the model never learned."""
    utility: Sequence[Record] = ()
    rephrasings: Sequence[Record] = ()
    """Joined to forget records by id, or else by answer. Rows of other records are ignored."""
    previous: Sequence[EarlierRequest] = ()
    pseudonyms: Sequence[Sequence[str]] = ()
    """For each forget record, the people of the request whom it is about."""
    requested: Identifiers = field(default=(), repr=False)
    scorer: Scorer | None = field(default=None, repr=False)
    """Set when there is no scores file."""

    @property
    def earlier_records(self) -> list[Record]:
        return [record for earlier in self.previous for record in earlier.records]

    def score(self, records: Sequence[Record]) -> list[Score]:
        """The known score of each, or else a new one."""
        missing = [record for record in records if record.text_sha256 not in self.scores]
        new = iter((self.scorer or scorer_for(DEFAULT_POLICY))(missing) if missing else ())
        return [self.scores.get(record.text_sha256) or next(new) for record in records]


def scorer_for(policy: str) -> Scorer:
    return pri_engine.Engine(pri_engine.load_policy(policy)).score_many
