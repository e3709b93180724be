import io
import json
import shutil
from pathlib import Path

import pytest

from pri_engine.errors import InputError
from pri_engine.records.output import file_sha256
from pri_engine.request.cases import open_case
from pri_engine.request.copies import purged_hashes, record_copy, record_run
from pri_engine.request.purge import run as purging
from pri_engine.request.selection import read_purge, read_selections

MAYA = {"name": "Máya Okafor", "email": "mo84@example.org", "date_of_birth": "1984-09-23"}
HERS = {"id": "mo84@example.org", "text": "I'm Maya Okafor, my phone is 312-555-0172."}
CORPUS = [HERS, "Tom Reyes called.", "Ms. Okafor called.", "Rain."]
PURGE = "purge case --key-file key --yes"
NEXT = "select export.jsonl --previous case --key-file key --out next"


def select(office, **more):
    office.corpus("data.jsonl", *CORPUS)
    office.request("A", MAYA, **more)
    office.ok("select data.jsonl --request A.yaml --out case")


def decided(verdict):
    return {"decisions": [{"record": "3", "decision": verdict, "reason": "Okafor's sister."}]}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_no_value_can_be_read_after_a_purge_and_the_key_opens_it_all(office):
    select(office, **decided("forget"))
    letter = Path("okafor-reply.txt")
    record_copy("case", letter, "letter")
    letter.write_text("Dear Maya Okafor")
    record_run("case", "runs/maya-okafor", passed=False)
    corpus, before = Path("case/corpus.jsonl").read_bytes(), read_selections(Path("case"))[0]
    hashes = {file_sha256(f"case/{name}") for name in ("forget.jsonl", "selection.json")}
    ran = office.ok(PURGE)
    for word in ("maya", "okafor", "mo84", "555-0172", "1984-"):
        assert office.holding(word, "case") == []
    assert (letter.exists(), Path("case/corpus.jsonl").read_bytes()) == (False, corpus)
    assert all(part in ran.out for part in ("data.jsonl", "A.yaml", "model before", "Git history"))
    assert read_selections(Path("case"))[0].count("forget") == 2
    assert hashes <= purged_hashes("case")
    case = open_case("case", "key")
    assert [record.answer for record in case.records("forget")] == [HERS["text"], CORPUS[2]]
    assert (case.selections, len(list(case.scores()))) == ([before], 2)
    assert case.requests()[0].people[0].identifiers["email"] == ["mo84@example.org"]
    assert [record.answer for record in case.records("retain")] == [CORPUS[1], CORPUS[3]]


def test_undecided_records_are_sealed_and_held_ones_stay(office):
    select(office, holds=[{"exemption": "Art. 17(3)(b)", "attributes": "phone"}])
    office.ok(PURGE)
    assert [record.answer for record in open_case("case", "key").records("review")] == [CORPUS[2]]
    assert office.holding("maya okafor", "case") == ["case/held.jsonl"]
    office.corpus("export.jsonl", *CORPUS[::-1])
    office.ok(NEXT)
    assert office.piles("next") == {"retain": "13", "review": "2", "held": HERS["id"]}


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("n\n", 2), ("", 2)])
def test_it_asks_first(office, monkeypatch, answer, code):
    select(office)
    before = contents("case")
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert office.run("purge case --key-file key").code == code
    assert (contents("case") == before) == bool(code)


def test_a_wrong_key_or_a_changed_seal_is_an_error(office):
    select(office)
    shutil.copy("key", "case/key")
    assert "somewhere else" in office.run("purge case --key-file case/key --yes").err
    office.ok(PURGE)
    office.corpus("export.jsonl", "Rain.")
    Path("other").write_text("another")
    for command in (PURGE, NEXT):
        assert "wrong key" in office.run(command.replace("file key", "file other")).err
    assert "--key-file" in office.run(NEXT.replace("--key-file key", "")).err
    assert "was purged" in office.run("select data.jsonl --request A.yaml --out case").err
    sealed = Path("case/forget.sealed")
    sealed.write_bytes(sealed.read_bytes()[:-1])
    with pytest.raises(InputError, match="changed since it was sealed"):
        open_case("case", "key")


def test_a_key_that_an_editor_saved_again_does_not_start_a_second_chain(office):
    select(office)
    office.ok(PURGE)
    office.corpus("export.jsonl", "Rain.")
    office.ok(NEXT)
    Path("other").write_bytes(Path("key").read_bytes() + b"\r\n")
    refused = office.run("purge next --key-file other --yes")
    assert (refused.code, "another line end" in refused.err) == (2, True)
    assert read_purge(Path("next")) is None


def test_a_final_purge_needs_decisions_and_a_run_that_passed_or_a_reason(office):
    select(office)
    error = office.run(f"{PURGE} --final").err
    assert ("undecided records remain (1)" in error, "no run has passed" in error) == (True, True)
    shutil.copytree("case", "copy")
    office.ok("purge copy --key-file key --yes --final --reason", "Maya Okafor's model is retired.")
    assert read_purge(Path("copy")).reason == "erased's model is retired."
    select(office, **decided("retain"))
    record_run("case", "run", passed=True)
    office.ok(PURGE)
    office.ok(f"{PURGE} --final")
    assert not Path("case/forget.sealed").exists()
    assert not open_case("case", "key").is_readable


@pytest.mark.parametrize("step", ["_record", "_delete", "_without_values", "forget_removed"])
def test_a_killed_purge_can_be_run_again(office, monkeypatch, step):
    select(office, **decided("forget"))
    with monkeypatch.context() as patch:
        patch.setattr(purging, step, lambda *_: 1 / 0)
        assert office.run(PURGE).code == 2
    office.ok(PURGE)
    assert office.holding("okafor", "case") == office.holding("mo84", "case") == []
    assert len(open_case("case", "key").records("forget")) == 2
    done = contents("case")
    office.ok(PURGE)
    assert contents("case") == done


@pytest.mark.parametrize("purge", ["", PURGE, f"{PURGE} --final --reason Retired."])
def test_a_later_export_is_cleaned_the_same_whatever_was_purged(office, purge):
    select(office, **decided("retain"))
    if purge:
        office.ok(purge)
    office.corpus(
        "export.jsonl",
        "OKAFOR, Maya has moved.",
        "Write to **MO84@example.org**",
        "Ring (312) 555 0172 tonight.",
        "Maya Okafor, born 3 May 1950.",
        "I'm Maya Okafor. I am 81 years old.",
        "Ms. Okafor called.",
        "Maya Lindqvist called.",
        "Maya Okafor, born 23 September 1984.",
        HERS,
    )
    office.ok(NEXT)
    assert office.piles("next") == {"erased_before": "1289", "review": "345", "retain": "67"}
    assert office.holding("mo84", "next") == []


def test_a_purged_case_carries_the_ones_before_it_and_their_decisions(office):
    select(office)
    office.ok(PURGE)
    office.corpus("export.jsonl", *CORPUS)
    Path("d.yaml").write_text("decisions:\n  - {record: 3, decision: retain}\n")
    office.request("B", {"name": "Tom Reyes"})
    office.ok(f"{NEXT} --request B.yaml --decisions d.yaml")
    office.ok("purge next --key-file key --yes")
    shutil.rmtree("case")
    office.ok("select export.jsonl --previous next --key-file key --out last")
    assert office.piles("last") == {"erased_before": "12", "retain": "34"}


def test_a_purged_request_can_be_given_again_to_decide_what_was_left(office):
    select(office)
    office.ok(PURGE)
    office.request("A", MAYA, decisions=[{"record": "2", "decision": "forget"}])
    shutil.copy("case/corpus.jsonl", "export.jsonl")
    office.ok(f"{NEXT} --request A.yaml")
    assert office.piles("next") == {"forget": "2", "retain": "13"}


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_older_corpus_loses_the_people_and_nothing_else(office, is_whole):
    select(office, **decided("forget"))
    office.request("B", {"name": "Tom Reyes"})
    office.corpus("export.jsonl", CORPUS[1], "Snow.")
    source = "case/corpus.jsonl" if is_whole else "export.jsonl --previous case"
    office.ok(f"select {source} --request B.yaml --out next")
    older = file_sha256("case/corpus.jsonl")
    office.ok("purge next --key-file key --yes")
    assert office.holding("reyes", "case") == office.holding("reyes", "next") == []
    assert Path("case/corpus.jsonl").exists() != is_whole
    assert [record.answer for record in open_case("case").records("retain")] == ["Rain."]
    assert older in purged_hashes("case")


def test_what_is_not_a_copy_is_named_and_left(office):
    select(office)
    Path("case/notes.txt").write_text("mine")
    Path("model").mkdir()
    for path, kind in [("model", "model"), ("data.jsonl", "records"), (".", "cache")]:
        record_copy("case", path, kind)
    ran = office.ok(PURGE)
    assert all(Path(name).exists() for name in ("case/notes.txt", "model", "data.jsonl", "A.yaml"))
    assert "notes.txt" in ran.out.partition("For you")[2]


def test_an_access_case_keeps_only_its_proof(office):
    select(office, type="access")
    office.ok(PURGE)
    assert {path.name for path in contents("case")} == {
        "selection.json",
        "purge.json",
        "held.jsonl",
    }
    assert json.loads(Path("case/purge.json").read_text())["final"]
