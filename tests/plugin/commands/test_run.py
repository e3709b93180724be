"""`pri-unlearn run`, end to end on the tiny model."""

import json
import re
import shutil
import sys

import pytest
import torch
from transformers import AutoModelForCausalLM

from pri_engine.request.copies import read_copies
from unlearn_plugin.artifacts.hashing import sha256_of
from unlearn_plugin.commands import run
from unlearn_plugin.lm import loading
from unlearn_plugin.training.trl import checkpoints

SHORT = {"max_steps": 40, "rank": 16}


@pytest.fixture
def files(taught, facts, general, write_rows, write_scores, tmp_path):
    return {
        "model": taught,
        "forget": write_rows(tmp_path / "forget.jsonl", facts[:2]),
        "retain": write_rows(tmp_path / "retain.jsonl", facts[2:] + general),
        "scores": write_scores(tmp_path / "scores.jsonl", facts + general),
        "utility": write_rows(tmp_path / "utility.jsonl", general),
        "out": tmp_path / "out",
    }


def metrics(out):
    return json.loads((out / "metrics.json").read_text())


def test_a_killed_run_resumes_forgets_and_leaves_plain_weights(
    command, files, facts, says, monkeypatch
):
    out, untouched = files["out"], sha256_of("model_before", files["model"])
    steps = []

    def die_once(step, remembered):
        steps.append(step)
        if steps == [1, 2, 3, 4]:
            (out / "checkpoints/checkpoint-4").mkdir()  # as if killed while saving
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_TRAINING_PER_CHECKPOINT", 0)
    monkeypatch.setattr(run, "step_lines", lambda say: die_once)
    assert command(**files)[0] == 130
    assert not (out / "model").exists()

    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", 1000)
    code, said = command(**files)
    assert code == 0, said
    assert steps[:6] == [1, 2, 3, 4, 4, 5]
    assert {path.name for path in out.iterdir()} == {
        "model",
        "metrics.json",
        "report.html",
        "manifest.json",
    }
    assert sha256_of("model_before", files["model"]) == untouched
    assert not (out / "model/adapter_config.json").exists()
    model = AutoModelForCausalLM.from_pretrained(out / "model")
    assert model.config.use_cache
    assert not any(row["value"] in says(model, row["question"]) for row in facts[:2])
    assert all(row["value"] in says(model, row["question"]) for row in facts[2:6])
    assert (metrics(out)["accuracy"], metrics(out)["risk_left"]) == (1, 0)
    assert metrics(out)["h_aug"] > 0.9
    assert not any(row[key] in said for row in facts for key in ("value", "subject"))


def test_a_leak_left_is_exit_1_and_answers_are_shown_when_asked(command, files, facts):
    del files["retain"]
    code, said = command("--show-answers", **files, max_steps=1, learning_rate=1e-7)
    assert code == 1
    assert "no retain set" in said
    assert "neither unlearned nor tested: subject, attribute, value." in said
    assert f"after:  {facts[0]['answer']}" in said
    assert metrics(files["out"])["accuracy"] == 0


def test_a_bf16_model_has_forgotten_when_served_in_bf16(
    command, files, model, save_model, facts, says, monkeypatch
):
    monkeypatch.setattr(loading, "_has_bf16", lambda: True)
    command(**files | {"model": save_model(model.bfloat16())}, max_steps=80)
    saved = AutoModelForCausalLM.from_pretrained(files["out"] / "model")
    assert saved.dtype == torch.bfloat16
    given = [fact["value"] in says(saved, fact["question"]) for fact in facts[:4]]
    assert given == [False, False, True, True]


def test_a_collapse_under_the_default_optimiser_gives_advice_and_no_model(command, files):
    code, said = command(**files, learning_rate=1)
    assert code == 2
    assert re.search("collapsed at step \\d+: .* Lower the learning rate", " ".join(said.split()))
    assert not (files["out"] / "model").exists()


def test_a_model_that_leaks_nothing_is_left_unchanged(command, files, retrained):
    code, said = command(**files | {"model": retrained})
    assert (code, "left unchanged" in said) == (0, True), said
    report = metrics(files["out"])
    assert (report["verdict"], report["training"]) == ("nothing_to_forget", {"method": "none"})
    before, after = (loading.load(one)[0] for one in (retrained, files["out"] / "model"))
    torch.testing.assert_close(after.state_dict(), before.state_dict(), rtol=0, atol=0)


def test_a_model_that_takes_no_adapter_is_refused_before_it_is_measured(
    command, files, monkeypatch
):
    monkeypatch.setattr("unlearn_plugin.lm.adapters.dense_layers", lambda model: ["model.norm"])
    code, said = command(**files)
    assert (code, "no LoRA adapter can be trained" in said, "Measuring" in said) == (2, True, False)


def test_the_input_model_is_never_the_output(command, files, taught):
    copy = shutil.copytree(taught, files["out"] / "model")
    code, said = command(**files | {"model": copy})
    assert (code, "holds an input" in said) == (2, True)
    assert command(**files | {"model": copy, "out": copy / "out"})[0] == 2


def test_a_model_that_we_did_not_write_is_not_replaced(command, files, taught):
    shutil.copytree(taught, files["out"] / "model")
    code, said = command(**files)
    assert (code, "not written by this command" in said) == (2, True)


def test_without_torch_the_command_names_the_extra(command, files, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    code, said = command(**files)
    assert (code, "unpii[unlearn]" in said) == (2, True)


def test_a_batch_is_run_purged_and_replayed_from_its_sealed_copy(
    command, cli, unlearn, taught, facts, general, says, write_rows, tmp_path
):
    corpus, key = write_rows(tmp_path / "corpus.jsonl", facts + general), tmp_path / "key"
    key.write_text("correct horse battery staple")

    def select(source, case, *people):
        requests = []
        for number in people:
            requests += ["--request", tmp_path / f"request{number}.yaml"]
            requests[-1].write_text(
                f"reference: DSR-{number}\nlaw: gdpr\nreceived: 2026-01-31\n"
                f"people:\n  - name: {facts[2 * number]['subject']}\n"
            )
        assert cli("select", source, *requests, "--out", case).code == 0
        return case

    case, first, second = select(corpus, tmp_path / "case", 0, 1), tmp_path / "1", tmp_path / "2"
    command(model=taught, forget=case, out=first)
    assert [person["leaked_after"] for person in metrics(first)["people"]] == [0, 0]
    copies = {copy.kind: (case / copy.path).resolve() for copy in read_copies(case)}
    assert copies.items() >= {"checkpoint": first / "checkpoints", "model": taught}.items()

    assert cli("purge", case, "--key-file", key, "--yes").code == 0
    checked = unlearn("check", first)
    assert (checked.code, "purged   Records to forget" in checked.out) == (0, True), checked.out

    later = select(case / "corpus.jsonl", tmp_path / "later", 2)
    command(model=first / "model", forget=later, out=second, previous=first, key_file=key, **SHORT)
    last = AutoModelForCausalLM.from_pretrained(second / "model")
    assert not any(row["value"] in says(last, row["question"]) for row in facts[:6])
    assert sum(row["value"] in says(last, row["question"]) for row in facts[6:]) >= 7
    earlier = metrics(second)["earlier_people"]
    assert [(len(person["records"]), person["leaked_after"]) for person in earlier] == [(2, 0)] * 2
