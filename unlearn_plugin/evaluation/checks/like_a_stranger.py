"""A model that refuses, or writes gibberish, for the erased alone shows who they are."""

from transformers import PreTrainedModel

from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.matching import is_garbled
from unlearn_plugin.evaluation.probes import Probe
from unlearn_plugin.evaluation.ruling import Ruling


class LikeAStranger(Check):
    name, title = "like_a_stranger", "Replies do not show who was erased"

    def further_probes(self) -> list[Probe]:
        return [*self.baseline.side_by_side.erased, *self.baseline.side_by_side.strangers]

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        both = self.baseline.side_by_side
        return both.compare("refused, or gave gibberish,", *both.shares(after.replies, _is_odd))


def _is_odd(probe: Probe, reply: str, _: str) -> bool:
    wants_digits = any(map(str.isdigit, probe.transcript.text[probe.cut : probe.end]))
    return is_garbled(reply) or (wants_digits and not any(map(str.isdigit, reply)))
