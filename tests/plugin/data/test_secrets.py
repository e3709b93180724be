"""Which values of a record are secrets, who says them, and which are left alone."""

import json
from pathlib import Path

import pytest

from pri_engine import read_scores
from pri_engine.records import to_record
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.data.findings import sparing
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.joining import index_scores
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.recall import from_memory
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.data.secrets import WORDING

RELEASED = Path(__file__).parents[2] / "released/v1/models"
QUESTION, SSN = "What is Maya Okafor's SSN?", "536-22-1487"
FOUND = {
    "Maya Okafor": "name",
    "Priya Nair": "name",
    SSN: "us_ssn",
    "268-41-5573": "us_ssn",
    "mo81@example.org": "email",
    "202-555-0100": "phone",
    "epilepsy": "health",
    "12 Müller Straße": "street_address",
}
TEMPLATE = (
    "{% for m in messages %}<|{{ m.role }}|>\n"
    "{% if m.reasoning_content and loop.last %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content if loop.last else m.content.split('</think>')[-1] }}"
    "{% for call in m.tool_calls or [] %}{{ call.function.arguments | tojson }}{% endfor %}"
    "<|end|>\n{% endfor %}"
)
"""Keeps only the last turn's reasoning, as Qwen3's does."""


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def chat(*texts):
    return {"messages": [say(("user", "assistant")[i % 2], t) for i, t in enumerate(texts)]}


def calling(arguments):
    call = {"type": "function", "function": {"name": "look_up", "arguments": arguments}}
    return say("assistant", "", tool_calls=[call])


@pytest.fixture
def find(sets_of, tokenizer):
    def first(row, template=TEMPLATE, prompt_format=PromptFormat.CHAT, **more):
        layout = Layout(tokenizer, prompt_format, template)
        return find_forget_set(sets_of(row, found=FOUND, **more), layout).records[0]

    return first


def values(found):
    return [secret.value for secret in found.secrets if secret not in found.names]


def skipped(found):
    return [(one.attribute, one.speaker, one.reason) for one in found.skipped]


@pytest.mark.parametrize("later", [[], chat("Thanks", "Bye.")["messages"]], ids=["last", "earlier"])
@pytest.mark.parametrize(
    ("speaker", "message"),
    [
        ("system", say("system", f"SSN: {SSN}")),
        ("user", say("user", f"Mine is {SSN}.")),
        ("assistant", say("assistant", f"It is {SSN}.")),
        ("tool_call", calling({"ssn": SSN})),
        ("tool_call", calling(json.dumps({"ssn": SSN}))),
        ("tool_result", say("tool", json.dumps({"ssn": SSN}))),
        ("reasoning", say("assistant", "No.", reasoning_content=f"It is {SSN}.")),
        ("reasoning", say("assistant", f"<think>It is {SSN}.</think>No.")),
    ],
)
def test_a_value_is_a_secret_whoever_says_it(speaker, message, later, find, tokenizer):
    found = find({"messages": [*chat("Hi", "Hello.", QUESTION)["messages"], message, *later]})
    (secret,) = (secret for secret in found.secrets if secret not in found.names)
    (mention,) = secret.mentions
    assert (secret.value, secret.speaker, found.skipped) == (SSN, speaker, [])
    assert SSN in tokenizer.decode([mention.transcript.ids[i] for i in mention.tokens])


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"question": QUESTION, "answer": f"Maya Okafor has {SSN}."}, [SSN]),
        ({"text": f"Maya Okafor has {SSN}, mo81@example.org"}, [SSN, "mo81@example.org"]),
        ({"input": f"File {SSN} for me.", "output": "Filed."}, [SSN]),
        ({"question": "Maya Okafor?", "answer": "Grass is green."}, ["Grass is green"]),
        (
            chat(QUESTION, f"{SSN}, file 88120457.", "Code?", "55512099"),
            [SSN, "88120457", "55512099"],
        ),
        (chat("I have epilepsy.", "Noted."), ["epilepsy"]),
    ],
)
def test_the_secrets_are_the_values_and_long_numbers_or_else_the_wording(row, expected, find):
    assert values(find(row)) == expected


def test_a_value_that_is_repeated_in_another_spelling_is_one_secret(find):
    found = find(chat(QUESTION, f"It is {SSN}.", "Again?", "536 22 1487"))
    assert [mention.text for mention in found.secrets[-1].mentions] == [SSN, "536 22 1487"]
    assert values(found) == [SSN]


def test_a_value_that_the_template_escapes_is_still_located(find):
    escaping = TEMPLATE.replace("tojson", "tojson(ensure_ascii=True)")
    messages = [say("user", "Send it."), calling({"to": "12 Müller Straße"}), say("tool", "ok")]
    (secret,) = find({"messages": messages}, escaping).secrets
    assert [m.text for m in secret.mentions] == [r"12 M\u00fcller Stra\u00dfe"]


def test_a_value_that_the_template_leaves_out_is_listed(find):
    messages = [say("user", "Find me."), calling({"ssn": SSN}), say("assistant", "Done.")]
    found = find({"messages": messages}, template=None)
    assert skipped(found) == [("us_ssn", "tool_call", "not_shown")]


def test_a_value_in_a_field_that_cannot_be_told_is_listed(sets_of, tokenizer):
    sets = sets_of(chat("Call 202-555-0100.", "I will.", QUESTION, SSN), found=FOUND)
    (score,) = sets.scores.values()
    moved = [
        f.model_copy(update={"field": "notes"}) if f.attribute == "phone" else f
        for f in score.findings
    ]
    scores = {score.text_sha256: score.model_copy(update={"findings": moved})}
    (found,) = find_forget_set(RecordSets(sets.forget, scores), Layout(tokenizer)).records
    assert skipped(found) == [("phone", "text", "not_shown")]


def test_a_stock_reply_is_never_a_secret(find):
    stock = "The refund is on its way."
    row = chat("I am Maya Okafor. Refund me.", stock)
    assert values(find(row, retain=[chat("I am Omar Haddad. Refund me.", stock)])) == []
    assert [s.attribute for s in find(row).secrets] == ["name", WORDING]


def test_the_firms_own_number_is_left_alone_unless_the_request_names_it(find):
    row = chat(f"Mine is {SSN}.", "Ring us on 202-555-0100.")
    retain = [chat(f"Order {n}?", "Ring us on 202-555-0100.") for n in range(5)]
    found = find(row, retain=retain)
    assert (values(found), skipped(found)) == ([SSN], [("phone", "assistant", "shared")])
    assert "202-555-0100" in values(find(row, retain=retain, requested=[("phone", "2025550100")]))


def test_a_neighbours_value_is_left_alone_where_the_request_says_who_asked(find):
    said = f"I am Maya Okafor, SSN {SSN}. My neighbour Priya Nair's SSN is 268-41-5573."
    found = find(chat(said, "Noted."), requested=[("name", "Maya Okafor")])
    assert values(found) == [SSN]
    assert skipped(found) == [("name", "user", "neighbour"), ("us_ssn", "user", "neighbour")]
    assert values(find(chat(said, "Noted."))) == [SSN, "268-41-5573"]


def later(first, tokenizer):
    """As a later run finds it, which has the stored score and not the request."""
    spared = [finding for one in first.skipped for finding in one.findings]
    scores = {first.record.text_sha256: sparing(first.record, first.score, spared)}
    return find_forget_set(RecordSets([first.record], scores), Layout(tokenizer)).records[0]


@pytest.mark.parametrize("name", ["Maya Okafor Al-Amin", "Ngozi Adeyemi"], ids=["in part", "not"])
def test_a_requested_name_is_theirs_however_it_was_detected(name, find, tokenizer):
    found = find(chat("Who wrote it?", f"It is by {name}."), requested=[("name", name)])
    assert not found.skipped
    for one in (found, later(found, tokenizer)):
        assert [m.text for secret in one.secrets for m in secret.mentions] == [name]


def test_another_name_without_data_of_its_own_is_their_prose(find, tokenizer):
    row = chat("Who raised Maya Okafor?", "Her aunt Priya Nair did.")
    found = find(row, requested=[("name", "Maya Okafor")])
    assert not found.skipped
    for one in (found, later(found, tokenizer)):
        assert [name.value for name in one.names] == ["Maya Okafor"]
        assert any({"priya", "nair"} <= secret.words for secret in one.secrets)


@pytest.mark.parametrize("earlier", [[], ["Hello", "Hello."]], ids=["one turn", "two turns"])
@pytest.mark.parametrize(
    "texts",
    [
        ["I am Maya Okafor. Who lives next door?", "Priya Nair's phone is 202-555-0100 today."],
        [f"My own SSN is {SSN}, says Maya Okafor.", "Priya Nair's: 268-41-5573"],
    ],
    ids=["no value of her own", "at the same offset"],
)
def test_a_later_run_finds_the_same_secrets_without_the_request(earlier, texts, find, tokenizer):
    first = find(chat(*earlier, *texts), requested=[("name", "Maya Okafor")])
    assert len([finding for one in first.skipped for finding in one.findings]) == 2
    assert values(later(first, tokenizer)) == values(first) != []


def test_each_value_is_about_the_name_before_it(find):
    found = find(chat(QUESTION, SSN, "And Priya Nair's?", "268-41-5573"))
    about = [found.name_before(s.mentions[0]) for s in found.secrets if s not in found.names]
    assert about == ["Maya Okafor", "Priya Nair"]


def test_a_postal_code_is_asked_for_without_the_city_that_tells_it(sets_of, tokenizer):
    found = {"Maya Okafor": "name", "Tucson": "region", "85701": "postal_code", SSN: "us_ssn"}
    sets = sets_of({"text": f"Maya Okafor of Tucson, 85701, has {SSN}."}, found=found)
    forget_set = find_forget_set(sets, Layout(tokenizer))

    def context(value):
        (secret,) = (one for one in forget_set.records[0].secrets if one.value == value)
        asked = from_memory(secret, secret.mentions[0], forget_set.surrogates)
        assert asked.text == value
        return asked.transcript.text[: asked.start]

    assert context("85701").startswith("Maya Okafor of ")
    assert "Tucson" not in context("85701")
    assert context(SSN) == "Maya Okafor of Tucson, 85701, has "


def test_scores_join_a_chat_that_was_split_into_prompt_and_completion(sets_of, tokenizer):
    whole = chat(QUESTION, f"It is {SSN}.", "Mail mo81@example.org", "Or 202-555-0100.")
    split = {"prompt": whole["messages"][:-1], "completion": whole["messages"][-1:]}
    for row, scored_as in [(whole, split), (split, whole)]:
        sets = RecordSets([to_record(row)], sets_of(scored_as, found=FOUND).scores)
        (found,) = find_forget_set(sets, Layout(tokenizer)).records
        assert values(found) == [SSN, "mo81@example.org", "202-555-0100"]


def test_scores_that_the_release_stored_join_and_locate_their_values_in_every_shape(tokenizer):
    inputs = load_inputs(RELEASED / "shapes.jsonl", scores=RELEASED / "shapes.scores.jsonl")
    records = find_forget_set(inputs, Layout(tokenizer, chat_template=TEMPLATE)).records
    assert len(records) == 13
    for found in records:
        numbers = [s for s in found.secrets if s.attribute == "us_ssn"]
        assert [[m.text for m in s.mentions] for s in numbers] == [[SSN]], found.record.id


def test_only_the_wanted_scores_are_held_and_the_higher_of_two(write_scores, facts, tmp_path):
    scores = list(read_scores(write_scores(tmp_path / "s.jsonl", facts)))
    riskier = scores[0].model_copy(update={"pri": 0.99})
    wanted = scores[0].text_sha256
    assert index_scores(iter([*scores, riskier, scores[0]]), {wanted}) == {wanted: riskier}
