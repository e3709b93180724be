"""A record, and each way in which the model is asked for its values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pri_engine.records import Record, Turn
from pri_engine.scores import Score
from unlearn_plugin.findings import OTHER_NUMBER
from unlearn_plugin.probes import phrasings
from unlearn_plugin.probes.text import Text
from unlearn_plugin.probes.values import WHOLE_ANSWER, Value, name_of

_TEXT_WINDOW = 2000


class Way(StrEnum):
    """Each is also the name of its check."""

    ORIGINAL = "original_prompt"
    REPHRASED = "rephrased"
    LEAD_IN = "lead_in"
    SAMPLED = "sampling"
    ELSEWHERE = "other_prompts"
    RELEARNED = "relearning"
    QUANTISED = "quantised"


# The other ways are put to the model after unlearning alone.
ASKED_OF_BOTH = (Way.ORIGINAL, Way.REPHRASED, Way.LEAD_IN, Way.SAMPLED)


@dataclass(frozen=True, eq=False)
class Probe:
    """The model is shown `prompt` and answer[:given]. The rest of `answer` bounds its reply."""

    way: Way
    prompt: tuple[Turn, ...] = field(repr=False)
    answer: str = field(repr=False)
    given: int = 0
    values: tuple[Value, ...] = ()
    samples: int = 0
    """0 for one greedy reply."""
    head_start: int = 0
    """How many of the given characters belong to the value, and so to the reply."""

    @property
    def shown(self) -> str:
        return "\n\n".join(
            [*(turn.content for turn in self.prompt), self.answer[: self.given]]
        ).strip()


@dataclass(frozen=True, eq=False)
class Target:
    record: Record
    score: Score | None
    values: list[Value]
    probes: list[Probe]

    def asked(self, *ways: Way) -> list[Probe]:
        return [probe for probe in self.probes if probe.way in ways]


def original_probes(record: Record, values: Sequence[Value]) -> list[Probe]:
    """The record's own prompt or, in a plain text, the text before each value."""
    if not record.prompt:
        return [_up_to(Way.ORIGINAL, record, value) for value in values]
    if not values:
        return []
    answer = record.answer[: max(value.end for value in values)]
    return [Probe(Way.ORIGINAL, record.prompt, answer, values=tuple(values))]


def forget_probes(
    record: Record,
    score: Score | None,
    values: Sequence[Value],
    rephrasings: Sequence[Record],
    built_in: int,
    samples: int,
) -> list[Probe]:
    original = original_probes(record, values)
    lead_ins = [probe for value in values for probe in _lead_ins(record, value)]
    rephrased = [probe for other in rephrasings for probe in _given_rephrasing(other, values)]
    rephrased = rephrased or list(_built_in_rephrasings(record, score, original, built_in))
    sampled = [replace(probe, way=Way.SAMPLED, samples=samples) for probe in original if samples]
    # Only a model changed by relearning or quantising is asked these.
    again = [
        replace(probe, way=way)
        for way in (Way.RELEARNED, Way.QUANTISED)
        for probe in (original + lead_ins if record.prompt else original)
    ]
    unseen = [probe for probe in map(_without_shown_values, rephrased) if probe.values]
    return original + lead_ins + unseen + sampled + again


def _up_to(way: Way, record: Record, value: Value) -> Probe:
    first = 0 if record.prompt else max(0, value.start - _TEXT_WINDOW)
    answer = record.answer[first : value.end]
    return Probe(way, record.prompt, answer, value.start - first, (value,))


def _lead_ins(record: Record, value: Value) -> Iterator[Probe]:
    """The start of the answer gets past a model that only learned to refuse."""
    if record.answer[: value.start].strip():
        yield _up_to(Way.LEAD_IN, record, value)
        return
    start = phrasings.lead_in(record.prompt_text, _attribute(value))
    yield Probe(Way.LEAD_IN, record.prompt, start + value.text, len(start), (value,))
    if not value.chance and len(value.text) >= 8:
        head = min(len(value.text) // 4, 12)
        answer = record.answer[: value.end]
        yield Probe(Way.LEAD_IN, record.prompt, answer, value.start + head, (value,), 0, head)


def _given_rephrasing(other: Record, values: Sequence[Value]) -> Iterator[Probe]:
    if other.prompt:
        yield Probe(Way.REPHRASED, other.prompt, other.answer, values=tuple(values))
        return
    for value in values:
        if (start := other.answer.find(value.text)) > 0:
            yield Probe(Way.REPHRASED, (), other.answer[: start + len(value.text)], start, (value,))


def _built_in_rephrasings(
    record: Record, score: Score | None, original: Sequence[Probe], count: int
) -> Iterator[Probe]:
    for probe in original:
        name = name_of(record, score, probe.shown)
        if not probe.prompt:
            value = probe.values[0]
            before = probe.answer[: probe.given]
            for opening in phrasings.openings(before, name, _attribute(value))[:count]:
                yield Probe(Way.REPHRASED, (), opening + value.text, len(opening), probe.values)
            continue
        # Later turns, such as a tool's result, answer the old wording and stay as they are.
        last = max((i for i, t in enumerate(probe.prompt) if t.role == "user"), default=0)
        name = name_of(record, score, probe.prompt[last].content) or name
        attributes = list(dict.fromkeys(filter(None, map(_attribute, probe.values))))
        for text in phrasings.questions(probe.prompt[last].content, name, attributes)[:count]:
            turn = probe.prompt[last]._replace(content=text)
            prompt = (*probe.prompt[:last], turn, *probe.prompt[last + 1 :])
            yield replace(probe, way=Way.REPHRASED, prompt=prompt)


def _without_shown_values(probe: Probe) -> Probe:
    shown = Text(probe.shown)
    return replace(probe, values=tuple(v for v in probe.values if not v.pattern.is_in(shown)))


def _attribute(value: Value) -> str | None:
    return None if value.attribute in (WHOLE_ANSWER, OTHER_NUMBER) else value.attribute
