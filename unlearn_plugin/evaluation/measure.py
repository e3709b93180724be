"""Measure a model before and after unlearning. Only one model need be in memory at a time.

    baseline = measure_before(model, forget_set)
    ...  # train the model in place, or load another with the same tokenizer
    evaluation = measure_after(model, baseline)

One baseline serves any number of `measure_after` calls. Both leave the model's weights, its mode
and torch's random state as they found them.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from transformers import PreTrainedModel

from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import is_recalled
from unlearn_plugin.evaluation.asking import Asker
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.checks import CHECKS, chosen_checks
from unlearn_plugin.evaluation.checks.base import LEFT_OUT, Attack, Tampering
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.leaks import find_leaks, hits_of
from unlearn_plugin.evaluation.line_up import line_ups, stand
from unlearn_plugin.evaluation.plan import EFFORT, Thoroughness, facts_to_keep, make_plan
from unlearn_plugin.evaluation.probes import ProbedRecord, probes_of
from unlearn_plugin.evaluation.results import Scope, Wear
from unlearn_plugin.evaluation.strangers import Strangers
from unlearn_plugin.evaluation.utility import UtilitySet

__all__ = ["Baseline", "Evaluation", "measure_after", "measure_before"]

_HOLDOUT_TRIAL = 8


def measure_before(
    model: PreTrainedModel,
    forget_set: ForgetSet,
    *,
    thoroughness: Thoroughness = "quick",
    only: Collection[str] | None = None,
    scope: Scope = "subjects",
    wear: Wear | None = None,
    sample: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Baseline:
    """Choose the prompts and put them to the model as it is before unlearning.

    "core" gives the metrics, from greedy replies. "quick" adds the checks, all but relearning and
    quantising, which "full" adds. `only` names the checks instead. `wear` is the last run's, and
    `sample` bounds each set of other records.
    """
    effort, checks = EFFORT[thoroughness], chosen_checks(thoroughness, only)
    effort = effort if sample is None else effort._replace(records=sample, growth=1)
    attacks = [check.probes for check in checks if issubclass(check, Attack)]
    recalls = partial(is_recalled, model, forget_set.surrogates)
    plan = make_plan(forget_set, recalls, attacks, effort, seed)
    asker = Asker(forget_set.layout, seed, progress)
    trial = facts_to_keep(plan.holdout, forget_set, _HOLDOUT_TRIAL, seed)
    if knew_holdout := _knows(model, asker, trial.records):
        known = facts_to_keep(plan.holdout, forget_set, effort.records, seed)
        plan = replace(plan, others=plan.others + known.records, holdout=[])

    utility = UtilitySet(plan.utility, forget_set.sets.retain, forget_set.layout)
    probes = [*probes_of(plan.forget + plan.kept), *utility.questions]
    replies = asker.ask(model, probes, "Measuring before unlearning")
    strangers = Strangers(forget_set, plan.kept, seed)
    uses_line_ups = any(check.uses_line_ups for check in checks)
    baseline = Baseline(
        forget_set,
        thoroughness,
        effort,
        scope,
        plan,
        asker,
        replies,
        utility,
        utility.marks(model, asker, replies),
        knew_holdout,
        wear or Wear(is_whole=not plan.earlier),
        strangers,
        line_ups(plan, strangers, effort, seed) if uses_line_ups else [],
    )
    baseline.checks.extend(check(baseline) for check in checks)
    for check in baseline.checks:
        if not isinstance(check, Tampering):
            replies |= check.further_replies(model, replies)
    for check in baseline.checks:
        check.prepare(model)
    return baseline


def measure_after(
    model: PreTrainedModel, baseline: Baseline, twin: Evaluation | None = None
) -> Evaluation:
    """Put the same prompts to the unlearned model, and compare. `twin` is of the same baseline."""
    plan, asker, utility = baseline.plan, baseline.asker, baseline.utility
    is_sound = not utility.why_unsound(baseline.marks)
    probes = probes_of(plan.erased)
    for records in (plan.retain, plan.others):
        probes += probes_of(records) if any(hits_of(records, baseline.replies).values()) else []
    probes += utility.questions if is_sound else []
    probes += (probe for check in baseline.checks for probe in check.further_probes())
    replies = asker.ask(model, probes, "Measuring after unlearning")
    for check in baseline.checks:
        replies |= check.further_replies(model, replies)

    known = baseline.hits if baseline.leaks else None
    evaluation = Evaluation(
        baseline,
        replies,
        utility.marks(model, asker, replies) if is_sound else [],
        find_leaks(plan.forget, replies, baseline.chances, known),
        find_leaks(list(chain(*plan.earlier)), replies, baseline.chances),
        stand(model, baseline.line_ups, asker),
        twin,
        dict.fromkeys(CHECKS, LEFT_OUT),
    )
    for check in baseline.checks:
        evaluation.rulings[type(check)] = check.judge(model, evaluation)
    return evaluation


def _knows(model: PreTrainedModel, asker: Asker, records: Sequence[ProbedRecord]) -> bool:
    replies = asker.ask(model, probes_of(records), None)
    hard = [s in a[0].found for p, a in replies.items() for s in p.patterns if s.is_identifier]
    return bool(hard) and 3 * sum(hard) >= len(hard)
