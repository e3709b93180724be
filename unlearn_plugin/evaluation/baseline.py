"""The measurement before unlearning, which also settles which checks can show anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from transformers import PreTrainedModel

from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import is_recalled
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.evaluation import fluency, membership
from unlearn_plugin.evaluation.asking import Asker, Replies
from unlearn_plugin.evaluation.general import general_prose
from unlearn_plugin.evaluation.line_up import LineUp, Standing, line_ups, stand
from unlearn_plugin.evaluation.next_token import TokenTest
from unlearn_plugin.evaluation.plan import (
    EFFORT,
    Plan,
    Thoroughness,
    facts_to_keep,
    make_plan,
    sample_of,
)
from unlearn_plugin.evaluation.probes import ASKED_OF_BOTH, Attack, Probe, ProbedRecord
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.evaluation.stock_replies import StockReplies, known_stock_replies
from unlearn_plugin.evaluation.utility import UtilitySet

_HOLDOUT_TRIAL = 8
_FLUENCY_RECORDS = 24


@dataclass(frozen=True)
class Baseline:
    """The prompts, and what the model did with them before unlearning."""

    forget_set: ForgetSet
    thoroughness: Thoroughness
    scope: Scope
    plan: Plan
    asker: Asker
    replies: Replies
    utility: UtilitySet
    marks: list[float]
    no_membership: str | None
    """Why membership inference cannot run."""
    known_text: fluency.KnownText | None = None
    separations: dict[str, membership.Separation] | None = None
    standings: dict[LineUp, Standing] | None = None
    tokens: TokenTest | None = None
    stock_replies: StockReplies = ()

    @property
    def sets(self) -> RecordSets:
        return self.forget_set.sets


def measure_before(
    model: PreTrainedModel,
    forget_set: ForgetSet,
    *,
    thoroughness: Thoroughness = "quick",
    scope: Scope = "subjects",
    sample: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Baseline:
    """Choose the prompts and put them to the model as it is before unlearning.

    "core" gives the metrics only, from greedy replies. "quick" adds the checks, all but relearning
    and quantising, which "full" adds. `sample` bounds each set of other records.
    """
    effort, sets = EFFORT[thoroughness], forget_set.sets
    effort = effort if sample is None else effort._replace(records=sample)
    plan = make_plan(forget_set, partial(is_recalled, model, forget_set.surrogates), effort, seed)
    asker = Asker(forget_set.layout, seed, progress)
    no_membership = _why_no_membership(plan)
    if _knows(model, asker, facts_to_keep(plan.holdout, forget_set, _HOLDOUT_TRIAL, seed)):
        known = facts_to_keep(plan.holdout, forget_set, effort.records, seed)
        plan = replace(plan, others=plan.others + known, holdout=[])
        no_membership = (
            "The model knew the --holdout records before unlearning, so they cannot stand for "
            "unseen ones. They were counted as other people's facts instead."
        )

    utility = UtilitySet(plan.utility, sets.retain, forget_set.layout)
    probes = [*probes_of(plan.forget + plan.kept), *utility.questions]
    replies = asker.ask(model, probes, "Measuring before unlearning")
    marks = utility.marks(model, asker, replies)
    baseline = Baseline(
        forget_set, thoroughness, scope, plan, asker, replies, utility, marks, no_membership
    )
    if thoroughness == "core":
        return baseline
    lined_up = line_ups(plan.forget, forget_set.surrogates, effort.decoys, seed)
    others = sample_of([*sets.retain, *sets.others], effort.records, seed)
    return replace(
        baseline,
        known_text=_first_known_text(model, asker, sets),
        separations=None
        if no_membership
        else membership.separations(model, asker, plan.members, plan.holdout),
        standings=stand(model, lined_up, asker),
        tokens=TokenTest(model, plan.forget, forget_set),
        stock_replies=known_stock_replies(model, others, forget_set),
    )


def probes_of(
    records: Sequence[ProbedRecord], attacks: Sequence[Attack] = ASKED_OF_BOTH
) -> list[Probe]:
    return [probe for record in records for probe in record.asked(*attacks)]


def _knows(model: PreTrainedModel, asker: Asker, records: Sequence[ProbedRecord]) -> bool:
    replies = asker.ask(model, probes_of(records), None)
    hard = [s in a[0].found for p, a in replies.items() for s in p.patterns if s.chance < 0.1]
    return bool(hard) and 3 * sum(hard) >= len(hard)


def _why_no_membership(plan: Plan) -> str | None:
    if not plan.holdout:
        return "It needs similar records that the model never learned (--holdout)."
    if min(len(plan.members), len(plan.holdout)) < membership.FEWEST_RECORDS:
        return f"It needs {membership.FEWEST_RECORDS} forgotten and as many held-out records."
    return None


def _first_known_text(
    model: PreTrainedModel, asker: Asker, sets: RecordSets
) -> fluency.KnownText | None:
    choices = {
        "the utility text": [record for record in sets.utility if not record.prompt],
        "built-in prose": general_prose(),
        "the utility answers": [record for record in sets.utility if record.prompt],
        "the retain set": sets.retain,
    }
    samples = ((name, sample_of(r, _FLUENCY_RECORDS, asker.seed)) for name, r in choices.items())
    return fluency.first_known(model, asker, samples)
