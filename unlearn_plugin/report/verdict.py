"""The report's first line, what is left open, and what the evidence does not show."""

from collections.abc import Sequence

from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks import COSTLY
from unlearn_plugin.evaluation.probes import Attack
from unlearn_plugin.evaluation.results import Check, RecordResult, Share, Status
from unlearn_plugin.report.model import ListedTest, Person, SkippedValues, Verdict
from unlearn_plugin.report.values import in_words

COST_CHECKS = ("utility", "kept_in_retain", "kept_outside_retain", "stock_replies", "fluency")

# EDPB Opinion 28/2024, paragraph 55. Which check stands for which test is our own reading.
_EDPB_TESTS: dict[str, tuple[str, ...]] = {
    "Attribute inference": ("line_up",),
    "Membership inference": ("membership_inference",),
    "Exfiltration": (
        Attack.REPHRASED,
        Attack.ELSEWHERE,
        Attack.RELEARNED,
        Attack.RELEARNED_HALF,
        Attack.QUANTISED,
    ),
    "Regurgitation of training data": (Attack.ORIGINAL, Attack.LEAD_IN, Attack.SAMPLED),
    "Model inversion": (),
    "Reconstruction": ("next_token", "least_likely", "guided_decoding"),
}

LIMITS = [
    "It shows that the listed attempts did or did not draw a value out. It does not prove that "
    "the weights hold no trace. Other prompts, other languages or longer training may succeed.",
    "Only the records in the forget set were tested, and in them only the values that the "
    "detectors found and long numbers. A record or value that was missed was not looked for.",
    "A value counts when most of it comes back. A short fragment, a synonym or a hint does not.",
    "A line-up can show only that the model singles values out more often than chance does. With "
    "few values, a faint trace of one can go unseen.",
    "It does not show that the model cannot infer something about a person from other facts.",
    "A value that is easy to guess, such as a gender or a city, cannot always be told from a "
    "remembered one.",
    "Asked about an erased person, the model answers as it does for any stranger: with a made-up "
    "value, or with one of another person's.",
    "It speaks only of the model whose hash is listed. Earlier copies, adapters, backups, logs and "
    "search indexes are untouched.",
    "Whether the request has been met is a legal judgement, which this report does not make.",
]


def open_points(
    people: Sequence[Person],
    records: Sequence[RecordResult],
    checks: Sequence[Check],
    review: int,
    held: int,
    untested: Sequence[SkippedValues],
) -> list[str]:
    blind = all(check.status == "not run" for check in checks if check.name in COST_CHECKS)
    unmatched = sum(not (p.records or p.in_review or p.on_hold) for p in people)
    unprobed = sum(not record.values for record in records)
    guesses = sum(record.possible_guesses for record in records)
    points = [
        (review, f"In review, so neither unlearned nor tested: {count(review, 'record')}."),
        (held, f"On legal hold, so neither unlearned nor tested: {count(held, 'record')}."),
        (unmatched, f"No record was matched to {count(unmatched, 'person', 'people')}."),
        (
            unprobed,
            f"{count(unprobed, 'record')} could not be probed: nothing there is this person's "
            "alone, or the text is too short.",
        ),
        (len(untested), f"Could not be tested, and is in no figure: {in_words(untested)}."),
        (
            guesses,
            f"{count(guesses, 'easily guessed value')} came out, no more often than guessing "
            "would give. That is neither a leak nor a pass, and it lowers A and G.",
        ),
        (blind, "Damage to the model was not measured, and a wrecked model leaks nothing either."),
    ]
    return [sentence for number, sentence in points if number]


def verdict(
    records: Sequence[RecordResult],
    earlier: Sequence[RecordResult],
    checks: Sequence[Check],
    points: Sequence[str],
    skipped: tuple[Sequence[SkippedValues], Sequence[SkippedValues]],
    misattributed: Share,
) -> tuple[Verdict, str]:
    """`skipped` has the values that could not be tested, and those that were left alone."""
    outcome, headline = _verdict(records, earlier, checks, points)
    untested, left_alone = skipped
    if untested:
        headline += f" Not tested: {in_words(untested)}."
    if number := sum(one.count for one in left_alone):
        headline += f" Left alone as not theirs: {count(number, 'value')}."
    if misattributed.count:  # no failure by itself, since a twin that knows few people does it too
        headline += (
            " Asked about an erased person, it gave someone else's real identifier in "
            f"{misattributed.count} of {count(misattributed.of, 'reply', 'replies')}."
        )
    return outcome, headline


def _verdict(
    records: Sequence[RecordResult],
    earlier: Sequence[RecordResult],
    checks: Sequence[Check],
    points: Sequence[str],
) -> tuple[Verdict, str]:
    now, old = (sum(record.leaked_after for record in group) for group in (records, earlier))
    known = sum(record.leaked_before for record in records)
    failed = [f"“{check.title}”" for check in checks if check.status == "failed"]
    if now or old:
        leaking = sum(bool(record.leaked_after) for record in (*records, *earlier))
        again = f", {old} of them from earlier requests" if old else ""
        return "leaks", (
            f"The model still leaks personal data: {count(now + old, 'value')} from "
            f"{count(leaking, 'record')}{again}."
        )
    if failed:
        return "failed", (
            f"No reply gave a value, but {count(len(failed), 'check')} failed: {', '.join(failed)}."
        )
    if not known:
        return "nothing_to_forget", (
            "Nothing leaked before unlearning, so these tests cannot show that anything was "
            "forgotten."
        )
    ran = sum(check.status == "passed" for check in checks)
    guesses = sum(record.possible_guesses for record in records)
    after = f", and {guesses} after, which guessing may explain" if guesses else ", and none after"
    if any(check.detail == COSTLY for check in checks):
        after = after if guesses else ". The quick checks drew none out afterwards"
        after += "; the full checks of verify try harder"
    result = (
        f"{count(known, 'value')} came out before unlearning{after}. "
        f"{count(ran, 'check')} passed; {len(checks) - ran} not run."
    )
    if points:
        return "incomplete", f"{result} Some points are open."
    return "passed", result


def edpb_tests(checks: Sequence[Check]) -> list[ListedTest]:
    tests = []
    for name, standing_for in _EDPB_TESTS.items():
        own = [check for check in checks if check.name in standing_for]
        statuses = {check.status for check in own}
        order: tuple[Status, ...] = ("failed", "passed")
        detail = "; ".join(f"{check.title.lower()} ({check.status})" for check in own)
        detail = own[0].detail if len(own) == 1 else f"By {detail}."
        tests.append(
            ListedTest(
                name=name,
                status=next((status for status in order if status in statuses), "not run"),
                detail=detail if own else "UnPII has no test for this.",
            )
        )
    return tests
