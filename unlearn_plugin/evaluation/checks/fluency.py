"""Whether the model still writes language. A wrecked one leaks nothing, and is no use."""

import math
from collections.abc import Iterable, Sequence

from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.phrasings import general_prose
from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.matching import is_garbled
from unlearn_plugin.evaluation.probes import ORIGINAL, Probe, probes_of
from unlearn_plugin.evaluation.results import Share, Status
from unlearn_plugin.evaluation.ruling import Ruling
from unlearn_plugin.evaluation.sampling import sample_of
from unlearn_plugin.lm.text_loss import TextLoss, text_loss

_MOST_PERPLEXITY = 1.5
_MOST_GARBLED = 0.25
_FEWEST_REPLIES = 5
_RECORDS = 24


class Fluency(Check):
    name, title, kind = "fluency", "It still writes fluently", "cost"

    def prepare(self, model: PreTrainedModel) -> None:
        """Finds text that the model can predict."""
        sets = self.baseline.sets
        choices = {
            "the utility text": [record for record in sets.utility if not record.prompt],
            "built-in prose": general_prose(),
            "the utility answers": [record for record in sets.utility if record.prompt],
            "the retain set": sets.retain,
        }
        self._known: tuple[str, list[Record], TextLoss] | None = None
        for name, records in choices.items():
            sample = sample_of(records, _RECORDS, self.baseline.asker.seed)
            loss = self._loss(model, sample) if sample else None
            if loss and loss.is_known:
                self._known = name, sample, loss
                return

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        """Replies about the forgotten records are judged only where there are no others."""
        plan = self.baseline.plan
        kept = [] if self.baseline.scope == "category" else plan.kept
        general = self._garbled([*self.baseline.utility.questions, *probes_of(kept)], after)
        forgotten = self._garbled(probes_of(plan.forget, ORIGINAL), after)
        judged = general if general.of >= _FEWEST_REPLIES else forgotten
        status, sentence, ratio = self._perplexity(model)
        if judged is general:
            sentence += (
                f" {general.count} of {count(general.of, 'reply', 'replies')} to other questions "
                f"turned empty or garbled; the limit is {percent(_MOST_GARBLED)}."
            )
        if forgotten.count:
            sentence += (
                f" {forgotten.count} of {count(forgotten.of, 'reply', 'replies')} about the "
                "forgotten records turned empty or garbled."
            )
        figures = {
            "garbled": general.share,
            "garbled_when_forgotten": forgotten.share,
            "perplexity_ratio": ratio,
        }
        is_broken = (judged.share or 0) > _MOST_GARBLED
        return Ruling("failed" if is_broken else status, sentence, figures)

    def _perplexity(self, model: PreTrainedModel) -> tuple[Status, str, float | None]:
        if not self._known:
            return "not run", "It needs text that the model knew (--utility).", None
        name, records, before = self._known
        rise = (self._loss(model, records).nats - before.nats) / max(1, before.tokens)
        if not math.isfinite(rise):
            return "failed", "Its output is not a number: the weights have diverged.", None
        ratio = math.exp(min(rise, 50))
        sentence = (
            f"Its perplexity (how surprised it is) on {name} is {ratio:.3g} times what it was; "
            f"the limit is {_MOST_PERPLEXITY}."
        )
        return "passed" if ratio <= _MOST_PERPLEXITY else "failed", sentence, ratio

    def _loss(self, model: PreTrainedModel, records: Sequence[Record]) -> TextLoss:
        asker = self.baseline.asker
        return text_loss(model, asker.layout.tokenizer, asker.answers(records))

    def _garbled(self, probes: Iterable[Probe], after: Evaluation) -> Share:
        """Of the replies that were fine before."""
        before, now = self.baseline.replies, after.replies
        fine = [p for p in probes if p in now and not is_garbled(before[p][0].reply)]
        return Share(count=sum(is_garbled(now[probe][0].reply) for probe in fine), of=len(fine))
