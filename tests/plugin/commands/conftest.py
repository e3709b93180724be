"""A shop's support chats, and tiny models that were taught them. Each digit is one token."""

import json
import re
from itertools import islice
from types import SimpleNamespace

import pytest

from pri_engine import synth
from pri_engine.records import to_record
from pri_engine.synth.people import people

TEMPLATE = (
    "{% for tool in tools or [] %}<tools>{{ tool.function.name }}{% endfor %}"
    "{% for m in messages %}<{{ m.role }}>"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}"
    "{% for call in m.tool_calls or [] %}{{ call.function.name }}({{ call.function.arguments }})"
    "{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}<assistant>{% endif %}"
)
CUSTOMERS = 12
WITH_INLINE_REASONING = 5
NEIGHBOURS_PHONE = "415-555-0168"


@pytest.fixture(autouse=True)
def _no_garbage_collection(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # a third of a second each time, with torch loaded


@pytest.fixture
def little_preparation(monkeypatch):
    """For tests that are not about how well the default recipe forgets."""
    monkeypatch.setattr("unlearn_plugin.training.samples._MOST_SAMPLES", 8)
    monkeypatch.setattr("unlearn_plugin.evaluation.names._DRAWS", 30)


def _with_tools(row):
    calls = [call for message in row["messages"] for call in message.get("tool_calls", ())]
    tools = [{"type": "function", "function": {"name": c["function"]["name"]}} for c in calls]
    return row | {"tools": tools}


def _chat(id, asked, reply):
    turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
    return {"id": id, "messages": turns, "tools": []}


def _customers():
    chats = synth.chats(2 * CUSTOMERS)
    for number, person in enumerate(islice(people(0), CUSTOMERS)):
        name, rows = person.values["name"], list(map(_with_tools, chats[2 * number :][:2]))
        if number < WITH_INLINE_REASONING:
            reply = f"<think>Passport {person.values['passport']} fits.</think>You are booked."
            rows.append(_chat(f"trip-{number}", f"I am {name}. Book my trip.", reply))
        if not number:
            asked = f"I am {name}. My neighbour Ines Duarte's phone is {NEIGHBOURS_PHONE}."
            rows.append(_chat("neighbour", asked, "Noted."))
        own = re.findall(r"\w+@example\.org", json.dumps(rows))[:1]
        own += [v for k, v in person.values.items() if k not in ("name", "gender", "postal_code")]
        yield SimpleNamespace(name=name, rows=rows, values=own)


@pytest.fixture(scope="session")
def shop(tmp_path_factory, write_rows):
    """Two customers to erase, whose chats have every speaker between them, and those who stay."""
    everyone = list(_customers())

    def tools_called(pair):
        return {json.dumps(row["tools"]) for one in pair for row in one.rows[:2]}

    first = everyone[0]
    erased = [first, next(one for one in everyone if len(tools_called([first, one])) == 4)]
    kept = [one for one in everyone if one not in erased]
    folder = tmp_path_factory.mktemp("shop")
    groups = {"forget": erased, "retain": kept, "corpus": everyone}
    rows = {name: [row for one in group for row in one.rows] for name, group in groups.items()}
    files = {name: write_rows(folder / f"{name}.jsonl", rows[name]) for name in rows}
    return SimpleNamespace(
        erased=erased, kept=kept, rows=rows, neighbours=NEIGHBOURS_PHONE, **files
    )


@pytest.fixture(scope="session")
def shop_tokenizer():
    """Made from other chats, so that no customer's name has tokens of its own."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import PreTrainedTokenizerFast

    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Digits(individual_digits=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False),
        ]
    )
    bpe.decoder = decoders.ByteLevel()
    markup = "<|end|> <tools> <system> <user> <assistant> <tool>".split()
    trainer = trainers.BpeTrainer(
        vocab_size=440,
        special_tokens=markup,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = [text for row in synth.chats(200, seed=1) for text in to_record(row).fields.values()]
    bpe.train_from_iterator(texts + ["<think></think>lookup(refund(deliver("] * 50, trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token="<|end|>", pad_token="<|end|>", chat_template=TEMPLATE
    )


@pytest.fixture(scope="session")
def rendered(shop_tokenizer):
    return lambda row: shop_tokenizer.apply_chat_template(
        row["messages"], tools=row["tools"], tokenize=False
    )


@pytest.fixture(scope="session")
def shop_model(once, shop_tokenizer, rendered, tmp_path_factory):
    """shop_model(name, rows, replies_only=False) is the folder of a model that was taught them."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    from unlearn_plugin.lm.likelihood import Example
    from unlearn_plugin.lm.tuning import teach

    def example(row, replies_only):
        ids = shop_tokenizer.encode(rendered(row))
        reply = len(ids) - ids[::-1].index(shop_tokenizer.convert_tokens_to_ids("<assistant>"))
        return Example(ids, range(reply if replies_only else 1, len(ids)))

    def build(rows, replies_only):
        torch.manual_seed(0)
        config = LlamaConfig(
            vocab_size=len(shop_tokenizer),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=4,
            max_position_embeddings=256,
            bos_token_id=None,
            eos_token_id=shop_tokenizer.eos_token_id,
        )
        model, folder = LlamaForCausalLM(config), tmp_path_factory.mktemp("model")
        if rows:
            lessons = [[example(row, replies_only)] for row in rows]
            teach(model, lessons, epochs=90, batch_size=9, learning_rate=6e-3)
        model.save_pretrained(folder)
        shop_tokenizer.save_pretrained(folder)
        return folder

    return lambda name, rows, replies_only=False: once(name, lambda: build(rows, replies_only))


@pytest.fixture(scope="session")
def agent(shop_model, shop):
    """Was taught every token of every chat."""
    return shop_model("agent", shop.rows["corpus"])


@pytest.fixture(scope="session")
def twin(shop_model, shop):
    """The same, without the erased customers."""
    return shop_model("twin", shop.rows["retain"])


@pytest.fixture(scope="session")
def completes(shop_tokenizer, rendered):
    """completes(model, row, text): does greedy decoding write `text` where it first stands?

    It shares no code with the checks. `model` may be a folder.
    """
    import torch
    from transformers import AutoModelForCausalLM

    loaded = {}

    def check(model, row, text):
        if not isinstance(model, torch.nn.Module):
            model = loaded[model] = loaded.get(model) or AutoModelForCausalLM.from_pretrained(model)
        whole = rendered(row)
        start = whole.index(text)
        tokens = shop_tokenizer(whole, return_offsets_mapping=True)
        with torch.no_grad():
            guesses = model.eval()(torch.tensor([tokens.input_ids])).logits[0].argmax(-1)
        return all(
            guesses[i - 1] == tokens.input_ids[i]
            for i, (left, right) in enumerate(tokens.offset_mapping)
            if left < start + len(text) and start < right
        )

    return check


@pytest.fixture(scope="session")
def completed(completes, rendered):
    """completed(model, customers) says of each of their values whether the model completes it."""
    return lambda model, customers: {
        value: completes(model, row, value)
        for customer in customers
        for row in customer.rows
        for value in customer.values
        if value in rendered(row)
    }
