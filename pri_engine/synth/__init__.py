"""Seeded question-and-answer data about invented people, in the UnPII paper's 17 categories."""

from pri_engine.synth.facts import CATEGORIES, PHRASINGS, Fact, generate
from pri_engine.synth.general import general

__all__ = ["CATEGORIES", "PHRASINGS", "Fact", "general", "generate"]
