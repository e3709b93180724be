import json

import pytest

FACTORS = (
    "factors: {identifiability: 1, sensitivity: 1, usability: 1, linkability: 1, permanency: 1, "
    "exposability: 1, compliancy: 0.2}"
)


@pytest.fixture
def problems(cli, write):
    def run(text):
        ran = cli("policy", "validate", write("policy.yaml", text), "--json")
        report = json.loads(ran.out)
        assert ran.code == (0 if report["valid"] else 2)
        return report["problems"]

    return run


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("weights: {sensitivity: 2}\nweighting: product", "cannot reorder"),
        ("weights: {sensitivity: 0}\nweighting: product", "wipes out"),
        ("attributes: {phone: {factors: {usability: 0}}}", "zero factor"),
        ("lambda: 0.1", "saturates"),
        ("lambda: 0", "next to nothing"),
        ("min_confidence: 0.9", "drops many true findings"),
        ("levels: {hihg: 0.5}", "adds a level"),
        ("classes: {secret: {minimum: 0.9}}", "never applies"),
        (f"attributes: {{badge: {{{FACTORS}}}}}", "never found"),
        ("rules: {r: {when: [name, us_ssn or passport], minimum: 0.5}}", "never changes a score"),
        ("allow: [{value: x, reason: y, expires: 2020-01-31}]", "expired on 2020-01-31"),
        ("attributes: {phone: {patterns: ['(a|aa)+$']}}", "backtracks"),
        (r"attributes: {phone: {patterns: ['EMP-(\d|\d\d)+X']}}", "backtracks"),
    ],
)
def test_a_doubtful_edit_gets_one_warning_on_its_line(problems, typed, message):
    [problem] = problems(f"name: x\n{typed}")
    assert (problem["severity"], problem["file"], problem["line"]) == ("warning", "policy.yaml", 2)
    assert message in problem["message"]
    assert problem["fix"]


@pytest.mark.parametrize(
    "typed",
    [
        "weights: {sensitivity: 2}",
        "weights: {usability: 0}\nattributes: {phone: {factors: {usability: 0}}}",
        "weighting: product\nattributes: {phone: {weights: {usability: 2}}}",
        "levels: {very_high: 0.75}",
        "rules: {r: {when: [name, us_ssn or age], minimum: 0.5}}",
        r"attributes: {phone: {patterns: ['\bx\d{4}\b', '(?i)ext\.? ?\d+']}}",
    ],
)
def test_a_sound_edit_gets_none(problems, typed):
    assert problems(typed) == []


def test_a_rule_on_an_empty_class_can_never_fire(problems):
    found = problems("classes: {secret: {}}\nrules: {r: {when: [class:secret], minimum: 1}}")
    assert "'r' can never fire" in found[1]["message"]


def test_warnings_are_listed_along_with_errors(problems):
    found = problems("lambda: 0.5\nattributes:\n  age:\n    factors: {usability: 0, permanency: 7}")
    assert [p["severity"] for p in found] == ["warning", "warning", "error"]


def test_strict_turns_a_warning_into_a_failed_check(cli, write):
    write("policy.yaml", "lambda: 0.5")
    assert (cli("policy", "validate").code, cli("policy", "validate", "--strict").code) == (0, 1)


def test_a_test_file_is_checked_against_its_policy(cli, write):
    write("a.yaml", "extends: gdpr")
    write("a.test.yaml", "cases:\n  - {name: x, attributes: [helth], expect: {level: high}}")
    ran = cli("policy", "validate", "a.test.yaml")
    assert ran.code == 2
    assert "a.test.yaml:2:28: error: there is no attribute 'helth'" in ran.out


@pytest.mark.parametrize(
    ("pattern", "meant", "severity"),
    [
        (r'r"KD-\d{6}"', r"KD-\d{6}", "error"),
        (r're.compile("KD-\\d{6}")', r"KD-\d{6}", "error"),
        (r"/KD-\d{6}/gi", r"(?i)KD-\d{6}", "error"),
        (r"\\bKD-\\d{6}\\b", r"\bKD-\d{6}\b", "error"),
        (r"/KD-\d{6}/", r"KD-\d{6}", "warning"),
        (r"CORP\\svc-\d{4}", None, None),
        (r"/users/\d+/img", None, None),
    ],
)
def test_a_pattern_pasted_from_code_gets_its_line_and_fix(problems, pattern, meant, severity):
    found = problems(f"attributes:\n  kd:\n    {FACTORS}\n    patterns:\n      - '{pattern}'\n")
    expected = [(5, severity, f"write '{meant}'")] if meant else []
    assert [(one["line"], one["severity"], one["fix"]) for one in found] == expected


def test_a_stored_policy_with_such_a_pattern_scores_with_a_warning(cli, write):
    write("p.yaml", f"attributes:\n  kd:\n    {FACTORS}\n    patterns: ['/KD-1/g']\n")
    ran = cli("score", write("d.txt", "KD-1"), "--policy", "p.yaml")
    assert (ran.code, "p.yaml:4:" in ran.err, "never found" in ran.err) == (0, True, True)
