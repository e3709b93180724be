"""A record's transcript is what the model's own template makes of it, with every field located."""

import copy
import json

import pytest

from pri_engine import InputError
from pri_engine.records import to_record
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout, choose_format

QUESTION = "What is Maya Okafor's SSN?"
TEMPLATE = (
    "{% if tools %}Tools: {{ tools | tojson }}\n{% endif %}{{ greeting }}"
    "{% for m in messages %}<|{{ m.role }}|>\n"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content | trim }}"
    "{% for call in m.tool_calls or [] %}CALL {{ ARGUMENTS }}{% endfor %}<|end|>\n{% endfor %}"
)
AS_GIVEN = TEMPLATE.replace("ARGUMENTS", "call.function.arguments")
ONLY_OBJECTS = TEMPLATE.replace("ARGUMENTS", "call.function.arguments | items | list")


def chat(*texts):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": t} for i, t in enumerate(texts)]}


def with_a_tool(arguments):
    call = {"type": "function", "function": {"name": "look_up", "arguments": arguments}}
    return {
        "tools": [{"type": "function", "function": {"name": "look_up"}}],
        "chat_template_kwargs": {"greeting": "Welcome."},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": " Find me. "},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "content": "Found."},
            {"role": "assistant", "content": "Done.", "reasoning_content": "It fits."},
        ],
    }


def said(transcript):
    return [(p.speaker, transcript.text[p.start : p.end]) for p in transcript.passages]


@pytest.mark.parametrize("prompt_format", PromptFormat)
@pytest.mark.parametrize(
    "answer", ["It is 536-22-1487.", "  \n号码是536-22-1487，好 ", "536-22-1487"]
)
def test_offsets_find_the_value_in_every_format(prompt_format, answer, tokenizer):
    layout = Layout(tokenizer, prompt_format)
    record = to_record({"question": QUESTION, "answer": answer})
    transcript = layout.transcript(record)
    start = transcript.text.index("536")
    value = [transcript.ids[i] for i in transcript.tokens_in(start, start + 11)]
    assert tokenizer.decode(value).strip() == "536-22-1487"
    assert "536" not in tokenizer.decode(transcript.ids_before(start))
    assert said(transcript) == [("prompt", QUESTION), ("assistant", answer.strip())]
    assert tokenizer.decode(layout.answer(record).tokens[:-1]).strip() == answer.strip()
    assert layout.answer(record).tokens[-1] == tokenizer.eos_token_id


def test_a_word_that_merges_with_the_prompts_space_stays_in_the_answer(tokenizer):
    record = to_record({"prompt": "Her name ", "completion": "is"})
    answer = Layout(tokenizer, PromptFormat.JOINED).answer(record)
    assert tokenizer.decode(answer.tokens) == " is<|end|>"


def test_an_answer_that_the_prompt_repeats_is_found_in_the_reply(tokenizer):
    layout, record = Layout(tokenizer), to_record(chat("Say yes", "yes", "yes", "yes"))
    answer = layout.answer(record)
    assert tokenizer.decode(answer.tokens) == "yes<|end|>"
    assert tokenizer.decode(answer.ids[: answer.scored[0]]).count("yes") == 3
    assert [speaker for speaker, _ in said(layout.transcript(record))] == ["user", "assistant"] * 2


def test_the_transcript_has_tools_tool_calls_and_reasoning(tokenizer):
    row = with_a_tool('{"email": "mo81@example.org"}')
    transcript = Layout(tokenizer, chat_template=AS_GIVEN).transcript(to_record(row))
    assert transcript.text == tokenizer.apply_chat_template(
        [message | {"content": message["content"] or ""} for message in row["messages"]],
        tools=row["tools"],
        greeting="Welcome.",
        chat_template=AS_GIVEN,
        tokenize=False,
    )
    assert said(transcript) == [
        ("system", "Be brief."),
        ("user", "Find me."),
        ("tool_call", '{"email": "mo81@example.org"}'),
        ("tool_result", "Found."),
        ("reasoning", "It fits."),
        ("assistant", "Done."),
    ]


@pytest.mark.parametrize("template", [AS_GIVEN, ONLY_OBJECTS], ids=["as given", "only objects"])
@pytest.mark.parametrize("spell", [json.dumps, dict])
def test_arguments_may_be_text_or_an_object_whichever_the_template_takes(
    template, spell, tokenizer
):
    record = to_record(with_a_tool(spell({"email": "mo81@example.org"})))
    transcript = Layout(tokenizer, chat_template=template).transcript(record)
    assert transcript.passage_at(transcript.text.index("mo81@")).speaker == "tool_call"


def test_a_tables_cells_may_hold_the_messages_and_tools_as_json(tokenizer):
    layout, row = Layout(tokenizer, chat_template=AS_GIVEN), with_a_tool("{}")
    cells = {name: json.dumps(value) for name, value in row.items()}
    assert layout.transcript(to_record(cells)).text == layout.transcript(to_record(row)).text


@pytest.mark.parametrize(
    "row",
    [
        {"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes"}]},
        {"prompt": chat("Hi")["messages"], "completion": chat("", "Yes")["messages"][1:]},
        {"prompt": chat("Hi")["messages"], "chosen": "No", "rejected": "Yes"},
        chat([{"type": "text", "text": "Hi"}], [{"type": "text", "text": "Yes"}]),
        {"input": "Hi", "output": "Yes"},
    ],
    ids=["sharegpt", "split", "preference", "parts", "input and output"],
)
def test_every_spelling_of_an_exchange_has_one_transcript(row, tokenizer):
    transcript = Layout(tokenizer).transcript(to_record(row))
    assert transcript.text == "<|user|>\nHi<|end|>\n<|assistant|>\nYes<|end|>\n"
    assert [text for _, text in said(transcript)] == ["Hi", "Yes"]


@pytest.mark.parametrize(
    ("template", "message"),
    [(None, "no chat template"), ("{{ raise_exception('No system.') }}", "rejects record 1: No")],
)
def test_a_missing_or_refusing_template_is_an_error(template, message, tokenizer):
    other = copy.deepcopy(tokenizer)
    other.chat_template = template
    with pytest.raises(InputError, match=message):
        Layout(other).transcript(to_record(chat(QUESTION, "No.")))


@pytest.mark.parametrize("taught_as", [PromptFormat.CHAT, PromptFormat.LINES])
def test_the_format_that_was_taught_is_found(taught_as, teach, tokenizer, facts):
    model = teach(facts[:4], prompt_format=taught_as, steps=50)
    assert choose_format(model, tokenizer, [to_record(row) for row in facts[:4]]) is taught_as


def test_a_record_that_was_never_learned_does_not_sway_the_format(model, tokenizer, facts):
    rows = [facts[0], {"question": "Say go.", "answer": "go"}]
    assert choose_format(model, tokenizer, list(map(to_record, rows))) is PromptFormat.CHAT
