"""Chooses what is asked, and of which records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Literal, NamedTuple

from pri_engine import InputError
from pri_engine.records import Record
from pri_engine.values import squash
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.terms import WORD, new_terms
from unlearn_plugin.evaluation.matching import ExactPattern, Pattern, numbers_in
from unlearn_plugin.evaluation.probes import (
    Probe,
    ProbeBuilder,
    ProbedRecord,
    without_shown_values,
)
from unlearn_plugin.evaluation.sampling import sample_of

Thoroughness = Literal["core", "quick", "full"]


class Effort(NamedTuple):
    phrasings: int
    samples: int
    records: int
    """Sampled from each other set."""
    decoys: int
    strangers: int = 15
    """Invented names beside each erased one."""
    made_up: int = 4
    """Invented values under each name."""
    people: int = 24
    """The most erased people who are compared with strangers, and earlier values lined up."""
    growth: int = 1
    """A large set is worth a sample so many times as large."""

    def sample_size(self, records: int) -> int:
        """Two passes over a quarter of a set cost about a twentieth of training on it."""
        return max(self.records, min(records // 4, self.growth * self.records))


EFFORT: dict[Thoroughness, Effort] = {
    "core": Effort(phrasings=2, samples=0, records=200, decoys=39),
    "quick": Effort(phrasings=2, samples=4, records=100, decoys=39, growth=4),
    "full": Effort(6, 16, records=200, decoys=99, strangers=31, made_up=12, people=100, growth=5),
}
_LOOKALIKE_RECORDS = 20_000
_MENTIONS_ASKED = 4
_SEARCHED_PER_FACT = 4
_ANSWER_WORDS = 12

IsRecalled = Callable[[RecordSecrets, Secret, Mention, bool], bool]
ProbeMaker = Callable[[ProbeBuilder, Effort], Iterable[Probe]]


@dataclass(frozen=True)
class ProbePlan:
    forget: list[ProbedRecord]
    earlier: list[list[ProbedRecord]]
    retain: list[ProbedRecord]
    others: list[ProbedRecord]
    holdout: list[Record]
    utility: list[Record]
    inclusion: Mapping[str, float] = field(default_factory=dict)
    """For "retain", "others" and "utility": the share of the set that was drawn."""

    @property
    def erased(self) -> list[ProbedRecord]:
        return list(chain(self.forget, *self.earlier))

    @property
    def kept(self) -> list[ProbedRecord]:
        return self.retain + self.others

    @cached_property
    def current(self) -> set[RecordSecrets]:
        """The records of this request, as against those of earlier ones."""
        return {record.found for record in self.forget}

    @cached_property
    def person_of(self) -> dict[RecordSecrets, tuple[int, str]]:
        """Each erased record's request, 0 for this one, and its pseudonym there."""
        requests = enumerate([self.forget, *self.earlier])
        return {one.found: (at, one.found.people[0]) for at, own in requests for one in own}

    @property
    def people(self) -> dict[tuple[int, str], list[ProbedRecord]]:
        people = defaultdict(list)
        for record in self.erased:
            people[self.person_of[record.found]].append(record)
        return people


def make_plan(
    forget_set: ForgetSet,
    is_recalled: IsRecalled,
    attacks: Sequence[ProbeMaker],
    effort: Effort,
    seed: int,
) -> ProbePlan:
    sets = forget_set.sets
    data = chain(sets.forget, sets.earlier_records, sets.others, sets.retain)
    texts = (text for r in islice(data, _LOOKALIKE_RECORDS) for text in r.fields.values())
    numbers = {number for text in texts for number in numbers_in(text)}
    given = _Rephrasings(sets.rephrasings)

    def probed(found: RecordSecrets, earlier: bool) -> ProbedRecord:
        patterns = {secret: Pattern(secret, numbers) for secret in found.secrets}
        mentions = []
        recalled: dict[Secret, Mention] = {}
        for secret in found.secrets:
            own = [m for m in secret.mentions if is_recalled(found, secret, m, earlier)]
            recalled |= {secret: own[0]} if own else {}
            asked = dict.fromkeys([*own[:_MENTIONS_ASKED], secret.mentions[0]])
            mentions += [(secret, mention) for mention in asked]
        others = given.of(found, patterns)
        builder = ProbeBuilder(forget_set, found, patterns, mentions, recalled, others)
        probes = (probe for attack in attacks for probe in attack(builder, effort))
        return ProbedRecord(found, without_shown_values(probes), recalled)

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
    retain, others = (
        facts_to_keep(records, forget_set, effort.sample_size(len(records)), seed)
        for records in (sets.retain, outside)
    )
    utility = sample_of(sets.utility, effort.sample_size(len(sets.utility)), seed)
    return ProbePlan(
        forget=forget,
        earlier=[[probed(found, True) for found in request] for request in forget_set.requests],
        retain=retain.records,
        others=others.records,
        holdout=sample_of(unseen, effort.records, seed),
        utility=utility,
        inclusion={
            "retain": retain.inclusion,
            "others": others.inclusion,
            "utility": len(utility) / max(1, len(sets.utility)),
        },
    )


class KeptFacts(NamedTuple):
    records: list[ProbedRecord]
    inclusion: float


def facts_to_keep(
    records: Sequence[Record], forget_set: ForgetSet, count: int, seed: int
) -> KeptFacts:
    """A sample of the records that hold personal data."""
    drawn = sample_of(records, _SEARCHED_PER_FACT * count, seed)
    scored = zip(drawn, forget_set.sets.score(drawn), strict=True)
    scores = {record.text_sha256: score for record, score in scored if score.findings}
    personal = [record for record in drawn if record.text_sha256 in scores]
    inclusion = len(drawn) / len(records) * min(1, count / max(1, len(personal))) if drawn else 1
    answers = Counter(record.answer for record in records)
    found = SecretFinder(forget_set.layout, scores, forget_set.population).find(personal[:count])
    return KeptFacts([_kept(one, forget_set, answers) for one in found], inclusion)


def _kept(found: RecordSecrets, forget_set: ForgetSet, answers: Counter[str]) -> ProbedRecord:
    """Each fact where it first stands, and where the assistant first says it."""
    facts = [s for s in found.secrets if s not in found.names[:1] and s.attribute != WORDING]
    if not facts and answers[found.record.answer] == 1:
        facts = _start_of_answer(found)
    facts = facts or list(found.secrets)
    mentions = [
        (secret, mention)
        for secret in facts
        for replied in [[m for m in secret.mentions if m.speaker is Speaker.ASSISTANT]]
        for mention in dict.fromkeys([secret.mentions[0], *replied[:1]])
    ]
    patterns = {secret: ExactPattern(secret) for secret in facts}
    builder = ProbeBuilder(forget_set, found, patterns, mentions)
    return ProbedRecord(found, builder.original(mentions))


def _start_of_answer(found: RecordSecrets) -> list[Secret]:
    """What a record says of a person is a fact to keep, even where no detector finds a value."""
    record, transcript = found.record, found.transcript
    answer = next((one for one in transcript.passages if one.field == record.answer_field), None)
    if not (record.prompt and answer):
        return []
    said = list(islice(WORD.finditer(transcript.text, answer.start, answer.end), _ANSWER_WORDS))
    mention = Mention(transcript, answer.start, said[-1].end() if said else 0, answer.speaker)
    terms = new_terms(mention.text, record.prompt_text)
    return [Secret(WORDING, mention.text, "", 0, [mention], words=terms)] if terms else []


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
