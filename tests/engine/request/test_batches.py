import json
from datetime import date
from pathlib import Path

import pytest

from pri_engine.request import select
from pri_engine.request.search.out_folder import OutFolder
from pri_engine.request.selection import read_matches, read_selections

MAYA = {"name": "Maya Okafor", "email": "maya@example.org"}
TOM = {"name": "Tom Reyes"}
IBAN = "AT423200000018457263"
BOTH = "select data.jsonl --request A.yaml --request B.yaml --out case"
ONE = "select data.jsonl --request A.yaml --out case"


@pytest.fixture(autouse=True)
def _requests(office):
    office.request("A", MAYA)
    office.request("B", TOM, law="ccpa", received="2026-02-10")


def test_several_requests_make_one_case_and_keep_their_own_law(office):
    office.corpus("data.jsonl", "Maya Okafor called.", "Rain.", "Tom Reyes called.", "Ms. Okafor?")
    office.ok(BOTH)
    assert office.piles() == {"forget": "13", "review": "4", "retain": "2"}
    assert [row["text"] for row in office.rows("case/corpus.jsonl")] == ["Rain.", "Ms. Okafor?"]
    a, b = read_selections(Path("case"))
    assert (a.deadline.due, a.people[0].forget, a.count("review")) == (date(2026, 2, 28), ["1"], 1)
    assert (b.deadline.due, b.people[0].forget, b.count("review")) == (date(2026, 3, 27), ["3"], 0)
    laws = [score["policy"]["name"] for score in office.rows("case/scores.jsonl")]
    assert (laws[0], laws[2]) == ("gdpr", "ccpa")
    assert ("A.yaml:1: Person 1's email" in a.warnings[0], b.warnings) == (True, [])
    assert [one.id for one in read_matches(Path("case"), "B")] == ["3"]


def test_a_hold_covers_its_own_request_and_a_record_that_both_share(office):
    office.request("B", TOM, holds=[{"exemption": "Art. 17(3)(e)"}])
    texts = ["Maya Okafor called.", "Tom Reyes called.", "Maya Okafor and Tom Reyes met."]
    office.corpus("data.jsonl", *texts, "Maya Okafor met Mr Reyes.")
    office.ok(BOTH)
    assert office.piles() == {"forget": "14", "held": "23"}
    a, b = read_selections(Path("case"))
    assert (a.holds, a.held_elsewhere, b.holds[0].records) == ([], 1, 2)


def test_one_decision_settles_a_record_for_the_whole_case(office):
    office.request("B", {"name": "Ben Okafor"})
    office.corpus("data.jsonl", "Okafor called.")
    office.ok(BOTH)
    assert office.rows("case/review.jsonl")[0]["review_reason"].count("Person 1") == 2
    office.request("A", MAYA, decisions=[{"record": "1", "decision": "retain"}])
    office.ok(BOTH)
    assert office.rows("case/review.jsonl")[0]["review_reason"].startswith("In B, ")
    Path("d.yaml").write_text("decisions:\n  - {record: 1, decision: retain}\n")
    office.ok(f"{BOTH} --decisions d.yaml")
    assert office.piles() == {"retain": "1"}
    Path("d.yaml").write_text(Path("d.yaml").read_text() + "  - {record: 1, decision: forget}\n")
    assert "decision 2 contradicts" in office.run(f"{BOTH} --decisions d.yaml").err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"reference": "a"}, "its own reference"),
        ({"type": "access"}, "a case of its own"),
        ({"type": "correction"}, "needs no search"),
        ({"withdrawn": "2026-02-01"}, "withdrawn"),
    ],
)
def test_a_request_that_does_not_belong_in_a_batch_is_refused(office, change, cause):
    office.corpus("data.jsonl", "Rain.")
    office.request("B", TOM)
    Path("B.yaml").write_text(json.dumps(json.loads(Path("B.yaml").read_text()) | change))
    ran = office.run(BOTH)
    assert (ran.code, cause in ran.err) == (2, True)


def test_a_request_joins_a_case_but_does_not_leave_it_by_accident(office):
    office.corpus("data.jsonl", "Maya Okafor called.", "Tom Reyes called.")
    office.ok(ONE)
    office.ok(BOTH)
    assert not Path("case/request.copy.yaml").exists()
    assert "holds the request B" in office.run(ONE).err
    select("data.jsonl", "A.yaml", "case", may_drop=True)
    assert office.piles() == {"forget": "1", "retain": "2"}


def test_selecting_the_cleaned_corpus_again_keeps_the_evidence(office):
    holds = [{"exemption": "Art. 17(3)(b)", "records": ["3"]}]
    office.request("A", MAYA, holds=holds, decisions=[{"record": "2", "decision": "forget"}])
    texts = ["Maya Okafor called.", "Ms. Okafor?", "Maya Okafor paid.", "Rain.", "Snow."]
    office.corpus("data.jsonl", *texts)
    office.ok(ONE)
    before = [Path("case", name).read_bytes() for name in ("forget.jsonl", "corpus.jsonl")]
    Path("data.jsonl").write_bytes(before[1])
    for _ in range(2):  # the positions 2 and 3 are now other records
        assert "not applied" not in office.ok(ONE).err
        assert [Path("case", n).read_bytes() for n in ("forget.jsonl", "corpus.jsonl")] == before
        assert office.piles() == {"forget": "12", "held": "3", "retain": "12"}


@pytest.mark.parametrize("name", ["corpus.jsonl", "forget.jsonl", "request.copy.yaml"])
def test_someone_elses_file_is_never_overwritten(office, name):
    office.corpus("data.jsonl", "Rain.")
    Path("case").mkdir()
    Path("case", name).write_text('{"text": "mine"}')
    assert "was not written by `select`" in office.run(ONE).err
    assert [path.read_text() for path in Path("case").iterdir()] == ['{"text": "mine"}']


def test_an_edited_corpus_is_not_overwritten(office):
    office.corpus("data.jsonl", "Rain.")
    office.ok(ONE)
    office.corpus("case/corpus.jsonl", "Rain.", "Mine.")
    assert "has changed" in office.run(ONE).err


def test_a_search_that_was_killed_while_its_files_landed_can_be_repeated(office, monkeypatch):
    office.corpus("data.jsonl", "Maya Okafor called.")
    with monkeypatch.context() as patch:
        patch.setattr(OutFolder, "finish", lambda *_: 1 / 0)
        assert office.run(ONE).code == 2
    office.ok(ONE)
    assert (office.piles(), list(Path("case").glob(".*"))) == ({"forget": "1"}, [])


def test_a_hold_sees_an_attribute_in_any_column(office):
    office.request("A", MAYA, holds=[{"exemption": "Art. 17(3)(b)", "attributes": "bank_account"}])
    office.corpus("data.jsonl", {"text": "Maya Okafor paid.", "paid_from": IBAN}, "Maya Okafor.")
    office.ok(ONE)
    assert office.piles() == {"held": "1", "forget": "2"}


def turns(*texts, key="conversation_id", id="c1"):
    roles = ("user", "assistant")
    return [{key: id, "role": roles[at % 2], "text": text} for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("rows", "flags", "piles"),
    [
        (turns("I'm Maya Okafor.", "I'm Sam Patel.", "I have lupus."), "", {"forget": "123"}),
        (turns("I have lupus.", "Name?", "Maya Okafor", key="chatId"), "", {"forget": "123"}),
        (turns("I'm Maya Okafor.", "Hi.", key="t"), "--conversation-field t", {"forget": "12"}),
        (turns("I'm Ann Lee.", "Hi.", "Maya Okafor has it."), "", {"review": "123"}),
        (turns("I'm Maya Lindqvist.", "Thanks, Maya."), "", {"retain": "12"}),
        (turns("I'm Maya Okafor.", "Hi.", "I'm Ann Lee.", id=0), "", {"review": "123"}),
        (turns("I'm Maya Okafor.", "Hi.", id=""), "", {"forget": "1", "retain": "2"}),
        (turns("I'm Maya Okafor.") + turns("Hi.", id="c2"), "", {"forget": "1", "retain": "2"}),
    ],
)
def test_the_rows_of_a_conversation_go_together(office, rows, flags, piles):
    office.corpus("data.jsonl", *rows)
    office.ok(f"{ONE} {flags}")
    assert office.piles() == piles


def test_a_decision_on_one_row_decides_its_conversation(office):
    office.request("A", MAYA, decisions=[{"record": "1", "decision": "forget"}])
    office.corpus("data.jsonl", *turns("Okafor here.", "Yes?", "I have lupus."))
    office.ok(ONE)
    assert office.piles() == {"forget": "123"}


def test_her_given_name_with_a_number_from_her_record_is_her(office):
    texts = ["I'm Maya Okafor, my phone is", "It's Maya again, on", "Mr Okafor rang from"]
    office.corpus("data.jsonl", *(f"{text} 312-555-0172." for text in texts))
    office.ok(ONE)
    assert office.piles() == {"forget": "12", "review": "3"}


def test_a_given_name_is_anothers_where_the_record_has_her_address(office):
    texts = ["I'm Maya Lindqvist, kite7@example.net.", "Maya again, kite7@example.net."]
    office.corpus("data.jsonl", *texts, "Maya again, finch3@example.net.")
    office.ok(ONE)
    assert office.piles() == {"retain": "12", "review": "3"}


def test_a_folder_of_requests_is_read_however_windows_named_its_files(office):
    office.corpus("data.jsonl", "Maya Okafor called.", "Tom Reyes called.")
    Path("in").mkdir()
    Path("A.yaml").rename("in/A.YAML")
    Path("B.yaml").rename("in/B.yaml.txt")
    office.ok("select data.jsonl --request in --out case")
    assert office.piles() == {"forget": "12"}
