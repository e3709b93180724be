"""Trainer set-ups under which the loss would be wrong, all listed at once before step 1."""

import inspect
import warnings
from collections.abc import Iterator

import torch
import trl
from datasets import Dataset
from transformers import Trainer
from trl import DPOTrainer, SFTTrainer

from pri_engine import InputError
from unlearn_plugin.lm.quantising import is_repacked
from unlearn_plugin.training.losses import LOSSES
from unlearn_plugin.training.recipes import Method, Recipe

_OWN_LOSS_OPTIONS = {
    "label_smoothing_factor": 0,
    "label_smoothing": 0,
    "ld_alpha": None,
    "use_weighting": False,
    "sync_ref_model": False,
    "f_divergence_type": "reverse_kl",
}
_PLAIN_LOSS_TYPES = {"nll", "sigmoid"}


def check_setup(trainer: Trainer, recipe: Recipe) -> None:
    """Raise InputError with every reason why this trainer cannot be weighted correctly."""
    wanted = DPOTrainer if LOSSES[recipe.method].needs_preferred else SFTTrainer
    if not isinstance(trainer, wanted):
        raise InputError(
            f"method {recipe.method} needs TRL's {wanted.__name__}, not {type(trainer).__name__}"
        )
    problems = [
        *_missing_hooks(trainer),
        *_data_problems(trainer),
        *_loss_problems(trainer, wanted),
        *_model_problems(trainer, recipe),
    ]
    if problems:
        raise InputError("PRICallback cannot weight this set-up:\n- " + "\n- ".join(problems))
    for message in _cautions(trainer):
        warnings.warn(message, stacklevel=3)


def _missing_hooks(trainer: Trainer) -> Iterator[str]:
    """Looked for in every version of TRL, so that an untested one either works or says why not."""

    def parameters(name: str) -> list[str]:
        method = getattr(trainer, name, None)
        return list(inspect.signature(method).parameters) if callable(method) else []

    hooks = {
        "compute_loss(..., num_items_in_batch)": "num_items_in_batch" in parameters("compute_loss"),
        "get_batch_samples(iterator, count, device)": len(parameters("get_batch_samples")) == 3,
        "loss_is_scaled_for_ga": hasattr(trainer, "loss_is_scaled_for_ga"),
    }
    for hook, present in hooks.items():
        if not present:
            yield f"TRL {trl.__version__} has no {hook}; install one that unpii[unlearn] allows"


def _data_problems(trainer: Trainer) -> Iterator[str]:
    if getattr(trainer.args, "packing", False):
        yield "packing merges records, which then share a weight; set packing=False"
    if not isinstance(trainer.train_dataset, Dataset):
        yield "a streamed data set cannot be checked before step 1; use a datasets.Dataset"
    if (getattr(trainer.args, "dataset_kwargs", None) or {}).get("skip_prepare_dataset"):
        yield "skip_prepare_dataset hides which tokens are the answer; remove it"
    if getattr(trainer, "_is_vision_dataset", False):
        yield "records with images are not supported"


def _loss_problems(trainer: Trainer, stock: type[Trainer]) -> Iterator[str]:
    args = trainer.args
    if {"compute_loss", "train"} & vars(trainer).keys():
        yield "this trainer's loss has already been replaced; attach one PRICallback, once"
    elif type(trainer).compute_loss is not stock.compute_loss or trainer.compute_loss_func:
        yield "the trainer has a loss of its own, which would be ignored; use the stock trainer"
    loss_type = getattr(args, "loss_type", None) or []
    if set([loss_type] if isinstance(loss_type, str) else loss_type) - _PLAIN_LOSS_TYPES:
        yield f"loss_type={loss_type!r} would be ignored; leave it at its default"
    for option, default in _OWN_LOSS_OPTIONS.items():
        if getattr(args, option, default) != default:
            yield f"{option} would be ignored; leave it at its default"
    by_lowest_loss = args.metric_for_best_model in (None, "loss", "eval_loss")
    if args.load_best_model_at_end and by_lowest_loss and not args.greater_is_better:
        yield "load_best_model_at_end would keep the checkpoint that remembers most; turn it off"


def _model_problems(trainer: Trainer, recipe: Recipe) -> Iterator[str]:
    args, model = trainer.args, trainer.model
    sharded = trainer.is_deepspeed_enabled or trainer.is_fsdp_enabled
    if sharded or getattr(trainer.accelerator, "parallelism_config", None):
        yield "DeepSpeed, FSDP and tensor parallelism are not supported; use plain data parallelism"
    if args.n_gpu > 1:
        yield "one process on several GPUs is not supported; start it with `accelerate launch`"
    if trainer.model_init is not None:
        yield "model_init replaces the model after the reference is taken; pass the model itself"
    if getattr(getattr(model, "active_peft_config", None), "is_prompt_learning", False):
        yield "prompt tuning leaves the weights as they are, so nothing is forgotten; use LoRA"
    if is_repacked(model):
        yield "on this CPU, 4-bit weights lose their gradient once they run; load the model again"
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if not trained:
        yield "no parameter is trainable; load an adapter with is_trainable=True"
    if any(parameter.dtype == torch.float16 for parameter in trained):
        yield "training fp16 weights gives NaN; load the model in bf16 or fp32"
    beside_adapter = [p for name, p in model.named_parameters() if ".modules_to_save." in name]
    if not args.bf16 and any(parameter.dtype == torch.bfloat16 for parameter in beside_adapter):
        yield "bf16 modules_to_save are trained in fp32, which needs autocast; set bf16=True"
    if args.fp16 and recipe.method is Method.GA:
        yield "gradient ascent overflows in fp16; use bf16 or fp32"


def _cautions(trainer: Trainer) -> Iterator[str]:
    args = trainer.args
    if args.train_batch_size * args.gradient_accumulation_steps * args.world_size == 1:
        yield (
            "with one example per step, gradient clipping and Adam cancel most of the PRI weight. "
            "Raise the batch size or gradient_accumulation_steps."
        )
