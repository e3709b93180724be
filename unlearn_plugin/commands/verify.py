"""The whole of `pri-unlearn verify`: measure any two checkpoints, whoever made them, and report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pri_engine import InputError
from pri_engine.console import warn
from pri_engine.request.copies import record_run
from unlearn_plugin.artifacts.chain import inherited_wear
from unlearn_plugin.artifacts.hashing import Source, model_source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import check_output_folder, with_bases
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout, choose_format
from unlearn_plugin.evaluation.measure import Baseline, Evaluation, measure_after, measure_before
from unlearn_plugin.evaluation.plan import Thoroughness
from unlearn_plugin.evaluation.results import Scope, Wear
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.memory import Limits, limited
from unlearn_plugin.lm.passes import explaining_shortage, free_memory
from unlearn_plugin.lm.processes import process_state, refuse_sharding
from unlearn_plugin.lm.serving import AS_STORED, Serving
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
    serving: Serving = AS_STORED
    limits: Limits = field(default_factory=Limits)


def verify_models(
    before: str, after: str, inputs: Inputs, out: Path, measuring: Measuring
) -> Report:
    later, serving = [name for name in (after, measuring.twin) if name], measuring.serving
    check_output_folder(out, inputs.files, with_bases([before, *later], serving))
    with limited(measuring.limits), explaining_shortage():
        check_models(before, later, serving)
        model, tokenizer = loading.load(before, serving)
        source = model_source("model_before", before)
        baseline = take_baseline(model, tokenizer, inputs, measuring, source)
        del model
        return report_on(after, baseline, inputs, out, measuring, [source])[0]


def check_models(first: str, later: Sequence[str], serving: Serving) -> None:
    """Raises InputError now for what would otherwise fail after the first measurement."""
    refuse_sharding(spread=bool(serving.device_map))
    if serving.base and not any(map(loading.is_adapter, [first, *later])):
        raise InputError("--base names the model under an adapter, and no model here is one")
    for name in later:
        loading.require_loadable(name, serving)
        free_memory()


def take_baseline(
    model: PreTrainedModel,
    layout: PreTrainedTokenizerBase | Layout,
    inputs: Inputs,
    measuring: Measuring,
    before: Source | None = None,
    *,
    retrains: bool = False,
) -> Baseline:
    """Finds the secrets, and measures the model that learned them.

    `before` is that model on disk, by which its wear is found. Retraining starts a new chain.
    """
    if not isinstance(layout, Layout):
        layout = Layout(
            layout, measuring.prompt_format or choose_format(model, layout, inputs.forget)
        )
    has_earlier = bool(inputs.previous or inputs.unread)
    return measure_before(
        model,
        find_forget_set(inputs, layout),
        thoroughness=measuring.thoroughness,
        scope=measuring.scope,
        wear=Wear() if retrains else inherited_wear(before, inputs.links, has_earlier),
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
    twin = _measure(measuring.twin, baseline, measuring.serving) if measuring.twin else None
    evaluation = _measure(after, baseline, measuring.serving, twin)
    models = [*sources, model_source("model_after", after)]
    models += [model_source("model_twin", measuring.twin)] if measuring.twin else []
    bases = dict.fromkeys(loading.base_of(str(model.path), measuring.serving) for model in models)
    models += [model_source("model_under_adapter", base) for base in bases if base]
    quantisation = measuring.serving.quantisation
    served = {"quantisation": quantisation.value} if quantisation else None
    report = write_report(out, inputs, models, evaluation, training, served)
    if inputs.case:
        try:
            record_run(inputs.case, out, passed=not report.exit_code)
        except OSError as error:
            warn(f"the case folder could not be told of this run: {error.strerror}")
    return report, evaluation


def _measure(
    name: str | Path, baseline: Baseline, serving: Serving, twin: Evaluation | None = None
) -> Evaluation:
    free_memory()
    model, tokenizer = loading.load(name, serving)
    loading.require_same_tokens(name, tokenizer, baseline.asker.layout.tokenizer)
    return measure_after(model, baseline, twin)
