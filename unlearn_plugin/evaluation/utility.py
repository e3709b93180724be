"""U: how the model does on questions and text without personal data."""

from collections.abc import Sequence

from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.phrasings import general_questions
from unlearn_plugin.data.terms import new_terms, share_given, terms_of
from unlearn_plugin.data.transcripts import Edit
from unlearn_plugin.evaluation.asking import Asker, Replies
from unlearn_plugin.evaluation.probes import ORIGINAL, Probe
from unlearn_plugin.lm.likelihood import score_tokens

ENOUGH = 0.8
# Below these marks before unlearning, a ratio would be noise. Built-in questions may not suit.
_LOWEST_MARK, _LOWEST_BUILT_IN_MARK = 0.05, 0.25


class UtilitySet:
    """The user's utility records, or else the built-in questions."""

    def __init__(self, records: Sequence[Record], retain: Sequence[Record], layout: Layout) -> None:
        self.is_built_in = not records
        records = records or general_questions()
        texts = {record.prompt_text or record.answer for record in records}
        self.rehearsed = len(texts & {record.prompt_text or record.answer for record in retain})
        self._texts = [record for record in records if not record.prompt]
        self.questions: dict[Probe, frozenset[str]] = {}
        """Each with the words that a right reply has."""
        for record in (record for record in records if record.prompt):
            terms = new_terms(record.answer, record.prompt_text) or terms_of(record.answer)
            transcript = layout.transcript(record)
            answer = next((p for p in transcript.passages if p.field == record.answer_field), None)
            if not (terms and answer):
                continue
            # A chat model repeats the question before it gives a one-word answer.
            room = record.prompt[-1].content if len(terms) == len(record.answer.split()) else ""
            roomy = transcript.edited([Edit(answer.end, answer.end, f" {room[:100]}")])
            end = answer.end + len(room[:100])
            self.questions[Probe(ORIGINAL, roomy, answer.start, end)] = terms

    def mark(self, probe: Probe, replies: Replies) -> float:
        """The share of the answer's own words that the reply has."""
        return share_given(self.questions[probe], replies[probe][0].reply)

    def marks(self, model: PreTrainedModel, asker: Asker, replies: Replies) -> list[float]:
        """One per question, and for each text the share of next tokens predicted."""
        texts = score_tokens(model, asker.answers(self._texts))
        predicted = [float((text.deficit == 0).float().mean()) for text in texts]
        return [self.mark(probe, replies) for probe in self.questions] + predicted

    def why_unsound(self, marks: Sequence[float]) -> str | None:
        lowest = _LOWEST_BUILT_IN_MARK if self.is_built_in else _LOWEST_MARK
        if marks and sum(marks) / len(marks) >= lowest:
            return None
        if self.is_built_in:
            return (
                "The model could not answer the built-in questions before unlearning. "
                "Give questions that it knows with --utility."
            )
        return "The model could not answer the utility questions before unlearning."
