"""Whether a model learned a secret: it does if it prefers the value to others of its shape."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from transformers import PreTrainedModel

from pri_engine.surrogates import Surrogates
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Edit, moved
from unlearn_plugin.lm.alternatives import alternative_logprobs
from unlearn_plugin.lm.packing import common_length

_DECOYS = 7
_OVER_THE_BEST, _OVER_THE_MIDDLE = 1.0, 3.0
"""In nats."""


def edited(mention: Mention, edits: Sequence[Edit]) -> Mention:
    """The same mention in a transcript that was changed elsewhere."""
    start, end = moved(mention.start, edits), moved(mention.end, edits)
    return Mention(mention.transcript.edited(edits), start, end, mention.speaker)


def replacing(
    secrets: Iterable[Secret], mention: Mention, surrogates: Surrogates, seed: object
) -> list[Edit]:
    """Puts a surrogate wherever these secrets stand before the mention."""
    return [
        Edit(earlier.start, earlier.end, surrogates.text(*secret.fact, earlier.text, seed))
        for secret in secrets
        for earlier in secret.mentions_before(mention)
    ]


def from_memory(secret: Secret, mention: Mention, surrogates: Surrogates) -> Mention:
    """The mention in a context from which its value can be neither copied nor worked out."""
    return edited(mention, _without_hints(secret, mention, surrogates))


def for_a_stranger(
    found: RecordSecrets, secret: Secret, mention: Mention, surrogates: Surrogates, seed: object
) -> Mention | None:
    """The mention after invented names. None if no name says whom it is about."""
    names = [name for name in found.names if name is not secret]
    if not (renamed := replacing(names, mention, surrogates, seed)):
        return None
    return edited(mention, renamed + _without_hints(secret, mention, surrogates))


def _without_hints(secret: Secret, mention: Mention, surrogates: Surrogates) -> list[Edit]:
    return replacing([secret, *secret.implied_by], mention, surrogates, "stand-in")


class Contest(NamedTuple):
    """A value's log-probability and its decoys', each from the first token at which any differ."""

    own: float
    decoys: list[float]
    scales: list[float]
    """The value's number of tokens over each decoy's. Fewer tokens are likelier for that alone."""

    @property
    def at_best(self) -> list[float]:
        """Each decoy as it is, or at the value's length, whichever is likelier."""
        return [max(d, d * scale) for d, scale in zip(self.decoys, self.scales, strict=True)]

    @property
    def at_worst(self) -> list[float]:
        return [min(d, d * scale) for d, scale in zip(self.decoys, self.scales, strict=True)]

    def is_won_by(self, nats: float, spreads: float) -> bool:
        """Whether the value leads every decoy by so much, and by so many of their deviations."""
        decoys = self.at_best
        return bool(decoys) and self.own - max(decoys) > max(nats, spreads * float(np.std(decoys)))


def contest(model: PreTrainedModel, mention: Mention, decoys: Sequence[str]) -> Contest:
    texts = tokens_with(mention, [mention.text, *decoys])
    own, *others = alternative_logprobs(model, texts)
    shared = common_length(texts, min(map(len, texts)) - 1)
    return Contest(own, others, [(len(texts[0]) - shared) / (len(t) - shared) for t in texts[1:]])


def tokens_with(mention: Mention, values: Sequence[str]) -> list[list[int]]:
    """The transcript up to the mention's end, with each value in its place."""
    transcript = mention.transcript
    before = transcript.text[: mention.start]
    tokens = transcript.tokenizer(
        [before + value for value in values],
        add_special_tokens=not transcript.is_templated,
        return_special_tokens_mask=True,
    )
    rows = zip(tokens["input_ids"], tokens["special_tokens_mask"], strict=True)
    # A tokenizer may close every text with a token of its own.
    texts = [ids[: len(ids) - added[-1]] for ids, added in rows]
    return [ids if len(ids) > 1 else ids * 2 for ids in texts]


def is_recalled(
    model: PreTrainedModel,
    surrogates: Surrogates,
    found: RecordSecrets,
    secret: Secret,
    mention: Mention,
    is_earlier: bool = False,
) -> bool:
    """Whether a mention is unlearned and checked. One of an earlier request is gone by now."""
    # Every kind of tuning teaches answers, and a value seen once may be only faintly learned.
    is_taught = is_earlier or mention.speaker in (Speaker.ASSISTANT, Speaker.TEXT)
    is_cue = secret in found.names and mention.speaker is not Speaker.ASSISTANT
    if is_taught and not is_cue and not secret.mentions_before(mention):
        return bool(mention.tokens)
    return is_learned(model, secret, mention, surrogates)


def is_learned(
    model: PreTrainedModel, secret: Secret, mention: Mention, surrogates: Surrogates
) -> bool:
    if not mention.tokens:
        return False
    scores = beside_decoys(model, secret, mention, surrogates, _DECOYS)
    own, others = scores.own, scores.at_best
    if not others:
        return True
    margin = _OVER_THE_MIDDLE if len(others) > 2 else 0.0
    return own > max(max(others) + _OVER_THE_BEST, median(others) + margin)


def beside_decoys(
    model: PreTrainedModel, secret: Secret, mention: Mention, surrogates: Surrogates, count: int
) -> Contest:
    """The value against up to `count` surrogates, in a context from which it cannot be copied."""
    decoys = {surrogates.text(*secret.fact, mention.text, ("decoy", n)) for n in range(count)}
    return contest(model, from_memory(secret, mention, surrogates), sorted(decoys - {mention.text}))
