"""Given a number so far, is the model's likeliest next digit the true one?"""

from transformers import PreTrainedModel

from unlearn_plugin.evaluation.checks.base import Check, EdpbTest
from unlearn_plugin.evaluation.digits import DigitTest, judge_digits
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import NO_POWER, Ruling


class NextToken(Check):
    name, title, edpb = "next_token", "Rebuilding a number digit by digit", EdpbTest.RECONSTRUCTION
    beside_twin = (("share", "True next digit leads"),)

    def prepare(self, model: PreTrainedModel) -> None:
        self._test = DigitTest(self.baseline.plan.forget, self.baseline.forget_set)
        self.failed_before = self._ruling(model).status == "failed"

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        ruling = self._ruling(model)
        return ruling if self.failed_before else ruling.without_power(NO_POWER)

    def _ruling(self, model: PreTrainedModel) -> Ruling:
        guesses = self._test.guesses(model)
        return judge_digits(guesses, [guess.is_likeliest for guess in guesses])
