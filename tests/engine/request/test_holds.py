"""A held record leaves the training data, so its case has the only copy."""

import shutil
from pathlib import Path

import pytest

MAYA = {"name": "Maya Okafor"}
HOLD = [{"exemption": "Art. 17(3)(b)"}]
TEXTS = ["Rain.", "Maya Okafor and Tom Reyes paid.", "Ms. Okafor called."]
AGAIN = "select data.jsonl --request A.yaml --out case"
PURGE = "purge case --key-file key --yes"
LATER = "select data.jsonl --previous case --key-file key --out next"


@pytest.fixture
def cleaned(office):
    """The next corpus has replaced the first."""
    office.corpus("data.jsonl", *TEXTS)
    office.request("A", MAYA, holds=HOLD)
    office.ok(AGAIN)
    shutil.copy("case/corpus.jsonl", "data.jsonl")
    return office


@pytest.mark.parametrize("law", ["gdpr", "ccpa", "pipl"])
def test_held_records_are_in_no_format_of_the_next_corpus(office, law):
    Path("d.csv").write_text("id,text\n1,Rain.\n2,Maya Okafor paid.\n")
    office.request("A", MAYA, law=law, holds=HOLD)
    office.ok("select d.csv --request A.yaml --out case")
    assert office.holding("okafor paid", "case") == ["case/held.jsonl"]
    assert Path("case/corpus.csv").read_text() == "id,text\n1,Rain.\n"


def test_a_lifted_hold_erases_what_is_theirs_and_asks_about_the_rest(cleaned):
    before = Path("case/held.jsonl").read_bytes()
    cleaned.ok(AGAIN)
    assert Path("case/held.jsonl").read_bytes() == before
    cleaned.request("A", MAYA)
    for _ in range(2):
        cleaned.ok(AGAIN)
        assert cleaned.piles() == {"retain": "1", "forget": "2", "review": "3"}
    cleaned.request("A", MAYA, decisions=[{"record": "3", "decision": "retain"}])
    assert "take it from retain.jsonl" in cleaned.ok(AGAIN).err


def test_a_hold_can_be_lifted_after_the_purge(cleaned):
    cleaned.ok(PURGE)
    cleaned.request("A", MAYA)
    cleaned.ok(f"{LATER} --request A.yaml")
    assert cleaned.piles("next") == {"retain": "1", "forget": "2", "review": "3"}
    left = cleaned.ok("purge next --key-file key --yes").out.partition("For you")[2]
    assert "held.jsonl: An earlier case held records that are now erased" in left


@pytest.mark.parametrize(("type", "pile"), [("erasure", "held"), ("access", "access")])
def test_a_later_request_finds_its_person_among_the_held_records(cleaned, type, pile):
    cleaned.request("B", {"name": "Tom Reyes"}, type=type)
    cleaned.ok(f"{LATER} --request B.yaml")
    assert [row["text"] for row in cleaned.rows(f"next/{pile}.jsonl")] == [TEXTS[1]]


def test_a_later_case_copies_no_held_record_that_is_not_its_concern(cleaned):
    cleaned.ok(LATER)
    assert cleaned.piles("next") == {"retain": "1"}


def test_what_an_earlier_hold_keeps_of_a_new_export_is_never_lost(cleaned):
    cleaned.corpus("data.jsonl", "Maya Okafor paid again.", "Snow.")
    cleaned.request("B", {"name": "Ann Lee"})
    cleaned.ok(f"{LATER} --request B.yaml")
    shutil.copy("next/corpus.jsonl", "data.jsonl")
    cleaned.ok(f"{LATER} --request B.yaml")
    refused = cleaned.run("select data.jsonl --request B.yaml --out next")
    assert (refused.code, "choose another --out" in refused.err) == (2, True)
    kept = cleaned.ok("purge next --key-file key --yes").out.partition("To keep")[2]
    assert "held.jsonl: Records under a legal hold" in kept
    assert cleaned.holding("paid again", "next") == ["next/held.jsonl"]
