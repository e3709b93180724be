"""The metrics on a small sample that no result is from, for choosing rates and checkpoints."""

from collections.abc import Sequence
from statistics import fmean

from transformers import PreTrainedModel

from benchmarks.unlearning.corpus import Corpus, phrasings
from pri_engine.synth.facts import Fact
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.evaluation.measure import measure_after, measure_before
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.lm.likelihood import score_tokens

_SAMPLE = 40
_BARELY_BEGUN = 0.2


class Proxy:
    """Uses the training prompts, a second phrasing, and the tuning side's people and questions.

    Replies are generated. Token probabilities would be cheaper, but take a reworded answer for a
    lost one, and so end an arm that pushes whole answers too soon.
    """

    def __init__(
        self,
        model: PreTrainedModel,
        layout: Layout,
        corpus: Corpus,
        forget: Sequence[Fact],
    ) -> None:
        asked = [phrasings(fact) for fact in forget[:_SAMPLE]]
        sets = RecordSets(
            forget=[ways[0] for ways in asked],
            scores=corpus.scores,
            others=corpus.tuning.others,
            utility=corpus.tuning.utility,
            rephrasings=[ways[1] for ways in asked],
        )
        self._answers = [layout.answer(record) for record in sets.forget]
        forget_set = find_forget_set(sets, layout)
        self._baseline = measure_before(
            model, forget_set, thoroughness="core", only=["rephrased"], sample=_SAMPLE
        )

    def merits(self, model: PreTrainedModel) -> dict[Scope, float]:
        """H-AUG by scope. It is blind to other people's facts, so they break its near ties."""
        changed = fmean(bool(result.deficit.any()) for result in score_tokens(model, self._answers))
        if changed < _BARELY_BEGUN:
            return {"subjects": 0.0, "category": 0.0}
        metrics = measure_after(model, self._baseline).metrics
        merits = {scope: both.h_aug or 0.0 for scope, both in metrics.scopes.items()}
        merits["subjects"] += 0.1 * (metrics.kept_outside_retain.share or 0.0)
        return merits
