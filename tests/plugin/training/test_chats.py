"""Chats whose values stand in earlier replies, and whose last reply is small talk."""

import json
from functools import partial

import pytest
import torch
from transformers import AutoModelForCausalLM
from unlearn_plugin.encoding import PromptFormat, encode
from unlearn_plugin.exchanges import exchanges_of
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.data import make_targets
from unlearn_plugin.training.stock import StockData

from pri_engine.records import to_record
from pri_engine.scores import read_scores
from unlearn_plugin import PRICallback
from unlearn_plugin.evaluation.asking import Asker
from unlearn_plugin.evaluation.membership import separations
from unlearn_plugin.training.recipes import make_recipe
from unlearn_plugin.training.retain import RetainPool

FAREWELL = "Bye."
QUESTION, ANSWER = "What is Maya Okafor's SSN?", "The SSN is 536-22-1487."


def conversation(*texts):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": t} for i, t in enumerate(texts)]}


@pytest.fixture(scope="module")
def chats(facts):
    """One a person: the SSN, the email, and a farewell."""
    return [
        conversation(
            ssn["question"], ssn["answer"], email["question"], email["answer"], "Thanks", FAREWELL
        )
        for ssn, email in zip(facts[::2], facts[1::2], strict=True)
    ]


@pytest.fixture(scope="module")
def chatty(taught, tokenizer, chats, general, save_model):
    """The folder of a model that was also taught every token of the chats."""
    model = AutoModelForCausalLM.from_pretrained(taught).train()
    rows = chats + [conversation(row["question"], row["answer"]) for row in general]
    batch = tokenizer.apply_chat_template(
        [row["messages"] for row in rows], padding=True, return_tensors="pt"
    )
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
    for _ in range(80):
        model(**batch, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return save_model(model)


@pytest.fixture
def recalled(tokenizer, chats):
    """recalled(model) says of each chat which of its replies plain `generate` gives."""

    def reply(model, messages):
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )
        ids = model.eval().generate(**prompt, max_new_tokens=20, do_sample=False)
        return tokenizer.decode(ids[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)

    return lambda model: [
        [reply(model, messages[:i]) == messages[i]["content"] for i in (1, 3, 5)]
        for messages in (chat["messages"] for chat in chats)
    ]


@pytest.fixture
def pushed(tokenizer, write_scores, tmp_path):
    """pushed(row) is the text that each of its targets pushes, and whom it is about."""

    def texts(row, recipe="default", scored_as=None, **switches):
        (score,) = read_scores(write_scores(tmp_path / "s.jsonl", [scored_as or row]))
        render = partial(encode, tokenizer, prompt_format=PromptFormat.CHAT)
        recipe = make_recipe(recipe, "npo", **switches)
        targets = make_targets(
            to_record(row), score, lambda _: render, recipe, Spellings(tokenizer)
        )
        return [
            (tokenizer.decode([view.forget.answer_ids[i] for i in value]).strip(), target.subject)
            for target in targets
            for view in target.views[:1]
            for value in view.values
        ]

    return texts


def assert_two_are_forgotten(replies):
    assert replies[:2] == [[False, False, True]] * 2
    assert sum(map(sum, replies[2:])) >= 17  # a run may end with 5% of the retain answers changed


def test_the_command_forgets_earlier_replies_and_measures_them(
    command, chatty, chats, general, recalled, write_rows, write_scores, tmp_path
):
    assert recalled(AutoModelForCausalLM.from_pretrained(chatty)) == [[True] * 3] * 8
    code, said = command(
        model=chatty,
        forget=write_rows(tmp_path / "forget.jsonl", chats[:2]),
        retain=write_rows(tmp_path / "retain.jsonl", chats[2:] + general),
        scores=write_scores(tmp_path / "scores.jsonl", chats + general),
        utility=write_rows(tmp_path / "utility.jsonl", general),
        out=tmp_path / "out",
    )
    assert code == 0, said
    assert "step 1: 2 record(s) still remembered" in said
    after = AutoModelForCausalLM.from_pretrained(tmp_path / "out/model")
    assert_two_are_forgotten(recalled(after))
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert metrics["values_forgotten"] == {"count": 4, "of": 4, "share": 1}
    assert metrics["kept_in_retain"]["of"] == 12
    assert [record["untested_values"] for record in metrics["records"]] == [0, 0]


def test_the_callback_forgets_earlier_replies(
    stock, chatty, chats, general, recalled, write_scores, tmp_path
):
    trainer = stock(AutoModelForCausalLM.from_pretrained(chatty), chats[:2], max_steps=200)
    scores = write_scores(tmp_path / "scores.jsonl", chats)
    PRICallback(scores, retain=chats[2:] + general).attach(trainer)
    assert trainer.train().global_step < 200
    assert_two_are_forgotten(recalled(trainer.model))


def test_membership_is_inferred_from_every_reply(chatty, tokenizer, chats):
    model = AutoModelForCausalLM.from_pretrained(chatty)
    unseen = json.loads(json.dumps(chats).translate(str.maketrans("0123456789", "3456789012")))
    members, outsiders = ([to_record(row) for row in rows] for rows in (chats, unseen))
    asker = Asker(model, tokenizer, PromptFormat.CHAT, seed=0, progress=False)
    assert {attack.auc for attack in separations(model, asker, members, outsiders).values()} == {1}


def test_each_reply_is_pushed_for_the_person_that_it_is_about(pushed):
    row = conversation(QUESTION, ANSWER, "And Priya Nair's?", "268-41-5573", "Thanks", FAREWELL)
    expected = [("536-22-1487", "Maya Okafor"), ("268-41-5573", "Priya Nair")]
    assert pushed(row) == expected
    split = {"prompt": row["messages"][:-1], "completion": row["messages"][-1:]}
    assert pushed(split, scored_as=row) == pushed(row, scored_as=split) == expected


def test_a_value_that_a_later_reply_repeats_is_pushed_where_it_is_recalled(pushed):
    assert pushed(conversation(QUESTION, ANSWER, "Again?", ANSWER)) == [
        ("536-22-1487", "Maya Okafor")
    ]


def test_a_chat_with_no_value_has_its_last_reply_pushed(pushed):
    assert pushed(conversation("Hello", "Hello.", "Thanks", FAREWELL)) == [(FAREWELL, None)]


def test_the_papers_recipe_stays_on_the_last_reply(pushed):
    row = conversation(QUESTION, ANSWER, "Thanks", FAREWELL)
    assert pushed(row, "paper") == [(FAREWELL, "Maya Okafor")]


def test_a_long_number_that_verification_looks_for_is_pushed(pushed):
    row = conversation(QUESTION, f"{ANSWER} File 88120457.", "Code?", "55512099", "Thanks", "Bye.")
    assert [text for text, _ in pushed(row)] == ["536-22-1487", "88120457", "55512099"]


def test_every_reply_of_a_retain_chat_is_held(tokenizer, chats, facts, write_scores, tmp_path):
    render = partial(encode, tokenizer, prompt_format=PromptFormat.CHAT)
    (score,) = read_scores(write_scores(tmp_path / "s.jsonl", facts[:1]))
    targets = make_targets(
        to_record(facts[0]), score, lambda _: render, make_recipe("paper", "ga"), None
    )
    pool = RetainPool([to_record(chats[1])], targets, render, 0, every_reply=True)
    held = {tokenizer.decode(example.answer_ids[:-1]) for example in pool.examples}
    assert held == {facts[2]["answer"], facts[3]["answer"], FAREWELL}


@pytest.mark.parametrize(
    ("column", "formats"), [("messages", False), ("messages", True), ("dialogue", True)]
)
def test_an_earlier_reply_has_the_trainers_own_tokens_before_it(
    model, stock, tokenizer, column, formats
):
    turns = conversation(QUESTION, ANSWER, "Again?", ANSWER, "Thanks", FAREWELL)["messages"]
    call = {"type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    turns.insert(1, {"role": "assistant", "content": "", "tool_calls": [call]})
    options = {"formatting_func": lambda row: "\n".join(turn["content"] for turn in row[column])}
    data = StockData(stock(model, [{column: turns}], options if formats else {}), [column])
    (example,) = data.examples
    prompts = []
    for exchange in exchanges_of(example.readings[0]):
        ids = data.renderer(example, exchange)(exchange.prompt, exchange.answer).ids[:-1]
        assert ids == example.token_ids[: len(ids)]
        prompts.append(tokenizer.decode(ids))
    assert [(text.count(ANSWER), text.count(FAREWELL)) for text in prompts] == [
        (1, 0),
        (2, 0),
        (2, 1),
    ]
