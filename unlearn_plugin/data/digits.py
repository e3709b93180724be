"""The tokens that could stand where a random digit does."""

import re
from collections import defaultdict

from transformers import PreTrainedTokenizerBase


def digit_rivals(tokenizer: PreTrainedTokenizerBase) -> dict[int, list[int]]:
    """For each token with a digit, those that differ from it only in their digits, and itself."""
    shapes = defaultdict(list)
    for text, token in sorted(tokenizer.get_vocab().items()):
        if re.search(r"[0-9]", text) and not text.startswith("<"):
            shapes[re.sub(r"[0-9]", "0", text)].append(token)
    return {token: tokens for tokens in shapes.values() for token in tokens}
