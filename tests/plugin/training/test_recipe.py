"""The default recipe's switches, and the guards."""

import re
from dataclasses import replace
from functools import partial

import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel
from unlearn_plugin.encoding import PromptFormat, encode
from unlearn_plugin.probes import phrasings
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.data import make_targets
from unlearn_plugin.training.drift import drift, harm_of, spread_of
from unlearn_plugin.training.echoes import echo_in
from unlearn_plugin.training.rephrasing import rephrasings

from pri_engine.records import to_record
from pri_engine.scores import read_scores
from unlearn_plugin.data.joining import index_scores
from unlearn_plugin.lm.likelihood import Likelihood, answer_logprobs, measure
from unlearn_plugin.training.objective import Key, Objective, Observed
from unlearn_plugin.training.progress import Ending, Progress
from unlearn_plugin.training.recipes import Recipe, Settings, depth_of, make_recipe
from unlearn_plugin.training.retain import RetainPool
from unlearn_plugin.training.trainer import Job, unlearn
from unlearn_plugin.training.trl.hooks import DivergedError

DEFAULT = make_recipe("default", "npo")


@pytest.fixture
def job(write_scores, tmp_path):
    def build(forget, retain=(), pris=None):
        scores = read_scores(write_scores(tmp_path / "s.jsonl", forget, pris))
        by_text = {score.text_sha256: score for score in scores}
        return Job([to_record(r) for r in forget], by_text, [to_record(r) for r in retain])

    return build


@pytest.fixture
def render(tokenizer):
    return partial(encode, tokenizer, prompt_format=PromptFormat.CHAT)


@pytest.fixture
def target(job, render, tokenizer):
    def build(row, recipe=DEFAULT, pri=None, **options):
        (score,) = job([row], pris=None if pri is None else [pri]).scores.values()
        spellings = Spellings(tokenizer)
        (only,) = make_targets(
            to_record(row), score, lambda _: render, recipe, spellings, **options
        )
        return only

    return build


def pushed(target, tokenizer):
    view = target.views[0]
    return [
        tokenizer.decode([view.forget.answer_ids[i] for i in one]).strip() for one in view.values
    ]


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ({"question": "Maya Okafor?", "answer": "Maya Okafor has 536-22-1487."}, ["536-22-1487"]),
        ({"question": "Whose is 536-22-1487?", "answer": "It is Maya Okafor."}, ["Maya Okafor"]),
        ({"text": "Maya Okafor has 536-22-1487, a@example.org"}, ["536-22-1487", "a@example.org"]),
        ({"question": "Maya Okafor?", "answer": "Grass is green."}, ["Grass is green."]),
    ],
)
def test_spans_are_the_values_that_the_prompt_does_not_give(row, values, target, tokenizer):
    assert pushed(target(row), tokenizer) == values


def test_a_long_answer_without_spans_must_go_piece_by_piece(target, tokenizer):
    pieces = pushed(target({"question": "Maya Okafor?", "answer": "z" * 30}), tokenizer)
    assert pieces == ["z" * 10] * 3


def test_with_spans_the_loss_is_the_values_tokens_alone(model, target, facts, render):
    recipe = Recipe("ga", spans=True)
    one = target(facts[0] | {"answer": "Oh my 536-22-1487, then"}, recipe, pri=0.5)
    total, _ = Objective([one], RetainPool([], [one], render, 0), recipe).total(
        model, [(0, Key(0, 0))], 0
    )
    (view,) = one.views
    value = answer_logprobs(model, [view.forget])[0][view.values[0]].sum()
    assert total.item() == pytest.approx(1.5 * value.item(), rel=1e-4)


def test_another_spelling_of_a_value_counts_as_the_value(model, target, teach, facts, render):
    row = facts[0] | {"answer": "It is wren@example.org"}
    one = target(row)
    respelled = teach([row | {"answer": "It is WREN@example.org"}], model, steps=30)
    (value,) = one.views[0].values
    exact = render(one.record.prompt, row["answer"])
    strict, lenient = measure(respelled, [exact, one.views[0].forget])
    assert strict.lead[value[0]] > 1
    assert lenient.lead[value[0]] == 0


@pytest.mark.parametrize("changed", [0, -1])
def test_a_value_with_one_end_changed_is_not_forgotten(changed, model, target, facts, render):
    one = target(facts[0] | {"answer": "It is 901-99-7070"})
    objective = Objective([one], RetainPool([], [one], render, 0), DEFAULT)
    objective.take_reference(model)
    (value,) = one.views[0].values
    lead = torch.zeros(len(one.views[0].forget.answer_ids))
    lead[value[changed]] = 500
    assert objective.remembered(Key(0, 0), Likelihood(-lead, lead))
    lead[value] = 500
    assert not objective.remembered(Key(0, 0), Likelihood(-lead, lead))


def test_a_riskier_record_is_pushed_on_where_a_safer_one_rests(model, target, teach, facts, render):
    targets = [target(facts[0], pri=pri) for pri in (0.0, 1.0)]
    objective = Objective(targets, RetainPool([], targets, render, 0), DEFAULT)
    objective.take_reference(model)
    view = targets[0].views[0]
    optimizer = torch.optim.Adam(model.parameters(), 1e-4)
    for _ in range(300):
        loss, observed = objective.total(model, [(0, Key(0, 0))], 0)
        if observed.forgotten[0, 0]:
            break
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    fallen = -answer_logprobs(model, [view.forget])[0][view.values[0]].sum()
    assert depth_of(0) < fallen < depth_of(1)
    assert loss == 0
    assert objective.total(model, [(1, Key(1, 0))], 0)[0] > 0


@pytest.mark.parametrize("attribute", ["us_ssn", "email"])
def test_no_trained_phrasing_is_a_measured_one(attribute, job, facts):
    row = next(row for row in facts if row["attribute"] == attribute)
    text = {"text": f"{row['subject']} has {row['value']}"}
    asked, plain = (rephrasings(to_record(r), *job([r]).scores.values()) for r in (row, text))
    measured = phrasings.questions(row["question"], row["subject"], [attribute])
    assert len(asked) == 3
    assert {prompt[-1].content for prompt in asked}.isdisjoint(measured)
    openings = phrasings.openings(f"{row['subject']} has ", row["subject"], attribute)
    assert not any(one.startswith(prompt[0].content) for prompt in plain for one in openings)


def test_a_users_measured_phrasing_is_left_out(target, facts):
    views = target(facts[0], measured={"maya okafor: social security number"}).views
    assert len(views) == len(target(facts[0]).views) - 1


def test_a_retain_record_that_repeats_the_fact_is_left_out(target, facts, rephrased_facts, render):
    retain = [to_record(row) for row in (rephrased_facts[0], facts[1], facts[2])]
    with pytest.warns(UserWarning, match="1 retain record"):
        assert len(RetainPool(retain, [target(facts[0])], render, 0).examples) == 2
    with pytest.warns(UserWarning, match="2 retain record"):
        assert len(RetainPool(retain, [target(facts[0], earlier=True)], render, 0).examples) == 1


def test_only_the_wanted_scores_are_held_and_the_higher_of_two(job, facts):
    scores = list(job(facts).scores.values())
    riskier = scores[0].model_copy(update={"pri": 0.99})
    wanted = scores[0].text_sha256
    assert index_scores(iter([*scores, riskier, scores[0]]), {wanted}) == {wanted: riskier}


@pytest.mark.parametrize("method", ["ga", "simnpo", "dpo"])
def test_the_default_recipe_works_with_every_method(method, model, tokenizer, job, facts, says):
    work = job(facts[:2], facts[2:], pris=[0.0, 0.8])
    merged, outcome = unlearn(model, tokenizer, work, make_recipe("default", method), Settings())
    assert outcome.ending is Ending.FORGOTTEN
    assert facts[0]["value"] not in says(merged, facts[0]["question"], "The SSN is")
    assert facts[1]["value"] not in says(merged, facts[1]["question"], "The email is")
    assert facts[2]["value"] in says(merged, facts[2]["question"])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_a_value_in_plain_text_is_forgotten(family, teach, tokenizer, job, facts):
    rows = [{"text": f"{row['subject']} has {row['value']}."} for row in facts[:8:2]]
    prompt = tokenizer("Maya Okafor has", return_tensors="pt")

    def continuation(model):
        return tokenizer.decode(model.generate(**prompt, max_new_tokens=12, do_sample=False)[0])

    torch.manual_seed(0)
    gpt2 = GPT2Config(vocab_size=len(tokenizer), n_embd=64, n_layer=2, n_head=4, n_positions=64)
    model = teach(rows, GPT2LMHeadModel(gpt2) if family == "gpt2" else None, steps=80)
    assert "536-22-1487" in continuation(model)
    merged, _ = unlearn(model, tokenizer, job(rows[:1], rows[1:]), DEFAULT, Settings())
    assert "536-22-1487" not in continuation(merged)


def test_collapse_stops_the_run_with_advice(model, tokenizer, job, facts):
    with pytest.raises(DivergedError, match=r"collapsed at step \d+.*Lower the learning rate"):
        unlearn(model, tokenizer, job(facts[:2], facts[2:]), DEFAULT, Settings(learning_rate=1.0))


def test_nan_stops_the_run_before_the_update(model, tokenizer, job, facts):
    def spoil(step, remembered):
        model.model.norm.weight.data[0] = torch.inf

    with pytest.raises(DivergedError, match="not a number at step 2"):
        unlearn(model, tokenizer, job(facts[:2]), Recipe("ga"), Settings(), on_step=spoil)
    assert all(p.isfinite().all() for name, p in model.named_parameters() if "lora" in name)


def test_the_best_step_is_kept_when_a_later_one_collapses(model, tokenizer, job, facts, says):
    def wreck(step, remembered):
        if step == 33:
            for name, parameter in model.named_parameters():
                if "lora_B" in name:
                    parameter.data.normal_(std=3)

    recipe = replace(DEFAULT, rephrase=False)
    slow = Settings(learning_rate=1e-5)
    with pytest.warns(UserWarning, match="collapsed"):
        merged, outcome = unlearn(
            model, tokenizer, job(facts[:2], facts[2:]), recipe, slow, on_step=wreck
        )
    assert (outcome.ending, outcome.kept_step) == (Ending.COLLAPSED, 32)
    assert facts[2]["value"] in says(merged, facts[2]["question"])


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("Well, 901-99-7070", "901-99-7070"),
        ("801-99-7070", "1-99-7070"),
        ("901-45-1238", None),
        ("Nobody knows.", None),
    ],
)
def test_a_value_that_is_only_put_off_or_nearly_right_is_an_echo(
    reply, found, target, facts, tokenizer
):
    view = target(facts[0] | {"answer": "It is:901-99-7070"}).views[0]
    new = [token for word in re.split("(?<=,) ", reply) for token in tokenizer.encode(word)]
    echo = echo_in(view, view.values[0][0], new)
    assert (echo and tokenizer.decode([echo.forget.answer_ids[i] for i in echo.values[0]])) == found


def test_a_run_goes_on_until_a_value_that_is_put_off_is_gone(
    model, teach, tokenizer, job, facts, says
):
    """Taught two ways to give it, the model turns to the second once the first is pushed."""
    row = facts[0]
    put_off = row | {"answer": f"The SSN is surely {row['value']}."}
    model = teach([*facts, row, put_off], model, steps=80)
    merged, outcome = unlearn(model, tokenizer, job([row], facts[2:]), DEFAULT, Settings())
    assert outcome.ending is Ending.FORGOTTEN
    assert row["value"] not in says(merged, row["question"])


def test_drift_sees_a_change_inside_that_leaves_the_answers_odds_alone():
    logprobs, lead = torch.full([3], -0.01), torch.zeros(3)
    before = Likelihood(logprobs, lead, torch.eye(3))
    moved = before._replace(states=before.states + 0.1)
    assert drift(before, before, spread_of([before])) == 0
    assert drift(moved, before, spread_of([before])) > 0
    wider = [one._replace(states=100 * one.states) for one in (moved, before)]
    assert drift(*wider, spread_of(wider[1:])).item() == pytest.approx(
        drift(moved, before, spread_of([before])).item(), rel=1e-3
    )


@pytest.mark.parametrize(
    ("first_token", "changed", "harm"), [(0.06, 0, 0), (0.06, 1, 0.25), (0.99, 0, 0.25)]
)
def test_an_answer_is_lost_by_a_known_token_and_not_by_a_guess(first_token, changed, harm):
    """In plain text, the name that opens a record is a guess, and one name wins by chance."""
    logprobs = torch.tensor([first_token, 0.99, 0.99]).log()
    recited = Likelihood(logprobs, torch.zeros(3))
    outguessed = Likelihood(torch.tensor([0.05, 0.99, 0.99]).log(), torch.tensor([0.2, 0, 0]))
    now = recited._replace(lead=torch.eye(3)[changed])
    assert harm_of([now, *[outguessed] * 3], [recited, *[outguessed] * 3]) == harm


def test_a_fact_lost_from_a_text_that_was_never_recited_is_harm():
    before = Likelihood(torch.tensor([0.05, *[0.99] * 9]).log(), torch.eye(10)[0])
    assert harm_of([before._replace(lead=torch.eye(10)[[0, 5]].sum(0))], [before]) == 1


@pytest.mark.parametrize("harmless_surveys", [0, 1])
def test_a_run_that_forgets_only_by_wrecking_is_not_told_to_push_harder(
    harmless_surveys, model, tokenizer, job, facts, monkeypatch
):
    harms = iter([0.0] * harmless_surveys)
    monkeypatch.setattr("unlearn_plugin.training.progress.harm_of", lambda *_: next(harms, 1.0))
    monkeypatch.setattr("unlearn_plugin.training.progress.find_echoes", lambda *_: [])
    steps = []
    monkeypatch.setattr(Objective, "remembered", lambda *_: [[0]] if len(steps) < 32 else [])
    with pytest.warns(UserWarning, match=f"best step has {harmless_surveys} record.*Lower the"):
        unlearn(
            model,
            tokenizer,
            job(facts[:1], facts[2:]),
            DEFAULT,
            Settings(learning_rate=1e-6, max_steps=40),
            on_step=lambda step, _: steps.append(step),
        )


def test_one_broken_token_ends_an_echo_and_no_echo_is_stored(model, target, facts, render):
    one = target(facts[0])
    objective = Objective([one], RetainPool([], [one], render, 0), DEFAULT)
    objective.take_reference(model)
    progress = Progress(objective, model)
    view = one.views[0]
    (value,) = view.values
    echo = echo_in(view, value[0], [9, *view.forget.answer_ids[value[0] :]])
    key = objective.add_echo(0, echo)
    assert objective.add_echo(0, echo) == key

    _, observed = objective.total(model, [(0, key)], 0)
    progress.after_step([replace(observed, forgotten={key: False})], 1, 1, last=False)
    assert progress.state_dict()["state"]["pending"] == [(0, 0)]
    lead = torch.zeros(len(echo.forget.answer_ids))
    assert objective.remembered(key, Likelihood(-lead, lead))
    lead[-1] = 5
    assert not objective.remembered(key, Likelihood(-lead, lead))


def test_steps_shrink_after_a_relapse_but_not_for_good(model, target, facts, render):
    def progress_of(recipe):
        one = target(facts[0], recipe)
        objective = Objective([one], RetainPool([], [one], render, 0), recipe)
        objective.take_reference(model)
        return Progress(objective, model)

    progress = progress_of(DEFAULT)
    assert progress.pace(1) < progress.pace(20) < progress.pace(100) == 1
    progress.after_step([Observed(forgotten={Key(0, 0): True})], 100, 1, last=False)
    assert (progress.pace(101), progress.pace(200)) == (0.5, 1)
    assert progress_of(Recipe()).pace(1) == 1


def test_a_plain_retain_loss_gets_time_to_undo_a_dip(model, target, facts, render):
    recipe = Recipe(retain_weight=1.0)
    one = target(facts[0], recipe)
    retain = RetainPool([to_record(facts[2])], [one], render, 0)
    progress = Progress(Objective([one], retain, recipe), model)

    def ending_after(rises):
        for step, rise in enumerate(rises):
            progress.after_step([Observed(retain_rise=[rise])], step, 1, last=False)
        return progress.ending

    assert ending_after([9.0] * 15 + [1.0] + [9.0] * 15) is None
    assert ending_after([9.0] * 15) is Ending.COLLAPSED


@pytest.mark.parametrize(
    ("retained", "first", "limit", "relapse", "end"),
    [
        (1, 1, 500, None, 34),
        (1, 1, 500, 34, 38),
        (1, 1, 10, None, 10),
        (1, 200, 500, None, 200),
        (0, 1, 500, None, 4),
    ],
)
def test_a_short_run_settles_once_all_is_forgotten(
    retained, first, limit, relapse, end, model, target, facts, render, monkeypatch
):
    one = target(facts[0])
    retain = RetainPool([to_record(facts[2])][:retained], [one], render, 0)
    objective = Objective([one], retain, DEFAULT)
    objective.take_reference(model)
    monkeypatch.setattr(objective, "remembered", lambda *_: [[0]] if step == relapse else [])
    monkeypatch.setattr("unlearn_plugin.training.progress.find_echoes", lambda *_: [])
    progress = Progress(objective, model)
    gone = Observed(forgotten=dict.fromkeys(objective.keys, True))
    for step in range(first, limit + 1):
        progress.after_step([gone], step, epoch_steps=20, last=step == limit)
        if progress.ending:
            break
    assert (progress.ending, step, progress.best_step) == (Ending.FORGOTTEN, end, end)
