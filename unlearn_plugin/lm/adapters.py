"""The LoRA adapter that unlearning and the relearning check both train."""

from collections.abc import Iterator
from contextlib import contextmanager

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from pri_engine import InputError
from unlearn_plugin.lm.parts import dense_layers, text_parts
from unlearn_plugin.lm.quantising import import_bitsandbytes_offline

_TEMPORARY = "temporary"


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
        lora_alpha=2 * rank,
        target_modules=list(dense_layers(model)),
        task_type="CAUSAL_LM",
        # GPT-2 stores its weights transposed. PEFT would find that out, but with a warning.
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in model.modules()),
    )
