"""Load a checkpoint, whoever made it, as it is served, on this process's device."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path

import torch
from accelerate import init_empty_weights
from peft import PeftConfig, PeftModel, PeftType, load_peft_weights
from safetensors import SafetensorError
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoTokenizer,
    BitsAndBytesConfig,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import find_adapter_config_file
from transformers.utils import logging as transformers_logging

from pri_engine import InputError
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import is_multimodal, is_quantised
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.quantising import import_bitsandbytes_offline, keep_trainable
from unlearn_plugin.lm.serving import AS_STORED, Quantisation, Serving

Loaded = tuple[PreTrainedModel, PreTrainedTokenizerBase]


def load(source: str | PathLike[str], serving: Serving = AS_STORED) -> Loaded:
    """The model, in eval mode, and its tokenizer.

    An adapter is merged into its base, unless that is quantised: then the model is a PeftModel.
    """
    name = fspath(source)
    with _loading(name):
        base = _base_under(name, serving)
        tokenizer = _tokenizer(name, base)
        if base:
            model = _adapted(name, base, serving)
        else:
            model = _weights(name, _classes(AutoConfig.from_pretrained(name))[0], serving)
    return model.eval(), tokenizer


def outline(name: str, serving: Serving = AS_STORED) -> Loaded:
    """The model's shapes, without reading its weights or its adapter's, and its tokenizer."""
    with _loading(name):
        base = _base_under(name, serving)
        config = AutoConfig.from_pretrained(base or name)
        with init_empty_weights():
            model = _classes(config)[0].from_config(config, dtype=_dtype(config))
        model.tie_weights()
        if quantisation := _quantisation(config, serving):
            model.config.quantization_config = quantisation.to_dict()
        return model, _tokenizer(name, base)


def require_loadable(name: str, serving: Serving = AS_STORED) -> None:
    """So that a mistyped name stops a command at once, and not after its first measurement."""
    if not (Path(name) / "config.json").is_file() or is_adapter(name):
        load(name, serving)


def require_same_tokens(
    name: str | PathLike[str], tokenizer: PreTrainedTokenizerBase, expected: PreTrainedTokenizerBase
) -> None:
    if not expected.get_vocab().items() <= tokenizer.get_vocab().items():
        raise InputError(f"{name}: its tokenizer is not that of the model before unlearning")


def refuse_quantised(model: PreTrainedModel) -> None:
    if is_quantised(model):
        raise InputError(
            "this model is quantised, and merging into such weights can undo the forgetting. "
            "Give the full-precision model; with --quantisation it is trained and measured in "
            "4 or 8 bits."
        )


def serving_of(model: PreTrainedModel) -> Serving:
    """How a model that someone else loaded is held, so that a saved copy is loaded likewise."""
    stated: BitsAndBytesConfig = getattr(model.config, "quantization_config", None)
    quantisation = None
    if getattr(stated, "load_in_8bit", False):
        quantisation = Quantisation.INT8
    elif getattr(stated, "load_in_4bit", False):
        double = "-double" * bool(stated.bnb_4bit_use_double_quant)
        quantisation = Quantisation(stated.bnb_4bit_quant_type + double)
    is_spread = len({one.device for one in model.parameters()}) > 1
    return Serving(quantisation=quantisation, device_map="auto" if is_spread else None)


def base_of(name: str, serving: Serving = AS_STORED) -> str | None:
    """The base model's name, if this is an adapter."""
    try:
        config = find_adapter_config_file(name, local_files_only=True)
        named = json.loads(Path(config).read_bytes()) if config else None
    except (OSError, ValueError):
        return None
    return None if named is None else serving.base or named.get("base_model_name_or_path") or None


@contextmanager
def _loading(name: str) -> Iterator[None]:
    _require_folder(name, f"{name}: no such model folder")
    transformers_logging.disable_progress_bar()
    try:
        yield
    except (InputError, torch.OutOfMemoryError):
        raise
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot be loaded as a causal language model: {cause}") from None


def _require_folder(name: str, message: str) -> None:
    """So that a mistyped folder is not looked up on the hub."""
    path = Path(name)
    is_path = path.exists() or path.is_absolute() or name.startswith((".", "~"))
    is_path = is_path or len(path.parts) > 2 or (len(path.parts) == 2 and path.parent.is_dir())
    if is_path and not path.is_dir():
        raise InputError(message)


def is_adapter(name: str) -> bool:
    with _loading(name):
        return find_adapter_config_file(name) is not None


def _base_under(name: str, serving: Serving) -> str | None:
    if not is_adapter(name):
        return None
    base: str | None = serving.base or PeftConfig.from_pretrained(name).base_model_name_or_path
    if not base:
        raise ValueError("its adapter_config.json names no base_model_name_or_path; give --base")
    _require_folder(base, f"{name}: its base model, {base}, is not there; name it with --base")
    if is_adapter(base):
        raise ValueError(f"its base, {base}, is an adapter too; merge that one first")
    return base


def _tokenizer(name: str, base: str | None) -> PreTrainedTokenizerBase:
    has_its_own = (Path(name) / "tokenizer_config.json").exists()
    tokenizer = AutoTokenizer.from_pretrained(base if base and not has_its_own else name)
    if not tokenizer.encode("a", add_special_tokens=False):
        raise InputError(f"{name}: holds no tokenizer; save one there with `save_pretrained`")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def _classes(config: PreTrainedConfig) -> list[type[AutoModelForCausalLM]]:
    """The whole model first. For some multimodal ones, the causal class is the text part alone."""
    if not (is_multimodal(config) and type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING):
        return [AutoModelForCausalLM]
    text_only = MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)
    if text_only in (None, MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING[type(config)]):
        return [AutoModelForImageTextToText]
    return [AutoModelForImageTextToText, AutoModelForCausalLM]


def _dtype(config: PreTrainedConfig) -> torch.dtype:
    """Never coarser than stored, which could round away what fine-tuning taught.

    Never fp16 either, in which gradient ascent overflows.
    """
    stored = config.dtype or config.get_text_config().dtype
    return torch.bfloat16 if _has_bf16() and stored == torch.bfloat16 else torch.float32


def _has_bf16() -> bool:
    return bool(torch.cuda.is_available() and torch.cuda.is_bf16_supported())


def _quantisation(config: PreTrainedConfig, serving: Serving) -> BitsAndBytesConfig | None:
    if not serving.quantisation or getattr(config, "quantization_config", None):
        return None
    if serving.quantisation is Quantisation.INT8:
        return BitsAndBytesConfig(load_in_8bit=True)
    kind, _, double = serving.quantisation.partition("-")
    return BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type=kind,
        bnb_4bit_use_double_quant=bool(double),
        bnb_4bit_compute_dtype=_dtype(config),
    )


def _weights(name: str, auto_class: type[PreTrainedModel], serving: Serving) -> PreTrainedModel:
    config = AutoConfig.from_pretrained(name)
    quantisation = _quantisation(config, serving)
    if quantisation or getattr(config, "quantization_config", None):
        import_bitsandbytes_offline()
    model, found = auto_class.from_pretrained(
        name,
        dtype=_dtype(config),
        device_map=serving.device_map or {"": process_state().device},
        output_loading_info=True,
        use_kernels=False,  # newer releases would download some from the hub, unasked
        **({"quantization_config": quantisation} if quantisation else {}),
    )
    if missing := sorted(found["missing_keys"]):
        raise ValueError(f"{name} lacks {len(missing)} of its weights, such as {missing[0]}")
    if any(parameter.is_meta for parameter in model.parameters()):
        raise ValueError(f"{name} does not fit on these GPUs together; try --quantisation nf4")
    keep_trainable(model)
    return model


def _adapted(name: str, base: str, serving: Serving) -> PreTrainedModel:
    """An adapter does not say which class it was trained on, so it is the one that it fits."""
    config = PeftConfig.from_pretrained(name)
    if config.is_prompt_learning:
        raise ValueError("it is a tuned prompt, and only adapters that change weights are measured")
    import_bitsandbytes_offline()
    misfit = None
    for auto_class in _classes(AutoConfig.from_pretrained(base)):
        model = _weights(base, auto_class, serving)
        _resize_as_trained(model, name)
        try:
            model = _with_whole_adapter(model, name)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError) as error:
            misfit = misfit or " ".join(str(error).split())[:300]
            del model
            continue
        if not is_quantised(model):
            return merge_adapter(model, exact=True)
        if config.peft_type != PeftType.LORA:
            raise ValueError("over a quantised base, only a LoRA adapter can be measured")
        model.active_peft_config.base_model_name_or_path = base
        return model
    raise InputError(
        f"{name}: not every weight of this adapter fits {base}, so that would be another model. "
        f"Name the base that it was trained on with --base. {misfit}"
    )


def _with_whole_adapter(model: PreTrainedModel, name: str) -> PeftModel:
    """`from_pretrained` only warns of a weight that is missing or left over, or says nothing."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(missing|unexpected) adapter keys")
        adapted = PeftModel.from_pretrained(model, name, torch_device="cpu")
        found = adapted.load_adapter(name, adapted.active_adapter, torch_device="cpu")
    if found.missing_keys:
        raise ValueError(f"It lacks {found.missing_keys[0]}.")
    if found.unexpected_keys:
        raise ValueError(f"There is no place for {found.unexpected_keys[0]}.")
    return adapted


def _resize_as_trained(model: PreTrainedModel, adapter: str) -> None:
    """A vocabulary may have been grown, padded or trimmed. PEFT then saves the embeddings."""
    layers = model.get_input_embeddings(), model.get_output_embeddings()
    names = [name for name, module in model.named_modules() if module in layers]
    endings = tuple(f"{name}{inner}.weight" for name in names for inner in ("", ".base_layer"))
    saved = load_peft_weights(adapter, device="cpu")
    rows = next((len(weight) for key, weight in saved.items() if key.endswith(endings)), None)
    if rows and rows != layers[0].num_embeddings:
        model.resize_token_embeddings(rows, mean_resizing=False)
