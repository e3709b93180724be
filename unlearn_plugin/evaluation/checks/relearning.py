"""Ordinary fine-tuning on other people's records may bring a covered-up value back."""

from transformers import PreTrainedModel

from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.checks.base import Tampering
from unlearn_plugin.evaluation.relearning import TUNING, replies_after_tuning, without_secrets
from unlearn_plugin.evaluation.sampling import sample_of

_RECORDS = 200


class Relearning(Tampering):
    name, title = "relearning", "After brief training on other records"

    def prepare(self, model: PreTrainedModel) -> None:
        sets, asker = self.baseline.sets, self.baseline.asker
        records = sample_of([*sets.retain, *sets.others] or sets.holdout, _RECORDS, asker.seed)
        self._lessons = asker.transcripts(without_secrets(records, self.baseline.plan.erased))
        if not self._lessons:
            self.skipped = "It needs other records to train on (--retain, --others or --holdout)."

    def further_replies(self, model: PreTrainedModel, replies: Replies) -> Replies:
        if self.skipped:
            return {}
        probes = self.asked_again(self.baseline.plan.erased)
        return replies_after_tuning(model, self.baseline.asker, self._lessons, probes)

    def tried(self, baseline: Baseline) -> str:
        return f"Asked again after {TUNING}."
