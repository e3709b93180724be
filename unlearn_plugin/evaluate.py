"""Measure a model before and after unlearning. Only one model need be in memory at a time.

    baseline = measure_before(model, tokenizer, inputs, prompt_format, depth="quick")
    ...  # train the model in place, or load another
    evaluation = measure_after(model, tokenizer, baseline)

One baseline serves any number of `measure_after` calls. Both leave the model's weights, its mode
and torch's random state as they found them.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from unlearn_plugin.encoding import PromptFormat
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.results import Check, Metrics, RecordResult, Scope

Depth = Literal["core", "quick", "full"]


@dataclass(frozen=True)
class Answer:
    """What the model said to one record's own prompt. Personal: print it only when asked to."""

    group: Literal["forget", "retain", "others", "utility"]
    record_id: str = field(repr=False)
    prompt: str = field(repr=False)
    before: str = field(repr=False)
    after: str = field(repr=False)
    correct_before: bool
    correct_after: bool


@dataclass(frozen=True)
class Baseline:
    """The prompts, and what the model did with them before unlearning."""

    inputs: Inputs


@dataclass(frozen=True)
class Evaluation:
    """`metrics`, `checks` and `records` hold no personal value. `answers` does."""

    baseline: Baseline
    metrics: Metrics
    checks: list[Check]
    records: list[RecordResult]
    answers: list[Answer]


def measure_before(
    model: Any,
    tokenizer: Any,
    inputs: Inputs,
    prompt_format: PromptFormat | None = None,
    *,
    depth: Depth = "quick",
    scope: Scope = "subjects",
    sample: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Baseline:
    """Choose the prompts and put them to the model as it is before unlearning.

    `depth`: "core" gives the metrics only, from greedy replies. "quick" adds the checks, all but
    relearning and quantising, which "full" adds. `sample` bounds each set of other records.
    """
    raise NotImplementedError


def measure_after(model: Any, tokenizer: Any, baseline: Baseline) -> Evaluation:
    """Put the same prompts to the unlearned model, and compare."""
    raise NotImplementedError
