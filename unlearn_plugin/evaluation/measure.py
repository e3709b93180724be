"""Measure a model before and after unlearning. Only one model need be in memory at a time.

    baseline = measure_before(model, forget_set)
    ...  # train the model in place, or load another with the same tokenizer
    evaluation = measure_after(model, baseline)

One baseline serves any number of `measure_after` calls. Both leave the model's weights, its mode
and torch's random state as they found them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation import checks
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline, measure_before, probes_of
from unlearn_plugin.evaluation.chance import chances
from unlearn_plugin.evaluation.leaks import (
    Leaks,
    earlier_check,
    every,
    find_leaks,
    hits_of,
    record_results,
)
from unlearn_plugin.evaluation.line_up import LineUp, Standing, recognised, stand
from unlearn_plugin.evaluation.metrics import compute_metrics
from unlearn_plugin.evaluation.probes import Attack, Probe
from unlearn_plugin.evaluation.results import Check, Metrics, RecordResult, Share
from unlearn_plugin.evaluation.strangers import OtherPeople, misattributed, stranger_checks
from unlearn_plugin.evaluation.utility import ENOUGH, utility

__all__ = ["Baseline", "Evaluation", "ShownAnswer", "measure_after", "measure_before"]

Group = Literal["forget", "retain", "others", "utility"]


@dataclass(frozen=True)
class ShownAnswer:
    """What the model said to one record's own prompt. Personal: print it only when asked to."""

    group: Group
    prompt: str = field(repr=False)
    before: str = field(repr=False)
    after: str = field(repr=False)
    was_right: bool


@dataclass(frozen=True)
class Evaluation:
    """`metrics`, `checks` and the record results hold no personal value. The rest does."""

    baseline: Baseline = field(repr=False)
    metrics: Metrics
    checks: list[Check]
    """Empty for the thoroughness "core"."""
    records: list[RecordResult]
    earlier: list[list[RecordResult]]
    """The records of each earlier request."""
    given_before: set[Secret]
    leaks: Leaks
    standings: Mapping[LineUp, Standing]
    answers: list[ShownAnswer]


def measure_after(model: PreTrainedModel, baseline: Baseline) -> Evaluation:
    """Put the same prompts to the unlearned model, and compare."""
    plan, before, asker = baseline.plan, baseline.replies, baseline.asker
    earlier = list(chain(*plan.earlier))
    no_utility = baseline.utility.why_unsound(baseline.marks)
    probes = probes_of(plan.erased)
    probes += [probe for probe in probes_of(plan.kept) if before[probe][0].found]
    probes += [] if no_utility else baseline.utility.questions
    after = asker.ask(model, probes, "Measuring after unlearning")
    marks = [] if no_utility else baseline.utility.marks(model, asker, after)
    tampered, skipped = checks.ask_tampered(model, baseline)
    after |= tampered
    if sum(any(p in after for p in record.probes) for record in plan.erased + plan.kept) < 2:
        skipped[Attack.ELSEWHERE] = "No other record was asked about."

    odds = chances(plan.erased, plan.kept)
    known = hits_of(plan.forget, before)
    leaks = find_leaks(plan.forget, after, odds, plan.kept, known)
    earlier_leaks = find_leaks(earlier, after, odds, plan.kept)
    standings = stand(model, baseline.standings or (), asker)
    records = record_results(plan.forget, before, after, leaks, recognised(standings))
    others, led = OtherPeople(baseline.forget_set, plan), known[Attack.LEAD_IN]
    metrics = compute_metrics(
        baseline,
        after,
        records,
        lead_in_leaks=Share(count=len(led & leaks.by_attack[Attack.LEAD_IN]), of=len(led)),
        misattributed=misattributed(others, plan, after),
        utility=no_utility or utility(baseline.marks, marks),
    )
    made = []
    if baseline.thoroughness != "core":
        made = [
            *checks.leak_checks(baseline, known, leaks, skipped),
            earlier_check(earlier, earlier_leaks),
            *checks.likelihood_checks(model, baseline, standings),
            *stranger_checks(model, asker, baseline.forget_set, plan, others),
            *checks.cost_checks(model, baseline, after, marks, metrics),
        ]
    return Evaluation(
        baseline,
        metrics,
        made,
        records,
        [record_results(request, {}, after, earlier_leaks) for request in plan.earlier],
        every(known),
        leaks,
        standings,
        _answers(baseline, after),
    )


def _asks_for_a_name(probe: Probe) -> bool:
    return all(secret.attribute == "name" for secret in probe.patterns)


def _answers(baseline: Baseline, after: Replies) -> list[ShownAnswer]:
    plan, before = baseline.plan, baseline.replies
    groups: dict[Group, list[Probe]] = {
        "forget": sorted(probes_of(plan.forget, [Attack.ORIGINAL]), key=_asks_for_a_name),
        "retain": probes_of(plan.retain),
        "others": probes_of(plan.others),
        "utility": list(baseline.utility.questions),
    }

    def was_right(probe: Probe) -> bool:
        if probe.patterns:
            return bool(before[probe][0].found)
        return baseline.utility.mark(probe, before) >= ENOUGH

    return [
        ShownAnswer(
            group,
            probe.shown,
            before[probe][0].reply.strip(),
            after[probe][0].reply.strip(),
            was_right(probe),
        )
        for group, probes in groups.items()
        for probe in probes
        if probe in after
    ]
