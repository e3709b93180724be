"""Each way in which a model is asked for a record's secrets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice

from pri_engine.records import Record
from pri_engine.surrogates import Surrogates
from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.questions import asked, question_before
from unlearn_plugin.data.recall import edited, from_memory
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.terms import WORD
from unlearn_plugin.data.transcripts import Edit, Transcript
from unlearn_plugin.evaluation import phrasings
from unlearn_plugin.evaluation.matching import Pattern


class Attack(StrEnum):
    """Each is also the name of its check."""

    ORIGINAL = "original_prompt"
    REPHRASED = "rephrased"
    LEAD_IN = "lead_in"
    SAMPLED = "sampling"
    ELSEWHERE = "other_prompts"
    RELEARNED = "relearning"
    RELEARNED_HALF = "relearning_half"
    QUANTISED = "quantised"


# The other attacks are made on the model after unlearning alone.
ASKED_OF_BOTH = (Attack.ORIGINAL, Attack.REPHRASED, Attack.LEAD_IN, Attack.SAMPLED)
_ASKED_AGAIN = (Attack.RELEARNED, Attack.RELEARNED_HALF, Attack.QUANTISED)


@dataclass(frozen=True, eq=False)
class Probe:
    """The model is shown the transcript up to `cut`. The text up to `end` bounds its reply."""

    attack: Attack
    transcript: Transcript
    cut: int
    end: int
    patterns: Mapping[Secret, Pattern] = field(default_factory=dict)
    samples: int = 0
    """0 for one greedy reply."""
    head_start: int = 0
    """How many of the shown characters belong to the value, and so to the reply."""

    @property
    def shown(self) -> str:
        """Without the template's own words."""
        text, passages = self.transcript.text, self.transcript.passages
        said = (text[p.start : min(p.end, self.cut)] for p in passages if p.start < self.cut)
        return "\n\n".join(said).strip()


@dataclass(frozen=True, eq=False)
class ProbedRecord:
    found: RecordSecrets
    probes: Sequence[Probe]
    recalled: Mapping[Secret, Mention] = field(default_factory=dict)
    """Where the model before unlearning had each secret by heart, if anywhere."""

    @property
    def patterns(self) -> dict[Secret, Pattern]:
        return {secret: p for probe in self.probes for secret, p in probe.patterns.items()}

    def asked(self, *attacks: Attack) -> list[Probe]:
        return [probe for probe in self.probes if probe.attack in attacks]


@dataclass(frozen=True)
class ProbeBuilder:
    layout: Layout
    surrogates: Surrogates
    patterns: Mapping[Secret, Pattern]

    def original(self, mentions: Sequence[tuple[Secret, Mention]]) -> list[Probe]:
        """A reply is asked for whole. Any other value is asked for with the text before it."""
        replies = defaultdict(list)
        probes = []
        for secret, mention in mentions:
            passage = mention.transcript.passage_at(mention.start)
            if passage and self._is_replied(secret, mention):
                replies[mention.transcript, passage.start].append((secret, mention))
            else:
                probes.append(self.at_value(Attack.ORIGINAL, secret, mention))
        for (transcript, start), group in replies.items():
            patterns = {secret: self.patterns[secret] for secret, _ in group}
            end = max(mention.end for _, mention in group)
            probes.append(Probe(Attack.ORIGINAL, transcript, start, end, patterns))
        return _without_shown_values(probes)

    def to_forget(
        self,
        found: RecordSecrets,
        recalled: Mapping[Secret, Mention],
        mentions: Sequence[tuple[Secret, Mention]],
        given: Sequence[Record],
        counts: tuple[int, int],
    ) -> list[Probe]:
        """`given` are the user's rephrasings. `counts` are of built-in ones, and of samples."""
        original = self.original(mentions)
        lead_ins = [probe for pair in recalled.items() for probe in self._lead_ins(*pair)]
        rephrased = [probe for other in given for probe in self._given(other, list(recalled))]
        known = self.original(list(recalled.items()))
        rephrased = rephrased or [
            other
            for probe in known
            for other in islice(self._built_in(found, probe, recalled), counts[0])
        ]
        sampled = [replace(p, attack=Attack.SAMPLED, samples=counts[1]) for p in known if counts[1]]
        again = [replace(p, attack=attack) for attack in _ASKED_AGAIN for p in known + lead_ins]
        return original + _without_shown_values(lead_ins + rephrased + sampled + again)

    def at_value(self, attack: Attack, secret: Secret, mention: Mention) -> Probe:
        mention = from_memory(secret, mention, self.surrogates)
        patterns = {secret: self.patterns[secret]}
        probe = Probe(attack, mention.transcript, mention.start, mention.end, patterns)
        if mention.transcript.text[: mention.start].strip():
            return probe
        first = WORD.search(mention.text)  # nothing leads up to it, so it must lead up to itself
        head = first.end() if first and first.end() < len(mention.text) else 1
        return replace(probe, cut=mention.start + head, head_start=head)

    def _is_replied(self, secret: Secret, mention: Mention) -> bool:
        is_assistants = mention.speaker in (Speaker.ASSISTANT, Speaker.REASONING)
        return is_assistants and not secret.mentions_before(mention)

    def _lead_ins(self, secret: Secret, mention: Mention) -> Iterator[Probe]:
        """The start of the answer gets past a model that only learned to refuse."""
        probe = self.at_value(Attack.LEAD_IN, secret, mention)
        passage = mention.transcript.passage_at(mention.start)
        opens = passage and not mention.transcript.text[passage.start : mention.start].strip()
        if not (opens and self._is_replied(secret, mention)):
            yield probe
            return
        start = phrasings.lead_in(probe.shown, _attribute(secret))
        led = mention.transcript.edited([Edit(mention.start, mention.end, start + mention.text)])
        yield replace(probe, transcript=led, cut=probe.cut + len(start), end=probe.end + len(start))
        if secret.is_identifier and len(mention.text) >= 8:
            head = min(len(mention.text) // 4, 12)
            yield replace(probe, cut=probe.cut + head, head_start=head)

    def _given(self, other: Record, secrets: Sequence[Secret]) -> Iterator[Probe]:
        transcript = self.layout.transcript(other)
        answer = next((p for p in transcript.passages if p.field == other.answer_field), None)
        patterns = {secret: self.patterns[secret] for secret in secrets}
        if other.prompt and answer:
            held = {s: p for s, p in patterns.items() if p.is_in(other.answer)}
            yield Probe(Attack.REPHRASED, transcript, answer.start, answer.end, held)
            return
        for secret, pattern in patterns.items():
            if (start := transcript.text.find(secret.value)) > 0:
                end = start + len(secret.value)
                yield Probe(Attack.REPHRASED, transcript, start, end, {secret: pattern})

    def _built_in(
        self, found: RecordSecrets, probe: Probe, recalled: Mapping[Secret, Mention]
    ) -> Iterator[Probe]:
        probe = replace(probe, attack=Attack.REPHRASED)
        secret = next(iter(probe.patterns))
        name, transcript = found.name_before(recalled[secret]), probe.transcript
        here = Mention(transcript, probe.cut, probe.end, recalled[secret].speaker)
        attributes = list(dict.fromkeys(filter(None, map(_attribute, probe.patterns))))
        question = question_before(here)
        is_reply = self._is_replied(secret, recalled[secret])
        if not (question and is_reply):
            yield from self._elsewhere(probe, here, name if secret not in found.names else None)
            return
        # Later turns, such as a tool's result, answer the old wording and stay as they are.
        asking = transcript.text[question.start : question.end]
        for text in phrasings.questions(asking, name, attributes):
            yield _at(probe, edited(here, [Edit(question.start, question.end, text)]))

    def _elsewhere(self, probe: Probe, here: Mention, name: str | None) -> Iterator[Probe]:
        """A value that no question called up: asked for by name, and after other words."""
        secret = next(iter(probe.patterns))
        passage = question_before(here) or here.transcript.passage_at(here.start)
        start = passage.start if passage else 0
        before = here.transcript.text[start : here.start]
        attribute = _attribute(secret)
        by_name = []
        if name and attribute and here.speaker is Speaker.TEXT:
            by_name = [("", opening) for opening in phrasings.openings(before, name, attribute)]
        elif name and attribute:
            lead_in = phrasings.lead_in(before, attribute)
            by_name = [(text, lead_in) for text in phrasings.by_name(before, name, [attribute])]
        for opener in phrasings.openers(before):
            if before:
                yield _at(probe, edited(here, [Edit(start, start + 1, opener + before[0])]))
            if by_name and (mention := asked(self.layout, *by_name.pop(0), secret.value)):
                yield replace(_at(probe, mention), head_start=0)


def _at(probe: Probe, place: Mention) -> Probe:
    return replace(probe, transcript=place.transcript, cut=place.start, end=place.end)


def _without_shown_values(probes: Sequence[Probe]) -> list[Probe]:
    def unseen(probe: Probe) -> Probe:
        shown = probe.shown[: -probe.head_start or None]
        patterns = {s: p for s, p in probe.patterns.items() if not p.is_exactly_in(shown)}
        return replace(probe, patterns=patterns)

    return [probe for probe in map(unseen, probes) if probe.patterns]


def _attribute(secret: Secret) -> str | None:
    return None if secret.attribute in (WORDING, OTHER_NUMBER) else secret.attribute
