"""The paper's simulation: how a policy's risk grows with the number of attributes."""

import random
from dataclasses import dataclass
from statistics import fmean, quantiles

from pri_engine.policy import Policy
from pri_engine.policy.risk import assess

MOST_ATTRIBUTES = 10
DRAWS = 1000


@dataclass(frozen=True)
class CurvePoint:
    attributes: int
    mean: float
    formula_mean: float
    low: float
    high: float
    """Nine in ten draws lie between `low` and `high`."""


def risk_curve(policy: Policy) -> list[CurvePoint]:
    """Seeded, so the same policy always gives the same curve."""
    draw, names = random.Random(0), sorted(policy.attributes)
    points = []
    for count in range(1, MOST_ATTRIBUTES + 1):
        results = [
            assess(policy, dict.fromkeys(draw.sample(names, count), ())) for _ in range(DRAWS)
        ]
        scores = [result.pri for result in results]
        low, *_, high = quantiles(scores, n=20)
        formula = fmean(result.formula_pri for result in results)
        points.append(CurvePoint(count, fmean(scores), formula, low, high))
    return points
