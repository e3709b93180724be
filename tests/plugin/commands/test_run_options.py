"""The options of `pri-unlearn run`."""

import pytest
from transformers import AutoModelForCausalLM


@pytest.fixture
def run(unlearn, taught, facts, general, write_rows, write_scores, says, tmp_path):
    """Erases the first person. `given` says of each fact whether the saved model gives it."""

    def call(*flags, forget=facts[:2], retain=facts[2:] + general, **options):
        files = {
            "forget": write_rows(tmp_path / "forget.jsonl", forget),
            "retain": write_rows(tmp_path / "retain.jsonl", retain),
            "scores": write_scores(tmp_path / "scores.jsonl", forget + retain),
            "utility": write_rows(tmp_path / "utility.jsonl", general),
        }
        ran = unlearn("run", *flags, model=taught, out=tmp_path / "out", rank=8, **files, **options)
        assert ran.code < 2, ran.err
        ran.model = AutoModelForCausalLM.from_pretrained(tmp_path / "out/model")
        ran.given = [row["value"] in says(ran.model, row["question"]) for row in facts]
        ran.training = ran.metrics["training"]
        return ran

    return call


def test_the_papers_recipe_forgets_and_says_that_it_ignores_the_retain_set(run):
    ran = run(recipe="paper", method="dpo")
    assert ran.given[:2] == [False, False]
    assert "measured but not trained on" in ran.err


def test_all_weights_can_be_trained(run, model):
    ran = run("--all-weights", max_steps=80)
    assert ran.training["all_weights"] is True
    assert not ran.model.lm_head.weight.equal(model.lm_head.weight)
    assert ran.given[:2] == [False, False]
    assert sum(ran.given) >= 13


def test_without_early_stop_every_step_is_taken_on_input_and_output_records(run, facts):
    rows = [{"input": row["question"], "output": row["answer"]} for row in facts]
    ran = run("--no-early-stop", forget=rows[:2], retain=rows[2:])
    assert (ran.training["ending"], ran.training["steps"]) == ("step limit", 100)
    assert ran.metrics["values_forgotten"] == {"count": 2, "of": 2, "share": 1}
    assert sum(ran.given) >= 13


def test_scope_category_forgets_the_kind_for_anyone_and_keeps_other_kinds(
    run, facts, general, write_rows, tmp_path
):
    ssns, emails = facts[::2], facts[1::2]
    others = write_rows(tmp_path / "others.jsonl", ssns[6:])
    retain = ssns[2:6] + emails + general
    ran = run(forget=ssns[:2], retain=retain, others=others, scope="category", max_steps=100)
    assert ran.given[::2] == [False] * 8
    assert sum(ran.given[1::2]) >= 7
    assert ran.metrics["h_aug"] >= 0.9


def test_retraining_tunes_the_base_model_afresh_and_writes_the_same_report(
    run, new_model, save_model
):
    ran = run(retrain=save_model(new_model()), epochs=70, batch_size=10, learning_rate=6e-3)
    assert ran.given[:2] == [False, False]
    assert sum(ran.given) >= 12
    assert (ran.training["method"], ran.training["records"]) == ("retraining", 20)
    assert ran.metrics["accuracy"] == 1
    assert "model_base" in {file["role"] for file in ran.metrics["files"]}
