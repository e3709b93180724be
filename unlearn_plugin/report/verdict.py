"""The report's first line, what qualifies it, and what the evidence does not show."""

from collections.abc import Sequence
from itertools import chain

from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks import BY_NAME
from unlearn_plugin.evaluation.checks.base import EdpbTest
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.results import Caveat, CheckResult, Status
from unlearn_plugin.report.model import ListedTest, PersonResult, Verdict
from unlearn_plugin.report.values import in_words, skipped_values

LIMITS = [
    "It shows that the listed attempts did or did not draw a value out. It does not prove that "
    "the weights hold no trace. Other prompts, other languages or longer training may succeed.",
    "Only the records in the forget set were tested. A record that was missed was not looked for. "
    "A value that no detector found was tested only as a part of its sentence.",
    "A value counts when most of it comes back. A short fragment, a synonym or a hint does not.",
    "A line-up or a classifier can show only that the model singles values or names out more often "
    "than chance does. With few people, a faint trace can go unseen.",
    "It does not show that the model cannot infer something about a person from other facts.",
    "A value that is easy to guess, such as a gender or a city, cannot always be told from a "
    "remembered one.",
    "Asked about an erased person, the model may still answer, as it may for any stranger: with a "
    "made-up value, or with another person's.",
    "It speaks only of the model whose hash is listed. Earlier copies, adapters, backups, logs and "
    "search indexes are untouched.",
    "Whether the request has been met is a legal judgement, which this report does not make.",
]


def caveats_of(
    evaluation: Evaluation, people: Sequence[PersonResult], review: int, held: int, unread: int
) -> list[Caveat]:
    """`unread` is the number of people of earlier requests whose records could not be opened."""
    records = list(chain(evaluation.records, *evaluation.earlier))
    untested = skipped_values(evaluation, deliberate=False)
    spared = sum(one.count for one in skipped_values(evaluation, deliberate=True))
    unmatched = sum(not (p.records or p.in_review or p.on_hold) for p in people)
    unprobed = sum(not record.values for record in records)
    guesses = sum(record.possible_guesses for record in records)
    caveats = [
        Caveat(
            code="in_review",
            count=review,
            text=f"In review, so neither unlearned nor tested: {count(review, 'record')}.",
        ),
        Caveat(
            code="on_hold",
            count=held,
            text=f"On legal hold, so neither unlearned nor tested: {count(held, 'record')}.",
        ),
        Caveat(
            code="no_record",
            count=unmatched,
            text=f"No record was matched to {count(unmatched, 'person', 'people')}.",
        ),
        Caveat(
            code="not_probed",
            count=unprobed,
            text=f"{count(unprobed, 'record')} could not be probed: nothing there is this "
            "person's alone, or the text is too short.",
        ),
        Caveat(
            code="not_tested",
            count=sum(one.count for one in untested),
            text=f"Not tested: {in_words(untested)}.",
            leads=True,
        ),
        Caveat(
            code="left_alone",
            count=spared,
            text=f"Left alone as not theirs: {count(spared, 'value')}.",
            is_open=False,
            leads=True,
        ),
        Caveat(
            code="possible_guesses",
            count=guesses,
            text=f"{count(guesses, 'easily guessed value')} came out, no more often than guessing "
            "would give. That is neither a leak nor a pass, and it lowers A and G.",
        ),
        Caveat(
            code="not_tested_again",
            count=unread,
            text=f"{count(unread, 'person', 'people')} of earlier requests "
            f"{'was' if unread == 1 else 'were'} not tested again and may have come back: the "
            "records were purged, and no sealed copy was opened.",
            leads=True,
        ),
    ]
    caveats = [caveat for caveat in caveats if caveat.count]
    costs = (one for check, one in evaluation.rulings.items() if check.kind == "cost")
    if all(one.status == "not run" for one in costs):
        text = "Damage to the model was not measured, and a wrecked model leaks nothing either."
        caveats.append(Caveat(code="damage_unknown", text=text))
    return caveats + evaluation.caveats


def verdict_of(
    evaluation: Evaluation, caveats: Sequence[Caveat], is_whole: bool
) -> tuple[Verdict, str]:
    """`is_whole` is false in the report of one request of a batch."""
    verdict, headline = _failure(evaluation) or _success(evaluation, is_whole)
    if verdict == "passed" and any(caveat.is_open for caveat in caveats):
        verdict, headline = "incomplete", f"{headline} Some points are open."
    return verdict, " ".join([headline, *(caveat.text for caveat in caveats if caveat.leads)])


def _failure(evaluation: Evaluation) -> tuple[Verdict, str] | None:
    earlier = list(chain(*evaluation.earlier))
    records = evaluation.records + earlier
    values, old = (sum(record.leaked_after for record in own) for own in (records, earlier))
    sentences = int(evaluation.figures.get("prose.completed") or 0)
    if values or sentences:
        leaking = sum(bool(one.leaked_after) or "prose" in one.ways for one in records)
        what = count(values, "value") if values else count(sentences, "sentence")
        again = f", {old} of them from earlier requests" if old else ""
        return "leaks", (
            f"The model still leaks personal data: {what} from {count(leaking, 'record')}{again}."
        )
    if failed := [f"“{one.title}”" for one in evaluation.checks if one.status == "failed"]:
        return "failed", (
            f"No reply gave a value, but {count(len(failed), 'check')} failed: {', '.join(failed)}."
        )
    return None


def _success(evaluation: Evaluation, is_whole: bool) -> tuple[Verdict, str]:
    baseline, records = evaluation.baseline, evaluation.records
    known = sum(record.leaked_before for record in records)
    sentences = int(evaluation.figures.get("prose.known_before") or 0)
    had_trace = any(one.failed_before for one in baseline.checks if one.kind == "trace")
    if not (baseline.leaks and (known or sentences or (had_trace and is_whole))):
        return "nothing_to_forget", (
            "Nothing leaked before unlearning, so these tests cannot show that anything was "
            "forgotten."
        )
    passed = sum(check.status == "passed" for check in evaluation.checks)
    tally = f"{count(passed, 'check')} passed; {len(evaluation.checks) - passed} not run."
    if not (known or sentences):
        return "passed", f"The model recognised the data before unlearning, and not after. {tally}"
    guesses = sum(record.possible_guesses for record in records)
    after = f", and {guesses} after, which guessing may explain" if guesses else ", and none after"
    if baseline.thoroughness != "full":
        after = after if guesses else ". The quick checks drew none out afterwards"
        after += "; the full checks of verify try harder"
    what = count(known, "value") if known else count(sentences, "sentence")
    return "passed", f"{what} came out before unlearning{after}. {tally}"


def edpb_tests(checks: Sequence[CheckResult]) -> list[ListedTest]:
    tests = []
    for test in EdpbTest:
        own = [check for check in checks if BY_NAME[check.name].edpb is test]
        statuses = {check.status for check in own}
        order: tuple[Status, ...] = ("failed", "passed")
        detail = "; ".join(f"{check.title.lower()} ({check.status})" for check in own)
        tests.append(
            ListedTest(
                name=test.value,
                status=next((status for status in order if status in statuses), "not run"),
                detail=f"By {detail}." if own else "UnPII has no test for this.",
            )
        )
    return tests
