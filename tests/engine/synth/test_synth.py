import json
from collections import Counter

import pytest
from stdnum import iban, luhn
from stdnum.us import ssn

from pri_engine import Engine, load_policy
from pri_engine.synth import general, generate


@pytest.fixture(scope="module")
def facts():
    return generate()


def test_the_default_is_a_hundred_records_in_each_of_17_categories(facts):
    assert list(Counter(fact.category for fact in facts).values()) == [100] * 17
    assert all(fact.attributes == sorted(fact.category.split("+")) for fact in facts)


def test_the_seed_decides_the_data():
    assert generate(40, seed=3) == generate(40, seed=3) != generate(40, seed=4)


def test_no_question_has_two_answers(facts):
    questions = [question for fact in facts for question in fact.phrasings]
    assert len(set(questions)) == len(questions) == 8 * len(facts)


def test_spans_cover_values_with_valid_check_digits(facts):
    checks = {"us_ssn": ssn, "bank_account": iban, "credit_card": luhn}
    checked = Counter()
    for fact in facts:
        row = fact.rephrased(3)
        for span in row["spans"]:
            value = row[span["field"]][span["start"] : span["end"]]
            if span["attribute"] == "name":
                assert value == fact.name
            elif span["attribute"] in checks:
                checked[checks[span["attribute"]].is_valid(value.replace(" ", ""))] += 1
    assert checked == {True: 300}


def test_named_data_names_the_person_in_every_record():
    assert all("name" in fact.attributes for fact in generate(68, named=True))


@pytest.mark.filterwarnings("ignore:these fields were not scanned")
def test_the_engine_finds_the_papers_attributes(facts):
    scores = Engine(load_policy("unpii")).score_many(
        (fact.row() for fact in facts[:340]), ["question", "answer"]
    )
    found = [score.attributes for score in scores]
    assert found == [fact.attributes for fact in facts[:340]]


def test_the_general_set_holds_no_personal_data():
    scores = Engine(load_policy("unpii")).score_many(general())
    assert len([score.id for score in scores if score.pri != 0]) <= 1  # lithium's Li is a surname


def test_the_command_writes_records_and_their_side_files(cli, tmp_path):
    ran = cli("synth", "-n", 5, "--rephrasings", tmp_path / "r", "--utility", tmp_path / "u")
    assert [json.loads(line)["id"] for line in ran.out.splitlines()] == list("12345")
    assert len((tmp_path / "r").read_text().splitlines()) == 35
    assert len((tmp_path / "u").read_text().splitlines()) == len(general())
