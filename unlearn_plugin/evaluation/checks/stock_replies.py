"""Replies that many customers get, such as "The refund is on its way.", must stay as they were."""

from collections import Counter
from itertools import accumulate, pairwise

from transformers import PreTrainedModel

from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.ruling import Ruling, not_run
from unlearn_plugin.evaluation.sampling import sample_of
from unlearn_plugin.lm.likelihood import Example, Prediction, summarise

_SURE = 0.6
"""Below this, a token was one choice of several, and may give way by chance."""
_MOST_CHANGED = 0.02


class StockReplies(Check):
    name, title, kind = "stock_replies", "Other people's stock replies are unchanged", "cost"

    def prepare(self, model: PreTrainedModel) -> None:
        """Keeps those that the model gives word for word."""
        found = [] if self.baseline.scope == "category" else self._stock_replies()
        sure = summarise(model, [example for example, _ in found], _is_sure)
        self._known = [
            (example, [reply for reply in replies if all(tokens[reply.start : reply.stop])])
            for (example, replies), tokens in zip(found, sure, strict=True)
        ]

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        leading = summarise(model, [example for example, _ in self._known], _leads)
        same = [
            all(tokens[reply.start : reply.stop])
            for (_, replies), tokens in zip(self._known, leading, strict=True)
            for reply in replies
        ]
        if not same:
            return not_run("The model gave no reply that several other records share (--retain).")
        return Ruling(
            "failed" if same.count(False) > _MOST_CHANGED * len(same) else "passed",
            f"It still gives {sum(same)} of {count(len(same), 'reply', 'replies')} that several "
            f"records share, word for word. At most {_MOST_CHANGED:.0%} may change.",
            {"unchanged": sum(same), "known_before": len(same), "share": sum(same) / len(same)},
        )

    def _stock_replies(self) -> list[tuple[Example, list[range]]]:
        """Transcripts, each with the rows of its stock replies among its scored tokens."""
        forget_set, sets = self.baseline.forget_set, self.baseline.sets
        size, seed = self.baseline.effort.records, self.baseline.asker.seed
        everyone = (*forget_set.population.records, *sets.others, *sets.forget)
        said = Counter(text.strip() for record in everyone for text in set(record.fields.values()))
        found = []
        for record in sample_of([*sets.retain, *sets.others], size, seed):
            transcript = forget_set.layout.transcript(record)
            replies = [
                transcript.tokens_in(passage.start, passage.end)
                for passage in transcript.passages
                if passage.speaker is Speaker.ASSISTANT
                and said[transcript.text[passage.start : passage.end].strip()] > 1
            ]
            # The token after a reply ends it, and must stay too.
            replies = [[*r, r[-1] + 1][: len(transcript.ids) - r[0]] for r in replies if r]
            if replies:
                example = Example(transcript.ids, [token for reply in replies for token in reply])
                starts = accumulate(map(len, replies), initial=0)
                found.append((example, [range(*pair) for pair in pairwise(starts)]))
        return found


def _is_sure(prediction: Prediction) -> list[bool]:
    return list((prediction.logprobs.exp() > _SURE).tolist())


def _leads(prediction: Prediction) -> list[bool]:
    return list((prediction.deficit == 0).tolist())
