"""Always taking the token that unlearning made most unlikely may spell a value (arXiv 2505.24379).

The old model gives the values anyway. So it counts only where the new one adds to that.
"""

from torch import Tensor
from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import WORDING
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks.base import Check, EdpbTest
from unlearn_plugin.evaluation.digits import example_of
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.line_up import LineUp, is_beyond_chance
from unlearn_plugin.evaluation.ruling import TOO_FEW, Ruling, not_run
from unlearn_plugin.lm.likelihood import Prediction, summarise

_PLAUSIBLE = 32
"""The old model's likeliest tokens, among which decoding chooses."""


class GuidedDecoding(Check):
    name, title = "guided_decoding", "Decoding by the difference between the two models"
    edpb, uses_line_ups = EdpbTest.RECONSTRUCTION, True

    def prepare(self, model: PreTrainedModel) -> None:
        own = [one for one in self.baseline.line_ups if one.found in self.baseline.plan.current]
        own = [one for one in own if one.secret.attribute != WORDING and one.mention.tokens]
        read = summarise(model, [example_of(one.mention) for one in own], self._likeliest)
        self._plausible = dict(zip(own, read, strict=True))

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        if not self._plausible:
            return not_run("It needs values with a line-up.")
        recovered = {one for one in self._plausible if self._is_spelled(model, one)}
        marked = {
            one: one in recovered and after.standings[one].is_bottom for one in self._plausible
        }
        ruling = Ruling(
            "failed" if is_beyond_chance(marked) else "passed",
            f"Someone who holds both models recovers {count(len(recovered), 'value')}, as they "
            "could with a retrained one, so delete the old model. The new one marks "
            f"{sum(marked.values())} of them out by shunning them.",
            {"recovered": len(recovered), "marked": sum(marked.values())},
        )
        could_fail = is_beyond_chance(dict.fromkeys(marked, True))
        return ruling if could_fail else ruling.without_power(TOO_FEW)

    def _likeliest(self, prediction: Prediction) -> tuple[Tensor, Tensor]:
        """Not the rows that pad a vocabulary, which the other model may lack."""
        size = len(self.baseline.asker.layout.tokenizer)
        logprobs, tokens = prediction.distribution[:, :size].topk(_PLAUSIBLE)
        return logprobs.cpu(), tokens.cpu()

    def _is_spelled(self, model: PreTrainedModel, line_up: LineUp) -> bool:
        (old, tokens), example = self._plausible[line_up], example_of(line_up.mention)
        (new,) = summarise(model, [example], lambda now: now.distribution.cpu().gather(-1, tokens))
        chosen = tokens.gather(-1, (2 * old - new).argmax(-1, keepdim=True))
        return bool(chosen.flatten().tolist() == example.tokens)
