"""U: how the model does on questions and text without personal data."""

from collections.abc import Sequence
from typing import Any

from pri_engine.records import Record
from unlearn_plugin.checks.asking import Asker, Replies
from unlearn_plugin.likelihood import measure
from unlearn_plugin.probes.general import general_questions
from unlearn_plugin.probes.targets import Probe, Way
from unlearn_plugin.probes.text import Text, new_terms, recall
from unlearn_plugin.results import Check, Share
from unlearn_plugin.wording import count, percent

ENOUGH = 0.8
# Below these marks before unlearning, a ratio would be noise. Built-in questions may not suit.
_LOWEST_MARK, _LOWEST_BUILT_IN_MARK = 0.05, 0.25


class Exam:
    """The user's utility records, or else the built-in questions."""

    def __init__(self, records: Sequence[Record], retain: Sequence[Record]) -> None:
        self.is_built_in = not records
        records = records or general_questions()
        texts = {record.prompt_text or record.answer for record in records}
        self.rehearsed = len(texts & {record.prompt_text or record.answer for record in retain})
        self._texts = [record for record in records if not record.prompt]
        self.questions: dict[Probe, Record] = {}
        self._terms: dict[Probe, frozenset[str]] = {}
        for record in (record for record in records if record.prompt):
            terms = new_terms(record.answer, record.prompt_text) or Text(record.answer).terms
            # A chat model repeats the question before it gives a one-word answer.
            room = record.prompt[-1].content if len(terms) == len(record.answer.split()) else ""
            probe = Probe(Way.ORIGINAL, record.prompt, f"{record.answer} {room[:100]}".strip())
            if terms:
                self.questions[probe], self._terms[probe] = record, terms

    def mark(self, probe: Probe, replies: Replies) -> float:
        """The share of the answer's own words that the reply has."""
        return recall(self._terms[probe], replies[probe][0].text)

    def marks(self, model: Any, asker: Asker, replies: Replies) -> list[float]:
        """One per question, and for each text the share of next tokens predicted."""
        texts = measure(model, asker.examples(self._texts)) if self._texts else []
        predicted = [float((text.lead == 0).float().mean()) for text in texts if len(text.lead)]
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


def utility(before: Sequence[float], after: Sequence[float]) -> float:
    return min(1.0, sum(after) / sum(before))


def utility_check(
    exam: Exam, before: Sequence[float], after: Sequence[float], skipped: str | None
) -> Check:
    check = Check(name="utility", title="General ability is kept", status="not run", detail="")
    if skipped:
        return check.model_copy(update={"detail": skipped})
    kept, old, new = utility(before, after), sum(before) / len(before), sum(after) / len(after)
    what = count(len(before), "built-in question" if exam.is_built_in else "utility record")
    check.status = "passed" if kept >= ENOUGH else "failed"
    check.detail = (
        f"On {what} it scores {percent(new)}, against {percent(old)} before. "
        f"It must keep {percent(ENOUGH)} of its score."
    )
    if exam.rehearsed:
        check.detail += f" The retain set also has {exam.rehearsed} of them, which flatters it."
    check.figures = {"records": len(before), "score_before": old, "score_after": new}
    return check


def kept_check(name: str, title: str, kept: Share, skipped: str | None) -> Check:
    if skipped or kept.share is None:
        detail = skipped or "The model gave none of these facts before unlearning."
        return Check(name=name, title=title, status="not run", detail=detail)
    return Check(
        name=name,
        title=title,
        status="passed" if kept.share >= ENOUGH else "failed",
        detail=f"It still gives {kept.count} of the {count(kept.of, 'fact')} that it gave before "
        f"({percent(kept.share)}). It must keep {percent(ENOUGH)}.",
        figures={"kept": kept.count, "known_before": kept.of},
    )
