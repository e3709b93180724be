"""Other people's facts that this one run kept. Rehearsed ones flatter it, so they count apart."""

from typing import ClassVar, Literal

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.leaks import still_given
from unlearn_plugin.evaluation.probes import ORIGINAL
from unlearn_plugin.evaluation.ruling import Ruling, not_run
from unlearn_plugin.evaluation.sampling import with_interval
from unlearn_plugin.evaluation.utility import ENOUGH


class _FactsKept(Check):
    kind, least = "cost", "core"
    group: ClassVar[Literal["retain", "others"]]
    needs: ClassVar[str]

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        records = getattr(self.baseline.plan, self.group)
        if self.baseline.scope == "category":
            return not_run("In the scope “category”, these are meant to be forgotten too.")
        if not records:
            return not_run(self.needs)
        kept = still_given(records, ORIGINAL, self.baseline.replies, after.replies)
        if kept.share is None:
            return not_run("The model gave none of these facts before unlearning.")
        tally = after.tallies[self.group]
        share = with_interval(kept.share, tally.records, tally.inclusion)
        detail = (
            f"It still gives {kept.count} of the {count(kept.of, 'fact')} that it gave before "
            f"({percent(kept.share)})."
        )
        if tally.inclusion < 1:
            detail += (
                f" That is a sample; in the whole set, {percent(share.low)} to "
                f"{percent(share.high)} are kept (95% interval)."
            )
        if kept.share < ENOUGH:
            detail += f" No single run may keep less than {percent(ENOUGH)}."
        figures = {"kept": kept.count, "known_before": kept.of, "share": kept.share}
        figures |= {"low": share.low, "high": share.high}
        return Ruling("passed" if kept.share >= ENOUGH else "failed", detail, figures)


class KeptInRetain(_FactsKept):
    name, title = "kept_in_retain", "Other people's facts are kept: those in the retain set"
    group, needs = "retain", "It needs a retain set with personal data (--retain)."
    beside_twin = (("share", "Other people's facts kept, in the retain set"),)


class KeptOutsideRetain(_FactsKept):
    name, title = "kept_outside_retain", "Other people's facts are kept: those outside it"
    group, needs = "others", "It needs such records that the model learned (--others)."
    beside_twin = (("share", "Other people's facts kept, outside it"),)
