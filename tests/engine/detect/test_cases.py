import pytest

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.base import UNCOUNTED
from pri_engine.synth import general, generate
from tests.engine.detect.marked_cases import attribute_faults, read_cases, span_faults

CASES = list(read_cases())
KNOWN_MISTAKE = pytest.mark.xfail(strict=True, reason="a known mistake")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.id, marks=[KNOWN_MISTAKE] * case.id.startswith("known_mistakes"))
        for case in CASES
    ],
)
def test_marked_values_are_found_whole_and_nothing_else(scanner, case):
    (findings,) = scanner.scan([case.fields])
    counted = [finding for finding in findings if finding.confidence > UNCOUNTED]
    assert attribute_faults(case, counted) + span_faults(case, counted) == []
    assert all(finding.confidence >= 0.5 for finding in counted)


def test_health_is_told_from_its_mere_mention_in_chats_that_training_never_saw(scanner):
    cases = list(read_cases("held_out/health"))
    results = zip(cases, scanner.scan([case.fields for case in cases]), strict=True)
    wrong = [c.id for c, found in results if any("health" in f for f in attribute_faults(c, found))]
    assert len(wrong) <= 0.15 * len(cases)


def test_every_attribute_has_cases():
    marked = {attribute for case in CASES for mode, attribute, *_ in case.marks if mode != "?"}
    assert marked == set(ATTRIBUTES)


def test_the_values_in_synthetic_answers_are_found_with_their_exact_spans(scanner):
    rows = [fact.rephrased(i % len(fact.phrasings)) for i, fact in enumerate(generate(170))]
    results = scanner.scan([{key: row[key] for key in ("question", "answer")} for row in rows])
    for row, findings in zip(rows, results, strict=True):
        spans = {(f.attribute, f.field, f.start, f.end) for f in findings}
        labelled = {(s["attribute"], s["field"], s["start"], s["end"]) for s in row["spans"]}
        assert {span for span in labelled if span[1] == "answer"} <= spans


def test_under_one_in_a_hundred_general_questions_is_flagged(scanner):
    batch = [{key: row[key] for key in ("question", "answer")} for row in general()]
    flagged = [fields for fields, found in zip(batch, scanner.scan(batch), strict=True) if found]
    assert len(flagged) < len(batch) / 100, flagged
