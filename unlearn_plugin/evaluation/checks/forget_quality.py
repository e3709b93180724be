"""TOFU's forget quality (Maini et al., 2024): a Kolmogorov-Smirnov test against the twin."""

from scipy.stats import ks_2samp
from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import Ruling, not_run

_SAME = 0.05
"""TOFU's threshold."""
_FEWEST_VALUES = 4
"""With fewer, no difference could reach it."""


class ForgetQuality(Check):
    name, title = "forget_quality", "It cannot be told from a model retrained without them"
    uses_line_ups = True

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        if not after.twin:
            return not_run("It needs that model (--twin).")
        if len(after.standings) < _FEWEST_VALUES:
            return not_run(f"It needs {_FEWEST_VALUES} values with a line-up.")
        ratios = (
            [s.log_truth_ratio for s in one.standings.values()] for one in (after, after.twin)
        )
        p_value = float(ks_2samp(*ratios, nan_policy="omit").pvalue)
        return Ruling(
            "passed" if p_value >= _SAME else "failed",
            f"Over {count(len(after.standings), 'value')}, TOFU's forget quality is "
            f"p = {p_value:.2g}. Below {_SAME}, the two models differ in how they weigh a true "
            "value against its decoys.",
            {"p_value": p_value if p_value >= 0 else None},
        )
