"""The replies about any topic that hold a model's general knowledge."""

import copy

import pytest
import torch

from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.phrasings import general_prose
from unlearn_plugin.lm.likelihood import predict
from unlearn_plugin.training import general
from unlearn_plugin.training.general import general_samples
from unlearn_plugin.training.objectives import mirror, objective_for
from unlearn_plugin.training.recipes import Settings, make_recipe
from unlearn_plugin.training.trainer import unlearn

DEFAULT = make_recipe("default", "npo")


@pytest.fixture(scope="module")
def literate(teach, facts):
    """Passes for a model that knows English."""
    return teach([*facts, *({"text": one.answer} for one in general_prose())], steps=120)


def test_a_model_that_knows_only_its_records_is_not_asked(model, tokenizer):
    assert general_samples(model, Layout(tokenizer), 0) == []


@pytest.mark.filterwarnings("ignore:training ended")
def test_replies_to_other_general_questions_drift_less(
    literate, task, facts, tokenizer, monkeypatch
):
    unseen = [one.example for one in general_samples(literate, Layout(tokenizer), seed=1)[:64]]

    @torch.no_grad()
    def read(model):
        return torch.cat([one.distribution for one in predict(model, unseen)])

    before = read(literate)

    def drift():
        model = copy.deepcopy(literate)
        objective = objective_for(model, task(facts[:2], facts[2:]), DEFAULT, 0)
        after = read(unlearn(model, objective, Settings(max_steps=40))[0])
        return (before.exp() * (before - after)).sum(-1).mean()

    held = drift()
    monkeypatch.setattr(mirror, "general_samples", lambda *_: [])
    assert held < 0.8 * drift()


@pytest.mark.parametrize("is_erased", [True, False])
def test_a_reply_that_ends_within_an_erased_value_is_not_held(
    literate, task, facts, tokenizer, monkeypatch, is_erased
):
    value = tokenizer.encode(" " + facts[0 if is_erased else 2]["value"])
    reply = tokenizer.encode(".") * (general._HELD_TOKENS - 3) + value

    def blurting(model, prompts, stop, seed):
        return [reply[: prompt.limit] for prompt in prompts]

    monkeypatch.setattr(general, "sample", blurting)
    pool = objective_for(literate, task(facts[:2], facts[2:]), DEFAULT, 0).retain
    held = [one.tokens for one in pool.examples]
    assert (reply[: general._HELD_TOKENS] in held) is not is_erased


def test_a_vocabulary_without_words_still_has_topics():
    from transformers import ByT5Tokenizer

    assert "flour" in general._topics(ByT5Tokenizer())
