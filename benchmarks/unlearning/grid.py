"""Tune each arm on one set of people, then run it on others and measure it as the product does."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from benchmarks.unlearning.arms import ARMS, Arm
from benchmarks.unlearning.corpus import Corpus, phrasings, records
from benchmarks.unlearning.proxy import Proxy
from benchmarks.unlearning.store import Row, Store
from benchmarks.unlearning.studies import Study, taught_model
from pri_engine.console import stderr
from pri_engine.records import load_records
from pri_engine.synth.facts import Fact
from unlearn_plugin.commands.run import step_lines
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.evaluation.measure import Baseline, measure_after, measure_before
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.likelihood import score_tokens
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Settings
from unlearn_plugin.training.schedule import default_learning_rate
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn
from unlearn_plugin.training.trl.hooks import DivergedError

_EPOCHS = 40
_FIRST_LOOK = 3
_CLOSE_LOOKS_UNTIL = 64
"""Without a retain loss, the good steps are few and early."""
_PATIENCE = 1.5
"""A run ends at this multiple of the last step that was better than all before it."""
_LEAST_PATIENCE = 30
"""In steps. With few values to count, the proxy stands still for a while between gains."""
_TUNING_SEED = 100
_GENERAL_TEXT = Path(__file__).parent / "general_text.jsonl"


class EnoughError(Exception):
    """Ends a training run from its step hook."""


class Checkpoint(NamedTuple):
    merit: float
    step: int
    seconds: float
    model: PreTrainedModel
    adapter: dict[str, torch.Tensor]


def _adapter_of(model: PreTrainedModel) -> dict[str, torch.Tensor]:
    return {name: p.detach().clone() for name, p in model.named_parameters() if "lora_" in name}


def _is_past_its_best(arm: Arm, best: dict[Scope, Checkpoint], step: int, merit: float) -> bool:
    last_gain = max(checkpoint.step for checkpoint in best.values())
    waited = step >= max(_PATIENCE * last_gain, last_gain + _LEAST_PATIENCE)
    top = best["subjects"].merit
    if arm.recipe.retain_weight:  # it can recover from a dip and get better
        return top > 0.9 and waited
    return top > 0.3 and (waited or merit < top / 2)


@dataclass
class Bench:
    study: Study
    store: Store
    work: Path

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.study.records, self.study.general)

    def load(self, *, retrained: bool = False) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        return loading.load(taught_model(self.study, self.corpus, self.work, retrained=retrained))

    def train(
        self,
        arm: Arm,
        forget: Sequence[Fact],
        factor: float,
        seed: int,
        visit: Callable[[PreTrainedModel, int, float], None],
    ) -> tuple[PreTrainedModel, int, float]:
        """Calls `visit(model, step, seconds)` after each step. The seconds leave visits out."""
        model, tokenizer = self.load()
        asked = [phrasings(fact)[0] for fact in forget]
        scores = arm.scores(asked, self.corpus.scores, seed)
        sets = RecordSets(asked, {**self.corpus.scores, **scores}, self.corpus.retain)
        task = Task(find_forget_set(sets, Layout(tokenizer, self.study.prompt_format)))
        steps_allowed = max(self.study.least_steps, _EPOCHS * len(asked) // Settings.batch_size)
        settings = Settings(
            learning_rate=factor * default_learning_rate(model, arm.recipe, Settings()),
            max_steps=steps_allowed,
            gradient_checkpointing=self.study.gradient_checkpointing,
            seed=seed,
        )
        clock = time.process_time if model.device.type == "cpu" else time.monotonic
        started, steps, show = clock(), 0, step_lines(stderr.print)

        def on_step(step: int, secrets_left: int) -> None:
            nonlocal started, steps
            steps, paused = step, clock()
            if self.study.model:
                show(step, secrets_left)
            try:
                visit(model, step, paused - started)
            finally:
                started += clock() - paused

        # A collapsed model is a result too: its adapter stays in place and is measured.
        with suppress(EnoughError, DivergedError), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            unlearn(model, objective_for(model, task, arm.recipe, seed), settings, on_step=on_step)
        return model, steps, clock() - started

    def best_checkpoints(
        self, arm: Arm, forget: Sequence[Fact], factor: float, seed: int
    ) -> dict[Scope, Checkpoint]:
        """For each scope, the step that the proxy likes best."""
        before, tokenizer = self.load()
        proxy = Proxy(before, Layout(tokenizer, self.study.prompt_format), self.corpus, forget)
        best: dict[Scope, Checkpoint] = {}
        last_look = -1

        def look(model: PreTrainedModel, step: int, seconds: float) -> float:
            nonlocal last_look
            last_look, merits = step, proxy.merits(model)
            better = [
                scope
                for scope, merit in merits.items()
                if scope not in best or merit > best[scope].merit or not best[scope].merit
            ]
            adapter = _adapter_of(model) if better else {}
            best.update({s: Checkpoint(merits[s], step, seconds, model, adapter) for s in better})
            return merits["subjects"]

        def visit(model: PreTrainedModel, step: int, seconds: float) -> None:
            due = last_look * (1.06 if last_look < _CLOSE_LOOKS_UNTIL else 1.2)
            if step >= max(due, _FIRST_LOOK):
                merit = look(model, step, seconds)
                if _is_past_its_best(arm, best, step, merit):
                    raise EnoughError

        model, steps, seconds = self.train(arm, forget, factor, seed, visit)
        if steps != last_look:
            look(model, steps, seconds)
        return best

    def tuned(self, name: str) -> float:
        """The multiple of the learning rate that did best in tuning. A tie goes to the quicker."""
        if len(self.study.rate_factors) == 1:
            return self.study.rate_factors[0]
        forget = self.corpus.forget(self.corpus.tuning, self.study.middle_percent, _TUNING_SEED)
        for factor in self.study.rate_factors:
            key = {"kind": "tuning", "arm": name, "factor": factor}
            if not self.store.find(**key):
                stderr.print(f"tuning {name}, learning rate × {factor}")
                best = self.best_checkpoints(ARMS[name], forget, factor, _TUNING_SEED)["subjects"]
                self.store.add(key | {"merit": round(best.merit, 4), "step": best.step})
        rows = self.store.find(kind="tuning", arm=name)
        return float(max(rows, key=lambda row: (row["merit"], -row["step"]))["factor"])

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
                factor = self.tuned(name)
                stderr.print(f"running {name} at {percent}%, seed {seed}")
                best = self.best_checkpoints(ARMS[name], forget, factor, seed)
                rows = [row | {"factor": factor} for row in self._measure_each(best, baseline)]
            self.store.add(*(cell | {"arm": name} | row for row in rows))

    def _measure_each(self, best: dict[Scope, Checkpoint], baseline: Baseline) -> Iterator[Row]:
        measured: dict[int, Row] = {}
        for scope, (_, step, seconds, model, adapter) in best.items():
            if step not in measured:
                model.load_state_dict(adapter, strict=False)
                measured[step] = self._measure(model, baseline)
            yield {"scope": scope, "steps": step, "seconds": round(seconds, 2)} | measured[step]

    def _baseline(self, forget: Sequence[Fact]) -> Baseline:
        asked, side = [phrasings(fact) for fact in forget], self.corpus.reported
        # Where a model is retrained, it never sees any candidate, so those cannot count as kept.
        drawn = {fact.subject for fact in forget}
        spare = [] if "retrained" in self.study.arms else side.candidates
        undrawn = records([person for person in spare if person[0].subject not in drawn])
        sets = RecordSets(
            forget=[ways[0] for ways in asked],
            scores=self.corpus.scores,
            others=[*side.others, *undrawn],
            utility=side.utility,
            rephrasings=[ways[2 + i % (len(ways) - 2)] for i, ways in enumerate(asked)],
        )
        model, tokenizer = self.load()
        forget_set = find_forget_set(sets, Layout(tokenizer, self.study.prompt_format))
        return measure_before(model, forget_set, thoroughness="core", sample=self.study.records)

    def _measure(self, model: PreTrainedModel, baseline: Baseline) -> Row:
        evaluation = measure_after(model, baseline)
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
            "misattributed": metrics.misattributed.share,
            "values": metrics.values_forgotten.of,
            "other_values": metrics.kept_outside_retain.of,
        }
        if self.study.model:
            row["text_loss_rise"] = self._text_loss(model, baseline) - self._text_loss(
                self.load()[0], baseline
            )
        return {name: round(v, 4) if isinstance(v, float) else v for name, v in row.items()}

    def _text_loss(self, model: PreTrainedModel, baseline: Baseline) -> float:
        """Nats per token of ordinary prose, which only a pretrained model can write."""
        texts = [baseline.asker.layout.answer(record) for record in load_records(_GENERAL_TEXT)]
        return -float(torch.cat([scores.logprobs for scores in score_tokens(model, texts)]).mean())
