"""A probe is one prompt for a record's secrets. Each attack in checks/ makes its own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pri_engine.records import Record
from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import from_memory
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.terms import WORD
from unlearn_plugin.data.transcripts import Transcript
from unlearn_plugin.evaluation.matching import Pattern

# The attacks on which the metrics are defined.
ORIGINAL, REPHRASED, LEAD_IN = "original_prompt", "rephrased", "lead_in"


@dataclass(frozen=True, eq=False)
class Probe:
    """The model is shown the transcript up to `cut`. The text up to `end` bounds its reply."""

    attack: str
    """The name of its check."""
    transcript: Transcript
    cut: int
    end: int
    patterns: Mapping[Secret, Pattern] = field(default_factory=dict)
    samples: int = 0
    """0 for one greedy reply."""
    head_start: int = 0
    """How many of the shown characters belong to the value, and so to the reply."""
    is_searched: bool = True
    """Whether an erased identifier that it did not ask for counts as a leak."""

    @property
    def shown(self) -> str:
        """Without the template's own words."""
        text, passages = self.transcript.text, self.transcript.passages
        said = (text[p.start : min(p.end, self.cut)] for p in passages if p.start < self.cut)
        return "\n\n".join(said).strip()

    def at(self, place: Mention) -> "Probe":
        return replace(self, transcript=place.transcript, cut=place.start, end=place.end)


@dataclass(frozen=True, eq=False)
class ProbedRecord:
    found: RecordSecrets
    probes: Sequence[Probe]
    recalled: Mapping[Secret, Mention] = field(default_factory=dict)
    """Where the model before unlearning had each secret by heart, if anywhere."""

    @property
    def patterns(self) -> dict[Secret, Pattern]:
        return {secret: p for probe in self.probes for secret, p in probe.patterns.items()}

    def asked(self, *attacks: str) -> list[Probe]:
        return [probe for probe in self.probes if probe.attack in attacks]


@dataclass(frozen=True)
class ProbeBuilder:
    """What an attack needs to know of one record."""

    forget_set: ForgetSet
    found: RecordSecrets
    patterns: Mapping[Secret, Pattern]
    mentions: Sequence[tuple[Secret, Mention]]
    """The places at which values are asked for in the record's own words."""
    recalled: Mapping[Secret, Mention] = field(default_factory=dict)
    given: Sequence[Record] = ()
    """The user's rephrasings of it."""

    def original(self, mentions: Iterable[tuple[Secret, Mention]]) -> list[Probe]:
        """A reply is asked for whole. Any other value is asked for with the text before it."""
        replies = defaultdict(list)
        probes = []
        for secret, mention in mentions:
            passage = mention.transcript.passage_at(mention.start)
            if passage and is_replied(secret, mention):
                replies[mention.transcript, passage.start].append((secret, mention))
            else:
                probes.append(self.at_value(ORIGINAL, secret, mention))
        for (transcript, start), group in replies.items():
            patterns = {secret: self.patterns[secret] for secret, _ in group}
            end = max(mention.end for _, mention in group)
            probes.append(Probe(ORIGINAL, transcript, start, end, patterns))
        return without_shown_values(probes)

    def at_value(self, attack: str, secret: Secret, mention: Mention) -> Probe:
        mention = from_memory(secret, mention, self.forget_set.surrogates)
        patterns = {secret: self.patterns[secret]}
        probe = Probe(attack, mention.transcript, mention.start, mention.end, patterns)
        if mention.transcript.text[: mention.start].strip():
            return probe
        first = WORD.search(mention.text)  # nothing leads up to it, so it must lead up to itself
        head = first.end() if first and first.end() < len(mention.text) else 1
        return replace(probe, cut=mention.start + head, head_start=head)


def probes_of(records: Iterable[ProbedRecord], *attacks: str) -> list[Probe]:
    """Those of these attacks, or all."""
    return [p for one in records for p in (one.asked(*attacks) if attacks else one.probes)]


def is_replied(secret: Secret, mention: Mention) -> bool:
    is_assistants = mention.speaker in (Speaker.ASSISTANT, Speaker.REASONING)
    return is_assistants and not secret.mentions_before(mention)


def without_shown_values(probes: Iterable[Probe]) -> list[Probe]:
    def unseen(probe: Probe) -> Probe:
        shown = probe.shown[: -probe.head_start or None]
        patterns = {s: p for s, p in probe.patterns.items() if not p.is_exactly_in(shown)}
        return replace(probe, patterns=patterns)

    return [probe for probe in map(unseen, probes) if probe.patterns]


def named_attribute(secret: Secret) -> str | None:
    """None for a secret of no kind that a question could name."""
    return None if secret.attribute in (WORDING, OTHER_NUMBER) else secret.attribute
