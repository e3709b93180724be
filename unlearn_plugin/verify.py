"""The whole of `pri-unlearn verify`: measure any two checkpoints, whoever made them, and report."""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from unlearn_plugin.artifacts.hashing import Source, model_source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import check_output_folder
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout, choose_format
from unlearn_plugin.evaluation.measure import Baseline, Evaluation, measure_after, measure_before
from unlearn_plugin.evaluation.plan import Thoroughness
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.report import write_report
from unlearn_plugin.report.model import Report, Setting


@dataclass(frozen=True)
class Measuring:
    thoroughness: Thoroughness = "full"
    scope: Scope = "subjects"
    prompt_format: PromptFormat | None = None
    """None takes the one in which the model knows the answers best."""
    twin: str | None = None
    """A model that was trained the same way without the records."""
    seed: int = 0


def verify_models(
    before: str, after: str, inputs: Inputs, out: Path, measuring: Measuring
) -> Report:
    later = [name for name in (after, measuring.twin) if name]
    check_output_folder(out, inputs, [before, *later])
    for name in later:
        loading.require_loadable(name)
    baseline = take_baseline(*loading.load(before), inputs, measuring)
    gc.collect()
    sources = [model_source("model_before", before)]
    return report_on(after, baseline, inputs, out, measuring, sources)[0]


def take_baseline(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, inputs: Inputs, measuring: Measuring
) -> Baseline:
    """Finds the secrets, and measures the model that learned them."""
    prompt_format = measuring.prompt_format or choose_format(model, tokenizer, inputs.forget)
    return measure_before(
        model,
        find_forget_set(inputs, Layout(tokenizer, prompt_format)),
        thoroughness=measuring.thoroughness,
        scope=measuring.scope,
        seed=measuring.seed,
        progress=process_state().is_main_process,
    )


def report_on(
    after: str | Path,
    baseline: Baseline,
    inputs: Inputs,
    out: Path,
    measuring: Measuring,
    sources: Sequence[Source],
    training: Mapping[str, Setting] | None = None,
) -> tuple[Report, Evaluation]:
    """Measures the weights as they are stored. `sources` are the models that they came from."""
    evaluation = _measure(after, baseline)
    models = [*sources, model_source("model_after", after)]
    twin = None
    if measuring.twin:
        twin = _measure(measuring.twin, baseline)
        models.append(model_source("model_twin", measuring.twin))
    return write_report(out, inputs, models, evaluation, twin, training), evaluation


def _measure(name: str | Path, baseline: Baseline) -> Evaluation:
    gc.collect()
    model, tokenizer = loading.load(name)
    loading.require_same_tokens(name, tokenizer, baseline.asker.layout.tokenizer)
    return measure_after(model, baseline)
