import pytest

from pri_engine import Engine, load_policy
from pri_engine.records import to_record
from pri_engine.request.matching import PersonMatcher, evidence

MAYA = {
    "name": ["Maya Okafor"],
    "email": ["maya.okafor@example.org"],
    "phone": ["+1 312 555 0172"],
    "credit_card": ["4539 1870 2645 1135"],
    "us_ssn": ["536-22-1487"],
    "date_of_birth": ["1984-09-23"],
    "street_address": ["4821 Larkmoor Drive, Dayton, OH"],
    "gender": ["female"],
}


@pytest.fixture(scope="module")
def verdict():
    engine = Engine(load_policy("gdpr"))

    def verdict(row, person=MAYA):
        record = to_record(row)
        match = PersonMatcher(person).match(evidence(record, engine.score(record)))
        return match.verdict if match else "retain"

    return verdict


@pytest.mark.parametrize(
    "text",
    [
        "MAYA OKAFOR called.",
        "thx, maya okafor",
        "Máya Ọkafor's order",
        "Ma\u200bya\xa0Okafor",
        "Okafor, Maya",
        "Patient: OKAFOR, Maya Phone: none",
        "Maya R. Okafor",
        '{"body": "Regards,\\nMaya Okafor"}',
        "请联系Maya Okafor处理",
        "Write to Maya.Okafor@Example.org.",
        "maya.okafor+shop@example.org",
        "(312) 555-0172",
        "call 312.555.0172.",
        "+13125550172",
        "1-312-555-0172",
        "call my cell312-555-0172",
        "card 4539187026451135",
        "４５３９－１８７０－２６４５－１１３５",
        "4539 1870 2645 1135 09/28",
        "ssn 536 22 1487",
        "Maya Okafor was born on 23 September 1984.",
        "Maya Okafor lives at 4821 Larkmoor Dr.",
        "Maya Okafor, maya.okafor@example.org, new phone 503-555-0164",
    ],
)
def test_their_records_are_found_in_any_formatting(verdict, text):
    assert verdict(text) == "forget"


@pytest.mark.parametrize(
    "text",
    [
        "The Himalayas and the Mayan calendar.",
        "Amaya Okaforson called.",
        "Maya Lindqvist called.",
        "Order 931255501728 shipped.",
        "Ref 77-536-22-1487-3",
        "Loss 0.3125550172",
        "Part X3125550172Y",
        "A female customer, born on 1984-09-23.",
        "She lives at 14821 Larkmoor Drive.",
    ],
)
def test_nothing_matches_inside_another_word_or_number(verdict, text):
    assert verdict(text) == "retain"


@pytest.mark.parametrize(
    "text",
    [
        "Maya called.",
        "Ms. Okafor called.",
        "M. Okafor called.",
        "Maya O. called.",
        "Maya Okafr called.",
        "Maya Okafor-Smith called.",
        "Guests: Ben Okafor, Maya Lin",
        "Maya Okafor, m.okafor@example.net",
        "Maya Okafor's SSN is 641-27-3580.",
        "Maya Okafor was born on 1991-02-03.",
        "maya.okafor@example.org.uk",
        "Deliver to 4821 Larkmoor Dr.",
        "+44 312 555 0172",
    ],
)
def test_doubt_goes_to_review(verdict, text):
    assert verdict(text) == "review"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Jürgen Weiß", "JUERGEN WEISS", "forget"),
        ("Juergen Mueller", "Jürgen Müller", "forget"),
        ("Søren Łukasz", "Soren Lukasz", "forget"),
        ("Okafor, Maya", "Maya Okafor", "forget"),
        ("Dr. Maya Rose Okafor", "Maya Okafor", "forget"),
        ("Maya Rose Okafor", "Maya T. Okafor", "review"),
        ("Jean-Luc O'Brien", "jean luc obrien", "forget"),
        ("Maartje van der Sluys", "van der Sluys, Maartje", "forget"),
        ("Maartje van der Sluys", "The van is late.", "retain"),
        ("Will Rose", "They will prune the rose.", "retain"),
        ("Ann Lee", "Joann Leeds called.", "retain"),
        ("Maya", "Maya called.", "review"),
        ("Ольга Петрова", "ПЕТРОВА ОЛЬГА", "forget"),
        ("邵雨桐", "请把包裹寄给邵雨桐谢谢", "forget"),
        ("邵雨桐", "邵女士来电。", "review"),
        ("王芳", "姓名：王芳", "forget"),
        ("王芳", "我叫王芳芳，你好。", "review"),
    ],
)
def test_names_match_across_spellings(verdict, name, text, expected):
    assert verdict(text, {"name": [name]}) == expected


def test_a_national_phone_number_matches_its_international_form(verdict):
    assert verdict("Tel. +49 (0)30 1234567", {"phone": ["030/1234567"]}) == "forget"


def test_fields_that_are_not_scanned_still_say_whose_a_record_is(verdict):
    assert verdict({"text": "Hello.", "meta": {"from": "maya.okafor@example.org"}}) == "forget"


def test_a_name_split_over_two_fields_is_not_lost(verdict):
    assert verdict({"text": "Hello.", "first": "Maya", "last": "Okafor"}) == "review"
