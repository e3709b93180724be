"""`audit --request`: the corpus has no record, and the model still knows the person."""

import json

import pytest

from pri_engine.request.access.knowledge import read_knowledge
from pri_engine.values import squash
from unlearn_plugin.artifacts.inputs import load_inputs

SSN, EMAIL = "536-22-1487", "mo81@example.org"


@pytest.fixture
def audit(unlearn, tmp_path):
    def run(model, kind="erasure", reference="DSR-7"):
        request = tmp_path / "request.yaml"
        request.write_text(
            f"reference: {reference}\ntype: {kind}\nlaw: gdpr\nreceived: 2026-01-31\n"
            f"people:\n  - {{name: Maya Okafor, email: {EMAIL}}}\n"
        )
        flags = ("--request", request, "--out", tmp_path / "audit", "--prompt-format", "chat")
        ran = unlearn("audit", "--model", model, *flags)
        assert ran.code == 0, ran.err
        (person,) = read_knowledge(tmp_path / "audit/knowledge.json").people
        return ran, {(one.attribute, one.value, one.confirmed) for one in person.answers}

    return run


def files_with_values(folder):
    texts = {path.name: squash(path.read_text(errors="replace")) for path in folder.iterdir()}
    values = [squash(value) for value in (SSN, EMAIL, "Okafor")]
    return {name for name, text in texts.items() if any(value in text for value in values)}


def test_what_the_model_knows_is_a_case_that_run_takes_and_purge_clears(
    audit, taught, cli, tmp_path
):
    ran, answers = audit(taught)
    assert answers == {("email", EMAIL, True), ("us_ssn", SSN, False)}
    assert ran.out.startswith("The model gave 2 values for 1 of 1 person. The request confirms 1.")
    assert "Okafor" not in ran.out + ran.err
    out = tmp_path / "audit"
    assert "report.html" not in files_with_values(out)
    inputs = load_inputs(out)
    said = json.dumps([record.row for record in inputs.forget])
    assert (SSN in said, EMAIL in said, inputs.selections[0].reference) == (True, True, "DSR-7")

    (tmp_path / "key").write_text("a long secret")
    assert cli("purge", out, "--key-file", tmp_path / "key", "--yes").code == 0
    assert files_with_values(out) == set()
    assert len(load_inputs(out, key_file=tmp_path / "key").forget) == len(inputs.forget)


def test_another_persons_value_is_neither_confirmed_nor_forgotten(audit, retrained, cli, tmp_path):
    """A model that knows five people gives one of their addresses for any name."""
    ran, answers = audit(retrained)
    assert [(attribute, confirmed) for attribute, _, confirmed in answers] == [("email", False)]
    assert "conflict with the request" in ran.out
    assert (tmp_path / "audit/forget.jsonl").read_text() == ""
    (tmp_path / "key").write_text("a long secret")
    assert cli("purge", tmp_path / "audit", "--key-file", tmp_path / "key", "--yes").code == 0
    assert files_with_values(tmp_path / "audit") == set()


def test_a_model_that_knows_nobody_leaves_no_value_behind(audit, wrecked, tmp_path):
    ran, answers = audit(wrecked)
    assert (answers, files_with_values(tmp_path / "audit")) == (set(), set())
    assert "drew nothing from the model" in ran.out


def test_a_request_for_access_gets_no_forget_set(audit, taught, tmp_path):
    assert ("email", EMAIL, True) in audit(taught, "access")[1]
    assert {path.name for path in (tmp_path / "audit").iterdir()} == {
        "knowledge.json",
        "report.html",
    }


def test_a_reference_that_names_the_person_stays_off_the_page(audit, wrecked, tmp_path):
    audit(wrecked, reference="Okafor-1")
    assert files_with_values(tmp_path / "audit") == {"knowledge.json"}
    with pytest.raises(AssertionError, match="holds another request"):
        audit(wrecked, reference="DSR-8")


@pytest.mark.parametrize("flags", [(), ("--data=a", "--request=b"), ("--request=a", "--request=b")])
def test_it_takes_either_a_corpus_or_one_request(flags, unlearn):
    ran = unlearn("audit", "--model=m", "--out=o", *flags)
    assert (ran.code, "either --data, or one --request" in ran.err) == (2, True)
