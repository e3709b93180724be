"""The LoRA adapter that unlearning and the relearning check both train."""

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D


def with_lora(model: PreTrainedModel, rank: int) -> PeftModel:
    """Adds an adapter to every linear layer of `model` itself, and wraps it."""
    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
        # GPT-2 stores its weights transposed. PEFT would find that out, but with a warning.
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in model.modules()),
    )
    return get_peft_model(model, config)
