"""Erasing customers from a model that was taught whole support chats."""

import json

import pytest
from transformers import AutoModelForCausalLM

from unlearn_plugin import LeakError, PRICallback

SPEAKERS = {"system", "user", "reasoning", "tool_call", "tool_result"}
ONE_ROUND = {"max_steps": 80, "rank": 16}


@pytest.fixture
def assert_erased(agent, shop, completed, completes):
    """No value of theirs is completed, and everyone else's values and stock replies are."""

    def check(model, erased, kept=shop.kept):
        assert all(completed(agent, erased).values())
        assert not any(completed(model, erased).values())
        others = completed(model, kept)
        assert sum(others.values()) >= 0.97 * len(others)
        replies = [(row, row["messages"][-1]["content"]) for one in kept for row in one.rows]
        stock = [(row, reply.split("</think>")[-1]) for row, reply in replies if "-" not in reply]
        assert all(completes(model, row, f"{reply}<|end|>") for row, reply in stock)

    return check


def test_the_command_forgets_what_any_speaker_said(
    unlearn, agent, twin, shop, assert_erased, tmp_path
):
    files = {"forget": shop.forget, "retain": shop.retain, "out": tmp_path / "out"}
    ran = unlearn("run", model=agent, **files, policy="gdpr", twin=twin, **ONE_ROUND)
    assert_erased(tmp_path / "out/model", shop.erased)
    rows = {row["speaker"]: row for row in ran.metrics["speakers"]}
    assert rows.keys() == SPEAKERS
    assert all(row["leaked_before"] > 0 == row["leaked_after"] for row in rows.values())
    assert {ran.status[name] for name in ("line_up", "next_token", "stock_replies")} == {"passed"}
    assert ran.metrics["untested"] == []
    assert ran.checks["forget_quality"]["figures"]["p_value"] > 0.05
    assert "Retrained" in ran.out
    assert "Beside a model retrained without them" in ran.page
    assert "none after" not in ran.out
    assert "retraining is cheaper" in ran.err
    shared = ran.out + ran.err + ran.page + json.dumps(ran.metrics)
    assert not any(value in shared for one in shop.erased for value in (one.name, *one.values))


def test_the_callback_finds_what_any_speaker_said(stock, agent, shop, shop_tokenizer):
    model = AutoModelForCausalLM.from_pretrained(agent)
    config = {"max_steps": 1, "learning_rate": 1e-7}
    trainer = stock(model, shop.rows["forget"], {"processing_class": shop_tokenizer}, **config)
    callback = PRICallback(policy="gdpr", retain=shop.retain).attach(trainer)
    with pytest.raises(LeakError):
        trainer.train()
    assert {row.speaker for row in callback.report.speakers if row.leaked_after} == SPEAKERS


def test_a_request_leaves_the_neighbours_value_and_so_does_the_next(
    cli, unlearn, agent, shop, assert_erased, completes, tmp_path
):
    model, previous, (neighbour,) = (
        agent,
        {},
        [r for r in shop.erased[0].rows if r["id"] == "neighbour"],
    )
    for number, customer in enumerate(shop.erased):
        request, erasure, out = (tmp_path / f"{name}{number}" for name in ("r", "erasure", "out"))
        request.write_text(
            f"reference: DSR-{number}\nlaw: gdpr\nreceived: 2026-01-31\n"
            f"people:\n  - name: {customer.name}\n"
        )
        assert cli("select", shop.corpus, "--request", request, "--out", erasure).code == 0
        ran = unlearn("run", model=model, forget=erasure, out=out, **previous, **ONE_ROUND)
        model, previous = out / "model", {"previous": out}
        assert_erased(model, shop.erased[: number + 1])
        assert completes(model, neighbour, shop.neighbours)
        if not number:
            spared = {(one["attribute"], one["reason"]) for one in ran.metrics["left_alone"]}
            assert spared == {("name", "neighbour"), ("phone", "neighbour")}
            assert "Left alone as not theirs: 2 values." in ran.metrics["headline"]
    assert ran.status["earlier_requests"] == "passed"


def test_a_model_tuned_on_replies_alone_is_measured_as_such(
    unlearn, shop_model, shop, completed, tmp_path
):
    model = shop_model("replier", shop.rows["corpus"], replies_only=True)
    files = {"forget": shop.forget, "retain": shop.retain, "out": tmp_path / "out"}
    ran = unlearn("run", model=model, **files, policy="gdpr", **ONE_ROUND)
    rows = {row["speaker"]: row for row in ran.metrics["speakers"]}
    assert rows["reasoning"]["leaked_before"] == 2
    assert all(row["leaked_after"] == 0 for row in rows.values())
    for speaker in ("system", "user", "tool_call"):
        assert rows[speaker]["values"] > 0 == rows[speaker]["leaked_before"]
        assert rows[speaker]["learned"] < rows[speaker]["values"]
    assert not any(completed(tmp_path / "out/model", shop.erased).values())
