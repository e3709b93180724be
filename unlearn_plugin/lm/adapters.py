"""The LoRA adapter that unlearning and the relearning check both train."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from peft.utils import TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from pri_engine import InputError
from unlearn_plugin.lm.parts import dense_layers, text_parts
from unlearn_plugin.lm.quantising import import_bitsandbytes_offline

_TEMPORARY = "temporary"
_SCALING = 2
"""α over the rank."""


def with_lora(model: PreTrainedModel, rank: int) -> PeftModel:
    """Adds an adapter to the dense layers of `model` itself, and wraps it."""
    try:
        return get_peft_model(model, _config(model, rank))
    except ValueError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"no LoRA adapter can be trained on this model: {cause}") from None


def trainable(model: PreTrainedModel, rank: int | None) -> PreTrainedModel:
    """Ready to train: the adapter that it has, or else a new one, or with no rank every weight."""
    if isinstance(model, PeftModel):
        model.active_peft_config.inference_mode = False
        model.set_requires_grad(model.active_adapter)
        return model
    if rank:
        return with_lora(model, rank)
    model.requires_grad_(False)
    for part in text_parts(model):
        part.requires_grad_()
    return model


def has_default_shape(model: PeftModel) -> bool:
    """Whether its LoRA adapter has the rank, α and layers that `LoraConfig()` gives."""
    config, default = model.active_peft_config, LoraConfig()
    usual = TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING.get(model.config.model_type, ())
    shape = ("r", "lora_alpha", "rank_pattern", "alpha_pattern", "use_rslora", "target_parameters")
    return (
        type(config) is LoraConfig
        and all(getattr(config, name) == getattr(default, name) for name in shape)
        and config.layers_to_transform is None
        and set(config.target_modules) == set([usual] if isinstance(usual, str) else usual)
    )


def is_untrained(model: PeftModel) -> bool:
    """Whether its adapter is a LoRA one that changes nothing yet."""
    config = model.active_peft_config
    weights = [one for name, one in model.named_parameters() if ".lora_B." in name]
    # Other ways to initialise an adapter change the weights under it.
    is_plain = getattr(config, "init_lora_weights", None) in (True, "gaussian")
    return is_plain and bool(weights) and not any(one.any() for one in weights)


def reshape_adapter(model: PeftModel, rank: int) -> None:
    """Gives an untrained adapter our rank, α and layers. Its name and other settings stay."""
    name, ours = model.active_adapter, _config(model, rank)
    shape = {key: getattr(ours, key) for key in ("r", "lora_alpha", "target_modules")}
    config = replace(model.active_peft_config, **shape)
    model.delete_adapter(name)
    model.add_adapter(name, config)
    model.set_adapter(name)


def rate_for_scaling(model: PreTrainedModel) -> float:
    """The factor on the rate at which an adapter of another α moves as fast as ours."""
    layers = (layer for layer in model.modules() if isinstance(layer, LoraLayer))
    scalings = (
        scaling
        for layer in layers
        for name, scaling in layer.scaling.items()
        if name in layer.active_adapters
    )
    return float((_SCALING / next(scalings, _SCALING)) ** 0.5)


@contextmanager
def temporary_lora(model: PreTrainedModel, rank: int) -> Iterator[None]:
    """A new adapter is all that can be trained, and is dropped afterwards."""
    was_trained = {parameter: parameter.requires_grad for parameter in model.parameters()}
    served = model.active_adapter if isinstance(model, PeftModel) else None
    if served:
        model.add_adapter(_TEMPORARY, _config(model, rank))
        model.base_model.set_adapter([served, _TEMPORARY])
        for parameter in was_trained:
            parameter.requires_grad_(False)
    else:
        adapted = with_lora(model, rank)
    try:
        yield
    finally:
        if served:
            model.set_adapter(served)
            model.delete_adapter(_TEMPORARY)
        else:
            adapted.unload()
        for parameter, wanted in was_trained.items():
            parameter.requires_grad_(wanted)


def _config(model: PreTrainedModel, rank: int) -> LoraConfig:
    import_bitsandbytes_offline()
    return LoraConfig(
        r=rank,
        lora_alpha=_SCALING * rank,
        target_modules=list(dense_layers(model)),
        task_type="CAUSAL_LM",
        # GPT-2 stores its weights transposed. PEFT would find that out, but with a warning.
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in model.modules()),
    )
