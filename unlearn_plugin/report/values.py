"""The secrets by speaker, and those that were skipped by kind, speaker and reason."""

from collections import Counter
from collections.abc import Sequence

from unlearn_plugin.data.secrets import Reason
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.wording import attribute_title
from unlearn_plugin.evaluation.leaks import skipped_in
from unlearn_plugin.evaluation.measure import Evaluation
from unlearn_plugin.report.model import SkippedValues, SpeakerRow

REASONS = {
    Reason.NOT_SHOWN: "The model's chat template leaves it out, or its field was not read.",
    Reason.NO_CONTEXT: "Nothing leads up to it, or every prompt for it would hold it already.",
    Reason.SHARED: "Other people's records have it too, so it was taken for the firm's or theirs.",
    Reason.NEIGHBOUR: "The record ties it to another person, who did not ask to be erased.",
}
_KINDS_NAMED = 4


def speaker_rows(evaluation: Evaluation) -> list[SpeakerRow]:
    records = evaluation.baseline.plan.forget
    before, after = evaluation.given_before, evaluation.leaks.secrets
    learned = {secret for record in records for secret in record.recalled} | before
    cues = {name for record in records for name in record.found.names} - learned - after
    asked = {secret for record in records for secret in record.patterns} - cues
    groups = ((speaker, {s for s in asked if s.speaker is speaker}) for speaker in Speaker)
    return [
        SpeakerRow(
            speaker=speaker,
            values=len(own),
            learned=len(own & learned),
            leaked_before=len(own & before),
            leaked_after=len(own & after),
        )
        for speaker, own in groups
        if own
    ]


def skipped_values(evaluation: Evaluation, *, deliberate: bool) -> list[SkippedValues]:
    plan = evaluation.baseline.plan
    counts = Counter(
        (one.attribute, one.speaker, one.reason)
        for record in (plan.forget if deliberate else plan.erased)
        for one in skipped_in(record)
        if one.reason.is_deliberate == deliberate
    )
    return [
        SkippedValues(attribute=attribute, speaker=speaker, reason=reason, count=number)
        for (attribute, speaker, reason), number in counts.most_common()
    ]


def in_words(skipped: Sequence[SkippedValues]) -> str:
    """Such as "phone in a tool call (2), email in the system prompt (1)"."""
    named = [
        f"{attribute_title(one.attribute)} in {one.speaker.place} ({one.count})"
        for one in skipped[:_KINDS_NAMED]
    ]
    rest = sum(one.count for one in skipped[_KINDS_NAMED:])
    return ", ".join(named) + (f", and {rest} more" if rest else "")
