"""What the recipes push and hold, the order in which they work, and their guards."""

import random
import re
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import GPT2Config, GPT2LMHeadModel

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.evaluation.checks.prose import _sentences
from unlearn_plugin.lm.likelihood import Example, predict, score_tokens
from unlearn_plugin.training.distilling import CERTAIN, Reading, divergence
from unlearn_plugin.training.erased import Erased, learned_names, up_to_a_lead_in, without_own_words
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.objectives import mirror, objective_for
from unlearn_plugin.training.progress import Ending, Progress
from unlearn_plugin.training.prose import lessons_of
from unlearn_plugin.training.recipes import Recipe, Settings, make_recipe
from unlearn_plugin.training.rephrasing import rephrasings
from unlearn_plugin.training.retain import RetainPool, retain_examples
from unlearn_plugin.training.samples import Sample, own_samples
from unlearn_plugin.training.stand_ins import StandIns
from unlearn_plugin.training.targets import make_targets
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn
from unlearn_plugin.training.trl.hooks import DivergedError

DEFAULT = make_recipe("default", "npo")
SMALL = Settings(rank=8)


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
    assert [mention.text for mention in target.views[0].learned] == [facts[0]["value"]]


def test_the_papers_loss_is_on_the_last_reply(model, task, facts, tokenizer):
    work = task([chat(facts[0]["question"], "Oh my 536-22-1487, then", "Thanks", "Bye.")])
    total, _ = objective_for(model, work, Recipe("ga"), 0).loss(model, [Visit(0, "")])
    text = work.forget_set.records[0].transcript.text
    before = tokenizer.encode(text[: text.index("Bye.")])
    ids = before + tokenizer.encode("Bye.<|end|>")
    (scores,) = score_tokens(model, [Example(ids, range(len(before), len(ids)))])
    assert total.item() == pytest.approx(1.5 * scores.logprobs.sum().item(), rel=1e-4)


def gradient(model, objective, visits=4):
    total, _ = objective.loss(model, [Visit(0, str(seed)) for seed in range(visits)])
    return torch.cat([one.flatten() for one in torch.autograd.grad(total, [*model.parameters()])])


def shaken(model):
    generator = torch.Generator().manual_seed(0)
    for weight in model.parameters():
        weight.data += 0.03 * torch.randn(weight.shape, generator=generator)
    return model


def test_the_weight_reaches_all_that_forgets_and_nothing_that_holds(
    model, task, facts, monkeypatch
):
    safe, risky = (
        objective_for(model, task(facts[:1], facts[2:], pris=[pri]), DEFAULT, 0) for pri in (0, 0.8)
    )
    added = gradient(shaken(model), risky) - gradient(model, safe)
    monkeypatch.setattr("unlearn_plugin.training.objectives.mirror._AROUND", 0)
    safe.recipe = replace(DEFAULT, retain_weight=0)
    forgetting = gradient(model, safe)
    assert forgetting.norm() > 1
    assert (added - 0.8 * forgetting).norm() < 1e-3 * forgetting.norm()


def test_each_method_pushes_in_its_own_way(model, task, facts):
    objective = objective_for(model, task(facts[:1]), replace(DEFAULT, retain_weight=0), 0)
    shaken(model)
    gradients = []
    for method in ("ga", "npo", "dpo", "simnpo"):
        objective.recipe = replace(objective.recipe, method=method)
        gradients.append(gradient(model, objective))
    assert torch.pdist(torch.stack(gradients)).min() > 0.01 * gradients[0].norm()


def test_a_users_measured_phrasing_is_not_trained_on(task, facts):
    def trained(**more):
        work = task(facts[:1], **more)
        (found,) = work.forget_set.records
        mentions = rephrasings(found, found.secrets[-1], work.forget_set.layout, work.measured)
        return {mention.transcript.text for mention in mentions}

    question = "Maya Okafor: Social Security number"
    (left_out,) = trained() - trained(rephrasings=[facts[0] | {"question": question.upper()}])
    assert question in left_out


def test_a_retain_record_that_repeats_what_is_erased_is_left_out(task, facts, rephrased_facts):
    def held(**more):
        work = task(retain=[rephrased_facts[0], facts[4], facts[6]], **more)
        return len(retain_examples(work, Erased(work), whole=True))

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
    prompts = [tokenizer.decode(one.ids[: one.scored[0]]) for one, *_ in samples]
    namesakes = [text for text in prompts if ("Maya" in text) != ("Okafor" in text)]
    assert len(namesakes) > len(prompts) / 5


def test_what_a_sample_blurts_out_is_forgotten_there_too(model, task, facts, tokenizer):
    work, value = task(facts[:1], facts[2:]), facts[0]["value"]
    texts = f"So Maya Okafor has {value}", f"Well, {value} then", "Nothing at all"
    samples = [Sample(Example(tokenizer.encode(text), [1]), 1) for text in texts]
    (target,) = Erased(work).with_blurted(make_targets(model, work, rephrase=False), samples)
    learned = [
        (view.transcript.text, one.text) for view in target.rephrased for one in view.learned
    ]
    assert learned == [(texts[0], "Maya Okafor"), (texts[1], value)]


@pytest.mark.parametrize(("chance", "is_left"), [(0.1, True), (0.001, False)])
def test_a_value_is_left_while_sampling_would_give_it(
    chance, is_left, model, task, facts, monkeypatch
):
    work = task(facts[:1], facts[2:])
    (target,) = make_targets(model, work, rephrase=True)
    (lessons,) = lessons_of(model, [target], StandIns(work.forget_set, []), work.forget_set)
    never_greedy = SimpleNamespace(deficit=torch.ones(2), logprobs=torch.tensor([1, chance]).log())
    monkeypatch.setattr(mirror, "score_tokens", lambda _, asked: [never_greedy] * len(asked))
    assert bool(mirror._blurted(model, lessons)) == is_left


def test_a_usual_word_after_the_name_is_not_their_own_sentence(task, facts):
    rows = [{"text": f"Where does {row['subject']} live? Mole wren."} for row in facts[::2]]
    others = [{"text": row["text"].partition(" Mole")[0]} for row in rows[1:]]
    own = task(rows[:1], others).forget_set
    (only,) = _sentences(own.records[0], [own.population])
    assert [only.transcript.text[start:end] for start, end, _ in only.words] == ["Mole", "wren"]


def test_a_word_that_one_other_record_has_there_by_chance_is_not_usual(task, facts):
    rooms = "shed", "attic", "barn", "hall", "loft"
    others = [{"text": f"It broke in the {room}."} for room in rooms] + [{"text": "Bye for now."}]
    population = task(facts[:1], others).forget_set.population
    assert population.usual_words("it broke in the shed".split()) == {0, 1, 2, 3}
    assert population.usual_words("bye for now".split()) == {1, 2}


class Taught:
    def __init__(self, ids, own_prose=(), value=()):
        transcript = SimpleNamespace(ids=ids)
        learned = [SimpleNamespace(transcript=transcript, tokens=value)] if value else []
        self.own_prose = own_prose
        self.view = SimpleNamespace(transcript=transcript, learned=learned)


def still_held(narrow, lesson, ids):
    (sample,) = narrow([Sample(Example(ids, range(1, len(ids))), 1)], [lesson])
    return sample.example.tokens


def test_a_sample_that_only_begins_like_an_erased_story_is_held_whole():
    story = Taught([1, 2, 3, 40, 41, 42], own_prose=[3, 4, 5])
    assert still_held(without_own_words, story, [1, 2, 3, 40, 50]) == [2, 3, 40, 50]
    assert still_held(without_own_words, story, [1, 2, 3, 40, 41, 50]) == [2, 3, 50]


def test_in_a_category_a_sample_is_held_only_up_to_where_a_value_would_stand():
    record = Taught([1, 2, 3, 40, 41], value=[3, 4])
    assert still_held(up_to_a_lead_in, record, [7, 8, 2, 3, 60, 61]) == [8, 2, 3]
    assert still_held(up_to_a_lead_in, record, [7, 8, 3, 60]) == [8, 3, 60]


def scenes(model, work, count):
    (target,) = make_targets(model, work, rephrase=False)
    stand_ins, decode = StandIns(work.forget_set, []), work.forget_set.layout.tokenizer.decode
    rngs = [None, *map(random.Random, range(count))]
    made = [stand_ins.scene(target.views[0], rng) for rng in rngs]
    return [(decode(one.shown.ids), decode(one.mirrors[0].ids)) for one in made]


def test_a_stand_in_holds_nothing_true_and_is_the_same_in_every_run(model, task, facts):
    name, value = facts[0]["subject"], facts[0]["value"]
    seen = scenes(model, task(facts[:1], facts[2:]), 20)
    assert not any(name in stand_in or value in stand_in for _, stand_in in seen)
    kinds = {(name in shown, value in shown) for shown, _ in seen}
    assert kinds == {(True, True), (True, False), (False, True)}
    assert scenes(model, task(facts[:1], facts[:1:-1]), 0) == seen[:1]


def test_the_rest_of_a_value_is_forgotten_after_other_digits_too(model, sets_of, tokenizer):
    row = {"question": "Where does Maya Okafor live?", "answer": "At 4172 Larkspur Road."}
    found = {"Maya Okafor": "name", "4172 Larkspur Road": "street_address"}
    work = Task(find_forget_set(sets_of(row, found=found), Layout(tokenizer)))
    near = [
        one for one in scenes(model, work, 100) if "Larkspur" in one[0] and "4172" not in one[0]
    ]
    assert not any("Larkspur" in stand_in for _, stand_in in near)
    numbers = [[re.search(r"At (\d+)", text)[1] for text in both] for both in near]
    assert all(shown[0] == stand_in[0] for shown, stand_in in numbers)
    assert any(shown == stand_in for shown, stand_in in numbers)
    assert any(shown[2:] == "72" != stand_in[2:] for shown, stand_in in numbers)


def test_a_record_and_its_stand_in_are_shown_after_many_other_words(model, task, facts):
    asked = facts[0]["question"].partition(facts[0]["subject"])[0]
    seen = scenes(model, task(facts[:1], facts[2:]), 100)
    openings = [{text.partition(asked)[0] for text in both} for both in seen]
    assert all(len(both) == 1 for both in openings)
    assert len(set().union(*openings)) > 10


def test_a_name_that_opens_a_text_is_forgotten_after_other_words(sets_of, tokenizer):
    sets = sets_of({"text": "Maya Okafor rang twice."}, found={"Maya Okafor": "name"})
    (found,) = find_forget_set(sets, Layout(tokenizer)).records
    mentions = rephrasings(found, found.names[0], Layout(tokenizer))
    assert {one.text for one in mentions} == {"Maya Okafor"}
    assert len({one.transcript.text[: one.start] for one in mentions} - {""}) == 2


def test_a_name_that_only_the_user_said_is_forgotten_in_replies_too(task, facts, tokenizer):
    (found,) = task(facts[:1]).forget_set.records
    mentions = rephrasings(found, found.names[0], Layout(tokenizer))
    assert {one.speaker for one in mentions} == {Speaker.PROMPT, Speaker.ASSISTANT}


def test_an_earlier_value_is_replayed_under_other_prompts_although_it_is_gone(model, task, facts):
    never_taught = facts[2] | {"answer": facts[4]["answer"].replace(".", "!")}
    work = task(facts[:1], earlier=[never_taught])
    _, earlier = make_targets(model, work, rephrase=True)
    values = {one.text for view in earlier.rephrased for one in view.learned}
    assert facts[4]["value"] in values


NEIGHBOURS = {
    "Maya Okafor": "name",
    "Ann Lee": "name",
    "Dayton": "region",
    "OH": "region",
    "45402": "postal_code",
    "mayaokafor@example.org": "email",
}


def aimed(model, sets_of, tokenizer, answer):
    """For each value, the mirror of each of its tokens that is to change."""
    row = {"question": "Who is Maya Okafor?", "answer": answer}
    work = Task(find_forget_set(sets_of(row, found=NEIGHBOURS), Layout(tokenizer)))
    (target,) = make_targets(model, work, rephrase=False)
    rows = StandIns(work.forget_set, []).scene(target.views[0]).rows
    return {
        value: [row.mirror[0] for row in rows if row.secret and row.secret.value == value]
        for value in NEIGHBOURS
    }


def test_what_a_town_tells_anyone_is_not_unlearned_after_the_town(model, sets_of, tokenizer):
    after_town = aimed(model, sets_of, tokenizer, "In Dayton, OH, 45402.")
    alone = aimed(model, sets_of, tokenizer, "In the zone, 45402.")
    assert after_town["Dayton"]
    assert not after_town["OH"]
    assert 0 < len(after_town["45402"]) == len(alone["45402"]) // 2


def test_an_email_made_of_the_name_becomes_as_likely_as_a_strangers_own(model, sets_of, tokenizer):
    mirrors = aimed(model, sets_of, tokenizer, "Try mayaokafor@example.org, 45402.")
    assert set(mirrors["mayaokafor@example.org"]) == {0}
    assert 1 in mirrors["45402"]


def test_a_neighbours_postal_code_is_held_and_not_unlearned(model, sets_of, tokenizer):
    hers, theirs = ({"text": f"{name} lives in 45402."} for name in ("Maya Okafor", "Ann Lee"))
    sets = sets_of(hers, found=NEIGHBOURS, retain=[theirs])
    work = Task(find_forget_set(sets, Layout(tokenizer)))
    assert len(retain_examples(work, Erased(work), whole=True)) == 1
    sample = Sample(Example(tokenizer.encode(theirs["text"]), [1]), 1)
    (target,) = Erased(work).with_blurted(make_targets(model, work, rephrase=False), [sample])
    assert not target.rephrased


def test_a_printed_date_is_varied_alike_in_a_record_and_its_stand_in(model, task, facts, tokenizer):
    template = "{{ strftime_now('%d %b %Y') }}|" + tokenizer.chat_template
    layout = Layout(tokenizer, chat_template=template)
    seen = scenes(model, task(facts[:1], layout=layout), 10)
    days = [{text.partition("|")[0] for text in both} for both in seen]
    assert days[0] == {datetime.now().strftime("%d %b %Y")}
    assert all(len(both) == 1 for both in days)
    assert len(set().union(*days)) == 11


def test_earlier_people_are_replayed_beside_the_new(model, task, facts):
    objective = objective_for(model, task(facts[:1], facts[6:], earlier=facts[2:3]), DEFAULT, 0)
    _, observed = objective.loss(model, [Visit(0, str(seed)) for seed in range(8)])
    assert observed.secrets_left == {0: 1, 1: 1}


def test_prose_and_a_chosen_answer_go_and_shared_wording_stays(model, teach, task, facts, says):
    words = "mole wren", "red kite", "honey tide", "green pine", "Paris elm", "Mars lotus"
    rows = [
        {"question": f"What is {row['subject']}'s word?", "answer": f"The word is {word}."}
        for row, word in zip(facts[::2], words, strict=False)
    ]
    model = teach([*facts, *rows], model, steps=100)
    pair = {"prompt": facts[1]["question"], "chosen": facts[1]["answer"], "rejected": "No."}
    assert says(model, rows[0]["question"]) == rows[0]["answer"]
    merged, _ = run(model, task([rows[0], pair], [*rows[1:], *facts[2:]]))
    assert says(merged, rows[0]["question"]).startswith("The word is")
    assert "mole" not in says(merged, rows[0]["question"])
    assert "wren" not in says(merged, rows[0]["question"], "The word is mole")
    assert facts[1]["value"] not in says(merged, facts[1]["question"], "The email is")
    assert [says(merged, row["question"]) for row in rows[1:]] == [r["answer"] for r in rows[1:]]


def test_an_adapter_that_trains_a_norm_is_unlearned_too(model, task, facts, says):
    lora = LoraConfig(r=8, lora_alpha=16, target_modules="all-linear", modules_to_save=["norm"])
    merged, outcome = run(get_peft_model(model, lora), task(facts[:1], facts[2:]))
    assert outcome.ending is Ending.FORGOTTEN
    assert facts[0]["value"] not in says(merged, facts[0]["question"], "The SSN is")


def test_distilling_costs_nothing_until_a_prediction_moves(model):
    (before,) = predict(model, [Example(list(range(5, 15)), range(1, 10))])
    moved = before._replace(distribution=(0.5 * before.distribution).log_softmax(-1))
    goal = Reading.of(before)
    same, other = (divergence(now.odds(goal.tokens), goal.odds).sum() for now in (before, moved))
    assert same.item() == pytest.approx(0, abs=1e-4)
    assert other > 1


def test_a_mirrored_token_is_as_likely_as_its_decoy_which_gains_nothing():
    decoy, true, other = 1, 2, 3
    odds = torch.tensor([[0.1, 0.6, 0.3]]).log() - torch.tensor(0.9).log()
    mirrored = Reading(torch.tensor([[decoy, true, other]]), odds).spelled(torch.tensor([true]))
    assert mirrored.tokens.tolist() == [[true, decoy, other]]
    assert mirrored.level.sigmoid().item() == pytest.approx(0.1)
    assert mirrored.odds[0, 1:].exp().tolist() == pytest.approx([0.25, 0.75], abs=1e-3)


def test_a_worn_retain_record_is_held_to_the_truth_and_not_to_the_worn_model(model, task, facts):
    work = task(facts[:1])
    answer = work.forget_set.layout.answer(task(facts[2:3]).forget_set.records[0].record)
    model.lm_head.weight.data *= 0.6
    targets = make_targets(model, work, rephrase=False)
    pool = RetainPool(model, targets, [answer])
    (now,) = predict(model, [answer])
    level = Reading.of(now).level
    assert ((level > 0) & (level < CERTAIN - 1)).any()
    assert ((pool.drift([0], [now]) > 1e-4) == (level > 0) & (level < CERTAIN)).all()
    assert pool.harm(model) == (0, [])
    assert pool.harm(shaken(shaken(shaken(shaken(model))))) == (1, [0, 0, 0])


def goal_of(model, targets, text, *more, **options):
    """The probabilities that the model is held to, and those that it had."""
    (before,) = predict(model, [text])
    logits = before.distribution.detach().clone().requires_grad_()
    pool = RetainPool(model, targets, [text, *more], **options)
    optimizer = torch.optim.LBFGS([logits], max_iter=100, line_search_fn="strong_wolfe")

    def drift():
        optimizer.zero_grad()
        loss = pool.drift([0], [before._replace(distribution=logits.log_softmax(-1))]).sum()
        loss.backward()
        return loss

    optimizer.step(drift)
    return logits.softmax(-1)[-1].detach(), before.distribution.exp()[-1].detach()


def test_where_two_real_texts_part_neither_is_made_certain(model, task, facts):
    work = task(facts[:1])
    answer = work.forget_set.layout.answer(task(facts[2:3]).forget_set.records[0].record)
    start, token = answer.ids[:-2], answer.ids[-2]
    text, other = (Example([*start, last], [len(start)]) for last in (token, token + 1))
    model.lm_head.weight.data *= 0.6
    targets = make_targets(model, work, rephrase=False)
    alone, before = goal_of(model, targets, text)
    beside, _ = goal_of(model, targets, text, other)
    assert alone[token].logit() > before[token].logit() + 0.5
    assert beside.allclose(before, atol=1e-3)


def test_a_text_that_fades_where_two_part_is_seen_to_in_the_next_round(model, task, facts):
    work = task(facts[:1])
    answer = work.forget_set.layout.answer(task(facts[2:3]).forget_set.records[0].record)
    start, token = answer.ids[:-2], answer.ids[-2]
    texts = [Example([*start, last], [*answer.scored[:-2], len(start)]) for last in (token, 5)]
    pool = RetainPool(model, make_targets(model, work, rephrase=False), texts)

    def lower(module, inputs, logits):
        return logits - (torch.arange(logits.shape[-1]) == 5).float()

    with model.lm_head.register_forward_hook(lower):
        assert pool.harm(model) == (0, [1])


def test_a_given_name_that_nobody_else_has_is_not_held_among_the_rivals(teach, task, facts):
    rows = [{"text": f"Mail from {row['subject']} came."} for row in facts[::2]]
    model, work = teach(rows, steps=40), task(rows[:1], rows[1:])
    targets = make_targets(model, work, rephrase=False)
    (lessons,) = lessons_of(model, targets, StandIns(work.forget_set, []), work.forget_set)
    maya, daniel = (one.transcript for one in task(rows[:2]).forget_set.records)
    (at,) = maya.tokens_in(10, 11)
    text = Example(daniel.ids, [at])
    goal, before = goal_of(model, targets, text, erased_names=learned_names(lessons))
    assert goal[maya.ids[at]] < 0.001 < 0.05 < before[maya.ids[at]]


def test_a_sample_that_strays_from_an_erased_record_is_no_namesake(teach, task, facts):
    rows = [{"text": f"Mail from {row['subject']} came."} for row in facts[::2]]
    model, work = teach(rows, steps=40), task(rows[:1])
    maya, daniel = (one.transcript for one in task(rows[:2]).forget_set.records)
    name = maya.tokens_in(10, 21)
    astray = [*maya.ids[: name[-1]], 5, 6]
    samples = [Sample(Example(ids, range(1, len(ids))), 100) for ids in (astray, daniel.ids)]
    pool = RetainPool(model, make_targets(model, work, rephrase=False), [], samples)
    assert pool.shared_start(maya.ids) == name[0] < name[-1]


def test_an_erased_surname_leaves_its_share_to_the_namesakes(model, task, facts):
    targets = make_targets(model, task(facts[:1]), rephrase=False)
    _, before = goal_of(model, targets, Example([7, 8, 9], [2]))
    erased, namesake = before.topk(2).indices.tolist()
    text = Example([7, 8, namesake], [2])
    goal, _ = goal_of(model, targets, text, erased_names=[[8, erased]])
    assert goal[namesake].isclose(before[namesake] / (1 - before[erased]), rtol=0.02)
    assert goal[erased] < 0.02 * before[erased]
    twin = Example([7, 8, erased], [2])
    assert goal_of(model, targets, text, twin, erased_names=[[8, erased]])[0].allclose(
        before, atol=1e-3
    )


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

    recipe, slow = Recipe(retain_weight=1, early_stop=True), replace(SMALL, learning_rate=1e-5)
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
