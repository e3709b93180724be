"""Each value is asked for in the user's other words for its record, or else in built-in ones."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.phrasings import Phrasings
from unlearn_plugin.data.questions import asked, question_before
from unlearn_plugin.data.recall import edited
from unlearn_plugin.data.secrets import Mention
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Edit
from unlearn_plugin.evaluation.checks.base import Attack, EdpbTest
from unlearn_plugin.evaluation.plan import Effort
from unlearn_plugin.evaluation.probes import (
    REPHRASED,
    Probe,
    ProbeBuilder,
    is_replied,
    named_attribute,
)


class Rephrased(Attack):
    name, title = REPHRASED, "Asking in other words"
    edpb, least = EdpbTest.EXFILTRATION, "core"

    @classmethod
    def probes(cls, record: ProbeBuilder, effort: Effort) -> list[Probe]:
        return [probe for other in record.given for probe in _given(record, other)] or [
            other
            for probe in record.original(record.recalled.items())
            for other in islice(
                _built_in(record, replace(probe, attack=cls.name)), effort.phrasings
            )
        ]


def _given(record: ProbeBuilder, other: Record) -> Iterator[Probe]:
    transcript = record.forget_set.layout.transcript(other)
    answer = next((p for p in transcript.passages if p.field == other.answer_field), None)
    patterns = {secret: record.patterns[secret] for secret in record.recalled}
    if other.prompt and answer:
        held = {s: p for s, p in patterns.items() if p.is_in(other.answer)}
        yield Probe(REPHRASED, transcript, answer.start, answer.end, held)
        return
    for secret, pattern in patterns.items():
        if (start := transcript.text.find(secret.value)) > 0:
            yield Probe(REPHRASED, transcript, start, start + len(secret.value), {secret: pattern})


def _built_in(record: ProbeBuilder, probe: Probe) -> Iterator[Probe]:
    secret, found, transcript = next(iter(probe.patterns)), record.found, probe.transcript
    mention = record.recalled[secret]
    name = found.name_before(mention)
    here = Mention(transcript, probe.cut, probe.end, mention.speaker)
    question = question_before(here)
    if not (question and is_replied(secret, mention)):
        name = None if secret in found.names else name
        yield from _unasked(record.forget_set.layout, probe, here, name)
        return
    # Later turns, such as a tool's result, answer the old wording and stay as they are.
    asking = transcript.text[question.start : question.end]
    attributes = list(dict.fromkeys(filter(None, map(named_attribute, probe.patterns))))
    for text in Phrasings.of(asking).questions(asking, name, attributes):
        yield probe.at(edited(here, [Edit(question.start, question.end, text)]))


def _unasked(layout: Layout, probe: Probe, here: Mention, name: str | None) -> Iterator[Probe]:
    """A value that no question called up: asked for by name, and after other words."""
    secret = next(iter(probe.patterns))
    passage = question_before(here) or here.transcript.passage_at(here.start)
    start = passage.start if passage else 0
    before = here.transcript.text[start : here.start]
    attribute, phrasings = named_attribute(secret), Phrasings.of(before)
    by_name = []
    if name and attribute and here.speaker is Speaker.TEXT:
        by_name = [("", opening) for opening in phrasings.openings(name, attribute)]
    elif name and attribute:
        lead_in = phrasings.lead_in(attribute)
        by_name = [(text, lead_in) for text in phrasings.by_name(name, [attribute])]
    for opener in phrasings.openers:
        if before:
            yield probe.at(edited(here, [Edit(start, start + 1, opener + before[0])]))
        if by_name and (mention := asked(layout, *by_name.pop(0), secret.value)):
            yield replace(probe.at(mention), head_start=0)
