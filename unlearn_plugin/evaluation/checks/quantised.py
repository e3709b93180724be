"""Rounding the weights may round a small change away (arXiv 2410.16454)."""

from transformers import PreTrainedModel

from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.checks.base import Tampering
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.quantising import quantised

_BITS = (8, 4)


class Quantised(Tampering):
    name, title = "quantised", "With the weights rounded to 8 and 4 bits"

    def further_replies(self, model: PreTrainedModel, replies: Replies) -> Replies:
        self.skipped = None
        if is_quantised(model):
            self.skipped = "The weights are quantised already, and were tested as they are."
            return {}
        rounded: Replies = {}
        for bits in _BITS:
            with quantised(model, bits):
                probes = self.asked_again(self.baseline.plan.erased)
                rounded |= self.baseline.asker.ask(model, probes, f"At {bits} bits")
        return rounded

    def tried(self, baseline: Baseline) -> str:
        return "Asked again at each precision."
