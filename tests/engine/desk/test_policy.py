import pytest

from pri_engine.desk import trying
from pri_engine.desk.editor import Unconfirmed, editable
from pri_engine.errors import InputError
from pri_engine.policy.authoring.editing import add_identifier
from pri_engine.request.register.files import Conflict

POLICY = "extends: ../house.yaml  # ours\n"
STRICTER = POLICY + "rules:\n  mail:\n    when: [email]\n    minimum: 0.95\n    cite: Ours, 4\n"


@pytest.fixture
def file(office):
    office.write("../house.yaml", "extends: gdpr\n")
    office.write("policy.yaml", POLICY)
    office.write(
        "policy.test.yaml",
        "cases:\n  - {name: Mail, attributes: [email], expect: {at_most: 0.9}}\n",
    )
    return editable(office.register().workspace, "policy.yaml")


def test_a_mistake_is_placed_at_its_line_and_is_not_saved(file):
    text = STRICTER.replace("[email]", "[emial]")
    (problem,) = file.problems(text)
    assert (problem.place.file, problem.place.line) == (str(file.path), 4)
    with pytest.raises(InputError):
        file.save(text, file.read()[1])
    assert file.path.read_text() == POLICY
    assert not list(file.path.parent.glob(".draft*"))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (STRICTER, "“Mail” fails"),
        ("name: policy\n", "no longer extends"),
        (POLICY + "name: new\n", "to new"),
    ],
)
def test_a_surprising_policy_is_saved_only_once_that_is_confirmed(file, text, warning):
    with pytest.raises(Unconfirmed, match=warning) as asked:
        file.save(text, file.read()[1])
    assert file.path.read_text() == POLICY
    file.save(text, file.read()[1], asked.value.version)
    assert file.path.read_text() == text


def test_the_three_laws_score_the_companys_own_identifier(file):
    text = add_identifier(file.path, POLICY, "Customer number", ["KD-######"])
    table = file.table(text)
    assert table.rows[0].attribute == "customer_number"
    assert not trying.compare_laws("客户KD-004217的订单")["pipl"].classes
    trials = trying.compare_laws("客户KD-004217的订单", table.policy)
    assert [list(trial.classes) for trial in trials.values()] == [["customer_number"]] * 3
    assert trials["gdpr"].explanation.pri == pytest.approx(table.rows[0].pri, abs=1e-6)


def test_an_edit_made_elsewhere_is_not_overwritten_unseen(file):
    _, version = file.read()
    file.path.write_text(POLICY + "# by hand\n")
    with pytest.raises(Conflict) as conflict:
        file.save(POLICY + "# mine\n", version)
    assert "-# by hand" in conflict.value.difference
    file.save(POLICY + "# mine\n", conflict.value.version)
    assert file.path.read_text() == POLICY + "# mine\n"


def test_an_unsaved_policy_is_tested_and_previewed(office, file):
    assert not trying.run_tests(file.path, POLICY)[0].failures
    assert "expected at most 0.9" in trying.run_tests(file.path, STRICTER)[0].failures[0]
    effect = trying.effect_of(file.path, STRICTER, office.source, lambda _: None)
    assert [move.id for move in effect.records.moves] == ["a", "d"]
    assert [change.path for change in effect.changes] == [("rules", "mail")]


def test_the_laws_class_one_text_differently():
    laws = trying.compare_laws("My SSN is 536-22-1487.")
    assert [p.text for p in laws["gdpr"].pieces if p.kind == "match"] == ["536-22-1487"]
    assert "Art. 87" in laws["gdpr"].classes["us_ssn"][1]
    assert "(ae)(1)(A)" in laws["ccpa"].classes["us_ssn"][1]


@pytest.mark.parametrize("name", ["../house.yaml", "../corpus.jsonl", "requests/../../house.yaml"])
def test_only_the_desks_own_files_can_be_edited(file, name):
    with pytest.raises(InputError):
        editable(file.workspace, name)
