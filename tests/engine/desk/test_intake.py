import tomllib
from datetime import date
from pathlib import Path
from textwrap import fill

import pytest

from pri_engine.errors import InputError
from pri_engine.request.intake.entry import Details, correct_request, next_reference, write_request
from pri_engine.request.intake.proposal import propose
from pri_engine.request.register.review import ReviewRuling, decide, find_record
from pri_engine.request.register.steps import search_of

LETTERS = tomllib.loads((Path(__file__).parent / "letters.toml").read_text("utf-8"))["letters"]
DAY = date(2026, 1, 31)


def details(values=(("email", "tom@example.net"),), type="access", law="ccpa"):
    return Details(type, law, DAY, values)


@pytest.mark.parametrize("letter", LETTERS, ids=lambda letter: letter["name"])
def test_the_right_person_and_right_are_proposed_or_asked_for(office, letter):
    proposal = propose(office.register().workspace, letter["text"])
    assert {one.value for one in proposal.values if one.is_theirs} == set(letter.get("theirs", ()))
    assert (proposal.type, proposal.law) == (letter.get("type"), letter.get("law"))
    assert proposal.language == letter.get("language", "en")
    assert proposal.writer == letter.get(
        "writer", proposal.writer if "theirs" not in letter else ""
    )
    stated = {"person": "theirs", "type": "type", "law": "law"}
    assert set(proposal.questions) == {topic for topic, key in stated.items() if key not in letter}


@pytest.mark.parametrize("text", ["", "\n\n", "> \n>", "From:", "---- Original Message ----"])
def test_a_letter_without_words_proposes_nothing(office, text):
    proposal = propose(office.register().workspace, text)
    assert (proposal.values, list(proposal.questions)) == ([], ["person", "type", "law"])


@pytest.mark.parametrize("width", range(40, 80, 8))
def test_a_mail_that_was_wrapped_gives_the_same_values(office, width):
    numbers = {"+44 20 7946 0958", "DE89 3704 0044 0532 0130 00"}
    body = "Please erase my data. My phone is {} and my IBAN is {}, if that helps."
    letter = f"{fill(body.format(*sorted(numbers)), width)}\n\nRegards,\nTom Reyes"
    values = propose(office.register().workspace, letter).values
    assert {one.value for one in values if one.is_theirs} == {*numbers, "Tom Reyes"}


def test_the_request_holds_the_values_as_typed_with_the_letter_beside_it(office):
    values = [("name", "Ann Null"), ("name", "O'Neil: Ann #2"), ("phone", "0301234567")]
    path = write_request(office.register(), "../DSR/2", details([*values, ("email", "")]), "Hi <b>")
    matter = office.matter("../DSR/2")
    assert path == office.root / "requests/DSR-2.yaml"
    assert matter.request.people[0].typed == {
        "name": ["Ann Null", "O'Neil: Ann #2"],
        "phone": ["0301234567"],
    }
    assert matter.beside("letter.txt").read_text() == "Hi <b>"


@pytest.mark.parametrize(
    ("reference", "given", "cause"),
    [
        ("dsr-1", details(), "already"),
        ("//", details(), "give the request a reference"),
        ("A-1", details([("phone", "12")]), "phone: this is not a whole phone number"),
        ("A-1", details([("date_of_birth", "1980-01-01")]), "singles a person out"),
    ],
)
def test_a_faulty_request_is_not_written(office, reference, given, cause):
    with pytest.raises(InputError, match=cause):
        write_request(office.register(), reference, given)
    assert len(office.register().workspace.requests) == 1


def test_a_reference_stays_used_when_its_request_file_is_deleted(office):
    office.add("DSR-2")
    office.search("DSR-2").path.unlink()
    assert next_reference(office.register()) == "DSR-3"
    with pytest.raises(InputError, match="used already"):
        write_request(office.register(), "DSR-2", details())


@pytest.mark.parametrize(
    ("type", "law", "due"),
    [("correction", "gdpr", date(2026, 2, 28)), ("objection", "ccpa", date(2026, 2, 20))],
)
def test_another_right_has_its_deadline_and_is_never_searched(office, type, law, due):
    write_request(office.register(), "DSR-2", details(type=type, law=law))
    matter = office.matter("DSR-2")
    assert (matter.status, matter.due) == ("to do by hand", due)
    with pytest.raises(InputError, match="by hand"):
        search_of(matter)


def test_correcting_the_person_drops_what_was_found_and_decided_for_the_wrong_one(office):
    matter = office.search()
    decide(matter, find_record(matter, "c"), ReviewRuling("forget", "Lund", DAY))
    correct_request(office.matter(), details(type="erasure", law="gdpr"))
    assert "Okafor" not in "".join(p.read_text() for p in office.root.rglob("*") if p.is_file())
    assert "# Identity checked by phone." in office.request.read_text()
    assert office.search().selection.people[0].forget == ["d"]


def test_the_person_of_an_erasure_that_was_carried_out_cannot_be_replaced(office):
    office.search()
    with pytest.raises(InputError, match="carried out"):
        correct_request(office.run(), details(type="erasure", law="gdpr"))
