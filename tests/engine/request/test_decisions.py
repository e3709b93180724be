import json
from datetime import date

import pytest

from pri_engine.request import select
from pri_engine.request.selection import read_selections

REQUEST = """\
reference: DSR-7
law: gdpr
received: 2026-01-31
people:
  - {name: Maya Okafor, email: maya@example.org}
decisions:
"""
CORPUS = [{"text": "Mail maya@example.org."}, {"text": "Rain."}, {"text": "Ms. Okafor called."}]


def test_the_folder_says_who_decided_and_when_but_not_the_reasons_words(select_with, tmp_path):
    request = REQUEST + (
        "  - {record: 1, decision: retain, by: A. Lund, date: 2026-02-02, reason: Her twin's.}\n"
        "  - {record: 3, decision: hold, exemption: Art. 17(3)(e)}\n"
    )
    assert select_with(request, CORPUS).code == 0
    selection = read_selections(tmp_path / "out")[0]
    assert [tuple(one.model_dump().values()) for one in selection.decisions] == [
        ("1", "retain", "A. Lund", date(2026, 2, 2), True, True),
        ("3", "hold", None, None, False, False),
    ]
    assert [(one.exemption, one.records) for one in selection.holds] == [("Art. 17(3)(e)", 1)]
    assert (selection.people[0].forget, selection.people[0].held) == ([], ["3"])
    assert "twin" not in (tmp_path / "out/selection.json").read_text()
    assert "twin" in (tmp_path / "out/request.copy.yaml").read_text()


def test_a_dated_decision_replaces_the_one_above(select_with, tmp_path):
    request = REQUEST + (
        "  - {record: 3, decision: retain}\n  - {record: 3, decision: forget, date: 2026-02-03}\n"
    )
    ran = select_with(request, CORPUS)
    assert "not applied" not in ran.err
    assert read_selections(tmp_path / "out")[0].people[0].forget == ["1", "3"]


@pytest.mark.parametrize(
    ("decision", "cause"),
    [
        ("decision: hold", "a hold needs its ground"),
        ("decision: forget, exemption: x1", "only a hold has an exemption"),
        ("decision: hold, exemption: Maya Okafor sues", "names a person"),
        ("decision: disclose", "for access requests"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(select_with, decision, cause):
    ran = select_with(REQUEST + f"  - {{record: 3, {decision}}}\n", CORPUS)
    assert (ran.code, cause in ran.err) == (2, True)


def test_each_match_points_at_its_line(select_with, tmp_path):
    select_with(REQUEST + "  - {record: 3, decision: retain}\n", CORPUS)
    matches = [json.loads(line) for line in (tmp_path / "out/matches.jsonl").open()]
    assert [(m["matched"], m["pile"]) for m in matches] == [("forget",) * 2, ("review", "retain")]
    rest = (tmp_path / "out/retain.jsonl").read_bytes()[matches[1]["offset"] :]
    assert json.loads(rest) == {"id": "3", **CORPUS[2]}


def test_a_decision_made_during_the_search_is_not_claimed(select_with, tmp_path):
    first = REQUEST + "  - {record: 1, decision: forget}\n"
    select_with(first, CORPUS)
    before, request = read_selections(tmp_path / "out")[0], tmp_path / "r.yaml"
    more = first + "  - {record: 3, decision: forget}\n"
    after = select(
        tmp_path / "data.jsonl",
        request,
        tmp_path / "out",
        on_progress=lambda _: request.write_text(more),
    )
    assert after.requests[0].request == before.request
    assert (tmp_path / "out/request.copy.yaml").read_text() == first
