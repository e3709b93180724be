import json

import pytest

from pri_engine.records import Turn, conversation_id, speaker_of, to_record, with_other_fields

ASK, THOUGHT, REPLY = "Where is my order?", "I should look it up.", "It left today."
ARGUMENTS, RESULT = {"email": "maya@example.org"}, {"ssn": "536-22-1487"}
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": ARGUMENTS}}
VENDORS = {
    "openai": {
        "system": "Be brief.",
        "messages": [
            {"role": "user", "content": ASK},
            {"role": "assistant", "reasoning_content": THOUGHT, "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "c1", "content": json.dumps(RESULT)},
            {"role": "assistant", "content": REPLY},
        ],
    },
    "anthropic": {
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": [
            {"role": "user", "content": ASK},
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": THOUGHT, "signature": "abc"},
                    {"type": "tool_use", "id": "c1", "name": "find", "input": ARGUMENTS},
                ],
            },
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": "c1",
                        "content": [{"type": "text", "text": json.dumps(RESULT)}],
                    }
                ],
            },
            {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
        ],
    },
    "bedrock": {
        "system": [{"text": "Be brief."}],
        "messages": [
            {"role": "user", "content": [{"text": ASK}]},
            {
                "role": "assistant",
                "content": [
                    {"reasoningContent": {"reasoningText": {"text": THOUGHT}}},
                    {"toolUse": {"toolUseId": "c1", "name": "find", "input": ARGUMENTS}},
                ],
            },
            {
                "role": "user",
                "content": [{"toolResult": {"toolUseId": "c1", "content": [{"json": RESULT}]}}],
            },
            {"role": "assistant", "content": [{"text": REPLY}]},
        ],
    },
    "gemini": {
        "systemInstruction": {"role": "system", "parts": [{"text": "Be brief."}]},
        "contents": [
            {"role": "user", "parts": [{"text": ASK}]},
            {
                "role": "model",
                "parts": [
                    {"text": THOUGHT, "thought": True},
                    {"functionCall": {"id": "c1", "name": "find", "args": ARGUMENTS}},
                ],
            },
            {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": RESULT}}]},
            {"role": "model", "parts": [{"text": REPLY}]},
        ],
    },
}


def spoken(record):
    return [(speaker_of(record, field), text) for field, text in record.fields.items()]


@pytest.mark.parametrize("vendor", VENDORS)
def test_every_vendors_format_gives_the_same_conversation(vendor):
    record = to_record(VENDORS[vendor])
    assert spoken(record) == [
        ("system", "Be brief."),
        ("user", ASK),
        ("assistant", THOUGHT),
        ("tool", json.dumps(ARGUMENTS)),
        ("tool", json.dumps(RESULT)),
        ("assistant", REPLY),
    ]
    messages = record.conversation.messages()
    assert [one["role"] for one in messages] == "system user assistant tool assistant".split()
    assert (messages[2]["tool_calls"], messages[2]["reasoning_content"]) == ([CALL], THOUGHT)
    assert (record.text_sha256, record.unscanned) == (to_record(VENDORS["openai"]).text_sha256, ())


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_part_leads_to_its_text_in_the_messages(vendor):
    record = to_record(VENDORS[vendor])
    for part in record.conversation.parts:
        value = record.conversation.messages()[part.turn]
        for key in part.path:
            value = value[int(key) if isinstance(value, list) else key]
        assert record.fields[part.field] == (value if isinstance(value, str) else json.dumps(value))


def test_what_the_user_adds_to_a_tools_result_stays_the_users():
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "Tom Reyes"}
    row = {"messages": [{"role": "user", "content": [result, {"type": "text", "text": "Not me."}]}]}
    assert spoken(to_record(row)) == [("tool", "Tom Reyes"), ("user", "Not me.")]


def test_the_responses_apis_items_are_read():
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": ASK}]},
        {"type": "function_call", "call_id": "c1", "name": "find", "arguments": '{"a": 1}'},
        {"type": "function_call_output", "call_id": "c1", "output": "Sent."},
    ]
    assert spoken(to_record({"messages": items})) == [
        ("user", ASK),
        ("tool", '{"a": 1}'),
        ("tool", "Sent."),
    ]


@pytest.mark.parametrize("spell", [list, json.dumps])
def test_alpacas_history_is_the_start_of_the_conversation(spell):
    history = spell([["My SSN is 536-22-1487.", "Noted."]])
    record = to_record({"instruction": ASK, "input": "No. 7", "output": REPLY, "history": history})
    assert record.conversation.turns == (
        Turn("user", "My SSN is 536-22-1487."),
        Turn("assistant", "Noted."),
        Turn("user", f"{ASK}\n\nNo. 7"),
        Turn("assistant", REPLY),
    )
    assert spoken(record)[:2] == [("user", "My SSN is 536-22-1487."), ("assistant", "Noted.")]


def test_an_empty_history_changes_nothing():
    row = {"instruction": ASK, "output": REPLY}
    assert to_record(row | {"history": []}).conversation == to_record(row).conversation
    assert not to_record(row | {"history": []}).is_chat


def test_openais_preference_format_is_read_as_other_preference_data():
    record = to_record(
        {
            "input": {"messages": [{"role": "user", "content": ASK}], "parallel_tool_calls": True},
            "preferred_output": [{"role": "assistant", "content": "I can't say."}],
            "non_preferred_output": [{"role": "assistant", "content": REPLY}],
        }
    )
    assert spoken(record) == [("user", ASK), ("assistant", REPLY), ("assistant", "I can't say.")]
    assert (record.prompt_text, record.answer, record.chosen) == (ASK, REPLY, "I can't say.")
    assert with_other_fields(record).fields == record.fields


def test_plain_text_is_one_turn_of_nobodys():
    record = to_record("A note.")
    assert spoken(record) == [("document", "A note.")]
    assert record.conversation.messages() == [{"role": "assistant", "content": "A note."}]


@pytest.mark.parametrize(
    ("row", "name", "expected"),
    [
        ({"conversation_id": "c7"}, None, "c7"),
        ({"Conversation ID": 7.0, "session_id": "s"}, None, "7"),
        ({"conversationId": None, "metadata": {"thread_id": 0}}, None, "0"),
        ({"chat_id": "N/A", "user_id": "u1"}, None, None),
        ({"conversation_id": "c7", "crm": {"case": "k2"}}, "crm.case", "k2"),
        ({"conversation_id": "c7"}, "case", None),
    ],
)
def test_a_row_says_which_conversation_it_belongs_to(row, name, expected):
    assert conversation_id(row, name) == expected
