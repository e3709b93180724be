"""Tokens that would spell the same value another way.

Pushed off " blue", a model readily says " Blue", or " bl" and "ue". So all of those are pushed.
"""

import unicodedata
from collections import defaultdict
from typing import Any

import torch

from unlearn_plugin.encoding import Encoded
from unlearn_plugin.likelihood import AnySpelling

_PART_OF_A_CHARACTER = "\ufffd"


class Spellings:
    def __init__(self, tokenizer: Any) -> None:
        self._ids: dict[str, list[int]] = defaultdict(list)
        for token, text in enumerate(tokenizer.batch_decode([[i] for i in range(len(tokenizer))])):
            self._ids[_letters(text)].append(token)
        self._fillers = torch.tensor(self._ids.pop("", []), dtype=torch.long)

    def of(self, encoded: Encoded, answer: str, values: list[list[int]]) -> AnySpelling:
        alike = {}
        for value in values:
            for position in value:
                rest = _letters(
                    answer[encoded.offsets[position][0] : encoded.offsets[value[-1]][1]]
                )
                starts = (self._ids.get(rest[:end], ()) for end in range(1, len(rest) + 1))
                alike[position] = [encoded.answer_ids[position], *(i for s in starts for i in s)]
        return AnySpelling(encoded.prompt_ids, encoded.answer_ids, alike, self._fillers)


def _letters(text: str) -> str:
    """Without case, accents, spaces and punctuation."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in plain if c.isalnum() or c == _PART_OF_A_CHARACTER)
