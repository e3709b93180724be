import pickle
import shutil

import pytest

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.policy.load import MAX_EXTENDS
from pri_engine.policy.risk import assess
from pri_engine.yamlfile import FileProblems

FULL_EXAMPLE = r"""
extends: gdpr            # a preset or a path
name: acme
lambda: 0.02
weighting: relative      # or product
weights: {sensitivity: 2}
attributes:
  phone:
    factors: {linkability: 0.9}
  employee_id:           # the company's own identifier
    patterns: ['EMP-\d{6}']
    factors: {identifiability: 0.9, sensitivity: 0.3, usability: 0.5, linkability: 0.8,
              permanency: 0.7, exposability: 0.5, compliancy: 0.6}
"""


def test_a_policy_overrides_only_what_it_names(policy_from):
    policy, gdpr = policy_from(FULL_EXAMPLE), load_policy("gdpr")
    assert (policy.name, policy.lambda_, policy.weights["sensitivity"]) == ("acme", 0.02, 2)
    inherited = gdpr.attributes["phone"].factors
    assert policy.attributes["phone"].factors == inherited | {"linkability": 0.9}
    assert policy.rules == gdpr.rules
    assert policy.patterns == {"employee_id": (r"EMP-\d{6}",)}
    assert policy.citation_of("employee_id") == "GDPR Art. 4(1)"


def test_each_value_knows_the_line_that_set_it(policy_from):
    policy = policy_from(FULL_EXAMPLE)
    factors = ("attributes", "phone", "factors")
    assert policy.source(*factors, "linkability").endswith("policy.yaml:9")
    assert policy.source(*factors, "usability").startswith("preset base.yaml:")
    assert policy.source("attributes", "health", "class").startswith("preset gdpr.yaml:")


def test_without_extends_every_attribute_still_scores(policy_from):
    policy = policy_from("lambda: 0.03")
    assert policy.name == "policy"
    assert policy.attributes == load_policy("base").attributes


def test_a_relative_parent_is_found_from_the_childs_folder(tmp_path, policy_from):
    policy_from("extends: ccpa\nattributes: {us_ssn: {patterns: [A]}}", "group/parent.yaml")
    child = "extends: ../group/parent.yaml\nattributes: {us_ssn: {patterns: [B]}}"
    assert policy_from(child, "team/child.yaml").patterns == {"us_ssn": ("A", "B")}


def test_a_preset_name_is_not_shadowed_by_a_file(tmp_path, monkeypatch, policy_from):
    policy_from("lambda: 0.5", "gdpr")
    monkeypatch.chdir(tmp_path)
    assert load_policy("gdpr").lambda_ == 0.025


def test_a_new_class_does_not_keep_the_old_citation(policy_from):
    policy = policy_from("extends: pipl\nattributes: {passport: {class: ordinary}}")
    assert policy.citation_of("passport") == "PIPL Art. 4"


def test_an_inherited_rule_can_be_changed_or_switched_off(policy_from):
    triple = dict.fromkeys(["gender", "postal_code", "date_of_birth"], ())
    changed = policy_from("extends: gdpr\nrules: {singles_out: {minimum: 0.9}}")
    off = policy_from("extends: gdpr\nrules: {singles_out: {enabled: false}}")
    assert (assess(changed, triple).pri, assess(off, triple).rules) == (0.9, [])


def test_levels_are_adjusted_unless_they_start_at_zero(policy_from):
    adjusted = policy_from("levels: {high: 0.5, severe: 0.7}")
    assert adjusted.level_names == ["none", "low", "medium", "high", "severe", "critical"]
    replaced = policy_from("levels: {red: 0.5, green: 0}")
    assert replaced.level_names == ["none", "green", "red"]
    assert [replaced.level_of(pri) for pri in (0, 0.49, 0.5)] == ["none", "green", "red"]


def test_the_hash_follows_the_content_not_the_place_or_the_comments(tmp_path, policy_from):
    policy = policy_from(FULL_EXAMPLE)
    moved = shutil.copy(tmp_path / "policy.yaml", tmp_path / "other.yaml")
    assert load_policy(moved).sha256 == policy.sha256
    assert policy_from("# note\n" + FULL_EXAMPLE).sha256 == policy.sha256
    assert policy_from(FULL_EXAMPLE.replace("0.02", "0.021")).sha256 != policy.sha256
    assert pickle.loads(pickle.dumps(policy)).sha256 == policy.sha256


@pytest.mark.parametrize(
    ("typed", "message", "fix"),
    [
        ("extends: gpdr", "no preset or policy file", "did you mean 'gdpr'?"),
        ("extends: policy.yaml", "cycle", "preset"),
        ("version: 2", "version 2", "upgrade"),
        ("attributes: {helth: {class: ordinary}}", "no attribute 'helth'", "'health'"),
        ("attributes: {badge: {patterns: [B]}}", "lacks factors", "all seven"),
        ("attributes: {Employee ID: {}}", "not a usable name", "employee_id"),
        ("attributes: {phone: {class: ordnary}}", "no class", "'ordinary'"),
        ("attributes: {phone: {patterns: ['(a']}}", "not a valid regular expression", "bracket"),
        ("attributes: {phone: {patterns: ['a*']}}", "matches empty text", "+"),
        ("attributes: {phone: {patterns: ['((a{999}){999}){999}']}}", "repeats", "lower"),
        ("lambda: -0.1", "out of range", "at least 0"),
        ("levels: {high: 0.2}", "'high' starts at 0.2", "above 'medium'"),
        ("levels: {low: 0.1}", "have no level", "at 0"),
        ("levels: {none: 0.1}", "is kept for", "remove"),
        ("rules: {r: {when: [name, ssn], minimum: 1}}", "can never fire", "'us_ssn'"),
        ("rules: {r: {when: [name:under_14], minimum: 1}}", "never marked", "remove"),
        ("rules: {r: {when: name and age, minimum: 1}}", "no attribute", "[name, health]"),
        ("rules: {r: {when: [], minimum: 1}}", "is empty", "fill"),
        ("rules: {r: {when: [name]}}", "lacks 'minimum'", "add"),
        ("rules: {ordinary_minimum: {when: [name], minimum: 1}}", "already in use", "another"),
        ("conditions: {c: {when: [class:ordinary], class: ordinary}}", "cannot depend", "rule"),
        ("allow: [{value: x, reason: y}]", "lacks 'expires'", "add"),
        (
            "allow: [{value: x, reason: y, expires: 2030-01-01, attribute: fone}]",
            "no attr",
            "phone",
        ),
    ],
)
def test_a_fault_is_reported_once_on_its_line(policy_from, typed, message, fix):
    with pytest.raises(FileProblems) as raised:
        policy_from(f"name: x\n{typed}")
    [problem] = raised.value.problems
    assert (problem.place.line, problem.place.file.endswith("policy.yaml")) == (2, True)
    assert message in problem.message
    assert fix in problem.fix


def test_all_weights_cannot_be_zero(policy_from):
    zeros = ", ".join(f"{factor}: 0" for factor in load_policy("base").weights)
    with pytest.raises(FileProblems, match="every weight is 0"):
        policy_from(f"weights: {{{zeros}}}")


def test_problems_of_a_file_and_its_parent_are_listed_together(tmp_path, policy_from):
    (tmp_path / "parent.yaml").write_text("lambda: 7")
    with pytest.raises(FileProblems) as raised:
        policy_from("extends: parent.yaml\nweights: {usability: x}\nattributes: {fone: {}}")
    places = [(p.place.file.rpartition("/")[2], p.place.line) for p in raised.value.problems]
    assert places == [("parent.yaml", 1), ("policy.yaml", 2), ("policy.yaml", 3)]


def test_a_cycle_names_its_files(tmp_path, policy_from):
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(FileProblems, match=r"a\.yaml extends b\.yaml extends a\.yaml"):
        policy_from("extends: b.yaml", "a.yaml")


def test_a_chain_has_a_limit(tmp_path):
    for number in range(MAX_EXTENDS + 1):
        (tmp_path / f"{number}.yaml").write_text(f"extends: {number + 1}.yaml")
    with pytest.raises(FileProblems, match="files deep"):
        load_policy(tmp_path / "0.yaml")


@pytest.mark.parametrize("name", ["", ".", "missing.yaml", "a\0b", "x" * 5000])
def test_a_policy_that_is_not_there_is_bad_input(name):
    with pytest.raises(InputError, match="no preset or policy file"):
        load_policy(name)
