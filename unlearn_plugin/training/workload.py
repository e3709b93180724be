"""What one step of training reads at most, for the memory plan."""

import heapq
from collections.abc import Sequence

from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.lm.memory import Workload
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.training.general import GENERAL_TOKENS
from unlearn_plugin.training.losses import LOSSES
from unlearn_plugin.training.recipes import Recipe, Settings
from unlearn_plugin.training.retain import TEXTS_PER_VISIT
from unlearn_plugin.training.samples import MOST_HELD_TOKENS

_LONGEST_TOKENISED = 32


def of_unlearning(
    sets: RecordSets, layout: Layout, context: int, recipe: Recipe, settings: Settings
) -> Workload:
    longest = min(context, _longest([*sets.forget, *sets.earlier_records], layout))
    # The model's own samples are about as long as the records to forget.
    held = min(context, MOST_HELD_TOKENS, max(longest, _longest(sets.retain, layout)))
    texts = [longest] + [held] * (TEXTS_PER_VISIT - 1) * bool(recipe.retain_weight)
    if recipe.is_paper:
        texts += [longest] * LOSSES[recipe.method].needs_preferred
    else:
        texts += [GENERAL_TOKENS] * bool(recipe.retain_weight)
        texts *= 2 if sets.previous else 1
    per_process = -(-min(settings.batch_size, len(sets.forget)) // process_state().num_processes)
    return Workload(texts, per_process, settings.adapter_rank)


def of_retraining(sets: RecordSets, layout: Layout, context: int, settings: Settings) -> Workload:
    longest = min(context, _longest([*sets.retain, *sets.others], layout))
    return Workload([longest], settings.batch_size, settings.adapter_rank)


def _longest(records: Sequence[Record], layout: Layout) -> int:
    """In tokens, of those that are longest in characters."""
    longest = heapq.nlargest(_LONGEST_TOKENISED, records, lambda record: len(whole_text(record)))
    return max((len(layout.transcript(record).ids) for record in longest), default=1)
