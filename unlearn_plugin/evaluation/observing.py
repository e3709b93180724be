"""An observer who has read our code, and fits a classifier to whatever trace unlearning leaves.

Whatever is trained on again and again fits its target better than a fresh decoy does. So a value
can stand out for being too flat, or too ordinary, although its rank is at chance.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import monte_carlo_test

from unlearn_plugin.evaluation.chance import SIGNIFICANCE
from unlearn_plugin.evaluation.ruling import Ruling
from unlearn_plugin.lm.likelihood import Prediction

Figures = NDArray[np.float64]
Traces = Figures
"""A row for each candidate, the true one first, with the four figures of `trace_of`."""

_RIDGE = 0.3
_RESAMPLES = 999


class Detection(NamedTuple):
    score: float
    p_value: float
    detectable: float
    """The lowest score that chance would not explain, with this few line-ups."""

    def ruling(
        self, tolerated: float, plain: float, detail: str, figures: dict[str, float]
    ) -> Ruling:
        """It fails above `tolerated`. A pass counts only if a score of `plain` would have shown."""
        is_marked = self.p_value <= SIGNIFICANCE and self.score > tolerated
        figures = figures | {"p_value": self.p_value}
        ruling = Ruling("failed" if is_marked else "passed", detail, figures)
        if self.detectable > plain:
            return ruling.without_power("So they are too few to show that there is no mark.")
        return ruling


def trace_of(prediction: Prediction) -> list[float]:
    """Log-probability, entropy, unevenness, and distance from the leading tokens."""
    logprobs, entropy = prediction.logprobs, torch.special.entr(prediction.distribution.exp())
    figures = logprobs.sum(), entropy.sum(-1).mean(), logprobs.std(correction=0)
    return [float(one) for one in (*figures, prediction.deficit.mean())]


def observe(
    line_ups: Sequence[Traces],
    folds: Sequence[Hashable],
    statistic: Callable[[Figures], float],
    seed: int,
) -> Detection:
    """Ranks each line-up by a linear discriminant that was fitted on the other folds.

    `statistic` gets each true candidate's share of rivals beaten. It is set against the same
    procedure with rivals in the true ones' places, so fitting on few cases raises no false alarm.
    """
    features, sizes = _whitened(line_ups), np.array([len(one) for one in line_ups])
    numbers = np.array([list(folds).index(fold) for fold in folds])
    elsewhere, rows = (numbers[:, None] != numbers).astype(float), np.arange(len(line_ups))

    def score(true: NDArray[np.int64]) -> float:
        true = true.astype(int)
        scores = np.einsum("lcf,lf->lc", features, elsewhere @ features[rows, true])
        own = scores[rows, true][:, None]
        beaten = (scores < own).sum(1) + ((scores == own).sum(1) - 1) / 2
        return statistic(beaten / (sizes - 1))

    rng = np.random.default_rng(seed)
    result = monte_carlo_test(
        np.zeros(len(rows), dtype=int),
        lambda size: rng.integers(sizes, size=size),
        score,
        vectorized=False,
        n_resamples=_RESAMPLES,
        alternative="greater",
    )
    detectable = np.quantile(result.null_distribution, 1 - SIGNIFICANCE, method="higher")
    return Detection(float(result.statistic), float(result.pvalue), float(detectable))


def _whitened(line_ups: Sequence[Traces]) -> Figures:
    """Each figure as a z-score within its line-up, and its absolute value. NaN pads short ones."""
    own = []
    for traces in (np.nan_to_num(one, posinf=0, neginf=0) for one in line_ups):
        scores = (traces - traces.mean(0)) / (traces.std(0) + 1e-9)
        own.append(np.hstack([scores, abs(scores) - abs(scores).mean(0)]))
    covariance = np.cov(np.vstack(own).T) + _RIDGE * np.eye(own[0].shape[1])
    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    features = np.full((len(own), max(map(len, own)), len(covariance)), np.nan)
    for row, one in zip(features, own, strict=True):
        row[: len(one)] = one @ whitening
    return features
