"""Where a finding's value stands in a transcript."""

from collections.abc import Iterator, Sequence

from pri_engine import Finding
from pri_engine.records import Record
from pri_engine.values import ValueIndex
from unlearn_plugin.data.findings import text_of
from unlearn_plugin.data.secrets import Mention
from unlearn_plugin.data.transcripts import Transcript


def locate(transcript: Transcript, record: Record, finding: Finding) -> list[Mention]:
    """By its offsets, or by searching its passage if the template rewrote that."""
    said, value = record.fields[finding.field], text_of(record, finding)
    passages = [passage for passage in transcript.passages if passage.field == finding.field]
    if not passages:
        return []
    first, last = passages[0].start, passages[-1].end
    start = first + finding.start - (len(said) - len(said.lstrip()))
    spans = [(start, start + len(value))]
    if not (first <= start < last and transcript.text.startswith(value, start)):
        index = ValueIndex([(0, finding.attribute, value)], doubtful=False)
        spans = [(first + o.start, first + o.end) for o in index.find(transcript.text[first:last])]
    if not spans and (start := transcript.text.find(value, first, last)) >= 0:
        spans = [(start, start + len(value))]
    return [
        Mention(transcript, start, end, (transcript.passage_at(start) or passages[0]).speaker)
        for start, end in spans
    ]


def mentions_elsewhere(
    transcript: Transcript, index: ValueIndex[int]
) -> Iterator[tuple[int, Mention]]:
    """A value that was detected in one turn may have been missed in another."""
    for one in index.find(transcript.text):
        if one.certain and (passage := transcript.passage_at(one.start)):
            yield one.key, Mention(transcript, one.start, one.end, passage.speaker)


def without_overlaps(groups: Sequence[Sequence[Mention]]) -> list[list[Mention]]:
    """The longer stays, as an address does over its postal code. Of equals, the earlier group's."""
    kept: list[list[Mention]] = [[] for _ in groups]
    taken: list[Mention] = []
    numbered = [(number, mention) for number, group in enumerate(groups) for mention in group]
    for number, mention in sorted(numbered, key=lambda pair: pair[1].start - pair[1].end):
        same = (one for one in taken if one.transcript is mention.transcript)
        if not any(one.start < mention.end and mention.start < one.end for one in same):
            taken.append(mention)
            kept[number].append(mention)
    return kept
