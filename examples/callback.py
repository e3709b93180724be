"""Unlearn with a stock TRL trainer and one added line. Run `make demo` first, for its model."""

from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from unlearn_plugin import PRICallback

DEMO = Path("out/demo")

trainer = SFTTrainer(
    str(next(DEMO.glob("taught-????????"))),
    SFTConfig(str(DEMO / "trainer"), use_cpu=not torch.cuda.is_available(), save_strategy="no"),
    train_dataset=Dataset.from_json(str(DEMO / "erasure/forget.jsonl")),
    peft_config=LoraConfig(),
)
# The case folder brings the scores, the retain set and the request.
callback = PRICallback(forget=DEMO / "erasure").attach(trainer)
trainer.train()
callback.save(DEMO / "callback")
