from datetime import date

import pytest

from pri_engine.desk.editor import editable
from pri_engine.errors import InputError
from pri_engine.request.register.review import Ruling, decide, find_record
from pri_engine.request.reply.letter import draft_reply

TODAY = date(2026, 2, 20)
FORGOTTEN = "it gave none of it back"


def test_the_letter_says_what_is_erased_held_and_open(office):
    matter = office.search()
    hold = Ruling("hold", "Lund", TODAY, "We suspect fraud.", "Art. 17 (3) (e) GDPR")
    decide(matter, find_record(matter, "b"), hold)
    with pytest.raises(InputError, match="Search again"):
        draft_reply(office.matter(), TODAY)
    letter = draft_reply(office.search(), TODAY)
    for statement in (
        "Dear Maya Okafor",
        "We found 1 record to erase",
        "- 1 record under Art. 17 (3) (e) GDPR, to establish, exercise or defend legal claims.",
        "yet to check whether you are the person in 1 record",
        "earlier copy of the training data",
        "The model has not yet been trained",
    ):
        assert statement in letter
    assert "fraud" not in letter
    assert FORGOTTEN not in letter


@pytest.mark.parametrize(
    "verdict", ["passed", "leaks", "failed", "incomplete", "nothing_to_forget"]
)
def test_only_a_passed_run_lets_the_letter_say_that_the_model_forgot(office, verdict):
    office.search()
    letter = draft_reply(office.run(verdict), TODAY)
    assert (FORGOTTEN in letter) == (verdict == "passed")
    assert "25 December 2026" in letter


def test_the_old_corpus_is_an_open_point_until_the_next_has_replaced_it(office):
    office.search()
    folder = office.run().folder
    office.corpus.write_text(office.corpus.read_text() + '{"text": "New."}\n')
    assert "earlier copy" in draft_reply(office.matter(), TODAY)
    office.corpus.write_bytes((folder / "corpus.jsonl").read_bytes())
    assert "earlier copy" not in draft_reply(office.matter(), TODAY)


def test_an_unreadable_corpus_is_never_a_clean_nothing(office):
    office.add("DSR-2", "nobody@example.org")
    assert "still open" not in draft_reply(office.search("DSR-2"), TODAY)
    office.corpus.write_text(office.corpus.read_text() + "{broken\n")
    assert "could not be read" in draft_reply(office.search("DSR-2"), TODAY)


def test_an_access_letter_erases_nothing(office):
    office.add("DSR-2", more="type: access\n")
    letter = draft_reply(office.search("DSR-2"), TODAY)
    assert "We found 1 record about you, and enclose a copy" in letter
    assert "eras" not in letter


def test_counsel_edits_the_template_and_is_told_of_mistakes(office):
    file = editable(office.search().workspace, "templates/erasure.txt")
    text, version = file.read()
    assert file.problems(text) == []
    (problem,) = file.problems("Hello\n{{ refrence }}")
    assert (problem.place.line, problem.fix) == (2, "did you mean 'reference'?")
    assert file.problems("{% if found %}")
    file.save("Liebe {{ name }}: {{ found }}", version)
    assert draft_reply(office.matter(), TODAY) == "Liebe Maya Okafor: 1\n"
    office.write("templates/erasure.txt", "{{ records.__globals__ }}")
    with pytest.raises(InputError, match="unsafe"):
        draft_reply(office.matter(), TODAY)
