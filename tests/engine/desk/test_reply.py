import re
from datetime import date
from pathlib import Path

import pytest

from pri_engine import lang
from pri_engine.attributes import ATTRIBUTES
from pri_engine.desk.editor import editable
from pri_engine.errors import InputError
from pri_engine.request.register.review import ReviewRuling, decide, find_record
from pri_engine.request.register.steps import gather
from pri_engine.request.reply.letter import draft_reply
from pri_engine.request.reply.templates import built_in_template, template_problems
from pri_engine.request.reply.wording import languages

TODAY = date(2026, 2, 20)
FORGOTTEN = "it gave none of it back"


def test_the_letter_says_what_is_erased_held_and_open(office):
    matter = office.search()
    hold = ReviewRuling("hold", "Lund", TODAY, "We suspect fraud.", "Art. 17 (3) (e) GDPR")
    decide(matter, find_record(matter, "b"), hold)
    with pytest.raises(InputError, match="Search again"):
        draft_reply(office.matter(), TODAY)
    letter = draft_reply(office.search(), TODAY)
    for statement in (
        "Dear Maya Okafor",
        "We found 1 record to erase",
        "1 record under Art. 17 (3) (e) GDPR, to establish, exercise or defend legal claims.",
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
    assert "eras" not in letter.lower()


def test_counsel_edits_the_template_and_is_told_of_mistakes(office):
    file = editable(office.search().workspace, "templates/erasure.txt")
    text, version = file.read()
    assert file.problems(text) == []
    (problem,) = file.problems("Hello\n{{ refrence }}")
    assert (problem.place.line, problem.fix) == (2, "did you mean 'reference'?")
    file.save("Liebe {{ name }}: {{ found }}", version)
    assert draft_reply(office.matter(), TODAY) == "Liebe Maya Okafor: 1\n"


@pytest.mark.parametrize(
    "mistake",
    [
        "{% if found %}",
        "{{ name | uppr }}",
        "{{ records() }}",
        "{% for hold in holds %}{{ hold.exemtion }}{% endfor %}",
        "{% if model == 'leaks' %}{{ found + name }}{% endif %}",
        "{% include 'other.txt' %}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ records.__globals__ }}",
    ],
)
def test_a_template_with_a_mistake_is_not_saved_and_locks_nothing(office, mistake):
    office.add("DSR-2", "nobody@example.org")
    file = editable(office.search("DSR-2").workspace, "templates/erasure.txt")
    with pytest.raises(InputError, match=r"erasure\.txt:2"):
        file.save(f"Hello\n{mistake}", file.read()[1])
    assert not file.path.exists()
    office.write("templates/erasure.txt", mistake)
    assert "The search found no record" in draft_reply(office.matter("DSR-2"), TODAY)


def test_quick_checks_do_not_let_the_letter_say_that_the_model_forgot(office):
    office.settle()
    letter = draft_reply(office.run(full=False), TODAY)
    assert (FORGOTTEN in letter, "but not our full tests" in letter) == (False, True)


def test_every_caveat_reaches_the_letter_whatever_the_template(office):
    office.settle()
    caveats = [{"code": "not_tested", "count": 2, "text": "…"}, {"code": "new", "text": "Unheard."}]
    office.run(caveats=caveats)
    for template in ("", "Hello {{ name }}"):
        office.write("templates/erasure.txt", template)
        letter = draft_reply(office.matter(), TODAY)
        assert "2 details in your records could not be tested." in letter
        assert "From the test report: Unheard." in letter


def test_nothing_of_another_request_reaches_the_letter(office):
    office.add("DSR-0", more="holds: [{exemption: Art. 17(3)(b), reason: Tax audit.}]\n")
    office.settle()
    gather(office.register(), ["DSR-0", "DSR-1"], TODAY)()
    held = "On legal hold, so neither unlearned nor tested: 1 record."
    letter = draft_reply(office.run(open_points=[held]), TODAY)
    assert not re.search(r"legal hold|17\(3\)|DSR-0|What we keep", letter)
    assert "We keep 1 record under Art. 17(3)(b)" in draft_reply(office.matter("DSR-0"), TODAY)


@pytest.mark.parametrize(
    ("law", "said"),
    [
        ("gdpr", ["complain to a supervisory authority", "in court", "Art. 19"]),
        ("ccpa", ["met your request in part", "for 24 months", "for no purpose other"]),
        ("pipl", ["people's court", "except storage and safekeeping"]),
    ],
)
def test_the_letter_says_what_its_law_requires(office, law, said):
    hold = "holds: [{exemption: The law, records: [c]}]\n"
    office.request.write_text(office.request.read_text().replace("gdpr", law) + hold)
    letter = draft_reply(office.search(), TODAY)
    assert [one for one in said if one not in letter] == []
    assert ("supervisory" in letter) == (law == "gdpr")


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("de", ["31. Januar 2026", "DSGVO Art. 17", "1 Datensatz zur", "Für 2 Datensätze"]),
        ("fr", ["31 janvier 2026", "RGPD, art. 17", "2 enregistrements"]),
        ("es", ["31 de enero de 2026", "2 registros"]),
        ("zh", ["2026年1月31日", "尊敬的Maya Okafor", "2条记录"]),
    ],
)
def test_the_letter_is_in_the_persons_language(office, language, said):
    office.request.write_text(office.request.read_text() + f"language: {language}\n")
    letter = draft_reply(office.search(), TODAY)
    assert [one for one in said if one not in letter] == []
    assert not re.search(r"\b(?:the|your|We|record)\b", letter)


@pytest.mark.parametrize("language", languages())
def test_each_language_has_every_sentence_with_the_same_blanks(language):
    def blanks(table, at=()):
        if isinstance(table, dict) and set(table) - {"one", "few", "many", "other"}:
            return {k: v for key in table for k, v in blanks(table[key], (*at, key)).items()}
        return {at: set(re.findall(r"{(\w+)}", str(table)))}

    def sentences(code):
        tables = lang.tables("reply")[code]
        return blanks({k: v for k, v in tables.items() if k not in ("citations", "attributes")})

    assert sentences(language) == sentences("en")
    path = Path(f"erasure.{language}.txt")
    assert template_problems(path, built_in_template(path)) == []
    assert language == "en" or set(ATTRIBUTES) <= set(lang.tables("reply")[language]["attributes"])
