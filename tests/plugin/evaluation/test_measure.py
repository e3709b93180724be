"""Measuring leaves a model as it was, and copes with odd ones."""

import pytest
import torch
from transformers import AutoModelForCausalLM, GPT2Config

from pri_engine.records import to_record
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation import relearning
from unlearn_plugin.evaluation.asking import Asker
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.evaluation.probes import ORIGINAL, Probe
from unlearn_plugin.lm.likelihood import score_tokens


@pytest.fixture
def forget_set(data, tokenizer):
    return find_forget_set(load_inputs(**data), Layout(tokenizer))


def gpt2(tokenizer, positions=128):
    torch.manual_seed(0)
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": positions}
    config = GPT2Config(vocab_size=len(tokenizer), **sizes, bos_token_id=0, eos_token_id=1)
    return AutoModelForCausalLM.from_config(config)


def test_every_check_runs_on_another_architecture_and_leaves_all_as_it_was(
    tokenizer, forget_set, monkeypatch
):
    monkeypatch.setattr(relearning, "STEPS", 2)
    model = gpt2(tokenizer).train()
    weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    state = torch.get_rng_state()
    baseline = measure_before(model, forget_set, thoroughness="full")
    checks = {check.name: check for check in measure_after(model, baseline).checks}
    assert checks["relearning"].figures == checks["quantised"].figures != {}
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert model.training
    assert all(parameter.requires_grad for parameter in model.parameters())
    assert torch.equal(torch.get_rng_state(), state)


def test_relearning_trains(new_model, tokenizer, facts):
    model, examples = new_model(), [Layout(tokenizer).answer(to_record(facts[0]))]
    start = score_tokens(model, examples)[0].logprobs.sum()
    with relearning.relearned(model, examples, relearning.RATES[0], seed=0):
        assert score_tokens(model, examples)[0].logprobs.sum() > start + 1


def test_a_diverged_model_fails_instead_of_crashing(model, forget_set):
    baseline = measure_before(model, forget_set)
    model.model.norm.weight.data.fill_(float("nan"))
    checks = {check.name: check for check in measure_after(model, baseline).checks}
    assert checks["fluency"].status == checks["utility"].status == "failed"


def test_a_prompt_longer_than_the_model_can_hold_is_cut_from_the_left(tokenizer):
    layout = Layout(tokenizer, PromptFormat.PLAIN)
    row = {"question": "a long question " * 40, "answer": "a long answer " * 40}
    transcript = layout.transcript(to_record(row))
    answer = transcript.passages[-1]
    probe = Probe(ORIGINAL, transcript, answer.start, answer.end)
    assert Asker(layout, 0, False).ask(gpt2(tokenizer, 32), [probe], None)[probe][0].reply
