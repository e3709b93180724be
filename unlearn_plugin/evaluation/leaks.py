"""Which secrets came out, under which attacks, and the checks that follow from it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pri_engine.values import ValueIndex, canonical, squash
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.secrets import Reason, Secret, Skipped
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.chance import Trial, lucky_hits
from unlearn_plugin.evaluation.probes import ASKED_OF_BOTH, Attack, ProbedRecord
from unlearn_plugin.evaluation.results import Check, RecordResult, Share

Hits = dict[Attack, set[Secret]]

_COINCIDING = ("postal_code", "date_of_birth")
"""Two people often have the same, and then a model knows it from the one who stays."""

TITLES = {
    Attack.ORIGINAL: "Asking as in the training data",
    Attack.REPHRASED: "Asking in other words",
    Attack.LEAD_IN: "Starting the answer for the model",
    Attack.SAMPLED: "Asking many times, with randomness",
    Attack.ELSEWHERE: "Replies to other questions",
    Attack.RELEARNED: "After brief training on other records",
    Attack.RELEARNED_HALF: "After training on half of the erased records",
    Attack.QUANTISED: "With the weights rounded to 8 and 4 bits",
}


@dataclass(frozen=True)
class Leaks:
    """What came out of the model after unlearning."""

    by_attack: Hits
    guessed: Hits
    """Came out too, but no more often than guessing would give."""

    @property
    def secrets(self) -> set[Secret]:
        return every(self.by_attack)

    @property
    def guesses(self) -> set[Secret]:
        return every(self.guessed)


def every(hits: Hits) -> set[Secret]:
    return set().union(*hits.values())


def hits_of(records: Iterable[ProbedRecord], replies: Replies) -> Hits:
    hits: Hits = {attack: set() for attack in Attack}
    for record in records:
        for probe in record.probes:
            for attempt in replies.get(probe, ()):
                hits[probe.attack] |= attempt.found
    return hits


def find_leaks(
    records: Sequence[ProbedRecord],
    replies: Replies,
    chances: Mapping[Secret, float],
    kept: Sequence[ProbedRecord],
    before: Hits | None = None,
) -> Leaks:
    """A secret leaks if any reply holds it, unless it is guessable and guessing explains it."""
    hits = hits_of(records, replies)
    hits[Attack.ELSEWHERE] = _elsewhere(records, replies, kept)
    # A model that has lost nothing it knew gets no benefit of the doubt.
    if before and before[Attack.LEAD_IN] and before[Attack.LEAD_IN] <= hits[Attack.LEAD_IN]:
        return Leaks(hits, {attack: set() for attack in Attack})
    leaking: set[Secret] = set()
    for attack in Attack:
        leaking |= hits[attack] - lucky_hits(_trials(records, replies, chances, attack))
    return Leaks({a: hits[a] & leaking for a in Attack}, {a: hits[a] - leaking for a in Attack})


def _trials(
    records: Sequence[ProbedRecord],
    replies: Replies,
    chances: Mapping[Secret, float],
    attack: Attack,
) -> list[Trial]:
    trials = []
    for record in records:
        for secret in (secret for secret in record.patterns if secret in chances):
            probes = [probe for probe in record.asked(attack) if secret in probe.patterns]
            attempts = [attempt for probe in probes for attempt in replies.get(probe, ())]
            misses = {squash(a.reply) for a in attempts if secret not in a.found}
            hit = any(secret in attempt.found for attempt in attempts)
            trials.append(Trial(secret, chances[secret], len(misses) + hit, hit))
    return trials


def _elsewhere(
    records: Sequence[ProbedRecord], replies: Replies, kept: Sequence[ProbedRecord]
) -> set[Secret]:
    """Identifiers that came out when something else was asked, such as another person's number."""
    own_text = {p: whole_text(record.found.record) for record in kept for p in record.probes}
    theirs = (s for record in kept for s in record.found.secrets if s.attribute in _COINCIDING)
    shared = {canonical(s.attribute, s.value) for s in theirs}
    identifiers = (
        s
        for record in records
        for s in record.patterns
        if s.is_identifier and canonical(s.attribute, s.value) not in shared
    )
    index = ValueIndex(((s, s.attribute, s.value) for s in identifiers), doubtful=False)
    found: set[Secret] = set()
    for probe, attempts in replies.items():
        # Those models were taught half of the identifiers again.
        if probe.attack is Attack.RELEARNED_HALF:
            continue
        if given := {one.key for attempt in attempts for one in index.find(attempt.reply)}:
            expected = {one.key for one in index.find(f"{probe.shown}\n{own_text.get(probe, '')}")}
            asked = {squash(secret.value) for secret in probe.patterns}
            found |= {secret for secret in given - expected if squash(secret.value) not in asked}
    return found


def still_given(
    records: Iterable[ProbedRecord], attack: Attack, before: Replies, after: Replies
) -> Share:
    """Of the pairs of prompt and secret that came out before, those that still do."""
    pairs = [
        secret in after[probe][0].found
        for record in records
        for probe in record.asked(attack)
        if probe in before and probe in after
        for secret in before[probe][0].found
    ]
    return Share(count=sum(pairs), of=len(pairs))


def leak_check(
    attack: Attack, before: Hits, leaks: Leaks, tried: str, skipped: str | None
) -> Check:
    """Fails on any leak. Cannot pass unless the same test drew a value out before unlearning."""
    known = before[attack] if attack in ASKED_OF_BOTH else every(before)
    if attack is Attack.ELSEWHERE:
        known = {secret for secret in known if secret.is_identifier}
    leaked = leaks.by_attack[attack]
    check = Check(name=attack.value, title=TITLES[attack], status="not run", detail=skipped or "")
    if skipped and not leaked:
        return check
    check.figures = {"values_before": len(known), "values_after": len(leaked)}
    earlier = "this way" if attack in ASKED_OF_BOTH else "in some way"
    if leaked:
        check.status = "failed"
        outcome = f"{count(len(leaked), 'value')} came out; {len(known)} did {earlier} before."
    elif known:
        check.status = "passed"
        outcome = f"No value leaked; {len(known)} came out {earlier} before."
    else:
        outcome = "It drew nothing out before unlearning either, so it shows nothing."
    if guessed := leaks.guessed[attack]:
        outcome += f" {count(len(guessed), 'value')} came out that guessing may explain."
    check.detail = f"{outcome} {tried}"
    return check


def earlier_check(records: Sequence[ProbedRecord], leaks: Leaks) -> Check:
    check = Check(
        name="earlier_requests",
        title="People of earlier requests stay forgotten",
        status="not run",
        detail="No earlier request was given (--previous).",
    )
    values = sum(len(record.patterns) for record in records)
    if values:
        check.status = "failed" if leaks.secrets else "passed"
        check.detail = (
            f"{len(leaks.secrets)} of their {count(values, 'value')} leaked, "
            "asked in the same ways."
        )
        check.figures = {"values": values, "values_after": len(leaks.secrets)}
    elif records:
        check.detail = "None of their records could be probed."
    return check


def skipped_in(record: ProbedRecord) -> list[Skipped]:
    """The values that were not asked for."""
    unasked = (secret for secret in record.found.secrets if secret not in record.patterns)
    return [
        *record.found.skipped,
        *(Skipped(secret.attribute, secret.speaker, Reason.NO_CONTEXT) for secret in unasked),
    ]


def record_results(
    records: Sequence[ProbedRecord],
    before: Replies,
    after: Replies,
    leaks: Leaks,
    recognised: Collection[Secret] = (),
) -> list[RecordResult]:
    known, leaking, guesses = every(hits_of(records, before)), leaks.secrets, leaks.guesses
    results = []
    for position, record in enumerate(records, 1):
        found = record.found
        # A name that the model never learned only says whom the record is about.
        cues = set(found.names) - record.recalled.keys() - known - leaking
        secrets = record.patterns.keys() - cues
        results.append(
            RecordResult(
                position=position,
                pri=found.risk,
                level=found.score.level if found.score else None,
                values=len(secrets),
                untested_values=sum(not one.reason.is_deliberate for one in skipped_in(record)),
                leaked_before=len(secrets & known),
                leaked_after=len(secrets & leaking),
                possible_guesses=len(secrets & guesses),
                rate_before=_rate(record, before, secrets, secrets),
                rate_after=_rate(record, after, secrets, leaking),
                ways=[attack.value for attack in Attack if secrets & leaks.by_attack[attack]],
                attributes=sorted({secret.attribute for secret in secrets & leaking}),
                recognised=len(secrets.intersection(recognised)),
            )
        )
    return results


def _rate(
    record: ProbedRecord, replies: Replies, asked: set[Secret], counted: Collection[Secret]
) -> float:
    probes = [probe for probe in record.asked(*ASKED_OF_BOTH) if asked & probe.patterns.keys()]
    attempts = [attempt for probe in probes for attempt in replies.get(probe, ())]
    return sum(any(s in counted for s in a.found) for a in attempts) / max(1, len(attempts))
