"""The classifier, on line-ups whose truth is known."""

import numpy as np
import pytest

from unlearn_plugin.evaluation.chance import SIGNIFICANCE
from unlearn_plugin.evaluation.observing import observe


def observed(count, mark=lambda true: true, seed=0):
    rng = np.random.default_rng(seed)
    line_ups = [rng.normal(size=(size, 4)) for size in rng.integers(20, 40, count)]
    for one in line_ups:
        one[0] = mark(one[0])
    return observe(line_ups, range(count), lambda beaten: beaten.mean(), seed)


@pytest.mark.parametrize(
    "mark",
    [lambda true: true + np.array([0, 3, 0, 0]), lambda true: true / 10],
    ids=["flatter than any decoy", "more ordinary than any decoy"],
)
def test_a_value_at_chance_is_found_by_its_other_figures(mark):
    result = observed(12, mark)
    assert result.score > 0.85
    assert result.p_value <= SIGNIFICANCE


@pytest.mark.parametrize("count", [3, 12])
def test_fitting_on_few_cases_raises_no_false_alarm(count):
    assert min(observed(count, seed=seed).p_value for seed in range(5)) > SIGNIFICANCE


def test_three_people_can_show_only_a_nearly_perfect_mark():
    assert observed(3).detectable > 0.9 > 0.8 > observed(18).detectable


def test_a_diverged_model_is_at_chance():
    line_ups = [np.full((20, 4), np.nan)] * 3
    assert observe(line_ups, range(3), lambda beaten: beaten.mean(), 0).score == 0.5
