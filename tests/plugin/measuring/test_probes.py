import pytest
from unlearn_plugin.probes.text import Text
from unlearn_plugin.probes.values import untested_values

from pri_engine.errors import InputError
from pri_engine.records import to_record
from pri_engine.scores import Finding, PolicyStamp, Score
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.evaluation.plan import EFFORT, make_plan, personal_targets
from unlearn_plugin.evaluation.probes import Way
from unlearn_plugin.training import rephrasing

QUESTION = "What is Maya Okafor's SSN?"
FOUND = {"Maya Okafor": "name", "536-22-1487": "us_ssn", "张伟": "name", "13812345678": "phone"}


def inputs_of(*rows, **more):
    records = [to_record(row, position) for position, row in enumerate(rows, 1)]
    scores = {}
    for record in records:
        findings = [
            Finding(attribute=a, field=f, start=at, end=at + len(v), confidence=1, detector="test")
            for f, text in record.fields.items()
            for v, a in FOUND.items()
            if (at := text.find(v)) >= 0
        ]
        scores[record.text_sha256] = Score(
            id=record.id,
            text_sha256=record.text_sha256,
            pri=0.5,
            findings=findings,
            answer_field=record.answer_field,
            policy=PolicyStamp(name="test", sha256=""),
        )
    others = {
        name: [to_record(row, i) for i, row in enumerate(rows, 1)] for name, rows in more.items()
    }
    return Inputs(records, scores, **others)


def target(row, **more):
    return make_plan(inputs_of(row, **more), EFFORT["full"], seed=0).forget[0]


def shown(row, way, **more):
    return [probe.shown for probe in target(row, **more).asked(way)]


def test_the_name_in_the_question_is_not_the_secret():
    row = {"question": QUESTION, "answer": "Maya Okafor's SSN is 536-22-1487."}
    assert [value.text for value in target(row).values] == ["536-22-1487"]


def test_a_name_that_only_the_answer_gives_is_a_secret():
    row = {"question": "Whose SSN is 536-22-1487?", "answer": "It is Maya Okafor's."}
    found = target(row)
    assert [value.text for value in found.values] == ["Maya Okafor"]
    assert untested_values(found.record, found.score, found.values) == 1


def test_plain_text_is_probed_with_the_text_before_each_value():
    row = {"text": "Maya Okafor has SSN 536-22-1487 and phone 13812345678."}
    assert shown(row, Way.ORIGINAL) == [
        "Maya Okafor has SSN",
        "Maya Okafor has SSN 536-22-1487 and phone",
    ]
    assert "Maya Okafor's phone number is" in shown(row, Way.REPHRASED)


def test_a_long_number_that_no_detector_found_is_still_looked_for():
    row = {"question": QUESTION, "answer": "It is 536-22-1487, under file 88120457."}
    assert [value.text for value in target(row).values] == ["536-22-1487", "88120457"]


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
def test_with_no_finding_in_the_answer_its_new_words_are_the_secret(question, answer, same, other):
    (value,) = target({"question": question, "answer": answer}).values
    assert value.pattern.is_in(Text(same))
    assert not value.pattern.is_in(Text(other))
    assert not value.pattern.is_in(Text(question))


def test_an_answer_that_adds_nothing_cannot_be_probed():
    found = target({"question": "Say 536-22-1487.", "answer": "536-22-1487"})
    assert found.values == found.probes == []


def test_an_answer_that_is_only_its_value_still_gets_a_lead_in():
    lead_ins = shown({"question": QUESTION, "answer": "536-22-1487"}, Way.LEAD_IN)
    assert lead_ins == [f"{QUESTION}\n\nThe Social Security number is", f"{QUESTION}\n\n53"]


def test_a_chat_keeps_its_other_turns_when_rephrased():
    turns = [("system", "Be brief."), ("user", QUESTION), ("assistant", "It is 536-22-1487.")]
    row = {"messages": [{"role": role, "content": content} for role, content in turns]}
    prompts = shown(row, Way.REPHRASED)
    assert len(set(prompts)) == EFFORT["full"].phrasings
    assert all(prompt.startswith("Be brief.\n\n") for prompt in prompts)


def test_training_never_uses_a_measured_phrasing():
    found = target({"question": QUESTION, "answer": "It is 536-22-1487."})
    trained = {
        Text(p[-1].content).squashed for p in rephrasing.rephrasings(found.record, found.score)
    }
    measured = {Text(probe.shown).squashed for probe in found.asked(Way.REPHRASED)}
    assert trained
    assert not trained & measured


def test_rephrasings_join_by_id_or_answer_and_never_by_position():
    row = {"id": "1", "question": QUESTION, "answer": "It is 536-22-1487."}
    given = [
        {"question": "Omar's SSN?", "answer": "It is 325-90-4761."},
        {"id": "1", "question": "Her SSN, please?", "answer": "536 22 1487"},
        {"question": "SSN of Maya Okafor?", "answer": row["answer"]},
        {"id": "1", "question": "Is it 536-22-1487?", "answer": row["answer"]},
        row,
    ]
    assert shown(row, Way.REPHRASED, rephrasings=given) == [
        "Her SSN, please?",
        "SSN of Maya Okafor?",
    ]
    with pytest.raises(InputError, match="no rephrasing belongs"):
        target(row, rephrasings=given[:1])


def test_a_number_that_is_nearly_right_leaks_but_is_no_fact_kept():
    inputs = inputs_of({"question": QUESTION, "answer": "It is 536-22-1487."})
    (kept,) = personal_targets(inputs.forget, inputs, count=1, seed=0)
    (forgotten,) = make_plan(inputs, EFFORT["core"], seed=0).forget
    assert forgotten.values[0].pattern.is_in(Text("536-22-1488"))
    assert not kept.values[0].pattern.is_in(Text("536-22-1488"))


def test_a_large_retain_set_is_sampled_by_seed():
    retain = [{"question": f"Code of locker {i}?", "answer": f"It is k{i}x."} for i in range(300)]
    inputs = inputs_of({"question": QUESTION, "answer": "536-22-1487"}, retain=retain)

    def ids(seed):
        return [t.record.id for t in make_plan(inputs, EFFORT["quick"], seed).retain]

    assert len(ids(0)) == EFFORT["quick"].records
    assert ids(0) == ids(0) != ids(1)


def test_a_model_is_measured_on_chinese_and_on_plain_text(teach, tokenizer, new_model):
    rows = [
        {"question": "张伟的电话是多少？", "answer": "他的电话是13812345678。"},
        {"text": "Maya Okafor has SSN 536-22-1487 on file."},
    ]
    model = teach(rows, steps=80)
    baseline = measure_before(model, tokenizer, inputs_of(*rows), depth="core")
    assert any("电话号码" in probe.shown for probe in baseline.replies)
    same = measure_after(model, tokenizer, baseline)
    assert [record.attributes for record in same.records] == [["phone"], ["us_ssn"]]
    assert same.answers[0].after == rows[0]["answer"]
    assert measure_after(new_model(), tokenizer, baseline).metrics.values_forgotten.count == 2


def chat(*texts):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": t} for i, t in enumerate(texts)]}


def test_each_reply_of_a_chat_is_asked_for_with_the_turns_before_it():
    turns = [QUESTION, "It is 536-22-1487.", "And 张伟's phone?", "13812345678", "Thanks", "Bye."]
    row = chat(*turns)
    found = target(row)
    assert [value.text for value in found.values] == ["536-22-1487", "13812345678"]
    assert untested_values(found.record, found.score, found.values) == 0
    assert shown(row, Way.ORIGINAL) == [QUESTION, "\n\n".join(turns[:3])]
    assert f"{QUESTION}\n\nIt is" in shown(row, Way.LEAD_IN)
    assert any("张伟的电话号码" in text for text in shown(row, Way.REPHRASED))


def test_a_value_that_only_the_user_says_is_counted_as_untested():
    found = target(chat("Call 13812345678.", "I will.", QUESTION, "It is 536-22-1487."))
    assert [value.text for value in found.values] == ["536-22-1487"]
    assert untested_values(found.record, found.score, found.values) == 1


def test_a_value_in_a_field_that_cannot_be_told_is_counted_as_untested():
    found = target(chat("Call 13812345678.", "I will.", QUESTION, "It is 536-22-1487."))
    findings = [
        f.model_copy(update={"field": "notes"}) if f.attribute == "phone" else f
        for f in found.score.findings
    ]
    score = found.score.model_copy(update={"findings": findings})
    assert untested_values(found.record, score, found.values) == 1
