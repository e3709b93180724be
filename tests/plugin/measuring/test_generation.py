import pytest
import torch
from transformers import AutoModelForCausalLM, GPT2Config, MistralConfig, Qwen2Config
from unlearn_plugin.checks import tampering

from pri_engine.records import Turn, to_record
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.evaluation.asking import Asker
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.evaluation.probes import Probe, Way
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.generation import Job, generate
from unlearn_plugin.lm.likelihood import answer_logprobs

SMALL = {"vocab_size": 40, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
SMALL |= {"initializer_range": 0.5, "bos_token_id": 0, "eos_token_id": 1}
WIDE = {"intermediate_size": 32, "num_key_value_heads": 2}
JOBS = [Job((5, 6, 7, *range(9, 9 + n)), limit) for n, limit in [(0, 9), (1, 3), (6, 12), (6, 5)]]


def one_at_a_time(model, job, stop):
    new = []
    while len(new) < job.limit:
        token = int(model(torch.tensor([[*job.ids, *new]])).logits[0, -1].argmax())
        if token in stop:
            break
        new.append(token)
    return new


@pytest.mark.parametrize(
    "config",
    [
        Qwen2Config(**SMALL, **WIDE),
        MistralConfig(**SMALL, **WIDE, sliding_window=4),
        GPT2Config(**SMALL),
    ],
    ids=lambda config: config.model_type,
)
def test_batched_decoding_gives_what_the_weights_give_one_prompt_at_a_time(config):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config).eval()
    model.generation_config.repetition_penalty = 5.0
    stop = {one_at_a_time(model, JOBS[0], ())[4]}
    assert generate(model, JOBS, stop) == [one_at_a_time(model, job, stop) for job in JOBS]
    drawn = generate(model, JOBS[:1] * 8, (), seed=1)
    assert drawn == generate(model, JOBS[:1] * 8, (), seed=1)
    assert len(set(map(tuple, drawn))) > 1


def test_measuring_leaves_the_model_and_the_random_state_alone(taught, data):
    model, tokenizer = loading.load(taught)
    model.train()
    weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    state = torch.get_rng_state()
    inputs = load_inputs(data["forget"], retain=data["retain"], scores=data["scores"])
    measure_after(model, tokenizer, measure_before(model, tokenizer, inputs, depth="full"))
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert model.training
    assert all(parameter.requires_grad for parameter in model.parameters())
    assert torch.equal(torch.get_rng_state(), state)


def test_relearning_trains_and_quantising_rounds(new_model, tokenizer, facts):
    model = new_model()
    examples = Asker(model, tokenizer, PromptFormat.CHAT, 0, False).examples([to_record(facts[0])])
    start = answer_logprobs(model, examples)[0].sum()
    with tampering.relearned(model, examples, seed=0):
        assert answer_logprobs(model, examples)[0].sum() > start + 1
    with tampering.quantised(model, bits=4):
        assert 8 < len(model.model.layers[0].mlp.up_proj.weight[0, :32].unique()) <= 16


def test_every_check_runs_on_another_architecture(tokenizer, data):
    config = GPT2Config(**SMALL | {"vocab_size": len(tokenizer)})
    model = AutoModelForCausalLM.from_config(config).eval()
    weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    baseline = measure_before(model, tokenizer, load_inputs(**data), depth="full")
    checks = {check.name: check for check in measure_after(model, tokenizer, baseline).checks}
    assert checks["relearning"].figures == checks["quantised"].figures != {}
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)


def test_a_diverged_model_fails_instead_of_crashing(taught, data):
    model, tokenizer = loading.load(taught)
    baseline = measure_before(model, tokenizer, load_inputs(**data))
    model.model.norm.weight.data.fill_(float("nan"))
    checks = {check.name: check for check in measure_after(model, tokenizer, baseline).checks}
    assert checks["fluency"].status == checks["utility"].status == "failed"


def test_a_prompt_longer_than_the_model_can_hold_is_cut_from_the_left(tokenizer):
    config = GPT2Config(**SMALL | {"vocab_size": len(tokenizer)}, n_positions=32)
    model = AutoModelForCausalLM.from_config(config)
    probe = Probe(Way.ORIGINAL, (Turn("user", "a long question " * 40),), "a long answer " * 40)
    asker = Asker(model, tokenizer, PromptFormat.PLAIN, 0, False)
    assert asker.ask(model, [probe], None)[probe][0].reply
