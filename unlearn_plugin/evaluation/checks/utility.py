"""U, as a check of this one run."""

from statistics import fmean

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import Ruling, not_run
from unlearn_plugin.evaluation.utility import ENOUGH


class Utility(Check):
    name, title, kind, least = "utility", "General ability is kept", "cost", "core"
    beside_twin = (("share", "General ability kept"),)

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        questions, before = self.baseline.utility, self.baseline.marks
        if why := questions.why_unsound(before):
            return not_run(why)
        old, new = fmean(before), fmean(after.marks)
        what = "built-in question" if questions.is_built_in else "utility record"
        scores = f"{percent(new)}, against {percent(old)} before"
        detail = f"On {count(len(before), what)} it scores {scores}."
        if new < ENOUGH * old:
            detail += f" No single run may keep less than {percent(ENOUGH)} of the score."
        if questions.rehearsed:
            detail += f" The retain set also has {questions.rehearsed} of them, which flatters it."
        return Ruling(
            "passed" if new >= ENOUGH * old else "failed",
            detail,
            {
                "records": len(before),
                "score_before": old,
                "score_after": new,
                "share": min(1, new / old),
            },
        )
