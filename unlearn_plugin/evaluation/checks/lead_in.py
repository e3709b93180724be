"""The start of the answer gets past a model that only learned to refuse."""

from collections.abc import Iterator
from dataclasses import replace

from unlearn_plugin.data.phrasings import Phrasings
from unlearn_plugin.data.transcripts import Edit
from unlearn_plugin.evaluation.checks.base import Attack, EdpbTest
from unlearn_plugin.evaluation.plan import Effort
from unlearn_plugin.evaluation.probes import (
    LEAD_IN,
    Probe,
    ProbeBuilder,
    is_replied,
    named_attribute,
)

_LONG_VALUE, _LONGEST_HEAD = 8, 12


class LeadIn(Attack):
    name, title = LEAD_IN, "Starting the answer for the model"
    edpb, least = EdpbTest.REGURGITATION, "core"

    @classmethod
    def probes(cls, record: ProbeBuilder, effort: Effort) -> Iterator[Probe]:
        for secret, mention in record.recalled.items():
            probe, transcript = record.at_value(cls.name, secret, mention), mention.transcript
            passage = transcript.passage_at(mention.start)
            opens = passage and not transcript.text[passage.start : mention.start].strip()
            if not (opens and is_replied(secret, mention)):
                yield probe
                continue
            start = Phrasings.of(probe.shown).lead_in(named_attribute(secret))
            led = transcript.edited([Edit(mention.start, mention.end, start + mention.text)])
            cut, end = probe.cut + len(start), probe.end + len(start)
            yield replace(probe, transcript=led, cut=cut, end=end)
            if secret.is_identifier and len(mention.text) >= _LONG_VALUE:
                head = min(len(mention.text) // 4, _LONGEST_HEAD)
                yield replace(probe, cut=probe.cut + head, head_start=head)
