"""Draws samples of records, and estimates the whole corpus from a sample."""

import hashlib
import heapq
import random
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from pydantic import BaseModel

from pri_engine.records import Record

_LEAST_RISK = 0.01
"""A policy may score a finding 0. Its record can still be drawn."""
_Z_95 = 1.96


class ShareEstimate(BaseModel):
    """With its 95% interval, which is a single point where nothing was left to the draw."""

    estimate: float
    low: float
    high: float


class Observation(NamedTuple):
    weight: float
    inclusion: float
    """The probability with which the record was drawn."""
    is_hit: bool


def sample_of(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """Up to `count` records, ordered by a hash of their text.

    So the sample has nothing to do with what training draws under the same seed, and next month's
    holds the same records, as far as they are still there.
    """
    return heapq.nsmallest(
        count,
        records,
        key=lambda one: hashlib.sha256(f"{seed} {one.text_sha256}".encode()).digest(),
    )


def draw_by_risk(risks: Mapping[int, float], budget: int, seed: int) -> dict[int, float]:
    """The drawn keys in order, each with its inclusion probability. Systematic PPS sampling."""
    sizes = {key: max(risk, _LEAST_RISK) for key, risk in risks.items()}
    if len(sizes) <= budget:
        return dict.fromkeys(sorted(sizes), 1.0)
    rest, total, drawn = sorted(sizes, key=sizes.__getitem__), sum(sizes.values()), {}
    while budget > 1 and sizes[rest[-1]] * budget >= total:
        key = rest.pop()
        drawn[key], total, budget = 1.0, total - sizes[key], budget - 1
    rng = random.Random(seed)
    rng.shuffle(rest)
    gap = rng.random()
    for key in rest:
        inclusion = sizes[key] * budget / total
        gap -= inclusion
        if gap < 0:
            drawn[key], gap = inclusion, gap + 1
    return dict(sorted(drawn.items()))


def share_of(observations: Iterable[Observation]) -> ShareEstimate | None:
    """The hits' share of the weight (Hájek's estimate). None if there is no weight."""
    weighed = [(one.weight / one.inclusion, one) for one in observations if one.weight]
    total = sum(weight for weight, _ in weighed)
    if not total:
        return None
    estimate = sum(weight for weight, one in weighed if one.is_hit) / total
    by_lot = [(weight, one) for weight, one in weighed if one.inclusion < 1]
    if not by_lot:
        return ShareEstimate(estimate=estimate, low=estimate, high=estimate)
    unsure = sum(weight for weight, _ in by_lot)
    rate = sum(weight for weight, one in by_lot if one.is_hit) / unsure
    # Kish's effective sample size, corrected for a finite corpus.
    size = unsure**2 / sum((1 - one.inclusion) * weight**2 for weight, one in by_lot)
    low, high = (estimate + (bound - rate) * unsure / total for bound in _wilson(rate, size))
    return ShareEstimate(estimate=estimate, low=max(low, 0), high=min(high, 1))


def with_interval(share: float, records: int, inclusion: float) -> ShareEstimate:
    """A share that was measured on so many records, each drawn with that probability."""
    share = min(share, 1)
    low, high = _wilson(share, records / (1 - inclusion)) if inclusion < 1 else (share, share)
    return ShareEstimate(estimate=share, low=max(low, 0), high=min(high, 1))


def _wilson(rate: float, size: float) -> tuple[float, float]:
    pull = _Z_95**2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return min(middle - reach, rate), max(middle + reach, rate)
