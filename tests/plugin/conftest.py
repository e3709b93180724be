"""A tiny chat model, built and taught here in seconds, and the invented people it knows."""

import json
import random
import re

import pytest

from pri_engine.records import to_record
from pri_engine.scores import Finding, PolicyStamp, Score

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
def taught(teach, save_model, facts, rephrased_facts, general):
    """The folder of a model that knows every row above, in chat format. Do not write to it."""
    return save_model(teach(facts + rephrased_facts + general))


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
