import json
from pathlib import Path

import pytest

from pri_engine.detect import Scanner
from pri_engine.policy import load_policy
from pri_engine.records import load_records, to_record
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.preview import preview

EXAMPLES = Path(__file__).parents[3] / "examples"
ACME, RECORDS = EXAMPLES / "policy/acme.yaml", EXAMPLES / "records.jsonl"


@pytest.mark.parametrize(
    ("edit", "sentence"),
    [
        ("lambda: 0.02", "The lambda falls from 0.025 to 0.02."),
        ("weights: {sensitivity: 2}", "The weight on sensitivity rises from 1 to 2."),
        ("levels: {high: 0.5}", "The start of level high falls from 0.6 to 0.5."),
        (
            "attributes: {phone: {factors: {usability: 1}}}",
            "For phone, the usability rises from 0.95 to 1.",
        ),
        (
            "attributes: {age: {class: criminal}}",
            "For age, the class changes from ordinary to criminal.",
        ),
        (
            "classes: {criminal: {minimum: 0.9}}",
            "For class criminal, the minimum score rises from 0.68 to 0.9.",
        ),
        ("levels: {severe: 0.7}", "New level severe, from 0.7."),
        ("rules: {singles_out: {enabled: false}}", "The rule singles_out is removed."),
        (
            "rules: {r: {when: [name, age or gender], minimum: 1}}",
            "New rule r: when name + (age or gender); minimum score 1.",
        ),
    ],
)
def test_an_edit_is_told_in_plain_words(cli, write, edit, sentence):
    ran = cli("policy", "diff", "gdpr", write("new.yaml", f"extends: gdpr\n{edit}"), "--json")
    changes = json.loads(ran.out)["changes"]
    assert [change["text"] for change in changes if change["affects_scores"]] == [sentence]


def test_rewording_is_told_apart_from_substance(cli, write):
    edit = "extends: gdpr\nattributes: {age: {cite: Memo 7}}"
    out = cli("policy", "diff", "gdpr", write("new.yaml", edit)).out
    assert "Nothing changed that can affect a score." in out
    assert "For age, the citation changes from GDPR Art. 4(1) to Memo 7." in out


def test_records_that_change_level_are_listed_with_reasons(cli):
    ran = cli("policy", "diff", "gdpr", ACME, "--data", RECORDS, "--json")
    moves = {move["id"]: move for move in json.loads(ran.out)["data"]["moves"]}
    assert moves["ticket-04"]["new_level"] == "none"
    assert moves["ticket-04"]["why"] == ["phone is now allowed."]
    assert moves["hr-03"]["why"] == ["employee_id is now found.", "Rule named_employee now fires."]
    assert "ticket-02" not in moves


def test_a_reason_names_only_the_edits_that_touch_the_record(cli, write):
    edit = "attributes: {phone: {factors: {usability: 0.1}}, health: {factors: {usability: 0.1}}}"
    data = write("d.jsonl", '{"text": "My phone is 202-555-0147."}')
    ran = cli("policy", "diff", "base", write("new.yaml", edit), "--data", data, "--json")
    [move] = json.loads(ran.out)["data"]["moves"]
    assert move["why"] == ["For phone, the usability falls from 0.95 to 0.1."]


@pytest.mark.parametrize(
    ("change", "scans", "why"),
    [
        # The pattern claims text that a built-in detector also guesses at.
        (r"employee_id: {patterns: ['\d{3}-555-\d{4}']}", 2, "employee_id is now found."),
        ("phone: {min_confidence: 1}", 1, "phone is now below the confidence threshold."),
    ],
)
def test_a_second_scan_is_made_only_for_new_patterns(write, monkeypatch, change, scans, why):
    edit = f"extends: {ACME}\nattributes: {{{change}}}"
    old = load_policy(write("old.yaml", f"extends: {ACME}\nlevels: {{before: 0}}"))
    new = load_policy(write("new.yaml", edit))
    records = [*load_records(RECORDS), to_record("See 415-555-0163.", 99)]
    pairs = zip(Engine(old).score_many(records), Engine(new).score_many(records), strict=True)
    expected = [(was.id, was.pri, now.pri) for was, now in pairs if was.level != now.level]
    scanned, scan = [], Scanner.scan
    monkeypatch.setattr(Scanner, "scan", lambda s, batch: scanned.extend(batch) or scan(s, batch))
    moves = preview(old, new, records).moves
    assert [(move.id, move.old_pri, move.new_pri) for move in moves] == expected
    assert moves[-1].why[0] == why
    assert len(scanned) == scans * len(records)


def test_a_broken_record_is_reported_not_skipped(cli, write):
    data = write("d.jsonl", '{"text": "SSN 536-22-1487"}\n{"text": \n')
    ran = cli("policy", "diff", "gdpr", "ccpa", "--data", data)
    assert (ran.code, "d.jsonl:2" in ran.err, "medium -> high: 1" in ran.out) == (2, True, True)


def test_empty_data_is_an_error(cli, write):
    assert cli("policy", "diff", "gdpr", "ccpa", "--data", write("d.jsonl", "")).code == 2


def test_it_says_why_a_higher_weight_lowers_some_scores(cli, write):
    ran = cli("policy", "diff", "gdpr", write("p.yaml", "extends: gdpr\nweights: {sensitivity: 2}"))
    said = " ".join(ran.out.split())
    assert "sensitivity now counts for 25%, not 14%" in said
    lower, higher = said.partition("Lower:")[2].split("Higher:")
    assert ("phone" in lower, "health" in higher) == (True, True)
