"""From a trained model to a run folder. The command and the callback both end here."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from peft import PeftModel
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pri_engine.request.copies import record_copy
from pri_engine.request.selection import CopyKind
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.run_folder import RunFolder
from unlearn_plugin.commands.verify import Measuring, report_on
from unlearn_plugin.evaluation.measure import Baseline, Evaluation
from unlearn_plugin.lm import loading, saving
from unlearn_plugin.lm.merging import probe_logits, require_logits
from unlearn_plugin.lm.parts import is_quantised
from unlearn_plugin.lm.passes import free_memory
from unlearn_plugin.lm.reporting import say
from unlearn_plugin.lm.serving import Serving
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.trl.steering import Outcome

NOTHING_LEAKS = (
    "The model gives none of these records' values away, so it is left unchanged. "
    "If you expected it to, check that this is the model that learned them."
)
UNTRAINED: Mapping[str, Setting] = {"method": "none"}


def needs_unlearning(baseline: Baseline) -> bool:
    """Training always costs other people a little. A category reaches beyond the given records."""
    return baseline.scope == "category" or baseline.leaks


def describe_training(recipe: Recipe, outcome: Outcome, settings: Settings) -> dict[str, Setting]:
    """For the report."""
    summary = asdict(recipe) | asdict(outcome) | describe_settings(settings)
    summary |= {
        "method": recipe.method.value,
        "ending": outcome.ending.value,
        "seconds": round(outcome.seconds, 1),
    }
    return {name: value for name, value in summary.items() if value is not None}


def describe_settings(settings: Settings) -> dict[str, Setting]:
    trained = {"all_weights": True} if settings.all_weights else {"rank": settings.rank}
    return {**trained, "seed": settings.seed}


def record_copies(inputs: Inputs, paths: Iterable[str | Path], kind: CopyKind) -> None:
    """Tells the case of files that hold its data, so that `pri-engine purge` finds them."""
    for path in paths:
        # A model may be known by its hub name, and the hub's cache is not ours to list.
        if inputs.case and (kind != "model" or Path(path).is_dir()):
            record_copy(inputs.case, path, kind)


class Draft(NamedTuple):
    """A saved model that is not yet in its place."""

    path: Path
    logits: Tensor
    """As the model gave them before it was saved."""
    serving: Serving


def save_draft(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    folder: RunFolder,
    sources: Sequence[str],
    serving: Serving,
    *,
    keeps_adapter: bool,
) -> Draft:
    """`sources` are the model that was loaded, and any base under it.

    An adapter over quantised weights is merged into their full-precision originals, unless
    `keeps_adapter` says that the data was learned in the adapter.
    """
    if is_quantised(model) and not keeps_adapter:
        merged, serving = sources[0], Serving(base=sources[0], device_map="cpu")
        if isinstance(model, PeftModel):
            saving.save_weights(model, adapter := folder.scratch("adapter"))
            merged = str(adapter)
        model, _ = loading.load(merged, serving)
    draft = Draft(folder.scratch("model"), probe_logits(model), serving)
    saving.save(model, tokenizer, draft.path, sources)
    return draft


def deliver(
    draft: Draft,
    folder: RunFolder,
    baseline: Baseline,
    inputs: Inputs,
    measuring: Measuring,
    sources: Sequence[Source],
    training: Mapping[str, Setting],
) -> tuple[Report, Evaluation]:
    """Puts the model in its place and reports on it, as it is stored."""
    free_memory()
    require_logits(loading.load(draft.path, draft.serving)[0], draft.logits, "saving and loading")
    folder.publish(draft.path)
    say("Measuring the saved weights")
    out = folder.model.parent
    result = report_on(folder.model, baseline, inputs, out, measuring, sources, training)
    shutil.rmtree(folder.checkpoints)  # each is the old model with a mask that can be taken off
    return result
