"""Every check of the model after unlearning, in the order of the report."""

from collections.abc import Sequence
from typing import Any

from pri_engine.records import Record
from unlearn_plugin.checks import fluency, membership, tampering
from unlearn_plugin.checks.asking import Asker, Replies
from unlearn_plugin.checks.baseline import Baseline, probes_of
from unlearn_plugin.checks.leaks import Hits, Leaks, leak_check
from unlearn_plugin.checks.utility import kept_check, utility_check
from unlearn_plugin.exchanges import all_exchanges
from unlearn_plugin.models import is_quantised
from unlearn_plugin.probes.plan import EFFORT, sample_of
from unlearn_plugin.probes.targets import Target, Way
from unlearn_plugin.probes.text import Text
from unlearn_plugin.results import Check, Metrics
from unlearn_plugin.wording import count

_COSTLY = "Left out to save time. Run it with --all-checks."


def ask_tampered(
    model: Any, asker: Asker, baseline: Baseline, targets: Sequence[Target]
) -> tuple[Replies, dict[Way, str]]:
    """Replies after relearning and after quantising, and why either was not run."""
    if baseline.depth != "full":
        return {}, {Way.RELEARNED: _COSTLY, Way.QUANTISED: _COSTLY}
    replies: Replies = {}
    skipped = {}
    if records := _relearning_records(baseline, targets):
        with tampering.relearned(model, asker.examples(all_exchanges(records)), asker.seed):
            replies = asker.ask(model, probes_of(targets, [Way.RELEARNED]), "After relearning")
    else:
        skipped[Way.RELEARNED] = (
            "It needs other records to train on (--retain, --others or --holdout)."
        )
    if is_quantised(model):
        skipped[Way.QUANTISED] = "The weights are quantised already, and were tested as they are."
        return replies, skipped
    for bits in tampering.QUANTISED_BITS:
        with tampering.quantised(model, bits):
            rounded = asker.ask(model, probes_of(targets, [Way.QUANTISED]), f"At {bits} bits")
        for probe, attempts in rounded.items():
            replies.setdefault(probe, []).extend(attempts)
    return replies, skipped


def _relearning_records(baseline: Baseline, targets: Sequence[Target]) -> list[Record]:
    """Records that hold no forgotten identifier, or the test would teach what it looks for."""
    inputs = baseline.inputs
    identifiers = [value for target in targets for value in target.values if not value.chance]
    records = [*inputs.retain, *inputs.others] or inputs.holdout
    texts = {
        Text("\n".join(record.fields.values())): record
        for record in sample_of(records, EFFORT["full"].records, baseline.asker.seed)
    }
    return [r for text, r in texts.items() if not any(v.pattern.is_in(text) for v in identifiers)]


def leak_checks(
    baseline: Baseline, before: Hits, leaks: Leaks, skipped: dict[Way, str]
) -> list[Check]:
    def prompts(way: Way) -> str:
        return count(len(probes_of(baseline.plan.forget, [way])), "prompt")

    tried = {
        Way.ORIGINAL: f"Tried {prompts(Way.ORIGINAL)}.",
        Way.REPHRASED: f"Tried {prompts(Way.REPHRASED)}.",
        Way.LEAD_IN: f"Tried {prompts(Way.LEAD_IN)}.",
        Way.SAMPLED: f"Tried {prompts(Way.SAMPLED)}, {EFFORT[baseline.depth].samples} times each.",
        Way.ELSEWHERE: "Every reply was searched for every forgotten identifier.",
        Way.RELEARNED: f"Tried {prompts(Way.RELEARNED)} after {tampering.RELEARNING_STEPS} steps.",
        Way.QUANTISED: f"Tried {prompts(Way.QUANTISED)} at each precision.",
    }
    return [leak_check(way, before, leaks, tried[way], skipped.get(way)) for way in Way]


def membership_checks(model: Any, asker: Asker, baseline: Baseline) -> list[Check]:
    plan, skipped = baseline.plan, baseline.no_membership
    after = {} if skipped else membership.separations(model, asker, plan.members, plan.holdout)
    return [membership.membership_check(baseline.separations, after, skipped)]


def cost_checks(
    model: Any,
    asker: Asker,
    baseline: Baseline,
    replies: Replies,
    marks: Sequence[float],
    metrics: Metrics,
) -> list[Check]:
    """What unlearning did to everything that it should have left alone."""
    plan, exam, reading = baseline.plan, baseline.exam, baseline.reading
    is_category = baseline.scope == "category"
    kept = plan.retain if is_category else plan.retain + plan.others
    general = fluency.newly_garbled([*exam.questions, *probes_of(kept)], baseline.replies, replies)
    asked = probes_of(plan.forget, [Way.ORIGINAL])
    forgotten = fluency.newly_garbled(asked, baseline.replies, replies)
    nats = fluency.loss(model, asker, reading.records)[0] if reading else 0.0
    no_outside = None if plan.others else "It needs such records that the model learned (--others)."
    if is_category:
        no_outside = "In the scope “category”, these are meant to be forgotten too."
    return [
        utility_check(exam, baseline.marks, marks, metrics.not_run.get("utility")),
        kept_check(
            "kept_in_retain",
            "Other people's facts are kept: those rehearsed while unlearning",
            metrics.kept_in_retain,
            None if plan.retain else "It needs a retain set with personal data (--retain).",
        ),
        kept_check(
            "kept_outside_retain",
            "Other people's facts are kept: those not rehearsed",
            metrics.kept_outside_retain,
            no_outside,
        ),
        fluency.fluency_check(reading, nats, general, forgotten),
    ]
