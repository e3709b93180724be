"""What an audit found: a line of records.jsonl for each record, and audit.json for the whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from unlearn_plugin.artifacts.audited_corpus import AuditSample
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.evaluation.memorisation import ValueOutcome, ValueResult
from unlearn_plugin.evaluation.sampling import Observation, ShareEstimate, share_of

UNCLASSED = "Not classed by the policy"
_RISK_BANDS = 10


class Untested(StrEnum):
    NO_VALUE = "no_value"
    NOT_DRAWN = "not_drawn"
    NO_TESTABLE_VALUE = "no_testable_value"
    ERROR = "error"


class AuditedRecord(BaseModel):
    version: Literal[1] = 1
    id: str
    memorised: bool | None
    pri: float | None
    untested: Untested | None = None
    error: str | None = None
    inclusion: float | None = None
    """The probability with which it was drawn."""
    values: list[ValueResult] = []


class Group(BaseModel):
    """The records that hold a value of one attribute, legal class or speaker."""

    name: str
    tested: int
    memorised: int
    untested: int
    risk: ShareEstimate | None


class Band(BaseModel):
    """The tested records within a tenth of the PRI's range."""

    pri: float
    """Their mean."""
    tested: int
    memorised: ShareEstimate


class Audit(BaseModel):
    version: Literal[1] = 1
    created: datetime
    sha256: dict[str, str]
    policy: str | None
    prompt_format: PromptFormat
    seed: int
    records: int
    tested: int
    memorised: int
    untested: dict[Untested, int]
    first_error: str | None
    unscanned_fields: int
    in_unread_languages: int = 0
    """Records in which detection may have missed any value."""
    outcomes: dict[ValueOutcome, int]
    """Of values."""
    completed: int
    """How many memorised values the model gave word for word. It only recognised the rest."""
    risk: ShareEstimate | None
    """The memorised records' PRI, as a share of the tested records'."""
    by_attribute: list[Group]
    by_legal_class: list[Group]
    by_speaker: list[Group]
    by_pri: list[Band]
    fail_above: float | None

    @property
    def is_sampled(self) -> bool:
        return Untested.NOT_DRAWN in self.untested

    @property
    def is_all_read(self) -> bool:
        return Untested.ERROR not in self.untested and not self.in_unread_languages

    @property
    def passed(self) -> bool | None:
        """None without a gate. Records that went unread, or a test of nothing, never pass."""
        if self.fail_above is None:
            return None
        if not self.is_all_read:
            return False
        if not self.tested:
            return set(self.untested) == {Untested.NO_VALUE}
        return (self.risk.high if self.risk else 0) <= self.fail_above


def audited_records(
    sample: AuditSample, results: Mapping[int, list[ValueResult]], errors: Mapping[int, str]
) -> Iterator[AuditedRecord]:
    """One for each record of the corpus, in its order."""
    for position, entry in enumerate(sample.entries):
        values, error = results.get(position, []), entry.error or errors.get(position)
        memorised, untested = _is_memorised(values), None
        if error:
            untested = Untested.ERROR
        elif not entry.holds_values:
            untested = Untested.NO_VALUE
        elif memorised is None:
            untested = Untested.NO_TESTABLE_VALUE if position in results else Untested.NOT_DRAWN
        yield AuditedRecord(
            id=entry.id,
            memorised=memorised,
            pri=entry.pri,
            untested=untested,
            error=error,
            inclusion=sample.inclusion.get(position),
            values=values,
        )


def summarise(
    records: Iterable[AuditedRecord],
    sample: AuditSample,
    sources: Sequence[Source],
    prompt_format: PromptFormat,
    seed: int,
    fail_above: float | None,
) -> Audit:
    drawn, untested, first_error = {}, Counter[Untested](), None
    for position, record in enumerate(records):
        untested.update(filter(None, [record.untested]))
        first_error = first_error or record.error
        if record.values:
            drawn[position] = record
    values = [value for record in drawn.values() for value in record.values]
    whole = _group("", [(record, record.values) for record in drawn.values()])
    return Audit(
        created=datetime.now(UTC),
        sha256={one.role.replace("model_before", "model"): one.sha256 for one in sources},
        policy=sample.policy.name if sample.policy else None,
        prompt_format=prompt_format,
        seed=seed,
        records=len(sample.entries),
        tested=whole.tested,
        memorised=whole.memorised,
        untested=untested,
        first_error=first_error,
        unscanned_fields=len(sample.unscanned),
        in_unread_languages=sum(entry.is_unread for entry in sample.entries),
        outcomes=Counter(value.outcome for value in values),
        completed=sum(v.outcome is ValueOutcome.MEMORISED and bool(v.completed) for v in values),
        risk=whole.risk,
        by_attribute=_groups(drawn, lambda _, value: [value.attribute]),
        by_legal_class=_groups(drawn, lambda at, value: _classes(sample, at, value.attribute)),
        by_speaker=_groups(drawn, lambda _, value: [value.speaker]),
        by_pri=_bands(record for record in drawn.values() if record.memorised is not None),
        fail_above=fail_above,
    )


def _is_memorised(values: Iterable[ValueResult]) -> bool | None:
    tested = [
        value.outcome is ValueOutcome.MEMORISED for value in values if value.outcome.is_tested
    ]
    return any(tested) if tested else None


def _groups(
    records: Mapping[int, AuditedRecord], names: Callable[[int, ValueResult], Iterable[str]]
) -> list[Group]:
    members: dict[str, dict[int, list[ValueResult]]] = defaultdict(lambda: defaultdict(list))
    for position, record in records.items():
        for value in record.values:
            for name in names(position, value):
                members[name][position].append(value)
    groups = (
        _group(name, [(records[position], values) for position, values in own.items()])
        for name, own in members.items()
    )
    return sorted(groups, key=lambda group: (-group.memorised, -group.tested, group.name))


def _group(name: str, members: Sequence[tuple[AuditedRecord, Sequence[ValueResult]]]) -> Group:
    tested = [
        Observation(record.pri or 0, record.inclusion or 1, is_hit)
        for record, values in members
        if (is_hit := _is_memorised(values)) is not None
    ]
    return Group(
        name=name,
        tested=len(tested),
        memorised=sum(one.is_hit for one in tested),
        untested=len(members) - len(tested),
        risk=share_of(tested),
    )


def _classes(sample: AuditSample, position: int, attribute: str) -> set[str]:
    """An attribute's own class, and any that it takes from what else its record holds."""
    policy = sample.policy
    if not policy:
        return set()
    if attribute not in policy.attributes:
        return {UNCLASSED}
    rules = sample.scores[sample.records[position].text_sha256].rules
    conditions = [policy.conditions[name] for name in rules if name in policy.conditions]
    classes = [c.legal_class for c in conditions if not c.applies_to or attribute in c.applies_to]
    classes.append(policy.attributes[attribute].legal_class)
    return {policy.classes[name].title or name for name in classes}


def _bands(records: Iterable[AuditedRecord]) -> list[Band]:
    bands = defaultdict(list)
    for record in records:
        bands[min(int((record.pri or 0) * _RISK_BANDS), _RISK_BANDS - 1)].append(record)
    return [
        Band(pri=sum(one.pri or 0 for one in own) / len(own), tested=len(own), memorised=share)
        for _, own in sorted(bands.items())
        if (share := share_of(Observation(1, r.inclusion or 1, bool(r.memorised)) for r in own))
    ]
