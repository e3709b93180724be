import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils import parameters_to_vector

from unlearn_plugin import merge_adapter
from unlearn_plugin.lm import loading


def weights(model):
    return parameters_to_vector(model.parameters()).detach().float().cpu()


def slightly_adapted(model):
    """The adapted model and the exact change, which is well under a step between bf16 numbers."""
    before = weights(model)
    adapted = get_peft_model(model, LoraConfig(target_modules="all-linear"))
    for name, parameter in adapted.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(parameter, std=3e-5)
    return adapted, weights(copy.deepcopy(adapted).float().merge_and_unload()) - before


def share_kept(change, exact):
    return float(change @ exact / (exact @ exact))


@pytest.mark.parametrize("held_in", [torch.bfloat16, torch.float32])
def test_a_small_change_survives_in_bf16(new_model, held_in):
    model = new_model().bfloat16().to(held_in)
    before = weights(model)
    adapted, exact = slightly_adapted(model)
    plain = copy.deepcopy(adapted).merge_and_unload()
    assert share_kept(weights(plain.bfloat16()) - before, exact) < 0.5

    again, merged = merge_adapter(copy.deepcopy(adapted)), merge_adapter(adapted)
    assert merged.dtype == held_in
    assert weights(merged).equal(weights(again))
    assert share_kept(weights(merged.bfloat16()) - before, exact) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("from_bf16", [False, True])
def test_fp32_weights_are_not_rounded(new_model, from_bf16):
    model = new_model().bfloat16().float() if from_bf16 else new_model()
    before = weights(model)
    adapted, exact = slightly_adapted(model)
    assert (weights(merge_adapter(adapted, exact=from_bf16)) - before).equal(exact)


@pytest.mark.parametrize(
    ("stored", "held"),
    [
        (torch.bfloat16, torch.bfloat16),
        (torch.float16, torch.float32),
        (torch.float32, torch.float32),
    ],
)
def test_loading_for_a_gpu_changes_no_weight(new_model, save_model, monkeypatch, stored, held):
    monkeypatch.setattr(loading, "_has_bf16", lambda: True)
    model = new_model().to(stored)
    loaded, _ = loading.load(save_model(model))
    assert loaded.dtype == held
    assert weights(loaded).equal(weights(model))
