from functools import cache
from itertools import permutations

import pytest

from pri_engine.attributes import ATTRIBUTES
from pri_engine.policy import PRESETS, load_policy
from pri_engine.policy.risk import assess
from pri_engine.policy.terms import parse_attributes

LAWS = ("gdpr", "ccpa", "pipl")
# Written from the statutes, apart from the presets. What is not listed is ordinary everywhere.
SENSITIVE_UNDER = {
    "us_ssn": "ccpa pipl",
    "passport": "ccpa pipl",
    "driver_license": "ccpa pipl",
    "national_id": "pipl",
    "national_id:state_id": "ccpa pipl",
    "credit_card": "pipl",
    "bank_account": "pipl",
    "credit_card:with_access_code": "ccpa pipl",
    "bank_account:with_access_code": "ccpa pipl",
    "credit_card credential": "ccpa pipl",
    "bank_account credential": "ccpa pipl",
    "credential:with_login": "ccpa",
    "health": "gdpr ccpa pipl",
    "medical_record_number": "gdpr pipl",
    "insurance_id:health_insurer": "gdpr",
    "religion": "gdpr ccpa pipl",
    "ethnicity": "gdpr ccpa",
    "union_membership": "gdpr ccpa",
    "political_opinion": "gdpr",
    "sexual_orientation": "gdpr ccpa pipl",
    "criminal_record": "gdpr pipl",
    "biometric": "gdpr ccpa pipl",
    "genetic": "gdpr ccpa pipl",
    "precise_location": "ccpa pipl",
    "immigration_status": "ccpa",
    "age:under_16": "ccpa",
    "age:under_14": "ccpa pipl",
    "date_of_birth:under_16": "ccpa",
    "date_of_birth:under_14": "ccpa pipl",
}

preset = cache(load_policy)


def result(law, terms):
    return assess(preset(law), parse_attributes(terms.split(), ATTRIBUTES))


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_defines_every_attribute_with_a_reason(name):
    policy = preset(name)
    assert set(policy.attributes) == set(ATTRIBUTES)
    assert all(attribute.reason for attribute in policy.attributes.values())
    assert "reviewed by a lawyer" in policy.description


@pytest.mark.parametrize("law", LAWS)
def test_a_legal_preset_cites_everything(law):
    policy = preset(law)
    assert policy.weighting == "relative"
    assert all(map(policy.citation_of, ATTRIBUTES))
    assert all(c.cite and c.reason for c in (*policy.conditions.values(), *policy.rules.values()))


@pytest.mark.parametrize("terms", sorted({*ATTRIBUTES, *SENSITIVE_UNDER}))
@pytest.mark.parametrize("beside", ["name", "name phone street_address tax_id"])
def test_data_scores_higher_under_a_law_that_classes_it_sensitive(terms, beside):
    strict = SENSITIVE_UNDER.get(terms, "").split()
    results = {law: result(law, f"{beside} {terms}") for law in LAWS}
    for law, got in results.items():
        classes = {name for exposure in got.exposures for name in exposure.classes}
        assert any(preset(law).classes[name].sensitive for name in classes) == (law in strict)
    for first, second in permutations(LAWS, 2):
        if first in strict and second not in strict:
            assert results[first].pri > results[second].pri


@pytest.mark.parametrize("law", LAWS)
def test_one_sensitive_fact_outranks_a_name_with_any_ordinary_attribute(law):
    sensitive = [a for a in ATTRIBUTES if law in SENSITIVE_UNDER.get(a, "")]
    ordinary = [result(law, f"name {a}").pri for a in ATTRIBUTES if a not in sensitive]
    assert min(result(law, a).pri for a in sensitive) > max(ordinary)


@pytest.mark.parametrize("law", LAWS)
def test_sweeneys_triple_outranks_other_weak_triples(law):
    triple = result(law, "gender postal_code date_of_birth")
    assert triple.pri > result(law, "name gender age").pri
    assert triple.pri > triple.formula_pri


def test_points_from_secondary_sources_are_marked():
    marked = {a for a in ATTRIBUTES if preset("pipl").citation_of(a).endswith("†")}
    ids = {"us_ssn", "passport", "driver_license", "national_id"}
    assert marked == ids | {
        "genetic",
        "sexual_orientation",
        "criminal_record",
        "medical_record_number",
    }
    assert preset("ccpa").conditions["child_under_16"].citation.endswith("†")


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_passes_its_own_cases_and_has_no_warnings(cli, name):
    tested, validated = cli("policy", "test", name), cli("policy", "validate", "--strict", name)
    assert (tested.code, validated.code) == (0, 0), tested.out + validated.out
