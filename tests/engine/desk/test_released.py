"""A desk's folder as the first release wrote it, with its paths moved to /srv/acme."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from pri_engine.records.output import file_sha256
from pri_engine.request.register.files import version_of
from pri_engine.request.register.listing import Register
from pri_engine.request.register.review import shown
from pri_engine.request.register.steps import search_of
from pri_engine.request.register.workspace import CorpusSource, Workspace
from pri_engine.request.reply.closing import to_confirm
from pri_engine.request.reply.letter import draft_reply, save_reply, sent_letters

STORED = Path(__file__).parents[2] / "released/v1/desk"


@pytest.fixture
def register(tmp_path):
    root = shutil.copytree(STORED, tmp_path / "desk")
    return lambda: Register(Workspace(root, CorpusSource([str(root / "corpus.jsonl")])))


@pytest.mark.parametrize("reference", ["DSR-0001", "DSR-0002"])
def test_the_sample_has_every_file_that_its_cases_list(reference):
    case = STORED / "cases" / reference
    outputs = json.loads((case / "selection.json").read_text())["outputs"]
    on_disk = {p.name: file_sha256(p) for p in case.iterdir() if p.name != "selection.json"}
    assert on_disk == {one["path"]: one["sha256"] for one in outputs}


def test_every_request_case_and_run_opens(register):
    assert register().faults == []
    access, erasure = register().matters
    assert (erasure.status, erasure.run.report.verdict) == ("answered", "incomplete")
    assert [(r.id, erasure.pile_of(r)) for r in erasure.found] == [("r8", "held"), ("r1", "forget")]
    assert (access.due, access.request.mask) == (date(2027, 3, 1), ["tall porter"])
    for matter in (access, erasure):
        assert [len(shown(matter, record)) for record in matter.found] == [2, 2]


def test_counsel_is_told_that_an_older_next_corpus_has_the_held_records(register):
    assert "this case's next corpus has them" in to_confirm(register()["DSR-0001"])[-1]


def test_a_stored_template_still_has_its_facts(register):
    letter = draft_reply(register()["DSR-0001"], date(2026, 12, 30))
    sent = (STORED / "requests/DSR-0001.reply.txt").read_text()
    assert letter.splitlines()[:4] == sent.splitlines()[:4]


def test_a_stored_answer_stays_as_it_was_sent(register):
    matter, sent = register()["DSR-0001"], (STORED / "requests/DSR-0001.reply.txt").read_text()
    save_reply(matter, "Another letter.", version_of(sent))
    assert [path.read_text() for path in sent_letters(matter)] == [sent]


def test_a_stored_decision_applies_to_a_new_search(register):
    search_of(register()["DSR-0002"])()
    assert register()["DSR-0002"].selection.people[0].access == ["r9", "r10"]


def test_a_purged_request_and_the_companys_facts_open_whole():
    register = Register(Workspace(STORED.parents[1] / "v2/desk"))
    access, purged = register.matters
    assert (register.faults, purged.status, purged.days_late) == ([], "answered", 2)
    assert (purged.request.closed_because, purged.names) == ("[…] agreed.", [])
    assert [one.passage.split() for one in access.request.passages] == [
        ["1f0c9a7d22b4", "28d45e8f04d4"]
    ]
    assert (access.request.language, access.request.writer) == ("de", "Fiona Grant")
    facts = register.workspace.company.facts_in("de")
    assert (facts["name"], facts["purposes"]) == ("Acme", "Kundendienst.")
