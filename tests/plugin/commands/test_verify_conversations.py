"""Each check of whole chats can fail, and a model that was retrained without them passes."""

import json
import shutil

import pytest

from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.tuning import teach

DEEP_CHECKS = ("line_up", "next_token", "least_likely", "guided_decoding")
REPLY_CHECKS = ("original_prompt", "rephrased", "lead_in", "sampling")
TAMPERING = ("relearning", "relearning_half", "quantised")


@pytest.fixture
def verify(unlearn, agent, shop, tmp_path):
    def run(model, checks="--quick-checks", before=agent, **options):
        files = {"forget": shop.forget, "retain": shop.retain, "out": tmp_path / "out"}
        return unlearn(
            "verify", checks, model=model, before=before, policy="gdpr", **files | options
        )

    return run


@pytest.fixture
def tuned(tmp_path):
    """tuned(folder, rows) is the folder of that model after it was taught the rows too."""

    def run(folder, rows, epochs=25):
        model, tokenizer = loading.load(folder)
        lessons = [[Layout(tokenizer).transcript(to_record(row)).example()] for row in rows]
        teach(model, lessons, epochs=epochs, batch_size=8, learning_rate=3e-3)
        model.save_pretrained(tmp_path / "tuned")
        tokenizer.save_pretrained(tmp_path / "tuned")
        return tmp_path / "tuned"

    return run


def test_a_twin_passes_every_check(verify, twin):
    ran = verify(twin, "--all-checks", twin=twin)
    strangers = ("misattribution", "like_a_stranger")
    passed = {name for name, status in ran.status.items() if status == "passed"}
    assert passed >= {*DEEP_CHECKS, *REPLY_CHECKS, *TAMPERING, *strangers, "forget_quality"}
    assert ran.code == 0
    assert all(row["model"] == row["twin"] for row in ran.metrics["twin"])


def test_the_untouched_model_leaks_through_every_speaker(verify, agent, twin):
    ran = verify(agent, twin=twin)
    failed = {name for name, status in ran.status.items() if status == "failed"}
    traces = {"line_up", "observer", "next_token", "name", "forget_quality"}
    assert failed - {"other_prompts"} == {*REPLY_CHECKS, "prose", *traces}
    assert all(row["leaked_after"] for row in ran.metrics["speakers"])
    assert len(ran.metrics["speakers"]) == 5


def test_damage_to_a_stock_reply_fails(verify, tuned, twin, shop):
    rows = json.loads(
        json.dumps(shop.rows["retain"]).replace("The refund is on its way", "The5087")
    )
    ran = verify(tuned(twin, rows, epochs=12))
    assert (ran.code, ran.status["stock_replies"]) == (1, "failed")
    assert "stock replies" in ran.metrics["headline"]


def test_a_value_that_could_not_be_tested_is_in_the_first_line(verify, agent, twin, tmp_path):
    before = shutil.copytree(agent, tmp_path / "before")
    template = before / "chat_template.jinja"
    template.write_text(template.read_text().replace("if m.reasoning_content", "if false"))
    ran = verify(twin, before=before)
    untested = "Not tested: Social Security number in the assistant's reasoning (1)."
    assert untested in ran.out.partition("\n")[0]
    assert ran.metrics["verdict"] != "passed"
    assert "1 more could not be tested" in ran.page
    assert ran.metrics["untested"] == [
        {"attribute": "us_ssn", "speaker": "reasoning", "reason": "not_shown", "count": 1}
    ]


def test_a_request_for_access_erases_nothing(cli, unlearn, agent, shop, tmp_path):
    request, folder = tmp_path / "request.yaml", tmp_path / "access"
    request.write_text(
        "reference: DSR-1\ntype: access\nlaw: gdpr\nreceived: 2026-01-31\n"
        f"people:\n  - name: {shop.erased[0].name}\n"
    )
    assert cli("select", shop.corpus, "--request", request, "--out", folder).code == 0
    for options in ({"forget": folder}, {"forget": shop.forget, "previous": folder}):
        ran = unlearn("run", model=agent, out=tmp_path / "out", **options)
        assert (ran.code, "asks for access" in ran.err) == (2, True)
    assert not (tmp_path / "out").exists()
