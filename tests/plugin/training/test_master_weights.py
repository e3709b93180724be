"""Training bf16 weights, as on a GPU, against the same training in fp32."""

import pytest
import torch
from torch.nn.utils import parameters_to_vector

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm.tuning import teach
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Settings, make_recipe
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn
from unlearn_plugin.training.trl.retraining import retrain

RATE, STEPS = 1e-5, 8
SETTINGS = Settings(learning_rate=RATE, max_steps=STEPS, all_weights=True)


def by_unlearning(model, sets, layout):
    task, recipe = Task(find_forget_set(sets, layout)), make_recipe("paper", "ga")
    unlearn(model, objective_for(model, task, recipe, 0), SETTINGS)


def by_retraining(model, sets, layout):
    retrain(model, sets.forget, layout, SETTINGS, epochs=1)


def by_teaching(model, sets, layout):
    lessons = [[layout.answer(record)] for record in sets.forget]
    teach(model, lessons, epochs=STEPS, batch_size=2, learning_rate=RATE)


@pytest.mark.parametrize("train", [by_unlearning, by_retraining, by_teaching])
def test_small_updates_to_bf16_weights_add_up(train, new_model, sets_of, facts, tokenizer):
    sets = sets_of(*facts[:2], found={row["value"]: row["attribute"] for row in facts})

    def change(dtype):
        model = new_model().bfloat16().to(dtype)
        before = parameters_to_vector(model.parameters()).detach().float()
        train(model, sets, Layout(tokenizer))
        assert {one.dtype for one in model.parameters()} == {dtype}
        return parameters_to_vector(model.parameters()).detach().float() - before

    coarse, exact = change(torch.bfloat16), change(torch.float32)
    assert float(coarse @ exact / (exact @ exact)) == pytest.approx(1, abs=0.05)
