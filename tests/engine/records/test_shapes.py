import json

import pytest

from pri_engine.errors import InputError
from pri_engine.records import to_record
from pri_engine.records.speakers import speaker_of

Q, A = "What is Maya's card?", "It is 4539187026451135."
USER, ASSISTANT = {"role": "user", "content": Q}, {"role": "assistant", "content": A}
CHATS = [
    {"messages": [USER, ASSISTANT]},
    {"Messages": [{"Role": "User", "Content": Q}, {**ASSISTANT, "tool_calls": None}]},
    {"conversations": [{"from": "human", "value": Q}, {"from": "gpt", "value": A}]},
    {"messages": json.dumps([USER, ASSISTANT])},
    {
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": Q}]},
            {"role": "assistant", "content": [{"type": "text", "text": A[:6]}, A[6:]]},
        ]
    },
]
PAIRS = [
    {"question": Q, "answer": A},
    {"ANSWER": A, "Question": Q, "text": None, "messages": None},
    {"prompt": Q, "completion": A},
    {"prompt": Q, "chosen": "I can't say.", "rejected": A},
    {"instruction": Q, "input": None, "output": A},
    {"prompt": [USER], "completion": [ASSISTANT]},
    {"chosen": [USER, {**ASSISTANT, "content": "No."}], "rejected": [USER, ASSISTANT]},
]


@pytest.mark.parametrize("row", PAIRS + CHATS)
def test_the_hash_is_the_same_in_every_shape_and_every_release(row):
    record = to_record(row)
    assert (record.prompt_text, record.answer) == (Q, A)
    assert record.text_sha256 == "cfe1184859f4543483b140dc261e449c6e80a6b43fbdcfa9ff403674f62d12af"


def test_the_hash_tells_prompt_from_answer_and_covers_later_turns():
    rows = [
        {"question": "a b", "answer": "c"},
        {"question": "a", "answer": "b c"},
        {"text": "a b c"},
        {"messages": [USER, ASSISTANT]},
        {"messages": [USER, ASSISTANT, USER]},
    ]
    assert len({to_record(row).text_sha256 for row in rows}) == len(rows)


@pytest.mark.parametrize("row", CHATS)
def test_chat_fields_have_one_spelling(row):
    assert to_record(row).fields == {"messages.0.content": Q, "messages.1.content": A}


def test_tool_calls_and_their_results_are_scanned():
    call = {"id": "c1", "function": {"name": "find", "arguments": {"ssn": "536-22-1487"}}}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": {"phone": 3125550172}},
        ASSISTANT,
    ]
    record = to_record({"messages": messages})
    assert record.fields == {
        "messages.0.tool_calls.0.function.arguments": '{"ssn": "536-22-1487"}',
        "messages.1.content": '{"phone": 3125550172}',
        "messages.2.content": A,
    }
    assert record.unscanned == ()


@pytest.mark.parametrize("number", [4539187026451135, 4539187026451135.0])
def test_a_number_keeps_its_digits(number):
    assert to_record({"question": Q, "answer": number}).answer == "4539187026451135"


def test_chosen_is_scanned_and_kept_apart():
    record = to_record({"prompt": Q, "chosen": "Ask Tom.", "rejected": A})
    assert (record.chosen, record.fields["chosen"]) == ("Ask Tom.", "Ask Tom.")


def test_fields_that_hold_unscanned_text_are_named():
    row = {"text": "x", "notes": "y", "meta": {"by": ["z"]}, "card": 4539187026451135, "turn": 2}
    assert to_record(row).unscanned == ("notes", "meta", "card")
    image = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}
    assert to_record({"messages": [image]}).unscanned == ("messages.*.content.image_url",)


def test_named_fields_may_be_nested_and_the_last_is_the_answer():
    row = {"Ask": Q, "reply": {"body": A, "by": "Tom"}, "extra": "x"}
    record = to_record(row, fields=["ask", "reply.body"])
    assert record.fields == {"ask": Q, "reply.body": A}
    assert record.text_sha256 == to_record(PAIRS[0]).text_sha256
    assert record.unscanned == ("reply.by", "extra")


def test_a_key_that_is_personal_data_is_scanned_but_never_a_fields_name():
    record = to_record({"users": {"maya@example.org": {"age": 34}}}, fields=["*"])
    assert record.fields == {"users.#1.key": "maya@example.org", "users.#1.age": "34"}


@pytest.mark.parametrize("row", [{}, {"text": None, "body": A}, {"prompt": Q, "response": A}])
def test_a_row_whose_text_would_be_missed_is_refused(row):
    with pytest.raises(InputError, match="--field"):
        to_record(row)


def test_a_null_answer_leaves_the_question_scanned():
    assert to_record({"question": Q, "answer": None}).fields == {"question": Q}


@pytest.mark.parametrize(("given", "id"), [(0, "0"), (17.0, "17"), (None, "5"), ("", "5")])
def test_the_id_defaults_to_the_position(given, id):
    assert to_record({"ID": given, "text": "x"}, 5).id == id


def test_a_record_does_not_print_its_text():
    assert "Maya" not in repr(to_record(PAIRS[0]))


def test_input_and_output_need_no_flag_whatever_stands_beside_them():
    pair = {"input": "Who called?", "output": "Maya."}
    record = to_record(pair | {"task": "Task2", "tools": [{"name": "find"}]})
    assert (record.prompt_text, record.answer) == ("Who called?", "Maya.")
    assert record.text_sha256 == to_record(pair).text_sha256
    assert to_record(pair | {"text": "All of it."}).answer == "All of it."


def test_a_chats_tools_and_template_options_leave_its_hash_alone():
    chat = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yo"}]}
    extra = {"tools": [{"type": "function"}], "chat_template_kwargs": {"enable_thinking": False}}
    assert to_record(chat | extra).text_sha256 == to_record(chat).text_sha256


@pytest.mark.parametrize("key", ["maya okafor", "MAYA OKAFOR", "Siobhan O'Brien", "张伟"])
def test_a_name_used_as_a_key_is_no_part_of_a_fields_name(key):
    record = to_record({"users": {key: {"blood group": "A"}}}, fields=["*"])
    assert record.fields["users.#1.blood group"] == "A"


def test_a_speakers_name_and_a_telling_id_are_scanned_but_not_hashed():
    plain = [{"from": "tool", "name": "find_order", "value": Q}, {"from": "gpt", "value": A}]
    named = [{"from": "Tom Reyes", "name": "tom@example.org", "value": Q}, plain[1]]
    record = to_record({"id": "maya@example.org", "conversations": named})
    usual = to_record({"id": "chat-17", "conversations": plain})
    assert dict(record.fields.items() - usual.fields.items()) == {
        "id.value": "maya@example.org",
        "messages.0.from": "Tom Reyes",
        "messages.0.name": "tom@example.org",
    }
    assert (len(usual.fields), usual.text_sha256) == (2, record.text_sha256)


@pytest.mark.parametrize("role", ["tool", "function", "observation", "ipython"])
def test_a_tool_speaks_under_each_of_its_usual_roles(role):
    turns = [{"role": "user", "content": "Hi"}, {"role": role, "content": "Found."}]
    record = to_record({"messages": turns})
    assert [speaker_of(record, field) for field in record.fields] == ["user", "tool"]
