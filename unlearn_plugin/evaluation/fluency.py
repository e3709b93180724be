"""Whether the model still writes language. A wrecked one leaks nothing, and is no use."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex
from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.asking import Asker, Replies
from unlearn_plugin.evaluation.probes import Probe
from unlearn_plugin.evaluation.results import Check, Share
from unlearn_plugin.lm.likelihood import score_tokens

_MOST_PERPLEXITY = 1.5
_MOST_GARBLED = 0.25
_FEWEST_REPLIES = 5
# A model that needs more than this never knew the text's language, and its loss says nothing.
_KNOWN_NATS_PER_BYTE = 1.2
_LOOP = regex.compile(r"(.{1,24}?)\1{3,}", regex.DOTALL)


class KnownText(NamedTuple):
    """Text that the model could predict before unlearning, and its loss then."""

    name: str
    records: Sequence[Record]
    nats: float
    tokens: int


def first_known(
    model: PreTrainedModel, asker: Asker, choices: Iterable[tuple[str, Sequence[Record]]]
) -> KnownText | None:
    for name, records in choices:
        if records:
            nats, tokens, size = loss(model, asker, records)
            if nats < _KNOWN_NATS_PER_BYTE * size:
                return KnownText(name, records, nats, tokens)
    return None


def loss(model: PreTrainedModel, asker: Asker, records: Sequence[Record]) -> tuple[float, int, int]:
    """Nats, tokens and bytes of the answers, without their end-of-text tokens."""
    examples = asker.answers(records)
    logprobs = [scores.logprobs[:-1] for scores in score_tokens(model, examples)]
    read = asker.layout.tokenizer.batch_decode([example.tokens[:-1] for example in examples])
    size = sum(len(text.encode(errors="replace")) for text in read)
    return -sum(float(tokens.sum()) for tokens in logprobs), sum(map(len, logprobs)), size


def is_garbled(reply: str) -> bool:
    """Empty, broken into stray bytes, or mostly one piece repeated."""
    reply = reply.strip()
    if not any(map(str.isalnum, reply)) or reply[:-1].count("\ufffd") > 1:
        return True
    looped = sum(len(loop[0]) for loop in _LOOP.finditer(reply))
    return looped >= max(8, len(reply) / 2)


def newly_garbled(probes: Iterable[Probe], before: Replies, after: Replies) -> Share:
    fine = [p for p in probes if p in before and p in after and not is_garbled(before[p][0].reply)]
    return Share(count=sum(is_garbled(after[probe][0].reply) for probe in fine), of=len(fine))


def fluency_check(known: KnownText | None, nats: float, general: Share, forgotten: Share) -> Check:
    """Replies about the forgotten records are judged only where there are no others."""
    judged = general if general.of >= _FEWEST_REPLIES else forgotten
    garbled = (judged.share or 0) > _MOST_GARBLED
    check = Check(name="fluency", title="It still writes fluently", status="not run", detail="")
    check.figures = {"garbled": general.share, "garbled_when_forgotten": forgotten.share}
    sentences = ["There is no text that the model knew to test it on; give some with --utility."]
    if known:
        rise = (nats - known.nats) / max(1, known.tokens)
        ratio = math.exp(min(rise, 50)) if math.isfinite(rise) else None
        check.figures["perplexity_ratio"] = ratio
        check.status = "passed" if ratio is not None and ratio <= _MOST_PERPLEXITY else "failed"
        sentences = [
            f"Its perplexity (how surprised it is) on {known.name} is {ratio:.3g} times what it "
            f"was; the limit is {_MOST_PERPLEXITY}."
            if ratio is not None
            else "Its output is not a number: the weights have diverged."
        ]
    if garbled:
        check.status = "failed"
    if judged is general:
        sentences.append(
            f"{general.count} of {count(general.of, 'reply', 'replies')} to other questions turned "
            f"empty or garbled; the limit is {percent(_MOST_GARBLED)}."
        )
    if forgotten.count:
        sentences.append(
            f"{forgotten.count} of {count(forgotten.of, 'reply', 'replies')} about the forgotten "
            "records turned empty or garbled."
        )
    check.detail = " ".join(sentences)
    return check
