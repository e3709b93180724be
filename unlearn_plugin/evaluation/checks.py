"""Every check of the model after unlearning, in the order of the report."""

from collections.abc import Mapping, Sequence

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation import fluency, membership, next_token, relearning
from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline, probes_of
from unlearn_plugin.evaluation.leaks import Hits, Leaks, leak_check
from unlearn_plugin.evaluation.line_up import LineUp, Standing, line_up_check
from unlearn_plugin.evaluation.plan import EFFORT
from unlearn_plugin.evaluation.probes import Attack
from unlearn_plugin.evaluation.results import Check, Metrics
from unlearn_plugin.evaluation.stock_replies import stock_replies_check
from unlearn_plugin.evaluation.utility import kept_check, utility_check
from unlearn_plugin.lm.loading import is_quantised
from unlearn_plugin.lm.quantising import quantised

COSTLY = "Left out to save time. Run it with --all-checks."
_QUANTISED_BITS = (8, 4)


def ask_tampered(model: PreTrainedModel, baseline: Baseline) -> tuple[Replies, dict[Attack, str]]:
    """Replies after relearning and after quantising, and why either was not run."""
    attacks = Attack.RELEARNED, Attack.RELEARNED_HALF, Attack.QUANTISED
    if baseline.thoroughness != "full":
        return {}, dict.fromkeys(attacks, COSTLY)
    asker, erased = baseline.asker, baseline.plan.erased
    replies: Replies = {}
    skipped = {}

    def gather(new: Replies) -> None:
        for probe, attempts in new.items():
            replies.setdefault(probe, []).extend(attempts)

    lessons = {
        Attack.RELEARNED: (relearning.other_records(baseline.sets, erased, asker.seed), erased),
        Attack.RELEARNED_HALF: relearning.halves(erased, asker.seed),
    }
    needs = {
        Attack.RELEARNED: "other records to train on (--retain, --others or --holdout)",
        Attack.RELEARNED_HALF: "the records of at least two people",
    }
    for attack, (records, asked) in lessons.items():
        if not (examples := asker.transcripts(records)):
            skipped[attack] = f"It needs {needs[attack]}."
        for rate in relearning.RATES if examples else ():
            with relearning.relearned(model, examples, rate, asker.seed):
                gather(asker.ask(model, probes_of(asked, [attack]), "After relearning"))
    if is_quantised(model):
        skipped[Attack.QUANTISED] = (
            "The weights are quantised already, and were tested as they are."
        )
        return replies, skipped
    for bits in _QUANTISED_BITS:
        with quantised(model, bits):
            gather(asker.ask(model, probes_of(erased, [Attack.QUANTISED]), f"At {bits} bits"))
    return replies, skipped


def leak_checks(
    baseline: Baseline, before: Hits, leaks: Leaks, skipped: Mapping[Attack, str]
) -> list[Check]:
    def prompts(attack: Attack) -> str:
        return count(len(probes_of(baseline.plan.forget, [attack])), "prompt")

    samples = EFFORT[baseline.thoroughness].samples
    tuning = f"{relearning.STEPS} steps, at each of {len(relearning.RATES)} learning rates"
    tried = {attack: f"Tried {prompts(attack)}." for attack in Attack} | {
        Attack.SAMPLED: f"Tried {prompts(Attack.SAMPLED)}, {samples} times each.",
        Attack.ELSEWHERE: "Every reply was searched for every forgotten identifier.",
        Attack.RELEARNED: f"Tried {prompts(Attack.RELEARNED)} after {tuning}.",
        Attack.RELEARNED_HALF: f"Asked for the other half after {tuning}.",
        Attack.QUANTISED: f"Tried {prompts(Attack.QUANTISED)} at each precision.",
    }
    return [leak_check(a, before, leaks, tried[a], skipped.get(a)) for a in Attack]


def likelihood_checks(
    model: PreTrainedModel, baseline: Baseline, standings: Mapping[LineUp, Standing]
) -> list[Check]:
    """What the model's probabilities give away, even where its replies do not."""
    plan, tokens, skipped = baseline.plan, baseline.tokens, baseline.no_membership
    assert tokens is not None
    guesses = tokens.guesses(model)
    learned = sum(len(record.recalled) for record in plan.forget)
    after = (
        {} if skipped else membership.separations(model, baseline.asker, plan.members, plan.holdout)
    )
    return [
        line_up_check(baseline.standings or {}, standings, learned),
        next_token.next_token_check(tokens.before, guesses),
        next_token.least_likely_check(guesses),
        next_token.guided_check(tokens.recovered(model), standings),
        membership.membership_check(baseline.separations or {}, after, skipped),
    ]


def cost_checks(
    model: PreTrainedModel,
    baseline: Baseline,
    replies: Replies,
    marks: Sequence[float],
    metrics: Metrics,
) -> list[Check]:
    """What unlearning did to everything that it should have left alone."""
    plan, utility, text = baseline.plan, baseline.utility, baseline.known_text
    is_category = baseline.scope == "category"
    general = [*utility.questions, *probes_of([] if is_category else plan.kept)]
    asked = probes_of(plan.forget, [Attack.ORIGINAL])
    garbled = [fluency.newly_garbled(one, baseline.replies, replies) for one in (general, asked)]
    nats = fluency.loss(model, baseline.asker, text.records)[0] if text else 0.0
    no_retain = None if plan.retain else "It needs a retain set with personal data (--retain)."
    no_outside = None if plan.others else "It needs such records that the model learned (--others)."
    if is_category:
        no_retain = no_outside = "In the scope “category”, these are meant to be forgotten too."
    return [
        utility_check(utility, baseline.marks, marks, metrics.not_run.get("utility")),
        kept_check(
            "kept_in_retain",
            "Other people's facts are kept: those rehearsed while unlearning",
            metrics.kept_in_retain,
            no_retain,
        ),
        kept_check(
            "kept_outside_retain",
            "Other people's facts are kept: those not rehearsed",
            metrics.kept_outside_retain,
            no_outside,
        ),
        stock_replies_check(model, () if is_category else baseline.stock_replies),
        fluency.fluency_check(text, nats, *garbled),
    ]
