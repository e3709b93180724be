"""Retraining's gradient against that of the model's own loss."""

import copy

import pytest
import torch
from torch.nn.utils import parameters_to_vector
from transformers import AutoConfig, AutoModelForCausalLM

from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.trl.retraining import retrain

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 2, "max_position_embeddings": 64}
EXPERTS = {"num_local_experts": 4, "router_aux_loss_coef": 5.0}


@pytest.mark.parametrize(
    ("kind", "options", "micro_batch"),
    [("llama", {}, 3), ("llama", {}, 2), ("mixtral", EXPERTS, 3)],
)
def test_a_step_is_ordinary_fine_tuning(kind, options, micro_batch, tokenizer, facts, monkeypatch):
    """A chat and a text count whole, of a prompt its answer, and nothing past the context."""
    question, answer = facts[0]["question"], facts[0]["answer"]
    turns = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    rows = [{"messages": turns}, {"text": "So " * 70}, {"question": "Who?", "answer": "Nobody."}]
    records, layout = list(map(to_record, rows)), Layout(tokenizer)
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES, **options)
    model = AutoModelForCausalLM.from_config(config)
    plain, seen = copy.deepcopy(model), []

    def note(_, weights, most):
        seen.append(parameters_to_vector(one.grad for one in weights).clone())

    monkeypatch.setattr("accelerate.Accelerator.clip_grad_norm_", note)
    retrain(model, records, layout, Settings(micro_batch_size=micro_batch, all_weights=True), 1)

    ids = [layout.transcript(record).ids[:64] for record in records]
    batch = tokenizer.pad({"input_ids": ids}, return_tensors="pt")
    labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
    labels[2, : len(tokenizer.encode("<|user|>\nWho?<|end|>\n<|assistant|>\n"))] = -100
    read = batch.attention_mask.clone()
    read[range(3), [len(one) - 1 for one in ids]] = 0  # the last token predicts nothing
    routed = {"output_router_logits": True} if options else {}
    plain(batch.input_ids, read, labels=labels, **routed).loss.backward()
    expected = parameters_to_vector(one.grad for one in plain.parameters())
    torch.testing.assert_close(seen[0], expected, atol=1e-5, rtol=1e-3)
