import pytest

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.base import UNCOUNTED
from pri_engine.detect.tagger.features import LABELS
from pri_engine.synth import general, generate
from tests.engine.detect.marked_cases import TAUGHT, faults, read_cases

CASES = [case for case in read_cases() if not case.id.startswith("known_mistakes")]


def by_id(cases):
    return [pytest.param(case, id=case.id) for case in cases]


def wrong(scanner, cases):
    results = zip(cases, scanner.scan([case.fields for case in cases]), strict=True)
    return {case.id: own for case, findings in results if (own := faults(case, findings))}


@pytest.mark.parametrize("case", by_id(CASES + TAUGHT))
def test_the_format_rules_find_marked_values_whole_and_nothing_else(scanner, case):
    (findings,) = scanner.scan([case.fields])
    assert [fault for fault in faults(case, findings) if fault[0] not in LABELS] == []
    assert all(f.confidence >= 0.5 for f in findings if f.confidence > UNCOUNTED)


def test_what_the_docs_say_counts_is_found_and_nothing_else(scanner):
    assert wrong(scanner, read_cases("documented")) == {}


@pytest.mark.parametrize("case", by_id(read_cases("known_mistakes")))
def test_a_known_mistake_is_still_one(scanner, case):
    assert wrong(scanner, [case]), "It has come right: move it to the file of its kind."


@pytest.mark.parametrize(
    ("pattern", "least_right"),
    [
        ("*", 0.93),
        ("tagger/names", 0.85),
        ("tagger/health", 0.85),
        ("tagger/special_categories", 0.85),
        ("tagger/further_languages", 0.85),
    ],
)
def test_the_tagger_gets_most_cases_right_that_training_never_saw(scanner, pattern, least_right):
    cases = read_cases(pattern)
    mistakes = wrong(scanner, cases)
    assert 1 - len(mistakes) / len(cases) >= least_right, mistakes


def test_training_is_shown_none_of_those_cases():
    taught = {tuple(case.fields.values()) for case in TAUGHT}
    assert [case.id for case in read_cases("**/*") if tuple(case.fields.values()) in taught] == []


def test_every_attribute_has_cases():
    marked = {
        attribute for case in CASES + TAUGHT for mode, attribute, *_ in case.marks if mode != "?"
    }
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
