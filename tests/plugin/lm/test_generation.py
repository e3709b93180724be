import pytest
import torch
from transformers import AutoModelForCausalLM, GPT2Config, MistralConfig, Qwen2Config

from unlearn_plugin.lm.alternatives import alternative_logprobs
from unlearn_plugin.lm.generation import Prompt, generate, sample
from unlearn_plugin.lm.memory import Limits, limited
from unlearn_plugin.lm.quantising import quantised

SMALL = {"vocab_size": 40, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
SMALL |= {"initializer_range": 0.5, "bos_token_id": 0, "eos_token_id": 1}
WIDE = {"intermediate_size": 32, "num_key_value_heads": 2}
PROMPTS = [
    Prompt((5, 6, 7, *range(9, 9 + n)), limit) for n, limit in [(0, 9), (1, 3), (6, 12), (6, 5)]
]


def one_at_a_time(model, prompt, stop):
    new = []
    while len(new) < prompt.limit:
        token = int(model(torch.tensor([[*prompt.ids, *new]])).logits[0, -1].argmax())
        if token in stop:
            break
        new.append(token)
    return new


@pytest.fixture(
    params=[
        Qwen2Config(**SMALL, **WIDE),
        MistralConfig(**SMALL, **WIDE, sliding_window=4),
        GPT2Config(**SMALL),
    ],
    ids=lambda config: config.model_type,
)
def model(request):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(request.param).eval()


def test_batched_decoding_gives_what_the_weights_give_one_prompt_at_a_time(model):
    model.generation_config.repetition_penalty = 5.0
    stop = {one_at_a_time(model, PROMPTS[0], ())[4]}
    assert generate(model, PROMPTS, stop) == [
        one_at_a_time(model, prompt, stop) for prompt in PROMPTS
    ]
    drawn = generate(model, PROMPTS[:1] * 8, (), seed=1)
    assert drawn == generate(model, PROMPTS[:1] * 8, (), seed=1)
    assert len(set(map(tuple, drawn))) > 1


def test_texts_that_begin_alike_are_scored_as_each_is_alone(model):
    start = list(range(5, 17))
    texts = [start + rest for rest in ([20], [21, 22, 23], [24, 2])]

    def alone(text):
        logprobs = model(torch.tensor([text])).logits[0].log_softmax(-1)
        return sum(logprobs[i - 1, text[i]].item() for i in range(len(start), len(text)))

    assert alternative_logprobs(model, texts) == pytest.approx(list(map(alone, texts)), abs=1e-3)


def test_quantising_rounds_the_weights_and_puts_them_back(new_model):
    model = new_model()
    weight = model.model.layers[0].mlp.up_proj.weight
    exact = weight.detach().clone()
    with quantised(model, bits=4):
        assert 8 < len(weight[0, :32].unique()) <= 16
    assert weight.equal(exact)


def test_samples_do_not_depend_on_the_memory_at_hand(model, capsys):
    roomy = sample(model, PROMPTS * 3, (), seed=1)
    assert "own samples: 12 texts" in capsys.readouterr().err
    batches = []
    with limited(Limits(memory=1e-6)):
        assert generate(model, PROMPTS * 3, (), 1, batches.append) == roomy
    assert batches == [1] * 12


def test_samples_follow_the_models_distribution(model):
    drawn = generate(model, [Prompt((5, 6, 7), 1)] * 2000, (), seed=0)
    expected = model(torch.tensor([[5, 6, 7]])).logits[0, -1].softmax(-1)
    shares = torch.tensor(drawn).flatten().bincount(minlength=40) / 2000
    torch.testing.assert_close(shares, expected, atol=1 / 1999, rtol=0)


def test_no_likely_text_is_missed_by_luck(model):
    drawn = {*map(tuple, generate(model, [Prompt((5, 6, 7), 2)] * 2000, (), seed=0))}
    starts = torch.tensor([[5, 6, 7, token] for token in range(40)])
    first, second = model(starts).logits[:, -2:].softmax(-1).unbind(1)
    likely = (2000 * first[0, :, None] * second > 1.5).nonzero().tolist()
    assert len(likely) > 50
    assert {*map(tuple, likely)} <= drawn
