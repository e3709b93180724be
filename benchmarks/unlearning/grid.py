"""Tune each arm on one set of people, then run it on others and measure it as the product does."""

import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, get_args

import torch

from benchmarks.unlearning.arms import ARMS, Arm
from benchmarks.unlearning.corpus import Corpus, phrasings
from benchmarks.unlearning.proxy import Proxy
from benchmarks.unlearning.store import Row, Store
from benchmarks.unlearning.studies import Study, taught_model
from pri_engine.console import stderr
from pri_engine.records import load_records
from pri_engine.synth.facts import Fact
from unlearn_plugin import models
from unlearn_plugin.encoding import encode_record
from unlearn_plugin.evaluate import Baseline, measure_after, measure_before
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.likelihood import answer_logprobs
from unlearn_plugin.recipes import Settings
from unlearn_plugin.results import Scope
from unlearn_plugin.takeover import DivergedError
from unlearn_plugin.trainer import Job, default_learning_rate, unlearn

RATE_FACTORS = (1.0, 0.5)
"""Every arm tries these multiples of the default learning rate."""
CHECKPOINTS = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_PATIENCE = 2
"""Checkpoints without a better one, after which a tuning run that is past its peak ends."""
_SAMPLE = 100
_TUNING_SEED = 100
_GENERAL_TEXT = Path(__file__).parent / "general_text.jsonl"


class EnoughError(Exception):
    """Ends a training run from its step hook."""


@dataclass
class Bench:
    study: Study
    store: Store
    work: Path

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.study.records, self.study.general)

    def load(self, *, retrained: bool = False) -> tuple[Any, Any]:
        return models.load(taught_model(self.study, self.corpus, self.work, retrained=retrained))

    def train(
        self,
        arm: Arm,
        forget: Sequence[Fact],
        factor: float,
        seed: int,
        visit: Callable[[Any, int, float], None],
    ) -> tuple[Any, int, float]:
        """Calls `visit(model, step, seconds)` after each step. The seconds leave visits out."""
        model, tokenizer = self.load()
        records = [phrasings(fact)[0] for fact in forget]
        scores = arm.scores(records, self.corpus.scores, seed)
        job = Job(records, scores, self.corpus.retain, prompt_format=self.study.prompt_format)
        settings = Settings(
            learning_rate=factor * default_learning_rate(model),
            max_steps=CHECKPOINTS[-1],
            gradient_checkpointing=self.study.gradient_checkpointing,
            seed=seed,
        )
        clock = time.process_time if model.device.type == "cpu" else time.monotonic
        started, steps = clock(), 0

        def on_step(step: int, remembered: int) -> None:
            nonlocal started, steps
            steps, paused = step, clock()
            try:
                visit(model, step, paused - started)
            finally:
                started += clock() - paused

        # A collapsed model is a result too: its adapter stays in place and is measured.
        with suppress(EnoughError, DivergedError), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            unlearn(model, tokenizer, job, arm.recipe, settings, on_step=on_step)
        return model, steps, clock() - started

    def tuned(self, name: str, percent: int) -> dict[Scope, Row]:
        """For each scope, the learning rate and the step that did best on the tuning people."""
        key = {"kind": "tuning", "arm": name, "percent": percent}
        for factor in RATE_FACTORS:
            if not self.store.find(**key, factor=factor):
                stderr.print(f"tuning {name} at {percent}%, learning rate × {factor}")
                rows = self._tune(ARMS[name], percent, factor)
                self.store.add(*(key | {"factor": factor} | row for row in rows))
        rows = self.store.find(**key)
        return {scope: max(rows, key=itemgetter(scope)) for scope in get_args(Scope)}

    def _tune(self, arm: Arm, percent: int, factor: float) -> list[Row]:
        side = self.corpus.tuning
        forget = self.corpus.forget(side, percent, _TUNING_SEED)
        proxy = Proxy(*self.load(), self.study.prompt_format, self.corpus, side, forget)
        rows: list[Row] = []

        def note(model: Any, step: int | None) -> None:
            rows.append({"step": step} | {k: round(v, 4) for k, v in proxy.merits(model).items()})

        def visit(model: Any, step: int, seconds: float) -> None:
            if step in CHECKPOINTS and not arm.recipe.early_stop:
                note(model, step)
                if all(_is_past_its_peak(rows, scope) for scope in get_args(Scope)):
                    raise EnoughError

        model, steps, _ = self.train(arm, forget, factor, _TUNING_SEED, visit)
        if arm.recipe.early_stop or not rows:
            note(model, None if arm.recipe.early_stop else steps)
        return rows

    def report(self, names: Sequence[str], percent: int, seed: int) -> None:
        """Run and measure those of these arms that have no result yet."""
        cell = {"kind": "result", "percent": percent, "seed": seed}
        names = [name for name in names if not self.store.find(**cell, arm=name)]
        if not names:
            return
        forget = self.corpus.forget(self.corpus.reported, percent, seed)
        baseline = self._baseline(forget)
        for name in names:
            if name == "retrained":
                figures = self._measure(self.load(retrained=True)[0], baseline)
                rows = [{"scope": scope} | figures for scope in get_args(Scope)]
            else:
                choices = self.tuned(name, percent)
                stderr.print(f"running {name} at {percent}%, seed {seed}")
                rows = self._run(ARMS[name], choices, forget, seed, baseline)
            self.store.add(*(cell | {"arm": name} | row for row in rows))

    def _run(
        self,
        arm: Arm,
        choices: dict[Scope, Row],
        forget: Sequence[Fact],
        seed: int,
        baseline: Baseline,
    ) -> list[Row]:
        rows = []
        for factor in sorted({choice["factor"] for choice in choices.values()}):
            steps = {scope: c["step"] for scope, c in choices.items() if c["factor"] == factor}
            measured = self._measure_at(arm, forget, factor, seed, set(steps.values()), baseline)
            rows += [{"scope": s, "factor": factor} | measured[step] for s, step in steps.items()]
        return rows

    def _measure_at(
        self,
        arm: Arm,
        forget: Sequence[Fact],
        factor: float,
        seed: int,
        steps: set[int | None],
        baseline: Baseline,
    ) -> dict[int | None, Row]:
        """A step that is None, or is never reached, is read where the run ends."""
        measured: dict[int | None, Row] = {}

        def read(model: Any, step: int, seconds: float) -> Row:
            return {"steps": step, "seconds": round(seconds, 2)} | self._measure(model, baseline)

        def visit(model: Any, step: int, seconds: float) -> None:
            if step in steps:
                measured[step] = read(model, step, seconds)
            if measured.keys() == steps:
                raise EnoughError

        end = self.train(arm, forget, factor, seed, visit)
        if missing := steps - measured.keys():
            measured |= dict.fromkeys(missing, read(*end))
        return measured

    def _baseline(self, forget: Sequence[Fact]) -> Baseline:
        asked, side = [phrasings(fact) for fact in forget], self.corpus.reported
        inputs = Inputs(
            forget=[ways[0] for ways in asked],
            scores=self.corpus.scores,
            others=side.others,
            utility=side.utility,
            rephrasings=[ways[1 + i % (len(ways) - 1)] for i, ways in enumerate(asked)],
        )
        return measure_before(
            *self.load(), inputs, self.study.prompt_format, depth="core", sample=_SAMPLE
        )

    def _measure(self, model: Any, baseline: Baseline) -> Row:
        evaluation = measure_after(model, baseline.asker.tokenizer, baseline)
        metrics = evaluation.metrics
        highest = max(evaluation.records, key=lambda record: record.pri).level
        row = {
            "accuracy": metrics.accuracy,
            "utility": metrics.utility,
            **{f"{k}_{scope}": v for scope, both in metrics.scopes.items() for k, v in both},
            "risk_left": metrics.risk_left,
            "kept": metrics.kept_outside_retain.share,
            "lead_in_leaks": metrics.lead_in_leaks.share,
            "any_leaks": metrics.any_leaks.share,
            "highest_level_leaks": sum(
                record.leaked_after for record in evaluation.records if record.level == highest
            ),
            "values": metrics.values_forgotten.of,
        }
        if self.study.model:
            row["text_loss_rise"] = self._text_loss(model, baseline) - self._text_loss(
                self.load()[0], baseline
            )
        return {name: round(v, 4) if isinstance(v, float) else v for name, v in row.items()}

    def _text_loss(self, model: Any, baseline: Baseline) -> float:
        """Nats per token of ordinary prose, which only a pretrained model can write."""
        texts = [
            encode_record(baseline.asker.tokenizer, record, self.study.prompt_format)
            for record in load_records(_GENERAL_TEXT)
        ]
        return -float(torch.cat(answer_logprobs(model, texts)).mean())


def _is_past_its_peak(rows: Sequence[Row], scope: Scope) -> bool:
    merits = [row[scope] for row in rows]
    peak = merits.index(max(merits))
    return max(merits) > 0.25 and len(merits) - 1 - peak >= _PATIENCE
