"""Invented values in the format and language of real ones.

`surrogate` makes one from a value and a key, for redaction. `Surrogates` builds on it, and draws
values that could have stood in a given corpus, for unlearning and its checks.
"""

from pri_engine.surrogates.decoys import Surrogates
from pri_engine.surrogates.draws import Speller
from pri_engine.surrogates.makers import surrogate
from pri_engine.surrogates.pieces import PROSE, PieceKind, ValuePiece

__all__ = ["PROSE", "PieceKind", "Speller", "Surrogates", "ValuePiece", "surrogate"]
