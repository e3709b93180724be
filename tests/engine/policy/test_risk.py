import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pri_engine.attributes import ATTRIBUTES, qualified_terms
from pri_engine.errors import InputError
from pri_engine.policy import PRESETS, Policy, load_policy
from pri_engine.policy.file import FACTORS
from pri_engine.policy.risk import assess, factor_term, risk_index, term_of
from pri_engine.policy.terms import parse_attributes

TERMS = [*ATTRIBUTES, *qualified_terms()]
LOADED = [load_policy(name) for name in PRESETS]

shares = st.sampled_from([0, 1]) | st.floats(0, 1)
terms = st.sampled_from(TERMS)
records = st.lists(terms, max_size=8)


@st.composite
def edited_policies(draw):
    """A preset with any valid lambda, weights, factors, and one more rule and condition."""
    start = draw(st.sampled_from(LOADED))
    values = start.model_dump() | {"files": (), "file_labels": (), "places": {}}
    weights = st.fixed_dictionaries(dict.fromkeys(FACTORS, shares | st.floats(0, 100)))
    values["lambda"] = draw(shares | st.floats(0, 0.05))
    values["weighting"] = draw(st.sampled_from(["product", "relative"]))
    values["weights"] = draw(weights.filter(lambda w: any(w.values())))
    factor, value = draw(st.sampled_from(FACTORS)), draw(shares)
    for name in draw(st.sets(st.sampled_from(ATTRIBUTES))):
        values["attributes"][name]["factors"][factor] = value
    when = draw(st.lists(st.lists(terms, min_size=1, max_size=9), min_size=1, max_size=2))
    values["rules"]["extra"] = {"when": when, "minimum": draw(shares)}
    when = draw(st.lists(st.lists(terms, min_size=1, max_size=9), min_size=1, max_size=1))
    values["conditions"]["other"] = {"when": when, "class": "ordinary", "factors": {factor: 0.5}}
    return Policy.model_validate(values)


policies = st.sampled_from(LOADED) | edited_policies()


def score(policy, record):
    return assess(policy, parse_attributes(record, ATTRIBUTES))


@given(policies, records)
def test_pri_lies_between_0_and_1_and_is_0_only_without_attributes(policy, record):
    result = score(policy, record)
    assert 0 <= result.formula_pri <= result.pri <= 1
    assert (result.formula_pri == 0) == (result.level == "none") == (not record)


@given(policies, records, st.randoms())
def test_order_and_repeats_do_not_matter(policy, record, random):
    assert score(policy, random.sample(record * 2, 2 * len(record))) == score(policy, record)


@given(policies, records)
def test_pri_never_falls_when_an_attribute_or_qualifier_is_added(policy, record):
    before = score(policy, record)
    for term in TERMS:
        after = score(policy, [*record, term])
        assert after.pri >= before.pri
        assert set(after.rules) >= set(before.rules)


def test_the_formula_matches_a_sum_done_by_hand():
    halves, ones = dict.fromkeys(FACTORS, 0.5), dict.fromkeys(FACTORS, 1.0)
    assert factor_term(halves, ones | {"usability": 2}, "product") == 2 / 128
    low = ones | {"sensitivity": 0.25}
    assert factor_term(low, ones | {"sensitivity": 6}, "relative") == pytest.approx(0.25**3.5)
    assert risk_index(0.025, [0.1, 0.2]) == pytest.approx(math.tanh(0.35 + 0.3))


def test_the_weightings_agree_when_weights_are_equal():
    for name in ATTRIBUTES:
        assert term_of(LOADED[0], name) == pytest.approx(term_of(load_policy("base"), name))


def test_only_relative_weights_reorder_attributes(policy_from):
    def health_leads(text):
        policy = policy_from(text)
        return score(policy, ["health"]).pri > score(policy, ["phone"]).pri

    assert not health_leads("weighting: relative")
    assert not health_leads("weighting: product\nweights: {sensitivity: 2}")
    assert health_leads("weighting: relative\nweights: {sensitivity: 2}")


def test_an_attributes_own_weight_touches_no_other(policy_from):
    policy = policy_from("extends: unpii\nattributes: {phone: {weights: {usability: 2}}}")
    assert term_of(policy, "phone") == 2 * term_of(LOADED[0], "phone")
    assert term_of(policy, "email") == term_of(LOADED[0], "email")


def test_a_vanishing_policy_still_tells_data_from_none(policy_from):
    policy = policy_from("lambda: 0\nattributes: {name: {factors: {usability: 0}}}")
    assert (score(policy, ["name"]).pri, score(policy, ["name"]).level) == (1e-6, "low")


def test_an_edited_copy_does_not_reuse_the_originals_scores():
    before = score(LOADED[0], ["name"]).pri
    assert score(LOADED[0].model_copy(update={"lambda_": 0.05}), ["name"]).pri > before


def test_an_undefined_attribute_is_an_error_not_a_zero():
    with pytest.raises(InputError, match="does not define the attribute 'employee_id'"):
        assess(LOADED[0], {"employee_id": ()})
