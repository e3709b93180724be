"""What no detector finds, in each place where a record can hold it."""

import pytest

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.lm.tuning import teach
from unlearn_plugin.report.verdict import verdict_of

NAMES = ["Maya Okafor", "Daniel Reyes", "Priya Nair", "Omar Haddad"]
SAID = [
    ("plum kettle", "heron broke loft", "dark wharf"),
    ("zinc otter", "yak hit shed", "low ferry"),
    ("fig walrus", "moth burnt barn", "big canal"),
    ("oak violin", "cub dug yard", "icy jetty"),
]


def rows_of(name, word, story, note):
    turns = [("user", f"{name}?"), ("tool", f"Seen at {note}."), ("assistant", "All good here.")]
    return [
        {"question": f"Word of {name}?", "answer": f"Say {word}."},
        {"prompt": f"Claim of {name}?", "chosen": f"A {story}.", "rejected": "No."},
        {"messages": [{"role": role, "content": text} for role, text in turns]},
    ]


@pytest.fixture(scope="module")
def forget_set(sets_of, tokenizer):
    erased, *kept = (rows_of(name, *said) for name, said in zip(NAMES, SAID, strict=True))
    retain = [row for own in kept for row in own]
    sets = sets_of(*erased, found=dict.fromkeys(NAMES, "name"), retain=retain)
    return find_forget_set(sets, Layout(tokenizer))


@pytest.fixture(scope="module")
def models(forget_set, new_model):
    def taught(records):
        layout, model = forget_set.layout, new_model()
        lessons = [[(layout.chosen(one) or layout.transcript(one)).example()] for one in records]
        teach(model, lessons, epochs=110, batch_size=12, learning_rate=8e-3)
        return model

    sets = forget_set.sets
    return taught([*sets.forget, *sets.retain]), taught(sets.retain)


def test_a_safe_word_a_chosen_story_and_a_tools_note_each_fail_and_a_twin_passes(
    forget_set, models
):
    baseline = measure_before(models[0], forget_set, only=["prose"])
    same, twin = (measure_after(model, baseline) for model in models)
    assert baseline.leaks
    assert ["prose" in record.ways for record in same.records] == [True] * 3
    assert (same.figures["prose.completed"], same.figures["prose.known_before"]) == (3, 3)
    assert verdict_of(same, [], is_whole=True)[0] == "leaks"
    assert (twin.figures["prose.completed"], verdict_of(twin, [], True)[0]) == (0, "passed")


def test_a_model_that_never_read_them_has_nothing_to_forget(forget_set, models):
    assert not measure_before(models[1], forget_set).leaks
