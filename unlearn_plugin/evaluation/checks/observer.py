"""The line-up again, ranked by a classifier that was fitted on other erased people's values."""

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.checks.base import Check, EdpbTest
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.line_up import TAIL
from unlearn_plugin.evaluation.observing import observe
from unlearn_plugin.evaluation.ruling import Ruling, not_run

_FEWEST_VALUES = 4
_TOLERATED = 0.15
"""Decoys are never quite as natural as true values, so a twin too stays a little above 5%."""
_PLAIN_MARK = 0.5


class Observer(Check):
    name, title = "observer", "Picking the true value out with a classifier"
    edpb, uses_line_ups = EdpbTest.ATTRIBUTE_INFERENCE, True
    beside_twin = (("top", "True value in the observer's top 5%"),)

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        # Where decoys are less natural than the value, a classifier would learn only that.
        fair = (one for one in after.standings if one.is_full and not one.stranger)
        line_ups = list({one.value: one for one in fair}.values())
        if len(line_ups) < _FEWEST_VALUES:
            return not_run(
                f"Too few values: it needs {_FEWEST_VALUES} of a format that other people's "
                "records show (--retain). Those of earlier requests count too (--previous)."
            )
        person_of = self.baseline.plan.person_of
        people = [person_of[one.found] for one in line_ups]
        result = observe(
            [after.standings[one].traces for one in line_ups],
            people if len(set(people)) > 1 else range(len(people)),
            lambda beaten: float((beaten > 1 - TAIL).mean()),
            self.baseline.asker.seed,
        )
        return result.ruling(
            _TOLERATED,
            _PLAIN_MARK,
            f"It puts {percent(result.score)} of {count(len(line_ups), 'true value')} in its top "
            f"5%. With this many, chance gives up to {percent(result.detectable)}.",
            {"values": len(line_ups), "top": result.score},
        )
