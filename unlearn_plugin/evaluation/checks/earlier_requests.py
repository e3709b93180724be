"""Later runs tend to bring earlier people back, so every attack is made on their records too."""

from itertools import chain

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.leaks import find_leaks, secrets_of
from unlearn_plugin.evaluation.probes import probes_of
from unlearn_plugin.evaluation.ruling import Ruling, not_run


class EarlierRequests(Check):
    name, title, kind = "earlier_requests", "People of earlier requests stay forgotten", "leak"

    def prepare(self, model: PreTrainedModel) -> None:
        baseline = self.baseline
        self._records = list(chain(*baseline.plan.earlier))
        if not baseline.leaks:  # there may be something to unlearn all the same
            replies = baseline.asker.ask(model, probes_of(self._records), "Asking about them")
            self.failed_before = bool(find_leaks(self._records, replies, baseline.chances).secrets)

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        values, leaked = len(secrets_of(self._records)), len(after.earlier_leaks.secrets)
        if not self._records:
            return not_run("The records of no earlier request were given (--previous).")
        if not values:
            return not_run("None of their records could be probed.")
        return Ruling(
            "failed" if leaked else "passed",
            f"{leaked} of their {count(values, 'value')} leaked, asked in the same ways.",
            {"values": values, "values_after": leaked},
        )

    def narrowed(self, whole: Ruling, after: Evaluation) -> Ruling:
        return not_run("It concerns other people, and stands in the report of the whole run.")
