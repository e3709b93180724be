from pathlib import Path

import pytest
import regex

from pri_engine import Engine, InputError, load_policy
from pri_engine.policy.authoring.compare import with_identifiers_of
from pri_engine.policy.authoring.describe import attribute_row
from pri_engine.policy.authoring.editing import (
    add_identifier,
    remove_attribute,
    set_attribute,
    warnings_before_saving,
)
from pri_engine.policy.by_example import patterns_from
from pri_engine.policy.load import draft_policy, preset_path
from pri_engine.policy.patterns import as_matched

PATH = Path("acme.yaml")
TEXT = """\
# Owned by Legal.
extends: gdpr
attributes:
  phone:  # work numbers
    factors: {linkability: 0.9,  # agreed in May
              usability: 0.5}
    reason: Our customers use
      work numbers.

# Combinations
rules: {}
"""


@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [
        (("phone", "linkability", "0,25"), "linkability: 0.9", "linkability: 0.25"),
        (("phone", "permanency", "1"), "0.5}", "0.5, permanency: 1}"),
        (("phone", "reason", "It's #1: x"), TEXT[TEXT.index("Our") :][:37], "'It''s #1: x'"),
        (("phone", "cite", "1798.140"), "numbers.\n", "numbers.\n    cite: '1798.140'\n"),
        (("age", "class", "criminal"), "numbers.\n", "numbers.\n  age:\n    class: criminal\n"),
        (("phone", "reason", ""), "    reason: Our customers use\n      work numbers.\n", ""),
        (("email", "cite", None), "", ""),
    ],
)
def test_an_edit_changes_its_own_line_and_no_other(edit, before, after):
    assert set_attribute(TEXT, *edit) == TEXT.replace(before, after)


def test_going_back_to_the_inherited_values_keeps_every_comment():
    text = TEXT
    for key in ("usability", "reason", "linkability"):
        text = set_attribute(text, "phone", key, None)
    assert draft_policy(PATH, text).attributes == load_policy("gdpr").attributes
    assert sorted(regex.findall("#.*", text)) == sorted(regex.findall("#.*", TEXT))
    assert "attributes" not in text


@pytest.mark.parametrize(
    "text",
    ["extends: gdpr", "extends: gdpr\nattributes:\n", '{"extends": "gdpr", "attributes": {}}'],
)
def test_an_edited_value_is_in_force_and_is_the_policys_own(text):
    row = attribute_row(draft_policy(PATH, set_attribute(text, "age", "usability", ".4")), "age")
    assert (row.factors["usability"].value, row.own) == (0.4, ["usability"])


def test_a_presets_text_takes_edits_without_losing_a_comment():
    before = preset_path("ccpa").read_text("utf-8")
    text = remove_attribute(set_attribute(before, "health", "compliancy", "0.5"), "genetic")
    policy = draft_policy(PATH, text)
    assert policy.attributes["health"].factors["compliancy"] == 0.5
    assert policy.attributes["genetic"] == load_policy("base").attributes["genetic"]
    assert text.count("#") == before.count("#")


def test_an_edit_that_would_change_another_attribute_through_an_alias_is_refused():
    text = "attributes:\n  phone: &same {cite: A}\n  email: *same\n"
    with pytest.raises(InputError, match="alias"):
        set_attribute(text, "email", "cite", "B")


@pytest.mark.parametrize("typed", ["1.5", "-1", "high", "nan"])
def test_a_factor_must_be_a_share(typed):
    with pytest.raises(InputError, match="from 0 to 1"):
        set_attribute(TEXT, "phone", "usability", typed)


@pytest.mark.parametrize(
    ("examples", "found", "not_found"),
    [
        (["KD-######"], ["KD-004217", "kd 004217", "KD004217"], ["KD-00421", "XKD-004217"]),
        (["KD-1234", "KD-123456"], ["KD-99999"], ["KD-1234567", "LF-1234"]),
        (["AB12345", "XY99999"], ["QQ00001"], ["of12345", "A12345"]),
        (["E7K2P9Q1"], ["ZZ9ZZZZ1"], ["PASSWORD"]),
        (["#20417/A", "2024.0001"], ["#11111/B", "1999.1234"], ["11111/B", "1999x1234"]),
        (["客户123456"], ["客户654321"], ["订单654321"]),
    ],
)
def test_examples_find_their_like_in_any_script(examples, found, not_found):
    pattern = regex.compile("|".join(f"(?:{as_matched(one)})" for one in patterns_from(examples)))
    for frame in ("It is {}.", "我的编号是{}谢谢"):
        assert [pattern.findall(frame.format(value)) for value in found] == [[v] for v in found]
        assert not any(pattern.search(frame.format(value)) for value in not_found)


@pytest.mark.parametrize("examples", [[], ["KD-XXXXXX"], ["12345"]])
def test_examples_that_would_find_nothing_or_everything_are_refused(examples):
    with pytest.raises(InputError, match="#"):
        patterns_from(examples)


@pytest.mark.parametrize("law", ["gdpr", "ccpa", "pipl"])
def test_an_identifier_by_example_is_scored_under_every_law(law):
    text = add_identifier(PATH, TEXT, "Customer number", ["KD-004217"])
    text = add_identifier(PATH, text, "customer_number", ["C/####/##"])
    assert "004217" not in text
    engine = Engine(with_identifiers_of(draft_policy(PATH, text), load_policy(law)))
    for said in ("编号是KD-123456。", "See C/2024/17."):
        score = engine.score(said)
        assert (score.attributes, score.level) == (["customer_number"], "low")


def test_a_mask_written_as_a_pattern_finds_its_digits():
    policy = draft_policy(PATH, "attributes: {tax_id: {patterns: ['KD-######']}}")
    assert Engine(policy).score("编号是KD-123456。").attributes == ["tax_id"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extends: gdpr\nlambda: 0.03", []),
        ("extends: gdpr\nname: other", ["name changes from acme to other"]),
        ("lambda: 0.025", ["no longer extends gdpr, but no law", "“Health” fails: expected level"]),
    ],
)
def test_saving_warns_of_what_is_seldom_meant(write, text, expected):
    write("acme.yaml", "extends: gdpr")
    write("acme.test.yaml", "cases: [{name: Health, attributes: [health], expect: {level: high}}]")
    warnings = warnings_before_saving(PATH, text, lambda policy: Engine(policy).score)
    assert all(part in one for part, one in zip(expected, warnings, strict=True))
