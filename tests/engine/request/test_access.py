import html
import json
import re

import pytest

from pri_engine.request.selection import read_selection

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


def test_an_access_request_erases_nothing(copy, tmp_path):
    page = copy(chat("My phone is +1 312 555 0172."), {"text": "Everest is high."})
    assert "+1 312 555 0172" in page
    assert "GDPR Art. 15" in page
    assert "Everest" not in page
    selection = read_selection(tmp_path / "out")
    assert (selection.type, selection.people[0].access) == ("access", ["1"])
    assert not selection.people[0].forget
    assert not {"forget.jsonl", "corpus.jsonl"} & {p.name for p in (tmp_path / "out").iterdir()}


def test_another_customers_row_in_a_tool_result_is_masked(copy):
    rows = [
        {"name": "Maya Okafor", "note": 'wants the "café" blend'},
        {"note": "lost a kidney", "name": "Tom Reyes", "email": "tom@example.net"},
    ]
    page = copy(chat("Look me up.", {"role": "tool", "content": json.dumps(rows)}))
    assert 'note: wants the "café" blend' in page
    assert not re.search("kidney|Tom|Reyes|tom@", page)


def test_words_about_a_relative_are_masked_though_no_detector_finds_them(copy):
    page = copy(chat("My brother sleeps badly, and I want a refund."))
    assert "masked I want a refund" in page
    assert "sleeps" not in page


def test_an_unclear_value_is_masked_wherever_it_stands(copy):
    page = copy(chat("I sent it to bob@example.net.") | {"notes": {"cc": "x BOB@example.net"}})
    assert "I sent it to masked" in page
    assert "bob@" not in page.lower()


def test_counsel_can_mask_more(copy):
    page = copy(chat("The tall porter was rude."), request=REQUEST + "mask: [tall porter]\n")
    assert "The masked was rude" in page


def test_under_the_ccpa_numbers_are_named_but_not_shown(copy):
    record = chat("My SSN is 536-22-1487.", {"role": "assistant", "content": "Noted: 536221487."})
    assert "536-22-1487" in copy(record)
    page = copy(record, request=REQUEST.replace("gdpr", "ccpa"))
    assert "Social Security numberHeld in 1 record" in page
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
    assert "<script>x</script>" in copy(chat("I typed <script>x</script>"))
    assert "<script>" not in (tmp_path / "out/access.html").read_text()


def test_an_access_request_is_no_earlier_erasure(select_with, tmp_path):
    (tmp_path / "access.yaml").write_text(REQUEST)
    erasure = REQUEST.replace("access", "erasure").replace("DSR-7", "DSR-8")
    ran = select_with(erasure, [chat("")], "--previous", tmp_path / "access.yaml")
    assert (ran.code, "erased nobody" in ran.err) == (2, True)
