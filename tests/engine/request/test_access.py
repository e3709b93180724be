import html
import re
import tomllib
from itertools import cycle
from pathlib import Path

import pytest

from pri_engine.request.selection import read_selections

REQUEST = """\
type: access
reference: DSR-7
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: maya@example.org
"""
HELLO = "My name is Maya Okafor and my email is maya@example.org. "
CHATS = tomllib.loads((Path(__file__).parent / "access_chats.toml").read_text("utf-8"))["chats"]


def chat(text, *more):
    return {"messages": [{"role": "user", "content": HELLO + text}, *more]}


@pytest.fixture
def copy(select_with, tmp_path):
    """The text of the page, without its markup."""

    def copy(*corpus, request=REQUEST, page="access.html"):
        ran = select_with(request, corpus)
        assert ran.code == 0, ran.err
        body = (tmp_path / "out" / page).read_text().partition("<main>")[2]
        return html.unescape(re.sub("<[^>]*>", "", body))

    return copy


@pytest.mark.parametrize("case", CHATS, ids=lambda case: case["name"])
def test_the_copy_shows_what_is_theirs_and_nobody_else(copy, case):
    first, *more = case["turns"]
    texts = zip(cycle(["user", "assistant"]), [first if case.get("bare") else HELLO + first, *more])
    turns = [
        {
            "role": "tool" if text.startswith("tool:") else role,
            "content": text.removeprefix("tool:"),
        }
        for role, text in texts
    ]
    request = REQUEST + "decisions: [{record: 1, decision: disclose}]\n"
    page = copy({"messages": turns}, request=request)
    records = (
        page.partition("Why and how")[0].partition("we hold")[2] + page.partition("Record 1")[2]
    )
    assert [text for text in case.get("hidden", ()) if text in records] == []
    assert [text for text in case.get("shown", ()) if text not in records] == []


def test_an_access_request_erases_nothing(copy, tmp_path):
    page = copy(chat("My phone is +1 312 555 0172."), {"text": "Everest is high."})
    assert "+1 312 555 0172" in page
    assert "GDPR Art. 15" in page
    assert "Everest" not in page
    selection = read_selections(tmp_path / "out")[0]
    assert (selection.type, selection.people[0].access) == ("access", ["1"])
    assert not selection.people[0].forget
    assert not {"forget.jsonl", "corpus.jsonl"} & {p.name for p in (tmp_path / "out").iterdir()}


def test_only_a_record_with_a_file_is_said_to_have_one(copy):
    assert "another file" not in copy(chat("") | {"id": "chat-1102"})
    assert "another file" in copy(chat("") | {"scan": "data:image/png;base64,AAAA"})


def test_a_withheld_field_does_not_show_its_name(copy):
    page = copy(chat("") | {"neighbour_debt": "300", "notes": {"cc": "bob@example.net"}})
    assert not re.search("neighbour|debt|300|bob@", page)


@pytest.mark.parametrize(
    "mask", ["[new parcel, refund]", "['new parcel, refund']", "[Refund；new parcel]"]
)
def test_masked_words_go_however_they_are_listed(copy, mask):
    page = copy(chat("I want a refund for my new parcel."), request=REQUEST + f"mask: {mask}\n")
    assert "I want a withheld for my withheld." in page


def test_under_the_ccpa_numbers_are_named_but_not_shown(copy):
    record = chat("My SSN is 536-22-1487.", {"role": "assistant", "content": "Noted: 536221487."})
    assert "536-22-1487" in copy(record)
    page = copy(record, request=REQUEST.replace("gdpr", "ccpa"))
    assert "Social Security numberWe hold this" in page
    assert "1487" not in page


def test_each_person_gets_a_page_without_the_other(copy):
    request = REQUEST + "  - {name: Tom Reyes, email: tom@example.net}\n"
    record = {"text": "Maya Okafor: maya@example.org. Tom Reyes: tom@example.net."}
    first, second = (
        copy(record, request=request, page=p) for p in ("access.html", "access-2.html")
    )
    assert ("maya@" in first, "tom@" in first) == (True, False)
    assert ("maya@" in second, "tom@" in second) == (False, True)


def test_doubtful_records_are_counted_until_counsel_discloses_them(copy):
    record = {"text": "Ms. Okafor moved in March."}
    page = copy(record)
    assert "1 record that we have yet to check" in page
    assert "March" not in page
    request = REQUEST + "decisions: [{record: 1, decision: disclose}]\n"
    assert "moved in March" in copy(record, request=request)


def test_a_records_markup_stays_text(copy, tmp_path):
    assert "<a>late</a>" in copy(chat("My order is <a>late</a>"))
    assert "<a>" not in (tmp_path / "out/access.html").read_text()


def test_an_access_request_is_no_earlier_erasure(select_with, tmp_path):
    (tmp_path / "access.yaml").write_text(REQUEST)
    erasure = REQUEST.replace("access", "erasure").replace("DSR-7", "DSR-8")
    ran = select_with(erasure, [chat("")], "--previous", tmp_path / "access.yaml")
    assert (ran.code, "erased nobody" in ran.err) == (2, True)
