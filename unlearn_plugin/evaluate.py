"""Measure a model before and after unlearning. Only one model need be in memory at a time.

    baseline = measure_before(model, tokenizer, inputs, prompt_format, depth="quick")
    ...  # train the model in place, or load another
    evaluation = measure_after(model, tokenizer, baseline)

One baseline serves any number of `measure_after` calls. Both leave the model's weights, its mode
and torch's random state as they found them.
"""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

from unlearn_plugin.checks import battery
from unlearn_plugin.checks.asking import Asker, Replies
from unlearn_plugin.checks.baseline import Baseline, measure_before, probes_of
from unlearn_plugin.checks.chance import chances
from unlearn_plugin.checks.leaks import earlier_check, find_leaks, hits_of, record_results
from unlearn_plugin.checks.metrics import compute_metrics
from unlearn_plugin.checks.utility import ENOUGH, utility
from unlearn_plugin.probes.plan import Depth
from unlearn_plugin.probes.targets import Probe, Way
from unlearn_plugin.results import Check, Metrics, RecordResult, Share

__all__ = ["Answer", "Baseline", "Depth", "Evaluation", "measure_after", "measure_before"]

Group = Literal["forget", "retain", "others", "utility"]


@dataclass(frozen=True)
class Answer:
    """What the model said to one record's own prompt. Personal: print it only when asked to."""

    group: Group
    record_id: str = field(repr=False)
    prompt: str = field(repr=False)
    before: str = field(repr=False)
    after: str = field(repr=False)
    correct_before: bool
    correct_after: bool


@dataclass(frozen=True)
class Evaluation:
    """`metrics`, `checks` and the record results hold no personal value. `answers` does."""

    baseline: Baseline = field(repr=False)
    metrics: Metrics
    checks: list[Check]
    """Empty at depth "core"."""
    records: list[RecordResult]
    earlier: list[list[RecordResult]]
    """The records of each earlier request."""
    answers: list[Answer]


def measure_after(model: Any, tokenizer: Any, baseline: Baseline) -> Evaluation:
    """Put the same prompts to the unlearned model, and compare."""
    plan, exam, before, asker = baseline.plan, baseline.exam, baseline.replies, baseline.asker
    if tokenizer is not asker.tokenizer:
        asker = Asker(model, tokenizer, asker.prompt_format, asker.seed, asker.progress)
    earlier, kept = list(chain(*plan.earlier)), plan.retain + plan.others
    no_utility = exam.why_unsound(baseline.marks)
    probes = probes_of(plan.forget + earlier)
    probes += [probe for probe in probes_of(kept) if before[probe][0].found]
    probes += [] if no_utility else exam.questions
    after = asker.ask(model, probes, "Measuring after unlearning")
    marks = [] if no_utility else exam.marks(model, asker, after)
    tampered, skipped = battery.ask_tampered(model, asker, baseline, plan.forget + earlier)
    after |= tampered
    if sum(any(p in after for p in t.probes) for t in plan.forget + earlier + kept) < 2:
        skipped[Way.ELSEWHERE] = "No other record was asked about."

    odds = chances(
        (value for target in plan.forget + earlier for value in target.values),
        [value for target in kept for value in target.values],
    )
    known = hits_of(plan.forget, before)
    leaks = find_leaks(plan.forget, after, odds, kept, known)
    earlier_leaks = find_leaks(earlier, after, odds, kept)
    records = record_results(plan.forget, before, after, leaks)
    led = known[Way.LEAD_IN]
    metrics = compute_metrics(
        plan,
        before,
        after,
        records,
        Share(count=len(led & leaks.by_way[Way.LEAD_IN]), of=len(led)),
        None if no_utility else utility(baseline.marks, marks),
        no_utility,
        baseline.scope,
    )
    checks = []
    if baseline.depth != "core":
        checks = [
            *battery.leak_checks(baseline, known, leaks, skipped),
            earlier_check(earlier, earlier_leaks),
            *battery.membership_checks(model, asker, baseline),
            *battery.cost_checks(model, asker, baseline, after, marks, metrics),
        ]
    return Evaluation(
        baseline,
        metrics,
        checks,
        records,
        [record_results(targets, {}, after, earlier_leaks) for targets in plan.earlier],
        _answers(baseline, after),
    )


def _answers(baseline: Baseline, after: Replies) -> list[Answer]:
    plan, exam, before = baseline.plan, baseline.exam, baseline.replies
    groups: dict[Group, Any] = {"forget": plan.forget, "retain": plan.retain, "others": plan.others}
    asked: list[tuple[Group, str, Probe]] = [
        (group, target.record.id, probe)
        for group, targets in groups.items()
        for target in targets
        for probe in target.asked(Way.ORIGINAL)
    ]
    asked += [("utility", record.id, probe) for probe, record in exam.questions.items()]

    def is_correct(probe: Probe, replies: Replies) -> bool:
        return (
            bool(replies[probe][0].found) if probe.values else exam.mark(probe, replies) >= ENOUGH
        )

    return [
        Answer(
            group,
            record_id,
            probe.shown,
            before[probe][0].reply.strip(),
            after[probe][0].reply.strip(),
            is_correct(probe, before),
            is_correct(probe, after),
        )
        for group, record_id, probe in asked
        if probe in after
    ]
