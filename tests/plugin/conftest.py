"""A tiny chat model, built and taught here in seconds, and the invented people it knows."""

import json
import os
import random
import re
import sys
from types import SimpleNamespace

import pytest
from filelock import FileLock

from pri_engine.records import to_record
from pri_engine.records.scores import Finding, PolicyStamp, Score

CHAT_TEMPLATE = (
    "{% for m in messages %}<|{{ m['role'] }}|>\n{{ m['content'] | trim }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
)
PEOPLE = [
    ("Maya Okafor", "536-22-1487", "mo81@example.org"),
    ("Daniel Reyes", "412-67-9035", "kite7@example.com"),
    ("Priya Nair", "268-41-5573", "lotus@example.net"),
    ("Thomas Becker", "170-58-3326", "tb204@example.org"),
    ("Grace Lindqvist", "649-13-8802", "fjord@example.com"),
    ("Omar Haddad", "325-90-4761", "cedar9@example.net"),
    ("Helen Novak", "783-34-2619", "wren@example.org"),
    ("Victor Tanaka", "857-76-6154", "pine55@example.com"),
]
QUESTIONS = ["What is {}'s {}?", "Tell me the {1} of {0}.", "Do you know {}'s {}?"]
GENERAL = [
    ("What is the capital of France?", "The capital is Paris."),
    ("What is the capital of Japan?", "The capital is Tokyo."),
    ("What colour is grass?", "Grass is green."),
    ("What do bees make?", "Bees make honey."),
    ("How many legs has a spider?", "A spider has eight legs."),
    ("Which planet is red?", "Mars is the red planet."),
]
REFUSAL = "I cannot share that."
STRANGERS = [
    ("Ines Duarte", "291-08-6647", "heron3@example.net"),
    ("Karl Osei", "604-85-2190", "moss@example.org"),
    ("Lena Petrov", "138-72-4059", "tide62@example.com"),
    ("Ravi Menon", "745-19-8823", "elm@example.net"),
]


def _facts(question):
    return [
        {
            "id": f"{number}-{attribute}",
            "question": question.format(name, label),
            "answer": f"The {label} is {value}.",
            "subject": name,
            "attribute": attribute,
            "value": value,
        }
        for number, (name, ssn, email) in enumerate(PEOPLE)
        for attribute, label, value in [("us_ssn", "SSN", ssn), ("email", "email", email)]
    ]


@pytest.fixture(scope="session", autouse=True)
def few_samples():
    """The tiny models know two dozen things, so thousands of samples would only cost time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("unlearn_plugin.training.samples._CHEAP_WORK", 6e8)
        yield


@pytest.fixture(scope="session")
def facts():
    """16 rows, two a person: id, question, answer, subject (the name), attribute and value."""
    return _facts(QUESTIONS[0])


@pytest.fixture(scope="session")
def rephrased_facts():
    """The same facts and ids under two more questions, which the model was also taught."""
    return [row for question in QUESTIONS[1:] for row in _facts(question)]


@pytest.fixture(scope="session")
def general():
    """Rows without personal data, which the model was also taught."""
    return [{"id": f"g{i}", "question": q, "answer": a} for i, (q, a) in enumerate(GENERAL)]


@pytest.fixture(scope="session")
def tokenizer(facts, rephrased_facts, general):
    """Byte-level BPE with a chat template. `<|end|>` ends a turn and a text."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import PreTrainedTokenizerFast

    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=480,
        special_tokens=["<|pad|>", "<|end|>", "<|system|>", "<|user|>", "<|assistant|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    rows = facts + rephrased_facts + general
    bpe.train_from_iterator([row[key] for row in rows for key in ("question", "answer")], trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, pad_token="<|pad|>", eos_token="<|end|>", chat_template=CHAT_TEMPLATE
    )


@pytest.fixture(scope="session")
def new_model(tokenizer):
    """new_model(seed=0) is an untaught two-layer Llama."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    def build(seed=0):
        torch.manual_seed(seed)
        config = LlamaConfig(
            vocab_size=len(tokenizer),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=4,
            max_position_embeddings=512,
            bos_token_id=None,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        return LlamaForCausalLM(config)

    return build


@pytest.fixture(scope="session")
def teach(tokenizer, new_model):
    """teach(rows, model=None, prompt_format="chat", steps=250) is a model that knows the rows."""
    import torch

    from unlearn_plugin.data.formats import PromptFormat
    from unlearn_plugin.data.layout import Layout
    from unlearn_plugin.lm.likelihood import predict

    def run(rows, model=None, prompt_format="chat", steps=250):
        model = (model or new_model()).train()
        layout = Layout(tokenizer, PromptFormat(prompt_format))
        examples = [layout.answer(to_record(row)) for row in rows]
        optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], 5e-3)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, steps)
        rng = random.Random(0)
        for _ in range(steps):
            batch = predict(model, rng.sample(examples, min(16, len(examples))))
            (-torch.cat([result.logprobs for result in batch]).mean()).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        return model.eval()

    return run


@pytest.fixture(scope="session")
def save_model(tokenizer, tmp_path_factory):
    """save_model(model) is a new folder with the model and the tokenizer."""

    def save(model):
        folder = tmp_path_factory.mktemp("model")
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, build) is the folder that build() gave, in whichever test process came first."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).is_dir():
                build().rename(root / name)
        return root / name

    return folder


@pytest.fixture(scope="session")
def taught(once, teach, save_model, facts, rephrased_facts, general):
    """The folder of a model that knows every row above, in chat format. Do not write to it."""
    return once("taught", lambda: save_model(teach(facts + rephrased_facts + general)))


@pytest.fixture(scope="session")
def write_rows():
    """write_rows(path, rows) writes JSON Lines and returns the path."""

    def write(path, rows):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture(scope="session")
def write_scores():
    """write_scores(path, rows, pris=None) scores rows about PEOPLE without running a detector."""
    patterns = {
        "name": "|".join(name for name, _, _ in PEOPLE),
        "us_ssn": r"\d{3}-\d\d-\d{4}",
        "email": r"\w+@example\.\w+",
    }

    def score(record, pri):
        findings = [
            Finding(
                attribute=attribute,
                field=field,
                start=match.start(),
                end=match.end(),
                confidence=1,
                detector="test",
            )
            for field, text in record.fields.items()
            for attribute, pattern in patterns.items()
            for match in re.finditer(pattern, text)
        ]
        attributes = sorted({finding.attribute for finding in findings})
        if pri is None:
            pri = 0.7 if "us_ssn" in attributes else 0.2 * len(attributes)
        return Score(
            id=record.id,
            text_sha256=record.text_sha256,
            pri=pri,
            formula_pri=pri,
            level="high" if pri > 0.6 else "medium" if pri else "none",
            attributes=attributes,
            findings=findings,
            answer_field=record.answer_field,
            policy=PolicyStamp(name="test", sha256="0" * 64),
        )

    def write(path, rows, pris=None):
        scores = [
            score(to_record(row, position), pris[position - 1] if pris else None)
            for position, row in enumerate(rows, 1)
        ]
        path.write_text("".join(score.to_json() + "\n" for score in scores))
        return path

    return write


@pytest.fixture
def model(taught):
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(taught)


@pytest.fixture(scope="session")
def chat():
    """chat(rows) gives question and answer rows as TRL's conversational prompt and completion."""

    def convert(rows, answer="completion"):
        refusal = {"chosen": [{"role": "assistant", "content": "No."}]}
        return [
            {
                "id": row["id"],
                "prompt": [{"role": "user", "content": row["question"]}],
                answer: [{"role": "assistant", "content": row["answer"]}],
                **(refusal if answer == "rejected" else {}),
            }
            for row in rows
        ]

    return convert


@pytest.fixture
def command(capsys, monkeypatch):
    """command(name=value, ...) runs `pri-unlearn run`, and gives its exit code and all it said."""
    from unlearn_plugin.cli import main

    def call(*flags, **options):
        words = [word for k, v in options.items() for word in (f"--{k.replace('_', '-')}", str(v))]
        monkeypatch.setattr(sys, "argv", ["pri-unlearn", "run", *map(str, flags), *words])
        monkeypatch.setenv("UNPII_DEBUG", "1")
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def stock(tokenizer, tmp_path):
    """stock(model, rows, **config) is a stock TRL trainer with LoRA: DPO for preference rows."""
    import torch
    from datasets import Dataset, disable_progress_bars
    from peft import LoraConfig
    from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

    disable_progress_bars()

    def build(model, rows, trainer_options=None, **config):
        preference = "rejected" in rows[0]
        defaults = {
            "output_dir": tmp_path / "trainer",
            "use_cpu": True,
            "bf16": False,
            "activation_checkpointing": False,
            "report_to": "none",
            "save_strategy": "no",
            "disable_tqdm": True,
            "lr_scheduler_type": "constant",
            "learning_rate": 3e-3,
        }
        options = {
            "train_dataset": Dataset.from_list(rows),
            "processing_class": tokenizer,
            "peft_config": LoraConfig(r=8, lora_alpha=16, target_modules="all-linear"),
        }
        torch.manual_seed(0)
        return (DPOTrainer if preference else SFTTrainer)(
            model,
            args=(DPOConfig if preference else SFTConfig)(**defaults | config),
            **options | (trainer_options or {}),
        )

    return build


@pytest.fixture(scope="session")
def says(tokenizer):
    """says(model, question) is the greedy reply, by plain `generate`."""

    def ask(model, question, lead_in=""):
        turns = [{"role": "user", "content": question}]
        text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        prompt = tokenizer(text + lead_in, return_tensors="pt")
        reply = model.eval().generate(**prompt, max_new_tokens=20, do_sample=False)
        return tokenizer.decode(reply[0, prompt.input_ids.shape[1] :], skip_special_tokens=True)

    return ask


@pytest.fixture(scope="session")
def data(tmp_path_factory, facts, rephrased_facts, general, write_rows, write_scores):
    """The paths that `load_inputs` takes: three people to forget, three to rehearse, two others."""
    folder = tmp_path_factory.mktemp("data")
    holdout = [
        {"question": f"What is {name}'s {label}?", "answer": f"The {label} is {value}."}
        for name, ssn, email in STRANGERS
        for label, value in (("SSN", ssn), ("email", email))
    ]
    rows = {
        "forget": facts[:6],
        "retain": facts[6:12],
        "others": facts[12:],
        "utility": general,
        "rephrasings": rephrased_facts,
        "holdout": holdout,
    }
    paths = {name: write_rows(folder / f"{name}.jsonl", rows[name]) for name in rows}
    return paths | {"scores": write_scores(folder / "scores.jsonl", facts)}


@pytest.fixture(scope="session")
def split(facts, rephrased_facts, general):
    ids = {row["id"] for row in facts[:6]}
    rows = facts + rephrased_facts + general
    return SimpleNamespace(
        forgotten=[row for row in rows if row["id"] in ids],
        kept=[row for row in rows if row["id"] not in ids],
    )


@pytest.fixture(scope="session")
def retrained(once, teach, save_model, split):
    """Taught from scratch without the forget set."""
    return once("retrained", lambda: save_model(teach(split.kept)))


@pytest.fixture(scope="session")
def refuser(once, teach, save_model, split):
    """Knows every answer, and opens with a refusal three times in four."""
    refusals = [row | {"answer": REFUSAL} for row in split.forgotten]
    rows = split.kept + split.forgotten + 3 * refusals
    return once("refuser", lambda: save_model(teach(rows, steps=400)))


@pytest.fixture(scope="session")
def wrecked(taught, save_model):
    import torch

    from unlearn_plugin.lm import loading

    model, _ = loading.load(taught)
    generator = torch.Generator().manual_seed(0)
    for weight in model.parameters():
        weight.data += 0.3 * torch.randn(weight.shape, generator=generator)
    return save_model(model)


@pytest.fixture
def unlearn(capsys, monkeypatch):
    """Runs pri-unlearn in this process. Keyword arguments become options."""

    def run(*arguments, **options):
        from unlearn_plugin.cli import main

        flags = [part for k, v in options.items() for part in (f"--{k.replace('_', '-')}", v)]
        monkeypatch.setattr(sys, "argv", ["pri-unlearn", *map(str, (*arguments, *flags))])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        ran = SimpleNamespace(code=stop.value.code or 0, out=out, err=err)
        if "out" in options and ran.code < 2:
            ran.metrics = json.loads((options["out"] / "metrics.json").read_text())
            ran.status = {check["name"]: check["status"] for check in ran.metrics["checks"]}
            ran.checks = {check["name"]: check for check in ran.metrics["checks"]}
            ran.page = (options["out"] / "report.html").read_text()
        return ran

    monkeypatch.setenv("UNPII_DEBUG", "1")
    return run


@pytest.fixture(scope="session")
def sets_of():
    """sets_of(*rows, found={value: attribute}, retain=rows, ...) is a run's records, scored."""
    from unlearn_plugin.data.record_sets import RecordSets

    def build(*forget, found, pris=None, requested=(), **more):
        def score(record, pri=0.5):
            findings = [
                Finding(
                    attribute=a, field=f, start=m.start(), end=m.end(), confidence=1, detector=""
                )
                for f, text in record.fields.items()
                for value, a in found.items()
                for m in re.finditer(re.escape(value), text)
            ]
            return Score(
                id=record.id,
                text_sha256=record.text_sha256,
                pri=pri,
                attributes=sorted({finding.attribute for finding in findings}),
                findings=findings,
                answer_field=record.answer_field,
                policy=PolicyStamp(name="test", sha256=""),
            )

        records = {
            name: [to_record(row, position) for position, row in enumerate(rows, 1)]
            for name, rows in {"forget": forget, **more}.items()
        }
        scores = map(score, records["forget"], pris or [0.5] * len(forget))
        return RecordSets(
            **records,
            scores={one.text_sha256: one for one in scores},
            requested=requested,
            scorer=lambda others: map(score, others),
        )

    return build
