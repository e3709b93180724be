"""Whether two spellings are one value, and where known values stand in a text."""

from pri_engine.values.folding import UNSPACED, fold, squash, words
from pri_engine.values.index import Occurrence, ValueIndex
from pri_engine.values.kinds import canonical

__all__ = ["UNSPACED", "Occurrence", "ValueIndex", "canonical", "fold", "squash", "words"]
