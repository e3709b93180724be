"""Measures any two checkpoints, whoever made them, and writes the report."""

import gc
from pathlib import Path

from unlearn_plugin import models
from unlearn_plugin.encoding import PromptFormat
from unlearn_plugin.evaluate import Depth, measure_after, measure_before
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.report import check_output_folder, write_report
from unlearn_plugin.report.model import Report
from unlearn_plugin.results import Scope


def verify_models(
    before: str,
    after: str,
    inputs: Inputs,
    out: Path,
    *,
    prompt_format: PromptFormat | None = None,
    depth: Depth = "full",
    scope: Scope = "subjects",
    seed: int = 0,
) -> Report:
    check_output_folder(out, inputs, [before, after])
    if not Path(after).joinpath("config.json").is_file():
        models.load(after)  # so that a mistyped name stops us now, not after the first measurement
    model, tokenizer = models.load(before)
    baseline = measure_before(
        model, tokenizer, inputs, prompt_format, depth=depth, scope=scope, seed=seed, progress=True
    )
    del model
    gc.collect()
    evaluation = measure_after(*models.load(after), baseline)
    return write_report(out, evaluation, before=before, after=after)
