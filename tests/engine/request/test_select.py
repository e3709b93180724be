import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from pri_engine.request.deadlines import deadline
from pri_engine.request.selection import read_selections

REQUEST = """\
reference: DSR-0142
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: maya.okafor@example.org
"""
CORPUS = [
    {"text": "Maya Okafor said hello."},
    {"text": "Tom Reyes has asthma."},
    {"text": "Ms. Okafor called."},
    {"text": "Maya Okafor pays from AT423200000018457263."},
    {"text": "Maya Okafor writes from maya@example.net."},
]
PILES = ("forget", "retain", "review", "held")


@pytest.fixture
def select(cli, tmp_path):
    def select(request=REQUEST, corpus=CORPUS, *flags):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in corpus)
        (tmp_path / "data.jsonl").write_text("\n".join(lines))
        (tmp_path / "r.yaml").write_text(request)
        where = ["--request", tmp_path / "r.yaml", "--out", tmp_path / "out"]
        return cli("select", tmp_path / "data.jsonl", *where, *flags)

    return select


@pytest.fixture
def rows(tmp_path):
    return lambda name: [json.loads(line) for line in (tmp_path / f"out/{name}.jsonl").open()]


@pytest.fixture
def piles(rows):
    return lambda: {pile: "".join(row["id"] for row in rows(pile)) for pile in PILES}


def test_every_record_lands_in_exactly_one_file(select, rows, piles):
    ran = select()
    assert ran.code == 0
    assert piles() == {"forget": "14", "retain": "2", "review": "35", "held": ""}
    assert [row["review_reason"] for row in rows("review")] == [
        "Person 1: holds only part of their name",
        "Person 1: holds their name, but a conflicting email",
    ]
    assert rows("corpus") == [CORPUS[1], CORPUS[2], CORPUS[4]]
    assert [score["id"] for score in rows("scores")] == list("12345")
    assert "Due 2026-02-28" in ran.out


def test_nothing_meant_for_sharing_names_the_person(select, tmp_path):
    ran = select()
    shared = [(tmp_path / "out" / name).read_text() for name in ("selection.json", "scores.jsonl")]
    assert "okafor" not in "".join([ran.out, ran.err, *shared]).lower()
    assert read_selections(tmp_path / "out")[0].people[0].forget == ["1", "4"]


def test_a_record_that_scores_zero_is_still_forgotten(select, rows):
    select(corpus=[{"text": "Hello.", "from": "maya.okafor@example.org"}])
    assert (rows("scores")[0]["pri"], len(rows("forget"))) == (0, 1)


def test_decisions_are_honoured_on_the_next_run(select, rows, piles):
    select()
    mark = rows("review")[0]["review_fingerprint"]
    decided = (
        f"{REQUEST}decisions:\n  - {{record: 3, fingerprint: {mark}, decision: forget}}\n"
        "  - {record: 5, decision: retain}\n"
    )
    select(decided)
    assert piles() == {"forget": "134", "retain": "25", "review": "", "held": ""}
    shifted = select(decided, [CORPUS[2], *CORPUS])
    assert "decision 1 was not applied" in shifted.err
    assert "3" in piles()["retain"]


@pytest.mark.parametrize(
    ("limit", "held"), [("attributes: bank_account", "4"), ("records: [1]", "1"), ("", "1345")]
)
def test_a_hold_keeps_what_it_covers(select, rows, piles, limit, held):
    select(f"{REQUEST}holds:\n  - exemption: Art. 17(3)(b)\n    {limit}\n")
    assert piles()["held"] == held
    assert {row["hold_exemption"] for row in rows("held")} == {"Art. 17(3)(b)"}
    assert sorted("".join(piles().values())) == list("12345")


def test_a_hold_on_a_missing_record_stops_before_anything_is_written(select, tmp_path):
    ran = select(f"{REQUEST}holds:\n  - {{exemption: Art. 17(3)(e), records: [99]}}\n")
    assert (ran.code, list((tmp_path / "out").iterdir())) == (2, [])


def test_it_says_when_nobody_matched(select):
    ran = select(corpus=[CORPUS[1]])
    assert (ran.code, "Nobody matched" in ran.out) == (0, True)


def test_an_unreadable_line_goes_to_review_and_fails_the_run(select, rows):
    ran = select(corpus=[CORPUS[0], '{"text": "Maya Oka'])
    assert ran.code == 2
    assert rows("review")[0]["unreadable"] == '{"text": "Maya Oka'
    assert "data.jsonl:2" in ran.err


def test_the_corpus_is_never_overwritten(cli, tmp_path):
    (tmp_path / "corpus.jsonl").write_text(json.dumps(CORPUS[0]))
    (tmp_path / "r.yaml").write_text(REQUEST)
    ran = cli("select", tmp_path / "corpus.jsonl", "--request", tmp_path / "r.yaml", "-o", tmp_path)
    assert (ran.code, "is also an input" in ran.err) == (2, True)


def test_a_policys_own_identifier_finds_a_person(select, piles, tmp_path):
    factors = "identifiability sensitivity usability linkability permanency exposability compliancy"
    attribute = {"patterns": [r"EMP-\d{6}"], "factors": dict.fromkeys(factors.split(), 0.5)}
    policy = {"extends": "gdpr", "name": "acme", "attributes": {"employee_id": attribute}}
    (tmp_path / "p.yaml").write_text(json.dumps(policy))
    corpus = [{"text": "Badge EMP 004711."}, {"text": "Maya Okafor, EMP-000001."}]
    select(f"{REQUEST}    employee_id: EMP-004711\n", corpus, "--policy", tmp_path / "p.yaml")
    assert (piles()["forget"], piles()["review"]) == ("1", "2")


@pytest.mark.parametrize(
    ("old", "new", "where", "advice"),
    [
        ("email:", "emial:", "r.yaml:6:5", "email"),
        ("gdpr", "gpdr", "r.yaml:2:", "gdpr"),
        ("2026-01-31", "01/02/2026", "r.yaml:3:", "date"),
        ("DSR-0142", "Maya Okafor", "r.yaml:1:", "case number"),
        ("name: Maya Okafor", "name: ''", "r.yaml:5:", "empty"),
        ("name: Maya Okafor", "Maya Okafor: yes", "r.yaml:5:", "key"),
    ],
)
def test_a_slip_in_the_request_is_placed_without_quoting_it(select, old, new, where, advice):
    ran = select(REQUEST.replace(old, new))
    assert ran.code == 2
    assert where in ran.err
    assert advice in ran.err
    assert "Okafor" not in ran.err


@pytest.mark.parametrize(
    ("law", "received", "due", "extended"),
    [
        ("gdpr", "2026-01-31", "2026-02-28", "2026-04-30"),
        ("gdpr", "2028-01-30", "2028-02-29", "2028-04-30"),
        ("gdpr", "2026-12-15", "2027-01-15", "2027-03-15"),
        ("ccpa", "2026-01-31", "2026-03-17", "2026-05-01"),
        ("pipl", "2026-01-31", "None", "None"),
    ],
)
def test_the_due_date_follows_the_law(law, received, due, extended):
    found = deadline(law, date.fromisoformat(received))
    assert (str(found.due), str(found.extended)) == (due, extended)


def test_a_placeholder_is_an_error_with_its_line(select):
    ran = select(f"{REQUEST}    passport:\n      - Y84492277\n      - unknown\n")
    assert (ran.code, "r.yaml:9:" in ran.err, "placeholder" in ran.err) == (2, True, True)


def test_what_was_understood_is_printed_and_an_unmatched_value_is_named(select):
    request = REQUEST.replace("example.org", "example.org; maya@example.net")
    ran = select(request)
    assert "line 6, email (an address): 1 record" in ran.out
    assert "r.yaml:6: Person 1's email (1 of 2 on this line) matched no record" in ran.err
    assert "(maya@example.net, an address)" in select(request, CORPUS, "--show-values").out


def test_an_identifier_in_their_record_sends_other_records_to_review(select, piles, rows):
    own = "maya.okafor@example.org, also mo@work.example, customer no. 88213. Ask help@shop.example"
    corpus = [
        {"text": "Invoice sent to MO@work.example"},
        {"text": own, "user_id": 17},
        {"text": "Refund issued.", "customer_id": "88213"},
        {"text": "Logged in.", "user_id": 17},
        {"text": "Order 88213 has 17 items. Ask help@shop.example", "user_id": 18},
    ]
    select(corpus=corpus)
    assert piles() == {"forget": "2", "review": "134", "retain": "5", "held": ""}
    assert "(email) with their record at" in rows("review")[0]["review_reason"]


def test_a_number_that_the_assistant_gives_everyone_is_not_followed(select, piles):
    reply = {"role": "assistant", "content": "Call us on 312-555-0100."}
    asks = ["I'm Maya Okafor.", *(f"Where is box {n}?" for n in range(5))]
    ran = select(corpus=[{"messages": [{"role": "user", "content": a}, reply]} for a in asks])
    assert (piles()["forget"], piles()["review"], "company's own" in ran.err) == ("1", "", True)


def test_an_earlier_cases_people_stay_out_of_a_fresh_export(select, rows, piles, tmp_path):
    hold = "holds:\n  - {exemption: Art. 17(3)(b), records: [4]}\n"
    select(f"{REQUEST}{hold}decisions:\n  - {{record: 3, decision: forget}}\n")
    (tmp_path / "out").rename(tmp_path / "first")
    request = REQUEST.replace("0142", "0143").partition("  - name")[0] + "  - name: Tom Reyes\n"
    fresh = [{"text": "Hello."}, {"text": "New: maya.okafor@example.org"}, *CORPUS]
    assert select(request, fresh, "--previous", tmp_path / "first").code == 0
    assert piles() == {"forget": "4", "retain": "1", "review": "7", "held": "6"}
    erased = [(row["id"], row["erased_under"]) for row in rows("erased_before")]
    assert erased == [(id, "DSR-0142") for id in "235"]
    assert rows("corpus") == [fresh[0], CORPUS[4]]


@pytest.mark.parametrize(
    "other",
    [REQUEST.replace("0142", "0143"), REQUEST.replace("aya", "ona")],
    ids=["case", "person"],
)
def test_another_requests_folder_is_never_replaced(select, piles, other):
    select()
    ran = select(other)
    assert (ran.code, "another --out" in ran.err, piles()["forget"]) == (2, True, "14")


def test_kept_lines_keep_their_bytes(select, tmp_path):
    kept = '{"text":"caf\\u00e9 \\/",  "price": 1.10, "n": 1e400}\r'
    select(corpus=[kept, CORPUS[0], kept])
    assert (tmp_path / "out/corpus.jsonl").read_bytes().decode() == f"{kept}\n{kept}"


def test_the_next_corpus_is_in_the_format_read_and_replaces_the_last(select, cli, tmp_path):
    select()
    where = ["--request", tmp_path / "r.yaml", "--out", tmp_path / "out"]
    (tmp_path / "d.csv").write_text("id;text\n1;Maya Okafor called\n2;Hello\n")
    assert "corpus.csv" in cli("select", tmp_path / "d.csv", *where).out
    assert (tmp_path / "out/corpus.csv").read_text() == "id;text\n2;Hello\n"
    select()
    assert not (tmp_path / "out/corpus.csv").exists()


def test_a_first_row_with_their_data_is_a_record_or_an_error(office):
    office.request("A", {"name": "Maya Okafor"})
    Path("d.csv").write_text("Maya Okafor,Leeds\nTom Reyes,York\n")
    office.ok("select d.csv --request A.yaml --out case")
    assert Path("case/corpus.csv").read_text() == "Tom Reyes,York\n"
    Path("d.csv").write_text("text,Maya Okafor\nRain.,York\n")
    assert "no header" in office.run("select d.csv --request A.yaml --out other").err


def test_a_file_that_was_not_searched_fails_the_run(select, cli, tmp_path):
    select()
    (tmp_path / "in").mkdir()
    (tmp_path / "data.jsonl").rename(tmp_path / "in/data.jsonl")
    (tmp_path / "in/scan.pdf").write_text("x")
    command = ["select", tmp_path / "in", "--request", tmp_path / "r.yaml", "-o", tmp_path / "out"]
    assert (cli(*command).code, cli(*command, "--exclude", "*.pdf").code) == (2, 0)
    assert len((tmp_path / "out/corpus/data.jsonl").read_text().splitlines()) == 3


def test_a_killed_run_leaves_no_file(select, tmp_path):
    select()
    kill = (
        "import os; from pri_engine.request.search import run\n"
        "run._check_outcome = lambda *_: os._exit(9)\n"
        "run.select('data.jsonl', 'r.yaml', 'killed')"
    )
    assert subprocess.run([sys.executable, "-c", kill], cwd=tmp_path).returncode == 9
    assert list((tmp_path / "killed").iterdir()) == []
