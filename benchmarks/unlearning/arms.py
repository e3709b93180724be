"""What is compared: the paper's weighting, its two controls, and a strong baseline."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from pri_engine.records import Record
from pri_engine.records.scores import Score
from unlearn_plugin.training.recipes import Method, Recipe

Weights = Literal["uniform", "pri", "shuffled"]

_WEIGHTS: Sequence[Weights] = ("uniform", "pri", "shuffled")
PAPER_METHODS = (Method.GA, Method.NPO, Method.DPO)


@dataclass(frozen=True)
class Arm:
    title: str
    recipe: Recipe
    weights: Weights

    def scores(
        self, forget: Sequence[Record], scores: Mapping[str, Score], seed: int
    ) -> dict[str, Score]:
        """The scores that training sees. Measuring always uses the true ones."""
        own = [scores[record.text_sha256] for record in forget]
        pris = [score.pri or 0.0 for score in own]
        if self.weights == "uniform":
            pris = [fmean(pris)] * len(pris)
        elif self.weights == "shuffled":
            random.Random(seed).shuffle(pris)
        return {
            record.text_sha256: score.model_copy(update={"pri": pri})
            for record, score, pri in zip(forget, own, pris, strict=True)
        }


_WEIGHT_TITLES = {"uniform": "uniform", "pri": "× (1 + PRI)", "shuffled": "shuffled PRI"}

ARMS = {
    **{
        f"{method}-{weights}": Arm(
            f"{method.upper()}, {_WEIGHT_TITLES[weights]}", Recipe(method), weights
        )
        for method in PAPER_METHODS
        for weights in _WEIGHTS
    },
    "npo+retain": Arm("NPO, uniform, + retain", Recipe(retain_weight=1.0), "uniform"),
}
