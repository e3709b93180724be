import sys

import pytest
import torch
from datasets import Dataset
from transformers import TrainerCallback
from trl import SFTTrainer

import unlearn_plugin
from pri_engine.errors import InputError
from unlearn_plugin import LeakError, PRICallback

pytestmark = pytest.mark.usefixtures("little_preparation")


@pytest.fixture
def scores(write_scores, facts, tmp_path):
    return write_scores(tmp_path / "scores.jsonl", facts)


def paper(scores, **options):
    return PRICallback(scores, recipe="paper", check=False, **options)


def lora_is_untouched(trainer):
    return not any(p.any() for name, p in trainer.model.named_parameters() if "lora_B" in name)


def test_passing_it_without_attaching_stops_before_step_1(model, stock, chat, facts, scores):
    trainer = stock(model, chat(facts), {"callbacks": [paper(scores)]})
    with pytest.raises(InputError, match=r"\.attach\(trainer\)"):
        trainer.train()
    assert lora_is_untouched(trainer)


def test_passing_and_attaching_it_works(model, stock, chat, facts, scores):
    callback = paper(scores)
    trainer = stock(model, chat(facts), {"callbacks": [callback]}, max_steps=1)
    callback.attach(trainer)
    assert trainer.train().training_loss > 13  # NPO starts at 20 ln 2, and teaching near 0


def test_a_changed_text_is_named_without_being_shown(model, stock, chat, facts, scores):
    changed = [facts[0], facts[1] | {"answer": "The email is new@example.org."}]
    with pytest.raises(InputError, match="record 0-email has no score") as error:
        paper(scores).attach(stock(model, chat(changed)))
    assert "example.org" not in str(error.value)


def test_a_failed_scan_is_never_weight_1(model, stock, chat, facts, scores):
    lines = scores.read_text().replace('"pri":0.7', '"error":"timed out","pri":null', 1)
    scores.write_text(lines)
    with pytest.raises(InputError, match="record 0-us_ssn has no score"):
        paper(scores).attach(stock(model, chat(facts)))


@pytest.mark.parametrize("answer", ["completion", "rejected"])
@pytest.mark.parametrize("words", [12, 60])
def test_truncation_is_an_error_even_where_trl_drops_the_record(
    answer, words, model, stock, chat, facts, write_scores, tmp_path
):
    rows = [facts[0], facts[1] | {"question": "So " * words + facts[1]["question"]}]
    trainer = stock(model, chat(rows, answer), max_length=52)
    assert len(trainer.train_dataset) == (2 if words == 12 else 1)
    with pytest.raises(InputError, match="record 0-email is longer than max_length=52"):
        paper(write_scores(tmp_path / "s.jsonl", rows)).attach(trainer)


def test_every_problem_of_a_set_up_is_listed_at_once(model, stock, chat, facts, scores):
    trainer = stock(model, chat(facts), packing=True, packing_strategy="wrapped", loss_type="dft")
    with pytest.raises(InputError, match=r"(?s)packing merges records.*loss_type='dft'"):
        paper(scores).attach(trainer)


@pytest.mark.parametrize(
    ("answer", "method", "needs"), [("completion", "dpo", "DPO"), ("rejected", "npo", "SFT")]
)
def test_a_method_on_the_wrong_trainer_is_refused(
    answer, method, needs, model, stock, chat, facts, scores
):
    with pytest.raises(InputError, match=f"needs TRL's {needs}Trainer"):
        paper(scores, method=method).attach(stock(model, chat(facts, answer)))


def test_a_streamed_data_set_is_refused(model, stock, chat, facts, scores):
    streamed = {"train_dataset": Dataset.from_list(chat(facts)).to_iterable_dataset()}
    with pytest.raises(InputError, match="streamed"):
        paper(scores).attach(stock(model, facts, streamed, max_steps=1))


def test_fp16_weights_are_refused(model, stock, chat, facts, scores):
    with pytest.raises(InputError, match="fp16"):
        paper(scores).attach(stock(model.half(), chat(facts), {"peft_config": None}))


def test_attaching_twice_is_refused(model, stock, chat, facts, scores):
    trainer = stock(model, chat(facts))
    paper(scores).attach(trainer)
    with pytest.raises(InputError, match="already been replaced"):
        paper(scores).attach(trainer)


def test_a_data_set_swapped_in_later_is_not_taught(model, stock, chat, facts, scores):
    trainer = stock(model, chat(facts))
    paper(scores).attach(trainer)
    trainer.train_dataset = trainer.train_dataset.select([0])
    with pytest.raises(InputError, match="replaced after"):
        trainer.train()


def test_a_trl_without_our_hooks_is_refused(model, stock, chat, facts, scores, monkeypatch):
    trainer = stock(model, chat(facts))
    monkeypatch.setattr(SFTTrainer, "get_batch_samples", lambda self, iterator, count: None)
    with pytest.raises(InputError, match="has no get_batch_samples"):
        paper(scores).attach(trainer)


def test_tokens_that_are_not_the_texts_are_refused(model, stock, chat, facts, scores):
    rows = [row | {"input_ids": [5, 6, 7]} for row in chat(facts)]
    with pytest.raises(InputError, match="not those of its text"):
        paper(scores).attach(stock(model, rows))


def test_one_example_a_step_and_no_retain_set_are_warned_of(model, stock, chat, facts, scores):
    with pytest.warns(UserWarning, match="cancel most of the PRI|no retain set") as caught:
        PRICallback(scores).attach(stock(model, chat(facts), per_device_train_batch_size=1))
    assert len([warning for warning in caught if warning.category is UserWarning]) == 2


@pytest.mark.parametrize("shape", ["text", "completion", "formatted"])
def test_plain_text_shapes_count_the_answer_and_its_end_token(
    shape, model, stock, facts, tokenizer, write_scores, tmp_path
):
    question, answer = facts[0]["question"], facts[0]["answer"]
    row, options, counted = {
        "text": ({"text": f"{question} {answer}"}, {}, None),
        "completion": ({"prompt": f"{question}\n", "completion": answer}, {}, answer),
        "formatted": (
            {"question": question, "answer": answer},
            {"formatting_func": lambda row: f"{row['question']}\n{row['answer']}"},
            answer,
        ),
    }[shape]
    text = row.get("text") or f"{question}\n{answer}"
    ids = torch.tensor(tokenizer.encode(text + "<|end|>"))
    logprobs = model(ids[None]).logits[0].log_softmax(-1)[range(len(ids) - 1), ids[1:]]
    expected = logprobs[-len(tokenizer.encode(counted)) - 1 :] if counted else logprobs
    trainer = stock(model, [row, row], options, max_steps=1)
    paper(write_scores(tmp_path / "s.jsonl", [row], [0.5]), method="ga").attach(trainer)
    assert trainer.train().training_loss == pytest.approx(1.5 * expected.sum().item(), rel=1e-4)


def test_sharegpt_conversations_join_their_scores(model, stock, facts, scores):
    turns = [("human", facts[0]["question"]), ("gpt", facts[0]["answer"])]
    row = {"conversations": [{"from": role, "value": text} for role, text in turns]}
    trainer = stock(model, [row, row], max_steps=1)
    paper(scores).attach(trainer)
    assert trainer.train().training_loss == pytest.approx(1.7 * 13.863, rel=1e-3)


def test_a_policy_scores_the_data_set_on_the_spot(model, stock, chat, facts):
    from pri_engine import Engine, load_policy

    pri = Engine(load_policy("gdpr")).score(facts[0]).pri
    trainer = stock(model, chat([facts[0]] * 2), max_steps=1)
    PRICallback(policy="gdpr", recipe="paper", check=False).attach(trainer)
    assert pri > 0.4
    assert trainer.train().training_loss == pytest.approx((1 + pri) * 13.863, rel=1e-3)


def test_the_trainers_log_has_the_losses_and_the_secrets_left(model, stock, chat, facts, scores):
    class Logger(TrainerCallback):
        """Is called as TensorBoard's and W&B's are."""

        def on_log(self, args, state, control, logs, **_):
            entries.append(dict(logs))

    entries = []
    trainer = stock(
        model,
        chat(facts[:2]),
        {"callbacks": [Logger()]},
        max_steps=12,
        logging_steps=1,
        learning_rate=0.01,
    )
    PRICallback(scores, recipe="paper", retain=facts[2:], retain_weight=1, check=False).attach(
        trainer
    )
    trainer.train()
    first, last = entries[0], entries[11]
    assert first.items() <= trainer.state.log_history[0].items()
    assert first["unpii/secrets_left"] == 2 > last["unpii/secrets_left"]
    assert first["unpii/forget_loss"] > last["unpii/forget_loss"]
    assert abs(first["unpii/retain_loss"]) < last["unpii/retain_loss"]


@pytest.mark.parametrize(
    ("column", "formats"), [("messages", False), ("messages", True), ("dialogue", True)]
)
def test_a_value_in_an_earlier_turn_is_found_whatever_the_trainers_layout(
    column, formats, model, stock, facts
):
    call = {"type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    texts = [facts[0]["question"], facts[0]["answer"], "Thanks", "Bye."]
    turns = [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)]
    turns.insert(3, {"role": "assistant", "content": "", "tool_calls": [call]})
    options = {"formatting_func": lambda row: "\n".join(turn["content"] for turn in row[column])}
    config = {"max_steps": 1, "learning_rate": 1e-7}
    trainer = stock(model, [{column: turns}], options if formats else {}, **config)
    PRICallback(policy="unpii", fields=column).attach(trainer)
    with pytest.raises(LeakError, match="1 value from 1 record"):
        trainer.train()


def test_a_resumed_run_ends_with_the_same_weights(
    taught, model, stock, chat, facts, scores, tmp_path
):
    def weights(model, resume=None):
        config = {"per_device_train_batch_size": 2, "save_strategy": "steps", "save_steps": 5}
        trainer = stock(model, chat(facts[:5]), max_steps=9, **config)
        PRICallback(scores, retain=facts[6:], check=False).attach(trainer)
        with pytest.warns(UserWarning, match="not yet forgotten"):
            trainer.train(resume_from_checkpoint=resume)
        return torch.cat([p.flatten() for p in trainer.model.parameters() if p.requires_grad])

    unbroken = weights(model)
    resumed = weights(type(model).from_pretrained(taught), str(tmp_path / "trainer/checkpoint-5"))
    assert torch.allclose(unbroken, resumed, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": "s", "policy": "gdpr"}, "not both"),
        ({}, "either a scores file"),
        ({"scores": "s", "method": "rmu"}, "choose from ga, npo, dpo, simnpo"),
        ({"scores": "s", "recipe": "paper", "retain": "r"}, "no effect"),
        ({"scores": "s", "beta": 0}, "above 0"),
    ],
)
def test_bad_options_say_what_is_wrong(options, message):
    with pytest.raises(InputError, match=message):
        PRICallback(**options)


def test_without_torch_the_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"unpii\[unlearn\]"):
        unlearn_plugin.PRICallback  # noqa: B018
