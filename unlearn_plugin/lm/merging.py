"""Merge an adapter into its model's weights, without losing it to rounding."""

import warnings

import torch
from peft import PeftModel
from peft.tuners.tuners_utils import BaseTunerLayer
from peft.utils import AuxiliaryTrainingWrapper
from transformers import PreTrainedModel

from pri_engine import InputError
from unlearn_plugin.lm.likelihood import context_of, evaluating
from unlearn_plugin.lm.parts import is_quantised, unwrapped, vocabulary_size
from unlearn_plugin.lm.precision import Rounding

_PROBE_TOKENS = 32
_TOLERANCE, _BF16_TOLERANCE = 0.005, 0.15
"""Of the logits' spread. Rounding every weight to bf16 moves them by a few hundredths."""


def merge_adapter(model: PeftModel, *, exact: bool = False) -> PreTrainedModel:
    """PEFT's `merge_and_unload`, with bf16 weights rounded so that the change survives.

    Weights that were loaded from bf16 into fp32 are rounded too, so that they can be served in
    bf16 again. `exact` leaves those unrounded. Raises a ValueError if the weights are quantised,
    or if the merged model's logits are not the unmerged one's.
    """
    if is_quantised(model):
        raise InputError(
            "merging into quantised weights would round most of the adapter away. "
            "PRICallback's save(folder) merges it into the full-precision weights instead."
        )
    # Not through the wrapper, on which a Trainer may have left autocast.
    expected = probe_logits(unwrapped(model))
    _untie_if_adapted(unwrapped(model))
    rounding, is_rounded = Rounding(), False
    for layer in model.modules():
        if isinstance(layer, BaseTunerLayer) and not layer.merged:
            is_rounded |= _merge_if_coarse(layer, exact, rounding)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All adapters are already merged")
        warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
        merged = model.merge_and_unload()
    require_logits(merged, expected, "merging the adapter", is_rounded=is_rounded)
    return merged


def probe_logits(model: PreTrainedModel) -> torch.Tensor:
    """The logits of a fixed text of early, and so common, tokens."""
    rows = vocabulary_size(model)
    ids = torch.linspace(rows // 16, rows // 4, min(_PROBE_TOKENS, context_of(model)))
    ids = ids.long()[None].to(model.device)
    with evaluating(model):
        output = model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False)
    logits = output.logits[0]
    return (logits.float() - logits.float().mean(-1, keepdim=True)).cpu()


def require_logits(
    model: PreTrainedModel, expected: torch.Tensor, change: str, *, is_rounded: bool = False
) -> None:
    """By the median position, since a rounding error can send one token to another expert."""
    spread = expected.norm(dim=-1).clamp(min=1e-9)
    error = float(((probe_logits(model) - expected).norm(dim=-1) / spread).median())
    is_coarse = is_rounded or model.dtype != torch.float32
    if not error <= (_BF16_TOLERANCE if is_coarse else _TOLERANCE):
        raise InputError(f"{change} gave another model: its logits are off by {error:.1%}")


def _untie_if_adapted(model: PreTrainedModel) -> None:
    """An adapter on one of two tied layers changes that one alone. Merged, it would change both."""
    layers = model.get_input_embeddings(), model.get_output_embeddings()
    if not any(isinstance(layer, BaseTunerLayer | AuxiliaryTrainingWrapper) for layer in layers):
        return
    shared = set(layers[0].parameters()) & set(layers[1].parameters())
    for module in layers[1].modules():
        if (weight := module._parameters.get("weight")) in shared:
            module.weight = torch.nn.Parameter(weight.detach().clone(), weight.requires_grad)
    if shared:
        model.config.tie_word_embeddings = False
        model.config.get_text_config().tie_word_embeddings = False


def _merge_if_coarse(layer: BaseTunerLayer, exact: bool, rounding: Rounding) -> bool:
    coarse = [
        (weight, weight.dtype)
        for weight in layer.get_base_layer().parameters()
        if weight.dtype == torch.bfloat16 or (not exact and _fits_bf16(weight))
    ]
    if not coarse:
        return False
    for weight, _ in coarse:
        weight.data = weight.data.float()
    layer.merge()
    for weight, dtype in coarse:
        weight.data = rounding.to_bf16(weight.data).to(dtype)
    return True


def _fits_bf16(weight: torch.Tensor) -> bool:
    return bool(weight.is_floating_point() and weight.equal(weight.bfloat16().to(weight.dtype)))
