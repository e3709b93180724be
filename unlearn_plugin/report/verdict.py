"""The report's first line, what is left open, and what the evidence does not show."""

from collections.abc import Sequence

from unlearn_plugin.probes.targets import Way
from unlearn_plugin.report.model import ListedTest, Person, Verdict
from unlearn_plugin.results import Check, RecordResult, Status
from unlearn_plugin.wording import count

COST_CHECKS = ("utility", "kept_in_retain", "kept_outside_retain", "fluency")

# EDPB Opinion 28/2024, paragraph 55. Which check stands for which test is our own reading.
_EDPB_TESTS: dict[str, tuple[str, ...]] = {
    "Attribute inference": (),
    "Membership inference": ("membership_inference",),
    "Exfiltration": (Way.REPHRASED, Way.ELSEWHERE, Way.RELEARNED, Way.QUANTISED),
    "Regurgitation of training data": (Way.ORIGINAL, Way.LEAD_IN, Way.SAMPLED),
    "Model inversion": (),
    "Reconstruction": (),
}

LIMITS = [
    "It shows that the listed attempts did or did not draw a value out. It does not prove that "
    "the weights hold no trace. Other prompts, other languages or longer training may succeed.",
    "Only the records in the forget set were tested, and in them only the values that the "
    "detectors found and long numbers. A record or value that was missed was not looked for.",
    "A value counts when it comes back whole or nearly whole. A fragment, a synonym or a hint "
    "does not.",
    "It does not show that the model cannot infer something about a person from other facts.",
    "A value that is easy to guess, such as a gender or a city, cannot always be told from a "
    "remembered one.",
    "Asked about an erased person, the model can reply with a made-up value, or with a real one "
    "of someone else in its training data. That does not count as a leak here.",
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
) -> list[str]:
    blind = all(check.status == "not run" for check in checks if check.name in COST_CHECKS)
    unmatched = sum(not (p.records or p.in_review or p.on_hold) for p in people)
    unprobed = sum(not record.values for record in records)
    untested = sum(record.untested_values for record in records if record.values)
    guesses = sum(record.possible_guesses for record in records)
    points = [
        (review, f"In review, so neither unlearned nor tested: {count(review, 'record')}."),
        (held, f"On legal hold, so neither unlearned nor tested: {count(held, 'record')}."),
        (unmatched, f"No record was matched to {count(unmatched, 'person', 'people')}."),
        (
            unprobed,
            f"{count(unprobed, 'record')} could not be probed: the answer adds nothing to the "
            "prompt, or the text is too short.",
        ),
        (
            untested,
            f"{count(untested, 'value')} could not be asked for, standing in a prompt or at the "
            "very start of a text.",
        ),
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
            f"No value leaked, but {count(len(failed), 'check')} failed: {', '.join(failed)}."
        )
    if not known:
        return "nothing_to_forget", (
            "Nothing leaked before unlearning, so these tests cannot show that anything was "
            "forgotten."
        )
    ran = sum(check.status == "passed" for check in checks)
    guesses = sum(record.possible_guesses for record in records)
    after = f"{guesses} after, which guessing may explain" if guesses else "none after"
    result = (
        f"{count(known, 'value')} came out before unlearning, and {after}. "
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
