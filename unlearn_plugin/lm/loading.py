"""Load a checkpoint, whoever made it, as plain weights on this process's device."""

import json
from os import PathLike, fspath
from pathlib import Path

import torch
from peft import PeftConfig, PeftModel
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import find_adapter_config_file
from transformers.utils import logging as transformers_logging

from pri_engine import InputError
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.processes import process_state


def load(source: str | PathLike[str]) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """The model, in eval mode, and its tokenizer. An adapter is merged into its base model."""
    name = fspath(source)
    if not Path(name).is_dir() and _looks_like_a_path(name):
        raise InputError(f"{name}: no such model folder")
    transformers_logging.disable_progress_bar()
    try:
        model, tokenizer = _load_adapter(name) if _is_adapter(name) else _load_weights(name)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot be loaded as a causal language model: {cause}") from None
    if not tokenizer.encode("a", add_special_tokens=False):
        raise InputError(f"{name}: holds no tokenizer; save one there with `save_pretrained`")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    if not is_quantised(model):
        model.to(process_state().device)
    return model.eval(), tokenizer


def require_loadable(name: str) -> None:
    """So that a mistyped name stops a command at once, and not after its first measurement."""
    if not (Path(name) / "config.json").is_file():
        load(name)


def require_same_tokens(
    name: str | PathLike[str], tokenizer: PreTrainedTokenizerBase, expected: PreTrainedTokenizerBase
) -> None:
    if not expected.get_vocab().items() <= tokenizer.get_vocab().items():
        raise InputError(f"{name}: its tokenizer is not that of the model before unlearning")


def is_quantised(model: PreTrainedModel) -> bool:
    return getattr(model.config, "quantization_config", None) is not None


def refuse_quantised(model: PreTrainedModel) -> None:
    if is_quantised(model):
        raise InputError(
            "this model is quantised, and merging into such weights can undo the forgetting. "
            "Unlearn the full-precision model, then quantise and verify the result."
        )


def base_of(name: str) -> str | None:
    """The base model's name, if this is a folder that holds an adapter."""
    config = Path(name) / "adapter_config.json"
    try:
        return json.loads(config.read_bytes()).get("base_model_name_or_path") or None
    except (OSError, ValueError):
        return None


def _looks_like_a_path(name: str) -> bool:
    """So that a mistyped folder is not looked up on the hub."""
    path = Path(name)
    if path.exists() or path.is_absolute() or name.startswith((".", "~")):
        return True
    return len(path.parts) > 2 or (len(path.parts) == 2 and path.parent.is_dir())


def _is_adapter(name: str) -> bool:
    return find_adapter_config_file(name) is not None


def _weights(name: str) -> PreTrainedModel:
    """Never coarser than stored, which could round away what fine-tuning taught.

    Never fp16 either, in which gradient ascent overflows.
    """
    narrow = _has_bf16() and AutoConfig.from_pretrained(name).dtype == torch.bfloat16
    dtype = torch.bfloat16 if narrow else torch.float32
    return AutoModelForCausalLM.from_pretrained(name, dtype=dtype)


def _has_bf16() -> bool:
    return bool(torch.cuda.is_available() and torch.cuda.is_bf16_supported())


def _load_weights(name: str) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    return _weights(name), AutoTokenizer.from_pretrained(name)


def _load_adapter(name: str) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    base = PeftConfig.from_pretrained(name).base_model_name_or_path
    if not base:
        raise ValueError("its adapter_config.json names no base_model_name_or_path")
    has_tokenizer = (Path(name) / "tokenizer_config.json").exists()
    tokenizer = AutoTokenizer.from_pretrained(name if has_tokenizer else base)
    model = _weights(base)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer))
    return merge_adapter(PeftModel.from_pretrained(model, name), exact=True), tokenizer
