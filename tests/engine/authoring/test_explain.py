import json
import math
from pathlib import Path

import pytest

from pri_engine.resources import resource_folder

EXAMPLES = Path(__file__).parents[3] / "examples"
ACME, RECORDS = EXAMPLES / "policy/acme.yaml", EXAMPLES / "records.jsonl"
TEXT = "Maya Okafor's SSN is 536-22-1487"


def line_at(source):
    file, _, number = source.rpartition(":")
    path = resource_folder("policies") / file.removeprefix("preset ")
    return path.read_text("utf-8").splitlines()[int(number) - 1]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_values_are_masked_unless_asked_for(cli, options):
    masked, shown = cli("explain", TEXT, *options), cli("explain", TEXT, "--show-values", *options)
    for value in ("Okafor", "-1487"):
        assert value not in masked.out + masked.err
        assert value in shown.out


def test_the_parts_add_up_to_the_score(cli):
    result = json.loads(cli("explain", TEXT, "--policy", "ccpa", "--json").out)
    ssn, name = parts = result["contributions"]
    total = sum(part["for_presence"] + part["for_factors"] for part in parts)
    assert math.tanh(total) == pytest.approx(result["formula_pri"], abs=1e-6)
    assert ssn["share"] + name["share"] == pytest.approx(1)
    assert (ssn["attribute"], ssn["pri_without"]) == ("us_ssn", name["definition"]["pri"])
    assert (result["pri"], result["decided_by"]) == (0.8, "identified_and_sensitive")


def test_each_number_points_at_the_line_that_holds_it(cli):
    result = json.loads(cli("explain", TEXT, "--policy", "ccpa", "--json").out)
    numbers = [("lambda", result["settings"]["lambda"]), ("high", result["level_start"])]
    numbers += result["contributions"][0]["definition"]["factors"].items()
    numbers += [("minimum", {**rule, "value": rule["minimum"]}) for rule in result["rules"]]
    assert len(numbers) == 11
    for key, number in numbers:
        assert f"{key}: {number['value']:g}" in line_at(number["source"])


def test_rules_are_printed_with_their_citations(cli):
    out = cli("explain", RECORDS, "--id", "hr-02", "--policy", "gdpr").out
    assert "GDPR Art. 9(1)" in out.partition("Rules that fired")[2]


def test_an_allowed_value_is_shown_with_its_reason_and_line(cli):
    result = json.loads(
        cli("explain", RECORDS, "--id", "ticket-04", "--policy", ACME, "--json").out
    )
    [finding] = result["findings"]
    assert (result["pri"], finding["value"]) == (0, None)
    assert "Our switchboard" in finding["ignored"]
    assert "attribute: phone" in line_at(finding["ignored_source"])


def test_a_json_record_is_read_by_its_fields(cli):
    record = json.dumps({"question": "What is her SSN?", "answer": "536-22-1487"})
    [finding] = json.loads(cli("explain", record, "--json").out)["findings"]
    assert (finding["field"], finding["start"]) == ("answer", 0)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["recrods.jsonl"], "no such file"),
        ([RECORDS], "--id ticket-01"),
        ([RECORDS, "--id", "nope"], "no record with the id nope"),
    ],
)
def test_a_wrong_subject_is_an_error_not_a_clean_result(cli, arguments, said):
    ran = cli("explain", *arguments)
    assert (ran.code, ran.out, said in ran.err) == (2, "", True)
