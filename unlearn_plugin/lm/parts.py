"""Finds the parts of a model that matter for text, whatever its family."""

from collections.abc import Iterator

from peft import PeftModel
from torch.nn import Module
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.pytorch_utils import Conv1D

_ROUTED = {"experts", "router", "gate"}


def unwrapped(model: PreTrainedModel) -> PreTrainedModel:
    """The Transformers model inside a PEFT one. Its adapters stay in effect."""
    return model.get_base_model() if isinstance(model, PeftModel) else model


def is_quantised(model: PreTrainedModel) -> bool:
    return getattr(model.config, "quantization_config", None) is not None


def width(model: PreTrainedModel) -> int:
    """The length of a token's embedding."""
    return int(model.get_input_embeddings().weight.shape[1])


def vocabulary_size(model: PreTrainedModel) -> int:
    """How many tokens have an embedding, which may be more than the tokenizer knows."""
    return int(model.get_input_embeddings().weight.shape[0])


def own_weights(model: PreTrainedModel) -> int:
    """How many it has without a LoRA adapter's, so that the count is the same with one."""
    return sum(one.numel() for name, one in model.named_parameters() if ".lora_" not in name)


def is_multimodal(config: PreTrainedConfig) -> bool:
    return config.get_text_config() is not config


def text_parts(model: PreTrainedModel) -> list[Module]:
    """All that a text passes through, so no vision or audio tower."""
    model = unwrapped(model)
    if not is_multimodal(model.config):
        return [model]
    return [model.get_decoder(), model.get_output_embeddings()]


def dense_layers(model: PreTrainedModel) -> dict[str, Module]:
    """The linear layers that every token passes, by name: no routed expert, and not the head."""
    model = unwrapped(model)
    in_text = {module for part in text_parts(model) for module in part.modules()}
    in_text.discard(model.get_output_embeddings())
    return {
        name: layer
        for name, layer in _linear_layers(model, "")
        if layer in in_text and _ROUTED.isdisjoint(name.split("."))
    }


def features(layer: Module) -> tuple[int, int]:
    """A linear layer's inputs and outputs."""
    if isinstance(layer, Conv1D):
        return layer.nx, layer.nf
    return layer.in_features, layer.out_features


def _is_state_space(module: Module) -> bool:
    """A Mamba block, in whichever family."""
    return hasattr(module, "A_log") and hasattr(module, "D")


def _linear_layers(module: Module, prefix: str) -> Iterator[tuple[str, Module]]:
    """Quantised and adapted layers are of many classes, so they are known by their attributes."""
    for name, child in module.named_children():
        if _is_state_space(module) and name != "in_proj":
            continue  # its kernel reads these layers' weights itself, and would miss an adapter
        is_embedding = hasattr(getattr(child, "base_layer", child), "num_embeddings")
        if isinstance(child, Conv1D) or (hasattr(child, "in_features") and not is_embedding):
            yield prefix + name, child
        else:
            yield from _linear_layers(child, f"{prefix}{name}.")
