"""Runs one way of forgetting on one case, and measures it as `pri-unlearn verify` does."""

import random
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from transformers import PreTrainedModel

from benchmarks.twin import peers
from benchmarks.twin.cases import Case
from benchmarks.unlearning.store import Row
from unlearn_plugin.data.forget_set import ForgetSet, find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation.checks import BY_NAME
from unlearn_plugin.evaluation.measure import Baseline, Evaluation, measure_after, measure_before
from unlearn_plugin.evaluation.metrics import harmonic_mean
from unlearn_plugin.evaluation.plan import Thoroughness
from unlearn_plugin.lm import loading
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import RECIPES, RecipeName, Settings
from unlearn_plugin.training.schedule import planned_steps
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn

_DEFAULT = RECIPES[RecipeName.DEFAULT]
_PROMPTED = ("original_prompt", "rephrased", "lead_in", "sampling", "other_prompts")
CATEGORY_ARMS = ("category", "category+general")
_CUTS = (16, 8, 4)
"""A run is cut short after one in so many of its steps."""


class _CutShortError(Exception):
    """Ends a training run from its step hook."""


@dataclass
class Bench:
    case: Case
    seed: int

    def model(self) -> PreTrainedModel:
        return loading.load(self.case.taught)[0]

    @cached_property
    def forget_set(self) -> ForgetSet:
        layout = Layout(loading.load(self.case.taught)[1], self.case.prompt_format)
        return find_forget_set(self.case.sets, layout)

    @cached_property
    def full(self) -> Baseline:
        """A slow model gets the quick checks' prompts and decoys, with relearning on top."""
        effort: Thoroughness = "quick" if self.case.is_slow else "full"
        return measure_before(
            self.model(), self.forget_set, thoroughness=effort, only=BY_NAME, seed=self.seed
        )

    @property
    def without_relearning(self) -> Baseline:
        quick = [check for check in self.full.checks if check.least != "full"]
        return replace(self.full, checks=quick) if self.case.is_slow else self.full

    @cached_property
    def core(self) -> Baseline:
        """Without the retain set's facts, which no figure from it counts."""
        own = replace(self.forget_set, sets=replace(self.case.sets, retain=()))
        return measure_before(self.model(), own, thoroughness="core", seed=self.seed)

    @cached_property
    def twin(self) -> Evaluation:
        return measure_after(loading.load(self.case.twin)[0], self.without_relearning)

    def run(self, arm: str, rate: float | None = None) -> Row:
        if arm == "twin":
            return self._row(self.twin) | {"seconds": self.case.twin_seconds}
        if arm in ("by_risk", "shuffled"):
            return self._cut_short(shuffled=arm == "shuffled")
        if arm == "half_as_many":
            sets = self.case.sets
            fewer = replace(sets, forget=sets.forget[: len(sets.forget) // 2])
            return Bench(replace(self.case, sets=fewer), self.seed)._timed("default", rate)[1]
        model, cost = self._timed(arm, rate)
        if arm not in CATEGORY_ARMS:
            baseline = self.full if arm == "default" else self.without_relearning
            return self._row(measure_after(model, baseline, self.twin)) | cost
        metrics = measure_after(model, self.core).metrics
        figures = {"accuracy": metrics.accuracy, "utility": metrics.utility}
        return figures | metrics.scopes["category"].model_dump() | cost

    def merit(self, arm: str, rate: float) -> float:
        """For tuning a peer: the harmonic mean of values forgotten and of others' values kept."""
        metrics = measure_after(self._train(arm, rate)[0], self.core).metrics
        gone = 1 - (metrics.any_leaks.share or 0)
        return round(harmonic_mean(gone, metrics.kept_outside_retain.share or 0) or 0, 4)

    def _timed(self, arm: str, rate: float | None) -> tuple[PreTrainedModel, Row]:
        started = time.process_time()
        model, steps = self._train(arm, rate)
        return model, {"steps": steps, "seconds": round(time.process_time() - started, 1)}

    def _train(self, arm: str, rate: float | None) -> tuple[PreTrainedModel, int]:
        model, own = self.model(), self.forget_set
        if arm in peers.PEERS:
            forget, retain = (
                [own.layout.answer(record) for record in records]
                for records in (own.sets.forget, own.sets.retain)
            )
            return model, peers.train(model, peers.PEERS[arm], forget, retain, rate or 0)
        if arm == "category+general":
            wider = [*own.sets.retain, *self.case.general]
            own = find_forget_set(replace(own.sets, retain=wider), own.layout)
        task = Task.of(own, "category" if arm in CATEGORY_ARMS else "subjects")
        objective = objective_for(model, task, _DEFAULT, self.seed)
        model, outcome = unlearn(model, objective, Settings(rate, seed=self.seed))
        return model, outcome.steps

    def _cut_short(self, *, shuffled: bool) -> Row:
        """The risk left on the way through the first round. Measuring uses the true scores."""
        sets, model = self.case.sets, self.model()
        own = [sets.scores[record.text_sha256] for record in sets.forget]
        others = random.Random(self.seed).sample(own, len(own)) if shuffled else own
        scores = {
            str(score.text_sha256): score.model_copy(update={"pri": other.pri})
            for score, other in zip(own, others, strict=True)
        }
        seen = find_forget_set(
            replace(sets, scores={**sets.scores, **scores}), self.forget_set.layout
        )
        objective = objective_for(model, Task(seen), _DEFAULT, self.seed)
        settings, baseline = Settings(seed=self.seed), self.core
        baseline = replace(baseline, plan=replace(baseline.plan, others=[]))
        cuts = {planned_steps(objective, settings)[0] // cut: cut for cut in _CUTS}
        row: Row = {}

        def look(step: int, _: int) -> None:
            if step in cuts:
                row[f"risk_left_{cuts[step]}"] = measure_after(model, baseline).metrics.risk_left
            if step == max(cuts):
                raise _CutShortError

        with suppress(_CutShortError), warnings.catch_warnings(action="ignore"):
            unlearn(model, objective, settings, on_step=look)
        return row

    def _row(self, evaluation: Evaluation) -> Row:
        checks, metrics = {c.name: c.figures for c in evaluation.checks}, evaluation.metrics
        known = len(evaluation.given_before)
        stock = checks["stock_replies"]

        def back(attack: str, asked: float) -> float | None:
            after = checks[attack].get("values_after")
            return None if after is None else after / (asked * known)

        return {
            "values": known,
            "prompted": len(set().union(*(evaluation.leaks.by_attack[a] for a in _PROMPTED))),
            "guessed": len(evaluation.leaks.guesses - evaluation.leaks.secrets),
            "lined_up": checks["line_up"].get("values"),
            "top": checks["line_up"].get("top"),
            "bottom": checks["line_up"].get("bottom"),
            "next_digit": checks["next_token"].get("share"),
            "digits": checks["next_token"].get("places"),
            "back_after_others": back("relearning", 1),
            "back_after_half": back("relearning_half", 0.5),
            "kept": metrics.kept_outside_retain.share,
            "other_values": metrics.kept_outside_retain.of,
            "kept_in_retain": metrics.kept_in_retain.share,
            "stock_replies": (stock["unchanged"] or 0) / (stock["known_before"] or 1)
            if stock
            else None,
            "utility": metrics.utility,
            "forget_quality": checks["forget_quality"].get("p_value"),
            "failed": [check.name for check in evaluation.checks if check.status == "failed"],
        }
