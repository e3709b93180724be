import re
from datetime import date, timedelta

import pytest

from pri_engine.errors import InputError
from pri_engine.request.register.drafts import keep_draft
from pri_engine.request.register.files import version_of
from pri_engine.request.register.review import ReviewRuling, decide, find_record
from pri_engine.request.register.steps import gather
from pri_engine.request.reply.closing import close, obstacles, reopen, withdraw
from pri_engine.request.reply.letter import draft_reply, save_reply, sent_letters
from pri_engine.request.reply.purging import purge_matter, purge_plan

DAY = date(2026, 2, 20)


def holding(office, words):
    files = (path for path in office.root.rglob("*") if path.is_file())
    return sorted(p.relative_to(office.root).as_posix() for p in files if words in p.read_bytes())


def test_each_thing_left_undone_stands_in_the_way_of_closing(office):
    assert obstacles(office.matter()) == ["The corpus has not been searched."]
    assert obstacles(office.search())[0] == "2 records are undecided."
    office.settle()
    assert obstacles(office.run("leaks")) == ["The model still leaks."]
    assert obstacles(office.run(full=False)) == ["The run has not been verified."]
    matter = office.run()
    assert obstacles(matter) == []
    decide(matter, find_record(matter, "c"), ReviewRuling("forget", "Lund", DAY))
    with pytest.raises(InputError, match="decisions have changed"):
        close(office.matter(), DAY)
    assert (office.matter().closed_on, sent_letters(matter)) == (None, [])


def test_no_reason_closes_a_request_on_a_day_to_come(office):
    with pytest.raises(InputError, match="future"):
        close(office.search(), date.today() + timedelta(1), "A reason.")


@pytest.mark.parametrize("saved", ["", "My own words."])
def test_the_reason_is_recorded_and_stands_in_the_letter(office, saved):
    matter = office.search()
    if saved:
        save_reply(matter, saved, version_of(""))
    letter = close(matter, date(2026, 3, 2), "The model is retired.").read_text()
    assert letter.startswith(saved)
    assert "for this reason: The model is retired." in letter
    matter = office.matter()
    assert (matter.request.closed_because, matter.days_late) == ("The model is retired.", 2)


def test_a_letter_that_was_saved_before_the_run_is_not_sent_after_it(office):
    save_reply(office.settle(), "The model has not been trained.", version_of(""))
    with pytest.raises(InputError, match="older than the case"):
        close(office.run(), DAY)


def test_what_was_sent_is_kept_as_it_was(office):
    office.settle()
    save_reply(office.run(), "First.", version_of(""))
    close(office.matter(), DAY)
    save_reply(office.matter(), "Second.", version_of("First."))
    reopen(office.matter())
    close(office.matter(), DAY)
    assert [path.read_text() for path in sent_letters(office.matter())] == ["First.", "Second."]


def test_another_right_is_closed_with_what_was_done(office):
    office.add("DSR-2", more="type: correction\n")
    save_reply(office.matter("DSR-2"), draft_reply(office.matter("DSR-2"), DAY), version_of(""))
    with pytest.raises(InputError, match="does not say what was done"):
        close(office.matter("DSR-2"), DAY)
    letter = close(office.matter("DSR-2"), DAY, "We changed your address.").read_text()
    assert "(GDPR Art. 16)" in letter
    assert "- We changed your address." in letter
    purge_matter(office.matter("DSR-2"))
    assert (holding(office, b"tom@"), office.matter("DSR-2").status) == ([], "answered")


def test_the_purge_waits_for_the_batch_and_leaves_the_register_whole(office):
    office.add("DSR-2")
    office.add("DSR-3", "maya@example.org", more="type: access\n")
    office.search("DSR-3")
    office.settle()
    gather(office.register(), ["DSR-1", "DSR-2"], DAY)()
    keep_draft(office.matter().workspace, "reply:DSR-1", {"text": "Dear Maya"})
    close(office.matter(), DAY, "Maya Okafor agreed.")
    with pytest.raises(InputError, match="DSR-2 first"):
        purge_matter(office.matter())
    close(office.matter("DSR-2"), DAY, "Agreed.")
    with pytest.raises(InputError, match="outside the desk's folder"):
        purge_matter(office.matter(), "my.key")
    purge_matter(office.matter())

    matter = office.matter()
    assert (matter.status, matter.names, office.register().faults) == ("answered", [], [])
    assert holding(office, b"tom@") == []
    remaining = {one.path for one in purge_plan(matter).remaining}
    assert {str(office.corpus), "cases/DSR-3/access.jsonl", "2.yaml"} <= remaining
    assert all(
        path.startswith(("cases/DSR-3/", "2.yaml"))
        for path in holding(office, b"Maya") + holding(office, b"maya")
    )
    assert "We have cleared our file" in draft_reply(matter, DAY)

    office.add("DSR-4", "nobody@example.org")
    assert "@" not in (office.search("DSR-4").folder / "corpus.jsonl").read_text()


def test_a_purged_request_that_was_withdrawn_keeps_nobody_out(office):
    withdraw(office.search(), DAY)
    purge_matter(office.matter())
    office.add("DSR-2")
    assert "maya@" in (office.search("DSR-2").folder / "corpus.jsonl").read_text()
    assert office.register().next_corpus is None


def test_the_purge_finds_a_letter_written_elsewhere_and_a_pasted_one(cli, office, tmp_path):
    letter = tmp_path / "letter.txt"
    keep_draft(office.search().workspace, "intake", {"letter": "Regards,\nMaya Okafor"})
    assert cli("request", "reply", office.root, "DSR-1", "-o", letter).code == 0
    gather(office.register(), ["DSR-1"], DAY)()
    close(office.matter(), DAY, "Agreed.")
    purge_matter(office.matter())
    assert (letter.exists(), holding(office, b"Maya")) == (False, [])


def test_an_answered_erasure_that_found_nothing_keeps_its_person_out(office):
    office.add("DSR-2", "ann@example.org")
    close(office.search("DSR-2"), DAY)
    office.corpus.write_text(office.corpus.read_text() + '{"text": "I am ann@example.org"}\n')
    assert "ann@" not in (office.search().folder / "corpus.jsonl").read_text()


@pytest.fixture
def half_answered(office):
    """DSR-2 found nothing, and Tom's request in its batch is open. Then Ann is in the corpus."""
    office.add("DSR-2", "ann@example.org")
    office.add("DSR-3")
    gather(office.register(), ["DSR-2", "DSR-3"], DAY)()
    office.corpus.write_text(office.corpus.read_text() + '{"text": "I am ann@example.org"}\n')
    office.search()
    close(office.matter("DSR-2"), DAY, "No record.")
    return office


def addresses_left(matter):
    return re.findall(r"(\w+)@", (matter.folder / "corpus.jsonl").read_text())


@pytest.mark.parametrize("other", ["open", "withdrawn", "purged"])
def test_of_a_batch_that_erased_nothing_only_the_answered_are_kept_out(half_answered, other):
    office = half_answered
    if other != "open":
        withdraw(office.matter("DSR-3"), DAY)
    if other == "purged":
        purge_matter(office.matter("DSR-2"))
    assert office.matter().changes[0].startswith("DSR-2 was erased after this search")
    assert addresses_left(office.search()) == ["tom"]
    office.run()
    office.add("DSR-4", "nobody@example.org")
    later = office.search("DSR-4")
    assert (addresses_left(later), later.selection.warnings[1:]) == (["tom"], [])


def test_a_half_answered_batch_and_a_case_beside_it_can_each_be_searched_again(half_answered):
    office = half_answered
    office.search()
    office.run()
    batch = office.search("DSR-3")
    assert (addresses_left(batch), batch.selection.warnings) == ([], [])
    assert addresses_left(office.search()) == ["tom"]
