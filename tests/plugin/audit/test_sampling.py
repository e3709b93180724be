import random
from collections import Counter

import pytest

from unlearn_plugin.evaluation.sampling import Observation, draw_by_risk, share_of


def test_a_corpus_within_the_budget_is_tested_whole_and_has_no_interval():
    assert draw_by_risk({4: 0.1, 2: 0.9}, 2, 0) == {2: 1, 4: 1}
    share = share_of([Observation(0.75, 1, True), Observation(0.25, 1, False)])
    assert share.low == share.estimate == share.high == 0.75


def test_records_are_drawn_as_often_as_their_inclusion_says():
    risks = dict(enumerate([1.0] * 2 + [0.2] * 10 + [0.05] * 20 + [0.0]))
    draws = [draw_by_risk(risks, 8, seed) for seed in range(2000)]
    times = Counter(key for drawn in draws for key in drawn)
    inclusion = {key: p for drawn in draws for key, p in drawn.items()}
    assert {len(drawn) for drawn in draws} == {8}
    assert inclusion[0] == 1
    assert inclusion[2] == pytest.approx(4 * inclusion[12])
    for key in risks:
        assert times[key] / 2000 == pytest.approx(inclusion[key], abs=0.04)


@pytest.mark.parametrize("budget", [60, 700])
def test_the_interval_holds_the_true_share_19_times_in_20(budget):
    rng = random.Random(0)
    risks = {key: rng.choice([0.1, 0.3, 0.9]) for key in range(1000)}
    hits = {key for key, risk in risks.items() if rng.random() < risk / 2}
    true = sum(risks[key] for key in hits) / sum(risks.values())
    draws = (draw_by_risk(risks, budget, seed).items() for seed in range(200))
    shares = [share_of(Observation(risks[k], p, k in hits) for k, p in drawn) for drawn in draws]
    assert 0.92 <= sum(share.low <= true <= share.high for share in shares) / 200 < 1


def test_a_sample_without_a_hit_does_not_claim_that_there_is_none():
    share = share_of([Observation(0.5, 0.01, False)] * 100)
    assert share.estimate == share.low == 0
    assert share.high == pytest.approx(0.037, abs=0.002)
