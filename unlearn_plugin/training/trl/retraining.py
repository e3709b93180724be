"""Fine-tunes the base model afresh on the records that stay, with TRL's stock trainer."""

import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory

import torch
from datasets import Dataset, disable_progress_bars
from transformers import PreTrainedModel, PrinterCallback, set_seed
from trl import SFTConfig, SFTTrainer

from pri_engine import InputError
from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.adapters import trainable
from unlearn_plugin.lm.likelihood import context_of
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import width
from unlearn_plugin.lm.passes import Passes
from unlearn_plugin.lm.precision import master_weights
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.trl.splitting import split_steps, without_data_parallel
from unlearn_plugin.training.trl.steering import release_model

_RATE, _LORA_RATE = 0.1, 0.4
"""Over the model's width."""
_WARM_UP = 0.05


def retrain(
    base: PreTrainedModel,
    records: Sequence[Record],
    layout: Layout,
    settings: Settings,
    epochs: int,
) -> tuple[PreTrainedModel, dict[str, float]]:
    """The tuned model, and its figures for the report. Changes `base` itself."""
    if not records:
        raise InputError("--retrain needs the records that stay: --retain, or an erasure folder")
    started = time.monotonic()
    disable_progress_bars()
    set_seed(settings.seed)
    rate = settings.learning_rate or (_RATE if settings.all_weights else _LORA_RATE) / width(base)
    per_pass = min(settings.batch_size, settings.micro_batch_size or settings.batch_size)
    with TemporaryDirectory() as scratch:
        config = SFTConfig(
            scratch,
            num_train_epochs=epochs,
            max_steps=settings.max_steps or -1,
            learning_rate=rate,
            warmup_steps=_WARM_UP,
            per_device_train_batch_size=settings.batch_size,
            activation_checkpointing=False,
            max_length=context_of(base),
            completion_only_loss=True,
            bf16=base.dtype == torch.bfloat16,
            use_cpu=base.device.type == "cpu",
            seed=settings.seed,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = SFTTrainer(
            trainable(base, settings.adapter_rank),
            args=without_data_parallel(config),
            train_dataset=Dataset.from_list([_row(record, layout) for record in records]),
            processing_class=layout.tokenizer,
        )
        trainer.remove_callback(PrinterCallback)
        split_steps(trainer, Passes(per_pass, bool(settings.gradient_checkpointing)))
        with master_weights(trainer.model):
            trainer.train()
    release_model(trainer)
    model = trainer.model if settings.all_weights else merge_adapter(trainer.model)
    return model.eval(), {
        "epochs": epochs,
        "records": len(records),
        "steps": trainer.state.global_step,
        "learning_rate": rate,
        "seconds": round(time.monotonic() - started, 1),
    }


def _row(record: Record, layout: Layout) -> dict[str, list[int]]:
    """As TRL does: a conversation or a text is taught whole, and of a prompt only its answer."""
    ids, first = layout.transcript(record).ids, 0
    if record.prompt and not record.is_chat:
        first = layout.answer(record).scored[0]
    return {"input_ids": ids, "completion_mask": [int(i >= first) for i in range(len(ids))]}
