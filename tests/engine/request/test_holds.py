"""A held record leaves the training data, so its case has the only copy."""

import json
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
        assert texts(cleaned) == [TEXTS[0], TEXTS[2]]


def texts(office, path="case/corpus.jsonl"):
    return [row["text"] for row in office.rows(path)]


def retaining(*ids):
    return [{"record": id, "decision": "retain"} for id in ids]


def test_a_record_that_is_retained_after_it_left_returns_and_outlasts_the_purge(cleaned):
    cleaned.request("A", MAYA, decisions=retaining("2", "3"))
    for _ in range(2):
        assert "not applied" not in cleaned.ok(AGAIN).err
        assert (cleaned.piles(), texts(cleaned)) == ({"retain": "123"}, TEXTS)
    cleaned.ok(PURGE)
    assert texts(cleaned) == TEXTS


def test_a_returned_record_is_there_once_when_the_next_corpus_is_in_use(cleaned):
    cleaned.request("A", MAYA, decisions=retaining("2", "3"))
    for _ in range(2):
        cleaned.ok(AGAIN)
        shutil.copy("case/corpus.jsonl", "data.jsonl")
    assert (texts(cleaned), Path("case/corpus.returned.jsonl").exists()) == (TEXTS, False)


def test_a_returned_record_leaves_again_when_the_decision_is_undone(cleaned):
    cleaned.request("A", MAYA, decisions=retaining("2", "3"))
    cleaned.ok(AGAIN)
    cleaned.request("A", MAYA)
    cleaned.ok(AGAIN)
    assert cleaned.piles() == {"retain": "1", "forget": "2", "review": "3"}
    assert cleaned.holding("reyes paid", "case") == ["case/forget.jsonl"]


def test_a_record_returns_from_a_purged_cases_hold(cleaned):
    cleaned.ok(PURGE)
    cleaned.request("A", MAYA, decisions=retaining("3"))
    cleaned.ok(f"{LATER} --request A.yaml")
    assert texts(cleaned, "next/corpus.jsonl") == [TEXTS[0], TEXTS[2]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_record_returns_in_the_corpus_s_encoding(office, encoding):
    rows = ['{"id": "a", "text": "Maya Okafor in Łódź."}', '{"id": "b", "text": "Un café."}']
    Path("data.jsonl").write_text("\n".join(rows), "utf-8")
    office.request("A", MAYA)
    office.ok(AGAIN)
    Path("data.jsonl").write_text(rows[1], encoding)
    office.request("A", MAYA, decisions=retaining("a"))
    office.ok(AGAIN)
    lines = Path("case/corpus.jsonl").read_text(encoding).splitlines()
    assert list(map(json.loads, lines)) == list(map(json.loads, rows[::-1]))


def test_a_table_s_returned_records_are_kept_beside_it(office):
    Path("d.csv").write_text("id,text\n1,Rain.\n2,Maya Okafor paid.\n")
    office.request("A", MAYA)
    office.ok(select := "select d.csv --request A.yaml --out case")
    shutil.copy("case/corpus.csv", "d.csv")
    office.request("A", MAYA, decisions=retaining("2"))
    assert "corpus.csv lacks the records" in office.ok(select).err
    office.ok(PURGE)
    assert office.holding("okafor", "case") == ["case/corpus.jsonl", "case/corpus.returned.jsonl"]


def test_a_record_that_the_export_itself_dropped_does_not_return(office):
    office.corpus("data.jsonl", *TEXTS)
    office.request("A", MAYA)
    office.ok(AGAIN)
    office.corpus("data.jsonl", *TEXTS[:2])
    office.request("A", MAYA, decisions=retaining("3"))
    office.ok(AGAIN)
    assert texts(office) == TEXTS[:1]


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
