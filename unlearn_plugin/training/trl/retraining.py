"""Fine-tunes the base model afresh on the records that stay, with the loss of TRL's SFTTrainer.

That trainer itself is not used, since its older releases cannot train on a CPU.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate.utils import gather_object
from torch import Tensor
from transformers import PreTrainedModel, PrinterCallback, Trainer, set_seed

from pri_engine import InputError
from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.adapters import trainable
from unlearn_plugin.lm.likelihood import Example, context_of, predict
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.parts import width
from unlearn_plugin.lm.passes import Passes
from unlearn_plugin.lm.precision import master_weights
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.trl.arguments import quiet_arguments
from unlearn_plugin.training.trl.splitting import split_steps
from unlearn_plugin.training.trl.steering import release_model

_RATE, _LORA_RATE = 0.1, 0.4
"""Over the model's width."""
_WARM_UP = 0.05

Lessons = Mapping[str, Sequence[Example]]


def retrain(
    base: PreTrainedModel,
    records: Sequence[Record],
    layout: Layout,
    settings: Settings,
    epochs: int,
) -> tuple[PreTrainedModel, dict[str, float]]:
    """The tuned model, and its figures for the report. Changes `base` itself."""
    started = time.monotonic()
    lessons = [one for record in records if (one := _lesson(record, layout, context_of(base)))]
    if not lessons:
        raise InputError("--retrain needs the records that stay: --retain, or an erasure folder")
    set_seed(settings.seed)
    rate = settings.learning_rate or (_RATE if settings.all_weights else _LORA_RATE) / width(base)
    per_pass = min(settings.batch_size, settings.micro_batch_size or settings.batch_size)
    with TemporaryDirectory() as scratch:
        arguments = quiet_arguments(
            base,
            scratch,
            seed=settings.seed,
            num_train_epochs=epochs,
            max_steps=settings.max_steps or -1,
            learning_rate=rate,
            warmup_steps=_WARM_UP,
            per_device_train_batch_size=settings.batch_size,
            remove_unused_columns=False,
        )
        trainer = _Teacher(
            trainable(base, settings.adapter_rank),
            arguments,
            data_collator=lambda examples: {"examples": examples},
            train_dataset=lessons,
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


def _lesson(record: Record, layout: Layout, context: int) -> Example | None:
    """As TRL does: a conversation or a text is taught whole, and of a prompt only its answer."""
    ids = layout.transcript(record).ids[:context]
    first = layout.answer(record).scored[0] if record.prompt and not record.is_chat else 1
    return Example(ids, range(first, len(ids))) if first < len(ids) else None


class _Teacher(Trainer):  # type: ignore[misc]
    """Its loss is the mean over a step's tokens, however the step is split."""

    def get_batch_samples(
        self, batches: Iterator[Lessons], count: int, device: torch.device
    ) -> tuple[list[Lessons], int]:
        step = list(islice(batches, count))
        tokens = [len(example.scored) for batch in step for example in batch["examples"]]
        return step, sum(gather_object(tokens))

    def compute_loss(
        self, model: PreTrainedModel, inputs: Lessons, num_items_in_batch: int
    ) -> Tensor:
        with _balancing(self.model, inputs["examples"]) as imbalance:
            predictions = predict(model, inputs["examples"])
        losses = -torch.cat([one.logprobs for one in predictions]) + sum(imbalance[-1:])
        # Gradients are averaged over processes, and are wanted summed.
        return losses.sum() * self.accelerator.num_processes / num_items_in_batch


@contextmanager
def _balancing(model: PreTrainedModel, examples: Sequence[Example]) -> Iterator[list[Tensor]]:
    """Collects each pass's loss for using experts unevenly, if the model is a mixture of them."""
    config, losses = model.config.get_text_config(), list[Tensor]()
    weight = getattr(config, "router_aux_loss_coef", 0)
    if not (weight and hasattr(config, "output_router_logits")):
        yield losses
        return

    def ask(_: object, args: object, inputs: dict[str, Any]) -> tuple[object, dict[str, Any]]:
        places = range(inputs["input_ids"].shape[1])
        unpadded = [[place < example.scored[-1] for place in places] for example in examples]
        mask = inputs["input_ids"].new_tensor(unpadded)
        return args, inputs | {"output_router_logits": True, "attention_mask": mask}

    def note(_: object, args: object, output: Any) -> None:
        losses.append(weight * output.aux_loss.to(model.device))

    with model.register_forward_pre_hook(ask, with_kwargs=True), model.register_forward_hook(note):
        yield losses
