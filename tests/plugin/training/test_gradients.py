"""The callback against a plain loss that shares no code with it."""

import copy

import pytest
import torch
import trl.trainer.utils
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from torch.nn.functional import logsigmoid
from transformers import AutoModelForCausalLM, GPT2Config, LlamaConfig, TrainerCallback

from unlearn_plugin import PRICallback

PRIS = [0.05, 0.9, 0.4, 0.0, 1.0, 0.65, 0.2]


def logprob(model, tokenizer, question, answer):
    """Sum and count over the answer's tokens and its end-of-text token."""
    prompt = tokenizer.encode(f"<|user|>\n{question}<|end|>\n<|assistant|>\n")
    ids = torch.tensor(prompt + tokenizer.encode(answer + "<|end|>"))
    everything = model(input_ids=ids[None]).logits[0, :-1].log_softmax(-1)
    counted = everything[range(len(ids) - 1), ids[1:]][len(prompt) - 1 :]
    return counted.sum(), len(counted)


def plain_loss(method, model, before, tokenizer, rows, pris):
    def delta(row, answer):
        now, then = (logprob(m, tokenizer, row["question"], answer)[0] for m in (model, before))
        return now - then.detach()

    def loss(row):
        total, count = logprob(model, tokenizer, row["question"], row["answer"])
        if method == "ga":
            return total
        if method == "simnpo":
            return -2 / 2.5 * logsigmoid(-2.5 * total / count)
        preferred = delta(row, "No.") if method == "dpo" else 0
        return -2 / 0.1 * logsigmoid(0.1 * preferred - 0.1 * delta(row, row["answer"]))

    return sum((1 + pri) * loss(row) for row, pri in zip(rows, pris, strict=True)) / len(rows)


class Recorder(TrainerCallback):
    """Each step's weights and gradients."""

    def __init__(self):
        self.steps = []

    def on_pre_optimizer_step(self, args, state, control, model, **kwargs):
        trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        weights = {name: p.detach().clone() for name, p in trained.items()}
        self.steps.append((weights, torch.cat([p.grad.flatten() for p in trained.values()])))


def assert_matches_plain_loss(trainer, method, before, tokenizer, steps):
    """`steps` holds each step's rows and PRIs."""
    recorder = Recorder()
    trainer.add_callback(recorder)
    trainer.train()
    logged = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    model = trainer.model.eval()
    for (weights, gradient), step, loss in zip(recorder.steps, steps, logged, strict=True):
        model.load_state_dict(weights, strict=False)
        expected = plain_loss(method, model, before, tokenizer, *step)
        trained = [p for p in model.parameters() if p.requires_grad]
        wanted = torch.cat([g.flatten() for g in torch.autograd.grad(expected, trained)])
        assert (gradient - wanted).norm() / wanted.norm() < 1e-4
        assert loss == pytest.approx(expected.item(), rel=1e-3)


@pytest.fixture
def rows(facts):
    """Changed answers, as the gradient of one that is known by heart is mostly rounding error."""
    return [row | {"answer": row["answer"] + " So" * i} for i, row in enumerate(facts[:7], 1)]


UNEVEN = {
    "per_device_train_batch_size": 2,
    "gradient_accumulation_steps": 2,
    "train_sampling_strategy": "sequential",
    "num_train_epochs": 2,
    "max_grad_norm": 0,
    "logging_steps": 1,
}


def uneven_steps(rows):
    return [(rows[:4], PRIS[:4]), (rows[4:], PRIS[4:])] * 2


@pytest.mark.parametrize("method", ["ga", "npo", "simnpo", "dpo"])
def test_gradients_and_logged_loss_are_the_papers(
    method, model, stock, chat, rows, tokenizer, write_scores, tmp_path
):
    before = copy.deepcopy(model)
    trainer = stock(model, chat(rows, "rejected" if method == "dpo" else "completion"), **UNEVEN)
    scores = write_scores(tmp_path / "s.jsonl", rows[::-1], PRIS[::-1])
    PRICallback(scores, method=method, recipe="paper", check=False).attach(trainer)
    assert_matches_plain_loss(trainer, method, before, tokenizer, uneven_steps(rows))


@pytest.mark.skipif(
    getattr(trl.trainer.utils, "_ChunkedLogProbFunction", True) is None,
    reason="this TRL's own evaluation loss needs Triton",
)
def test_checkpointing_and_evaluation_leave_the_gradients_alone(
    model, stock, chat, rows, tokenizer, write_scores, tmp_path
):
    before = copy.deepcopy(model)
    options = {"eval_dataset": Dataset.from_list(chat(rows[:2]))}
    config = UNEVEN | {"activation_checkpointing": True, "eval_strategy": "steps", "eval_steps": 1}
    trainer = stock(model, chat(rows), options, **config)
    PRICallback(write_scores(tmp_path / "s.jsonl", rows, PRIS), recipe="paper", check=False).attach(
        trainer
    )
    assert_matches_plain_loss(trainer, "npo", before, tokenizer, uneven_steps(rows))
    assert sum("eval_loss" in entry for entry in trainer.state.log_history) == 4


@pytest.mark.parametrize("method", ["npo", "dpo"])
def test_the_reference_includes_an_adapter_that_was_already_trained(
    method, new_model, teach, stock, chat, rows, tokenizer, write_scores, tmp_path
):
    lora = LoraConfig(r=8, target_modules="all-linear")
    model = teach(rows, get_peft_model(new_model(), lora), steps=15)
    before = copy.deepcopy(model)
    data = chat(rows, "rejected" if method == "dpo" else "completion")
    trainer = stock(model, data, {"peft_config": None}, **UNEVEN)
    scores = write_scores(tmp_path / "s.jsonl", rows, PRIS)
    PRICallback(scores, method=method, recipe="paper", check=False).attach(trainer)
    assert_matches_plain_loss(trainer, method, before, tokenizer, uneven_steps(rows))


def test_in_a_chat_of_messages_only_the_last_answer_counts(
    model, stock, chat, rows, tokenizer, write_scores, tmp_path
):
    before = copy.deepcopy(model)
    messages = [{"messages": row["prompt"] + row["completion"]} for row in chat(rows)]
    trainer = stock(model, messages, {"peft_config": None}, **UNEVEN)
    PRICallback(write_scores(tmp_path / "s.jsonl", rows, PRIS), recipe="paper", check=False).attach(
        trainer
    )
    assert_matches_plain_loss(trainer, "npo", before, tokenizer, uneven_steps(rows))


@pytest.mark.parametrize("method", ["ga", "npo", "simnpo", "dpo"])
def test_each_method_lowers_the_answers_probability(
    method, model, stock, chat, facts, tokenizer, write_scores, tmp_path
):
    def probabilities(model):
        return [logprob(model, tokenizer, r["question"], r["answer"])[0].exp() for r in facts[:4]]

    assert min(probabilities(model)) > 0.8
    data = chat(facts[:4], "rejected" if method == "dpo" else "completion")
    trainer = stock(model, data, max_steps=12)
    scores = write_scores(tmp_path / "s.jsonl", facts)
    PRICallback(scores, method=method, recipe="paper", check=False).attach(trainer)
    trainer.train()
    assert max(probabilities(trainer.model)) < 0.4


@pytest.mark.parametrize(
    "config",
    [
        GPT2Config(n_embd=32, n_layer=1, n_head=2),
        LlamaConfig(
            hidden_size=32,
            intermediate_size=32,
            num_hidden_layers=1,
            attention_dropout=0.5,
            num_attention_heads=2,
        ),
    ],
    ids=["in layers", "in attention"],
)
def test_the_models_own_dropout_is_off_while_it_unlearns(
    config, stock, chat, rows, tokenizer, write_scores, tmp_path
):
    config.vocab_size = len(tokenizer)
    model = AutoModelForCausalLM.from_config(config)
    before = copy.deepcopy(model).eval()
    trainer = stock(model, chat(rows), **UNEVEN)
    scores = write_scores(tmp_path / "s.jsonl", rows, PRIS)
    PRICallback(scores, recipe="paper", check=False).attach(trainer)
    assert_matches_plain_loss(trainer, "npo", before, tokenizer, uneven_steps(rows))
    ids = torch.arange(9, 29)[None]
    assert not model.train()(ids).logits.equal(model(ids).logits)
