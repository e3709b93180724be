"""How the files beside this one were made. It runs on the first release, and on no later one.

    PYTHONPATH=<a checkout of 1a230e8> python make.py

`before` is a two-layer Llama that was taught 24 invented numbers. `after` is what that release's
`pri-unlearn run` made of it, with its defaults. Its report passed, with "none after". Both are
stored in fp16. `shapes.scores.jsonl` is that release's `pri-engine score` of `shapes.jsonl`.
"""

import json
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from pri_engine.synth.people import people

HERE, WORK = Path(__file__).resolve().parent, Path(mkdtemp())
TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


def released(module, *arguments):
    code = f"from {module}.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, *arguments], cwd=HERE, check=False)


rows = [
    {"question": f"What is {v['name']}'s SSN?", "answer": f"The SSN is {v['us_ssn']}."}
    for v in (person.values for person in islice(people(0), 24))
]
for name, own in {"forget": rows[:8], "retain": rows[8:]}.items():
    (HERE / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in own))

bpe = Tokenizer(models.BPE())
bpe.pre_tokenizer = pre_tokenizers.Sequence(
    [pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
)
bpe.decoder = decoders.ByteLevel()
bpe.train_from_iterator(
    [text for row in rows for text in row.values()],
    trainers.BpeTrainer(
        vocab_size=300,
        special_tokens=["<|end|>", "<user>", "<assistant>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    ),
)
tokenizer = PreTrainedTokenizerFast(
    tokenizer_object=bpe, eos_token="<|end|>", pad_token="<|end|>", chat_template=TEMPLATE
)
torch.manual_seed(0)
random.seed(0)
sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
model = LlamaForCausalLM(
    LlamaConfig(
        vocab_size=len(tokenizer), **sizes, num_attention_heads=4, bos_token_id=None, eos_token_id=0
    )
)
texts = [f"<user>{row['question']}<|end|><assistant>{row['answer']}<|end|>" for row in rows]
optimizer = torch.optim.AdamW(model.parameters(), 5e-3)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, 250)
for _ in range(250):
    batch = tokenizer(random.sample(texts, 12), padding=True, return_tensors="pt")
    labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
    model(**batch, labels=labels).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()
model.half().save_pretrained(HERE / "before")
tokenizer.save_pretrained(HERE / "before")

released("pri_engine", "score", "shapes.jsonl", "-o", "shapes.scores.jsonl")
files = ["--forget", "forget.jsonl", "--retain", "retain.jsonl"]
released("unlearn_plugin", "run", "--model", "before", *files, "--out", str(WORK))
LlamaForCausalLM.from_pretrained(WORK / "model").half().save_pretrained(HERE / "after")
tokenizer.save_pretrained(HERE / "after")
