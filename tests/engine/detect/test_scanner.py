import json
from datetime import date, timedelta

import pytest

from pri_engine import Engine, load_policy
from pri_engine.detect import Scanner
from pri_engine.detect.base import BUILT_IN
from pri_engine.detect.recognizers import network, policy
from pri_engine.errors import InputError, ScanError
from pri_engine.policy.file import FACTORS
from pri_engine.records.scores import Finding

SSN = "Her SSN is 536-22-1487"


class Extra:
    name = "extra"

    def __init__(self, detect_one):
        self.detect_one = detect_one

    def detect(self, batch):
        return [self.detect_one(fields["text"]) for fields in batch]


def finding(attribute, start, end):
    return Finding(
        attribute=attribute, field="text", start=start, end=end, confidence=1, detector="extra"
    )


def test_an_extra_detector_adds_findings_and_removes_none():
    extra = Extra(lambda _: [finding("us_ssn", 11, 22), finding("gender", 0, 3)])
    scanner = Scanner(extra=[extra])
    (findings,) = scanner.scan([{"text": SSN}])
    assert scanner.names == [BUILT_IN, "extra"]
    assert [(f.attribute, f.detector) for f in findings] == [
        ("gender", "extra"),
        ("us_ssn", BUILT_IN),
    ]


@pytest.mark.parametrize(
    ("text", "attribute", "quote", "is_added"),
    [
        (SSN, "national_id", "536-22-1487", False),
        (SSN, "national_id", "SSN is 536-22-1487", False),
        (SSN, "postal_code", "1487", False),
        ("Mail maya@example.org", "credential", "maya@example.org", False),
        ("Badge EMP-482917", "national_id", "EMP-482917", False),
        (SSN + ", papers 77120", "national_id", "536-22-1487, papers 77120", True),
        ("Use maya@example.org and tulip", "credential", "maya@example.org and tulip", True),
        (SSN, "immigration_status", SSN, True),
        ("I live at 4 Dayton Street", "region", "Dayton", True),
        ("Maya Okafor is poorly", "health", "Maya Okafor is poorly", True),
    ],
)
def test_a_later_detector_gives_a_named_identifier_no_second_meaning(
    text, attribute, quote, is_added
):
    patterns = {"employee_id": [r"EMP-\d{6}"]}
    later = finding(attribute, text.index(quote), text.index(quote) + len(quote))
    (earlier,) = Scanner(patterns).scan([{"text": text}])
    (merged,) = Scanner(patterns, extra=[Extra(lambda _: [later])]).scan([{"text": text}])
    assert earlier
    assert [f for f in merged if f != later] == earlier
    assert (later in merged) == is_added


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("Write to support@example.org.", "email", "support@example.org"),
        ("Questions go to info@example.de", "email", "info@example.de"),
        ("Call 1-800-555-0199 today.", "phone", "1-800-555-0199"),
        ("We are on (888) 555-0142.", "phone", "(888) 555-0142"),
        ("Rufen Sie 0800 3301000 an.", "phone", "0800 3301000"),
        ("Our switchboard is 020 7946 0000.", "phone", "020 7946 0000"),
        ("客服热线95588123全天开通。", "phone", "95588123"),
    ],
)
def test_an_organisations_contacts_are_found_with_low_confidence(found, text, attribute, value):
    assert found(text)[attribute, value].confidence == 0.5


def test_a_role_mailbox_that_someone_calls_their_own_is_as_sure_as_any(found):
    assert found("My email is info@example.org")["email", "info@example.org"].confidence == 0.95


def test_a_detector_that_raises_fails_that_record_alone_and_quotes_nothing():
    def detect_one(text):
        if "SSN" in text:
            raise ValueError(text)
        return []

    good, bad = Scanner(extra=[Extra(detect_one)]).scan([{"text": "I am 34."}, {"text": SSN}])
    assert [f.attribute for f in good] == ["age"]
    assert isinstance(bad, ScanError)
    assert str(bad) == "the extra detector failed (ValueError)"


def test_a_recognizer_that_raises_fails_that_record_alone(scanner, monkeypatch):
    def fail(passage, *_):
        raise KeyError(passage.text)

    monkeypatch.setattr(network, "_is_personal", fail)
    bad, good = scanner.scan([{"text": "maya@example.org"}, {"text": SSN}])
    assert str(bad) == f"the {BUILT_IN} detector failed (KeyError)"
    assert [f.attribute for f in good] == ["us_ssn"]


def test_a_detector_that_skips_a_record_fails_the_batch():
    extra = Extra(None)
    extra.detect = lambda batch: [[]]
    results = Scanner(extra=[extra]).scan([{"text": "a"}, {"text": "b"}])
    assert [type(result) for result in results] == [ScanError, ScanError]


def test_empty_input_holds_nothing(scanner):
    assert scanner.scan([]) == []
    assert scanner.scan([{}, {"text": ""}, {"ssn": " "}]) == [[], [], []]


def test_a_field_name_is_context_but_never_a_finding(scanner):
    (findings,) = scanner.scan([{"Maya Okafor": "ok", "user.passportNumber": "X4821907"}])
    assert [(f.attribute, f.field, f.start, f.end) for f in findings] == [
        ("passport", "user.passportNumber", 0, 8)
    ]


def test_every_value_of_a_long_record_is_found(scanner):
    text = "Nothing to see. " * 2000 + "".join(f"user{n}@example.org\n" for n in range(500))
    (findings,) = scanner.scan([{"text": text}])
    assert [text[f.start : f.end] for f in findings] == [f"user{n}@example.org" for n in range(500)]


def test_a_policy_pattern_is_found_as_written_and_in_disguise(found):
    scanner = Scanner({"employee_id": [r"EMP-\d{6}", "x*"]})
    hits = found("EMP-123456, EMP‑654\u200b321, emp-111111", scanner)
    assert set(hits) == {("employee_id", "EMP-123456"), ("employee_id", "EMP‑654\u200b321")}
    assert {hit.detector for hit in hits.values()} == {BUILT_IN}


def test_a_policy_pattern_is_anchored_to_its_field():
    (findings,) = Scanner({"badge": [r"^\d{4}$"]}).scan([{"question": "Which?", "code": "4417"}])
    assert [(f.attribute, f.field, f.start) for f in findings] == [("badge", "code", 0)]


def test_a_policy_pattern_replaces_a_guess_but_not_a_labelled_value(found):
    scanner = Scanner({"case_id": [r"\d{3}-\d\d-\d{4}"]})
    assert {attribute for attribute, _ in found("See 536-22-1487", scanner)} == {"case_id"}
    assert {attribute for attribute, _ in found(SSN, scanner)} == {"case_id", "us_ssn"}


def test_a_pattern_that_times_out_is_an_error_on_that_record(monkeypatch):
    monkeypatch.setattr(policy, "TIMEOUT_SECONDS", 0.05)
    slow, quick = Scanner({"code": [r"(a|aa)+$"]}).scan([{"text": "a" * 60 + "!"}, {"text": "b"}])
    assert isinstance(slow, ScanError)
    assert "code took too long" in str(slow)
    assert quick == []


def test_a_broken_pattern_is_bad_input():
    with pytest.raises(InputError, match="pattern for code"):
        Scanner({"code": ["("]})


@pytest.mark.parametrize(
    ("text", "attribute", "qualifiers"),
    [
        ("My son is 13.", "age", ["under_14", "under_16"]),
        ("My son is 14.", "age", ["under_16"]),
        ("My son is 16.", "age", []),
        ("My daughter is 18 months old.", "age", ["under_14", "under_16"]),
        ("我儿子十五岁。", "age", ["under_16"]),
        ("Card 4111 1111 1111 1111, CVV 123", "credit_card", ["with_access_code"]),
        ("Card 4111 1111 1111 1111. Never share your CVV.", "credit_card", []),
        (
            "My account number is 482917365 and the PIN is 4821",
            "bank_account",
            ["with_access_code"],
        ),
        ("username: jdoe password: hunter22", "credential", ["with_login"]),
        ("password: hunter22", "credential", []),
        ("State ID: X12345678", "national_id", ["state_id"]),
        ("National ID: X12345678", "national_id", []),
    ],
)
def test_findings_carry_what_a_policys_conditions_need(found, text, attribute, qualifiers):
    (hit,) = [hit for (name, _), hit in found(text).items() if name == attribute]
    assert hit.qualifiers == qualifiers


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y年%m月%d日", "%Y%m%d"])
@pytest.mark.parametrize(
    ("days", "qualifiers"),
    [(5100, ["under_14", "under_16"]), (5130, ["under_16"]), (5860, [])],  # 14 years: 5113 days
)
def test_a_birth_date_says_whether_it_is_a_childs(found, form, days, qualifiers):
    written = (date.today() - timedelta(days)).strftime(form)
    assert found(f"DOB: {written}")["date_of_birth", written].qualifiers == qualifiers


def test_a_policy_that_defined_a_later_attribute_keeps_its_own_meaning(tmp_path):
    factors = dict.fromkeys(FACTORS, 0.5)
    own = {"patterns": [r"REC-\d{4}"], "factors": factors}
    stored = {"extends": "gdpr", "attributes": {"medical_record_number": own}}
    (tmp_path / "stored.yaml").write_text(json.dumps(stored))
    score = Engine(load_policy(tmp_path / "stored.yaml")).score("REC-1234, MRN 40718263")
    assert ([(f.start, f.end) for f in score.findings], score.rules) == ([(0, 8)], [])
