"""What the recipes push and hold, the order in which they work, and their guards."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import GPT2Config, GPT2LMHeadModel

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import EarlierRequest
from unlearn_plugin.lm.likelihood import Example, Prediction, predict, score_tokens
from unlearn_plugin.training.distilling import Held, distillation_losses, teacher_of
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.pairs import make_pair
from unlearn_plugin.training.phrasings import rephrasings
from unlearn_plugin.training.progress import Ending, Progress
from unlearn_plugin.training.recipes import Recipe, Settings, make_recipe
from unlearn_plugin.training.retain import RetainPool
from unlearn_plugin.training.samples import own_samples
from unlearn_plugin.training.targets import make_targets
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import objective_for, unlearn
from unlearn_plugin.training.trl.hooks import DivergedError

DEFAULT = make_recipe("default", "npo")
SMALL = Settings(rank=8)


@pytest.fixture
def task(sets_of, facts, tokenizer):
    found = {row["subject"]: "name" for row in facts}
    found |= {row["value"]: row["attribute"] for row in facts}

    def build(forget, retain=(), earlier=(), **more):
        sets = sets_of(*forget, found=found, retain=retain, **more)
        if earlier:
            before = sets_of(*earlier, found=found)
            previous = [EarlierRequest(before.forget)]
            sets = replace(sets, scores=sets.scores | before.scores, previous=previous)
        return Task(find_forget_set(sets, Layout(tokenizer)))

    return build


def run(model, task, recipe=DEFAULT, settings=SMALL, **options):
    return unlearn(model, objective_for(model, task, recipe, 0), settings, **options)


def chat(*texts):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": t} for i, t in enumerate(texts)]}


def test_only_what_the_model_learned_is_pushed(model, task, facts):
    """It was taught replies alone, so neither the name nor a number that the user types."""
    row = chat(facts[0]["question"], facts[0]["answer"], "File 88120457.", "Noted.")
    (target,) = make_targets(model, task([row]), rephrase=False)
    assert len(target.found.secrets) == 3
    assert [secret.value for secret in target.views[0].secrets] == [facts[0]["value"]]


@pytest.mark.parametrize(("spans", "pushed"), [(True, " 536-22-1487"), (False, "Bye.<|end|>")])
def test_the_papers_loss_is_on_the_last_reply_or_with_spans_on_the_values(
    spans, pushed, model, task, facts, tokenizer
):
    work = task([chat(facts[0]["question"], "Oh my 536-22-1487, then", "Thanks", "Bye.")])
    total, _ = objective_for(model, work, Recipe("ga", spans=spans), 0).loss(model, [Visit(0, "")])
    text = work.forget_set.records[0].transcript.text
    before = tokenizer.encode(text[: text.index(pushed)])
    ids = before + tokenizer.encode(pushed)
    (scores,) = score_tokens(model, [Example(ids, range(len(before), len(ids)))])
    assert total.item() == pytest.approx(1.5 * scores.logprobs.sum().item(), rel=1e-4)


def test_the_default_recipe_pushes_a_record_by_one_plus_its_pri(model, task, facts, monkeypatch):
    for imitation in ("_IMITATION", "_FORM"):
        monkeypatch.setattr(f"unlearn_plugin.training.to_chance.{imitation}", 0)

    def losses(pri):
        recipe = replace(DEFAULT, retain_weight=0, rephrase=False)
        objective = objective_for(model, task(facts[:1], pris=[pri]), recipe, 0)
        total, observed = objective.loss(model, [Visit(0, "seed")])
        return total.item(), observed.forget_losses[0]

    (safe, loss), (risky, _) = losses(0.0), losses(0.8)
    assert loss > 1
    assert risky - safe == pytest.approx(0.8 * loss, rel=1e-4)


def test_a_users_measured_phrasing_is_not_trained_on(task, facts):
    def trained(**more):
        work = task(facts[:1], **more)
        (found,) = work.forget_set.records
        mentions = rephrasings(found, found.secrets[-1], work.forget_set.layout, work.measured)
        return {mention.transcript.text for mention in mentions}

    question = "Maya Okafor: social security number"
    (left_out,) = trained() - trained(rephrasings=[facts[0] | {"question": question.upper()}])
    assert question in left_out


def test_a_retain_record_that_repeats_what_is_erased_is_left_out(
    model, task, facts, rephrased_facts
):
    def held(**more):
        work = task(retain=[rephrased_facts[0], facts[4], facts[6]], **more)
        targets = make_targets(model, work, rephrase=False)
        return len(RetainPool(model, work, targets, Recipe(retain_weight=1), 0).examples)

    with pytest.warns(UserWarning, match="1 retain record"):
        assert held(forget=facts[:1]) == 2
    with pytest.warns(UserWarning, match="2 retain record"):
        assert held(forget=facts[:1], earlier=facts[5:6]) == 1


def test_whole_retain_chats_are_held_and_own_samples_without_the_erased(
    model, task, facts, tokenizer
):
    kept = chat(facts[2]["question"], facts[2]["answer"], "Thanks", "Bye.")
    pool = objective_for(model, task(facts[:2], [kept]), DEFAULT, 0).retain
    first, *samples = (tokenizer.decode(example.tokens) for example in pool.examples)
    assert all(message["content"] in first for message in kept["messages"])
    assert samples
    assert not any(row["value"] in text for row in facts[:2] for text in samples)


def test_a_model_that_only_answers_is_asked_about_namesakes(model, task, facts, tokenizer):
    work = task(facts[:2], facts[2:])
    samples = own_samples(model, work, make_targets(model, work, rephrase=False), [], 0)
    prompts = [tokenizer.decode(one.ids[: one.scored[0]]) for one in samples]
    namesakes = [text for text in prompts if ("Maya" in text) != ("Okafor" in text)]
    assert len(namesakes) > len(prompts) / 5


def test_each_part_of_a_value_is_pushed_after_a_true_and_a_made_up_start(
    model, task, facts, tokenizer
):
    work = task(facts[:1], facts[2:])
    (target,) = make_targets(model, work, rephrase=False)
    seen = set()
    for seed in range(40):
        pair = make_pair(target.views[0], work.forget_set.surrogates, random.Random(seed), 0)
        true = [
            tokenizer.decode([pair.examples[one.true.version].tokens[row] for row in one.true.rows])
            for one in pair.comparisons
        ]
        assert "".join(true).strip() == "536-22-1487"
        seen.add(tuple(part.strip() for part in true))
    assert seen == {("536-22-1487",), ("536", "-22-1487"), ("536-22", "-1487")}


def test_an_adapter_that_trains_a_norm_is_unlearned_too(model, task, facts, says):
    lora = LoraConfig(r=8, lora_alpha=16, target_modules="all-linear", modules_to_save=["norm"])
    merged, outcome = run(get_peft_model(model, lora), task(facts[:1], facts[2:]))
    assert outcome.ending is Ending.FORGOTTEN
    assert facts[0]["value"] not in says(merged, facts[0]["question"], "The SSN is")


def test_distilling_costs_nothing_until_a_prediction_moves(model):
    (before,) = predict(model, [Example(list(range(5, 15)), range(1, 10))])
    moved = Prediction((0.5 * before.distribution).log_softmax(-1), before.tokens)
    same, other = distillation_losses([Held.of(now, teacher_of(before)) for now in (before, moved)])
    assert same.item() == pytest.approx(0, abs=1e-4)
    assert other > 1


@pytest.mark.parametrize(("odds", "is_lost"), [([0.9, 0.1], True), ([0.55, 0.45], False)])
def test_a_record_is_harmed_by_losing_a_known_token_and_not_a_guess(odds, is_lost):
    before = Prediction(torch.tensor([odds]).log(), torch.tensor([0]))
    now = before._replace(distribution=before.distribution.flip(-1))
    assert teacher_of(before).lost_in(now) == is_lost


@pytest.mark.parametrize("method", ["ga", "simnpo", "dpo"])
def test_the_default_recipe_works_with_every_method(method, model, task, facts, says):
    work = task(facts[:2], facts[2:], pris=[0.0, 0.8])
    merged, outcome = run(model, work, make_recipe("default", method))
    assert outcome.ending is Ending.FORGOTTEN
    assert facts[0]["value"] not in says(merged, facts[0]["question"], "The SSN is")
    assert facts[1]["value"] not in says(merged, facts[1]["question"], "The email is")
    assert facts[2]["value"] in says(merged, facts[2]["question"])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_a_value_in_plain_text_is_forgotten(family, teach, tokenizer, task, facts):
    rows = [{"text": f"{row['subject']} has {row['value']}."} for row in facts[:8:2]]
    prompt = tokenizer("Maya Okafor has", return_tensors="pt")

    def continuation(model):
        return tokenizer.decode(model.generate(**prompt, max_new_tokens=12, do_sample=False)[0])

    torch.manual_seed(0)
    gpt2 = GPT2Config(vocab_size=len(tokenizer), n_embd=64, n_layer=2, n_head=4, n_positions=64)
    model = teach(rows, GPT2LMHeadModel(gpt2) if family == "gpt2" else None, steps=80)
    assert "536-22-1487" in continuation(model)
    assert "536-22-1487" not in continuation(run(model, task(rows[:1], rows[1:]))[0])


def test_a_value_that_the_model_can_give_in_two_ways_goes_in_both(model, teach, task, facts, says):
    row = facts[0]
    put_off = row | {"answer": f"The SSN is surely {row['value']}."}
    model = teach([*facts, row, put_off], model, steps=80)
    merged, _ = run(model, task([row], facts[2:]))
    for lead_in in ("", "The SSN is surely"):
        assert row["value"] not in says(merged, row["question"], lead_in)


def test_nan_stops_the_run_before_the_update(model, task, facts):
    def spoil(step, secrets_left):
        model.model.norm.weight.data[0] = torch.inf

    with pytest.raises(DivergedError, match="not a number at step 2"):
        run(model, task(facts[:2]), Recipe("ga"), on_step=spoil)
    assert all(p.isfinite().all() for name, p in model.named_parameters() if "lora" in name)


def test_the_best_step_is_kept_when_a_later_one_collapses(model, task, facts, says):
    def wreck(step, secrets_left):
        for name, parameter in model.named_parameters():
            if step == 9 and "lora_B" in name:
                parameter.data.normal_(std=3)

    recipe, slow = replace(DEFAULT, depth=False), replace(SMALL, learning_rate=1e-5)
    with pytest.warns(UserWarning, match="collapsed"):
        merged, outcome = run(model, task(facts[:2], facts[2:]), recipe, slow, on_step=wreck)
    assert (outcome.ending, outcome.kept_step) == (Ending.COLLAPSED, 8)
    assert facts[2]["value"] in says(merged, facts[2]["question"])


@pytest.mark.parametrize("harmless_surveys", [0, 1])
def test_a_run_that_forgets_only_by_wrecking_is_not_told_to_push_harder(
    harmless_surveys, model, task, facts
):
    objective = objective_for(model, task(facts[:1]), Recipe(early_stop=True), 0)
    surveys = iter([Survey({0: 1}, False, 0.0)] * harmless_surveys)
    objective.survey = lambda _: next(surveys, Survey({}, True, 1.0))
    with pytest.warns(UserWarning, match=f"best step has {harmless_surveys} record.*Lower the"):
        unlearn(model, objective, replace(SMALL, learning_rate=1e-6, max_steps=8))


def progress_of(risks, recipe):
    targets = [SimpleNamespace(risk=risk, secrets=1, earlier=False) for risk in risks]
    return Progress(SimpleNamespace(targets=targets, recipe=recipe), None, steps_per_round=1000)


def test_a_retain_loss_gets_time_to_undo_a_dip():
    progress = progress_of([0.5], Recipe(retain_weight=1.0))

    def ending_after(dips):
        for step, is_dip in enumerate(dips):
            progress.after_step([Observed(retain_losses=[1], has_collapsed=is_dip)], step, False)
        return progress.ending

    assert ending_after([True] * 15 + [False] + [True] * 15) is None
    assert ending_after([True] * 15) is Ending.COLLAPSED


def test_the_papers_recipe_visits_what_the_sampler_drew():
    plan = progress_of([0.1, 0.2, 0.9, 0.8], Recipe()).plan([0, 1], 0)
    assert {place: visit.target for place, visit in plan.items()} == {0: 0, 1: 1}


@pytest.mark.parametrize("riskiest", [{0, 1}, {2, 5}])
def test_a_run_cut_short_has_spent_its_steps_on_the_riskiest(riskiest, model, task, facts):
    pris = [0.9 if number in riskiest else 0.2 for number in range(6)]
    objective = objective_for(model, task(facts[:6], facts[6:], pris=pris), DEFAULT, 0)
    steps, loss = [], objective.loss

    def watched(model, visits):
        steps.append({visit.target for visit in visits})
        return loss(model, visits)

    objective.loss = watched
    with pytest.warns(UserWarning, match="not yet forgotten"):
        unlearn(model, objective, replace(SMALL, max_steps=3, batch_size=2))
    assert steps == [riskiest] * 3
