import pytest

from pri_engine.attributes import ATTRIBUTES, LATER_ATTRIBUTES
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
    assert attribute_faults(case, findings) + span_faults(case, findings) == []
    assert all(finding.confidence >= 0.5 for finding in findings)


def test_every_attribute_has_cases():
    marked = {attribute for case in CASES for mode, attribute, *_ in case.marks if mode != "?"}
    assert marked == set(ATTRIBUTES) - set(LATER_ATTRIBUTES)


def test_the_values_in_synthetic_answers_are_found_with_their_exact_spans(scanner):
    rows = [fact.rephrased(i % len(fact.phrasings)) for i, fact in enumerate(generate(170))]
    results = scanner.scan([{key: row[key] for key in ("question", "answer")} for row in rows])
    for row, findings in zip(rows, results, strict=True):
        spans = {(f.attribute, f.field, f.start, f.end) for f in findings}
        labelled = {(s["attribute"], s["field"], s["start"], s["end"]) for s in row["spans"]}
        assert {span for span in labelled if span[1] == "answer"} <= spans


def test_general_questions_hold_nothing(scanner):
    batch = [{key: row[key] for key in ("question", "answer")} for row in general()]
    assert [fields for fields, found in zip(batch, scanner.scan(batch), strict=True) if found] == []
