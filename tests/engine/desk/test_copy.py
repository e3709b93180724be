import json
from datetime import date

import pytest

from pri_engine.errors import InputError
from pri_engine.request.register.company import save_company
from pri_engine.request.register.release import (
    add_mask,
    copy_to_send,
    decide_passages,
    disclosure_of,
    remove_mask,
    undo_passage,
)
from pri_engine.request.reply.closing import close, obstacles
from pri_engine.request.reply.purging import purge_matter

CHAT = "I am Maya Okafor. I have asthma. The landlady raised my rent. My SSN is 536-22-1487."
FACTS = dict.fromkeys(["recipients", "retention", "source", "automated_decisions"], "None.")


@pytest.fixture
def page(office):
    """Reads the case's access.html."""
    office.corpus.write_text(json.dumps({"messages": [{"role": "user", "content": CHAT}]}))
    office.request.write_text(office.request.read_text() + "type: access\n")
    return (office.search().folder / "access.html").read_text


def decide(office, words, decision):
    (record,) = disclosure_of(office.matter()).records
    ids = [one.id for one in record.passages if words in CHAT[one.start : one.end]]
    decide_passages(office.matter(), ids, decision, "Lund")


def test_a_passage_goes_both_ways_and_each_step_can_be_undone(office, page):
    def shown():
        return [word for word in ("asthma", "rent") if word in page().partition("<main>")[2]]

    before, seen = office.request.read_text(), [shown()]
    decide(office, "rent", "release")
    seen.append(shown())
    decide(office, "asthma", "withhold")
    seen.append(shown())
    assert office.matter().changes == []
    office.search()
    for _ in range(2):
        seen.append(shown())
        undo_passage(office.matter())
    assert [*seen, shown()] == [
        *(["asthma"], ["asthma", "rent"], ["rent"]),
        *(["rent"], ["asthma", "rent"], ["asthma"]),
    ]
    assert office.request.read_text() == before


def test_one_undo_takes_back_the_release_of_a_whole_record(office, page):
    decide(office, "a", "withhold")
    assert "asthma" not in page()
    undo_passage(office.matter())
    assert ("asthma" in page(), office.matter().request.passages) == (True, [])


def test_no_reason_sends_a_copy_that_is_out_of_date(office, page):
    office.corpus.write_text('{"text": "Nothing."}')
    with pytest.raises(InputError, match="may show someone else"):
        close(office.matter(), date(2026, 2, 20), "We are late.")


def test_a_masked_word_stays_out_of_a_released_passage_until_it_is_unmasked(office, page):
    decide(office, "rent", "release")
    add_mask(office.matter(), "landlady, asthma")
    assert ("raised my rent" in page(), "landlady" in page(), "asthma" in page()) == (
        True,
        False,
        False,
    )
    remove_mask(office.matter(), "asthma")
    assert ("landlady" in page(), "asthma" in page()) == (False, True)


def test_under_the_ccpa_no_release_shows_a_government_number(office, page):
    office.request.write_text(office.request.read_text().replace("gdpr", "ccpa"))
    office.search()
    decide(office, "SSN", "release")
    assert ("1487" in page(), "held, not shown" in page()) == (False, True)


def test_the_copy_states_the_companys_facts_in_the_persons_language(office, page):
    assert "lacks these facts of your company: purposes" in obstacles(office.matter())[0]
    save_company(office.root, FACTS | {"purposes": "Support: we answer questions."})
    save_company(office.root, {"purposes": "Kundendienst."}, "de")
    assert obstacles(office.matter()) == []
    assert "Support: we answer questions." in copy_to_send(office.matter()).read_text()
    office.request.write_text(office.request.read_text() + "language: de\n")
    office.search()
    for words in ('lang="de"', "Kundendienst.", "Speicherdauer", "Gesundheit", "Aufsichtsbehörde"):
        assert words in page()


@pytest.mark.parametrize("confirmed", [False, True], ids=["unconfirmed", "since corrected"])
def test_the_copy_has_the_models_answers_that_are_known_to_be_theirs(office, page, confirmed):
    assert "We have not tested what the model itself" in page()
    answers = [
        {"attribute": "email", "value": "maya@example.org", "confirmed": True},
        {"attribute": "phone", "value": "+1 202 555 0143", "confirmed": confirmed},
    ]
    known = {
        "reference": "DSR-1",
        "created": "2026-02-02T10:00:00Z",
        "request_sha256": "",
        "asked": 9,
    }
    known["people"] = [{"person": 1, "answers": answers}]
    office.write("audits/DSR-1/knowledge.json", json.dumps(known))
    office.search()
    assert ("maya@" in page(), "0143" in page(), "withhold one answer" in page()) == (
        True,
        False,
        True,
    )
    doubtful = disclosure_of(office.matter()).answers[1].clearance.id
    decide_passages(office.matter(), [doubtful], "release", "Lund")
    assert "0143" in page()
    close(office.matter(), date(2026, 2, 20), "The facts follow by post.")
    purge_matter(office.matter())
    assert not (office.root / "audits/DSR-1/knowledge.json").exists()


def test_the_copy_that_was_sent_stays_as_it_was(office, page):
    close(office.matter(), date(2026, 2, 20), "The facts follow by post.")
    assert (office.root / "requests/access-DSR-1.sent-1.html").read_text() == page()
    with pytest.raises(InputError, match="reopen"):
        decide(office, "rent", "release")
