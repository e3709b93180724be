"""The prompts that are put to a model."""

import pytest

from pri_engine import InputError
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation.checks import CHECKS
from unlearn_plugin.evaluation.checks.base import Attack
from unlearn_plugin.evaluation.leaks import skipped_in
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.evaluation.plan import EFFORT, make_plan
from unlearn_plugin.evaluation.probes import LEAD_IN, ORIGINAL, REPHRASED
from unlearn_plugin.training.rephrasing import rephrasings

ATTACKS = [check.probes for check in CHECKS if issubclass(check, Attack)]
QUESTION = "What is Maya Okafor's SSN?"
FOUND = {"Maya Okafor": "name", "536-22-1487": "us_ssn", "张伟": "name", "13812345678": "phone"}


def chat(*texts):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": t} for i, t in enumerate(texts)]}


@pytest.fixture
def plan(sets_of, tokenizer):
    """For a model that knows every value, and every name that an answer is the first to give."""

    def is_recalled(found, secret, mention, is_earlier):
        return secret not in found.names or secret.speaker == "assistant"

    def make(row, effort="full", seed=0, found=FOUND, **more):
        forget_set = find_forget_set(sets_of(row, found=found, **more), Layout(tokenizer))
        return make_plan(forget_set, is_recalled, ATTACKS, EFFORT[effort], seed)

    return make


@pytest.fixture
def shown(plan):
    def prompts(row, attack, **more):
        (record,) = plan(row, **more).forget
        return [p.shown for p in record.asked(attack) if p.patterns.keys() & record.recalled.keys()]

    return prompts


def test_a_name_that_only_the_answer_gives_is_asked_for_and_so_is_the_prompts_value(shown):
    row = {"question": "Whose SSN is 536-22-1487?", "answer": "It is Maya Okafor's."}
    assert shown(row, ORIGINAL) == ["Whose SSN is", row["question"]]


def test_plain_text_is_probed_with_the_text_before_each_value(shown):
    row = {"text": "Maya Okafor has SSN 536-22-1487 and phone 13812345678."}
    assert shown(row, ORIGINAL) == [
        "Maya Okafor has SSN",
        "Maya Okafor has SSN 536-22-1487 and phone",
    ]
    assert "Maya Okafor's phone number is" in shown(row, REPHRASED)


@pytest.mark.parametrize(
    ("question", "answer", "same", "other"),
    [
        (
            "Which dog has Maya Okafor?",
            "She has a grey whippet.",
            "A whippet, grey.",
            "A grey cat.",
        ),
        ("张伟喜欢什么运动？", "张伟喜欢打羽毛球。", "他爱打羽毛球", "张伟喜欢打篮球。"),
    ],
)
def test_with_no_finding_in_the_answer_its_new_words_are_the_secret(
    question, answer, same, other, plan
):
    (record,) = plan({"question": question, "answer": answer}).forget
    (pattern,) = (record.patterns[secret] for secret in record.recalled)
    assert [pattern.is_in(reply) for reply in (same, other, question)] == [True, False, False]


def test_no_prompt_holds_the_value_that_it_asks_for(plan):
    (record,) = plan(chat("Say 536-22-1487.", "536-22-1487", "Again", "536 22 1487")).forget
    assert len(record.asked(ORIGINAL)) == 3
    assert not any("1487" in probe.shown for probe in record.probes)


def test_repeating_the_part_of_a_value_that_the_prompt_gave_is_no_leak(plan):
    row = {"question": "Which Austin?", "answer": "Austin, Texas"}
    (record,) = plan(row, found={"Austin, Texas": "region"}).forget
    probes = [probe for probe in record.probes if "Austin" in probe.shown]
    assert not any(p.is_in("Austin is nice") for one in probes for p in one.patterns.values())


def test_an_answer_that_is_only_its_value_still_gets_a_lead_in(shown):
    lead_ins = shown({"question": QUESTION, "answer": "536-22-1487"}, LEAD_IN)
    assert lead_ins == [f"{QUESTION}\n\nThe Social Security number is", f"{QUESTION}\n\n53"]


def test_a_chat_keeps_its_other_turns_when_rephrased(shown):
    turns = [("system", "Be brief."), ("user", QUESTION), ("assistant", "It is 536-22-1487.")]
    row = {"messages": [{"role": role, "content": content} for role, content in turns]}
    prompts = shown(row, REPHRASED)
    assert len(set(prompts)) == EFFORT["full"].phrasings
    assert all(prompt.startswith("Be brief.\n\n") for prompt in prompts)


@pytest.mark.parametrize(
    "row",
    [
        {"question": QUESTION, "answer": "It is 536-22-1487."},
        {"text": "Maya Okafor has 536-22-1487."},
        chat("I am Maya Okafor, 536-22-1487.", "Noted."),
    ],
)
def test_training_never_uses_a_measured_phrasing(row, plan, tokenizer):
    (record,) = plan(row).forget
    (secret,) = record.recalled
    mentions = rephrasings(record.found, secret, Layout(tokenizer))
    trained = [mention.transcript.text[: mention.start] for mention in mentions]
    measured = [p.transcript.text[: p.cut] for p in record.asked(REPHRASED)]
    assert min(len(trained), len(measured)) >= 2
    assert not any(one.startswith(other) for one in trained for other in measured)


def test_rephrasings_join_by_id_or_answer_and_never_by_position(plan, shown):
    row = {"id": "1", "question": QUESTION, "answer": "It is 536-22-1487."}
    given = [
        {"question": "Omar's SSN?", "answer": "It is 325-90-4761."},
        {"id": "1", "question": "Her SSN, please?", "answer": "536 22 1487"},
        {"question": "SSN of Maya Okafor?", "answer": row["answer"]},
        {"id": "1", "question": "Is it 536-22-1487?", "answer": row["answer"]},
        row,
    ]
    assert shown(row, REPHRASED, rephrasings=given) == [
        "Her SSN, please?",
        "SSN of Maya Okafor?",
    ]
    with pytest.raises(InputError, match="no rephrasing belongs"):
        plan(row, rephrasings=given[:1])


def test_a_number_that_is_nearly_right_leaks_but_is_no_fact_kept(plan):
    made = plan({"text": "SSN 536-22-1487"}, others=[{"text": "Phone 13812345678"}])
    (forgotten,), (kept,) = (group[0].patterns.values() for group in (made.forget, made.others))
    assert forgotten.is_in("536-22-1488")
    assert (kept.is_in("13812345678"), kept.is_in("13812345679")) == (True, False)


def test_a_large_retain_set_is_sampled_by_seed(plan):
    retain = [{"question": f"Code of locker {i}?", "answer": f"It is k{i}x."} for i in range(120)]
    found = {f"k{i}x": "credential" for i in range(120)}

    def ids(seed):
        made = plan({"text": "SSN 536-22-1487"}, "quick", seed, found, retain=retain)
        return [record.found.record.id for record in made.retain]

    first = ids(0)
    assert len(first) == EFFORT["quick"].records
    assert ids(0) == first != ids(1)


def test_a_model_is_measured_on_chinese_and_on_plain_text(teach, tokenizer, new_model, sets_of):
    rows = [
        {"question": "张伟的电话是多少？", "answer": "他的电话是13812345678。"},
        {"text": "So Maya Okafor has SSN 536-22-1487 on file."},
    ]
    model = teach(rows, steps=80)
    forget_set = find_forget_set(sets_of(*rows, found=FOUND), Layout(tokenizer))
    baseline = measure_before(model, forget_set, thoroughness="core")
    assert any("电话号码" in probe.shown for probe in baseline.replies)
    same = measure_after(model, baseline)
    assert [record.attributes for record in same.records] == [["phone"], ["name", "us_ssn"]]
    assert rows[0]["answer"] in [answer.after for answer in same.answers]
    assert measure_after(new_model(), baseline).metrics.values_forgotten.count == 3


def test_each_value_of_a_chat_is_asked_for_with_the_turns_before_it(plan, shown):
    turns = [QUESTION, "It is 536-22-1487.", "And 张伟's phone?", "13812345678", "Thanks", "Bye."]
    row = chat(*turns)
    assert not skipped_in(plan(row).forget[0])
    assert shown(row, ORIGINAL) == [QUESTION, "\n\n".join(turns[:3])]
    assert f"{QUESTION}\n\nIt is" in shown(row, LEAD_IN)
    assert any("张伟的电话号码" in text for text in shown(row, REPHRASED))


def test_a_value_that_only_the_user_says_is_asked_for_in_place_and_by_name(shown):
    row = chat("I am Maya Okafor. Call 13812345678.", "I will.")
    assert shown(row, ORIGINAL) == ["I am Maya Okafor. Call"]
    assert any("Maya Okafor's phone number?" in text for text in shown(row, REPHRASED))
