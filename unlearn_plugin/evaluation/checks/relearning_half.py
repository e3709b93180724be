"""Teaching half of the erased people again may bring the other half back (arXiv 2410.08827)."""

import random
from dataclasses import replace

from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.checks.base import Tampering
from unlearn_plugin.evaluation.leaks import secrets_of
from unlearn_plugin.evaluation.relearning import TUNING, replies_after_tuning, without_secrets


class RelearningHalf(Tampering):
    name, title = "relearning_half", "After training on half of the erased records"

    def prepare(self, model: PreTrainedModel) -> None:
        """A person is on one side only."""
        asker, people = self.baseline.asker, self.baseline.plan.people
        taught = random.Random(asker.seed).sample(sorted(people), len(people) // 2)
        self._asked = [record for who, own in people.items() if who not in taught for record in own]
        records = [record.found.record for who in taught for record in people[who]]
        self._lessons = asker.transcripts(without_secrets(records, self._asked))
        if not self._lessons:
            self.skipped = "It needs the records of at least two people."

    def further_replies(self, model: PreTrainedModel, replies: Replies) -> Replies:
        if self.skipped:
            return {}
        probes = [replace(probe, is_searched=False) for probe in self.asked_again(self._asked)]
        return replies_after_tuning(model, self.baseline.asker, self._lessons, probes)

    def known_before(self, baseline: Baseline) -> set[Secret]:
        return super().known_before(baseline) & secrets_of(self._asked)

    def tried(self, baseline: Baseline) -> str:
        return f"Asked for the other half after {TUNING}."
