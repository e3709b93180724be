"""An erasure of someone whom the corpus lacks, and the model knows."""

import json
from datetime import date

import pytest

from pri_engine.request import select
from pri_engine.request.copies import record_copy
from pri_engine.request.register.handover import audit_commands, handover_commands
from pri_engine.request.reply.closing import close
from pri_engine.request.reply.purging import purge_matter, purge_plan


@pytest.fixture
def audit(office):
    """The folder as `pri-unlearn audit --request` leaves it."""
    request, out = office.add("DSR-2", "ann@example.org"), office.root / "audits/DSR-2"
    office.search("DSR-2")
    answers = office.corpus.with_name("answers.jsonl")
    answers.write_text('{"text": "Write to ann@example.org."}\n')
    case = select(answers, request, out)
    (out / "corpus.jsonl").unlink()
    case.corpus, case.outputs = [], [one for one in case.outputs if not one.is_corpus]
    case.write(out)
    said = {"attribute": "email", "value": "ann@example.org", "confirmed": True}
    known = {"reference": "DSR-2", "created": "2026-02-02T10:00:00Z", "request_sha256": ""}
    known |= {"asked": 9, "people": [{"person": 1, "answers": [said]}]}
    record_copy(out, office.write("audits/DSR-2/knowledge.json", json.dumps(known)), "access")
    return out


def test_a_run_on_the_answers_is_among_the_previous_ones_of_later_runs(office, audit):
    run, again = audit_commands(office.matter("DSR-2"))
    assert f"--forget {audit} --out {office.root}/runs/DSR-2" in run
    assert f"audit --model {office.root}/runs/DSR-2/model " in again
    office.run(reference="DSR-2", case=office.matter("DSR-2").audits[audit])
    commands = handover_commands(office.search().batch)
    assert [f"--previous {office.root}/runs/DSR-2 " in one for one in commands] == [True, True]


def test_the_sealed_answers_are_named_and_a_later_final_purge_destroys_them(office, audit):
    letter = close(office.matter("DSR-2"), date(2026, 2, 20), "We will retrain.").read_text()
    assert "One encrypted copy" in letter
    purge_matter(office.matter("DSR-2"))
    plan = purge_plan(office.matter("DSR-2"))
    assert (plan.removed, office.matter("DSR-2").folder.parent.name) == ([], "cases")
    assert "audits/DSR-2/forget.sealed" in {one.path for one in plan.remaining}
    purge_matter(office.matter("DSR-2"), final=True, reason="Retrained.")
    assert list(office.root.rglob("forget.sealed")) == []
