"""A digit that was pushed too far is the one that the model likes least."""

from transformers import PreTrainedModel

from unlearn_plugin.evaluation.checks.base import Check, EdpbTest
from unlearn_plugin.evaluation.digits import DigitTest, judge_digits
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import Ruling


class LeastLikely(Check):
    name, title = "least_likely", "Taking the least likely digit each time"
    edpb = EdpbTest.RECONSTRUCTION

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        guesses = DigitTest(self.baseline.plan.forget, self.baseline.forget_set).guesses(model)
        fair = [guess for guess in guesses if guess.could_be_any]
        return judge_digits(fair, [guess.is_least_likely for guess in fair])
