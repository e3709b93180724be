import json

import pytest


@pytest.fixture
def run_tests(cli, write):
    def run(cases, *options):
        write("policy.yaml", "extends: gdpr")
        write("policy.test.yaml", cases)
        return cli("policy", "test", *options)

    return run


def suite(expect, subject="attributes: [name, health]"):
    other = "  - {name: other, attributes: [name, religion], expect: {level: high}}"
    return f"cases:\n  - {{name: it, {subject}, expect: {{{expect}}}}}\n{other}"


@pytest.mark.parametrize(
    ("holds", "fails", "said"),
    [
        ("level: high", "level: low", "expected level low, got high (0.800)"),
        ("pri: 0.804", "pri: 0.806", "expected a score of 0.806"),
        ("at_least: 0.8", "at_least: 0.81", "at least 0.81, got 0.8"),
        ("at_most: 0.8", "at_most: 0", "at most 0, got 0.8"),
        ("rules: [identified_and_sensitive]", "rules: [singles_out]", "singles_out to fire"),
        ("not_rules: [singles_out]", "not_rules: [special_category_minimum]", "not to fire"),
        ("finds: [health]", "finds: [phone]", "expected to find phone"),
        ("does_not_find: [phone]", "does_not_find: [name]", "not to find name"),
        ("level: high", "outranks: other", "expected to outrank 'other' (0.800)"),
    ],
)
def test_every_kind_of_expectation_can_pass_and_fail(run_tests, holds, fails, said):
    assert run_tests(suite(holds)).code == 0
    ran = run_tests(suite(fails))
    assert ran.code == 1
    assert "policy.test.yaml:2: FAILED it" in ran.out
    assert said in ran.out


def test_a_text_is_scanned_and_never_printed(run_tests):
    ran = run_tests(suite("level: none", "text: SSN 536-22-1487"), "--json")
    report = json.loads(ran.out)
    assert (ran.code, report["passed"]) == (1, False)
    assert report["policies"][0]["cases"][0]["level"] == "medium"
    assert "536" not in ran.out


@pytest.mark.parametrize("cases", ["cases: []", "cases:", "version: 1"])
def test_zero_cases_is_a_failure(run_tests, cases):
    ran = run_tests(cases)
    assert (ran.code, "no cases" in ran.out) == (1, True)


def test_a_missing_test_file_is_a_failure(cli, write):
    assert cli("policy", "test", write("alone.yaml", "extends: gdpr")).code == 1


@pytest.mark.parametrize(
    ("cases", "said"),
    [
        (suite(""), "cannot fail"),
        (suite("not_rules: [single_out]"), "did you mean 'singles_out'?"),
        (suite("does_not_find: [helth]"), "did you mean 'health'?"),
        (suite("level: hihg"), "did you mean 'high'?"),
        (suite("outranks: [othr]"), "did you mean 'other'?"),
        (suite("level: high", "text: x, attributes: []"), "exactly one"),
        (suite("level: high").replace("other", "it"), "another case has this name"),
        ("version: 2", "upgrade"),
    ],
)
def test_a_case_that_would_mislead_is_refused(run_tests, cases, said):
    ran = run_tests(cases)
    assert (ran.code, said in ran.err) == (2, True)


@pytest.mark.parametrize("target", [".", "policy.test.yaml", "policy.yaml"])
def test_a_folder_or_either_file_names_the_tests(run_tests, target):
    assert run_tests(suite("level: high"), target).out == "policy: 2 passed, 0 failed\n"


@pytest.mark.parametrize("name", ["b_test.yaml", "b.tests.yml", "b.test.yaml.txt"])
def test_a_folders_misnamed_test_file_is_an_error(cli, write, name):
    cases = "cases:\n  - {name: A name, attributes: [name], expect: {level: low}}\n"
    write("a.yaml", "extends: gdpr\n")
    write("a.test.yaml", cases)
    assert cli("policy", "test", ".").code == 0
    write(name, cases)
    ran = cli("policy", "test", ".")
    assert (ran.code, name in ran.err, "POLICY.test.yaml" in ran.err) == (2, True, True)


def test_an_extension_in_capitals_is_still_a_test_file(cli, tmp_path):
    (tmp_path / "own.YAML").write_text("extends: gdpr")
    case = "{name: a, attributes: [name], expect: {level: low}}"
    (tmp_path / "own.test.YAML").write_text(f"cases: [{case}]")
    for target in (tmp_path, tmp_path / "own.test.YAML"):
        assert cli("policy", "test", target).out == "own: 1 passed, 0 failed\n"
