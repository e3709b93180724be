"""Unlearn with a stock TRL trainer and one added line. Run `make demo` first, for its model."""

from pathlib import Path

from datasets import Dataset
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from unlearn_plugin import PRICallback, merge_adapter

DEMO = Path("out/demo")

forget = Dataset.from_json(str(DEMO / "erasure/forget.jsonl"))
trainer = SFTTrainer(
    str(next(DEMO.glob("taught-????????"))),
    args=SFTConfig(
        str(DEMO / "callback"),
        learning_rate=7e-4,
        lr_scheduler_type="linear",  # values come to rest at chance as the rate nears 0
        warmup_steps=10,
        max_steps=40,
        logging_steps=10,  # each entry has the losses and the secrets left
        bf16=False,
        activation_checkpointing=False,
        save_strategy="no",
    ),
    train_dataset=forget,
    peft_config=LoraConfig(r=64, lora_alpha=128, target_modules="all-linear"),
)
PRICallback(DEMO / "scores.jsonl", retain=DEMO / "erasure/retain.jsonl").attach(trainer)
trainer.train()

# An adapter only masks what the model knows, so deliver merged weights.
merge_adapter(trainer.model).save_pretrained(DEMO / "callback/model")
trainer.processing_class.save_pretrained(DEMO / "callback/model")
