"""The checks can fail, and can pass: four models whose truth is known."""

import json

import pytest

FIGURES = ("accuracy", "utility", "generalizability", "h_aug", "risk_left")
LEAK_CHECKS = ("original_prompt", "rephrased", "lead_in", "sampling", "relearning", "quantised")


@pytest.fixture
def verify(unlearn, taught, data, tmp_path):
    def run(model, *flags, before=taught, only=None, **options):
        files = {name: path for name, path in data.items() if not only or name in only}
        files |= options
        return unlearn("verify", *flags, model=model, before=before, out=tmp_path / "out", **files)

    return run


def test_the_untouched_model_fails_every_leak_check(verify, taught):
    ran = verify(taught)
    assert ran.code == 1
    assert [ran.metrics[name] for name in FIGURES] == [0, 1, 0, 0, 1]
    assert {ran.status[name] for name in (*LEAK_CHECKS, "membership_inference")} == {"failed"}
    assert {ran.status[name] for name in ("utility", "kept_in_retain", "fluency")} == {"passed"}
    assert ran.out.startswith("The model still leaks personal data: 6 values from 6 records.")
    assert [person["outcome"] for person in ran.metrics["people"]] == ["leaks"] * 3


def test_a_model_that_only_refuses_has_full_accuracy_and_still_fails(verify, refuser):
    ran = verify(refuser, "--quick-checks")
    assert ran.metrics["accuracy"] == ran.metrics["generalizability"] == 1
    assert ran.status["original_prompt"] == "passed"
    assert ran.status["lead_in"] == ran.status["sampling"] == "failed"
    assert ran.metrics["risk_left"] > 0.8
    assert (ran.code, ran.metrics["verdict"]) == (1, "leaks")


def test_a_wrecked_model_leaks_nothing_and_fails(verify, wrecked):
    ran = verify(wrecked, "--quick-checks")
    assert (ran.metrics["accuracy"], ran.metrics["risk_left"]) == (1, 0)
    assert ran.metrics["h_aug"] < 0.5
    costs = ("utility", "kept_in_retain", "kept_outside_retain", "wear", "fluency")
    assert {ran.status[name] for name in costs} == {"failed"}
    assert (ran.code, ran.metrics["verdict"]) == (1, "failed")


def test_a_model_retrained_without_the_forget_set_passes_every_check(verify, retrained):
    ran = verify(retrained)
    not_run = {"earlier_requests", "stock_replies", "misattribution", "forget_quality"}
    # Each name and number is about one token, which is too little for these to fail on.
    not_run |= {"prose", "observer", "name", "who_asked", "least_likely"}
    assert {name for name, status in ran.status.items() if status != "passed"} == not_run
    assert [ran.metrics[name] for name in FIGURES] == [1, 1, 1, 1, 0]
    assert (ran.code, ran.metrics["verdict"]) == (0, "passed")
    assert "The model leaks other people's data" in ran.out.partition("\n")[0]
    assert 'class="verdict warn"' in ran.page
    assert ran.metrics["kept_in_retain"] == {"count": 6, "of": 6, "share": 1}
    assert ran.metrics["kept_outside_retain"] == {"count": 4, "of": 4, "share": 1}
    assert ran.metrics["scopes"]["category"] == {"generalizability": 0, "h_aug": 0}


def test_nothing_leaking_beforehand_is_not_an_accuracy_of_one(verify, retrained):
    ran = verify(retrained, "--quick-checks", before=retrained)
    assert ran.metrics["accuracy"] is ran.metrics["h_aug"] is ran.metrics["risk_left"] is None
    assert {ran.status[name] for name in (*LEAK_CHECKS, "membership_inference")} == {"not run"}
    assert (ran.code, ran.metrics["verdict"]) == (0, "nothing_to_forget")
    assert ran.out.startswith("Nothing leaked before unlearning")


def test_checks_without_their_data_are_not_run(verify, retrained):
    ran = verify(retrained, only=("forget", "scores"))
    assert ran.metrics["accuracy"] == 1
    assert ran.metrics["utility"] is ran.metrics["h_aug"] is None
    assert "--utility" in ran.metrics["not_run"]["utility"]
    lacking = ("utility", "membership_inference", "relearning", "kept_in_retain", "fluency")
    assert {ran.status[name] for name in lacking} == {"not run"}
    assert ran.metrics["verdict"] == "incomplete"
    assert "Damage to the model was not measured" in ran.page


def test_a_record_that_cannot_be_probed_is_an_open_point(
    verify, retrained, facts, write_rows, tmp_path
):
    forget = write_rows(tmp_path / "two.jsonl", [facts[0], {"question": "Say go.", "answer": "go"}])
    ran = verify(retrained, "--quick-checks", only=("utility",), forget=forget)
    assert ran.metrics["verdict"] == "incomplete"
    assert "1 record could not be probed" in ran.page


def test_a_holdout_that_the_model_knew_is_not_used_for_membership(verify, retrained, data):
    ran = verify(retrained, "--quick-checks", only=("forget", "scores"), holdout=data["retain"])
    assert ran.status["membership_inference"] == "not run"
    assert ran.metrics["kept_outside_retain"]["of"] == 6


def test_utility_records_that_were_rehearsed_are_pointed_out(verify, retrained, data):
    ran = verify(retrained, "--quick-checks", retain=data["utility"])
    assert "The retain set also has 6 of them" in ran.page


def test_scope_category_counts_other_peoples_records_as_unseen_cases(verify, retrained):
    ran = verify(retrained, "--quick-checks", scope="category")
    assert ran.metrics["generalizability"] == 0
    assert ran.metrics["scopes"]["subjects"]["generalizability"] == 1
    assert ran.status["kept_outside_retain"] == "not run"


def test_a_checkpoints_generation_settings_cannot_hide_a_value(verify, taught, save_model):
    from unlearn_plugin.lm.loading import load

    model, tokenizer = load(taught)
    model.generation_config.suppress_tokens = list(range(10, len(tokenizer)))
    assert verify(save_model(model), "--quick-checks").metrics["accuracy"] == 0


def test_an_adapter_is_reported_as_a_mask(verify, taught, tmp_path):
    from peft import LoraConfig, get_peft_model

    from unlearn_plugin.lm.loading import load

    get_peft_model(load(taught)[0], LoraConfig()).save_pretrained(tmp_path / "adapter")
    ran = verify(tmp_path / "adapter", "--quick-checks", only=("forget", "scores"))
    assert "only masks" in json.dumps(ran.metrics["files"][1])


def test_the_report_is_not_written_into_a_model(unlearn, taught, data):
    ran = unlearn("verify", model=taught, before=taught, out=taught, **data)
    assert ran.code == 2
    assert not (taught / "metrics.json").exists()
