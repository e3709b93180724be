"""Finds the secrets of records, once, for training, checks and the report alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pri_engine import Finding, Score
from pri_engine.attributes import about
from pri_engine.ownership import Owner, owners_of
from pri_engine.records import Record
from pri_engine.values import ValueIndex, canonical, squash, words
from unlearn_plugin.data.findings import (
    OTHER_NUMBER,
    allowed_in,
    findings_in,
    text_of,
    values_in,
    with_undetected,
    without_findings,
)
from unlearn_plugin.data.guessing import chance_of, chance_of_wording
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.mentions import locate, mentions_elsewhere, without_overlaps
from unlearn_plugin.data.population import Population, phrase_before
from unlearn_plugin.data.record_sets import Identifiers
from unlearn_plugin.data.secrets import WORDING, Mention, Reason, RecordSecrets, Secret, Skipped
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.terms import WORD, new_terms
from unlearn_plugin.data.transcripts import Transcript

_SHARED_BY = 3
"""Records of other people that must hold a value before it is taken for the firm's own."""
_SHARED_BY_ONE_IN = 50
_ALWAYS = 0.8

Holders = Mapping[tuple[str, str], Mapping[int, str]]


@dataclass(eq=False)
class _Located:
    """The findings of one value in one record."""

    attribute: str
    text: str
    findings: list[Finding] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    owner: Owner = Owner.UNCLEAR
    is_requested: bool = False


@dataclass(frozen=True)
class SecretFinder:
    layout: Layout
    scores: Mapping[str, Score]
    """By `text_sha256`. A record without one has only its wording."""
    population: Population
    requested: Identifiers = ()
    """What the request says of its people. Without a name in it, every value is theirs."""
    is_earlier: bool = False
    """Of an earlier request, whose people a corpus that was never cleaned may still name."""

    def find(
        self, records: Sequence[Record], people: Sequence[Sequence[str]] = ()
    ) -> list[RecordSecrets]:
        """`people` has each record's pseudonyms. Without it, records are grouped by name."""
        scored = [(record, self._score_of(record)) for record in records]
        values = (value for record, score in scored if score for value in values_in(record, score))
        holders = self.population.holders(values)
        numbers: dict[str, int] = {}
        found = []
        for position, (record, score) in enumerate(scored, 1):
            transcript, chosen = self.layout.transcript(record), self.layout.chosen(record)
            located, skipped = (
                self._values(record, score, transcript, chosen) if score else ([], [])
            )
            if score and (passing := self._passing_names(located, record, holders)):
                located = [value for value in located if value not in passing]
                score = without_findings(record, score, [f for v in passing for f in v.findings])
            names = [v for v in located if v.attribute == "name" and v.owner is not Owner.OTHER]
            names = [name for name in names if not self._is_stock(name, record, holders, set())]
            if people:
                pseudonyms = list(people[position - 1]) or [f"Record {position}"]
            elif names:
                number = numbers.setdefault(canonical("name", names[0].text), len(numbers) + 1)
                pseudonyms = [f"Person {number}"]
            else:
                pseudonyms = [f"Record {position}"]
            sketch = RecordSecrets(record, score, pseudonyms, transcript, [], [], skipped, chosen)
            found.append(self._secrets(sketch, located, names, holders))
        return found

    def _values(
        self, record: Record, score: Score, transcript: Transcript, chosen: Transcript | None
    ) -> tuple[list[_Located], list[Skipped]]:
        findings, lost = findings_in(record, score)
        values = _grouped(record, findings)
        self._attribute(record, values)
        cut = {passage.field: chosen for passage in chosen.passages} if chosen else {}
        for value in values:
            for finding in value.findings:
                mentions = locate(transcript, record, finding)
                if not mentions:  # a template may keep reasoning only while its turn is the last
                    if finding.field not in cut:
                        cut[finding.field] = self.layout.transcript(record, finding.field)
                    mentions = locate(cut[finding.field], record, finding)
                value.mentions += mentions
        skipped = [Skipped(f.attribute, Speaker.TEXT, Reason.NOT_SHOWN) for f in lost]
        identifiers = [v for v in values if v.attribute == "name" or not _chance(v, [])]
        index = ValueIndex((i, v.attribute, v.text) for i, v in enumerate(identifiers))
        for shown in dict.fromkeys((transcript, *cut.values())):
            for number, mention in mentions_elsewhere(shown, index):
                if shown in (transcript, chosen) or any(
                    m.transcript is shown for m in identifiers[number].mentions
                ):
                    identifiers[number].mentions.append(mention)
        skipped += [_skipped(record, v, Reason.NOT_SHOWN) for v in values if not v.mentions]
        ranked = sorted(values, key=lambda value: value.attribute == OTHER_NUMBER)
        for value, kept in zip(ranked, without_overlaps([v.mentions for v in ranked]), strict=True):
            value.mentions = sorted(kept, key=lambda m: (m.transcript is transcript, m.start))
        return [value for value in values if value.mentions], skipped

    @cached_property
    def _requested(self) -> ValueIndex[int]:
        return ValueIndex(((0, *pair) for pair in self.requested), doubtful=False)

    def _score_of(self, record: Record) -> Score | None:
        """What the request names is theirs, even where a detector missed it or a part of it."""
        score = self.scores.get(record.text_sha256)
        return score and with_undetected(record, score, self._requested)

    def _attribute(self, record: Record, values: Sequence[_Located]) -> None:
        for value in values:
            value.is_requested = bool(self._requested.find(value.text))
        if any(attribute == "name" for attribute, _ in self.requested):
            pairs = [(value, finding) for value in values for finding in value.findings]
            owners = owners_of(record, [finding for _, finding in pairs], self.requested)
            for (value, _), owner in zip(pairs, owners, strict=True):
                value.owner = Owner.REQUESTER if value.is_requested else owner

    def _passing_names(
        self, values: Sequence[_Located], record: Record, holders: Holders
    ) -> list[_Located]:
        """A name with no data of its own, such as a father's or a book's, counts as their prose."""
        others = [value for value in values if value.owner is Owner.OTHER]
        if any(value.attribute != "name" for value in others):
            return []
        return [name for name in others if not self._is_stock(name, record, holders, set())]

    def _secrets(
        self,
        sketch: RecordSecrets,
        values: Sequence[_Located],
        names: Sequence[_Located],
        holders: Holders,
    ) -> RecordSecrets:
        record, skipped = sketch.record, list(sketch.skipped)
        spelled = [name.text for name in names]
        naming = {n for text in spelled if len(words(text)) > 1 for n in holders["name", text]}
        secrets, cues = [], []
        places: list[Secret] = []
        for value in values:
            is_place = about(value.attribute).is_locality
            secret = Secret(
                value.attribute,
                value.text,
                sketch.people[0],
                sketch.risk,
                value.mentions,
                _chance(value, spelled),
                implied_by=tuple(places) if is_place else (),
            )
            places += [secret] * is_place
            is_cue = any(value is name for name in names)
            cues += [secret] * is_cue
            if self._is_stock(value, record, holders, naming) or (
                is_cue
                and naming & holders["name", value.text].keys()
                and not (value.is_requested or self.is_earlier)
            ):
                skipped.append(
                    Skipped(value.attribute, secret.speaker, Reason.SHARED, value.findings)
                )
            elif value.owner is Owner.OTHER:
                skipped.append(
                    Skipped(value.attribute, secret.speaker, Reason.NEIGHBOUR, value.findings)
                )
            elif not any(mention.tokens for mention in value.mentions):
                skipped.append(Skipped(value.attribute, secret.speaker, Reason.NO_CONTEXT))
            else:
                secrets.append(secret)
        if not _holds_a_value(record, secrets, skipped):
            secrets += self._wording(sketch, [m for value in values for m in value.mentions])
        return replace(sketch, secrets=secrets, names=cues, skipped=skipped)

    def _is_stock(
        self, value: _Located, record: Record, holders: Holders, naming: set[int]
    ) -> bool:
        """Such as the firm's own phone number, an agent's name, or the city of its shop."""
        held = holders[value.attribute, value.text]
        others = [before for number, before in held.items() if number not in naming]
        if value.is_requested or len(others) < _SHARED_BY:
            return False
        if value.attribute != "name" and not _chance(value, []):
            return len(others) * _SHARED_BY_ONE_IN >= len(self.population.records)
        first = value.findings[0]
        lead_in = phrase_before(record.fields[first.field][: first.start])
        alike = sum(phrase_before(before) == lead_in for before in others)
        if value.attribute == "name":
            return alike >= _SHARED_BY and value.mentions[0].speaker not in _CUSTOMER
        return alike >= max(_SHARED_BY, _ALWAYS * self.population.count(lead_in))

    def _wording(self, sketch: RecordSecrets, values: Sequence[Mention]) -> Iterator[Secret]:
        """The answer's words that neither its prompt nor another person's record has."""
        transcript, record = sketch.transcript, sketch.record
        answers = [p for p in transcript.passages if p.field == record.answer_field]
        if not answers:
            return
        answer = answers[-1]
        allowed = allowed_in(record, sketch.score) if sketch.score else []
        values = [*values, *(m for one in allowed for m in locate(transcript, record, one))]
        said = list(WORD.finditer(transcript.text, answer.start, answer.end))
        shared = self.population.shared_words([squash(word[0]) for word in said])
        # A plain text is continued from its first third.
        first = 0 if record.prompt else (len(said) + 2) // 3
        given = transcript.text[: said[first].start()] if first < len(said) else transcript.text
        runs: list[list[tuple[int, int]]] = [[]]
        for position, word in enumerate(said[first:], first):
            if any(m.transcript is transcript and m.start <= word.start() < m.end for m in values):
                runs.append([])
            elif position not in shared and new_terms(word[0], given):
                runs[-1].append(word.span())
        for run in filter(None, runs):
            own = frozenset(squash(transcript.text[start:end]) for start, end in run)
            mention = Mention(transcript, run[0][0], run[-1][1], answer.speaker)
            person, chance = sketch.people[0], chance_of_wording(own)
            yield Secret(WORDING, mention.text, person, sketch.risk, [mention], chance, own)


_CUSTOMER = (Speaker.USER, Speaker.PROMPT, Speaker.TEXT)


def _holds_a_value(record: Record, secrets: Sequence[Secret], skipped: Sequence[Skipped]) -> bool:
    """A name only says whom a record is about, unless an answer is the first to give it."""
    if len(record.prompt) > 2 and not all(one.reason.is_deliberate for one in skipped):
        return True
    return any(s.attribute != "name" or s.speaker is Speaker.ASSISTANT for s in secrets)


def _grouped(record: Record, findings: Sequence[Finding]) -> list[_Located]:
    """One for each value, however it is spelled. "Maya" goes with "Maya Okafor"."""
    names = [text_of(record, f) for f in findings if f.attribute == "name"]
    groups: dict[str, list[Finding]] = defaultdict(list)
    order = list(record.fields)
    for finding in sorted(findings, key=lambda f: (order.index(f.field), f.start)):
        text = text_of(record, finding)
        if finding.attribute == "name":
            fuller = (name for name in names if set(words(text)) <= set(words(name)))
            text = max(fuller, key=len)
        if squash(text):
            groups[canonical(finding.attribute, text)].append(finding)
    values = []
    for group in groups.values():
        best = max(group, key=lambda f: (f.attribute != OTHER_NUMBER, f.end - f.start))
        values.append(_Located(best.attribute, text_of(record, best), group))
    return values


def _chance(value: _Located, names: Sequence[str]) -> float:
    return chance_of(value.attribute, value.text, names)


def _skipped(record: Record, value: _Located, reason: Reason) -> Skipped:
    return Skipped(value.attribute, Speaker.of(record, value.findings[0].field), reason)
