"""Replies that many customers get, such as "The refund is on its way.", must stay as they were."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.results import Check
from unlearn_plugin.lm.likelihood import Example, Prediction, summarise

_SURE = 0.6
"""Below this, a token was one choice of several, and may give way by chance."""
_MOST_CHANGED = 0.02

StockReplies = Sequence[tuple[Example, Sequence[range]]]
"""Transcripts, each with the rows of its stock replies among its scored tokens."""


def known_stock_replies(
    model: PreTrainedModel, records: Sequence[Record], forget_set: ForgetSet
) -> StockReplies:
    """Those in other people's records that the model gives word for word."""
    sets = forget_set.sets
    everyone = (*forget_set.population.records, *sets.others, *sets.forget)
    said = Counter(text.strip() for record in everyone for text in set(record.fields.values()))
    found = []
    for transcript in map(forget_set.layout.transcript, records):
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
    sure = summarise(model, [example for example, _ in found], _is_sure)
    return [
        (example, [reply for reply in replies if all(tokens[reply.start : reply.stop])])
        for (example, replies), tokens in zip(found, sure, strict=True)
    ]


def stock_replies_check(model: PreTrainedModel, known: StockReplies) -> Check:
    title = "Other people's stock replies are unchanged"
    leading = summarise(model, [example for example, _ in known], _leads)
    same = [
        all(tokens[reply.start : reply.stop])
        for (_, replies), tokens in zip(known, leading, strict=True)
        for reply in replies
    ]
    if not same:
        detail = "The model gave no reply that several other records share (--retain, --others)."
        return Check(name="stock_replies", title=title, status="not run", detail=detail)
    return Check(
        name="stock_replies",
        title=title,
        status="failed" if same.count(False) > _MOST_CHANGED * len(same) else "passed",
        detail=f"It still gives {sum(same)} of {count(len(same), 'reply', 'replies')} that several "
        f"records share, word for word. At most {_MOST_CHANGED:.0%} may change.",
        figures={"unchanged": sum(same), "known_before": len(same)},
    )


def _is_sure(prediction: Prediction) -> list[bool]:
    return list((prediction.logprobs.exp() > _SURE).tolist())


def _leads(prediction: Prediction) -> list[bool]:
    return list((prediction.deficit == 0).tolist())
