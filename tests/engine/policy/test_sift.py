from datetime import date

import pytest

from pri_engine.errors import InputError
from pri_engine.policy import load_policy
from pri_engine.policy.risk import sift
from pri_engine.records.scores import Finding

LAST_DAY = date(2030, 6, 30)


def finding(attribute, value="x", text="x", confidence=0.9):
    start = text.index(value)
    place = {"field": "text", "start": start, "end": start + len(value)}
    return Finding(attribute=attribute, confidence=confidence, detector="test", **place)


@pytest.fixture
def allowing(policy_from):
    def make(value, more=""):
        return policy_from(
            f"allow: [{{value: '{value}', reason: ours, expires: {LAST_DAY}{more}}}]"
        )

    return make


@pytest.mark.parametrize(
    ("allowed", "attribute", "value", "text", "expected"),
    [
        ("+1 202 555 0100", "phone", "(202) 555-0100", None, True),
        ("202-555-0100", "phone", "+12025550100", None, True),
        ("+44 20 7946 0000", "phone", "020 7946 0000", None, True),
        ("+1 202 555 0100", "phone", "+1 202 555 0101", None, False),
        ("+1 202 555 0100", "phone", "+1 303 555 0100", None, False),
        ("+1 202 555 0100", "phone", "+44 202 555 0100", None, False),
        ("555 0100", "phone", "202 555 0100", None, False),
        ("help@acme.example", "email", "Help@ACME.example", None, True),
        ("help@acme.example", "email", "jo.help@acme.example", None, False),
        ("a.b@acme.example", "email", "ab@acme.example", None, False),
        ("10.1.11.2", "ip_address", "10.11.1.2", None, False),
        ("02134", "postal_code", "02134", None, True),
        ("1 Mill Road, Leeds", "street_address", "1 Mill Road", "At 1 Mill Road,\nLeeds.", True),
        ("1 Mill Road, Leeds", "region", "Leeds", "At 1 Mill Road, Leeds.", True),
        ("1 Mill Road, Leeds", "region", "Leeds", "She lives in Leeds.", False),
        ("1 Mill Road, Leeds", "region", "Leeds", "At 21 Mill Road, Leeds.", False),
        ("1 Mill Road", "street_address", "11 Mill Road", None, False),
    ],
)
def test_only_the_allowed_value_is_allowed_however_it_is_written(
    allowing, allowed, attribute, value, text, expected
):
    text = text or value
    found = [finding(attribute, value, text)]
    counted, ignored = sift(allowing(allowed), found, {"text": text}, LAST_DAY)
    assert ([f.reason for f in ignored], counted) == (
        (["allowed"], []) if expected else ([], found)
    )


def test_an_allowance_ends_after_its_last_day(allowing):
    found = [finding("phone")]
    assert sift(allowing("x"), found, {"text": "x"}, date(2030, 7, 1)) == (found, [])


def test_an_allowance_can_be_tied_to_one_attribute(allowing):
    found = [finding("phone"), finding("us_ssn")]
    counted, _ = sift(allowing("x", ", attribute: phone"), found, {"text": "x"}, LAST_DAY)
    assert counted == found[1:]


def test_nothing_is_allowed_without_the_text(allowing):
    assert sift(allowing("x"), [finding("phone")], None, LAST_DAY)[1] == []


def test_an_attributes_threshold_replaces_the_policys(policy_from):
    policy = policy_from("attributes: {name: {min_confidence: 0.6}, age: {min_confidence: 0}}")
    cases = [("phone", 0.35), ("age", 0.1), ("phone", 0.34), ("name", 0.5)]
    found = [finding(name, confidence=confidence) for name, confidence in cases]
    counted, ignored = sift(policy, found, None, LAST_DAY)
    assert counted == found[:2]
    assert [f.reason for f in ignored] == ["low_confidence"] * 2


def test_what_one_policy_ignored_another_can_count(allowing):
    found = [finding("phone")]
    _, ignored = sift(allowing("x"), found, {"text": "x"}, LAST_DAY)
    assert sift(load_policy("gdpr"), ignored, {"text": "x"}, LAST_DAY) == (found, [])


def test_an_undefined_attribute_is_never_dropped_in_silence():
    with pytest.raises(InputError, match="employee_id"):
        sift(load_policy("gdpr"), [finding("employee_id", confidence=0.1)], None, LAST_DAY)
