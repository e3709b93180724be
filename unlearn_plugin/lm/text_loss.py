"""How well a model predicts a text, and so whether it knows the text's language."""

from collections.abc import Sequence
from typing import NamedTuple

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from unlearn_plugin.lm.likelihood import Example, score_tokens

# A model that needs more than this never knew the text's language, and its loss says nothing.
_KNOWN_NATS_PER_BYTE = 1.2


class TextLoss(NamedTuple):
    nats: float
    tokens: int
    size: int
    """In bytes."""

    @property
    def is_known(self) -> bool:
        return self.nats < _KNOWN_NATS_PER_BYTE * self.size


def text_loss(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, answers: Sequence[Example]
) -> TextLoss:
    """Without their end-of-text tokens."""
    logprobs = [scores.logprobs[:-1] for scores in score_tokens(model, answers)]
    read = tokenizer.batch_decode([answer.tokens[:-1] for answer in answers])
    size = sum(len(text.encode(errors="replace")) for text in read)
    return TextLoss(-sum(float(one.sum()) for one in logprobs), sum(map(len, logprobs)), size)
