"""A secret under a prompt other than its record's. Training and the checks each have their own."""

from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.secrets import Mention
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Passage


def asked(layout: Layout, question: str, lead_in: str, value: str) -> Mention | None:
    """The value as the answer to a question of its own, or after `lead_in` in plain text."""
    said = lead_in + value
    row = {"question": question, "answer": said} if question else {"text": said}
    transcript = layout.transcript(to_record(row))
    start = transcript.text.rfind(value)
    speaker = Speaker.ASSISTANT if question else Speaker.TEXT
    return Mention(transcript, start, start + len(value), speaker) if start > 0 else None


def question_before(mention: Mention) -> Passage | None:
    """The last thing that the user said before the turn that holds the mention."""
    asking = (Speaker.USER, Speaker.PROMPT)
    earlier = [p for p in mention.transcript.passages if p.end <= mention.start]
    return next((passage for passage in reversed(earlier) if passage.speaker in asking), None)


def lead_in_of(mention: Mention) -> str:
    """What the mention's own turn says before it."""
    passage = mention.transcript.passage_at(mention.start)
    return mention.transcript.text[passage.start : mention.start] if passage else ""
