import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from pri_engine.errors import InputError
from pri_engine.request.register.drafts import Missing
from pri_engine.request.register.files import Conflict
from pri_engine.request.register.review import (
    ReviewRuling,
    decide,
    find_record,
    history_version,
    shown,
    undo,
)

DAY = date(2026, 2, 2)


@pytest.fixture
def rule(office):
    office.search()

    def rule(record, choice, by="A. Lund", seen=None, **more):
        matter = office.matter()
        decide(matter, find_record(matter, record), ReviewRuling(choice, by, DAY, **more), seen)
        return office.matter()

    return rule


def take_back(office, record):
    undo(office.matter(), find_record(office.matter(), record))
    return office.matter()


def piles(matter):
    return {record.id: matter.pile_of(record) for record in matter.found}


def test_a_record_is_a_conversation_with_its_match_marked(office):
    matter = office.search()
    user, call, _ = shown(matter, find_record(matter, "b"))
    assert [p.text for p in user.lines[0].pieces if p.kind == "match"] == ["Okafor"]
    lines = [(line.key[0].text, line.pieces[0].text) for line in call.lines]
    assert lines == [("tool", "find_order"), ("surname", "Okafor"), ("city", "Köln")]


def test_a_decision_adds_one_line_and_undo_leaves_the_file_as_it_was(office, rule):
    before = office.request.read_text()
    decision = rule("c", "forget", reason='Same: "her", #2 {x}').request.decisions[0]
    assert (decision.by, decision.date, decision.reason) == ("A. Lund", DAY, 'Same: "her", #2 {x}')
    assert office.request.read_text().startswith(before + "decisions:\n  - {record: c, ")
    take_back(office, "c")
    assert office.request.read_text() == before


@pytest.mark.parametrize(
    "ending",
    [
        "decisions:\n",
        "decisions: []  # none yet\n",
        "decisions:  # ours\n- record: b  # asked Tom\n  # twice\n  decision: retain\n# the end\n",
        "decisions: [{record: b, decision: retain}]",
        "# Müller, 王\ndecisions:\n  - {record: b, decision: retain, by: Jürgen}  # für Köln\n",
        "decisions:\n    -   record: b\n        decision: retain\n\n# holds follow\nholds: []\n",
    ],
)
@pytest.mark.parametrize("saved_as", ["\n utf-8", "\r\n utf-8-sig", "\r\n utf-16"])
def test_comments_survive_however_the_file_was_written(office, rule, ending, saved_as):
    line_end, encoding = saved_as.split(" ")
    text = office.request.read_text() + ending
    office.request.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert piles(rule("c", "forget"))["c"] == "forget"
    take_back(office, "c")
    if "record: b" in ending:
        take_back(office, "b")
    after = office.request.read_text()
    assert all(line[line.index("#") :] in after for line in text.split("\n") if "#" in line)
    assert "+13125550172" in after
    assert office.matter().request.decisions == []


def test_a_request_in_json_is_edited_too_and_an_earlier_decision_taken_back(office, rule):
    people = [{"name": "Maya Okafor", "email": "maya@example.org"}]
    request = {"reference": "DSR-1", "law": "gdpr", "received": "2026-01-31", "people": people}
    office.request.write_text(json.dumps(request, indent=2))
    for record, choice in (("b", "keep"), ("c", "forget"), ("a", "forget")):
        rule(record, choice)
    left = [take_back(office, record).request.decisions for record in "cba"]
    assert [[one.record for one in own] for own in left] == [["b", "a"], ["a"], []]
    assert json.loads(office.request.read_text()) == request


def test_undo_brings_back_the_decision_before_even_after_a_search(office, rule):
    rule("c", "forget")
    rule("c", "keep")
    matter = office.search()
    assert piles(matter) == {"b": "review", "c": "retain", "a": "forget"}
    assert "called" in shown(matter, find_record(matter, "c"))[0].lines[0].pieces[-1].text
    assert piles(take_back(office, "c"))["c"] == "forget"
    assert piles(take_back(office, "c"))["c"] == "review"


def test_a_hold_and_an_overruling_need_their_grounds(office, rule):
    for choice, more, part in [
        ("keep", {}, "reason"),
        ("hold", {"reason": "A claim."}, "exemption"),
        ("hold", {"exemption": "Art. 17(3)(e)"}, "reason"),
    ]:
        with pytest.raises(Missing) as refusal:
            rule("a", choice, **more)
        assert refusal.value.part == part
    rule("a", "hold", reason="A claim.", exemption="Art. 17(3)(e)")
    selection = office.search().selection
    assert (selection.people[0].held, selection.decisions[0].overruled) == (["a"], True)


def test_counsels_name_is_asked_for_once(rule):
    with pytest.raises(Missing) as refusal:
        rule("c", "forget", by=" ")
    assert refusal.value.part == "by"
    rule("c", "forget", by="A. Lund")
    assert [one.by for one in rule("b", "keep", by="").request.decisions] == ["A. Lund"] * 2


def test_a_second_tab_cannot_decide_over_the_first_unawares(office, rule):
    seen = history_version(office.matter().request, find_record(office.matter(), "c"))
    rule("b", "keep")
    rule("c", "forget", seen=seen)
    with pytest.raises(Conflict):
        rule("c", "keep", seen=seen)


def test_decisions_made_at_the_same_moment_are_all_kept(office, rule):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: rule("bc"[n % 2], "forget", by=f"Clerk {n}"), range(12)))
    assert len({one.by for one in office.matter().request.decisions}) == 12


def test_a_decision_that_would_spoil_the_file_is_not_written(office, rule):
    before = office.request.read_text()
    with pytest.raises(InputError, match="names a person"):
        rule("c", "hold", reason="x", exemption="Maya Okafor's claim")
    assert office.request.read_text() == before
